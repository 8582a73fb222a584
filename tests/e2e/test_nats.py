"""A daemon and one nats-server: its flags, credentials and TLS."""
import base64
import binascii
import contextlib
import hashlib
import json
import select
import signal
import socket
import socketserver
import threading
import time

import pytest
from cluster import NATS_SERVER, nats_version
from credentials import Credentials, base64url
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519
from placing import enter, metric, wait_for_touch
from programs import Program, wait_for
from web import Api
from wire import hello

SECRET = "sesame-4f1c9a"


@pytest.fixture
def port():
    """It is bound and does not listen, so it refuses connections until a server has it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture
def start_nats(port, tmp_path_factory):
    with contextlib.ExitStack() as servers:

        def start(settings="", jetstream=""):
            folder = tmp_path_factory.mktemp("nats")
            (folder / "conf").write_text(
                f'listen: "127.0.0.1:{port}"\njetstream: {{store_dir: "{folder}"\n{jetstream}}}\n{settings}')
            servers.enter_context(Program([NATS_SERVER, "--config", folder / "conf"], folder)).wait_for_log("is ready")

        yield start


@pytest.fixture
def start_node(start_daemon, port):
    return lambda *flags, url="nats://127.0.0.1": start_daemon("--nats", f"{url}:{port}", "--http", "127.0.0.1:0",
                                                               "--threads", 1, "--log-level", "debug", *flags)


@pytest.fixture
def secret_file(tmp_path):
    (tmp_path / "nats-secret").write_text(SECRET + "\n")
    return tmp_path / "nats-secret"


def test_a_daemon_starts_without_nats_and_joins_a_single_server_later(start_nats, start_node, connect, port):
    node = start_node()
    node.wait_for_log(f"cannot connect to 127.0.0.1:{port}")
    connect(node).write(hello()).refusal("unavailable")
    with contextlib.closing(Api(node)) as api:
        api.get("/healthz")
        api.get("/readyz", status=503)
        start_nats()
        enter(connect, [node], "authority")
        wait_for_touch(node)
        api.get("/readyz")
        (listed,) = api.get("/api/v1/worlds")["nodes"]
    assert (listed["address"], listed["http_url"]) == (node.address, f"http://{node.http_address}")
    assert listed["name"].endswith("-" + node.address.split(":")[1])


def test_clusters_of_different_names_share_nothing(start_nats, start_node, connect):
    start_nats()
    nodes = [start_node("--cluster", name) for name in ("red", "red", "blue")]
    red, blue = enter(connect, nodes[:2], "authority"), enter(connect, nodes[2:], "authority")
    assert red.welcome.epoch != blue.welcome.epoch
    assert enter(connect, nodes[1::-1], "authority").welcome.epoch == red.welcome.epoch


@pytest.mark.parametrize("settings, flags, url", [
    (f'token: "{SECRET}"', ["--nats-token-file"], ""),
    (f'user: "u", password: "{SECRET}"', ["--nats-user", "u", "--nats-password-file"], ""),
    (f'token: "{SECRET}"', [], f"{SECRET}@"),
    (f'user: "u", password: "{SECRET}"', [], f"u:{SECRET}@"),
], ids=["token", "password", "token in the URL", "password in the URL"])
def test_only_the_right_secret_gets_in_and_none_is_logged(start_nats, start_node, secret_file, settings, flags, url):
    start_nats(f"authorization {{ {settings} }}")
    flags = [*flags, secret_file] if flags else []
    right = start_node(*flags, url=f"nats://{url}127.0.0.1")
    wait_for_touch(right)
    secret_file.write_text(SECRET + "x")
    wrong = start_node(*flags, url=f"nats://{url.replace('@', 'x@')}127.0.0.1")
    wrong.wait_for_log("out of touch.*Authentication")
    if flags:  # The file is read for each connection.
        secret_file.write_text(SECRET)
        wait_for_touch(wrong)
    assert SECRET not in right.log + wrong.log


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_secret_is_read_as_windows_saves_it(start_nats, start_node, secret_file, encoding):
    start_nats(f'authorization {{ token: "{SECRET}" }}')
    secret_file.write_bytes(f"{SECRET}\r\n".encode(encoding))
    assert "in touch" in start_node("--nats-token-file", secret_file).wait_for_log(".*touch with NATS")[0]


class NKey:
    """A key in NATS's text form. `kind` is the first letter of its public half."""

    def __init__(self, kind):
        self.key = ed25519.Ed25519PrivateKey.generate()
        raw, prefix = serialization.Encoding.Raw, (ord(kind) - ord("A")) << 3
        self.public = self.text([prefix], self.key.public_key().public_bytes(raw, serialization.PublicFormat.Raw))
        seed = self.key.private_bytes(raw, serialization.PrivateFormat.Raw, serialization.NoEncryption())
        self.seed = self.text([(ord("S") - ord("A")) << 3 | prefix >> 5, (prefix & 31) << 3], seed)

    @staticmethod
    def text(prefix, key):
        data = bytes(prefix) + key
        return base64.b32encode(data + binascii.crc_hqx(data, 0).to_bytes(2, "little")).decode().rstrip("=")

    def issue(self, subject, **nats):
        claims = {"iss": self.public, "sub": subject.public, "iat": int(time.time()), "nats": {"version": 2, **nats},
                  "jti": hashlib.sha256(subject.public.encode()).hexdigest()}
        header = {"typ": "JWT", "alg": "ed25519-nkey"}
        text = ".".join(base64url(json.dumps(part).encode()) for part in (header, claims))
        return f"{text}.{base64url(self.key.sign(text.encode()))}"


def test_a_creds_file_gets_in_only_if_the_account_signed_it(start_nats, start_node, tmp_path):
    operator, system, account, user = (NKey(kind) for kind in "OAAU")
    free = dict.fromkeys(["subs", "data", "payload"], -1)
    limits = {**free, **dict.fromkeys(["conn", "mem_storage", "disk_storage", "streams", "consumer"], -1)}
    start_nats(f'''operator: "{operator.issue(operator, type="operator")}"
        system_account: "{system.public}"
        resolver: MEMORY
        resolver_preload {{ {system.public}: "{operator.issue(system, type="account")}"
                           {account.public}: "{operator.issue(account, type="account", limits=limits)}" }}''')

    def start_with(issuer):
        creds = tmp_path / issuer.public
        creds.write_text("".join(f"-----BEGIN {what}-----\n{text}\n------END {what}------\n\n" for what, text in
                                 [("NATS USER JWT", issuer.issue(user, type="user", **free)),
                                  ("USER NKEY SEED", user.seed)]))
        return start_node("--nats-creds-file", creds)

    wait_for_touch(start_with(account))
    start_with(NKey("A")).wait_for_log("out of touch.*Authentication")


@pytest.fixture
def keys(tmp_path):
    return Credentials(tmp_path)


def tls_settings(keys, more=""):
    files = f'cert_file: "{keys.cert_file}", key_file: "{keys.key_file}", ca_file: "{keys.ca_file}"'
    return f"tls {{ {files}, verify: true\n{more} }}"


def client_flags(keys):
    return ["--nats-cert-file", keys.cert_file, "--nats-key-file", keys.key_file]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_tls_works_when_each_side_trusts_the_other(start_nats, start_node, connect, keys, host):
    start_nats(tls_settings(keys))
    enter(connect, [start_node("--nats-ca-file", keys.ca_file, *client_flags(keys), url=f"tls://{host}")], "authority")


@pytest.mark.parametrize("fault", ["another CA", "no CA", "another name", "another address",
                                   "no certificate", "no TLS"])
def test_tls_fails_when_either_side_cannot_trust_the_other(start_nats, start_node, keys, tmp_path_factory, fault):
    if fault in ("another name", "another address"):
        keys.certify("other.example", "127.0.0.2")
    start_nats(tls_settings(keys) if fault != "no TLS" else "")
    ca_file = Credentials(tmp_path_factory.mktemp("other")).ca_file if fault == "another CA" else keys.ca_file
    node = start_node(*(["--nats-ca-file", ca_file] if fault != "no CA" else []),
                      *(client_flags(keys) if fault != "no certificate" else []),
                      url="tls://127.0.0.1" if fault == "another address" else "tls://localhost")
    assert wait_for(lambda: "touch" in node.log and node.log, "a first try").count("out of touch with NATS") == 1


def test_a_ca_file_replaces_the_systems_certificates(start_nats, start_node, keys, tmp_path_factory, monkeypatch):
    start_nats(tls_settings(keys))
    monkeypatch.setenv("SSL_CERT_FILE", str(keys.ca_file))  # OpenSSL takes these for the system's.
    wait_for_touch(start_node(*client_flags(keys), url="tls://localhost"))
    other = Credentials(tmp_path_factory.mktemp("other"))
    node = start_node("--nats-ca-file", other.ca_file, *client_flags(keys), url="tls://localhost")
    assert "SSL handshake error" in node.wait_for_log(".*touch with NATS.*")[0]


@pytest.fixture
def start_mock(port):
    """A server that greets each connection with this INFO, unless it is None, and then does `go_on` with it."""
    with contextlib.ExitStack() as servers:

        def start(info, go_on):
            class Handler(socketserver.BaseRequestHandler):
                def handle(self):
                    with contextlib.suppress(OSError):
                        self.request.sendall(f"INFO {json.dumps(info)}\r\n".encode() if info is not None else b"")
                        go_on(self.request)

            class Server(socketserver.ThreadingTCPServer):
                allow_reuse_address = daemon_threads = True

            server = servers.enter_context(Server(("127.0.0.1", port), Handler))
            threading.Thread(target=server.serve_forever, args=[0.02]).start()
            servers.callback(server.shutdown)

        yield start


def say_nothing(connection):
    while connection.recv(4096):
        pass


def trickle_a_tls_record(connection):
    connection.recv(4096)
    connection.sendall(b"\x16\x03\x03\x10\x00")
    for _ in range(0x1000):
        connection.sendall(b"\0")
        time.sleep(0.1)


@pytest.mark.parametrize("scheme, go_on", [("tls", say_nothing), ("nats", say_nothing), ("tls", trickle_a_tls_record)])
def test_a_tls_handshake_that_stalls_holds_up_neither_the_node_nor_its_end(start_mock, start_node, scheme, go_on):
    start_mock({"tls_required": True}, go_on)
    node = start_node(url=f"{scheme}://127.0.0.1")
    node.wait_for_log("the TLS handshake does not finish")
    node.stop(signal.SIGTERM)


def test_a_server_that_nats_announces_is_not_used(start_mock, start_node):
    with socket.create_server(("127.0.0.1", 0)) as announced:
        start_mock({"connect_urls": [f"127.0.0.1:{announced.getsockname()[1]}"]}, lambda connection: None)
        node = start_node()
        wait_for(lambda: metric(node, "cluster_nats_failures_total") >= 3, "a few tries")
        assert select.select([announced], [], [], 0)[0] == []


def test_a_server_that_does_not_greet_may_want_the_handshake_first(start_mock, start_node):
    start_mock(None, say_nothing)
    start_node(url="tls://127.0.0.1").wait_for_log('`handshake_first: true`, make that `"auto"`')


def test_the_advice_on_handshake_first_works(start_nats, start_node, keys):
    if nats_version() < (2, 10):
        pytest.skip("this nats-server has no handshake_first")
    start_nats(tls_settings(keys, 'handshake_first: "auto"'))
    wait_for_touch(start_node("--nats-ca-file", keys.ca_file, *client_flags(keys), url="tls://localhost"))


def test_a_server_that_allows_plain_connections_is_used_over_tls_or_named(start_nats, start_node, keys):
    """The library of Debian 12 cannot use it."""
    start_nats(tls_settings(keys) + "\nallow_non_tls: true")
    node = start_node("--nats-ca-file", keys.ca_file, *client_flags(keys), url="tls://localhost")
    node.wait_for_log("in touch with NATS|no `allow_non_tls`")


def test_without_a_memory_store_files_serve_where_they_are_sound(start_nats, start_node, connect):
    """As the Helm chart installs it. The node is there first, so the cause is not the first that it logs."""
    node = start_node()
    node.wait_for_log("cannot connect")
    start_nats(jetstream="max_memory_store: 0, max_file_store: 1GB")
    if nats_version() < (2, 10):
        node.wait_for_log("Set its max_memory_store")
    else:
        enter(connect, [node], "authority")


@pytest.mark.parametrize("jetstream, flags, advice", [
    ("enabled: false", [], "Start NATS with --jetstream"),
    ("", ["--nats-replicas", 3], "set --nats-replicas to their number"),
])
def test_a_nats_that_cannot_hold_the_leases_says_what_to_change(start_nats, start_node, jetstream, flags, advice):
    start_nats(jetstream=jetstream)
    start_node(*flags).wait_for_log(advice)


@pytest.mark.parametrize("flags, cause", [
    (["--nats", f"http://u:{SECRET}@127.0.0.1"], "--nats number 2 must be nats://"),
    (["--nats", f"nats://u:{SECRET}"], "--nats number 2 must be nats://"),
    (["--listen", "0.0.0.0:7450", "--insecure"], "add --advertise HOST:PORT"),
    (["--listen", "unix:socket"], "add --advertise HOST:PORT"),
    (["--http", "[::]:7451", "--insecure"], "add --advertise-http URL"),
    (["--advertise", "127.0.0.1"], "--advertise must be HOST:PORT"),
    (["--advertise-http", "http://127.0.0.1/path"], "with no path"),
    (["--node", "a b"], "--node must be"),
    (["--cluster", "a.b"], "--cluster must be"),
    (["--nats-user", "u"], "go together"),
    (["--nats-cert-file", "absent"], "go together"),
    (["--nats-token-file", "absent"], "--nats-token-file absent: cannot be read: No such file"),
    (["--nats-ca-file", "README.md"], "--nats-ca-file README.md: it must be readable"),
    (["--nats-token-file", "README.md", "--nats-creds-file", "README.md"], "only one of"),
])
def test_a_bad_setting_is_named(start, port, flags, cause):
    daemon = start("overanimd", "--check-config", "--nats", f"nats://127.0.0.1:{port}", *flags)
    daemon.wait(2)
    assert cause in daemon.log and SECRET not in daemon.log
