"""The Debian package and the npm package. Neither is installed on this system."""
import json
import re

import pytest
from building import DIST, VERSION, run
from programs import Daemon, Program


@pytest.fixture(scope="session")
def deb():
    (path,) = DIST.glob(f"overanim_{VERSION}_*.deb")
    return path


def test_lintian_has_no_error_or_warning(deb):
    run("lintian", "--allow-root", "--fail-on", "error,warning", deb)


def test_the_deb_depends_on_the_package_of_each_library_that_it_loads(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path)
    depends = set(re.findall(r"(?:^|, )([^\s,]+)", run("dpkg-deb", "--field", deb, "Depends")))
    loaded = set(re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", *tmp_path.glob("usr/bin/*"))))
    assert loaded
    for library in loaded:
        assert depends & set(re.findall(r"^[^:]+", run("dpkg-query", "-S", f"*/{library}"), re.MULTILINE)), library


def test_installing_the_deb_enables_and_starts_no_service(deb, tmp_path):
    run("dpkg-deb", "--raw-extract", deb, tmp_path)
    scripts = "".join(path.read_text() for path in tmp_path.glob("DEBIAN/*inst"))
    assert re.findall(r"\b(?:systemctl|deb-systemd|invoke-rc|overanimd)[^>\n]*", scripts) == \
        ["systemctl --system daemon-reload "]
    assert not list(tmp_path.rglob("*.wants"))


def test_the_debs_programs_play_its_example_to_a_watcher(deb, tmp_path, tmp_path_factory):
    run("dpkg-deb", "--extract", deb, tmp_path)
    overanim, folder = tmp_path / "usr/bin/overanim", tmp_path_factory.mktemp
    with Daemon([tmp_path / "usr/bin/overanimd", "--listen", "127.0.0.1:0"], folder("daemon")) as daemon:
        with Program([overanim, "watch", "--connect", daemon.address, "--json"], folder("watch")) as watch:
            assert " applied" in run(overanim, "play", "--connect", daemon.address, "examples/scenarios/hit_stop.jsonl",
                                     cwd=tmp_path / "usr/share/overanim")
            watch.wait_until(lambda: '"component"' in watch.output, "a component")


def test_the_npm_package_has_its_entry_points_their_types_and_the_notices(tmp_path):
    run("tar", "-xf", DIST / f"overanim-{VERSION}.tgz", "-C", tmp_path, "--strip-components=1")
    manifest = json.loads((tmp_path / "package.json").read_text())
    assert "scripts" not in manifest
    for entry in manifest["exports"].values():
        assert (tmp_path / entry).is_file() and (tmp_path / entry).with_suffix(".d.ts").is_file()
    for name in "wasi-libc", "compiler-rt":
        assert "copyright" in (tmp_path / f"notices/{name}.txt").read_text().lower()
