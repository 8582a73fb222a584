"""The example programs and the demo."""
import contextlib
import os
import re
import signal
from pathlib import Path

import pytest
from programs import Program


def test_the_smallest_viewer_sees_the_smallest_authoritys_hit(start, start_daemon, connect):
    daemon = start_daemon("--log-level", "debug")
    viewer = start("example-viewer", daemon.address)
    daemon.wait_for_log("views")
    connect(daemon, "authority", world="default").run({"dilation": {"scale": 0}})  # So that it cannot miss the hit.
    authority = start("example-authority", daemon.address)
    authority.wait()
    assert authority.output == "sent\n"
    viewer.wait_until(lambda: re.search(r"head: .* scaled by [01]\.\d\d\n", viewer.output), "it saw the hit")


def test_a_hosted_world_needs_no_daemon(start):
    game = start("example-single_player")
    game.wait()
    heights = [float(height) for height in re.findall(r"the lid is (.+) m high", game.output)]
    assert game.output.startswith("hit_squash starts") and heights[-1] == 1 and set(heights) != {1}


def test_relayed_players_see_only_their_own_part_and_a_predicted_hit_plays_once(start, daemon):
    for _ in range(2):
        game = start("example-relay", daemon.address)
        game.wait()
        assert sorted(line for line in game.output.splitlines() if "starts" in line) == [
            "far player: hit_squash starts on component 2", "near player: hit_squash starts on component 1, predicted"]
        assert not re.search(r"near.*component 2|far.*component 1", game.output)


@pytest.mark.slow
def test_the_arena_has_collisions_hit_stops_slow_motion_and_a_pause(start, daemon, connect):
    viewer = connect(daemon, "viewer", world="default", view={"transform_rate": 10, "response_values": True})
    arena = start("arena", "--connect", daemon.address, "--seconds", 8.5)
    arena.wait()
    viewer.next("frame", lambda frame: any(not each.accepting for each in frame.time_classes))
    collisions, applied, hit_stops = map(int, re.findall(r"\d+", arena.output))
    assert 0 < hit_stops < applied <= collisions < 500  # Resting bodies alone would report thousands.

    frames = viewer.frames()
    assert {each.time_scale for frame in frames for each in frame.time_classes} >= {0, 0.25}
    # It works in metres with Y up, and the world gets centimetres with Z up.
    places = [event.move.position for frame in frames for event in frame.after if event.HasField("move")]
    assert 100 < max(max(abs(place.x), abs(place.y)) for place in places) < 500 and min(p.z for p in places) == 0
    figures = [each for frame in frames for each in frame.components if each.component <= 6]
    assert {response.rule for each in figures for response in each.responses} >= {"jab", "cross", "hook", "kick"}
    props = [each for frame in frames for each in frame.components if each.component > 6]
    contacts = [contact for each in props for contact in each.contacts]
    assert all(10 < sum(part ** 2 for part in contact.point) ** 0.5 < 60 for contact in contacts)
    outward = [sum(p * n for p, n in zip(contact.point, contact.normal)) > 0 for contact in contacts]
    assert sum(outward) > 0.9 * len(contacts)


@pytest.mark.parametrize("program", [["arena", "--connect"], ["example-authority"], ["example-relay"]])
def test_an_example_without_its_daemon_fails_with_one_line(start, socket_path, program):
    game = start(*program, f"unix:{socket_path}")
    game.wait(status=1)
    assert (game.output + game.log).count("\n") == 1


def processes_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # It has ended, or is someone else's.
            found += [process.name] if folder.samefile(process / "cwd") else []
    return found


@pytest.mark.parametrize("ending", ["--seconds", signal.SIGINT, signal.SIGTERM])
def test_the_demo_leaves_nothing_running(root, bin_dir, tmp_path, ending):
    arguments = ["--seconds", 1] if ending == "--seconds" else []
    with Program([root / "scripts/demo.sh", *arguments], tmp_path, cwd=tmp_path, start_new_session=True,
                 env={**os.environ, "OA_BIN": str(bin_dir)},
                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as demo:
        if not arguments:
            demo.wait_until(lambda: "collision_squash" in demo.output, "a collision was shown")
            assert len(processes_in(tmp_path)) == 4
            os.killpg(demo.process.pid, ending)  # As a terminal does.
        demo.wait()
    assert processes_in(tmp_path) == []
    assert "inspector: http://127.0.0.1:" in demo.output
    assert demo.output.startswith("The daemon is at 127.0.0.1:") and "\x1b" not in demo.output
