"""`overanim check`, and what all verbs share."""
import json
import re

import pytest

FIGHTER = "examples/profiles/fighter.yaml"


@pytest.fixture
def bad(tmp_path):
    path = tmp_path / "bad.yaml"
    path.write_text("name: bad\nrules:\n  - name: r\n    sprng: {}\n")
    return path


def test_the_example_profiles_are_good(overanim, root):
    paths = sorted(root.glob("examples/profiles/*"))
    assert overanim("check", *paths).stdout.count(": ok: ") == len(paths) > 0


def test_a_bad_profile_is_status_1_and_the_rest_are_still_checked(overanim, bad):
    done = overanim("check", bad, FIGHTER, status=1)
    assert done.stderr == f"{bad}:4:5: rules[0]: unknown key `sprng`; did you mean `spring`?\n"
    assert done.stdout.startswith(f"{FIGHTER}: ok")


def rules(count, **keys):
    return [{"name": f"r{i}{keys}", "signal": "S", "envelope": {}, "bend": {}, **keys} for i in range(count)]


@pytest.mark.parametrize("profile, cause", [
    ({"rules": rules(1, signal="hit_impact")}, "`hit_impact` is a channel, whose signal is `Combat.HitImpact`"),
    ({"rules": rules(1, signal="CHANNEL_WIDE_SPREAD"), "signal_names": {"wide_spread": "Blast"}},
     "`wide_spread` is a channel, whose signal is `Blast`"),
    ({"rules": rules(1, signal="HitImpact"), "signal_names": {"hit_impact": "hitimpact"}}, None),
    ({"rules": rules(64)}, None),
    ({"rules": rules(65)}, "starts 65 rules, but `max_responses` has room for 64, so some never play"),
    ({"rules": rules(2) + rules(2, source_region="a"), "max_responses": 3}, "starts 4 rules, but"),
    ({"rules": rules(3, source_region="a") + rules(3, source_region="b"), "max_responses": 3}, None),
    ({"rules": rules(3, activation="manual_only") + rules(3, activation="motion_only"), "max_responses": 3}, None),
    ({"rules": rules(3) + rules(3, envelope=None, sustained={"frequency": 5}), "max_responses": 3}, None),
])
def test_a_rule_that_will_not_play_fails_the_check_and_the_profile_still_opens(overanim, tmp_path, profile, cause):
    path = tmp_path / "p.json"
    path.write_text(json.dumps({"name": "p", **profile}))
    said = overanim("check", path, status=1 if cause else 0).stderr
    assert re.search(rf":1:\d+: rules\[\d\]\.signal: {cause}", said) if cause else said == ""
    opened = overanim("analyze", "examples/clips/punch.bvh", "--profile", path)
    assert opened.stderr == (f"warning: {said}" if cause else "")


@pytest.mark.parametrize("path, cause", [("missing.yaml", "No such file or directory"), ("docs", "Is a directory")])
def test_an_unreadable_file_is_status_2(overanim, bad, path, cause):
    assert f"{path}: cannot be read: {cause}\n" in overanim("check", path, bad, status=2).stderr


def test_json_has_a_line_for_each_file(overanim, bad):
    good, wrong = map(json.loads, overanim("check", "--json", FIGHTER, bad, status=1).stdout.splitlines())
    assert (good["file"], good["ok"], good["name"]) == (FIGHTER, True, "fighter")
    assert wrong == {"file": str(bad), "ok": False, "line": 4, "column": 5, "path": "rules[0]",
                     "cause": "unknown key `sprng`; did you mean `spring`?"}


@pytest.mark.parametrize("arguments, message", [
    ([], "Usage: overanim VERB"),
    (["simulat"], "did you mean `simulate`?"),
    (["check"], "PROFILE is missing"),
    (["check", FIGHTER, "--jsno"], "did you mean `--json`?"),
    (["simulate", "a", "b"], "unexpected argument `b`"),
    (["simulate", "a", "--ticks"], "--ticks needs a value"),
    (["simulate", "a", "--ticks=1", "--ticks=2"], "--ticks is given twice"),
    (["simulate", "a", "--tick-rate=9"], "from 10 to 1000, not `9`"),
])
def test_bad_usage_is_status_2(overanim, arguments, message):
    done = overanim(*arguments, status=2)
    assert message in done.stderr and done.stdout == ""


@pytest.mark.parametrize("verb", [[], ["check"], ["simulate"]])
def test_the_example_in_the_help_runs(overanim, verb):
    program, *arguments = overanim(*verb, "--help").stdout.split("Example:")[1].split()
    assert program == "overanim" and overanim(*arguments).stdout
    assert re.fullmatch(r"overanim \d+\.\d+\.\d+\n", overanim(*verb, "--version").stdout)
