"""The daemon as a process: listening, settings, threads, stalls and stopping."""
import signal
import socket
import time

import pytest
from programs import PATIENCE_S
from wire import hit, names, spawn


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly_and_tells_every_peer(start_daemon, connect, socket_path, signal_number):
    daemon = start_daemon("--threads", 3, "--drain-seconds", 0, listen=f"unix:{socket_path}")
    silent = connect(daemon)
    peers = [connect(daemon, role, world=world) for role in ("authority", "viewer", "admin") for world in "abc"]
    daemon.stop(signal_number)
    for peer in [silent, *peers]:
        assert peer.refusal("shutting_down") == "the daemon is stopping"
    assert not socket_path.exists()


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_more_signals_do_not_cut_its_stop_short(start_daemon, tmp_path, signal_number):
    daemon = start_daemon("--threads", 3, "--record", tmp_path)
    daemon.process.send_signal(signal.SIGTERM)
    deadline = time.monotonic() + PATIENCE_S
    while daemon.process.poll() is None and time.monotonic() < deadline:
        daemon.process.send_signal(signal_number)
        time.sleep(0.0001)
    daemon.wait(status=0)


@pytest.mark.parametrize("is_unix", [False, True])
def test_an_address_in_use_is_one_line_and_its_holder_carries_on(start_daemon, start, connect, socket_path, is_unix):
    holder = start_daemon(listen=f"unix:{socket_path}" if is_unix else "127.0.0.1:0")
    second = start("overanimd", "--listen", holder.address, "--max-connections", 16)
    second.wait(status=1)
    assert second.log == f"overanimd: cannot listen on {holder.address}: address already in use\n"
    assert names(connect(holder, "authority").run(spawn(1))) == ["applied"]


def test_the_socket_file_of_a_killed_daemon_is_replaced(start_daemon, connect, socket_path):
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(socket_path))
    assert connect(start_daemon(listen=f"unix:{socket_path}"), "authority").welcome.epoch


def test_a_file_that_is_no_socket_is_left_alone(start, socket_path):
    socket_path.write_text("precious")
    start("overanimd", "--listen", f"unix:{socket_path}").wait(status=1)
    assert socket_path.read_text() == "precious"


# These are reserved for documentation. No machine has them, so even a broken check could not bind them.
@pytest.mark.parametrize("address", ["192.0.2.1:0", "[2001:db8::1]:0"])
def test_more_than_loopback_needs_insecure(start, address):
    refused = start("overanimd", "--listen", address, "--max-connections", 16)
    refused.wait(status=2)
    assert refused.log.endswith("--insecure\n") and refused.log.count("\n") == 1


def test_a_variable_sets_an_option_and_a_flag_overrides_it(start_daemon, connect, monkeypatch):
    monkeypatch.setenv("OVERANIM_TICK_RATE", "30")
    assert connect(start_daemon(), "authority").welcome.tick_rate == 30
    assert connect(start_daemon("--tick-rate", 20), "authority").welcome.tick_rate == 20


def test_a_bad_variable_is_named(start, monkeypatch):
    monkeypatch.setenv("OVERANIM_THREADS", "many")
    refused = start("overanimd", "--listen", "127.0.0.1:0")
    refused.wait(status=2)
    assert refused.log.startswith("overanimd: OVERANIM_THREADS must be")


def test_every_world_has_the_profiles_of_the_command_line(start_daemon, connect):
    authority = connect(start_daemon("--profile", "examples/profiles/fighter.yaml"), "authority")
    results = authority.run(spawn(1, profile="fighter"), spawn(2, profile="crate"))
    assert names(results) == ["applied", "unknown_profile"]


def test_a_world_name_cannot_forge_a_log_line(daemon, connect):
    connect(daemon, "authority", world="a\nb\x1b[2J")
    assert r'world "a\x0ab\x1b[2J" starts' in daemon.log


@pytest.mark.parametrize("threads", [1, 4])
def test_worlds_stay_apart_and_every_peer_finds_its_own(start_daemon, connect, threads):
    daemon = start_daemon("--threads", threads)
    ids = range(1, 71)  # More than one message of the world list holds.
    early = {i: connect(daemon, "viewer", world=f"world {i}") for i in ids[::2]}
    authorities = {i: connect(daemon, "authority", world=f"world {i}") for i in ids}
    for i, authority in authorities.items():
        authority.submit(spawn(i), hit(i))
    for i, authority in authorities.items():
        assert names(authority.next("results")) == ["applied", "applied"]
    viewers = {i: early.get(i) or connect(daemon, "viewer", world=f"world {i}") for i in ids}
    for i, viewer in viewers.items():
        viewer.component(i)
        assert {each.component for frame in viewer.frames() for each in frame.components} == {i}

    admin = connect(daemon, "admin").send(list_worlds={})
    admin.next("world_list", lambda part: not part.partial)
    listed = {world.epoch for message in admin.received for world in message.world_list.worlds}
    assert listed == {authority.welcome.epoch for authority in authorities.values()} and len(listed) == len(ids)


def test_a_stall_is_announced_as_an_anchor_and_not_made_up_in_a_burst(daemon, connect):
    authority = connect(daemon, "authority")
    viewer = connect(daemon, "viewer")
    authority.run(spawn(1))
    before = authority.ping()
    daemon.process.send_signal(signal.SIGSTOP)
    time.sleep(1)
    daemon.process.send_signal(signal.SIGCONT)
    dropped_ns = before.anchor.dropped_ns + 500_000_000
    viewer.next("frame", lambda frame: frame.anchor.dropped_ns >= dropped_ns)

    # Every nanosecond is either in a tick that ran, or counted as dropped.
    after = authority.ping()
    ticks = after.anchor.tick - before.anchor.tick
    dropped = after.anchor.dropped_ns - before.anchor.dropped_ns
    assert after.anchor.time_ns - before.anchor.time_ns == ticks * 16_666_667 + dropped
    assert after.anchor.time_ns <= after.server_time_ns + 16_666_667
    assert "fell behind" in daemon.log

    # A viewer that was not there for that frame is told with its snapshot.
    assert connect(daemon, "viewer").next("frame", lambda frame: frame.snapshot_end).anchor.dropped_ns >= dropped_ns
