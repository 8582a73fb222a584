"""What an authority lets each player see."""
import json
import signal
import subprocess

import pytest
from placing import enter
from programs import wait_for
from sites import SPHERE
from web import path
from wire import hit, hold, spawn


def ids_in(frames):
    """Every component that the frames of a state stream say anything about."""
    events = [getattr(event, event.WhichOneof("kind")) for frame in frames for event in (*frame.events, *frame.after)]
    return ({each.component for frame in frames for each in (*frame.components, *frame.motions)} |
            {event.component for event in events if hasattr(event, "component")})


@pytest.mark.parametrize("stream", ["STREAM_STATE", "STREAM_EVENTS"])
@pytest.mark.parametrize("interest, expected", [(None, {1, 2}), ({"components": [2, 3]}, {2}), (SPHERE, {1, 2})])
def test_an_interest_only_narrows_what_is_granted(start_site, stream, interest, expected):
    site = start_site()
    game = site.join("authority").send(set_visibility={"viewer": "ana", "components": [1, 2]})
    game.run(spawn(1), spawn(3))
    view = {"stream": stream, "interest": interest, "transform_rate": 60}
    ana = site.join("viewer", view, sub="ana", transforms=True)
    ana.next("frame", lambda frame: frame.snapshot_end)
    tick = game.run(spawn(2), spawn(4), *map(hit, (1, 2, 3, 4))).tick
    ana.next("frame", lambda frame: frame.tick >= tick)
    assert ids_in(ana.frames()) == expected


def wait_for_leave(viewer, component):
    viewer.next("frame", lambda frame: any(event.leave.component == component for event in frame.events))


def test_a_viewer_follows_each_change_of_its_visibility(start_site, keys):
    site = start_site()
    game = site.join("authority")
    game.run(spawn(1), spawn(2), hold(1), hold(2))
    ana, bo = site.join("viewer", sub="ana"), site.join("viewer", sub="bo", granted_only=True)
    assert set(ana.snapshot()) == {1, 2} and set(bo.snapshot()) == set()
    game.send(set_visibility={"viewer": "ana", "components": [1]})
    game.send(set_visibility={"viewer": "bo", "components": [2]})
    assert set(ana.snapshot()) == {1}
    bo.component(2)
    site.ask(keys.token(sub="ana"), "GET", path("w", "components", 1))
    hidden = site.ask(keys.token(sub="ana"), "GET", path("w", "components", 2), status=404)
    assert json.dumps(hidden) == json.dumps(
        site.ask(keys.token(sub="ana"), "GET", path("w", "components", 7), status=404)).replace("7", "2")
    for name, viewer, component in ("ana", ana, 1), ("bo", bo, 2):
        game.send(set_visibility={"viewer": name, "clear": True})
        wait_for_leave(viewer, component)
        site.ask(keys.token(sub=name), "GET", path("w", "components", component), status=404)
    assert ids_in(bo.frames()) == {2}


@pytest.mark.parametrize("stream", ["STREAM_STATE", "STREAM_EVENTS"])
@pytest.mark.parametrize("interest", [None, {"components": [1, 2]}, SPHERE])
@pytest.mark.parametrize("first", [{"components": [1]}, {"clear": True}])
def test_in_a_world_that_uses_lists_a_player_without_one_sees_nothing(start_site, keys, stream, interest, first):
    site = start_site()
    view = {"stream": stream, "interest": interest, "transform_rate": 60, "motion_rate": 60}

    def join(**more):
        return site.join("viewer", view, transforms=True, poses=True, **more)

    def seen_by(viewer):
        tick = game.run(hit(1), hit(2)).tick
        wait_for(lambda: viewer.send(ping={}).next("heartbeat").tick >= tick, "the tick")
        return ids_in(frame for frame in viewer.frames() if frame.tick >= since)

    waiting = join(sub="waiting")
    game = site.join("authority")
    since = game.run(spawn(1), hold(1)).tick
    early = join(sub="early")
    for viewer in waiting, early:
        wait_for(lambda: viewer.ping() and ids_in(viewer.frames()) == {1}, "the component")
    since = game.send(set_visibility={"viewer": "ana", **first}).run(spawn(2)).tick + 1
    for viewer in waiting, early, join(sub="late"):
        assert seen_by(viewer) == set() and 2 not in ids_in(viewer.frames())
    site.ask(keys.token(sub="late"), "GET", path("w", "components", 1), status=404)
    for spectator in {}, {"sub": "ana", "sees_all": True}:
        assert seen_by(join(**spectator)) == {1, 2}
        site.ask(keys.token(**spectator), "GET", path("w", "components", 2))


@pytest.mark.slow
def test_the_sdk_refreshes_its_token_and_restores_visibility_after_a_restart(start_site, start, keys):
    site = start_site("tls")
    game = start("live-warden", site.daemon.address, keys.ca_file, keys.token("authority", seconds=-1),
                 stdin=subprocess.PIPE, bufsize=0)

    def order(line):
        game.process.stdin.write(f"{line}\n".encode())

    game.wait_until(lambda: "expired" in game.output, "the refusal")
    order("show ana 2")
    order(f"token {keys.token('authority', seconds=6)}")
    game.wait_until(lambda: "ready" in game.output, "the session")
    order(f"token {keys.token('authority')}")
    site.join("viewer", seconds=6.5).refusal("token_expired")
    assert "down" not in game.output.split("ready", 1)[1]
    site.daemon.stop()

    site = start_site("tls", listen=site.daemon.address)
    ana = site.join("viewer", sub="ana")
    ana.component(2)
    order("show ana 2 3")
    ana.component(3)
    assert ids_in(ana.frames()) == {2, 3}
    order("clear ana")
    wait_for_leave(ana, 3)
    game.process.stdin.close()
    game.wait()


@pytest.mark.parametrize("author", ["itself", "another authority"])
def test_a_world_that_the_sdk_restores_still_uses_lists(start_site, start, keys, author):
    site = start_site("tls")
    game = start("live-warden", site.daemon.address, keys.ca_file, keys.token("authority"), stdin=subprocess.PIPE,
                 bufsize=0)
    ana = site.join("viewer", sub="ana")
    ana.component(3)
    if author == "itself":
        game.process.stdin.write(b"clear bo\n")
    else:
        site.join("authority").send(set_visibility={"viewer": "bo", "components": [1]})
    assert ana.snapshot() == {}
    site.join("viewer", seconds=3).refusal("token_expired")  # The SDK has pinged since, and forgotten a cleared list.
    site.daemon.stop(signal.SIGKILL, -signal.SIGKILL)

    game.process.send_signal(signal.SIGSTOP)
    site = start_site("tls", listen=site.daemon.address)
    ana, spectator = site.join("viewer", sub="ana"), site.join("viewer")
    game.process.send_signal(signal.SIGCONT)
    spectator.component(3)
    site.ask(keys.token(sub="ana"), "GET", path("w", "components", 3), status=404)
    assert ana.snapshot() == {} and ana.ping() and ids_in(ana.frames()) == set()


def test_a_player_without_a_list_sees_nothing_at_a_relay_or_after_a_hand_over(start_cluster, connect, keys):
    cluster = start_cluster(*keys.auth_flags, admin_token=keys.token(all_worlds=True))
    cluster.wait_for_nodes()
    game = enter(connect, cluster.nodes, "authority", token=keys.token("authority"))
    game.run(spawn(1))
    others = [node for node in cluster.nodes if node is not game.node]

    def view(node, **claims):
        return enter(connect, [node, *others], "viewer", token=keys.token(**claims))

    early = view(others[0], sub="bo")
    assert set(early.snapshot()) == {1}
    game.send(set_visibility={"viewer": "ana", "clear": True}).run(spawn(2))
    assert early.snapshot() == view(others[1], sub="bo").snapshot() == {}
    game.node.stop()
    for node in others:
        assert set(view(node).snapshot()) == {1, 2} and view(node, sub="bo").snapshot() == {}
    assert ids_in(early.frames()) == {1}
