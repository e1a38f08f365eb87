"""The decider of the constraint_oracle lane: the primary reader and the solver, with no second read."""

from typing import Any

from serving.word_problems.grammar.reader import read
from serving.word_problems.notation import to_json
from serving.word_problems.reading import cited_facts, is_too_long, read_within_limits
from serving.word_problems.setup import Unread
from serving.word_problems.solver import Unsolved, solve
from serving.word_problems.wording import answer_text, decline


def decide(text: object) -> dict[str, Any]:
    setup = read_within_limits(read, text)
    if isinstance(setup, Unread):
        return decline("too_long" if is_too_long(text) else "not_understood", {"unread": setup.detail})
    trace = {"family": setup.family, "setup": to_json(setup), "facts": cited_facts(setup)}
    solution = solve(setup)
    if isinstance(solution, Unsolved):
        return decline(solution.reason, trace)
    return {
        "answer": solution.answer,
        "served": answer_text(solution.answer),
        "trace": {**trace, "derivation": list(solution.steps)},
    }
