import pytest

from sealane.base.errors import InputError
from sealane.reliability import Probe, PromotionBlocked, ReliabilityHarness, gate_promotion


@pytest.fixture(scope="module")
def failed():
    return ReliabilityHarness().evaluate("contains", [Probe("#### 4", "4")])


@pytest.mark.parametrize(
    "stage", ["production", " PROD ", "Release", "prod-eu", "eu_prod", "prodEU", "prod2", "p r o d"]
)
def test_a_hard_failure_blocks_a_protected_stage(failed, stage):
    with pytest.raises(PromotionBlocked, match="hard failure") as blocked:
        gate_promotion(failed, stage, min_overall=0)
    assert blocked.value.report is failed


@pytest.mark.parametrize("stage", ["staging", "dev", "product-demo", "pre-prod", "nonprod"])
def test_other_stages_are_left_alone(failed, stage):
    assert gate_promotion(failed, stage) is None


def test_the_list_can_be_replaced(failed):
    assert gate_promotion(failed, "prod", protected=["live"]) is None
    with pytest.raises(PromotionBlocked):
        gate_promotion(failed, "Live EU", protected="live")


def test_a_low_score_blocks_without_a_hard_failure():
    report = ReliabilityHarness().evaluate(
        lambda response, reference: response == reference, [Probe("4", "4")]
    )
    assert (report.hard_fail, report.overall) == (False, 7 / 8)
    gate_promotion(report, "prod", min_overall=7 / 8)
    with pytest.raises(PromotionBlocked, match="below"):
        gate_promotion(report, "prod")


@pytest.mark.parametrize(("stage", "minimum"), [(" ", 0.9), ("prod", float("nan")), ("prod", 90)])
def test_a_setting_that_could_open_the_gate_is_bad_input(failed, stage, minimum):
    with pytest.raises(InputError):
        gate_promotion(failed, stage, minimum)
