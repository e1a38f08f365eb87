"""The composer: which turns of a conversation the curriculum takes, and what it says in them."""

from serving.curriculum.decide import Decision, decide_curriculum_question
from serving.curriculum.reading import Decline, read_question
from serving.curriculum.subjects import Curricula, served_curricula
from serving.robdd import Entailment

_PASSED_THROUGH = (Decline.OUT_OF_BAND, Decline.UNTAUGHT_VOCABULARY)


def is_curriculum_question(text: object, curricula: Curricula | None = None) -> bool:
    """The text parses, and a served subject teaches its terms."""
    return read_question(text, curricula or served_curricula()) not in _PASSED_THROUGH


def curriculum_grounded_surface(
    text: object, curricula: Curricula | None = None, *, curriculum_serving_enabled: object = False
) -> str | None:
    """The reply, or None to leave the turn to whatever else serves the conversation."""
    if curriculum_serving_enabled is not True or not is_curriculum_question(text, curricula):
        return None
    return _reply(decide_curriculum_question(text, curricula))


def _reply(decision: Decision) -> str:
    result, reading, premises = decision
    if reading is None:
        if result is Decline.AMBIGUOUS_READING:
            return "My curricula allow more than one reading of that question, so I will not pick an answer."
        return "I am taught those terms but not that relation, so I cannot say either way."
    curriculum = f"The {reading.subject.name} curriculum"
    if not premises:
        question = f"Does {reading.left} {reading.relation} {reading.right}?"
        return f'{curriculum} does not settle "{question}", so I cannot say either way.'
    statement = f'"{reading.left} {premises[0].connective} {reading.right}"'
    sources = ", ".join(row.chain_id for row in premises)
    if result is Entailment.ENTAILED:
        return f"Yes. {curriculum} teaches {statement} ({sources})."
    if result is Entailment.REFUTED:
        return f"No. {curriculum} teaches that {statement} is false ({sources})."
    return f"{curriculum} both teaches and denies {statement} ({sources}), so I cannot answer."
