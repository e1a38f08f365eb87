"""Putting a problem to one reader or to the serving path.

Each is imported only when it is asked for, so that one reader can be scored without loading the other.
"""

import pkgutil
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

from scripts.word_problem_scoring.problems import Outcome, Problem
from sealane.base.errors import SealaneError
from serving.word_problems.setup import Unread

READERS = ("grammar", "aligner")
SERVED = "verified"


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    detail: str  # the answer, the reason for declining, or the exception
    signature: str | None = None  # of a reader's setup, when it gave one


Attempter: TypeAlias = Callable[[Problem], Attempt]


def reader_alone(name: str) -> Attempter:
    read = _load(f"serving.word_problems.{name}.reader:read")
    solve = _load("serving.word_problems.solver:solve")
    unsolved = _load("serving.word_problems.solver:Unsolved")
    signature = _load("serving.word_problems.signature:signature")

    def attempt(problem: Problem) -> Attempt:
        setup = read(problem.text)
        if isinstance(setup, Unread):
            return Attempt("declined", setup.detail)
        solution = solve(setup)
        if isinstance(solution, unsolved):
            return Attempt("declined", f"read, but {solution.reason}", signature(setup))
        return _judged(problem, solution.answer, signature(setup))

    return _reporting_exceptions(attempt)


def serving_path() -> Attempter:
    decide = _load("serving.verify:decide")

    def attempt(problem: Problem) -> Attempt:
        reply = decide(problem.text, verified_serving_enabled=True)
        if reply is None or "answer" not in reply:
            return Attempt("declined", str(reply["decline"]) if reply else "no reason given")
        if reply.get("status") != "verified":
            return Attempt("error", f"answered {reply['answer']} without the status 'verified'")
        return _judged(problem, reply["answer"])

    return _reporting_exceptions(attempt)


def _judged(problem: Problem, answer: list[str], signature: str | None = None) -> Attempt:
    if not isinstance(answer, list) or not all(isinstance(value, str) for value in answer):
        return Attempt("error", f"the answer {answer!r} is not a list of strings")
    return Attempt(problem.judge([Fraction(value) for value in answer]), f"[{', '.join(answer)}]", signature)


def _reporting_exceptions(attempt: Attempter) -> Attempter:
    def guarded(problem: Problem) -> Attempt:
        try:
            return attempt(problem)
        except Exception as error:
            return Attempt("error", _described(error))

    return guarded


def _load(target: str) -> Any:
    try:
        return pkgutil.resolve_name(target)
    except Exception as error:
        raise SealaneError(f"cannot load {target}: {_described(error)}") from None


def _described(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}:{frame.lineno})"
