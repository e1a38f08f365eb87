"""What counts say about the rates behind them: exact bounds, and a verifier's agreement with labels."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec

ALPHA = 0.05


def upper_bound(wrong: int, committed: int, alpha: float = ALPHA) -> float:
    """The one-sided Clopper-Pearson bound on the wrong rate. It assumes independent cases."""
    if wrong >= committed:
        return 1.0
    if wrong == 0:
        return -math.expm1(math.log(alpha) / committed)
    low, high = wrong / committed, 1.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if binomial_cdf(wrong, committed, middle) > alpha else (low, middle)
    return high


def binomial_cdf(k: int, n: int, p: float) -> float:
    """P(X <= k), for k at or below the mean. Terms shrink from k downward, so the sum can stop early."""
    ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    total = term = math.exp(ways + k * math.log(p) + (n - k) * math.log1p(-p))
    while k > 0 and term > total * 1e-16:
        term *= k * (1 - p) / ((n - k + 1) * p)
        total += term
        k -= 1
    return total


def paired_p_value(only_a: int, only_b: int) -> float:
    """McNemar's exact two-sided test, from the cases that only one of two systems gets right."""
    moved = only_a + only_b
    return min(1.0, 2 * binomial_cdf(min(only_a, only_b), moved, 0.5)) if moved else 1.0


def cases_needed(bound: float, wrong: int = 0) -> int:
    """The fewest committed answers whose upper bound is at most `bound`."""
    low, high = 0, 1
    while upper_bound(wrong, high) > bound:
        low, high = high, high * 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if upper_bound(wrong, middle) > bound else (low, middle)
    return high


def percent(share: float) -> str:
    """A share for people. It never shows as 0% or 100% unless it is."""
    if share in (0, 1):
        return f"{share:.0%}"
    digits = max(
        1, 1 - math.floor(math.log10(100 * share)), -math.floor(math.log10(100 * (1 - share)) + 1e-6)
    )
    return f"{share:.{digits}%}"


class Rate(msgspec.Struct, frozen=True):
    """A count out of a total."""

    count: int = 0
    total: int = 0

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """The two-sided 95% Clopper-Pearson interval."""
        others = self.total - self.count
        return 1 - upper_bound(others, self.total, ALPHA / 2), upper_bound(self.count, self.total, ALPHA / 2)

    def as_json(self) -> dict[str, Any]:
        return {"count": self.count, "total": self.total, "rate": self.share, "interval": list(self.interval)}

    def __str__(self) -> str:
        if self.share is None:
            return "unknown (0 of 0)"
        low, high = map(percent, self.interval)
        return f"{percent(self.share)} ({self.count:,} of {self.total:,}; 95% interval {low} to {high})"


class Agreement(msgspec.Struct, frozen=True):
    """How a verifier's verdicts compare with labels. An unclear verdict accepts nothing."""

    false_accept: Rate = Rate()  # of the responses labelled wrong
    false_reject: Rate = Rate()  # of the responses labelled right
    unclear_wrong: int = 0
    unclear_right: int = 0

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool | None]]) -> "Agreement":
        """Each pair is a label and a verdict. True accepts, and a verdict of None is unclear."""
        seen = Counter(pairs)
        wrong, right = (sum(n for (label, _), n in seen.items() if label is side) for side in (False, True))
        false_accept, false_reject = Rate(seen[False, True], wrong), Rate(right - seen[True, True], right)
        return cls(false_accept, false_reject, seen[False, None], seen[True, None])

    @property
    def unclear(self) -> int:
        return self.unclear_wrong + self.unclear_right

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa. None when chance alone would agree on everything."""
        wrong, right = self.false_accept.total, self.false_reject.total
        accepted = self.false_accept.count + right - self.false_reject.count
        by_chance = right * (wrong + right - accepted) + wrong * accepted  # disagreements, times the total
        disagreed = self.false_accept.count + self.false_reject.count
        return 1 - disagreed * (wrong + right) / by_chance if by_chance else None

    def as_json(self) -> dict[str, Any]:
        rates = {"false_accept": self.false_accept.as_json(), "false_reject": self.false_reject.as_json()}
        return rates | {"kappa": self.kappa, "unclear": self.unclear}

    def __str__(self) -> str:
        kappa = "undefined" if self.kappa is None else f"{self.kappa:.2f}"
        unclear = f", unclear verdicts {self.unclear:,}" if self.unclear else ""
        return (
            f"false-accept rate {self.false_accept}, false-reject rate {self.false_reject}, "
            f"kappa {kappa}{unclear}"
        )
