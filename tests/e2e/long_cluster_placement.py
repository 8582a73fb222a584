"""Who gets a world, and how a peer at another node is sent there."""
import collections
import contextlib
import itertools
import json
import signal
import time

from credentials import Credentials
from placing import REDIRECT, answer, enter, metric, wait_for_touch
from programs import wait_for
from web import Api, WebSocket, path
from wire import encode, hello, names, spawn


def others(cluster, node):
    return [each for each in cluster.nodes if each is not node]


def test_a_burst_of_worlds_at_one_node_spreads_over_all(start_cluster, connect):
    cluster = start_cluster("--threads", 2, "--tick-rate", 10)
    cluster.wait_for_nodes()
    wait_for_touch(*cluster.nodes)
    count = 30
    for peer in [connect(cluster.nodes[0]).write(hello(world=f"w{i}")) for i in range(count)]:
        peer.read()
    places = [enter(connect, cluster.nodes, "authority", world=f"w{i}").node.address for i in range(count)]
    assert sorted(collections.Counter(places)) == sorted(node.address for node in cluster.nodes)
    assert min(collections.Counter(places).values()) >= 3
    for node in cluster.nodes:
        listing = node.listing()
        assert [each.name for each in listing.nodes if each.local] == [node.name]
        addresses = {each.name: each.address for each in listing.nodes}
        assert [addresses[each.node] for each in sorted(listing.worlds, key=lambda each: int(each.name[1:]))] == places
        assert {each.address: each.worlds for each in listing.nodes} == collections.Counter(places)


def test_names_that_differ_only_in_case_are_two_worlds_at_every_node(cluster, connect):
    worlds = {"xK9aB": 1, "Xk9Ab": 2}
    for world, component in worlds.items():
        enter(connect, cluster.nodes, "authority", world=world).run(spawn(component))
    for node, (world, component) in itertools.product(cluster.nodes, worlds.items()):
        assert list(enter(connect, [node], "viewer", world=world).snapshot()) == [component]


def test_a_redirect_suits_the_transport(cluster, connect):
    owner = enter(connect, cluster.nodes, "authority").node
    other = others(cluster, owner)[0]
    refusal = answer(connect, other, "authority")[1].refusal
    assert (refusal.code, refusal.address, refusal.ip) == (REDIRECT, owner.address, "127.0.0.1")
    with contextlib.closing(WebSocket(other.http_address)) as browser:
        browser.send(hello={"protocol_version": 1, "role": "ROLE_AUTHORITY", "world": "w"})
        assert browser.next("refusal").address == f"ws://{owner.http_address}/ws"


def test_what_follows_a_hello_at_once_waits_with_it(start_cluster, connect):
    node = start_cluster("--threads", 3, nodes=1).nodes[0]
    wait_for_touch(node)
    for world in "abc":
        peer = connect(node).write(hello(world=world) + encode(batch={"number": 1, "commands": [spawn(1)]}))
        assert names(peer.next("results")) == ["applied"]


def test_a_bad_token_learns_no_address_and_claims_nothing(start_cluster, connect, tmp_path):
    keys = Credentials(tmp_path)
    cluster = start_cluster(*keys.auth_flags, admin_token=keys.token("authority", all_worlds=True))
    enter(connect, cluster.nodes, "authority", token=keys.token("authority"))
    for node in cluster.nodes:
        for world in ("w", "new"):
            connect(node).write(hello(world=world)).refusal("unauthenticated")
            connect(node).write(hello(world=world, token=keys.token("authority", worlds=["x"]))).refusal("forbidden")
        with contextlib.closing(Api(node)) as api:
            api.ask("POST", path("new", "commands"), spawn(1), status=401)
    assert [each.name for each in cluster.nodes[0].listing().worlds] == ["w"]


def test_viewers_who_wait_at_every_node_come_to_see_the_world(cluster, connect):
    viewers = [enter(connect, [node], "viewer") for node in cluster.nodes]
    authority = enter(connect, cluster.nodes, "authority")
    authority.run(spawn(1))
    for viewer in viewers:
        while not (message := viewer.read()).HasField("refusal") and not message.frame.components:
            pass
        if message.HasField("refusal"):
            assert (message.refusal.code, message.refusal.address) == (REDIRECT, authority.node.address)
            assert list(enter(connect, [authority.node], "viewer").snapshot()) == [1]


def test_http_goes_through_placement(cluster):
    wait_for_touch(*cluster.nodes)
    with contextlib.ExitStack() as stack:
        apis = {f"http://{node.http_address}": stack.enter_context(contextlib.closing(Api(node)))
                for node in cluster.nodes}
        first = next(iter(apis.values()))
        worlds = (f"a/b é {i}" for i in itertools.count())

        def start_one_elsewhere():
            world = next(worlds)
            first.connection.request("POST", path(world, "commands"), json.dumps(spawn(1)))
            with first.connection.getresponse() as reply:
                body = json.load(reply)
            assert reply.status in (200, 307, 503), body
            return reply.status == 307 and (world, body["node"], reply.headers["Location"])

        first.get(path("absent"), status=404)
        world, name, location = wait_for(start_one_elsewhere, "a world to be placed on another node")
        owner = apis[location.removesuffix(path(world, "commands"))]
        assert owner.run(spawn(1), world=world) == ["applied"]
        assert owner.get(path(world))["node"] == name == owner.daemon.name
        first.get(path(world, "components", 1), status=307)
        listing = first.get("/api/v1/worlds")
        assert {each["name"]: each["node"] for each in listing["worlds"]}[world] == name
        assert {each["http_url"] for each in listing["nodes"]} == set(apis)


def test_a_world_that_ends_gives_up_its_lease(cluster, connect):
    authority = enter(connect, cluster.nodes, "authority")
    wait_for(lambda: metric(authority.node, "cluster_leases") == 1, "the lease to be kept")
    authority.run({"close": {}})
    wait_for(lambda: metric(authority.node, "cluster_leases") == 0, "the lease to be given up")
    with contextlib.closing(Api(others(cluster, authority.node)[0])) as api:
        api.get(path("w"), status=404)


def test_a_node_that_is_started_again_need_not_wait_for_its_old_lease(start_cluster, connect):
    node = start_cluster("--lease-seconds", 600, nodes=1).nodes[0]
    before = enter(connect, [node], "authority").welcome.epoch
    node.kill()
    node.start()
    assert enter(connect, [node], "authority").welcome.epoch != before


def test_a_dead_nodes_world_is_taken_without_waiting_for_the_lease(start_cluster, connect):
    cluster = start_cluster("--lease-seconds", 600)
    cluster.wait_for_nodes()
    owner = enter(connect, cluster.nodes, "authority").node
    owner.kill()
    assert enter(connect, others(cluster, owner), "authority").node is not owner


def test_a_node_that_has_lost_nats_is_not_taken_for_dead(start_cluster, connect):
    cluster = start_cluster("--lease-seconds", 600)
    cluster.wait_for_nodes()
    authority = enter(connect, cluster.nodes, "authority")
    owner = authority.node
    owner.cut(reset=True)
    wait_for_touch(owner, is_in_touch=False)
    other = others(cluster, owner)[0]
    wait_for(lambda: owner.name not in [each.name for each in other.listing().nodes], "it to be missed")
    assert enter(connect, [other, owner], "authority", name="second").welcome.epoch == authority.welcome.epoch
    assert "out of touch" in connect(owner).write(hello(world="new")).refusal("unavailable")
    with contextlib.closing(Api(owner)) as api:
        api.get("/readyz")
        api.ask("POST", path("new", "commands"), spawn(1), status=503)
        assert api.run(spawn(1)) == ["applied"]


def test_a_frozen_node_that_wakes_sends_its_sessions_to_the_new_owner(start_cluster, connect):
    cluster = start_cluster("--lease-seconds", 4)
    cluster.wait_for_nodes()
    old = enter(connect, cluster.nodes, "authority")
    old.node.signal(signal.SIGSTOP)
    new = enter(connect, others(cluster, old.node), "authority")
    old.node.signal(signal.SIGCONT)
    assert old.next("refusal").address == new.node.address
    assert cluster.wait_for_owner("w") is new.node


def test_a_node_reclaims_hundreds_of_worlds_from_an_empty_nats(start_cluster, connect):
    cluster = start_cluster("--tick-rate", 10, "--recent-signals", 0, "--threads", 2, nodes=2)
    owner, other = cluster.nodes
    other.stop()
    wait_for_touch(owner)
    worlds = {f"{i:0>100}" for i in range(400)}
    for world in worlds:
        enter(connect, [owner], "authority", world=world).close()
    for server in cluster.nats:
        server.kill()
    wait_for_touch(owner, is_in_touch=False)
    for server in cluster.nats:
        server.start()
    wait_for_touch(owner)
    began = time.monotonic()
    enter(connect, [owner], "authority", world="last")  # It takes no new world until it has checked the others.
    print(f"\n{len(worlds)} leases were written again in {time.monotonic() - began:.1f} s")
    other.start()
    wait_for(lambda: {each.name for each in other.listing().worlds} == {*worlds, "last"}, "the whole list")
    for world in list(worlds)[::10]:
        assert enter(connect, [other, owner], "authority", world=world).node is owner
