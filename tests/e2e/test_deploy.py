"""The files in deploy/. `./run test-all` installs the tools that some of these tests need."""
import configparser
import json
import re
import secrets
import shutil
import socket
import subprocess

import pytest
import yaml


def run(tool, *arguments, **options):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    done = subprocess.run([tool, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
                          timeout=120, check=False, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def image_variables(root):
    return dict(re.findall(r"(OVERANIM_\w+)=(\S+)", (root / "deploy/Dockerfile").read_text()))


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "secret").write_text(secrets.token_hex(32))
    (tmp_path / "secret").chmod(0o600)
    return str(tmp_path / "secret")


def test_systemd_accepts_the_unit_and_finds_it_confined(root, bin_dir, tmp_path):
    unit = tmp_path / "overanimd.service"
    unit.write_text((root / "deploy" / unit.name).read_text().replace("ExecStart=", f"ExecStart={bin_dir}/"))
    assert unit.name not in run("systemd-analyze", "verify", "--recursive-errors=no", unit)
    run("systemd-analyze", "security", "--offline=yes", "--threshold=25", unit)


def test_the_unit_waits_for_the_network_and_never_gives_up(root):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(root / "deploy/overanimd.service")
    assert unit["Unit"]["Wants"] == unit["Unit"]["After"] == "network-online.target"
    assert (unit["Unit"]["StartLimitIntervalSec"], unit["Service"]["Restart"]) == ("0", "on-failure")


def test_the_alert_rules_are_sound_and_each_is_tested(root):
    run("promtool", "check", "rules", root / "deploy/alerts.yaml")
    run("promtool", "test", "rules", root / "tests/e2e/alerts_test.yaml")
    assert re.findall(r"alert: (\w+)", (root / "deploy/alerts.yaml").read_text()) == \
        re.findall(r"alertname: (\w+)", (root / "tests/e2e/alerts_test.yaml").read_text())


@pytest.fixture
def all_metrics(start_api):
    """A node's, which has a cluster's too. Its NATS refuses connections."""
    with socket.socket() as nats:
        nats.bind(("127.0.0.1", 0))
        yield start_api("--nats", f"nats://127.0.0.1:{nats.getsockname()[1]}").get("/metrics").decode()


def test_promtool_accepts_the_metrics(all_metrics):
    assert run("promtool", "check", "metrics", input=all_metrics) == ""


def test_the_alerts_use_only_series_that_the_daemon_has(root, all_metrics):
    series = {line.split()[0] for line in all_metrics.splitlines()}
    series |= {name.split("{")[0] for name in series}
    assert set(re.findall(r"overanim_\w+(?:{.*?})?", (root / "deploy/alerts.yaml").read_text())) - series == set()


def test_the_example_config_is_sound(root, bin_dir):
    run(bin_dir / "overanimd", "--check-config", "--config", root / "deploy/overanimd.yaml")


def test_the_images_health_check_tells_a_daemon_from_none(root, start_api):
    daemon = start_api().daemon
    command = re.search(r"HEALTHCHECK.*?CMD (\[.*?\])\n", (root / "deploy/Dockerfile").read_text(), re.DOTALL)[1]
    command = json.loads(command.replace("\\\n", "").replace("7451", daemon.http_address.rsplit(":")[-1]))
    run(*command)
    daemon.stop()
    assert subprocess.run(command, capture_output=True, timeout=120, check=False).returncode == 1


def test_the_image_has_certificates_to_trust(root):
    assert "ca-certificates" in re.search(r"apt-get install (.*)", (root / "deploy/Dockerfile").read_text())[1].split()


def test_compose_accepts_its_file_and_keeps_the_cluster_to_its_profile(root):
    # Compose 1 lists every service whatever the profile, so each one's own key is what tells.
    resolved = yaml.safe_load(run("docker-compose", "-f", root / "deploy/compose.yaml", "--profile=cluster", "config"))
    assert {name: service.get("profiles") for name, service in resolved["services"].items()} == {
        "overanim": None, **{f"{kind}{n}": ["cluster"] for kind in ("node", "nats") for n in "123"}}


@pytest.mark.parametrize("name", ["overanim", "node1", "node2", "node3"])
def test_the_daemon_accepts_the_settings_in_the_compose_file(root, bin_dir, secret, name):
    service = yaml.safe_load((root / "deploy/compose.yaml").read_text())["services"][name]
    variables = {**image_variables(root), **service["environment"]}
    options = run(bin_dir / "overanimd", "--help")
    assert all(f"--{each.removeprefix('OVERANIM_').lower().replace('_', '-')} " in options for each in variables)
    run(bin_dir / "overanimd", "--check-config", *service.get("command", []),
        env={**variables, "OVERANIM_AUTH_SECRET_FILE": secret})
    assert int(variables["OVERANIM_DRAIN_SECONDS"]) < int(service["stop_grace_period"].removesuffix("s"))


def test_the_daemon_accepts_the_settings_in_the_agones_fleet(root, bin_dir, secret, tmp_path):
    files, fleet = yaml.safe_load_all((root / "deploy/agones.yaml").read_text())
    pod = fleet["spec"]["template"]["spec"]["template"]["spec"]
    config = tmp_path / "overanimd.yaml"
    config.write_text(files["data"][config.name])
    variables = {**image_variables(root), **{each["name"]: each["value"] for each in pod["initContainers"][0]["env"]}}
    run(bin_dir / "overanimd", "--check-config", "--config", config, "--auth-secret-file", secret, env=variables)
    assert yaml.safe_load(config.read_text())["drain-seconds"] < pod["terminationGracePeriodSeconds"]


def test_in_the_agones_fleet_the_daemon_starts_before_the_game_and_outlasts_it(root):
    _, fleet = yaml.safe_load_all((root / "deploy/agones.yaml").read_text())
    server = fleet["spec"]["template"]["spec"]
    pod = server["template"]["spec"]
    assert [each["name"] for each in pod["containers"]] == [server["container"]]
    (daemon,) = pod["initContainers"]
    assert daemon["restartPolicy"] == "Always" and daemon["startupProbe"]["httpGet"]["path"] == "/readyz"
