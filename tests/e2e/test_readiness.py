"""What a load balancer is told."""
import contextlib

from placing import enter, wait_for_touch
from programs import wait_for
from web import Api
from wire import names, spawn


def test_without_nats_a_node_is_ready_for_as_long_as_it_has_a_match(start_cluster, connect):
    cluster = start_cluster("--lease-seconds", 4, nodes=2)
    cluster.wait_for_nodes()
    game = enter(connect, cluster.nodes, "authority")
    [idle] = [node for node in cluster.nodes if node is not game.node]
    for server in cluster.nats:
        server.kill()
    wait_for_touch(*cluster.nodes, is_in_touch=False)
    with contextlib.closing(Api(game.node)) as busy_api, contextlib.closing(Api(idle)) as idle_api:
        idle_api.get("/readyz", status=503)
        busy_api.get("/readyz")
        assert names(game.run(spawn(1))) == ["applied"]
        assert list(connect(game.node, "viewer").snapshot()) == [1]
        game.submit({"close": {}}).refusal("world_closed")
        wait_for(lambda: b"\noveranim_worlds 0\n" in busy_api.get("/metrics"), "the world to end")
        busy_api.get("/readyz", status=503)
