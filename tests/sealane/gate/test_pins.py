import hashlib
import shutil
import subprocess
import sys
import tomllib

import pytest

from sealane import run_lane, verify_lane
from support.project import CHECKOUT, doubling

SERVING = "def decide(x):\n    return {'answer': 2 * x, 'served': f'It is {2 * x}, é.', 'trace': {'b': 1e16, 'a': x}}\n"


@pytest.fixture
def pinned(project):
    project.write("rates.txt", "a\nb\n")
    outcome = project.lane(SERVING, contract='data = ["*.txt"]').sealane(
        "pin", "--reason", 'the "first"\npin'
    )
    assert outcome.code == 0, outcome
    return project


def registry(project):
    return tomllib.loads(project.read("lanes/registry.toml"))["lanes"]


def test_the_pin_is_the_plain_sha256_of_the_report_and_keeps_its_history(pinned):
    first = hashlib.sha256((pinned.root / "reports/demo.jsonl").read_bytes()).hexdigest()
    assert registry(pinned)["demo"]["sha256"] == first and str(pinned.root) not in pinned.read(
        "reports/demo.jsonl"
    )
    pinned.split(doubling(5))
    pinned.sealane("pin", "--reason", "one more")
    history = registry(pinned)["demo"]["history"]
    assert [past["reason"] for past in history] == ['the "first"\npin', "one more"] and history[0][
        "sha256"
    ] == first


def test_what_changes_no_behaviour_leaves_the_pin_alone(pinned):
    pinned.write("moved.py", "# Refactored.\n" + SERVING.replace("'b': 1e16, 'a': x", "'a': x, 'b': 1e16"))
    pinned.write("lanes/demo/lane.toml", pinned.read("lanes/demo/lane.toml").replace("app:", "moved:"))
    pinned.split(doubling()[::-1])
    for path in pinned.root.rglob("*.*"):
        if path.is_file() and ".sealane" not in path.parts:
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONHASHSEED": "77"}
    outcome = pinned.sealane("verify", "--jobs", 3, env=locale)
    assert outcome.code == 0 and "reproduced" in outcome.out


@pytest.mark.parametrize(
    ("name", "old", "new", "shown"),
    [
        ("app.py", "It is", "It was", 'served: "It is 2, é." -> "It was 2, é."'),
        ("app.py", "'a': x", "'a': float(x)", "trace.a: 1 -> 1.0"),
        ("rates.txt", "b", "c", "data.rates.txt"),
        (
            "lanes/demo/lane.toml",
            "data =",
            "min_coverage = 0.1\ndata =",
            "policy.contract.min_coverage: (none) -> 0.1",
        ),
        ("lanes/demo/splits/dev.jsonl", '{"id": "c3", "input": 3, "gold": 6}', "", "removed  dev/c3"),
    ],
)
def test_drift_fails_and_says_what_changed(pinned, name, old, new, shown):
    pinned.write(name, pinned.read(name).replace(old, new))
    verified = pinned.sealane("verify")
    assert verified.code == 1 and shown in verified.out and shown in pinned.sealane("diff", "demo").out


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda p: p.write("reports/demo.jsonl", p.read("reports/demo.jsonl").replace("is 2", "is 3")),
            "was edited",
        ),
        (lambda p: (p.root / "reports/demo.jsonl").unlink(), "pinned and missing"),
        (lambda p: (p.root / "lanes/registry.toml").unlink(), "has no pin"),
        (lambda p: p.lane(SERVING, name="second"), "has no pin"),
        (lambda p: shutil.rmtree(p.root / "lanes/demo"), "a pin but no lane"),
    ],
)
def test_verify_fails_on_a_broken_pin(pinned, damage, message):
    damage(pinned)
    outcome = pinned.sealane("verify", "--json")
    assert outcome.code == 1 and not outcome.json["passed"] and message in outcome.out


def test_a_failing_report_that_was_pinned_by_hand_still_fails(pinned):
    pinned.write("app.py", "def decide(x):\n    return 0\n")
    failing = run_lane("demo", pinned.root)
    shutil.copy(failing.report, pinned.root / "reports/demo.jsonl")
    pinned.write("lanes/registry.toml", f'format = 1\n[lanes.demo]\nsha256 = "{failing.sha256}"\n')
    assert verify_lane("demo", pinned.root).reasons == ["3 wrong answers"]


@pytest.mark.parametrize(
    ("decider", "code", "message"),
    [
        ("def decide(x):\n    return 2\n", 1, "3 wrong answers"),
        ("from oracles.demo import derive as decide\n", 3, "guard independence failed"),
        ("def decide(x):\n    return {'answer': 2 * x, 'trace': x == 2 and hash('a')}\n", 1, "flaky: 1 case"),
        (
            "seen = []\ndef decide(x):\n    seen.append(x)\n    return {'answer': 2 * x, 'trace': seen[0]}\n",
            1,
            "dev/c2",
        ),
    ],
)
def test_pin_refuses_and_leaves_the_old_pin(pinned, decider, code, message):
    before = pinned.read("lanes/registry.toml"), pinned.read("reports/demo.jsonl")
    pinned.write("app.py", decider)
    outcome = pinned.sealane("pin", "--reason", "again")
    assert outcome.code == code and message in outcome.out
    assert (pinned.read("lanes/registry.toml"), pinned.read("reports/demo.jsonl")) == before


def test_pins_made_at_once_are_all_kept(project):
    names = ["a", "b", "c"]
    running = [project.lane(name=name) for name in names] and [
        project.start("pin", n, "--reason", n) for n in names
    ]
    outputs = [process.communicate()[0] for process in running]
    assert sorted(registry(project)) == names, outputs


def test_a_newer_registry_is_refused_and_left_alone(pinned):
    pinned.write("lanes/registry.toml", "format = 99\n")
    for command in (["verify"], ["pin", "--reason", "x"]):
        outcome = pinned.sealane(*command)
        assert outcome.code == 2 and "Upgrade sealane" in outcome.err
    assert pinned.read("lanes/registry.toml") == "format = 99\n"


def test_the_script_is_an_entry_to_verify(pinned):
    script = [sys.executable, CHECKOUT / "scripts/verify_lane_shas.py"]
    assert subprocess.run(script, cwd=pinned.root, capture_output=True, check=False).returncode == 0
    pinned.split(doubling(3))
    assert subprocess.run(script, cwd=pinned.root, capture_output=True, check=False).returncode == 1


def test_a_workspace_stored_in_format_1_still_verifies(project):
    shutil.copytree(CHECKOUT / "tests/formats/v1/workspace", project.root, dirs_exist_ok=True)
    shutil.copytree(CHECKOUT / "tests/formats/v1/latest_run", project.root / ".sealane/runs/sample")
    assert "matches the pin" in project.sealane("diff", "sample").out
    assert verify_lane("sample", project.root)


def test_a_wide_data_pattern_leaves_out_what_sealane_writes(project):
    project.lane(contract='data = ["**/*.json*", "**/*.toml"]')
    assert project.sealane("pin", "--reason", "first").code == 0 and verify_lane("demo", project.root)


def test_a_refactor_keeps_the_pin_and_is_told_that_the_envelope_is_stale(pinned):
    assert "warning" not in pinned.sealane("verify").out
    pinned.write("app.py", "# Refactored.\n" + SERVING)
    outcome = pinned.sealane("verify")
    assert outcome.code == 0 and "MCP will serve nothing as verified" in outcome.out


def test_a_first_pin_never_replaces_a_users_own_file(project):
    project.lane().write("reports/demo.jsonl", '{"mine": true}\n')
    outcome = project.sealane("pin", "--reason", "first")
    assert outcome.code == 2 and project.read("reports/demo.jsonl") == '{"mine": true}\n'


def test_a_pin_mends_a_damaged_report_and_never_replaces_a_newer_one(project):
    project.lane().sealane("pin", "--reason", "first")
    good = project.read("reports/demo.jsonl")
    project.write("reports/demo.jsonl", "<<<<<<< HEAD\n")
    assert (
        project.sealane("pin", "--reason", "again").code == 0 and project.read("reports/demo.jsonl") == good
    )
    newer = good.replace('"format":1', '"format":2', 1)
    project.write("reports/demo.jsonl", newer)
    outcome = project.sealane("pin", "--reason", "older")
    assert (
        outcome.code == 2 and "Upgrade sealane" in outcome.err and project.read("reports/demo.jsonl") == newer
    )
