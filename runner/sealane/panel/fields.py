"""Checks of single values. Each returns the value in its one spelling, so that equal inputs hash alike."""

import math
import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from sealane.errors import InputError
from sealane.text import brief

FORMAT = 1

_SEPARATORS = re.compile(r"[\s_\-\u2010-\u2015\u2212]+")
# "model 1 11" and "model 11 1" are different names, so a gap between digits stays.
_LOOSE_GAP = re.compile(r"(?<!\d) | (?!\d)")


def settle(frozen: object, **values: object) -> None:
    """Replace the fields of a frozen dataclass with their checked forms."""
    for field, value in values.items():
        object.__setattr__(frozen, field, value)


def comparable(spelling: str) -> str:
    """A source's name without what people vary: case, spacing, hyphens and invisible characters."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", spelling).casefold())
    visible = "".join(
        char for char in folded if char.isspace() or unicodedata.category(char) not in ("Cf", "Cc")
    )
    return _LOOSE_GAP.sub("", _SEPARATORS.sub(" ", visible))


def text(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{field} must be text, not {brief(value)}")
    if any(unicodedata.category(char) == "Cs" for char in value):
        raise InputError(f"{field} is not valid Unicode: {brief(value)}")
    return value


def name(value: object, field: str) -> str:
    checked = text(value, field)
    if not comparable(checked):
        raise InputError(f"{field} must not be blank")
    return checked


def items(value: object, field: str) -> tuple[Any, ...]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{field} must be a list, not {brief(value)}")
    return tuple(value)


def names(value: object, field: str) -> tuple[str, ...]:
    return tuple(sorted({name(item, f"each of {field}") for item in items(value, field)}))


def number(value: object, field: str, most: float = math.inf) -> float:
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        try:
            converted = float(value)
        except (OverflowError, ValueError):
            converted = math.nan
        if math.isfinite(converted) and 0 <= converted <= most:
            return abs(converted)  # -0.0 has a spelling of its own
    span = "of 0 or more" if most == math.inf else f"from 0 to {most:g}"
    raise InputError(f"{field} must be a number {span}, not {brief(value)}")


def count(value: object, field: str) -> int:
    converted = number(value, field)
    if not converted.is_integer():
        raise InputError(f"{field} must be a whole number, not {brief(value)}")
    return int(converted)


def refuse_repeated_ids(ids: Iterable[str]) -> None:
    seen: set[str] = set()
    for verifier_id in ids:
        plain = " ".join(verifier_id.casefold().split())
        if plain in seen:
            raise InputError(f"duplicate verifier_id {brief(verifier_id)}. Give each verifier its own id.")
        seen.add(plain)
