"""A real cluster on loopback: three nats-servers, and daemons that reach them through links that a test can cut.

    def test_something(cluster):
        match = cluster.load("--world", "match", "--seconds", 20)
        cluster.wait_for_owner("match").kill()
        report = cluster.report(match)
"""
import contextlib
import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import threading
import urllib.request
from pathlib import Path

from programs import PATIENCE_S, Daemon, Program, wait_for
from wire import Peer

NATS_SERVER = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin")


def nats_version():
    text = subprocess.run([NATS_SERVER, "--version"], capture_output=True, text=True, check=True).stdout
    return tuple(int(each) for each in re.search(r"(\d+)\.(\d+)", text).groups())


class Link:
    """A TCP proxy to one port. While it is cut nothing passes and nothing is said, as when a cable is pulled."""

    def __init__(self, port):
        self.upstream = ("127.0.0.1", port)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.is_whole = threading.Event()
        self.is_whole.set()
        self.resets = False
        self.sockets = set()
        threading.Thread(target=self.accept, daemon=True).start()

    def cut(self, reset=False):
        """With `reset`, connections are closed instead, and so are new ones."""
        self.resets = reset
        if reset:
            self.hang_up(*self.sockets.copy())
        else:
            self.is_whole.clear()

    def heal(self):
        self.resets = False
        self.is_whole.set()

    def close(self):
        self.cut(reset=True)
        self.is_whole.set()
        self.hang_up(self.listener)

    @staticmethod
    def hang_up(*sockets):
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def accept(self):
        with self.listener, contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=[self.listener.accept()[0]], daemon=True).start()

    def serve(self, near):
        self.is_whole.wait()
        with near, contextlib.suppress(OSError), socket.create_connection(self.upstream) as far:
            self.sockets |= {near, far}
            if not self.resets:
                back = threading.Thread(target=self.carry, args=[far, near], daemon=True)
                back.start()
                self.carry(near, far)
                back.join()
            self.sockets -= {near, far}

    def carry(self, source, sink):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                self.is_whole.wait()
                sink.sendall(data)
        self.is_whole.wait()
        self.hang_up(source, sink)


class Member:
    """A process that can be ended, and started again on the same ports. `program` is its latest run."""

    def __init__(self, cluster, name):
        self.cluster = cluster
        self.name = name
        self.program = None

    def __repr__(self):
        return self.name

    @property
    def pid(self):
        return self.program.process.pid

    @property
    def log(self):
        return self.program.log

    @property
    def is_running(self):
        return self.program is not None and self.program.process.poll() is None

    def signal(self, number):
        """For SIGSTOP and SIGCONT, or a SIGTERM that is not waited for."""
        self.program.process.send_signal(number)

    def kill(self):
        self.program.stop(signal.SIGKILL, -signal.SIGKILL)

    def restart(self):
        if self.is_running:
            self.stop()
        self.start()

    def cpu_seconds(self):
        """User plus system time of its threads, from the scheduler's exact count."""
        counts = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(each.read_text().split()[0]) for each in counts) / 1e9


class NatsServer(Member):
    def __init__(self, cluster, name, settings):
        super().__init__(cluster, name)
        self.port, self.route_port, self.monitor_port = (cluster.reserve_port() for _ in range(3))
        self.url = f"nats://127.0.0.1:{self.port}"
        self.settings = settings

    def start(self):
        routes = ", ".join(f'"nats://127.0.0.1:{each.route_port}"' for each in self.cluster.nats)
        config = self.cluster.folder / f"{self.name}.conf"
        # Without no_advertise a daemon would learn the servers' own ports, and go around its links.
        config.write_text(f"""
            server_name: "{self.name}"
            listen: "127.0.0.1:{self.port}"
            http: "127.0.0.1:{self.monitor_port}"
            jetstream {{ store_dir: "{self.cluster.folder / self.name}", max_file: 256MB
                         max_mem: {self.cluster.memory} }}
            cluster {{ name: "test", listen: "127.0.0.1:{self.route_port}", no_advertise: true, routes: [{routes}] }}
            {self.settings}
        """)
        self.program = self.cluster.run(Program, self.name, NATS_SERVER, "--config", config)
        self.program.wait_for_log("Server is ready")

    def stop(self):
        self.program.stop(signal.SIGINT)

    def monitor(self, route):
        with urllib.request.urlopen(f"http://127.0.0.1:{self.monitor_port}/{route}", timeout=PATIENCE_S) as reply:
            return json.load(reply)

    def buckets(self):
        """Its copies of the streams behind them."""
        accounts = self.monitor("jsz?streams=true&config=true").get("account_details", [])
        return [stream for account in accounts for stream in account.get("stream_detail", [])]


class Node(Member):
    """A daemon. Like a Daemon it has `address` and `http_address`, so `connect(node)` and `Api(node)` work."""

    def __init__(self, cluster, name, flags):
        super().__init__(cluster, name)
        self.address, self.http_address = (f"127.0.0.1:{cluster.reserve_port()}" for _ in range(2))
        self.links = [cluster.resources.enter_context(contextlib.closing(Link(each.port))) for each in cluster.nats]
        self.flags = flags

    def start(self):
        nats = [word for link in self.links for word in ("--nats", f"nats://127.0.0.1:{link.port}")]
        threads = [] if "--threads" in self.flags else ["--threads", 1]
        self.program = self.cluster.run(Daemon, self.name, self.cluster.bin_dir / "overanimd", "--node", self.name,
                                        "--listen", self.address, "--http", self.http_address, *nats, *threads,
                                        *self.flags)

    def stop(self):
        """Drains it, and requires a clean exit."""
        self.program.stop(signal.SIGTERM)

    def cut(self, reset=False):
        """Cuts it off from NATS, but not from its clients."""
        for link in self.links:
            link.cut(reset)

    def heal(self):
        for link in self.links:
            link.heal()

    def listing(self):
        """Its WorldList, with the parts joined."""
        with contextlib.closing(Peer(self.address)) as admin:
            listing = admin.greet("admin", **self.cluster.admin_hello).send(list_worlds={}).next("world_list")
            while listing.partial:
                listing.ClearField("partial")
                listing.MergeFrom(admin.next("world_list"))
            return listing

    def worlds(self):
        """The worlds that it says it owns, by name."""
        return {each.name: each for each in self.listing().worlds if each.node in ("", self.name)}


class Cluster:
    """Everything is running once it has been entered, and is ended when it is left."""

    def __init__(self, bin_dir, folder, flags=(), nodes=3, nats_settings="", admin_token=None, servers=3,
                 memory="256MB"):
        """Each daemon gets `flags`, and each nats-server the lines of `nats_settings` and a store of `memory`."""
        assert NATS_SERVER, "nats-server is not installed"
        self.bin_dir, self.folder, self.memory = bin_dir, folder, memory
        self.admin_hello = {"token": admin_token} if admin_token else {}
        self.resources = contextlib.ExitStack()
        self.runs = itertools.count(1)
        self.nats = [NatsServer(self, f"nats{i + 1}", nats_settings) for i in range(servers)]
        self.nodes = [Node(self, f"node{i + 1}", list(flags)) for i in range(nodes)]

    def __enter__(self):
        try:
            for server in self.nats:
                server.start()
            self.wait_for_jetstream()
            for node in self.nodes:
                node.start()
        except BaseException:
            self.resources.close()
            raise
        return self

    def __exit__(self, *_):
        self.resources.close()

    def reserve_port(self):
        """A socket that is bound and does not listen keeps others off the port, while its server is down too."""
        holder = self.resources.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def run(self, kind, name, *arguments, **options):
        folder = self.folder / f"{next(self.runs)}-{name}"
        folder.mkdir()
        return self.resources.enter_context(kind(arguments, folder, **options))

    def wait_for_jetstream(self):
        """Until the running servers agree on a leader that is one of them."""

        def agree():
            running = [each for each in self.nats if each.is_running]
            leaders = {each.monitor("jsz").get("meta_cluster", {}).get("leader") for each in running}
            return len(leaders) == 1 and leaders <= {each.name for each in running}

        wait_for(agree, "JetStream to have a leader")

    def wait_for_nodes(self):
        """Until each running daemon lists just those that are running."""
        running = [each for each in self.nodes if each.is_running]
        names = {each.name for each in running}
        wait_for(lambda: all({each.name for each in node.listing().nodes} == names for node in running),
                 "the nodes to know each other")

    def owners(self, world):
        """The running nodes that say they own it. One that is under SIGSTOP would not answer."""
        return [node for node in self.nodes if node.is_running and world in node.worlds()]

    def wait_for_owner(self, world):
        return wait_for(lambda: len(owners := self.owners(world)) == 1 and owners[0], f"one owner of {world}")

    def load(self, *flags, nodes=None):
        """Starts `overanim load --json` in the background, with the addresses of these nodes or of all."""
        addresses = [word for node in nodes or self.nodes for word in ("--connect", node.address)]
        return self.run(Program, "load", self.bin_dir / "overanim", "load", "--json", *addresses, *flags)

    @staticmethod
    def report(load, end_now=False):
        """Waits for a load to end, or tells it to, and returns its report whatever its verdict."""
        if end_now:
            load.process.send_signal(signal.SIGINT)
        load.process.wait(5 * PATIENCE_S)
        assert load.output, load.log
        return load.json_lines()[0]
