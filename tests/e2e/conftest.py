"""Fixtures for the end-to-end tests. Run them with `/usr/bin/python3 -m pytest tests/e2e`.

OA_BIN names the folder that holds the programs; the default is build/bin.
"""
import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from cluster import Cluster
from credentials import Credentials
from programs import Daemon, Program
from sites import Site
from web import Api
from wire import Peer

ROOT = Path(__file__).resolve().parents[2]
os.environ.setdefault("LSAN_OPTIONS", f"suppressions='{ROOT}/tests/e2e/lsan.supp':print_suppressions=0")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left to `./run test slow`")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def bin_dir():
    return Path(os.environ.get("OA_BIN", ROOT / "build/bin")).resolve()


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data beside the checkout. A test that needs it is skipped without it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("there is no outside test data beside the checkout")
    return folder


@pytest.fixture(scope="session")
def overanim(bin_dir):
    """Runs the CLI from the project's root, and requires the exit status `status`."""

    def run(*arguments, status=0, stdin=""):
        done = subprocess.run([bin_dir / "overanim", *map(str, arguments)], cwd=ROOT, input=stdin,
                              capture_output=True, encoding="utf-8", timeout=120, check=False)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OVERANIM_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def socket_path():
    """A path for a Unix socket. Those under tmp_path can be too long for one."""
    with tempfile.TemporaryDirectory(prefix="oa") as folder:
        yield Path(folder) / "socket"


@pytest.fixture
def start(bin_dir, tmp_path_factory):
    """Starts a program of ours in the background, and kills it after the test if it is still there."""
    with contextlib.ExitStack() as programs:
        yield lambda name, *arguments, **options: programs.enter_context(
            Program([bin_dir / name, *arguments], tmp_path_factory.mktemp("program"), cwd=ROOT, **options))


@pytest.fixture
def start_daemon(bin_dir, tmp_path_factory):
    """Starts a daemon with these flags, by default on a free port. After the test it must stop cleanly."""
    with contextlib.ExitStack() as daemons:
        yield lambda *flags, listen="127.0.0.1:0": daemons.enter_context(
            Daemon([bin_dir / "overanimd", "--listen", listen, *flags], tmp_path_factory.mktemp("daemon"), cwd=ROOT))


@pytest.fixture
def daemon(start_daemon):
    """A running daemon with its defaults, at `daemon.address`."""
    return start_daemon()


@pytest.fixture
def connect():
    """Opens a raw connection to a daemon and, given a role, says hello. See wire.py."""
    with contextlib.ExitStack() as peers:

        def open_peer(daemon, role=None, **hello):
            peer = peers.enter_context(contextlib.closing(Peer(daemon.address)))
            return peer.greet(role, **hello) if role else peer

        yield open_peer


@pytest.fixture(params=["tcp", "unix"])
def any_daemon(request, start_daemon, socket_path):
    """Runs the test once over each kind of socket."""
    return start_daemon(listen="127.0.0.1:0" if request.param == "tcp" else f"unix:{socket_path}")


@pytest.fixture
def start_api(start_daemon):
    """Starts a daemon that serves HTTP, with these flags, and returns a client of it. See web.py."""
    with contextlib.ExitStack() as clients:
        yield lambda *flags: clients.enter_context(
            contextlib.closing(Api(start_daemon("--http", "127.0.0.1:0", *flags))))


@pytest.fixture(params=[1, 4], ids=["1 thread", "4 threads"])
def api(request, start_api):
    """Runs the test once with one thread, and once with connections that must move between four."""
    return start_api("--threads", request.param, "--allow-origin", "https://game.example")


@pytest.fixture
def keys(tmp_path):
    return Credentials(tmp_path)


@pytest.fixture
def start_site(start_daemon, keys, socket_path):
    """Its daemon has four threads, so that most connections must move. No secret may reach its log."""
    daemons = []
    with contextlib.ExitStack() as peers:

        def start(transport="tcp", *flags, listen="127.0.0.1:0"):
            daemons.append(start_daemon("--http", "127.0.0.1:0", "--threads", 4, "--log-level", "debug", *flags,
                                        *keys.auth_flags, *(keys.tls_flags if "tls" in transport else []),
                                        listen=f"unix:{socket_path}" if transport == "unix" else listen))
            return Site(daemons[-1], transport, keys, peers)

        yield start
    for daemon in daemons:
        assert keys.keys["HS256"] not in daemon.log and "eyJ" not in daemon.log and "BEGIN" not in daemon.log


@pytest.fixture
def start_cluster(bin_dir, tmp_path_factory):
    """Starts three nats-servers, and three daemons with these flags. See cluster.py."""
    with contextlib.ExitStack() as clusters:
        yield lambda *flags, **options: clusters.enter_context(
            Cluster(bin_dir, tmp_path_factory.mktemp("cluster"), flags, **options))


@pytest.fixture
def cluster(start_cluster):
    """A running cluster with its defaults, whose nodes know each other."""
    started = start_cluster()
    started.wait_for_nodes()
    return started
