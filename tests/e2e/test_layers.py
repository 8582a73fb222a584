"""Includes point the way that docs/architecture.md says."""
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SEARCHED = ["core/include", "core/src", "proto", "stream/include", "stream/src", "client-sdk/include", "client-sdk/src",
            "server", "tools", "tests", "."]
# Each folder may use those before it.
INNER_ORDERS = {
    "core/src": ["base", "maths", "kernels", "motion", "modules", "model", "shape", "rig", "scene", "world"],
    "client-sdk/src": ["codec", "replica", "client", "net"],
}
WAYS_OUT = {"uv.h", "liburing.h", "unistd.h", "fcntl.h", "poll.h", "pthread.h", "threads.h", "time.h", "sys/socket.h"}
WITHOUT_IO = ["core", "stream", "client-sdk/src/codec", "client-sdk/src/replica", "client-sdk/src/client",
              "server/session"]


def includes(folder):
    """Gives (file, name as written, the project's file of that name or None)."""
    files = sorted((ROOT / folder).rglob("*.[ch]"))
    assert files
    for file in files:
        for name in re.findall(r'^\s*#\s*include [<"](.+)[>"]', file.read_text(), flags=re.M):
            places = [file.parent / name, *(ROOT / searched / name for searched in SEARCHED)]
            found = next((place.resolve().relative_to(ROOT) for place in places if place.is_file()), None)
            yield file.relative_to(ROOT), name, found


def documented_uses():
    tree = (ROOT / "docs/architecture.md").read_text().split("## The tree")[1].split("\n## ")[0]
    return {folder: set(re.findall(r"[\w-]+", uses))
            for folder, uses in re.findall(r"^\| `([\w-]+)/` \|.*\|(.*)\|$", tree, flags=re.M)}


@pytest.mark.parametrize("part", ["core", "common", "proto", "stream", "client-sdk", "server", "tools"])
def test_a_part_uses_only_the_parts_in_its_row(part):
    allowed = {part, *documented_uses()[part]}
    assert [(file, name) for file, name, found in includes(part) if found and found.parts[0] not in allowed] == []


@pytest.mark.parametrize("library", INNER_ORDERS)
def test_a_librarys_folders_form_no_cycle(library):
    def rank(path):
        return INNER_ORDERS[library].index(path.relative_to(library).parts[0])

    assert [(file, name) for file, name, found in includes(library)
            if found and found.is_relative_to(library) and rank(found) > rank(file)] == []


@pytest.mark.parametrize("library", ["core", "stream", "client-sdk"])
def test_public_headers_include_no_private_one(library):
    assert [(file, name) for file, name, found in includes(f"{library}/include")
            if found and "include" not in found.parts] == []


@pytest.mark.parametrize("folder", WITHOUT_IO)
def test_logic_includes_no_socket_clock_or_thread(folder):
    assert [(file, name) for file, name, _ in includes(folder) if name in WAYS_OUT] == []


@pytest.mark.parametrize("folder", ["access", "hosting", "http", "recording", "session", "support"])
def test_the_daemons_logic_does_not_know_its_transport(folder):
    assert [(file, name) for file, name, _ in includes(f"server/{folder}")
            if name == "uv.h" or name.startswith("transport/")] == []
