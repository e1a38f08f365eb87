"""`calibrate --max-risk`, and the run that calibrating stores."""

import json
import random

import pytest

from sealane.base.stats import upper_bound
from sealane.calibration import curves_by_split
from sealane.model.report import Report, RiskPoint
from sealane.model.risk import answers_needed, cases_to_certify, certify


def curve_of(wrongs):
    """From whether each answer is wrong, the surest first."""
    curve, wrong = [], 0
    for answered, is_wrong in enumerate(wrongs, 1):
        wrong += is_wrong
        curve.append(RiskPoint(1 / answered, answered - wrong, wrong, len(wrongs)))
    return curve


def make(project, **splits):
    more = "".join(f"[splits.{name}]\n" for name in splits if name != "dev")
    project.lane(oracle=None, decider_table='recorded = "out.jsonl"', more=more)
    outputs = []
    for split, wrongs in splits.items():
        project.split(
            [{"id": f"{split}{n}", "input": f"{split}{n}", "gold": 0} for n in range(len(wrongs))], split
        )
        outputs += [
            {"id": f"{split}{n}", "output": int(wrong), "confidence": 1 - n / 1000}
            for n, wrong in enumerate(wrongs)
        ]
    project.write("lanes/demo/out.jsonl", "\n".join(map(json.dumps, outputs)))


def test_a_model_just_over_the_limit_is_certified_in_at_most_one_draw_of_twenty():
    chance = random.Random(0)
    draws = [certify(curve_of([chance.random() < 0.101 for _ in range(400)]), 0.1) for _ in range(600)]
    assert 0 < sum(point is not None for point in draws) <= 30


def test_it_takes_exactly_as_many_right_answers_as_the_bound_does():
    assert answers_needed(0.02) == 149
    assert certify(curve_of([False] * 148), 0.02) is None
    assert certify(curve_of([False] * 149), 0.02).committed == 149
    assert cases_to_certify(curve_of([False] * 40), 40, 0.02) == 149


def test_one_sure_mistake_does_not_end_the_search():
    assert certify(curve_of([True] + [False] * 2999), 0.02).committed == 3000


def test_answers_that_tie_go_together():
    assert certify([RiskPoint(0.9, 300, 100, 400)], 0.1) is None


def test_the_remaining_wrong_answers_are_shown_and_go_to_a_baseline(project):
    sample = [n == 50 or n >= 150 for n in range(200)]
    make(project, dev=sample, test=sample)
    shown = project.ok("calibrate", "demo", "--max-risk", "0.1", "--write").out
    assert shown.startswith("CERTIFIED")
    figures = project.ok("calibrate", "demo", "--max-risk", "0.1", "--json").json
    assert (figures["certified"], figures["passed"]) == (True, False)
    assert ("wrong  dev/dev50" in shown, "--baseline" in shown, "PASSED" in shown) == (True, True, False)
    report = project.ok("report", "--format", "md", "--out", "-").out
    assert ("wrong answer" in report, "out of date" in report) == (True, False)
    assert project.sealane("run").code == 1
    project.ok("pin", "demo", "--baseline", "--reason", "certified")
    assert project.ok("verify", "--json").lane["status"] == "baseline"


@pytest.mark.parametrize(
    ("sample", "needed", "words"),
    [([False] * 20, 29, "About 29 cases"), ([True, False] * 20, None, "Nor would 1,000,000")],
)
def test_too_little_data_says_how_much_would_do(project, sample, needed, words):
    make(project, dev=sample)
    before = project.read("lanes/demo/lane.toml")
    outcome = project.sealane("calibrate", "demo", "--max-risk", "0.1", "--write", "--json")
    assert (outcome.code, outcome.json["cases_needed"], outcome.json["threshold"]) == (1, needed, None)
    assert words in outcome.json["reasons"][0]
    assert project.read("lanes/demo/lane.toml") == before


def test_another_split_that_contradicts_the_certificate_fails_it(project):
    make(project, dev=[False] * 50, test=[True, False] * 25)
    outcome = project.sealane("calibrate", "demo", "--max-risk", "0.1")
    assert (outcome.code, "more than chance allows" in outcome.out) == (1, True)


def test_quarantine_does_not_hide_wrong_answers_from_a_certificate(project):
    make(project, dev=[n % 2 for n in range(100)])
    cases = [{"id": f"dev{n}", "input": f"dev{n}", "gold": 0} for n in range(100)]
    project.split([case | ({"quarantine": "unsure"} if n % 2 else {}) for n, case in enumerate(cases)])
    assert project.sealane("calibrate", "demo", "--max-risk", "0.1").code == 1


@pytest.mark.parametrize("risk", ["0", "2", "nan", "-0.1"])
def test_a_risk_is_a_share(project, risk):
    make(project, dev=[False])
    refused = project.sealane("calibrate", "demo", "--max-risk", risk)
    assert (refused.code, "0.02 for 2%" in refused.err) == (2, True)


def test_plain_calibration_states_its_odds_and_stores_the_run_behind_its_figures(project):
    make(project, dev=[n > 20 for n in range(30)], test=[False] * 10)
    project.replace("lanes/demo/lane.toml", "[contract]", "")
    shown = project.ok("calibrate", "demo").out
    assert "out of date" not in project.ok("report", "--format", "md", "--out", "-").out
    assert ("about 75% of the time" in shown, "--max-risk" in shown) == (True, True)
    figures = project.ok("calibrate", "demo", "--json").json
    tuning, judged = curves_by_split(
        list(Report.read(project.root / ".sealane/runs/demo/report.jsonl").rows())
    )
    point = judged.at(figures["threshold"])
    assert (tuning.split, upper_bound(point.wrong, point.committed)) == (
        "dev",
        figures["reported_on"]["upper_bound"],
    )


def test_a_certified_threshold_survives_noise_in_the_last_digits(project):
    make(project, dev=[False] * 40)
    project.replace("lanes/demo/out.jsonl", "0.961", "0.9610001234")
    project.ok("calibrate", "demo", "--max-risk", "0.1", "--write")
    project.replace("lanes/demo/out.jsonl", "0.9610001234", "0.9609991234")
    assert project.ok("run", "--json").lane["counts"]["correct"] == 40
