"""The built-in ways to compare an answer with its gold."""

import json
import re
import unicodedata
from collections.abc import Callable, Hashable
from typing import Any

# Commas count only as separators of thousands. "1,5" is no number, since it may mean 1.5.
_DECIMAL = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+"
_NUMBER = re.compile(rf"[-+]?(?:[0-9]+/0*[1-9][0-9]*|(?:{_DECIMAL})(?:[eE][-+]?[0-9]{{1,3}})?)")


def exact_key(value: Any) -> Hashable:
    """Equal for equal JSON values. Python alone would take true for 1."""
    if isinstance(value, bool):
        return ("bool", value)
    if isinstance(value, list):
        return ("list", *map(exact_key, value))
    if isinstance(value, dict):
        return frozenset((key, exact_key(inner)) for key, inner in value.items())
    scalar: Hashable = value
    return scalar


def exact(answer: Any, gold: Any) -> bool:
    if answer != gold:
        return False
    return type(answer) is str or type(answer) is type(gold) is int or exact_key(answer) == exact_key(gold)


def text_key(value: Any) -> Hashable:
    if isinstance(value, list | dict):
        return exact_key(value)
    text = value if isinstance(value, str) else json.dumps(value)
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def number_key(value: Any) -> Hashable:
    """The exact value of a number, or of each in a list. None for anything else."""
    from fractions import Fraction

    if type(value) is int:
        return value
    if isinstance(value, list):
        keys = tuple(map(number_key, value))
        return None if None in keys else keys
    text = repr(value) if isinstance(value, float) else value.strip() if isinstance(value, str) else ""
    text = text.replace("\N{MINUS SIGN}", "-")
    return Fraction(text.replace(",", "")) if len(text) <= 4000 and _NUMBER.fullmatch(text) else None


def set_key(value: Any) -> Hashable:
    return frozenset(map(exact_key, value)) if isinstance(value, list) else None


def _same(key: Callable[[Any], Hashable]) -> Callable[[Any, Any], bool]:
    def same(answer: Any, gold: Any) -> bool:
        wanted = key(gold)
        return wanted is not None and key(answer) == wanted

    return same


KEYS: dict[str, Callable[[Any], Hashable]] = {
    "exact": exact_key,
    "text": text_key,
    "number": number_key,
    "set": set_key,
}
BUILT_IN = {name: exact if name == "exact" else _same(key) for name, key in KEYS.items()}
# These parse free text, so they run in a worker as a lane's own comparator does.
VERIFIERS = {name: f"sealane.verifiers.comparators:{name}" for name in ("exact_answer", "math")}
