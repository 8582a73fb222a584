"""What the kernel holds for peers that do not read. Its own table of sockets is the measure."""
import contextlib
import socket
from pathlib import Path

import pytest
from placing import metric
from pressure import MIB
from programs import PATIENCE_S, wait_for
from web import WebSocket
from wire import Peer, hit, hold, names, spawn

VIEW = {"response_values": True}


def send_queues(address):
    """The bytes that wait in each backed-up socket at that address, those that the daemon has closed included."""
    port = f":{int(address.rsplit(':', 1)[1]):04X}"
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return [size for row in rows if row[1].endswith(port) and (size := int(row[4].split(":")[0], 16)) > 4096]


def begin_busy_world(daemon, connect, count=2000):
    """Returns a function that hits every component, which gives the state stream tens of kilobytes a tick."""
    game = connect(daemon, "authority")
    ids = range(1, count + 1)
    game.run(*map(spawn, ids), *map(hold, ids))
    return lambda: names(game.run(*map(hit, ids)))


@pytest.mark.parametrize("kind", [Peer, WebSocket])
@pytest.mark.slow
def test_viewers_that_never_read_take_little_and_it_is_counted(start_daemon, connect, kind):
    daemon = start_daemon("--http", "127.0.0.1:0")
    address = daemon.http_address if kind is WebSocket else daemon.address
    play = begin_busy_world(daemon, connect)
    with contextlib.ExitStack() as stack:
        viewers = [stack.enter_context(contextlib.closing(kind(address))).greet("viewer", view=VIEW) for _ in range(20)]
        for _ in range(100):
            play()
        queues = send_queues(address)
        assert len(queues) >= len(viewers) and max(queues) < 128 * 1024
        wait_for(lambda: metric(daemon, "socket_bytes") >= sum(queues), "the count")
        assert metric(daemon, "memory_bytes") > sum(queues)
        viewers[0].snapshot()
    wait_for(lambda: metric(daemon, "socket_bytes") < min(queues), "the memory to come back")


@pytest.mark.slow
def test_past_the_memory_limit_they_are_closed_and_the_world_goes_on(start_daemon, connect):
    daemon = start_daemon("--max-memory-mib", 8, "--threads", 2)
    play = begin_busy_world(daemon, connect, 500)
    for _ in range(20):
        for _ in range(10):
            connect(daemon, "viewer", view=VIEW)
        for _ in range(10):
            assert "over_limit" not in play()
    wait_for(lambda: play() and "does not read" in daemon.log and sum(send_queues(daemon.address)) < 4 * MIB, "room")
    assert len(connect(daemon, "viewer").snapshot()) == 500


def test_viewers_that_leave_without_reading_count_until_the_kernel_has_let_go(start_daemon, connect):
    daemon = start_daemon("--http", "127.0.0.1:0", "--max-connections", 22)
    play = begin_busy_world(daemon, connect)
    viewers = [connect(daemon, "viewer", view=VIEW) for _ in range(20)]
    wait_for(lambda: play() and len(send_queues(daemon.address)) >= len(viewers), "full sockets")
    for viewer in viewers:
        viewer.send(goodbye={})
    wait_for(lambda: metric(daemon, "connections") <= 2, "their sessions to end")
    assert metric(daemon, "socket_bytes") > sum(send_queues(daemon.address)) / 2 > 0
    for _ in range(20):
        connect(daemon, "admin")
    wait_for(lambda: len(send_queues(daemon.address)) <= 10, "them to give way")


def test_the_end_of_a_last_reply_waits_for_a_slow_reader(start_daemon, tmp_path):
    daemon = start_daemon("--http", "127.0.0.1:0", "--record", tmp_path)
    body = bytes(range(256)) * 80
    (tmp_path / "a.oarec").write_bytes(body)
    with socket.socket() as peer:
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        peer.settimeout(PATIENCE_S)
        host, port = daemon.http_address.split(":")
        peer.connect((host, int(port)))
        peer.sendall(b"GET /api/v1/recordings/a.oarec HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        peer.shutdown(socket.SHUT_WR)
        wait_for(lambda: metric(daemon, "socket_bytes") > len(body) / 2, "the rest to be counted")
        with peer.makefile("rb") as reader:
            assert reader.read().endswith(b"\r\n\r\n" + body)


def test_an_authority_that_has_said_goodbye_gets_results_that_did_not_fit_in_the_kernel(daemon, connect):
    game = connect(daemon, "authority")
    for _ in range(5):
        game.submit(*[{"pause": {"paused": False}}] * 15_000)
    game.send(goodbye={})
    clock = connect(daemon, "viewer")
    start = clock.ping().anchor.tick
    wait_for(lambda: clock.send(ping={}).next("pong").anchor.tick > start + 200, "over 3 s to pass")
    assert [len(game.next("results").results) for _ in range(5)] == [15_000] * 5
