"""The built-in verifiers as functions: JSON values in, a bool out."""

import json
from decimal import Decimal
from typing import Any

from sealane.verifiers.commitment import amount_in, offered
from sealane.verifiers.equality import Same, same_math, same_text
from sealane.verifiers.marks import marked
from sealane.verifiers.notation import same_currency, straight_quotes, without_emphasis
from sealane.verifiers.thinking import ANY_TAG, without_thinking

MAX_CHARACTERS = 500_000


def exact_answer(answer: Any, gold: Any) -> bool:
    """The answer that the response commits to is the gold, up to typography."""
    return _matches(answer, gold, same_text)


def math(answer: Any, gold: Any) -> bool:
    """The answer that the response commits to is exactly equal to the gold, in any notation."""
    return _matches(answer, gold, same_math)


def contains(answer: Any, gold: Any) -> bool:
    """The gold appears anywhere in the response. This is the example of a verifier that fails the audit."""
    wanted = as_text(gold).strip().casefold()
    return bool(wanted) and wanted in as_text(answer).casefold()


class ExactAnswerVerifier:
    """`exact_answer` as an object: call it, or its `verify`, with a response and a reference."""

    name = "exact_answer"

    def verify(self, response: Any, reference: Any) -> bool:
        return exact_answer(response, reference)

    __call__ = verify


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return format(Decimal(str(value)), "f")
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def final_answer(gold: Any) -> str:
    """A reference may be a worked solution that marks its answer."""
    text = without_thinking(as_text(gold), ANY_TAG) or as_text(gold)
    marks = marked(text)
    return marks[-1].answer(text) if marks else text.strip()


def _matches(answer: Any, gold: Any, same: Same) -> bool:
    if isinstance(answer, list) and isinstance(gold, list):
        pairs = zip(answer, gold, strict=False)
        return len(answer) == len(gold) and all(_item_matches(*pair, same) for pair in pairs)
    if isinstance(answer, dict) and isinstance(gold, dict):
        return answer.keys() == gold.keys() and all(
            _item_matches(answer[key], gold[key], same) for key in gold
        )
    if isinstance(answer, list | dict):
        return False
    response, reference = as_text(answer), final_answer(gold)
    if not reference or len(response) > MAX_CHARACTERS:
        return False
    if response.strip() in (reference, as_text(gold).strip()):
        return True
    reference = straight_quotes(reference)
    reply = without_emphasis(straight_quotes(without_thinking(response, ANY_TAG) or ""), reference)
    answers = dict.fromkeys(offered(reply, reference))
    is_amount = any(map(str.isdecimal, reference))
    return bool(answers) and all(
        (same(each, reference) or (is_amount and same(amount_in(each) or "", reference)))
        and same_currency(f"{each} {currency}", reference)
        for each, currency in answers
    )


def _item_matches(answer: Any, gold: Any, same: Same) -> bool:
    """Inside a structure, null and an empty string are values like any other."""
    return answer == gold if gold in (None, "") else _matches(answer, gold, same)
