"""Shrinking a generated case with Hypothesis, by making the generator's random choices simpler.

The generator runs in a worker, perhaps in a Python that has no Hypothesis, so only the choices travel.
Hypothesis's public `find` cannot start from a given example, and would lose a rare one, so its engine is used.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random
from typing import Any

from sealane.base.canonical import exact
from sealane.model.replies import Failure
from sealane.workers.pool import Pool

_NEAR_STARTS = 12
_FEW, _OPTIONAL_CHOICES = 32, 4


@dataclass(frozen=True)
class Origin:
    """Where a case came from: its place among all that the generator yielded, and the choices made for it."""

    place: int
    choices: list[int]


class StopShrinking(BaseException):
    """Raised by the test of a candidate, to end the search."""


@dataclass(frozen=True)
class Shrinker:
    """`charge` is told how many cases each run of the generator makes, and may raise StopShrinking."""

    pool: Pool  # runs `entries.generator`
    target: str
    seed: int
    charge: Callable[[int], None]

    def shrink(self, given: Any, origin: Origin, fails: Callable[[Any], bool]) -> None:
        """Offer `fails` ever simpler rows, in place of the one whose input is `given`."""
        with contextlib.suppress(StopShrinking):
            if origin.choices and (skip := self._start(given, origin)) is not None:
                self._search(skip, origin.choices, fails)

    def _start(self, given: Any, origin: Origin) -> int | None:
        """After how few cases the same choices give the same input. A generator may keep state between cases."""
        for skip in (*range(min(origin.place, _NEAR_STARTS)), origin.place):
            _, row = self._replay(skip, origin.choices)
            if isinstance(row, dict) and "input" in row and exact(row["input"], given):
                return skip
        return None

    def _replay(self, skip: int, choices: list[int]) -> tuple[list[list[Any]], Any]:
        self.charge(skip + 1)
        (result,) = self.pool.map([(("replay", self.target, self.seed, skip, choices), {})])
        if isinstance(result, Failure) and result.kind != "error":
            raise StopShrinking
        return ([], None) if isinstance(result, Failure) else (result[0], result[1])

    def _search(self, skip: int, choices: list[int], fails: Callable[[Any], bool]) -> None:
        from hypothesis import HealthCheck, Verbosity, settings
        from hypothesis.internal.conjecture.data import Status
        from hypothesis.internal.conjecture.engine import ConjectureRunner, RunIsComplete
        from hypothesis.internal.escalation import InterestingOrigin

        def test(data: Any) -> None:
            if (row := self._draw(data, skip)) is not None and fails(row):
                data.mark_interesting(InterestingOrigin.from_exception(AssertionError()))

        quiet = settings(
            database=None, deadline=None, suppress_health_check=list(HealthCheck), verbosity=Verbosity.quiet
        )
        runner = ConjectureRunner(test, settings=quiet, random=Random(self.seed), ignore_limits=True)

        def is_failing(data: Any) -> bool:
            return bool(data.status == Status.INTERESTING)

        def first_failing(starts: Iterable[list[int]]) -> Any:
            return next(filter(is_failing, map(runner.cached_test_function, starts)), None)

        with contextlib.suppress(RunIsComplete):
            found = first_failing([choices])
            while found:
                # A short case soon takes the form of one that is already shrunk, which ends the search.
                while len(found.choices) <= _FEW and (less := first_failing(self._shorter(skip, found))):
                    found = less
                found = runner.shrink(found, is_failing)
                found = first_failing(chain(self._shorter(skip, found), _smaller(found.choices)))

    def _shorter(self, skip: int, data: Any) -> Iterator[list[int]]:
        """Hypothesis never raises a choice, though `if rng.random() < 0.3` leaves its part out only for a high one."""
        choices = list(data.choices)
        for at, (bound, _) in enumerate(self._replay(skip, choices)[0]):
            for rest in range(at + 2, min(at + 1 + _OPTIONAL_CHOICES, len(choices)) + 1):
                yield [*choices[:at], bound - 1, *choices[rest:]]

    def _draw(self, data: Any, skip: int) -> Any:
        """The row for Hypothesis's choices. Those that it is likely to give are sent ahead, to save round trips."""
        likely = [choice if type(choice) is int else 0 for choice in data.prefix or ()]
        drawn: list[int] = []
        while True:
            made, row = self._replay(skip, drawn + likely[len(drawn) :])
            for bound, used in made[len(drawn) :]:
                drawn.append(data.draw_integer(0, bound - 1))
                if drawn[-1] != used:
                    break
            else:
                return row


def _smaller(choices: Sequence[Any]) -> Iterator[list[int]]:
    """Hypothesis searches by halves, and so stops at 100 where a fault of digits or remainders also shows at 10."""
    for at, value in enumerate(choices):
        for smaller in (*range(1, 10), value // 10) if value >= 10 else ():
            yield [*choices[:at], smaller, *choices[at + 1 :]]
