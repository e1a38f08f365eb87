import json

import pytest

from sealane.base.errors import UnsoundError
from sealane.reliability import ReliabilityHarness

LANE = """format = 1
summary = "A lane to audit"
[decider]
python = "app:decide"
{decider}
[oracle]
{oracle}
[contract]
compare = "{compare}"
{contract}
[splits.dev]
path = "splits/dev.jsonl"
"""


@pytest.fixture
def audit(tmp_path):
    def run(golds, compare="exact", same="", oracle='labels = "model-labelled"', decider="", contract=""):
        folder = tmp_path / "lanes" / "sums"
        (folder / "splits").mkdir(parents=True)
        (folder / "lane.toml").write_text(
            LANE.format(compare=compare, oracle=oracle, decider=decider, contract=contract)
        )
        (folder / "contract.md").write_text("It answers sums.\n")
        (folder / "guards.py").write_text(f"def same(answer, gold):\n    return {same or False}\n")
        (tmp_path / "app.py").write_text("def decide(question):\n    return None\n")
        (tmp_path / "truth.py").write_text("def derive(question):\n    return question * 2\n")
        rows = [
            {"id": f"c{n}", "input": n} | ({} if gold is ... else {"gold": gold})
            for n, gold in enumerate(golds)
        ]
        (folder / "splits" / "dev.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return ReliabilityHarness().evaluate_lane("sums", workspace=tmp_path)

    return run


def planted(report):
    return {outcome.check: outcome.status for outcome in report.outcomes if outcome.mode == "splits"}


@pytest.mark.parametrize(
    ("compare", "golds"),
    [
        ("exact", [{"x": 1}, [True], "a"]),
        ("text", ["yes", "no", "no"]),
        ("number", [0, 2.5, "7"]),
        ("set", [[1, 3], ["a"], []]),
        ("exact_answer", ["elm", 4]),
        ("math", [r"\frac{1}{2}", 4]),
    ],
)
def test_a_sound_lane_passes(audit, compare, golds):
    report = audit(golds, compare)
    assert report.failures() == []
    assert planted(report) == {
        "always decline": "pass",
        "a constant answer": "pass",
        "answers shuffled": "pass",
    }


def test_one_gold_value_lets_a_constant_pass_even_behind_a_pattern(audit):
    report = audit(["yes"] * 3, decider="extract = 'Answer: (.*)'")
    assert report.hard_fail
    assert planted(report) == {
        "always decline": "pass",
        "a constant answer": "fail",
        "answers shuffled": "advice",
    }


def test_a_threshold_on_another_scale_does_not_silence_the_planted_deciders(audit):
    assert planted(audit(["yes"] * 3, contract="min_confidence = 80"))["a constant answer"] == "fail"


def test_a_loose_comparator_fails_its_modes_and_its_splits(audit):
    report = audit([10, 11], "guards:same", "abs(answer - gold) <= 1")
    assert {failure.mode for failure in report.failures() if failure.hard} >= {"sensitivity", "splits"}
    assert planted(report)["answers shuffled"] == "fail"


def test_a_comparator_that_raises_on_another_type_is_no_hard_failure(audit):
    report = audit([1, 25], "guards:same", "abs(answer - gold) < 1e-9")
    assert not report.hard_fail and {failure.mode for failure in report.failures()} == {"boundary"}


def test_the_oracle_supplies_missing_gold(audit):
    report = audit([..., ..., ...], oracle='python = "truth:derive"')
    assert report.probe_count == 3 and report.failures() == []


def test_an_unsound_lane_is_not_audited(audit):
    with pytest.raises(UnsoundError):
        audit([5, 6], oracle='python = "truth:derive"')
