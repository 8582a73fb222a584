"""The SDK's sockets, the CLI and `overanim load` among several addresses. A stand-in plays a cluster's other nodes."""
import contextlib
import json
import signal
import socket
import socketserver
import subprocess
import sys
import threading

import pytest
from credentials import Credentials
from pressure import FAULTS
from programs import wait_for
from wire import delimited, session, spawn


class Signpost(socketserver.ThreadingTCPServer):
    """Answers each hello with the next of its messages, and then always with the last. A list is a dialogue."""

    daemon_threads = True

    def __init__(self, messages, tls=None):
        super().__init__(("127.0.0.1", 0), Answer)
        self.messages, self.tls = messages, tls
        self.address = "%s:%d" % self.server_address
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Answer(socketserver.BaseRequestHandler):
    def handle(self):
        messages, tls = self.server.messages, self.server.tls
        with contextlib.suppress(OSError), tls.wrap_socket(self.request, True) if tls else self.request as peer:
            answer = messages.pop(0) if len(messages) > 1 else messages[0]
            for message in answer if isinstance(answer, list) else [answer]:
                peer.recv(4096)
                peer.sendall(delimited(session.ServerMessage(**message).SerializeToString()))
            while peer.recv(4096):
                pass


def redirect(address, ip=None):
    return {"refusal": {"code": "REFUSAL_CODE_REDIRECT", "address": address, "ip": ip}}


UNAVAILABLE = {"refusal": {"code": "REFUSAL_CODE_UNAVAILABLE", "message": "not now"}}
FORBIDDEN = {"refusal": {"code": "REFUSAL_CODE_FORBIDDEN", "message": "that will do"}}


@pytest.fixture
def signpost():
    with contextlib.ExitStack() as posts:
        yield lambda *messages, tls=None: posts.enter_context(contextlib.closing(Signpost(list(messages), tls)))


@pytest.fixture
def dead():
    """Two addresses at which nothing listens."""
    with socket.socket() as first, socket.socket() as second:
        for each in first, second:
            each.bind(("127.0.0.1", 0))
        yield ["%s:%d" % each.getsockname() for each in (first, second)]


def port_of(daemon):
    return daemon.address.rsplit(":", 1)[1]


def faults(report):
    return {name: report[name] for name in FAULTS if report[name]}


def test_addresses_are_tried_in_turn(overanim, daemon, dead):
    assert "no worlds" in overanim("worlds", "--connect", dead[0], "--connect", dead[1], "--connect",
                                   daemon.address).stdout
    assert dead[1] in overanim("worlds", "--connect", dead[0], "--connect", dead[1], status=1).stderr
    assert "at most 64" in overanim("worlds", *["--connect", dead[0]] * 65, status=2).stderr


def test_a_redirect_to_a_name_goes_to_its_ip_without_a_look_up(overanim, daemon, signpost):
    post = signpost(redirect(f"node.invalid:{port_of(daemon)}", "127.0.0.1"))
    assert "no worlds" in overanim("worlds", "--connect", post.address).stdout


def test_it_outlasts_an_unavailable_cluster_and_a_dead_target(overanim, daemon, signpost, dead):
    post = signpost(UNAVAILABLE, redirect(dead[0]), UNAVAILABLE, redirect(daemon.address))
    assert "no worlds" in overanim("worlds", "--connect", post.address).stdout


def test_a_redirect_that_needs_a_look_up_or_leads_to_a_local_socket_is_not_followed(overanim, any_daemon, signpost):
    target = any_daemon.address.replace("127.0.0.1", "localhost")
    post = signpost(redirect(target), FORBIDDEN)
    assert "that will do" in overanim("worlds", "--connect", post.address, status=1).stderr


@pytest.mark.parametrize("host, is_secure, is_followed", [
    ("localhost", True, True), ("127.0.0.1", True, True), ("other.invalid", True, False), ("localhost", False, False)])
def test_over_tls_the_target_must_prove_the_host_in_the_redirect(overanim, start_daemon, signpost, tmp_path, host,
                                                                 is_secure, is_followed):
    keys = Credentials(tmp_path)
    daemon = start_daemon(*keys.tls_flags if is_secure else [])
    post = signpost(redirect(f"{host}:{port_of(daemon)}", "127.0.0.1"), FORBIDDEN, tls=keys.server_context())
    done = overanim("worlds", "--connect", post.address, "--ca-file", keys.ca_file, status=0 if is_followed else 1)
    assert "no worlds" in done.stdout if is_followed else "that will do" in done.stderr


def test_what_a_daemon_says_of_its_cluster_stays_text(overanim, daemon, signpost):
    assert overanim("worlds", "--nodes", "--connect", daemon.address).stdout == "The daemon is in no cluster.\n"
    node = {"name": "a\x1b[2J", "address": "b\n:1", "load": float("nan"), "draining": True}
    post = signpost([{"welcome": {}}, {"world_list": {"nodes": [node], "worlds": [{"name": "w", "node": "c\a"}]}}])
    table = overanim("worlds", "--connect", post.address).stdout
    assert table.replace("\n", "").isprintable() and table.count("\n") == 5 and "draining" in table
    listed = json.loads(overanim("worlds", "--connect", post.address, "--nodes", "--json").stdout)
    assert (listed["name"], listed["load"], listed["draining"]) == (node["name"], 0, True)


def test_the_python_example_follows_a_redirect(root, daemon, signpost):
    done = subprocess.run([sys.executable, root / "examples/python/hit.py", "--connect",
                           signpost(redirect(daemon.address)).address], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "at rest" in done.stdout, done.stderr


def test_load_spreads_its_clients_and_counts_their_redirects(overanim, daemon, signpost, dead):
    post = signpost(redirect(daemon.address))

    def load(*flags):
        report = json.loads(overanim("load", "--json", "--seconds", 0.5, "--subscribers", 4, *flags).stdout)
        assert report["effects_seen"] == 4 * report["hits_applied"] > 0 and report["gap_max_ms"] > 0
        return report["redirects"]

    assert load("--connect", daemon.address, "--connect", post.address, "--worlds", 2) == 5
    assert load("--connect", daemon.address, "--viewer-connect", post.address) == 4
    assert load("--connect", dead[0], "--connect", daemon.address) == 0


@pytest.fixture
def fail_over(start, start_daemon, signpost, connect):
    """Runs a load whose daemon is killed twice, and returns it once it has been told to end."""

    def await_hits(daemon):
        viewer = connect(daemon, "viewer")
        for _ in range(20):
            viewer.next("frame", lambda frame: any(each.contacts for each in frame.components))

    def run(*flags, meddle=lambda daemon: None):
        first, second, third = start_daemon(), start_daemon(), start_daemon()
        post = signpost(redirect(first.address))
        load = start("overanim", "load", "--json", "--connect", post.address, "--world", "w", "--seconds", 600,
                     "--components", 40, "--subscribers", 3, "--held-states", 40, "--compare-all", *flags)
        meddle(third)
        for dying, heir in (first, second), (second, third):
            await_hits(dying)
            post.messages[:] = [UNAVAILABLE] * 6 + [redirect(heir.address)]
            dying.stop(signal.SIGKILL, -signal.SIGKILL)
        await_hits(third)
        wait_for(lambda: connect(third, "admin").send(list_worlds={}).next("world_list").worlds[0].viewers >= 4,
                 "the viewers")
        load.process.send_signal(signal.SIGINT)
        load.process.wait(120)
        return load.json_lines()[0]

    return run


@pytest.mark.parametrize("stream, mix", [("events", "hit"), ("state", "hit"), ("events", "hit=5,state=2,pause=0.1")])
@pytest.mark.slow
def test_load_goes_on_checking_across_failovers(fail_over, stream, mix):
    report = fail_over("--failover", "--stream", stream, "--mix", mix)
    assert report["passed"], report
    assert report["failovers"] == 2 and report["components_restored"] == 80 and report["states_restored"] > 0
    assert report["failover_max_ms"] > 0 and report["gap_max_ms"] > 0 and report["ticks_compared"] > 100


def test_a_failover_that_load_was_not_told_to_expect_is_a_fault(fail_over):
    assert list(faults(fail_over())) == ["disconnected"]


def test_load_notices_a_world_that_comes_back_different(fail_over, connect):
    def meddle(daemon):
        connect(daemon, "authority").run(spawn(1000))

    assert "mismatched" in faults(fail_over("--failover", meddle=meddle))
