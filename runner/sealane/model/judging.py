"""The bound on a lane's wrong rate when a model, which errs too, judged its answers."""

from pathlib import Path
from typing import Any

from sealane.base.stats import ALPHA, Agreement, percent, upper_bound
from sealane.base.text import plural
from sealane.model.lane import Lane
from sealane.model.report import Counts, Header

JUDGE = "judge"


def has_judge(lane: Lane) -> bool:
    return _names_judge(lane.spec.contract.compare)


def probes_path(lane: Lane) -> Path | None:
    """The labelled answers on which the lane's judge is measured."""
    setting = lane.spec.contract.compare
    name = setting.get("probes") if isinstance(setting, dict) and has_judge(lane) else None
    return lane.folder / name if isinstance(name, str) else None


def _names_judge(setting: Any) -> bool:
    return bool((setting.get("kind") if isinstance(setting, dict) else setting) == JUDGE)


def judge_of(header: Header, measured: Agreement | None) -> Agreement | None:
    """What is known of a report's judge, given its run's figures if there are any. None means no judge."""
    if not _names_judge(header.policy.get("contract", {}).get("compare")):
        return None
    return measured or Agreement()


def is_unchecked(judge: Agreement | None) -> bool:
    """Whether there is a judge, and nothing says how often it accepts a wrong answer."""
    return judge is not None and not judge.false_accept.total


def allowing_for(judge: Agreement | None, alpha: float = ALPHA) -> tuple[float, float]:
    """The least share of wrong answers that a run catches, and what is left of `alpha` for a bound on those.

    A judge that accepts a share f of wrong answers reports a rate p as p(1 - f) or more. The reported rate and f
    each take half of `alpha`, so that both hold together. An unclear verdict on a wrong probe counts as a miss.
    """
    if judge is None or is_unchecked(judge):
        return 1.0, alpha
    missed = judge.false_accept.count + judge.unclear_wrong
    return 1 - upper_bound(missed, judge.false_accept.total, alpha / 2), alpha / 2


def wrong_rate_bound(counts: Counts, judge: Agreement | None = None, alpha: float = ALPHA) -> float:
    """The upper bound on the wrong rate, widened by what a measured judge may have missed."""
    caught, alpha = allowing_for(judge, alpha)
    seen = upper_bound(counts.wrong, counts.committed, alpha)
    return seen / caught if seen < caught else 1.0


def judged_bound_sentence(counts: Counts, judge: Agreement) -> str:
    """For a lane that has a judge and has committed answers."""
    start = (
        f"{counts.wrong:,} judged wrong of {plural(counts.committed, 'committed answer')} allows a wrong rate of "
        f"up to {percent(wrong_rate_bound(counts, judge))} (95% upper bound, assuming independent cases"
    )
    if is_unchecked(judge):
        return (
            f"{start}), but the judge is unchecked, so the true rate may be higher. A run measures the judge "
            "when it has `probes` that include wrong answers."
        )
    plain = percent(wrong_rate_bound(counts))
    return f"{start} and mistakes like the probes'), widened from {plain} by what the judge may have missed."
