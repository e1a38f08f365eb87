"""The results for one file, and the lines that report them."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from scripts.word_problem_scoring.attempts import READERS, SERVED, Attempt, Attempter
from scripts.word_problem_scoring.problems import Problem

_COLUMNS = ("wrong", "unchecked", "declined", "error")


@dataclass(frozen=True)
class Result:
    problem: Problem
    attempts: Mapping[str, Attempt]

    @property
    def signatures(self) -> list[str]:
        return [attempt.signature for attempt in self.attempts.values() if attempt.signature is not None]

    @property
    def disagreed(self) -> bool:
        return len(set(self.signatures)) > 1

    @property
    def stopped(self) -> bool:
        """A reader alone would have answered wrongly, and the serving path declined."""
        wrong_alone = any(self.attempts[name].outcome == "wrong" for name in READERS)
        return wrong_alone and self.attempts[SERVED].outcome == "declined"

    @property
    def raised(self) -> bool:
        return any(attempt.outcome == "error" for attempt in self.attempts.values())


@dataclass(frozen=True)
class Scores:
    scored: str  # the system under test; any others run only to explain its result
    results: Sequence[Result]
    seconds: Mapping[str, float]

    @property
    def passed(self) -> bool:
        return not any(
            result.raised or result.attempts[self.scored].outcome in ("wrong", "unchecked")
            for result in self.results
        )

    def summary(self) -> Iterator[str]:
        yield f"  {'':<16}{'rows':>6}{'right':>7}{'share':>8}" + "".join(f"{name:>11}" for name in _COLUMNS)
        for name in self.seconds:
            yield _line(name, [result.attempts[name] for result in self.results])
            if self.scored == SERVED:
                for part, unread in (("  read", False), ("  unread", True)):
                    yield _line(part, [r.attempts[name] for r in self.results if r.problem.unread == unread])
        if self.scored == SERVED:
            yield from self._agreement()
        speeds = (f"{name} {len(self.results) / max(took, 1e-9):,.0f}" for name, took in self.seconds.items())
        yield f"  problems a second: {', '.join(speeds)}"

    def listing(self, show: Sequence[str]) -> Iterator[str]:
        """The rows of the kinds asked for, and always those that raised an exception."""
        for result in self.results:
            outcome = result.attempts[self.scored].outcome
            if (
                outcome in show
                or result.raised
                or ("disagreed" in show and result.disagreed)
                or ("stopped" in show and result.stopped)
            ):
                yield f"{result.problem.id}: {result.problem.text}"
                yield f"  expected: {result.problem.expectation()}"
                for name, attempt in result.attempts.items():
                    yield f"  {name} {attempt.outcome}: {attempt.detail}"

    def _agreement(self) -> Iterator[str]:
        both = [result for result in self.results if len(result.signatures) == len(READERS)]
        yield f"  both readers read {len(both)}, and disagreed on {sum(r.disagreed for r in both)}"
        stopped = [result for result in self.results if result.stopped]
        by_disagreement = sum(result.disagreed for result in stopped)
        by_decline = sum(len(result.signatures) < len(READERS) for result in stopped)
        yield (
            f"  wrong answers stopped: {len(stopped)} ({by_disagreement} by disagreement, {by_decline} by "
            f"one reader's decline, {len(stopped) - by_disagreement - by_decline} by another check)"
        )


def score(problems: Sequence[Problem], systems: Mapping[str, Attempter]) -> Scores:
    """The first system is the one under test. It runs first, so that no other has warmed a cache for it."""
    attempts, seconds = {}, {}
    for name, attempt in systems.items():
        started = time.perf_counter()
        attempts[name] = [attempt(problem) for problem in problems]
        seconds[name] = time.perf_counter() - started
    results = [
        Result(problem, {name: attempts[name][index] for name in systems})
        for index, problem in enumerate(problems)
    ]
    return Scores(next(iter(systems)), results, seconds)


def _line(title: str, attempts: Sequence[Attempt]) -> str:
    counts = Counter[str](attempt.outcome for attempt in attempts)
    share = f"{counts['right'] / len(attempts):.1%}" if attempts else "-"
    rest = "".join(f"{counts[column]:>11}" for column in _COLUMNS)
    return f"  {title:<16}{len(attempts):>6}{counts['right']:>7}{share:>8}{rest}"
