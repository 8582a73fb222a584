"""Types a block of the docs into a shell, as a reader would.

The shell has its own network, so the default ports are free and nothing outside is in reach, and its own process ids,
so nothing that it starts outlives it.
"""
import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import PATIENCE_S
from snippets import ROOT

APART = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
SERVING_DAEMON = re.compile(r"(\S*/)?overanimd\b(?!.*--(check-config|help|version))", re.DOTALL)


@functools.cache
def has_namespaces():
    return subprocess.run([*APART, "ip", "link", "set", "lo", "up"], capture_output=True, check=False).returncode == 0


def is_whole(command):
    if command.endswith("\\\n"):
        return False
    done = subprocess.run(["bash", "-n"], input=command, capture_output=True, text=True, check=False)
    return done.returncode == 0 and not done.stderr


def split(block):
    """A block's commands, and the lines of output that it shows."""
    commands, shown, command = [], [], ""
    for line in block.text.splitlines(keepends=True):
        if block.language == "console" and not command:
            if not line.startswith("$ "):
                shown.append(line)
                continue
            line = line.removeprefix("$ ")
        command += line
        if is_whole(command):
            commands.append(command)
            command = ""
    assert not command, "the shell cannot read this"
    return commands, shown


def typed(command):
    """A reader leaves a daemon running, in the background or in another terminal, and goes on once it is up."""
    if SERVING_DAEMON.match(command):
        bare = re.sub(r"(\s*&)?(\s+#.*)?\n$", "", command)
        return f'log=$(mktemp -p "$LOGS")\n{bare} 2>"$log" &\nuntil_serving $! "$log"\n'
    return f"{command}(exit $?) || exit\n"


def furnish(folder, bin_dir):
    """Makes the folder look like a built checkout."""
    for name in "examples", "deploy", "proto":
        shutil.copytree(ROOT / name, folder / name, dirs_exist_ok=True)
    for link, target in {"build/bin": bin_dir, "build/lib": bin_dir.parent / "lib", "build/release": bin_dir.parent,
                         "build/figure.glb": ROOT / "build/figure.glb",
                         "node_modules/overanim": ROOT / "build/js"}.items():
        (folder / link).parent.mkdir(exist_ok=True)
        (folder / link).symlink_to(target)


def run(commands, given, folder, bin_dir, status=0):
    """Returns what the commands print. `given` names functions of given.sh, which run first."""
    if not has_namespaces():
        pytest.skip("this user may not make a network namespace")
    furnish(folder, bin_dir)
    logs = folder / ".logs"
    logs.mkdir()
    script = [Path(__file__).with_name("given.sh").read_text(), "set -e\n", *(f"given_{name}\n" for name in given),
              "set +e\n", *map(typed, commands)]
    with open(folder / ".output", "w") as output:
        done = subprocess.run([*APART, "bash", "-c", "".join(script)], cwd=folder, stdin=subprocess.DEVNULL,
                              stdout=output, stderr=output, timeout=2 * PATIENCE_S, check=False,
                              env={**os.environ, "PATH": f"{bin_dir}:{os.environ['PATH']}", "LOGS": str(logs)})
    printed = "".join(path.read_text() for path in [folder / ".output", *logs.iterdir()])
    assert done.returncode == status, printed
    return printed


def outline(line):
    """A line without what differs from one run to the next: numbers, bars and spacing."""
    return " ".join(re.sub(r"[█-▏]", "", re.sub(r"-?\d[\d.]*", "0", line)).split())


def missing_lines(shown, printed, is_exact):
    form = str.strip if is_exact else outline
    lines = {form(line) for line in printed.splitlines()}
    return [line for line in shown if line.strip() not in ("", "...") and form(line) not in lines]
