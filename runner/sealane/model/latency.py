"""How long a decider's calls took. It is shown, and never hashed."""

import bisect
import itertools
import math
from collections import Counter

from sealane.base.documents import StrictStruct


class Latency(StrictStruct, frozen=True):
    """Seconds a call."""

    median: float
    p95: float
    calls: int


class Latencies:
    """A histogram of seconds, to three significant digits, so that its size does not grow with the cases."""

    def __init__(self) -> None:
        self._counts = Counter[float]()

    def add(self, seconds: float, calls: int = 1) -> None:
        self._counts[float(f"{seconds:.3g}")] += calls

    def summary(self) -> Latency | None:
        """Percentiles by nearest rank. None when no call was timed."""
        if not (calls := self._counts.total()):
            return None
        values = sorted(self._counts)
        ranks = list(itertools.accumulate(self._counts[value] for value in values))
        median, p95 = (values[bisect.bisect_left(ranks, math.ceil(calls * p / 100))] for p in (50, 95))
        return Latency(median, p95, calls)
