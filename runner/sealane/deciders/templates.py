"""Filling `{input}` and `{config.NAME}` into prompts, URLs and request bodies.

A template is read once, so nothing inside an input is ever taken for a placeholder. Other braces are plain text.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from msgspec import UNSET

from sealane.deciders.reply_fields import value_at

_PATH = r"(?:input|config)(?:\.[\w-]+|\[\d+\])*"
# Doubled braces are how many other tools write a placeholder.
PLACEHOLDER = re.compile(rf"\{{\{{ *({_PATH}) *\}}\}}|\{{({_PATH})\}}")
VARIABLE = re.compile(r"\$\{(?!input\b|config\b)([A-Za-z_]\w*)\}")


class Unfillable(ValueError):
    """The template asks for something that this input, or the config, does not have."""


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
    return PLACEHOLDER.sub(lambda found: escape(_as_text(_value(found, values))), template)


def fill_json(template: Any, values: dict[str, Any]) -> Any:
    """A string that is one placeholder and no more takes the value itself, with its JSON type."""
    if isinstance(template, str):
        whole = PLACEHOLDER.fullmatch(template)
        return _value(whole, values) if whole else fill_text(template, values)
    if isinstance(template, list):
        return [fill_json(inner, values) for inner in template]
    if isinstance(template, dict):
        return {key: fill_json(inner, values) for key, inner in template.items()}
    return template


def url_quoted(text: str) -> str:
    """A segment of dots alone would climb the URL's path."""
    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")


def _value(found: re.Match[str], values: dict[str, Any]) -> Any:
    path = found[1] or found[2]
    value = value_at(values, path)
    if value is UNSET:
        owner = "the input" if path.startswith("input") else "the config"
        raise Unfillable(f"the template has {{{path}}}, and {owner} has no such field")
    return value


def _as_text(value: Any) -> str:
    # Sorted, because inputs that differ only in the order of their keys share one recorded reply.
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
