"""What the schema and the build need on systems other than the one that runs these tests."""
import shutil
import subprocess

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
