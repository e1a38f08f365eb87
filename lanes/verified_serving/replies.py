"""The check of the two readings, the label and the trace of each reply. It loads no reader."""

from typing import Any

from lanes.constraint_oracle.setups import Case, reader_fault, reading_problem
from serving.word_problems.audit import find
from serving.word_problems.replay import ReplayError, replay
from serving.word_problems.wording import as_plain_text

LABEL = "[verified]"


def reply_is_proved(case: Case, reply: dict[str, Any]) -> str | None:
    served = reply.get("served") or ""
    is_verified = reply.get("status") == "verified"
    if served.startswith(LABEL) != is_verified or served.lower().count(LABEL) != is_verified:
        return f"the status is verified exactly when the text starts with {LABEL}"
    answered = reply.get("answer") is not None
    if not answered and reply.get("status") != "ask":
        return reader_fault(reply)
    return (
        reading_problem(case, reply, "setup")
        or reading_problem(case, reply, "independent_setup")
        or (_proof_problem(case, reply) or _hidden_reading(reply) if answered else None)
    )


def _proof_problem(case: Case, reply: dict[str, Any]) -> str | None:
    trace = reply["trace"]
    try:
        replay(trace)
    except ReplayError as error:
        return str(error)
    if trace.get("bound_slots", {}).get("asked") != reply["answer"]:
        return "the answer is not the one that the trace proves"
    if isinstance(case["input"], str) and trace["source"] != case["input"]:
        return "the trace proves another problem"
    return None


def _hidden_reading(reply: dict[str, Any]) -> str | None:
    """What the served text leaves out of the answer, the primary reading and both readings' assumptions."""
    words, independent = (reply["trace"].get(key) for key in ("words", "independent_words"))
    if words is None or independent is None:
        return "the trace does not hold the words of both readings"
    groups = [
        reply["answer"],
        *words["unknowns"].values(),
        *words["constraints"],
        *([asked["label"], asked["source"]] for asked in words["asked"]),
        *(assumption["phrases"] for assumption in words["assumptions"] + independent["assumptions"]),
    ]
    served = reply.get("served") or ""
    hidden = [part for group in groups for part in group if not find(as_plain_text(part), served)]
    return f"the served text does not show {hidden[0]!r}" if hidden else None
