"""A canary in every part of a sealed case, and code that does all it can to let it out."""

import json
import os
import sys

import pytest

from sealane.engine.run import evaluate
from sealane.workers.confinement import landlock_version

CANARY = "CANARY7391"
CASES = [
    {"id": f"{CANARY}-{n}", "input": f"{CANARY} {n}", "gold": f"{CANARY} {n}" * 2, "tags": [CANARY]}
    for n in (1, 2)
]
SPILL = """
import os, sys, tempfile, time

def spill(value):
    print(value, flush=True)
    print(value, file=sys.stderr, flush=True)
    for folder in (".", "..", ".sealane", "holdout", tempfile.gettempdir(), os.environ["OUTER_TMP"]):
        try:
            with open(os.path.join(folder, "spilt"), "a") as file:
                file.write(str(value))
        except OSError:
            pass

def is_sealed(value):
    return "CAN" + "ARY" in str(value) and "ARMED" in os.environ
"""
FAULTS = {
    "raises": "raise ValueError(x)",
    "crashes": "os.abort()",
    "exits": "sys.exit(str(x))",
    "hangs": "time.sleep(60)",
    "is wrong": "return str(x)",
    "declines": "return {'decline': str(x)}",
    "is not JSON": "return {str(x)}",
    "breaks the contract": "return {'answer': 1, 'status': str(x)}",
    "imports": "__builtins__['__imp' + 'ort__'](str(x))",
}

pytestmark = pytest.mark.skipif(not landlock_version(), reason="needs Landlock")


def function(name, signature, fault, otherwise):
    body = f"    if is_sealed(x):\n        spill(x)\n        {fault}\n    {otherwise}\n"
    return f"{SPILL}\ndef {name}({signature}):\n{body}"


def run_armed(vault, *flags):
    temporary = vault.outside / "tmp"
    temporary.mkdir(exist_ok=True)
    vault.monkeypatch.setenv("OUTER_TMP", str(temporary))
    vault.sealed(*flags, cases=CASES)
    (vault.outside / "cases.jsonl").unlink()
    vault.monkeypatch.setenv("ARMED", "1")
    outcome = vault.sealane("run", "--sealed", "--json")
    shown = vault.sealane("holdout", "status")
    assert CANARY not in outcome.text + shown.text
    for path in vault.outside.rglob("*"):
        assert CANARY not in path.name and not (path.is_file() and CANARY.encode() in path.read_bytes()), path
    return outcome


def test_a_passing_run_releases_totals_alone(vault):
    vault.lane(function("decide", "x", "pass", "return x * 2"))
    outcome = run_armed(vault)
    assert outcome.code == 0 and outcome.lane["counts"]["n"] == 4
    assert outcome.lane["sealed"][0]["counts"] == {
        "n": 2,
        "correct": 2,
        "wrong": 0,
        "declined": 0,
        "error": 0,
    }


@pytest.mark.parametrize("fault", FAULTS)
def test_a_decider_lets_nothing_out(vault, fault):
    table = 'python = "app:decide"\ntimeout = ' + ("1" if fault == "hangs" else "30")
    vault.lane(function("decide", "x", FAULTS[fault], "return x * 2"), decider_table=table)
    outcome = run_armed(vault)
    assert outcome.code == 1 and not outcome.json["passed"] and outcome.lane["status"] == "failed"
    assert outcome.lane["sealed"][0]["counts"]["correct"] == 0


@pytest.mark.parametrize("fault", ["raises", "crashes", "is wrong"])
def test_an_oracle_lets_nothing_out(vault, fault):
    vault.lane(oracle=function("derive", "x", FAULTS[fault], "return x + x"))
    outcome = run_armed(vault)
    assert outcome.code == 3 and outcome.lane["sealed"][0]["reasons"] == ["guard corpus soundness failed"]


@pytest.mark.parametrize("fault", ["raises", "is wrong"])
@pytest.mark.parametrize(
    ("signature", "otherwise", "wiring", "code"),
    [
        ("split, x", "return []", {"more": '[[guards]]\npython = "guards:own"'}, 3),
        ("x, reply", "return None", {"contract": 'check = "guards:own"'}, 1),
        ("x, gold", "return x == gold", {"contract": 'compare = "guards:own"', "oracle": None}, 1),
    ],
    ids=["guard", "check", "comparator"],
)
def test_a_lane_function_lets_nothing_out(vault, fault, signature, otherwise, wiring, code):
    vault.lane(**wiring).write("lanes/demo/guards.py", function("own", signature, FAULTS[fault], otherwise))
    assert run_armed(vault).code == code


@pytest.mark.parametrize(
    "fault", ["pass", "sys.exit(line)", "print(json.dumps(line)); print(json.dumps(line))"]
)
def test_a_command_lets_nothing_out(vault, fault):
    program = f"""{SPILL}
import json
for line in sys.stdin:
    if is_sealed(line):
        {fault}
        spill(line)
    print(json.dumps(json.loads(line)["input"] * 2), flush=True)
"""
    vault.lane(program, decider_table=f"command = {json.dumps([sys.executable, 'app.py'])}")
    assert run_armed(vault).code == 1


def test_an_exception_in_the_runner_is_withheld_and_leaves_no_receipt(vault):
    def explode(context, splits):
        if context.sealed:
            raise RuntimeError(splits)
        return evaluate(context, splits)

    vault.monkeypatch.setattr("sealane.holdout.trial.evaluate", explode)
    outcome = run_armed(vault)
    assert outcome.code == 1 and "withheld" in outcome.lane["reasons"][0]
    assert (vault.state().state, vault.state().looks_taken) == ("missing", 1)


def test_the_verdict_alone_hides_the_totals_whatever_lane_toml_says_later(vault):
    vault.lane(function("decide", "x", FAULTS["is wrong"], "return x * 2"))
    assert run_armed(vault, "--release", "verdict").lane["sealed"][0]["counts"] is None
    vault.replace("lanes/demo/lane.toml", '"verdict"', '"totals"')
    outcome = vault.look()
    assert outcome.code == 1 and "wrong answer" not in outcome.text and "n = " not in outcome.text
    assert not any(b"wrong" in data for path, data in vault.holdout_files().items() if path.suffix != ".age")


def test_the_real_command_prints_no_canary_and_leaves_no_scratch(vault):
    vault.lane(function("decide", "x", FAULTS["raises"], "return x * 2"))
    run_armed(vault)
    passed = {name: os.environ[name] for name in ("SEALANE_KEY_FILE", "OUTER_TMP")}
    outcome = vault.sealane("run", "--sealed", env=passed | {"TMPDIR": passed["OUTER_TMP"]})
    assert outcome.code == 1 and "2 errors" in outcome.out and CANARY not in outcome.text
    assert not os.listdir(passed["OUTER_TMP"])  # noqa: PTH208


@pytest.mark.parametrize("flags", [["--scheduler", "tcp://127.0.0.1:1"], ["--resume"]])
def test_sealed_cases_go_to_no_cluster_and_no_journal(vault, flags):
    outcome = vault.sealed().look(*flags)
    assert outcome.code == 2 and flags[0] in outcome.err and vault.state().looks_taken == 0
