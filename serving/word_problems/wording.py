"""The text that a user sees for an answer or a decline."""

from collections.abc import Sequence
from typing import Any

from serving.word_problems.reading import MAX_TEXT_LENGTH

_DECLINES = {
    "too_long": f"I only read problems of up to {MAX_TEXT_LENGTH:,} characters.",
    "not_understood": "I could not follow every part of this problem, so I will not answer it.",
    "readers_disagree": "This problem can be read in more than one way, so I will not answer it.",
    "inconsistent": "The facts in this problem cannot all be true.",
    "underdetermined": "This problem does not give enough facts to settle the answer.",
    "negative_quantity": "These facts would make a quantity less than zero.",
    "fractional_count": "These facts would make a fraction of something that must be whole.",
    "unproven": "I could not confirm an answer to this problem.",
    "invalid_handle": "This is not a reply to a question that I asked. Please send the problem again.",
}


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def answer_text(answer: Sequence[str]) -> str:
    return f"The {'answers are' if len(answer) > 1 else 'answer is'} {listed(answer)}."


def decline(reason: str, trace: dict[str, Any]) -> dict[str, Any]:
    return {"decline": reason, "served": _DECLINES[reason], "trace": trace}
