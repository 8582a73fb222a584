"""Matches under `overanim load`, while nodes and NATS servers fail. Outcomes are asserted, and times are printed."""
import json
import signal
import subprocess
import time

import pytest
from cluster import NatsServer, nats_version
from placing import enter, metric, wait_for_touch
from programs import Program, wait_for
from wire import hello, hit, spawn

WORLDS, COMPONENTS, HELD_STATES = 6, 16, 4
NAMES = [f"match-{i + 1}" for i in range(WORLDS)]
OUTAGE_S = 60


class Matches:
    """Worlds with held states and every time policy, whose viewers compare every tick."""

    def __init__(self, cluster):
        self.cluster = cluster
        wait_for_touch(*cluster.nodes)
        self.load = cluster.load("--world", "match", "--worlds", WORLDS, "--components", COMPONENTS, "--held-states",
                                 HELD_STATES, "--subscribers", 3, "--hits-per-second", 20, "--mix", "all", "--failover",
                                 "--compare-all", "--seconds", 900)
        self.play(2)
        self.at_first = self.worlds()

    def worlds(self):
        """What each running node says of the matches that it has itself."""
        return {(node, name): world for node in self.cluster.nodes if node.is_running
                for name, world in node.worlds().items() if name in NAMES}

    def play(self, seconds):
        """Until each match has one owner and an authority, and has then run for so long."""

        def are_whole():
            worlds = self.worlds()
            return (sorted(name for _, name in worlds) == NAMES and
                    all(each.authorities and each.components == COMPONENTS for each in worlds.values()) and worlds)

        for (node, name), world in self.load.wait_until(are_whole, "every match to have one owner").items():
            goal = world.tick + seconds * world.tick_rate
            self.load.wait_until(lambda: node.worlds()[name].tick >= goal, "the matches to go on")

    def of(self, node):
        return [name for owner, name in self.at_first if owner is node]

    def moved(self):
        now = {key: world.epoch for key, world in self.worlds().items()}
        return sorted(key[1] for key, world in self.at_first.items() if now.get(key) != world.epoch)

    def end(self):
        report = self.cluster.report(self.load, end_now=True)
        assert report["passed"] and report["effects_seen"] > 0 and report["ticks_compared"] > 0, report
        return report


def busiest(matches):
    return max(matches.cluster.nodes, key=lambda node: len(matches.of(node)))


@pytest.mark.parametrize("falls_silent", [False, True], ids=["its port refuses", "nothing shows that it died"])
def test_a_killed_nodes_worlds_come_back_whole(cluster, falls_silent):
    matches = Matches(cluster)
    victim = busiest(matches)
    if falls_silent:  # As when its machine loses power: NATS is not told, so only the lease can settle it.
        victim.cut()
    victim.kill()
    matches.play(2)
    assert matches.moved() == sorted(matches.of(victim))
    report = matches.end()
    count = len(matches.of(victim))
    assert (report["failovers"], report["components_restored"]) == (count, count * COMPONENTS)
    assert report["states_restored"] > 0 and report["resyncs"] >= count * 3  # The load checks each that was still held.
    print(f"\nkilled a node: {count} worlds were back within {report['failover_max_ms']:.0f} ms, "
          f"and the longest gap at a viewer was {report['gap_max_ms']:.0f} ms")


def test_play_with_its_defaults_outlasts_the_freezing_of_its_node(start_cluster, connect):
    cluster = start_cluster("--lease-seconds", 600)  # So that only the freezing itself can free the world.
    cluster.wait_for_nodes()
    play_through(cluster, connect, "froze", lambda node: node.signal(signal.SIGSTOP))


def test_play_with_its_defaults_outlasts_the_lease_of_a_node_that_vanishes(cluster, connect):
    play_through(cluster, connect, "vanished", lambda node: (node.cut(), node.kill()))


def play_through(cluster, connect, fate, strike):
    addresses = [word for node in cluster.nodes for word in ("--connect", node.address)]
    play = cluster.run(Program, "play", cluster.bin_dir / "overanim", "play", "-", "--json", "--world", "w", *addresses,
                       stdin=subprocess.PIPE)

    def run(command):
        count = len(play.json_lines())
        play.process.stdin.write(json.dumps({"tick": 0, **command}).encode() + b"\n")
        play.process.stdin.flush()
        return play.wait_until(lambda: play.json_lines()[count:], "a result")[0]["result"]

    assert run(spawn(1)) == "applied"
    victim = cluster.wait_for_owner("w")
    others = [node for node in cluster.nodes if node is not victim]
    strike(victim)
    began = time.monotonic()
    play.wait_for_log("connected again")
    print(f"\na node {fate}: play was back after {time.monotonic() - began:.1f} s")
    assert run(hit(1)) == "applied" and list(enter(connect, others, "viewer").snapshot()) == [1]
    if victim.is_running:
        victim.signal(signal.SIGCONT)
    assert cluster.wait_for_owner("w") in others


def test_two_nats_servers_serve_and_a_third_gets_its_copy(start_cluster, connect):
    cluster = start_cluster(servers=2)
    epoch = enter(connect, cluster.nodes, "authority").welcome.epoch
    cluster.nats.append(NatsServer(cluster, "nats3", ""))
    cluster.nats[2].start()
    wait_for(lambda: [each["state"]["messages"] for each in cluster.nats[2].buckets()] in ([1, 3], [3, 1]),
             "the third server to have the leases of the world and the nodes")
    cluster.nats[0].kill()
    time_to_place(cluster, connect, "after-one")
    for first in range(3):
        assert enter(connect, cluster.nodes[first:] + cluster.nodes[:first], "authority").welcome.epoch == epoch


def test_without_a_memory_store_the_leases_outlast_a_crash_of_each_nats_server(start_cluster, connect):
    if nats_version() < (2, 10):
        pytest.skip("this nats-server's files are not used")
    cluster = start_cluster(memory=0)
    matches = Matches(cluster)
    assert [each["config"]["storage"] for each in cluster.nats[0].buckets()] == ["file", "file"]
    for server in cluster.nats:
        server.kill()
        time_to_place(cluster, connect, f"after-{server.name}")
        server.start()
        cluster.wait_for_jetstream()
    assert matches.moved() == [] and matches.end()["failovers"] == 0


def time_to_place(cluster, connect, world):
    began = time.monotonic()
    enter(connect, cluster.nodes, "authority", world=world).run({"close": {}})
    return time.monotonic() - began


def test_no_match_stops_when_nats_does(cluster, connect):
    matches = Matches(cluster)
    leader = next(each["cluster"]["leader"] for each in cluster.nats[0].buckets() if each["name"].endswith("-worlds"))
    next(each for each in cluster.nats if each.name == leader).kill()
    after_one = time_to_place(cluster, connect, "after-one")
    matches.play(2)

    for server in cluster.nats:
        if server.is_running:
            server.kill()
    wait_for_touch(*cluster.nodes, is_in_touch=False)
    for node in cluster.nodes:
        connect(node).write(hello(world="new")).refusal("unavailable")
    for _ in range(OUTAGE_S // 10):
        matches.play(10)

    for server in cluster.nats:
        server.start()
    after_all = time_to_place(cluster, connect, "after-all")
    for (owner, name), world in matches.at_first.items():  # The leases that NATS forgot are back.
        elsewhere = sorted(cluster.nodes, key=lambda node: node is owner)
        assert enter(connect, elsewhere, "authority", world=name).welcome.epoch == world.epoch
    matches.play(2)
    assert matches.moved() == []
    report = matches.end()
    assert (report["failovers"], report["resumes"]) == (0, 0)
    print(f"\nno match stopped; new worlds began {after_one:.1f} s after one NATS server died, and {after_all:.1f} s "
          f"after all came back; the longest gap at a viewer was {report['gap_max_ms']:.0f} ms")


@pytest.mark.parametrize("reset", [False, True], ids=["silently", "with resets"])
def test_a_node_that_was_cut_off_keeps_each_world_that_no_other_took(cluster, connect, reset):
    matches = Matches(cluster)
    victim = busiest(matches)
    others = [node for node in cluster.nodes if node is not victim]
    taken, *kept = matches.of(victim)
    victim.cut(reset)
    rival = enter(connect, others, "authority", world=taken, name="rival")  # It gets in once the lease has run out.
    assert cluster.owners(taken) == [node for node in cluster.nodes if node in (victim, rival.node)]
    assert victim.worlds()[taken].authorities == 1

    victim.heal()
    began = time.monotonic()
    assert cluster.wait_for_owner(taken) is rival.node
    took = time.monotonic() - began
    matches.play(2)
    assert matches.moved() == [taken] and kept
    assert metric(victim, "cluster_worlds_lost_total") == 1
    for (_, name), world in matches.worlds().items():
        for first in range(3):
            viewer = enter(connect, cluster.nodes[first:] + cluster.nodes[:first], "viewer", world=name,
                           view={"stream": "STREAM_EVENTS"})
            assert viewer.next("frame", lambda frame: frame.HasField("snapshot")).snapshot.epoch == world.epoch
            viewer.close()
    assert matches.end()["failovers"] == 1
    print(f"\nhealed a node: each world had one owner after {took:.1f} s")


def test_two_authorities_who_ask_different_nodes_at_once_share_one_world(cluster, connect):
    matches = Matches(cluster)
    slowest = 0
    for race in range(60):
        world, pair = f"race-{race}", [cluster.nodes[race % 3], cluster.nodes[(race + 1) % 3]]
        peers = [connect(node) for node in pair]
        hellos = [hello(world=world, name=name) for name in "ab"]
        began = time.monotonic()
        for peer, data in zip(peers, hellos):
            peer.write(data)
        for i, name in enumerate("ab"):
            first = peers[i].read()
            peers[i].welcome = first.welcome
            if first.HasField("refusal"):
                start = next((node for node in cluster.nodes if node.address == first.refusal.address), pair[i])
                peers[i] = enter(connect, [start, *cluster.nodes], "authority", world=world, name=name)
        slowest = max(slowest, time.monotonic() - began)
        assert peers[0].welcome.epoch == peers[1].welcome.epoch
        for component, peer in enumerate(peers, 1):
            peer.run(spawn(component))
        (owner,) = cluster.owners(world)
        wait_for(lambda: owner.worlds()[world].components == 2, "both spawns to be listed")
        peers[0].run({"close": {}})
    assert matches.end()["failovers"] == 0
    print(f"\n60 races each ended in one world, the slowest in {slowest * 1000:.0f} ms")
