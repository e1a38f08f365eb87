"""Builds a verification proof, and the trace that shows it, from two readings of one problem."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from sealane.verified import VerificationProof
from serving.word_problems.convergence import differences
from serving.word_problems.linear import difference, evaluate
from serving.word_problems.notation import number_text
from serving.word_problems.reading import Reading, traced
from serving.word_problems.setup import Constraint, Setup, Unread
from serving.word_problems.signature import TooComplexError, signature
from serving.word_problems.solver import Solution, Unsolved, solve

TRACE_FORMAT = 1
# Reasons that are contradictions in the problem, or that leave it open. Any other is a boundary.
_CONTRADICTIONS = ("inconsistent", "readers_disagree")
_LIMITATIONS = ("underdetermined",)


@dataclass(frozen=True)
class Attempt:
    """What a producer found. Only the verdict on `proof` says whether `answer` may be served."""

    proof: VerificationProof | None
    reason: str | None  # why there is no answer
    trace: dict[str, Any]
    setup: Setup | None = None  # the primary reading
    independent_setup: Setup | None = None
    stops: Sequence[Unread] = ()  # where in the text it stopped, and why

    @property
    def text(self) -> str:
        """The text that the readers read. A follow-up's is the problem together with the reply."""
        source = self.trace["source"]
        return str(source["read_as"] if isinstance(source, dict) else source)

    @property
    def answer(self) -> list[str] | None:
        """It is taken from the slots that the proof digests, so one answer's proof cannot label another."""
        slots, proved = self.trace.get("bound_slots"), self.proof and self.proof.bound_slots_digest
        return list(slots["asked"]) if slots and proved in (None, digest(slots)) else None


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def prove(source: object, primary: Reading, independent: Reading, *, gold_free: bool) -> Attempt:
    """`source` is everything that the user said, as JSON."""
    trace = {"format": TRACE_FORMAT, **traced(primary.result), **traced(independent.result, "independent_")}
    if primary.setup is None or independent.setup is None:
        stops = [read.result for read in (primary, independent) if isinstance(read.result, Unread)]
        return Attempt(None, "not_understood", trace, primary.setup, stops=stops)

    reads = _read_digest(primary.setup), _read_digest(independent.setup)
    outcome = _agreed_solution(primary.setup, independent.setup, reads)
    reason, work = None, {}
    if isinstance(outcome, Unsolved):
        reason = outcome.reason
    else:
        work = _work(primary.setup, outcome)
    work_digests = {part: digest(shown) for part, shown in work.items()}
    proof = VerificationProof(
        source_problem_digest=digest(source),
        primary_reader_lineage=primary.lineage,
        independent_reader_lineage=independent.lineage,
        primary_read_digest=reads[0],
        independent_read_digest=reads[1],
        derivation_digest=work_digests.get("derivation"),
        bound_slots_digest=work_digests.get("bound_slots"),
        back_substitution_digest=work_digests.get("back_substitution"),
        boundary_clear=reason in (None, *_CONTRADICTIONS, *_LIMITATIONS),
        contradiction_clear=reason not in _CONTRADICTIONS,
        limitation=reason if reason in _LIMITATIONS else None,
        gold_free=gold_free,
    )
    trace |= {"source": source, **work, "proof": asdict(proof)}
    causes = outcome.stops if isinstance(outcome, Unsolved) else ()
    return Attempt(proof, reason, trace, primary.setup, independent.setup, causes)


def _read_digest(setup: Setup) -> str | None:
    try:
        return digest(signature(setup))
    except (TooComplexError, KeyError):  # KeyError: it uses a name that it does not declare
        return None


def _agreed_solution(
    primary: Setup, independent: Setup, reads: tuple[str | None, str | None]
) -> Solution | Unsolved:
    if None in reads:
        return Unsolved(
            "not_understood", stops=[Unread("it has too many quantities to compare two readings")]
        )
    # A signature drops the domain of a substituted unknown, so each setup must solve in its own right.
    first, second = solve(primary), solve(independent)
    if reads[0] != reads[1] or _gist(first) != _gist(second):
        return Unsolved("readers_disagree", stops=[_first_difference(primary, independent)])
    if isinstance(first, Unsolved) or isinstance(second, Unsolved):
        return first
    if not (_satisfies(primary, first) and _satisfies(independent, second)):
        return Unsolved("inconsistent")
    if mismatch := next(differences(primary, first.values, independent, second.values), None):
        return Unsolved("readers_disagree", stops=[mismatch])
    # "How many more hens than goats" presumes that there are more. A negative answer says otherwise.
    unsigned = all(unknown.domain in ("count", "amount") for unknown in primary.unknowns)
    if unsigned and any(number.startswith("-") for number in first.answer):
        return Unsolved(
            "negative_quantity", stops=[Unread("it would be below zero", primary.asked[0].source)]
        )
    return first


def _first_difference(primary: Setup, independent: Setup) -> Unread:
    """The first fact whose numbers the other reading has in no fact, or else the question."""
    for ours, theirs in ((primary, independent), (independent, primary)):
        shapes = [_shape(constraint) for constraint in theirs.constraints]
        for constraint in ours.constraints:
            if _shape(constraint) not in shapes:
                return Unread("my two readings of it differ", constraint.source)
    return Unread("my two readings answer it differently", primary.asked[0].source)


def _shape(constraint: Constraint) -> list[Fraction]:
    row = difference(constraint)
    sizes = sorted(abs(number) for number in (*row.terms.values(), row.constant) if number)
    return [size / sizes[0] for size in sizes]


def _gist(outcome: Solution | Unsolved) -> object:
    return outcome.answer if isinstance(outcome, Solution) else outcome.reason


def _satisfies(setup: Setup, solution: Solution) -> bool:
    values = solution.values
    return all(evaluate(c.left, values) == evaluate(c.right, values) for c in setup.constraints)


def _work(setup: Setup, solution: Solution) -> dict[str, Any]:
    values = solution.values
    return {
        "derivation": list(solution.steps),
        "bound_slots": {
            "unknowns": {name: number_text(value) for name, value in values.items()},
            "asked": list(solution.answer),
        },
        "back_substitution": [
            f"{number_text(evaluate(c.left, values))} = {number_text(evaluate(c.right, values))}"
            for c in setup.constraints
        ],
    }
