"""Taking a decider's reply out of a JSON document or a row, by the paths that the lane gives."""

import math
import re
from typing import Any

from msgspec import UNSET

from sealane.data.remote_schema import ReplyFields
from sealane.data.replies import Failure
from sealane.tables.columns import descend, path_steps
from sealane.text import brief

_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


def value_at(document: Any, path: str) -> Any:
    """The value at "a.b.0" or "a.b[0]", or UNSET. "." is the whole, and a key may itself hold dots."""
    if path == ".":
        return document
    if isinstance(document, dict) and path in document:
        return document[path]
    return descend(document, [step for step in path_steps(path.removeprefix("$.")) if step])


def pick_reply(document: Any, fields: ReplyFields, *, own_form: bool = False) -> Any:
    """The reply in the form that any decider returns, or a Failure.

    With `own_form` the document has that form already, and the paths only add to it.
    """
    reply = dict(document) if own_form else {}
    answer = reply.pop("answer", UNSET) if own_form else value_at(document, fields.answer or ".")
    stated = reply.pop("decline", None)
    decline = _decline(value_at(document, fields.decline) if fields.decline else stated)
    is_blank = answer is None or (isinstance(answer, str) and not answer.strip())
    if decline and not (fields.decline or is_blank or answer is UNSET):
        return Failure(f"the reply has both an answer and a decline: {brief(document)}")
    if decline:
        reply["decline"] = decline
    elif is_blank or answer is UNSET:
        key = "null" if is_blank else "missing"
        if getattr(fields, key) == "error":
            return Failure(
                f"{brief(fields.answer or 'answer')} is {'null or empty' if is_blank else 'missing'} in "
                f'{brief(document)}. If that means a decline, set {key} = "decline".'
            )
        reply["decline"] = True
    else:
        reply["answer"] = answer
    for key, path in (("confidence", fields.confidence), ("served", fields.served)):
        if not path:
            continue
        value = value_at(document, path)
        value = as_number(value) if key == "confidence" else value
        if value not in (UNSET, None):
            reply[key] = value
        elif "answer" in reply:
            wanted = "number for its confidence" if key == "confidence" else "served text"
            return Failure(f"the reply has no {wanted} at {brief(path)}: {brief(document)}")
    return reply


def _decline(value: Any) -> Any:
    """A reason, True or False. A value of any other kind is left for the contract to refuse."""
    if value is UNSET or value is None:
        return False
    return _FLAGS.get(str(value).strip().lower(), value)


def as_number(value: Any) -> float | None:
    """Tables hold numbers as text."""
    if not isinstance(value, str):
        return value if type(value) in (int, float) else None
    text = value.strip()
    if re.fullmatch(r"0,[0-9]+", text):  # Only a decimal comma can follow a lone zero.
        text = text.replace(",", ".")
    try:
        number = float(text.removesuffix("%").strip() + "e-2") if text.endswith("%") else float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
