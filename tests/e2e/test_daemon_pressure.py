"""Clients that misbehave, or are too many, cost the others nothing."""
import contextlib
import resource
import socket

import pytest
from pressure import MIB, begin_match, descriptors, is_sanitized, memory, require_no_fault, visit, wait_for_welcome
from programs import wait_for
from web import WebSocket
from wire import delimited, encode, hello, hit, hold, names, spawn, stream, varint


def misbehave(daemon, connect):
    """One of each kind of bad client. Returns those that send a byte at a time, each with what it has to send."""
    connect(daemon).write(hello("viewer", world="match", view={"response_values": True}))  # It never reads.
    deaf = connect(daemon, "viewer", world="match")
    deaf.socket.setblocking(False)
    with contextlib.suppress(BlockingIOError, ConnectionError):
        deaf.write(encode(ping={}) * 200_000)
    with visit(daemon) as oversized:
        oversized.greet("viewer", world="match").write(varint(1 << 40) + bytes(1000)).refusal("too_large")
    for i in range(100):
        with visit(daemon) as hasty:
            hasty.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, bytes([i % 2, 0, 0, 0, 0, 0, 0, 0]))
            hasty.write([b"", hello("viewer", world="match"), delimited(b"\xff")][i % 3])
    return [(connect(daemon), iter(hello())), (connect(daemon, "viewer"), iter(delimited(bytes(MIB))))]


def test_bad_clients_cost_a_match_no_hit(start_daemon, start, connect):
    daemon = start_daemon("--max-memory-mib", 32, "--threads", 2)
    match = begin_match(start, daemon, "--seconds", 2)
    for peer, data in misbehave(daemon, connect):
        peer.write(bytes([next(data)]))
    require_no_fault(match)


def test_a_connection_that_says_nothing_gives_way_to_one_that_speaks(start_daemon, connect):
    daemon = start_daemon("--max-connections", 3)
    seated = connect(daemon, "authority")
    oldest, newer = connect(daemon), connect(daemon)
    connect(daemon, "viewer")
    assert "connections" in oldest.refusal("over_limit")
    newer.greet("viewer")
    assert names(seated.run(spawn(1))) == ["applied"]


@pytest.mark.parametrize("is_websocket", [False, True])
def test_a_silent_http_connection_gives_way_too(start_daemon, connect, is_websocket):
    daemon = start_daemon("--max-connections", 1, "--http", "127.0.0.1:0")
    before = descriptors(daemon, "socket:")
    host, port = daemon.http_address.rsplit(":", 1)
    with contextlib.closing(WebSocket(daemon.http_address) if is_websocket else socket.create_connection((host, port))):
        wait_for(lambda: descriptors(daemon, "socket:") > before, "it to be accepted")
        connect(daemon, "viewer")


def test_connections_that_are_turned_away_do_not_use_up_the_descriptors(start_daemon, connect):
    daemon = start_daemon("--max-connections", 2, "--threads", 2)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (descriptors(daemon) + 24,) * 2)
    seated = [connect(daemon, "viewer") for _ in range(2)]
    for peer in [connect(daemon) for _ in range(200)]:  # None of them closes.
        assert "connections" in peer.refusal("over_limit")
    seated[0].ping()


def test_it_accepts_again_after_it_has_had_no_descriptors(daemon, connect):
    authority = connect(daemon, "authority")
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (descriptors(daemon) + 2, limits[1]))
    for _ in range(20):
        connect(daemon)
    assert names(authority.run(spawn(1), hit(1))) == ["applied"] * 2
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, limits)
    wait_for_welcome(daemon)


def test_it_accepts_again_after_the_system_has_had_no_memory(start_daemon, connect):
    daemon = start_daemon("--threads", 1)
    if is_sanitized(daemon):
        pytest.skip("a sanitizer cannot run without memory")
    # libuv aborts if it cannot grow its table of descriptors, so these make room in it for the rest.
    first, *_ = [connect(daemon, "admin") for _ in range(260)]
    first.ping()
    resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (0, resource.RLIM_INFINITY))
    for _ in range(220):
        connect(daemon)
    first.ping(), first.ping()
    resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
    wait_for_welcome(daemon)


@pytest.mark.slow
def test_viewers_of_a_very_busy_world_are_resynchronised_and_leave_it_its_memory(start_daemon, connect, socket_path):
    daemon = start_daemon("--max-memory-mib", 64, "--threads", 1, listen=f"unix:{socket_path}")
    at_rest = memory(daemon)
    authority = connect(daemon, "authority")
    viewers = [connect(daemon, "viewer", view={"response_values": True}) for _ in range(100)]
    for viewer in viewers:
        viewer.snapshot()
    ids = range(1, 6001)
    authority.run(*map(spawn, ids), *map(hold, ids), *map(hit, ids))  # Each viewer has kept up, and is due over 1 MiB.
    for first in (10_000, 20_000):
        more = range(first, first + 5000)
        assert set(names(authority.run(*map(spawn, more), *map(hit, more)))) == {"applied"}
    assert is_sanitized(daemon) or memory(daemon, "VmHWM") < at_rest + (64 + 8) * MIB

    authority.run({"pause": {"paused": True}})
    assert len(viewers[0].snapshot()) == 16_000
    assert [frame.snapshot.reason for frame in viewers[0].frames() if frame.HasField("snapshot")][-1] == (
        stream.SNAPSHOT_REASON_BACKLOG)
