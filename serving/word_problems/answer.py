"""The decider of the constraint_oracle lane: the primary reader and the solver, with no second read."""

from typing import Any

from serving.word_problems.explanation import explained
from serving.word_problems.grammar.reader import read
from serving.word_problems.notation import number_text
from serving.word_problems.reading import is_too_long, read_within_limits, traced
from serving.word_problems.setup import Unread
from serving.word_problems.solver import Unsolved, solve
from serving.word_problems.wording import decline


def decide(text: object) -> dict[str, Any]:
    setup = read_within_limits(read, text)
    trace = traced(setup)
    if isinstance(setup, Unread):
        return decline("too_long", trace) if is_too_long(text) else decline("not_understood", trace, [setup])
    solution = solve(setup)
    if isinstance(solution, Unsolved):
        return decline(solution.reason, trace, solution.stops)
    values = {name: number_text(value) for name, value in solution.values.items()}
    return {
        "answer": solution.answer,
        "served": explained(str(text), [setup], values, solution.answer),
        "trace": {**trace, "derivation": list(solution.steps)},
    }
