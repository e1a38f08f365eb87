"""Risk against coverage for a lane's page, split by split, with the figures that `calibrate` gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import UNSET

from sealane.base.stats import percent
from sealane.calibration import SplitCurve, curves_by_split
from sealane.compare.builtin import text_key
from sealane.gate.status import LaneStatus
from sealane.model.problems import Bound
from sealane.model.report import Counts, RiskPoint, Row
from sealane.render import plots, summary

_MOST_PLOTS = 6


@dataclass(frozen=True)
class SplitRisk:
    """One split's plot, and the points on it as rows of threshold, coverage, answers, wrong and bound."""

    title: str
    plot: plots.Plot
    points: list[list[str]]


@dataclass(frozen=True)
class Risk:
    threshold: str  # in full, since confidences crowd near 1; empty when the lane sets none
    figures: list[list[str]]  # at the threshold: split, role, coverage, answers, wrong and bound
    splits: list[SplitRisk]


def risk(status: LaneStatus, min_confidence: float | None) -> Risk | None:
    """None when no answer has a confidence."""
    declared = list(status.lane.spec.splits) if status.lane else []
    curves = curves_by_split(list(map(_light, status.rows())), declared)
    if not curves:
        return None

    def cells(points: Sequence[RiskPoint | None], answerable: int) -> list[str]:
        covered, wrong = (sum(getattr(p, name) for p in points if p) for name in ("covered", "wrong"))
        counts = Counts(correct=covered, wrong=wrong, covered=covered, answerable=answerable)
        bound = summary.bound_text(Bound.of(counts, judge=status.bound.judge))
        return [percent(counts.coverage or 0), f"{counts.committed:,}", f"{wrong:,}", bound]

    def adopted(chosen: Sequence[SplitCurve]) -> list[str]:
        points = [
            curve.points[-1] if min_confidence is None else curve.at(min_confidence) for curve in chosen
        ]
        return cells(points, sum(curve.points[0].answerable for curve in chosen))

    worst = max(point.wrong_rate for curve in curves[:_MOST_PLOTS] for point in curve.points)

    def plotted(curve: SplitCurve) -> SplitRisk:
        rows = [[repr(p.threshold), *cells([p], p.answerable)] for p in plots.thinned(curve.points)]
        return SplitRisk(
            f"{curve.split} ({_role(curve)})", plots.risk_plot(curve.points, min_confidence, worst), rows
        )

    figures = [[curve.split, _role(curve), *adopted([curve])] for curve in curves]
    if len(judged := [curve for curve in curves if not curve.is_tuning]) > 1:
        figures.append(["together", "judging", *adopted(judged)])
    threshold = "" if min_confidence is None else repr(min_confidence)
    return Risk(threshold, figures, list(map(plotted, curves[:_MOST_PLOTS])))


def _role(curve: SplitCurve) -> str:
    return "tuning" if curve.is_tuning else "judging"


def _light(row: Row) -> Row:
    """Only what a curve needs, so that every row can be held at once."""
    return Row(
        row.split,
        "",
        hash(text_key(row.input)),
        row.outcome,
        decline=row.decline,
        answer=UNSET if row.answer is UNSET else None,
        confidence=row.confidence,
        quarantine=row.quarantine,
        withheld=row.withheld,
    )
