"""One turn as the lane scores it: the decider's verdict, and what the composer did."""

from typing import Any

from serving.curriculum.composer import curriculum_grounded_surface
from serving.curriculum.decide import decide_curriculum_question
from serving.curriculum.reading import Decline


def answer(question: object, curriculum_serving_enabled: object = False) -> dict[str, Any]:
    result, reading, premises = decide_curriculum_question(question)
    served = curriculum_grounded_surface(question, curriculum_serving_enabled=curriculum_serving_enabled)
    declined = isinstance(result, Decline)
    trace: dict[str, Any] = {
        "verdict": None if declined else result.value,
        "composer_enabled": curriculum_serving_enabled is True,
        "claimed": served is not None,
        "family": "unread",
        "authority_path": ["question_reader"],
    }
    if reading is not None:
        trace["subject"] = reading.subject.name
        trace["family"] = reading.subject.family_of[reading.relation]
        trace["chain_ids"] = [row.chain_id for row in premises]
        trace["authority_path"] += [f"curriculum:{reading.subject.name}", "robdd"]
    reply = {"decline" if declined else "answer": result.value, "trace": trace}
    return reply if served is None else {**reply, "served": served}
