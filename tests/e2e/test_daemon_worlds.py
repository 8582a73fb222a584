"""Which worlds a daemon has: their names, the room that they take, how they are listed, and a crowd at one."""
import json

import pytest
from web import path
from wire import hello, hit, names, spawn


def see_off(authority):
    while authority.read():
        pass
    authority.close()


@pytest.mark.parametrize("threads", [1, 4])
def test_names_that_differ_in_case_are_different_worlds(start_api, connect, threads):
    api = start_api("--threads", threads)
    spellings = ["xK9aB", "Xk9Ab", "xk9ab"]
    for name in spellings:
        assert names(connect(api.daemon, "authority", world=name).run(spawn(1))) == ["applied"]
    assert api.run({"close": {}}, world="Xk9Ab") == ["applied"]
    assert sorted(world["name"] for world in api.get("/api/v1/worlds")["worlds"]) == ["xK9aB", "xk9ab"]
    api.get(path("XK9AB"), status=404)


@pytest.mark.slow
def test_hello_and_goodbye_on_as_many_names_as_there_may_be_worlds_keep_no_world_out(daemon, connect):
    match = connect(daemon, "authority", world="match")
    match.run(spawn(1))
    see_off(match.send(goodbye={}))
    for first in range(0, 4096, 256):
        for authority in [connect(daemon).write(hello(world=f"w{first + i}")).send(goodbye={}) for i in range(256)]:
            see_off(authority)
    assert names(connect(daemon, "authority", world="new").run(spawn(1))) == ["applied"]
    assert names(connect(daemon, "authority", world="match").run(hit(1))) == ["applied"]


def test_an_empty_world_outlives_its_authority_while_there_is_room(daemon, connect):
    first = connect(daemon, "authority")
    see_off(first.send(goodbye={}))
    assert connect(daemon, "authority").welcome.epoch == first.welcome.epoch


def test_the_list_shows_pause_and_scale(start_api, overanim):
    api = start_api()
    api.run(spawn(1), {"pause": {"paused": True}}, {"dilation": {"scale": 0.25}}, world="held")
    api.run(spawn(1), world="running")
    listed = overanim("worlds", "--connect", api.daemon.address, "--json").stdout
    for worlds in map(json.loads, listed.splitlines()), api.get("/api/v1/worlds")["worlds"]:
        assert {world["name"]: (world["time_scale"], world["paused"]) for world in worlds} == {
            "held": (0.25, True), "running": (1, False)}
    rows = overanim("worlds", "--connect", api.daemon.address).stdout.splitlines()
    assert [row.split()[-3:] for row in rows] == [
        ["SCALE", "PAUSED", "WORLD"], ["0.25", "yes", "held"], ["1", "no", "running"]]


@pytest.mark.slow
def test_500_viewers_that_join_at_once_all_get_the_same_world(daemon, connect):
    authority = connect(daemon, "authority")
    authority.run(*map(spawn, range(1, 201)), *map(hit, range(1, 101)))
    authority.run({"dilation": {"scale": 0}}, *map(hit, range(101, 151)))
    viewers = [connect(daemon) for _ in range(500)]
    for viewer in viewers:
        viewer.write(hello("viewer"))
    snapshots = [viewer.snapshot() for viewer in viewers]
    assert len(snapshots[0]) == 200 and snapshots[0][150].response_count > 0
    assert all(snapshot == snapshots[0] for snapshot in snapshots)
    assert names(authority.run(hit(200))) == ["applied"]
    assert all(viewer.component(200).response_count > 0 for viewer in viewers)
