"""What the schema and the build need on systems other than the one that runs these tests."""
import os
import shutil
import subprocess
import tarfile

import pytest


def run(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_generator_for_go_takes_the_schema_as_it_is(root, tmp_path):
    if not shutil.which("protoc-gen-go"):
        pytest.skip("protoc-gen-go is not installed")
    files = sorted(each.relative_to(root / "proto") for each in (root / "proto").rglob("*.proto"))
    run("protoc", f"--go_out={tmp_path}", *files, cwd=root / "proto")
    assert sorted(each.relative_to(tmp_path) for each in tmp_path.rglob("*.go")) == \
        [each.with_suffix(".pb.go") for each in files]


def make_ubuntu_archive(folder):
    """It has nanopb where Ubuntu's has: under that label, and in `universe`."""
    component = folder / "dists/noble/universe"
    architecture = run("dpkg", "--print-architecture").strip()
    for each in (component / "source", component / f"binary-{architecture}"):
        each.mkdir(parents=True)
    (folder / "pb_decode.c").write_text("// Ubuntu's\n")
    with tarfile.open(folder / "nanopb_1.orig.tar.gz", "w:gz") as sources:
        sources.add(folder / "pb_decode.c", "nanopb-1/pb_decode.c")

    def checksums(*files, cwd):
        sums = run("sha256sum", *files, cwd=cwd).split()[::2]
        return "".join(f" {digest} {(cwd / name).stat().st_size} {name}\n" for digest, name in zip(sums, files))

    package = "Package: nanopb\nVersion: 1-1\nArchitecture: all\n"
    (component / f"binary-{architecture}/Packages").write_text(package + "Filename: nanopb.deb\nSize: 1\n")
    (component / "source/Sources").write_text(
        package + "Binary: nanopb\nDirectory: .\nChecksums-Sha256:\n" + checksums("nanopb_1.orig.tar.gz", cwd=folder))
    (component.parent / "Release").write_text(
        f"Origin: Ubuntu\nLabel: Ubuntu\nSuite: noble\nComponents: universe\nArchitectures: {architecture}\nSHA256:\n" +
        checksums(f"universe/binary-{architecture}/Packages", "universe/source/Sources", cwd=component.parent))


def test_the_sources_of_nanopb_are_found_on_ubuntu(root, tmp_path):
    make_ubuntu_archive(tmp_path / "archive")
    for each in ("scripts", "lists/partial", "empty"):
        (tmp_path / each).mkdir(parents=True)
    (tmp_path / "sources.list").write_text(f"deb copy:{tmp_path}/archive noble universe\n")
    settings = {"Dir::Etc::SourceList": tmp_path / "sources.list", "Dir::Etc::SourceParts": tmp_path / "empty",
                "Dir::Etc::Parts": tmp_path / "empty", "Dir::State::Lists": tmp_path / "lists", "Dir::Cache": tmp_path,
                "Acquire::AllowInsecureRepositories": "true", "APT::Get::AllowUnauthenticated": "true"}
    (tmp_path / "apt.conf").write_text("".join(f'{name} "{value}";\n' for name, value in settings.items()))
    environment = {**os.environ, "APT_CONFIG": str(tmp_path / "apt.conf")}
    run("apt-get", "update", env=environment)
    script = shutil.copy(root / "scripts/nanopb-source.sh", tmp_path / "scripts")
    assert run(script, env=environment) == f"{tmp_path}/build/nanopb\n"
    assert (tmp_path / "build/nanopb/pb_decode.c").read_text() == "// Ubuntu's\n"
