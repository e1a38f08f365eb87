"""The gate that blocks a verifier's promotion on the result of its audit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sealane.base.errors import InputError, SealaneError

if TYPE_CHECKING:
    from sealane.reliability.report import ReliabilityReport

MIN_OVERALL = 0.9
PROTECTED = ("production", "prod", "release")


class PromotionBlocked(SealaneError):
    """The verifier is not fit for the stage. `report` says why."""

    def __init__(self, message: str, report: "ReliabilityReport | None" = None) -> None:
        super().__init__(message)
        self.report = report


@dataclass(frozen=True)
class Promotion:
    """A stage, the lowest overall score that it takes, and what speaks against the verifier."""

    stage: str
    floor: float
    is_gated: bool  # Only a protected stage is blocked by the reasons.
    reasons: list[str]

    @classmethod
    def of(
        cls, report: "ReliabilityReport", stage: str, floor: float, protected: Iterable[str]
    ) -> "Promotion":
        check_minimum(floor)
        reasons = ["only its labels were checked"] if report.labels_only else []
        if report.hard_fail:
            first = report.failures()[0]
            reasons.append(f"it has a hard failure in {first.mode} ({first.detail})")
        if report.overall < floor:
            reasons.append(f"its overall score of {report.overall:.3f} is below {floor:g}")
        return cls(stage.strip(), floor, is_protected(stage, protected), reasons)


def gate_promotion(
    report: "ReliabilityReport",
    stage: str = "production",
    min_overall: float = MIN_OVERALL,
    *,
    protected: Iterable[str] = PROTECTED,
) -> None:
    """Raise PromotionBlocked if the stage is protected and the report has a hard failure or too low a score."""
    promotion = Promotion.of(report, stage, min_overall, protected)
    if promotion.is_gated and promotion.reasons:
        reasons = ", and ".join(promotion.reasons)
        raise PromotionBlocked(f"promotion to {promotion.stage!r} is blocked: {reasons}.", report)


def check_minimum(min_overall: float) -> None:
    if not 0 <= min_overall <= 1:
        raise InputError(f"the minimum overall score must be from 0 to 1, not {min_overall}.")


def is_protected(stage: str, protected: Iterable[str] = PROTECTED) -> bool:
    """True when whole words of the stage spell a protected name, unless "pre" or "non" comes before it."""
    words = _words(stage)
    names = {"".join(_words(name)) for name in ([protected] if isinstance(protected, str) else protected)}
    return any(
        "".join(words[start:end]) in names
        for start in range(len(words))
        if not start or words[start - 1] not in ("pre", "non")
        for end in range(start + 1, len(words) + 1)
    )


def _words(name: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    if not words:
        # An unset variable in a release script must not open the gate.
        raise InputError(f"{name!r} cannot name a stage. Give a name such as 'production' or 'staging'.")
    return words
