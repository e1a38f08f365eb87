"""JSON paths at work: filling `{input}` into a request, and picking the parts of a reply out of a document.

A template is read once, so nothing inside an input is ever taken for a placeholder. Other braces are plain text.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from msgspec import UNSET

from sealane.base.text import brief, truth_of
from sealane.model.remote_schema import ReplyFields
from sealane.model.replies import Failure
from sealane.tables.table import descend, path_steps

# Such as [type=text], and perhaps an index among the items that it picks.
_FILTER = re.compile(r"""\[ *([\w.-]+) *==? *["']?([^\]]*?)["']? *\](?:\[(-?[0-9]{1,9})\])?""")


class Unfillable(ValueError):
    """A template or a path asks for something that the value does not have."""


def value_at(document: Any, path: str) -> Any:
    """The value at "a.b.0", "a.b[0]" or "a[type=text].b", or UNSET. "." is the whole, and a key may hold dots.

    Raises Unfillable where a field picks several items, since the first may be a draft or a part.
    """
    if path == ".":
        return document
    if isinstance(document, dict) and path in document:
        return document[path]
    found = _FILTER.search(path)
    steps = path_steps(path[: found.start() if found else None].removeprefix("$."))
    value = descend(document, [step for step in steps if step])
    if not found:
        return value
    field, wanted, index = found.groups()
    items = [
        item
        for item in (value if isinstance(value, list) else ())
        if (mark := value_at(item, field)) is not UNSET and as_text(mark) == wanted
    ]
    if len(items) > 1 and index is None:
        raise Unfillable(f"{found[0]} picks {len(items)} items. Choose one, such as the last: {found[0]}[-1]")
    return value_at(descend(items, [index or "0"]), path[found.end() :] or ".")


def pick_reply(document: Any, fields: ReplyFields, *, own_form: bool = False) -> Any:
    """The reply in the form that any decider returns, or a Failure.

    With `own_form` the document has that form already, and the paths only add to it.
    """
    try:
        return _pick_reply(document, fields, own_form)
    except Unfillable as error:
        return Failure(str(error))


def _pick_reply(document: Any, fields: ReplyFields, own_form: bool) -> Any:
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
    if value is UNSET or value is None or not str(value).strip():
        return False
    return value if (truth := truth_of(value)) is None else truth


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


def placeholder_pattern(*names: str) -> re.Pattern[str]:
    path = rf"(?:{'|'.join(names)})(?:\.[\w-]+|\[\d+\])*"
    # Doubled braces are how many other tools write a placeholder.
    return re.compile(rf"\{{\{{ *({path}) *\}}\}}|\{{({path})\}}")


PLACEHOLDER = placeholder_pattern("input", "config")
VARIABLE = re.compile(r"\$\{(?!input\b|config\b)([A-Za-z_]\w*)\}")


def strings_in(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, list | dict):
        for inner in template.values() if isinstance(template, dict) else template:
            yield from strings_in(inner)


def placeholders(template: Any) -> set[str]:
    return {found[1] or found[2] for text in strings_in(template) for found in PLACEHOLDER.finditer(text)}


def uses_input(template: Any) -> bool:
    return any(path.startswith("input") for path in placeholders(template))


def fill_text(template: str, values: dict[str, Any], escape: Callable[[str], str] = str) -> str:
    return PLACEHOLDER.sub(lambda found: escape(as_text(placeholder_value(found, values))), template)


def fill_json(template: Any, values: dict[str, Any]) -> Any:
    """A string that is one placeholder and no more takes the value itself, with its JSON type."""
    if isinstance(template, str):
        whole = PLACEHOLDER.fullmatch(template)
        return placeholder_value(whole, values) if whole else fill_text(template, values)
    if isinstance(template, list):
        return [fill_json(inner, values) for inner in template]
    if isinstance(template, dict):
        return {key: fill_json(inner, values) for key, inner in template.items()}
    return template


def url_quoted(text: str) -> str:
    """A segment of dots alone would climb the URL's path."""
    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")


def placeholder_value(found: re.Match[str], values: dict[str, Any]) -> Any:
    path = found[1] or found[2]
    value = value_at(values, path)
    if value is UNSET:
        raise Unfillable(f"the template has {{{path}}}, and the {path_steps(path)[0]} has no such field")
    return value


def as_text(value: Any) -> str:
    # Sorted, because inputs that differ only in the order of their keys share one recorded reply.
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
