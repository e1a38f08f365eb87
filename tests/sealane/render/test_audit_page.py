import dataclasses

import pytest

from sealane.reliability.report import WEIGHTS, Outcome, ReliabilityReport
from support.pages import Html

CLEAN = tuple(Outcome(mode, "check", "pass") for mode in ("label", *WEIGHTS))
SOFT = ReliabilityReport("grader", 0, 5.0, 0.5, 1, "0" * 64, (*CLEAN, Outcome("boundary", "check", "fail")))


@pytest.mark.parametrize(
    ("stage", "floor", "tone", "decision"),
    [
        ("production", 0.9, "bad", "blocked"),
        ("production", 0.8, "good", "allowed"),
        ("dev", 0.9, "warn", "not gated"),
    ],
)
def test_the_page_leads_with_the_stage_the_decision_and_the_floor(stage, floor, tone, decision):
    page = Html(SOFT.to_html(stage, floor))
    assert not SOFT.hard_fail and ("section", {"id": "verdict", "class": f"verdict {tone}"}) in page.tags
    assert f"grader Promotion to {stage} is {decision} The floor is a score of {floor}," in page.text


def test_a_check_of_the_labels_alone_says_so():
    assert "Only the labels were checked" in dataclasses.replace(SOFT, labels_only=True).to_html()
