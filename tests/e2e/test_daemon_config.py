"""--config and --check-config."""
import re

import pytest
from wire import names, spawn


@pytest.fixture
def check(start, tmp_path):
    """Checks a config file, and returns what was said of it."""

    def run(text, *flags, status=2, name="c.yaml"):
        (tmp_path / name).write_text(text)
        program = start("overanimd", "--check-config", "--config", tmp_path / name, *flags)
        program.wait(status)
        return (program.log if status else program.output).replace(f"{tmp_path}/", "").strip()

    return run


@pytest.mark.parametrize("variable, flags, rate", [("", [], 20), ("30", [], 30), ("30", ["--tick-rate", 40], 40)])
def test_a_flag_overrides_a_variable_which_overrides_the_file(start_daemon, connect, monkeypatch, tmp_path, variable,
                                                              flags, rate):
    (tmp_path / "c.json").write_text('{"version": 1, "tick_rate": 20, "max-components": 7, "threads": null}')
    monkeypatch.setenv("OVERANIM_CONFIG", str(tmp_path / "c.json"))
    monkeypatch.setenv("OVERANIM_TICK_RATE", variable)
    welcome = connect(start_daemon(*flags), "authority").welcome
    assert (welcome.tick_rate, welcome.limits.components) == (rate, 7)


@pytest.mark.parametrize("variable, known", [("", "ab"), ("b.yaml", "b")])
def test_paths_start_from_the_file_and_a_list_is_replaced_whole(start_daemon, connect, monkeypatch, tmp_path, variable,
                                                                known):
    for name in "ab":
        (tmp_path / f"{name}.yaml").write_text(f"name: {name}")
    (tmp_path / "c.yaml").write_text("profile: [a.yaml, b.yaml]")
    monkeypatch.setenv("OVERANIM_PROFILE", variable and str(tmp_path / variable))
    authority = connect(start_daemon("--config", tmp_path / "c.yaml"), "authority")
    assert names(authority.run(spawn(1, profile="a"), spawn(2, profile="b"))) == \
        ["applied" if name in known else "unknown_profile" for name in "ab"]


def test_flags_and_choices_are_read_as_in_a_profile(check):
    assert "is sound" in check("insecure: YES\nlisten: 0.0.0.0:7450\nlog-level: Warning", status=0)
    assert "--insecure" in check("insecure: FALSE\nlisten: 0.0.0.0:7450")


def test_a_config_may_have_aliases_and_merges(start_daemon, connect, tmp_path):
    (tmp_path / "c.yaml").write_text("<<: {tick-rate: &n 20, max-components: 7}\nmax_components: *n\n")
    welcome = connect(start_daemon("--config", tmp_path / "c.yaml"), "authority").welcome
    assert (welcome.tick_rate, welcome.limits.components) == (20, 20)


def test_every_option_is_a_key(start, check):
    program = start("overanimd", "--help")
    program.wait()
    options = set(re.findall(r"^  --([\w-]+)", program.output, re.MULTILINE))
    keys = options - {"help", "version", "config", "check-config"}
    assert len(keys) > 20
    assert check("".join(f"{key}: null\n" for key in keys), status=0) == "The configuration is sound."


@pytest.mark.parametrize("text, error", [
    ("threads: 1\ntick-rat: 30", "c.yaml:2:1: unknown key `tick-rat`; did you mean `tick-rate`?"),
    ("tick-rate: 5", "c.yaml:1:12: tick-rate: must be a whole number from 10 to 1000, not `5`"),
    ("tick-rate: [30]", "c.yaml:1:12: tick-rate: must be one value: N"),
    ("record: ''", "c.yaml:1:9: record: needs a value: DIR"),
    ("threads: 1\nThreads: 2", "c.yaml:2:1: `threads` is given twice"),
    ("config: other.yaml", "c.yaml:1:1: `config` cannot be set in a config file"),
    ("novelty: 1\nversion: 2", "c.yaml:2:10: version: 2 is from a later release; this one reads only version 1"),
    ("```yaml\nthreads: 1\n```", "c.yaml:1:1: remove the Markdown fence around the text"),
    ("- threads", "c.yaml:1:1: a config file is keys and values, such as `tick-rate: 60`"),
    ('"\\e[2J": 1', "c.yaml:1:1: unknown key `\\x1b[2J`; the keys are the options in `overanimd --help`; "
     "a later release may have more"),
])
def test_a_fault_is_named_with_its_place_even_if_a_flag_overrides_it(check, text, error):
    assert check(text, "--tick-rate", 60) == error


@pytest.mark.parametrize("text, error", [
    ("node: a", "1:7: node: --node does nothing without --nats"),
    ("nats: null\nadvertise: 127.0.0.1:7450", "2:12: advertise: --advertise does nothing without --nats"),
    ("record-max-mib: 5", "1:17: record-max-mib: --record-max-mib does nothing without --record"),
    ("auth-audience: game", "1:16: auth-audience: --auth-audience does nothing without --auth-secret-file or"),
    ("threads: 1\nlisten: 17700", "2:9: listen: cannot listen on 17700: an address is HOST:PORT"),
    ("listen:\n- 127.0.0.1:7450\n- nonsense", "3:3: listen: cannot listen on nonsense"),
    ("insecure: no\nlisten: 0.0.0.0:7450", "2:9: listen: cannot listen on 0.0.0.0:7450: anyone"),
    ("http: false", "1:7: http: --http must be an address such as 127.0.0.1:7451, or `off`"),
    ("http: 8080", "1:7: http: cannot listen on 8080"),
    ("allow-origin: [https://a.example, b.example]", "1:35: allow-origin: --allow-origin must be SCHEME"),
    ("profile: missing.yaml", "1:10: profile: missing.yaml: cannot be read"),
    ("auth-secret-file: missing.key", "1:19: auth-secret-file: --auth-secret-file missing.key cannot be read"),
    ("tls-key-file: key.pem", "1:15: tls-key-file: --tls-cert-file and --tls-key-file go together"),
    ("nats: nats://127.0.0.1:1\nnode: a b", "2:7: node: --node must be"),
    ("nats: nats://127.0.0.1:1\nnats-token-file: missing", "2:18: nats-token-file: --nats-token-file missing"),
])
def test_a_setting_that_cannot_be_used_is_named_with_its_place(check, text, error):
    assert check(text).startswith(f"c.yaml:{error}")


def test_the_place_is_that_of_the_value_in_force(check, monkeypatch):
    monkeypatch.setenv("OVERANIM_NODE", "b")
    assert check("node: a") == "overanimd: OVERANIM_NODE: --node does nothing without --nats"
    assert check("node: a", "--node", "c") == "overanimd: --node does nothing without --nats"


def test_checking_leaves_a_running_daemon_and_the_disk_alone(check, any_daemon, connect, tmp_path):
    check(f"listen: {any_daemon.address}\nrecord: recordings", status=0)
    check("# Nothing yet.\n", status=0)
    assert not (tmp_path / "recordings").exists()
    connect(any_daemon, "authority")
