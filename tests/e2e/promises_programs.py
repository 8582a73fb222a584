"""What the two programs promise, as lines of text that a later release must still give."""
import contextlib
import json
import re
import subprocess

from test_frozen_samples import FIRST
from test_recordings import frame, read_records, serialized
from web import Api, path
from wire import Peer

# Labels whose values are numbers or names of the day.
OPEN_LABELS = {"thread", "version", "node"}

# Null is a number that could not be measured.
KINDS = {dict: "object", list: "list", str: "string", bool: "flag"}


def keys(name, value, within=""):
    """Every key within a JSON value, with the kind of what it holds."""
    if isinstance(value, list):
        return {line for item in value for line in keys(name, item, within + "[]" * bool(within))}
    if not isinstance(value, dict):
        return set()
    found = set()
    for key, item in value.items():
        found.add(f"{name} {within}.{key}: {KINDS.get(type(item), 'number')}")
        found |= keys(name, item, f"{within}.{key}")
    return found


def run(*command, stdin=""):
    return subprocess.run([*map(str, command)], input=stdin, capture_output=True, encoding="utf-8", timeout=120,
                          check=False)


def flags(name, *command):
    found = set()
    for flag, value in re.findall(r"^  (--[\w-]+)(?: (\S+))?", run(*command, "--help").stdout, re.M):
        found.add(f"{name} {flag}" + " VALUE" * bool(value))
        found |= {f"{name} {flag} {choice}" for choice in value.split("|") if choice.islower()}
    return found


def config_keys(bin_dir):
    options = set(re.findall(r"^  --([\w-]+)", run(bin_dir / "overanimd", "--help").stdout, re.M))
    return {key for key in options if run(bin_dir / "overanimd", "--check-config", "--config", "/dev/stdin",
                                          stdin=f"{key}: null").returncode == 0}


def command_lines(bin_dir):
    found = flags("overanimd", bin_dir / "overanimd") | {f"config {key}" for key in config_keys(bin_dir)}
    for verb in re.findall(r"^  (\w+)  ", run(bin_dir / "overanim", "--help").stdout, re.M):
        found |= flags(f"overanim {verb}", bin_dir / "overanim", verb)
    return found


def from_source(root):
    """A daemon lists neither its routes nor all that it might log."""
    source = "".join(each.read_text() for each in root.glob("server/**/*.c"))
    return ({f"route {method} /{url}" for url, method in re.findall(r'\{"([^"]+)", \w+, HTTP_(\w+)', source)} |
            {f"log event {name}" for first in re.findall(r"OAD_EVENT\(([^,)]*)", source)
             for name in re.findall(r'"(\w+)"', first)})


def metrics(text):
    found = {f"metric {name}: {kind}" for name, kind in re.findall(r"^# TYPE (\w+) (\w+)", text, re.M)}
    for name, label, value in re.findall(r'^(\w+)\{(\w+)="([^"]*)"', text, re.M):
        found.add(f"metric {name} {label}" + f"={value}" * (label not in OPEN_LABELS))
    return found


def verb_keys(bin_dir, verb, *arguments):
    """Whatever its status: a busy machine may fail a load."""
    done = run(bin_dir / "overanim", verb, "--json", *arguments)
    assert done.stdout, done.stderr
    name = f"overanim {verb}" + " --nodes" * ("--nodes" in arguments)
    found = keys(f"{name} --json", [json.loads(line) for line in done.stdout.splitlines()])
    if verb == "replay":  # It also prints commands, whose keys are the schema's.
        return {line for line in found if line.split()[3].count(".") == 1}
    return found


def offline_keys(bin_dir, root, scratch):
    sound = FIRST / "recording.oarec"
    data = sound.read_bytes()
    (scratch / "damaged").write_bytes(data[:5000] + bytes(8) + data[5008:])
    records = read_records(sound)
    next(record for record in records if record.tick.signal_results).tick.signal_results[0].magnitude = 9
    (scratch / "different").write_bytes(frame(serialized(records)))
    (scratch / "secret").write_text("s" * 32)
    return set().union(*(verb_keys(bin_dir, *each) for each in [
        ["simulate", FIRST / "scenario.jsonl"],
        ["check", FIRST / "profile.yaml", FIRST / "config.yaml"],
        ["analyze", root / "examples/clips/punch.bvh"],
        ["replay", sound], ["replay", scratch / "damaged"], ["replay", scratch / "different", "--verify"],
        ["token", "--auth-secret-file", scratch / "secret", "--role", "viewer", "--world", "w", "--sub", "s",
         "--granted-only", "--transforms", "--poses", "--signals"]]))


def online_keys(bin_dir, api):
    """The daemon must be recording."""
    scenario = [json.loads(line) for line in (FIRST / "scenario.jsonl").read_text().splitlines()]
    opening = [{kind: body for kind, body in line.items() if kind != "tick"} for line in scenario if line["tick"] <= 21]
    still = [{"dilation": {"scale": 0}}, {"configure": {"component": 1, "time_dilation_policy": "follow_game_time"}}]
    found = keys("POST commands", api.ask("POST", path("w", "commands"), opening + still))
    connect = ["--connect", api.daemon.address]
    load = [*connect, "--seconds", 1, "--components", 8, "--subscribers", 1, "--pid", api.daemon.process.pid]
    for each in [["watch", *connect, "--world", "w", "--seconds", 2, "--motion"], ["worlds", *connect],
                 ["play", FIRST / "scenario.jsonl", *connect], ["load", *load],
                 ["load", *load, "--search", "worlds", "--search-max", 1, "--max-p99-ms", 1000]]:
        found |= verb_keys(bin_dir, *each)
    for url in ["/healthz", "/readyz", "/api/v1/worlds", path("w"), path("w", "components", 1), "/api/v1/recordings"]:
        found |= keys(f"GET {url}", api.get(url))
    found |= keys("HTTP error", api.ask("POST", path("w", "commands"), {"hit": {"damage": "x"}}, status=400))
    return found | metrics(api.get("/metrics").decode())


def cluster_keys(bin_dir, cluster):
    node = cluster.nodes[0]
    cluster.wait_for_nodes()
    with contextlib.closing(Peer(node.address)) as authority, contextlib.closing(Api(node)) as api:
        authority.greet("authority")
        cluster.wait_for_owner("w")
        found = verb_keys(bin_dir, "worlds", "--connect", node.address) | metrics(api.get("/metrics").decode())
        found |= verb_keys(bin_dir, "worlds", "--connect", node.address, "--nodes")
        return found.union(*(keys(f"GET {url}", api.get(url)) for url in ["/api/v1/worlds", path("w")]))
