"""The decider: what the ratified rows say about one question."""

from collections.abc import Sequence
from typing import NamedTuple

from serving.curriculum.reading import Decline, Reading, read_question
from serving.curriculum.rows import Row
from serving.curriculum.subjects import Curricula, served_curricula
from serving.robdd import Entailment, entailment, fact


class Decision(NamedTuple):
    result: Entailment | Decline
    reading: Reading | None = None
    premises: Sequence[Row] = ()


def decide_curriculum_question(question: object, curricula: Curricula | None = None) -> Decision:
    """Raises DataError while any curriculum is malformed."""
    reading = read_question(question, curricula or served_curricula())
    if isinstance(reading, Decline):
        return Decision(reading)
    # Each edge is an atom of its own and no rule links two atoms. So chains do not compose, connectives do
    # not stand in for each other, and only the rows about this very edge need to be compiled.
    edge = f"{reading.left} {reading.relation} {reading.right}"
    rows = reading.subject.rows_bearing_on(reading.left, reading.relation, reading.right)
    verdict = entailment({fact(edge, not row.negated) for row in rows}, edge)
    if verdict is Entailment.INCONSISTENT:
        return Decision(Decline.CONTRADICTORY_CURRICULUM, reading, rows)
    return Decision(verdict, reading, rows)
