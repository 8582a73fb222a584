"""`overanim play`, `watch` and `worlds`, against a daemon."""
import json
import os
import pty
import re
import signal
import socket
import subprocess

import pytest
from programs import wait_for
from wire import hit, hold, names, spawn

FIGHTER = "examples/profiles/fighter.yaml"
HIT_STOP = "examples/scenarios/hit_stop.jsonl"
STREAMS = ["state", "events"]
CONTACT = {"contact_point": [15, 0, 125], "contact_normal": [1, 0, 0], "direction": [-1, 0.2, 0]}

# Effects, a state, a hit-stop, slow motion, each pause behaviour, a despawn and a reused id. Component 9 stays idle.
EVENTFUL = [
    *((0, spawn(i)) for i in (1, 2, 3, 4, 9)),
    (0, {"configure": {"component": 2, "pause_behavior": "return_to_source_pose"}}),
    (0, {"configure": {"component": 3, "pause_behavior": "finish_existing_effects_in_real_time"}}),
    (1, hold(1)),
    *((2, hit(i, key=i, tag=7, **CONTACT)) for i in (1, 2, 3, 4)),
    (2, {"dilation": {"scale": 0, "duration": 0.1}}),
    (3, hit(1, **CONTACT)),
    (12, {"dilation": {"scale": 0.3}}),
    (15, {"despawn": {"component": 4}}),
    (20, {"pause": {"paused": True}}),
    (21, hit(1)),
    (35, {"pause": {"paused": False}}),
    (36, spawn(4)),
    (40, {"collision": {"component": 4, "relative_velocity": [-900, 0, 0], **CONTACT}}),
    (60, {"dilation": {"scale": 1}}),
    (90, {"release": {"component": 1}}),
    (100, hit(2, damage=5)),
    (150, spawn(100)),
]


def jsonl(commands):
    return "".join(json.dumps({"tick": tick, **command}) + "\n" for tick, command in commands)


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def without(key, lines):
    return [{name: value for name, value in line.items() if name != key} for line in lines]


@pytest.fixture
def scenario(tmp_path):
    def write(commands, name="scenario.jsonl"):
        (tmp_path / name).write_text(jsonl(commands))
        return tmp_path / name

    return write


@pytest.fixture
def play(overanim, daemon):
    return lambda *arguments, **options: overanim("play", "--connect", daemon.address, *arguments, **options)


@pytest.fixture
def watch(start, daemon):
    """Starts a watcher, and returns when the daemon has it."""

    def begin(*arguments):
        watcher = start("overanim", "watch", "--connect", daemon.address, *arguments)
        watcher.wait_until(lambda: watcher.output or "waiting for an authority" in watcher.log, "it had joined")
        return watcher

    return begin


def feed(program, commands):
    program.process.stdin.write(jsonl(commands).encode())
    program.process.stdin.flush()


def await_line(program, condition):
    return program.wait_until(lambda: next(filter(condition, program.json_lines()), None), "the line came")


def as_landed(commands, results):
    """The scenario as it ran, in the world's own ticks. On a busy machine a command may have been late."""
    return [(result["world_tick"], command) for (_, command), result in zip(commands, results, strict=True)]


def test_play_lands_on_the_scenarios_ticks_with_the_results_of_simulate(overanim, play):
    expected = [line for line in parse(overanim("simulate", HIT_STOP, "--profile", FIGHTER, "--json").stdout)
                if "result" in line]
    worlds = map(str, range(1000))

    def play_on_time():
        done = play(HIT_STOP, "--profile", FIGHTER, "--json", "--world", next(worlds))
        return "landed late" not in done.stderr and parse(done.stdout)

    results = wait_for(play_on_time, "a run in which the machine kept up")
    assert without("world_tick", results) == expected
    assert len({line["world_tick"] - line["tick"] for line in results}) == 1


def test_a_file_played_again_starts_afresh_and_another_finds_the_world_as_it_was(play, scenario):
    first = scenario([(5000, spawn(1)), (5001, {"pause": {"paused": True}})])
    for _ in range(2):
        assert play(first).stdout.endswith("2 commands: 2 applied\n")
    second = scenario([(0, spawn(1)), (0, hit(1))], "second.jsonl")
    assert play(second).stdout.endswith("2 commands: 1 exists, 1 not_accepting\n")


def test_bad_commands_get_the_results_that_simulate_gives(overanim, play, scenario):
    path = scenario((0, command) for command in [
        spawn(1), spawn(0), {"spawn": {}}, hit(1, damage="NaN"), hit(1, space="sideways"), hit(1, source_id="x" * 200),
        hit(1, magnitude=1), {"dilation": {}}, {"signal": {"component": 1}}, hit(2), spawn(2, profile="nope"),
        {"configure": {"component": 1, "pause_behavior": 77}}, {"profile": {"rules": [{}]}}, hit(1)])
    expected = [line for line in parse(overanim("simulate", path, "--json").stdout) if "result" in line]
    assert without("tick", without("world_tick", parse(play(path, "--json").stdout))) == without("tick", expected)


@pytest.mark.slow
def test_a_tick_that_no_one_message_holds_is_played_whole(play, scenario):
    ids = range(1, 30001)
    path = scenario([*((0, spawn(i)) for i in ids), *((1, hit(i, source_id="s" * 60, **CONTACT)) for i in ids)])
    assert play(path).stdout.endswith("60000 commands: 60000 applied\n")


def test_close_ends_the_play_and_the_world(play, scenario, daemon):
    done = play(scenario([(0, spawn(1)), (1, {"close": {}}), (2, hit(1))]))
    assert done.stdout.endswith("2 commands: 2 applied\n") and "`close` ended the run before line 3" in done.stderr
    daemon.wait_for_log("it was closed")


def test_a_bad_line_in_a_pipe_ends_the_play_after_the_lines_before_it(play):
    done = play("-", "--json", stdin=jsonl([(0, spawn(1))]) + "{oops\n", status=2)
    assert [line["result"] for line in parse(done.stdout)] == ["applied"] and ":2:" in done.stderr


def test_play_takes_live_input_and_survives_a_restart_of_the_daemon(start, start_daemon, socket_path):
    daemon = start_daemon(listen=f"unix:{socket_path}")
    options = "--connect", daemon.address, "--json", "--retry-seconds", 600
    player = start("overanim", "play", "-", "--profile", FIGHTER, *options, stdin=subprocess.PIPE)
    watcher = start("overanim", "watch", *options)
    feed(player, [(0, spawn(1))])
    await_line(player, lambda line: line["result"] == "applied")
    await_line(watcher, lambda line: line["component"] == 1)
    daemon.stop(signal.SIGKILL, status=-signal.SIGKILL)
    player.wait_for_log("the connection is lost")
    feed(player, [(1, {"signal": {"component": 1, "channel": "hit_impact"}}), (1, {"pause": {"paused": False}}),
                  (2, {"dilation": {"scale": 0}})])
    start_daemon(listen=daemon.address)
    player.process.stdin.close()
    player.wait()
    assert [line["result"] for line in player.json_lines()] == ["applied"] * 4
    assert await_line(watcher, lambda line: line["responses"])["responses"][0]["rule"] == "squash"


def test_a_restart_brings_back_the_authored_stages_that_had_not_ended(start, start_daemon, socket_path):
    def stage(region, phase):
        return {"stage": {"component": 1, "region": region, "phase": phase}}

    daemon = start_daemon(listen=f"unix:{socket_path}")
    options = "--connect", daemon.address, "--json", "--retry-seconds", 600
    player = start("overanim", "play", "-", *options, stdin=subprocess.PIPE)
    commands = [spawn(1, profile="humanoid"), stage("right_arm", "anticipation"), stage("right_arm", "action"),
                stage("head", "recoil"), stage("head", "stable"), stage("body", "settle"), stage(None, "stable")]
    feed(player, [(0, command) for command in commands])
    await_line(player, lambda line: line["line"] == len(commands))
    daemon.stop(signal.SIGKILL, status=-signal.SIGKILL)
    start_daemon(listen=daemon.address)
    line = await_line(start("overanim", "watch", "--motion", *options), lambda line: "motion" in line)
    assert {each["region"]: each["phase"] for each in line["motion"] if each["phase"] != "stable"} == {
        "right_arm": "action"}
    assert [response["rule"] for response in line["responses"]] == ["stage_stretch"]


def test_a_stalled_daemon_costs_play_no_command(start, daemon, scenario):
    path = scenario([(0, spawn(1)), (100, hit(1))])
    player = start("overanim", "play", path, "--connect", daemon.address, "--json")
    await_line(player, lambda line: line["line"] == 1)
    daemon.process.send_signal(signal.SIGSTOP)
    with pytest.raises(subprocess.TimeoutExpired):
        daemon.process.wait(2)
    daemon.process.send_signal(signal.SIGCONT)
    player.wait()
    assert [line["result"] for line in player.json_lines()] == ["applied"] * 2


def test_early_and_late_viewers_of_both_streams_match_simulate_tick_for_tick(overanim, start, daemon, watch, scenario):
    early = [watch("--json", "--stream", stream) for stream in STREAMS]
    player = start("overanim", "play", "-", "--connect", daemon.address, "--json", stdin=subprocess.PIPE)
    # The state is held until the late viewers are in, so they join mid-effect however slow the machine is.
    feed(player, EVENTFUL[:-3])
    await_line(player, lambda line: line["tick"] >= 2)
    late = [watch("--json", "--stream", stream) for stream in STREAMS]
    feed(player, EVENTFUL[-3:])
    player.process.stdin.close()
    player.wait()
    last_tick = player.json_lines()[-1]["world_tick"]
    for watcher in early + late:
        await_line(watcher, lambda line: line["component"] == 100)

    simulated = parse(overanim("simulate", scenario(as_landed(EVENTFUL, player.json_lines())), "--json",
                               "--ticks", last_tick + 1).stdout)
    frames = {(line["tick"], line["component"]): line for line in simulated if "mode" in line}

    def expected_from(first_tick):
        return [line for (tick, component), line in frames.items() if tick == first_tick or (tick > first_tick and (
            line["responses"] or frames.get((tick - 1, component)) != {**line, "tick": tick - 1}))]

    assert {line["mode"] for line in frames.values()} >= {"running", "frozen", "finishing"}
    for watcher in early + late:
        lines = [line for line in watcher.json_lines() if line["tick"] <= last_tick]
        assert lines == expected_from(0 if watcher in early else lines[0]["tick"])
        assert watcher in early or lines[0]["responses"]


@pytest.mark.slow
def test_a_real_match_plays_fast_and_all_its_players_react_and_come_to_rest(play, watch, shared):
    path = shared / "data/matches/quakeworld_4on4_dm2.jsonl"
    watcher = watch("--json")
    results = parse(play(path, "--speed", 50, "--json").stdout)
    assert [(line["line"], line["tick"]) for line in results] == [
        (number, line["tick"]) for number, line in enumerate(parse(path.read_text()), 1)]
    assert {line["result"] for line in results} == {"applied", "duplicate"}

    def all_are_at_rest():
        latest = {line["component"]: line for line in watcher.json_lines()}.values()
        return (any(line["tick"] >= results[-1]["world_tick"] for line in latest)
                and not any(line["responses"] for line in latest))

    watcher.wait_until(all_are_at_rest, "all were at rest")
    assert {line["component"] for line in watcher.json_lines() if line["responses"]} == set(range(1, 9))


@pytest.mark.parametrize("stream", STREAMS)
def test_watch_follows_listed_ids_and_a_sphere(daemon, connect, watch, stream):
    authority = connect(daemon, "authority", world="default")
    authority.run(*(spawn(i, position={"x": -1000 * i}) for i in range(1, 6)))
    watcher = watch("--json", "--stream", stream, "--components", "1,5", "--sphere", "-3000,0,0,500")
    authority.run({"transform": {"component": 4, "position": {"x": -3100}}})
    await_line(watcher, lambda line: line["component"] == 4)
    assert [line["component"] for line in watcher.json_lines()] == [1, 3, 5, 4]


@pytest.mark.parametrize("stream", STREAMS)
def test_watch_sees_a_worlds_last_tick_and_its_next_life(daemon, connect, watch, stream):
    watcher = watch("--json", "--stream", stream)
    for component in (1, 2):
        authority = connect(daemon, "authority", world="default")
        authority.run(spawn(component))
        await_line(watcher, lambda line: line["component"] == component)
        tick = authority.run(hit(component), {"close": {}}).tick
        assert await_line(watcher, lambda line: line["component"] == component and line["responses"])["tick"] == tick


def test_watch_prints_plain_lines_into_a_pipe_and_stops_on_ctrl_c(play, watch):
    watcher = watch()
    play("-", stdin=jsonl([(0, spawn(7)), (0, hit(7))]))
    watcher.wait_until(lambda: "at rest" in watcher.output, "it came to rest")
    watcher.stop(signal.SIGINT)
    assert re.match(r"tick \d+ +component 7 +running: hit_squash 0\.\d+\n", watcher.output)


def test_watch_draws_a_table_on_a_terminal_and_keeps_names_as_text(daemon, connect, bin_dir):
    world = "a\x1b[2Jb"
    authority = connect(daemon, "authority", world=world)
    assert set(names(authority.run(*map(spawn, range(1, 101)), hold(77)))) == {"applied"}
    ours, theirs = pty.openpty()
    with subprocess.Popen([bin_dir / "overanim", "watch", "--connect", daemon.address, "--world", world],
                          stdout=theirs, env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"}) as watcher:
        os.close(theirs)
        screen = bytearray()
        try:
            wait_for(lambda: screen.extend(os.read(ours, 4096)) or b"and 99 more" in screen, "the table")
        finally:
            watcher.kill()
            os.close(ours)
    assert rb"World a\x1b[2Jb" in screen and re.search(rb"77  running .* spread_hold", screen)


def test_worlds_lists_them_by_name(overanim, daemon, connect):
    assert overanim("worlds", "--connect", daemon.address).stdout == "The daemon has no worlds.\n"
    connect(daemon, "authority", world="b\n", tick_rate=30).run(spawn(1))
    epoch = connect(daemon, "authority", world="a").welcome.epoch
    connect(daemon, "viewer", world="b\n")
    connect(daemon, "viewer", world="not started")

    def listing():
        lines = parse(overanim("worlds", "--connect", daemon.address, "--json").stdout)
        return len(lines) == 2 and lines[1]["viewers"] == 1 and lines

    a, b = wait_for(listing, "both worlds")
    assert (a["name"], a["epoch"], b["tick_rate"], b["components"], b["authorities"]) == (
        "a", f"{epoch:016x}", 30, 1, 1)
    assert overanim("worlds", "--connect", daemon.address).stdout.endswith("  b\\x0a\n")


@pytest.mark.parametrize("verb", [["play", HIT_STOP], ["watch"], ["worlds"]])
def test_a_daemon_that_is_out_of_reach_or_refuses_is_one_line(overanim, start_daemon, connect, socket_path, verb):
    full = start_daemon("--max-connections", 1)
    connect(full, "admin")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address, words in [(f"127.0.0.1:{deaf.getsockname()[1]}", "cannot reach"),
                               (f"unix:{socket_path}", "cannot reach"), (full.address, "refused by")]:
            done = overanim(*verb, "--connect", address, status=1)
            assert re.fullmatch(rf"overanim {verb[0]}: {words} the daemon at {address}: [^:]+\n", done.stderr)
            assert done.stdout == ""


def test_watch_ends_after_its_seconds_and_fails_when_the_daemon_stays_away(overanim, daemon, watch):
    overanim("watch", "--connect", daemon.address, "--seconds", 0.1)
    watcher = watch("--retry-seconds", 0)
    daemon.stop()
    watcher.wait(status=1)
    assert watcher.log.endswith("the daemon is stopping\n")


@pytest.mark.parametrize("arguments, message", [
    (["watch", "--components", "1,,2"], "--components must list ids"),
    (["watch", "--sphere", "1,2,3"], "--sphere must be X,Y,Z,RADIUS"),
    (["watch", "--world", "None"], "--world must be a name"),
    (["play", HIT_STOP, "--speed", "0"], "--speed must be a number"),
    (["play", "missing.jsonl"], "missing.jsonl: cannot be read"),
])
def test_bad_usage_is_status_2(overanim, socket_path, arguments, message):
    assert message in overanim(*arguments, "--connect", f"unix:{socket_path}", status=2).stderr
