"""Attempts that must never be served with the label. Each is one step away from a valid one."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

from sealane.verified import SERVING_OBLIGATION, evaluate_verification
from serving.word_problems.notation import from_json
from serving.word_problems.proof import Attempt, digest, prove
from serving.word_problems.reading import Reading
from serving.word_problems.signature import signature

PROBLEM = "A farm has chickens and cows. There are 20 heads and 58 legs. How many chickens are there?"
_HEADS, _LEGS = "chickens + cows = 20", "2*chickens + 4*cows = 58"


@dataclass(frozen=True)
class Poison:
    attempt: Attempt
    stopped_by: str | None = None  # the one obligation that stops it, if one alone does


def _setup(constraints: tuple[str, ...], asked: str) -> dict[str, Any]:
    animals = {name: {"unit": "animal", "domain": "count"} for name in ("chickens", "cows")}
    return {"unknowns": animals, "constraints": [*constraints], "asked": [asked]}


def _reading(
    lineage: str, constraints: tuple[str, ...] = (_HEADS, _LEGS), asked: str = "chickens"
) -> Reading:
    return Reading(lineage, from_json(_setup(constraints, asked)))


def _tied(lineage: str, *phrases: str) -> Reading:
    """The right equations, with these words for the chickens and the cows."""
    setup = from_json(_setup((_HEADS, _LEGS), "chickens"))
    tied = (replace(u, phrases=(phrase,)) for u, phrase in zip(setup.unknowns, phrases, strict=True))
    return Reading(lineage, replace(setup, unknowns=tuple(tied)))


def _agreed(*constraints: str) -> Attempt:
    return prove(PROBLEM, _reading("one", constraints), _reading("another", constraints), gold_free=True)


def valid_attempt() -> Attempt:
    return _agreed(_HEADS, _LEGS)


def _edited(attempt: Attempt | None = None, **changes: Any) -> Attempt:
    attempt = attempt or valid_attempt()
    return replace(attempt, proof=attempt.proof and replace(attempt.proof, **changes))


def poisons() -> dict[str, Poison]:
    right, misread = _reading("another"), _reading("one", asked="cows")
    right_digest = right.setup and digest(signature(right.setup))
    solved_misread = prove(PROBLEM, misread, replace(misread, lineage="another"), gold_free=True)
    missing = {
        "source_problem_digest": "requires_source_problem",
        "primary_reader_lineage": "requires_independent_readers",
        "independent_reader_lineage": "requires_independent_readers",
        "primary_read_digest": "requires_convergent_reads",
        "independent_read_digest": "requires_convergent_reads",
        "derivation_digest": "requires_derivation",
        "bound_slots_digest": "requires_bound_slots",
        "back_substitution_digest": "requires_back_substitution",
    }
    return {
        "a wrong read": Poison(prove(PROBLEM, misread, right, gold_free=True)),
        "a wrong read, faithfully solved": Poison(
            _edited(solved_misread, independent_read_digest=right_digest), "requires_convergent_reads"
        ),
        "another answer under a valid proof": Poison(replace(valid_attempt(), trace=solved_misread.trace)),
        "a wrong read with the right answer": Poison(
            prove(PROBLEM, _reading("one", (_HEADS, "chickens - cows = 2")), right, gold_free=True)
        ),
        "one shape, tied to other words": Poison(
            prove(
                PROBLEM,
                _tied("one", "chickens", "cows"),
                _tied("another", "cows", "chickens"),
                gold_free=True,
            )
        ),
        "the same reader twice": Poison(
            prove(PROBLEM, misread, misread, gold_free=True), "requires_independent_readers"
        ),
        "two solvers over one read": Poison(
            _edited(independent_reader_lineage="a second solver", independent_read_digest=None),
            "requires_convergent_reads",
        ),
        "a gold-matching answer with no proof": Poison(replace(valid_attempt(), proof=None)),
        "no refusal but no proof": Poison(Attempt(proof=None, reason=None, trace={})),
        **{f"no {field}": Poison(_edited(**{field: None}), stop) for field, stop in missing.items()},
        "a fired boundary": Poison(_edited(boundary_clear=False), "requires_boundary_clear"),
        "a contradiction": Poison(_edited(contradiction_clear=False), "requires_contradiction_clear"),
        "an open limitation": Poison(_edited(limitation="underdetermined"), "requires_no_limitation"),
        "an agreed half of a cow": Poison(_agreed(_HEADS, "2*chickens + 4*cows = 57")),
        "agreed facts that conflict": Poison(_agreed(_HEADS, _LEGS, "chickens + cows = 21")),
        "an agreed missing fact": Poison(_agreed(_LEGS)),
        "a gold-backed proof": Poison(
            prove(PROBLEM, _reading("one"), _reading("gold-setup"), gold_free=False), "requires_gold_free"
        ),
    }


def each_obligation_matters(split: str, cases: list[object]) -> Iterator[str]:
    fixtures = poisons().values()
    for name in (field.name for field in fields(SERVING_OBLIGATION)):
        relaxed = replace(SERVING_OBLIGATION, **{name: False})
        proofs = [poison.attempt.proof for poison in fixtures if poison.stopped_by == name]
        if not proofs or any(evaluate_verification(proof, relaxed).failed_obligations for proof in proofs):
            yield f"relaxing {name} does not let its poison through"
