"""What a count of wrong answers says about the rate behind it."""

import math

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
