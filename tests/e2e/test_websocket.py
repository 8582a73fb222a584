"""The protocol over a WebSocket."""
import contextlib

import pytest
from web import BINARY, CLOSE, CONTINUATION, PING, PONG, TEXT, WebSocket, frame, framed
from wire import hit, hold, names, session, spawn, stream

HELLO = {"protocol_version": 1, "role": "ROLE_AUTHORITY", "world": "w"}


@pytest.fixture
def websocket(api):
    with contextlib.ExitStack() as sockets:
        yield lambda **options: sockets.enter_context(contextlib.closing(WebSocket(api.daemon.http_address, **options)))


def test_websockets_and_tcp_meet_in_each_world(api, websocket, connect):
    for world in "abcde":
        authority = websocket().greet("authority", world=world)
        assert names(authority.run(spawn(1))) == ["applied"]
        viewers = [websocket().greet("viewer", world=world),
                   connect(api.daemon, "viewer", world=world)]
        assert [list(viewer.snapshot()) for viewer in viewers] == [[1], [1]]
        assert names(authority.run(hit(1))) == ["applied"]
        assert all(viewer.component(1, lambda component: component.response_count) for viewer in viewers)


def test_messages_sent_with_the_handshake_survive_the_move_to_another_thread(websocket):
    last = framed(batch={"number": 2, "commands": [hit(1)]})
    for world in "abcd":
        peer = websocket(early=framed(hello={**HELLO, "world": world}) +
                         framed(batch={"number": 1, "commands": [spawn(n) for n in range(1, 2001)]}) + last[:-3])
        assert names(peer.next("results")) == ["applied"] * 2000
        assert names(peer.write(last[-3:]).next("results")) == ["applied"]


def test_a_message_may_come_in_fragments_with_a_ping_between(websocket):
    hello = session.ClientMessage(hello=HELLO).SerializeToString()
    peer = websocket().write(frame(hello[:4], BINARY, is_last=False) + frame(b"there?", PING))
    assert peer.read_frame() == (PONG, b"there?")
    assert peer.write(frame(hello[4:], CONTINUATION)).next("welcome").tick_rate == 60


def test_a_snapshot_larger_than_the_sockets_buffers_arrives_whole(api, websocket, connect):
    authority = connect(api.daemon, "authority")
    for first in range(1, 40_000, 10_000):
        authority.run(*(spawn(n) for n in range(first, first + 10_000)), failures_only=True)
    assert len(websocket().greet("viewer").snapshot()) == 40_000


def test_a_viewer_that_stops_reading_gets_an_announced_snapshot(start_daemon, connect, socket_path):
    daemon = start_daemon("--http", f"unix:{socket_path}")  # Its kernel buffer is small, and does not grow.
    authority = connect(daemon, "authority")
    ids = range(1, 1001)
    authority.run(*map(spawn, ids))
    with contextlib.closing(WebSocket(daemon.http_address)) as slow:
        slow.greet("viewer", view={"response_values": True}).snapshot()
        first = authority.run(*map(hold, ids)).tick
        while authority.run(*map(hit, ids), failures_only=True).tick < first + 60:
            pass
        authority.run({"despawn": {"component": 1}}, {"pause": {"paused": True}})
        assert sorted(slow.snapshot()) == list(ids[1:])
        reasons = [each.snapshot.reason for each in slow.frames() if each.HasField("snapshot")]
        assert reasons[1:] == [stream.SNAPSHOT_REASON_BACKLOG]


def test_an_authority_past_its_allowance_is_held_up_and_loses_nothing(websocket):
    authority = websocket().greet("authority")
    for _ in range(5):
        authority.submit(*[{"pause": {"paused": False}}] * 15_000)
    assert [len(authority.next("results").results) for _ in range(5)] == [15_000] * 5


def test_batches_before_a_close_frame_all_land_and_get_their_results(websocket):
    authority = websocket().greet("authority")
    tick = authority.ping().anchor.tick + 30
    authority.submit(*[{"pause": {"paused": False}}] * 15_000, tick=tick)
    authority.write(b"".join(framed(batch={"number": n, "commands": [spawn(n)]}) for n in (2, 3)) +
                    frame(b"\x03\xe8", CLOSE))
    assert names(authority.next("results", lambda results: results.batch == 3)) == ["applied"]
    assert authority.read() is None and authority.close_code == 1000


def test_an_oversized_message_is_refused_before_it_is_sent(websocket):
    assert "4096 bytes before the welcome" in websocket().write(frame(b"x", size=4097)).refusal("too_large")
    assert "1048576" in websocket().greet("viewer").write(frame(b"x", size=1 << 62)).refusal("too_large")
    fragments = frame(bytes(4000), is_last=False) + frame(bytes(97), CONTINUATION)
    assert websocket().write(fragments).refusal("too_large")


@pytest.mark.parametrize("payload", [b"", b"\xff\xff"])
def test_bytes_that_are_no_message_are_refused(websocket, payload):
    peer = websocket().write(frame(payload))
    peer.refusal("malformed")
    assert peer.close_code == 1000


@pytest.mark.parametrize("data, code", [(frame(b"{}", TEXT), 1003), (b"\x82\x01x", 1002), (frame(b"x", 5), 1002),
                                        (frame(b"x", CONTINUATION), 1002), (frame(b"\x03\xe9", CLOSE), 1001)],
                         ids=["text", "unmasked", "unknown opcode", "stray fragment", "close"])
def test_the_close_frame_says_why(websocket, data, code):
    peer = websocket().write(data)
    assert peer.read() is None and peer.close_code == code


def test_the_end_of_a_websocket_frees_its_place_and_its_states(start_api, connect):
    daemon = start_api("--max-connections", 2, "--resume-seconds", 0).daemon
    viewer = connect(daemon, "viewer")
    with contextlib.closing(WebSocket(daemon.http_address)) as authority:
        authority.greet("authority").run(spawn(1), hold(1))
        viewer.component(1, lambda component: component.response_count)
        connect(daemon).refusal("over_limit")
    viewer.component(1, lambda component: not component.response_count)
    assert connect(daemon, "admin").welcome


def test_a_stopping_daemon_says_so(api, websocket):
    viewer = websocket().greet("viewer")
    api.daemon.stop()
    viewer.refusal("shutting_down")
