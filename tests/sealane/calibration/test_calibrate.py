"""`sealane calibrate`, on lanes whose confidences are recorded."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sealane.base.errors import InputError, UnsoundError
from sealane.calibration import calibrate, settings_to_adopt
from sealane.model.report import Row, risk_curve
from sealane.model.runs import RunOptions
from support.remote import lane_of, run

DEV = [(0.9, "yes"), (0.8, "yes"), (0.7, "yes"), (0.7, "no"), (0.6, "yes")]
TEST = [(0.95, "yes"), (0.8, "yes"), (0.75, "no"), (0.1, "yes")]


def make(project, contract="", **splits):
    """Each case is a confidence, an answer and perhaps more keys. The gold is always "yes"."""
    outputs, more = [], "".join(f"[splits.{name}]\n" for name in splits if name != "dev")
    lane = lane_of(project, 'recorded = { path = "out.jsonl", id = "id" }', contract=contract, more=more)
    for split, rows in splits.items():
        cases = []
        for number, (confidence, answer, *keys) in enumerate(rows):
            name = f"{split}{number}"
            case = {"id": name, "input": name, "gold": "yes"} | dict(*keys)
            cases.append({key: value for key, value in case.items() if value is not None})
            outputs.append({"id": name, "output": answer and {"answer": answer, "confidence": confidence}})
        project.split(cases, split)
    project.write("lanes/demo/out.jsonl", "\n".join(map(json.dumps, outputs)))
    return lane


def calibrated(lane, split=None, report_on=()):
    return calibrate(lane, split, report_on, RunOptions())


def test_a_tie_with_a_wrong_answer_is_left_out_whole(project):
    outcome = calibrated(make(project, dev=DEV, test=TEST))
    assert (outcome.threshold, outcome.reasons) == (0.8, [])
    reported = outcome.as_json()["reported_on"]
    assert (reported["committed"], reported["coverage"]) == (2, 0.5)
    assert reported["upper_bound"] == pytest.approx(1 - 0.05**0.5)


def test_the_lane_adopts_the_threshold_and_run_and_ask_apply_it(project):
    decider = 'def decide(x):\n    return {"answer": "yes" if float(x) > 0.5 else "no", "confidence": float(x) / 3}\n'
    cases = [
        [{"id": x, "input": x, "gold": "yes"} for x in xs] for xs in (["0.7", "0.4", "0.9"], ["0.8", "0.6"])
    ]
    project.lane(decider, None, cases[0], contract="# Kept.", more="[splits.test]").split(cases[1], "test")
    before = project.read("lanes/demo/lane.toml")
    assert "95% upper bound" in project.sealane("calibrate", "demo").out
    assert project.read("lanes/demo/lane.toml") == before
    written = project.sealane("calibrate", "demo", "--write", "--json")
    assert (written.code, written.json["written"]) == (0, {"min_confidence": 0.7 / 3, "min_coverage": 0.5})
    assert "# Kept." in project.read("lanes/demo/lane.toml")
    assert project.sealane("run", "--json").lane["counts"]["declined"] == 2
    project.write("in.jsonl", '{"input": "0.7"}\n{"input": "0.69"}\n')
    asked = project.sealane("ask", "demo", "--file", "in.jsonl", "--json").out.splitlines()
    assert [json.loads(line)["status"] for line in asked] == ["answered", "refused"]


def test_a_wrong_answer_on_the_other_split_fails_and_nothing_is_written(project):
    make(project, dev=DEV, test=[*TEST, (0.85, "no")])
    before = project.read("lanes/demo/lane.toml")
    outcome = project.sealane("calibrate", "demo", "--write")
    assert outcome.code == 1
    assert "the threshold 0.8 lets 1 wrong answer through on test" in outcome.out
    assert "test/test4" in outcome.out
    assert project.read("lanes/demo/lane.toml") == before


def test_an_adopted_threshold_does_not_bias_the_next_calibration(project):
    lane = make(project, "min_confidence = 0.9\nmin_coverage = 0.9", dev=DEV, test=TEST)
    assert settings_to_adopt(lane, calibrated(lane)) == {"min_confidence": 0.8}
    assert "the lane still fails" in project.sealane("calibrate", "demo").out


@pytest.mark.parametrize(
    ("dev", "test", "cause"),
    [
        ([(1, "yes"), (1, "no")], TEST, "a wrong answer has the highest confidence"),
        ([*DEV, (0.99, "yes", {"gold": None, "decline": True})], TEST, "highest confidence"),
        ([*DEV, (0.99, "yes", {"expect": {"status": "verified"}})], TEST, "highest confidence"),
        (DEV, [*TEST, (0.5, None)], "1 error"),
        (DEV, [*TEST, (None, "no")], "no confidence"),
        (DEV, [(0.5, "yes")], "proves nothing"),
        (DEV, [*TEST, (0.9, "no", {"input": "dev0"})], "1 wrong answer"),
    ],
)
def test_it_fails_and_says_why(project, dev, test, cause):
    (reason,) = calibrated(make(project, dev=dev, test=test)).reasons
    assert cause in reason


def test_inputs_that_chose_the_threshold_do_not_count_for_it(project):
    repeat = (0.9, "yes", {"input": " DEV0"})
    outcome = calibrated(make(project, dev=DEV, test=[*TEST, repeat]))
    assert (outcome.overlap, outcome.held_out.committed) == (1, 2)
    with pytest.raises(InputError, match="nothing is left"):
        calibrated(make(project, dev=DEV, test=[repeat]))


def test_which_splits_are_used(project):
    lane = make(project, dev=DEV, test=TEST, calib=DEV)
    for asked, expected in [
        ((None, ()), ("calib", ["dev", "test"])),
        ((None, ["calib"]), ("dev", ["calib"])),
        (("test", ["dev"]), ("test", ["dev"])),
    ]:
        outcome = calibrated(lane, *asked)
        assert (outcome.chosen_on, outcome.reported_on) == expected
    with pytest.raises(InputError, match="cannot be judged on dev"):
        calibrated(lane, "dev", ["dev"])
    with pytest.raises(InputError, match="Did you mean 'test'"):
        calibrated(lane, "tset")


def test_it_says_what_it_needs(project):
    with pytest.raises(InputError, match="two open splits"):
        calibrated(make(project, dev=DEV))
    with pytest.raises(InputError, match="needs a `confidence`"):
        calibrated(make(project, dev=[(None, "yes")], test=[(None, "yes")]))
    with pytest.raises(UnsoundError, match="is empty"):
        calibrated(make(project, dev=DEV, test=[]))


def test_the_curve_is_the_same_with_a_threshold_in_force(project):
    plain = risk_curve(run(make(project, dev=DEV)).report.rows())
    assert [(point.threshold, point.coverage, point.wrong_rate) for point in plain] == [
        (0.9, 0.2, 0),
        (0.8, 0.4, 0),
        (0.7, 0.6, 0.25),
        (0.6, 0.8, 0.2),
    ]
    assert risk_curve(run(make(project, "min_confidence = 0.85", dev=DEV)).report.rows()) == plain


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(-2, 3), st.sampled_from(["correct", "wrong"])), max_size=12))
def test_each_point_counts_the_answers_at_or_above_it(answers):
    curve = risk_curve(
        Row("dev", "a", 0, outcome, 1, answer=1, confidence=value) for value, outcome in answers
    )
    assert [point.threshold for point in curve] == sorted({value for value, _ in answers}, reverse=True)
    for point in curve:
        kept = [outcome for value, outcome in answers if value >= point.threshold]
        assert (point.covered, point.wrong) == (kept.count("correct"), kept.count("wrong"))
