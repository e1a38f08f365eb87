"""The verified_serving lane's decider. It consumes the verdict, defines no rule and repairs no proof."""

from collections.abc import Mapping
from typing import Any

from sealane import verified
from serving.word_problems.ask import follow_up, request_for
from serving.word_problems.explanation import explained
from serving.word_problems.producer import produce
from serving.word_problems.proof import Attempt
from serving.word_problems.wording import decline


def decide(
    text: object, *, verified_serving_enabled: object = False, ask_serving_enabled: object = False
) -> dict[str, Any]:
    """Answer a problem, or a follow-up to a question. Each gate is on only for the boolean true."""
    asking = ask_serving_enabled is True
    attempt = follow_up(text) if asking and isinstance(text, Mapping) else produce(text)
    if asking and (request := request_for(text, attempt)):
        trace = {**attempt.trace, "handle": request.handle}
        return {"decline": attempt.reason, "status": "ask", "served": request.question.text, "trace": trace}
    return serve(attempt, {"verified_serving_enabled": verified_serving_enabled})


def serve(attempt: Attempt, config: object) -> dict[str, Any]:
    result = verified.evaluate_verification(attempt.proof, verified.SERVING_OBLIGATION)
    disclosure = verified.disclosure_for_verification(result)
    if not disclosure.is_verified or attempt.answer is None:
        trace = {**attempt.trace, "failed_obligations": list(result.failed_obligations)}
        return decline(attempt.reason or "unproven", trace, attempt.stops)
    setups = [setup for setup in (attempt.setup, attempt.independent_setup) if setup is not None]
    served = explained(attempt.text, setups, attempt.trace["bound_slots"]["unknowns"], attempt.answer)
    reply = {"answer": attempt.answer, "served": served, "trace": attempt.trace}
    if not verified.verified_serving_enabled(config):
        return reply
    return {**reply, "status": disclosure.state.value, "served": f"[{disclosure.claim}] {reply['served']}"}
