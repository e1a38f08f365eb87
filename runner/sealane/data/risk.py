"""How coverage and wrong answers change with the confidence threshold."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import UNSET

from sealane.data.report import Row


@dataclass(frozen=True)
class RiskPoint:
    """What a lane would score if it gave only the answers whose confidence is at least `threshold`."""

    threshold: float
    covered: int  # correct answers
    wrong: int
    answerable: int  # cases whose gold is an answer

    @property
    def committed(self) -> int:
        return self.covered + self.wrong

    @property
    def coverage(self) -> float:
        return self.covered / self.answerable if self.answerable else 0.0

    @property
    def wrong_rate(self) -> float:
        return self.wrong / self.committed


def risk_curve(rows: Iterable[Row]) -> list[RiskPoint]:
    """A point for each distinct confidence, highest first. It is empty when no answer has a confidence.

    Answers that the lane's own threshold withheld count as if they had been given.
    """
    counts = {"correct": Counter[float](), "wrong": Counter[float]()}
    answerable = 0
    for row in rows:
        answerable += row.decline is None and not row.quarantine
        outcome = row.withheld or (row.outcome if row.answer is not UNSET else None)
        # A quarantined case counts only against the decider.
        if row.confidence is not None and (
            outcome == "wrong" or (outcome == "correct" and not row.quarantine)
        ):
            counts[outcome][row.confidence] += 1
    curve, covered, wrong = [], 0, 0
    for threshold in sorted({*counts["correct"], *counts["wrong"]}, reverse=True):
        covered += counts["correct"][threshold]
        wrong += counts["wrong"][threshold]
        curve.append(RiskPoint(threshold, covered, wrong, answerable))
    return curve
