"""Certifying a confidence threshold by Learn-then-Test (Angelopoulos et al., 2021).

Each candidate threshold is a hypothesis, "its wrong rate is above the limit", with an exact binomial test. They
are tested from the surest answers down, in a sequence that depends on the confidences and never on the labels.
"""

import bisect
import functools
import math
from collections.abc import Iterator, Sequence

from sealane.base.stats import ALPHA, binomial_cdf
from sealane.model.report import RiskPoint

# A third of the 5% is granted at each of these shares of the answers. A test that passes hands on what it had,
# and one that fails loses it (Wiens's fallback procedure), so one sure mistake does not end the search.
STARTS = (0.02, 0.1, 0.3)
MOST_CASES = 10**6


def certify(curve: Sequence[RiskPoint], max_risk: float, alpha: float = ALPHA) -> RiskPoint | None:
    """The widest point whose true wrong rate is at most `max_risk`, with confidence 1 - `alpha`."""
    widest, lost = None, 0.0
    for point in _sequence(curve, max_risk, alpha):
        granted = (
            alpha * sum(share * curve[-1].committed <= point.committed for share in STARTS) / len(STARTS)
        )
        if _passes(point.wrong, point.committed, max_risk, granted - lost):
            widest = point
        else:
            lost = granted
    return widest


def _sequence(curve: Sequence[RiskPoint], max_risk: float, alpha: float) -> Iterator[RiskPoint]:
    """The points at which one more wrong answer can be afforded. A test between two could only end the search."""
    sizes = [point.committed for point in curve]
    wrong, last = 0, -1
    while last < len(curve) - 1:
        size = min(
            max(answers_needed(max_risk, wrong, alpha * starts / len(STARTS)), share * sizes[-1])
            for starts, share in enumerate(STARTS, 1)
        )
        # Answers that tie go together.
        if (at := min(bisect.bisect_left(sizes, size), len(curve) - 1)) > last:
            yield curve[at]
            last = at
        wrong += 1 + wrong // 50


def _passes(wrong: int, answers: int, max_risk: float, alpha: float) -> bool:
    return alpha > 0 and wrong < answers * max_risk and binomial_cdf(wrong, answers, max_risk) <= alpha


@functools.cache
def answers_needed(max_risk: float, wrong: int = 0, alpha: float = ALPHA) -> int:
    """The fewest answers that pass the test with this many wrong."""
    most = math.ceil((2 * wrong + 10) / max_risk)
    return bisect.bisect_left(range(most), True, key=lambda answers: _passes(wrong, answers, max_risk, alpha))


def cases_to_certify(
    curve: Sequence[RiskPoint], cases: int, max_risk: float, alpha: float = ALPHA
) -> int | None:
    """About how many cases would certify `max_risk`, if they fell as these do. None when MOST_CASES would not."""
    coarse = [*curve[: -1 : 1 + len(curve) // 1000], curve[-1]]

    def is_enough(total: int) -> bool:
        scaled = []
        for point in coarse:
            wrong = -(-point.wrong * total // cases)
            scaled.append(RiskPoint(point.threshold, point.committed * total // cases - wrong, wrong, total))
        return certify(scaled, max_risk, alpha) is not None

    low = high = cases
    while not is_enough(high := min(2 * high, MOST_CASES)):
        if high == MOST_CASES:
            return None
        low = high
    return bisect.bisect_left(range(high), True, low + 1, key=is_enough)
