"""What a load balancer and a supervisor are told."""
import contextlib

import pytest
from placing import enter, metric, wait_for_touch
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
        wait_for(lambda: metric(game.node, "worlds") == 0, "the world to end")
        busy_api.get("/readyz", status=503)


def test_a_daemon_at_its_limit_of_connections_is_healthy(start_api, connect):
    api = start_api("--max-connections", 1)
    seated = connect(api.daemon, "authority")
    api.get("/healthz")
    api.get("/readyz", status=503)
    assert names(seated.run(spawn(1))) == ["applied"]


def test_a_daemon_at_its_limit_of_memory_is_healthy(start_api, connect):
    api = start_api("--max-memory-mib", 8)
    game = connect(api.daemon, "authority")
    with pytest.raises(AssertionError, match="limit of memory"):
        for first in range(0, 16_000, 100):  # Each list is a small block, which the world keeps.
            for viewer in range(first, first + 100):
                game.send(set_visibility={"viewer": str(viewer), "components": range(1, 100)})
            game.ping()
    api.get("/healthz")
    assert metric(api.daemon, "memory_bytes") > 0.98 * (8 << 20)
