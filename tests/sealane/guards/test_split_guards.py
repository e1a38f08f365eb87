import pytest

from sealane import run_lane
from support.project import doubling

SPY = "def decide(x):\n    open('called', 'w')\n    return 2 * x\n"
DECLINING = "def derive(x):\n    return {'decline': 'negative'} if x < 0 else x + x\n"


@pytest.mark.parametrize(
    ("lane", "message"),
    [
        ({"cases": []}, "split dev is empty"),
        (
            {"cases": doubling(2) + doubling(1)},
            'dev.jsonl:3: case "c0" has a duplicate id, first used on line 1',
        ),
        ({"contract": "answers = [0, 2, 4]"}, "gold 6 is not among the contract's answers"),
        (
            {"contract": "answers = [0]", "cases": [{"id": "a", "input": 1}]},
            "the oracle's result 2 is not among",
        ),
        (
            {"contract": 'reasons = ["a"]', "cases": [{"id": "a", "input": 1, "decline": "b"}]},
            "decline reasons",
        ),
        (
            {"contract": 'compare = "number"', "cases": [{"id": "a", "input": 1, "gold": "two"}]},
            "is not a number",
        ),
        ({"oracle": None, "cases": [{"id": "a", "input": 1}]}, "needs gold"),
        ({"cases": [{"id": "a", "input": 1, "gold": 3}]}, "gold is 3, but the oracle derives 2"),
        ({"cases": [{"id": "a", "input": 0, "gold": False}]}, "gold is false, but the oracle derives 0"),
        (
            {"cases": [{"id": "a", "input": 1, "decline": True}]},
            "gold says decline, but the oracle derives 2",
        ),
        (
            {"oracle": DECLINING, "cases": [{"id": "a", "input": -1, "gold": -2}]},
            "the oracle declines (negative)",
        ),
        ({"oracle": DECLINING, "cases": [{"id": "a", "input": -1, "decline": "odd"}]}, "says decline (odd)"),
        (
            {"oracle": "def derive(x):\n    raise OSError('gone')"},
            "(and 3 more): the oracle failed: OSError: gone",
        ),
        ({"oracle": "import os\ndef derive(x):\n    os._exit(0)"}, "the oracle failed"),
    ],
)
def test_a_planted_fault_makes_the_lane_unsound_before_the_decider_runs(project, lane, message):
    result = run_lane("demo", project.lane(SPY, **lane).root)
    assert result.status == "unsound" and message in "\n".join(result.reasons)
    assert not (project.root / "called").exists()


def test_a_lane_without_splits_is_unsound(project):
    project.lane().write("lanes/demo/lane.toml", project.read("lanes/demo/lane.toml").partition("[splits")[0])
    outcome = project.sealane("run")
    assert outcome.code == 3 and "declares no split" in outcome.out


def test_the_oracle_sees_only_the_listed_fields_and_the_decider_none(project):
    oracle = "def derive(x, **fields):\n    return sorted(fields)\n"
    decider = "def decide(*given, **named):\n    return ['hint'] if (given, named) == ((1,), {}) else 0\n"
    cases = [{"id": "a", "input": 1, "gold": ["hint"], "hint": 1, "other": 2}]
    project.lane(decider, oracle, cases, oracle_table='python = "oracles.demo:derive"\nfields = ["hint"]')
    assert run_lane("demo", project.root)


def test_guards_that_need_an_oracle_are_not_applicable_to_labels(project):
    guards = project.lane(oracle=None).sealane("run", "--json").lane["guards"]
    assert [guard["outcome"] for guard in guards] == ["passed", "not applicable", "not applicable"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "yield f'{len(cases)} cases, the last with gold {cases[-1][\"gold\"]}'",
            "split dev: 1 cases, the last with gold 2",
        ),
        ("assert not cases", "did not finish: AssertionError"),
        ("__import__('os')._exit(0)", "did not finish"),
        ("return False", "should yield messages"),
    ],
)
def test_a_lanes_own_guard_fails_closed(project, body, message):
    project.write("lanes/demo/guards.py", f"import app, oracles.demo\ndef mine(split, cases):\n    {body}\n")
    project.lane(cases=[{"id": "a", "input": 1}], more='[[guards]]\npython = "guards:mine"')
    result = run_lane("demo", project.root)
    assert result.status == "unsound" and message in "\n".join(result.reasons)


def test_a_guard_written_with_assert_survives_an_optimising_environment(project):
    project.write("lanes/demo/guards.py", "def mine(split, cases):\n    assert not cases\n")
    project.lane(more='[[guards]]\npython = "guards:mine"')
    outcome = project.sealane("run", env={"PYTHONOPTIMIZE": "1"})
    assert outcome.code == 3 and "did not finish: AssertionError" in outcome.out


PAIR = """
import pathlib, time

def waits(split, cases):
    while not pathlib.Path("signal").exists():
        time.sleep(0.01)
    yield "the slow one objects"

def signals(split, cases):
    pathlib.Path("signal").touch()
"""


def guard_tables(*names):
    return "\n".join(f'[[guards]]\npython = "guards:{name}"' for name in names)


def test_guards_run_side_by_side_and_each_keeps_its_own_result(project):
    project.write("lanes/demo/guards.py", PAIR)
    project.lane(more=guard_tables("waits", "signals"))
    result = project.sealane("run", "--json", "--jobs", "2")
    assert result.code == 3
    assert [(guard["name"], guard["outcome"]) for guard in result.lane["guards"][-2:]] == [
        ("guards:waits", "failed"),
        ("guards:signals", "passed"),
    ]


def test_a_guard_that_cannot_load_stops_one_that_never_ends(project):
    project.write("lanes/demo/guards.py", PAIR)
    project.lane(more=guard_tables("absent", "waits"))
    result = project.sealane("run", "--jobs", "2")
    assert result.code == 2 and "guards:absent" in result.err
