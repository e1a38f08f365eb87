"""A lane with known failures is protected, is never called passed, and can only get better."""

import subprocess
import sys

import pytest

import sealane
from support.pages import Html, junit, rendered
from support.project import doubling, environment


def faulty(project, wrong=(), crashing=(), declined=()):
    project.write(
        "app.py",
        f"def decide(x):\n    assert x not in {list(crashing)}\n"
        f"    return None if x in {list(declined)} else 2 * x + (x in {list(wrong)})\n",
    )
    return project


@pytest.fixture
def known(project):
    faulty(project.lane(cases=doubling(10)), wrong=[1, 2], crashing=[3])
    refused = project.sealane("pin", "--reason", "start")
    assert refused.code == 1 and "--baseline" in refused.out
    project.ok("pin", "--baseline", "--reason", "start")
    return project


@pytest.mark.parametrize("command", ["run", "verify"])
def test_known_failures_exit_0_and_stay_in_every_figure(known, command):
    outcome, text = known.ok(command, "--json"), known.ok(command).out
    assert (outcome.json["passed"], outcome.lane["status"]) == (False, "baseline")
    assert outcome.lane["counts"] == {
        "n": 10,
        "correct": 7,
        "wrong": 2,
        "declined": 0,
        "error": 1,
        "known": 3,
    }
    assert text.startswith("BASELINE") and "3 known failures" in text and "2 wrong of 9" in text
    assert "passed" not in text.replace("not passed", "").lower()


def test_one_more_failure_fails_even_when_another_is_fixed(known):
    faulty(known, wrong=[1, 5], crashing=[3])
    for command in (["run"], ["verify"], ["pin", "--reason", "again"]):
        outcome = known.sealane(*command)
        assert outcome.code == 1 and "1 wrong answer beyond the baseline" in outcome.out
        assert "wrong  dev/c5" in outcome.out and "wrong  dev/c1" not in outcome.out
    grown = known.ok("pin", "--baseline", "--reason", "again")
    assert "the baseline grew by 1 case" in grown.out


def test_a_fixed_case_is_drift_and_may_not_return(known):
    faulty(known, wrong=[1], crashing=[3]).ok("run")
    drift = known.sealane("verify")
    assert drift.code == 1 and "1 known failure fixed" in drift.out
    assert "weaker" not in known.ok("pin", "--reason", "fixes c2").out
    assert known.ok("verify", "--json").lane["counts"]["known"] == 2
    assert faulty(known, wrong=[1, 2], crashing=[3]).sealane("run").code == 1


def test_the_last_fix_makes_it_an_ordinary_pin(known):
    assert "a baseline has none" in known.sealane("ask", "demo", "4", "--envelope").err
    assert not (known.root / "reports/demo.envelope.json").exists()
    assert (
        known.sealane("ask", "demo", "4", "--json-input", "--envelope", "--json").json["reason"]
        == "no_envelope"
    )
    faulty(known).ok("pin", "--reason", "all fixed")
    assert known.ok("verify", "--json").lane["status"] == "passed"
    assert (
        "format = 1" in known.read("lanes/registry.toml")
        and (known.root / "reports/demo.envelope.json").exists()
    )
    assert "Known failures at each pin" in Html(rendered(known, "html")["demo.html"]).text


def test_a_known_id_does_not_excuse_another_question(known):
    known.split([{"id": "c1", "input": 2, "gold": 4}, {"id": "c0", "input": 0, "gold": 0}])
    assert known.sealane("run").code == 1


def test_an_edited_pin_excuses_nothing(known):
    known.replace("reports/demo.jsonl", '"c9"', '"c99"')
    assert known.sealane("run").code == 1


@pytest.mark.parametrize(
    ("fault", "contract", "code"),
    [
        ({"wrong": [1, 2], "declined": [3]}, "min_coverage = 0.9", 0),
        ({"wrong": [1], "declined": [2, 3]}, "min_coverage = 0.9", 1),
        ({"wrong": [1], "declined": [2]}, "", 1),
        ({"wrong": range(10)}, "", 1),
    ],
)
def test_a_baseline_excuses_failures_and_nothing_else(project, fault, contract, code):
    faulty(project.lane(cases=doubling(10), contract=contract), **fault)
    assert project.sealane("pin", "--baseline", "--reason", "start").code == code


def test_a_release_needs_the_flag(vault):
    faulty(vault, wrong=[1]).sealed().ok("pin", "--baseline", "--reason", "start")
    vault.ok("run", "--sealed")
    refused = vault.sealane("verify", "--release")
    assert refused.code == 1 and "1 known failure" in refused.out
    assert vault.ok("verify", "--release", "--allow-baseline", "--json").lane["status"] == "baseline"
    assert vault.sealane("verify", "--allow-baseline").code == 2


def test_no_view_calls_it_passed(known):
    result = sealane.verify_lane("demo", known.root)
    assert (result.status, bool(result), result.ok, result.counts["known"]) == ("baseline", False, True, 3)
    suite = junit(known)
    assert (suite.get("failures"), suite.get("errors")) == ("0", "0")
    assert [skip.get("type") for skip in suite.iter("skipped")] == ["pytest.xfail"] * 3
    pages = [Html(page).text for page in rendered(known, "html").values()]
    for text in (*pages, rendered(known, "md")["demo.md"].decode()):
        assert "has not passed: 3 known failures" in text and "lane passed" not in text
    command = [sys.executable, "-m", "pytest", "--sealane", "-rx", "-p", "sealane.pytest_plugin"]
    env = environment({"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    tested = subprocess.run(command, cwd=known.root, env=env, capture_output=True, text=True, check=True)
    assert "1 xfailed" in tested.stdout and "dev/c1" in tested.stdout


def test_quarantine_does_not_flatter_the_bound(project):
    cases = [case | {"quarantine": "disputed"} if case["input"] < 3 else case for case in doubling(10)]
    faulty(project.lane(oracle=None, cases=cases, contract='compare = "number"'), wrong=[0, 1, 2])
    assert "3 wrong of 10 committed answers" in project.ok("pin", "--reason", "start").out
    assert "3 wrong of 10 committed answers" in Html(rendered(project, "html")["demo.html"]).text
    project.write("app.py", "def decide(x):\n    return str(2 * x) if x == 2 else 2 * x + (x < 2)\n")
    run = project.ok("run").out
    assert (
        "2 wrong of 9 committed answers" in run and 'matches the gold in 1 quarantined case: "dev/c2"' in run
    )
    assert "1 quarantined case became right" in project.ok("diff", "demo").out


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("flags", [[], ["--baseline"]])
def test_pin_settles_a_merge_of_two_pins_and_keeps_both_histories(project, style, flags):
    faulty(project.lane(cases=doubling(10)), wrong=[1] if flags else []).ok(
        "pin", *flags, "--reason", "first"
    )
    project.commit()
    for branch, number in (("ours", 11), ("theirs", 12)):
        project.git("checkout", "-q", "-b", branch, "main")
        case = {"id": f"d{number}", "input": number, "gold": 2 * number}
        project.split([case, *doubling(10)] if number == 11 else [*doubling(10), case])
        project.ok("pin", "--reason", f"by {branch}")
        project.commit()
    with pytest.raises(subprocess.CalledProcessError):
        project.git("-c", f"merge.conflictStyle={style}", "merge", "ours")
    assert "merge conflict" in project.sealane("verify").err
    conflict, decider = project.read("lanes/registry.toml"), project.read("app.py")
    assert faulty(project, wrong=[1, 7]).sealane("pin", "--reason", "merged").code == 1
    assert project.read("lanes/registry.toml") == conflict
    project.write("app.py", decider)
    project.ok("pin", "--reason", "merged")
    assert project.ok("verify", "--json").lane["counts"]["n"] == 12
    reasons = [line for line in project.read("lanes/registry.toml").splitlines() if line.startswith("reason")]
    assert [reason.split('"')[1] for reason in reasons] == ["first", "by theirs", "by ours", "merged"]


WORDY = """\
import os
def decide(x):
    word = os.environ.get("WORD", "")
    return {"answer": f"{2 * x}{os.environ.get('PAD', '')}", "served": word, "confidence": len(word) / 9}
"""


def test_a_lighter_pin_hashes_only_what_it_names(project):
    project.lane(WORDY, contract='compare = "number"').ok("pin", "--reason", "all")
    reworded, padded = {"WORD": "so"}, {"WORD": "so", "PAD": ".0"}
    assert 'set pin = "answers"' in project.sealane("verify", env=reworded).out
    project.lane(WORDY, contract='compare = "number"\npin = "answers"').ok("pin", "--reason", "answers")
    digest = project.ok("verify", "--json", env=reworded).lane["sha256"]
    assert digest in project.read("lanes/registry.toml") and "served" not in project.read(
        "reports/demo.jsonl"
    )
    assert project.rows()["c1"]["served"] == "so"
    project.ok("diff", "demo", "--exit-code")
    assert 'set pin = "outcomes"' in project.sealane("verify", env=padded).out
    project.lane(WORDY, contract='compare = "number"\npin = "outcomes"')
    assert "less is pinned" in project.ok("pin", "--reason", "outcomes").out
    project.ok("verify", env=padded)
    assert project.sealane("verify", env={"PAD": "1"}).code == 1
