"""Batches, results, and the life of authorities and worlds."""
import socket

import pytest
from programs import wait_for
from wire import hello, hit, hold, names, spawn

PAUSE = {"pause": {"paused": True}}


def at_rest(state):
    return state.response_count == 0


def viewer_of(daemon, connect):
    viewer = connect(daemon, "viewer")
    viewer.snapshot()
    return viewer


def test_the_first_authority_chooses_the_tick_rate(daemon, connect):
    first = connect(daemon, "authority", tick_rate=30).welcome
    second = connect(daemon, "authority", tick_rate=120).welcome
    assert (first.tick_rate, second.tick_rate) == (30, 30)
    assert first.epoch == second.epoch != 0


def test_batches_land_in_the_ticks_that_they_name(daemon, connect):
    authority = connect(daemon, "authority")

    def lands_on_time():
        """The ping shows whether the batches arrived before their ticks, which on a busy machine they may not."""
        first = authority.ping().anchor.tick + 20
        ticks = [first, first, first + 1, first + 7]
        for tick in ticks:
            authority.submit(PAUSE, tick=tick)
        was_early = authority.ping().anchor.tick <= first
        if was_early:
            assert [authority.next("results").tick for _ in ticks] == ticks
        authority.run()
        return was_early

    wait_for(lands_on_time, "batches that arrive early")


def test_a_late_batch_lands_next_and_order_is_kept(daemon, connect):
    authority = connect(daemon, "authority")
    named = authority.welcome.tick + 10
    authority.submit(spawn(1), tick=named).submit(hit(1), tick=0)
    first, second = authority.next("results"), authority.next("results")
    assert named <= first.tick <= second.tick and names(second) == ["applied"]


@pytest.mark.parametrize("count, fields, field", [
    (20001, {}, "commands_per_tick"), (1, {"tick": 1 << 40}, "tick"), (1, {"game_time": float("inf")}, "game_time"),
    (1, {"game_time": float("nan")}, "game_time")])
def test_a_bad_batch_is_rejected_whole_and_the_connection_lives(daemon, connect, count, fields, field):
    authority = connect(daemon, "authority")
    results = authority.run(*(spawn(i + 1) for i in range(count)), **fields)
    assert (results.rejection.field, len(results.results)) == (field, 0)
    assert names(authority.run(spawn(1))) == ["applied"]


def test_commands_past_a_ticks_allowance_wait_for_a_later_tick(daemon, connect):
    authority = connect(daemon, "authority", tick_rate=10)
    for _ in range(3):
        authority.submit(*[PAUSE] * 12000)
    landed = [authority.next("results") for _ in range(3)]
    assert len({results.tick for results in landed}) == 3
    assert all(names(results) == ["applied"] * 12000 for results in landed)


def test_failures_only_keeps_spawns_and_failures_and_still_acknowledges(daemon, connect):
    authority = connect(daemon, "authority")
    results = authority.run({"pause": {"paused": False}}, spawn(3), hit(3), hit(2), failures_only=True)
    assert [(each.index, name) for each, name in zip(results.results, names(results))] == [
        (1, "applied"), (3, "unknown_component")]
    assert names(authority.run(PAUSE, failures_only=True)) == []


def test_any_authority_may_command_anything(daemon, connect):
    red, blue = (connect(daemon, "authority", name=name) for name in ("red", "blue"))
    red.run(spawn(1))
    assert names(blue.run(hit(1), spawn(1))) == ["applied", "exists"]


def test_a_name_displaces_its_holder_and_keeps_the_components(daemon, connect):
    old = connect(daemon, "authority", name="game")
    old.run(spawn(1))
    new = connect(daemon, "authority", name="GAME")
    old.refusal("displaced")
    assert names(new.run(spawn(1))) == ["exists"]


def test_reset_despawns_only_what_that_name_spawned_and_lifts_its_pause(daemon, connect):
    connect(daemon, "authority", name="red").run(spawn(1), PAUSE)
    connect(daemon, "authority", name="blue").run(spawn(2))
    red = connect(daemon, "authority", name="red", reset=True)
    assert names(red.run(hit(1), hit(2))) == ["unknown_component", "applied"]


def test_reset_leaves_a_pause_that_another_authority_made(daemon, connect):
    connect(daemon, "authority", name="red")
    connect(daemon, "authority", name="blue").run(spawn(2), PAUSE)
    red = connect(daemon, "authority", name="red", reset=True)
    assert names(red.run(hit(2))) == ["not_accepting"]


@pytest.mark.parametrize("says_goodbye, resume_s", [(True, 3600), (False, 0.2)])
def test_states_are_released_when_their_authority_is_gone(start_daemon, connect, says_goodbye, resume_s):
    daemon = start_daemon("--resume-seconds", resume_s)
    leaver, stayer = connect(daemon, "authority", resumable=True), connect(daemon, "authority")
    leaver.run(spawn(1), spawn(2), hold(1))
    stayer.run(hold(2))
    viewer = viewer_of(daemon, connect)
    if says_goodbye:
        leaver.send(goodbye={})
    else:
        leaver.close()
    viewer.component(1, at_rest)
    assert not at_rest(viewer.send(resync={}).snapshot()[2])


def test_a_goodbye_waits_for_the_batches_before_it(daemon, connect):
    authority = connect(daemon, "authority")
    authority.submit(spawn(1), tick=authority.welcome.tick + 20).send(goodbye={})
    assert names(authority.next("results")) == ["applied"]
    while authority.read():
        assert not authority.received[-1].HasField("refusal")


@pytest.mark.parametrize("is_half_open", [False, True])
def test_a_resumed_session_gets_the_results_that_it_missed(start_daemon, connect, is_half_open):
    daemon = start_daemon("--resume-seconds", 3600)
    old = connect(daemon, "authority", resumable=True)
    old.run(spawn(1), hold(1))
    missed = old.run(spawn(2))
    if not is_half_open:
        old.close()
    new = connect(daemon, "authority", resumable=True, resume_token=old.welcome.resume_token, results_seen=1)
    assert (new.welcome.resumed, new.welcome.last_batch) == (True, 2)
    assert new.next("results") == missed
    end = {"signal": {**hold(1)["signal"], "lifecycle": "LIFECYCLE_STATE_END"}}
    assert names(new.run(spawn(2), end)) == ["exists", "applied"]


def test_a_wrong_resume_token_starts_a_new_session(daemon, connect):
    connect(daemon, "authority", resumable=True).run(spawn(1))
    welcome = connect(daemon, "authority", resumable=True, resume_token=bytes(16)).welcome
    assert (welcome.resumed, welcome.last_batch) == (False, 0)


def test_a_delayed_hello_cannot_displace_the_same_clients_later_session(daemon, connect):
    later = connect(daemon, "authority", name="game", instance=5, attempt=2)
    connect(daemon).write(hello(name="game", instance=5, attempt=1)).refusal("out_of_order")
    assert names(later.run(spawn(1))) == ["applied"]


def test_close_ends_the_world_and_its_viewers_see_it_start_again(daemon, connect):
    closer, other = connect(daemon, "authority"), connect(daemon, "authority")
    viewer = viewer_of(daemon, connect)
    assert names(closer.run(spawn(1), {"close": {}})) == ["applied", "applied"]
    closer.refusal("world_closed")
    other.refusal("world_closed")
    viewer.next("world_ended")
    epoch = connect(daemon, "authority").welcome.epoch
    assert viewer.snapshot() == {}
    assert viewer.frames()[-1].snapshot.epoch == epoch != closer.welcome.epoch


def test_a_world_ends_when_it_has_had_no_authority_for_a_while(start_daemon, connect):
    daemon = start_daemon("--idle-world-seconds", 0.2)
    attended = connect(daemon, "authority", world="attended")
    authority = connect(daemon, "authority")
    viewer = viewer_of(daemon, connect)
    authority.send(goodbye={})
    viewer.next("world_ended")
    assert names(attended.run(spawn(1))) == ["applied"]


def test_the_limit_of_components(start_daemon, connect):
    authority = connect(start_daemon("--max-components", 2), "authority")
    results = authority.run(spawn(1), spawn(2), spawn(3), {"despawn": {"component": 1}}, spawn(3))
    assert names(results) == ["applied", "applied", "over_limit", "applied", "applied"]
    assert (results.results[2].field, authority.welcome.limits.components) == ("components", 2)


def test_the_limit_of_worlds(start_daemon, connect):
    daemon = start_daemon("--max-worlds", 1)
    first = connect(daemon, "authority")
    assert "worlds" in connect(daemon).write(hello(world="other")).refusal("over_limit")
    first.submit({"close": {}}).refusal("world_closed")
    wait_for(lambda: connect(daemon).write(hello(world="other")).read().HasField("welcome"), "room for a world")


def test_the_limit_of_connections(start_daemon, connect):
    daemon = start_daemon("--max-connections", 2)
    peers = [connect(daemon, "viewer") for _ in range(2)]
    assert "connections" in connect(daemon).refusal("over_limit")
    peers[0].close()
    wait_for(lambda: connect(daemon).write(hello()).read().HasField("welcome"), "room for a connection")


def test_the_limit_of_memory_is_reported_and_the_world_survives(start_daemon, connect):
    daemon = start_daemon("--max-memory-mib", 4)
    authority = connect(daemon, "authority")
    for first in range(1, 100_000, 500):
        results = authority.run(*(spawn(first + i) for i in range(500)))
        if "over_limit" in names(results):
            break
    assert results.results[-1].field == "memory"
    assert names(authority.run({"despawn": {"component": 1}})) == ["applied"]


def test_a_busy_authority_can_still_upload_in_bulk_and_end_its_input(daemon, connect):
    authority = connect(daemon, "authority")
    for component in range(1, 21):  # From here on it is read once a tick.
        authority.run(spawn(component))
    assert names(authority.run(*map(spawn, range(21, 20000)))) == ["applied"] * 19979
    for component in range(1, 21):
        authority.run(hit(component))
    authority.submit(hit(21)).socket.shutdown(socket.SHUT_WR)
    assert names(authority.next("results")) == ["applied"]
    while authority.read() is not None:
        pass
