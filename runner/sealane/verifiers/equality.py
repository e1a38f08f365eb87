"""Whether one answer, already taken out of its response, is the reference."""

import re
from collections.abc import Callable

from sealane.verifiers.algebra import Unreadable, number
from sealane.verifiers.expressions import read_expression
from sealane.verifiers.notation import decimal_value, split_unit, tidy

Same = Callable[[str, str], bool]

_MAX_CHARACTERS = 3000
_MAX_ITEMS = 50
_MAX_NESTING = 4
_CHOICE = re.compile(
    r"(?i:option |choice )?(?:\(?([A-Za-z])\)?|\(?([A-Z])[).:] (?!.*\b(?:[A-Z]\b|or\b|not\b|[a-z]\)))[^,]+)"
)
_NAMED = re.compile(r"(?:(?:[a-zA-Z]|[a-zA-Z]{4,}|sum)(?:_\{?\w+\}?)? ?)?= ?([^=]+)")
_RELATION = re.compile("([=<>≤≥])")
_REVERSED = str.maketrans("<>≤≥", "><≥≤")
_BRACKETED = re.compile(r"(\\\{|[(\[{])(.*?)(\\\}|[)\]}])")


def same_text(answer: str, reference: str) -> bool:
    """Equal but for case, spacing, typography, a unit on one side, and the spelling of a decimal number."""
    return _same(answer, reference, _same_decimal)


def same_math(answer: str, reference: str) -> bool:
    """As `same_text`, or exactly equal as expressions, equations, tuples, intervals or sets."""
    return _same(answer, reference, _same_object)


def _same(answer: str, reference: str, same_amount: Same) -> bool:
    if max(len(answer), len(reference)) > _MAX_CHARACTERS:
        return answer.split() == reference.split() != []
    answer, reference = tidy(answer), tidy(reference)
    if not answer or not reference:
        return False
    if _folded(answer) == _folded(reference):
        return True
    if (wanted := _letter(reference)) and _letter(answer) == wanted and len(reference) <= 3:
        return True
    if not _RELATION.search(reference):
        answer = _result_of(answer)
    elif same_amount is _same_object and not _RELATION.search(answer):
        reference = _result_of(reference)
    (amount, unit), (wanted, wanted_unit) = split_unit(answer), split_unit(reference)
    if {unit, wanted_unit} == {"percent", ""}:
        share, plain = (amount, wanted) if unit else (wanted, amount)
        if same_amount(f"({share})/100", plain):
            return True
        if (value := decimal_value(plain)) and -1 < value < 1:
            return False  # Here 0.5 is a share, and 0.5% is a hundredth of it.
    if unit and wanted_unit and unit != wanted_unit:
        return False
    return amount == wanted or same_amount(amount, wanted)


def _folded(text: str) -> str:
    """Case matters in a formula, and not in words."""
    text = re.sub(r" ?([^\w\s.]) ?", r"\1", text)
    return text if re.search(r"[\\^=+]", text) else text.casefold().rstrip("!") if text[0].isalpha() else text


def _letter(text: str) -> str:
    found = _CHOICE.fullmatch(text)
    return (found[1] or found[2]).upper() if found else ""


def _result_of(text: str) -> str:
    """The 42 of "x = 42" and of "6 * 7 = 42". Any other equation is more than its right side."""
    if named := _NAMED.fullmatch(text):
        return named[1]
    *steps, result = map(str.strip, text.split("="))
    if steps and _same_object(split_unit(steps[-1])[0], split_unit(result)[0]):
        return result
    return text


def _same_decimal(answer: str, reference: str) -> bool:
    value = decimal_value(answer)
    return value is not None and value == decimal_value(reference)


def _same_object(answer: str, reference: str, nesting: int = 0) -> bool:
    if answer == reference:
        return True
    (shape, items), (wanted_shape, wanted) = _collection(answer), _collection(reference)
    if len(items) == len(wanted) == 1:
        try:
            return _same_statement(items[0], wanted[0])
        except Unreadable:
            return False
    if shape != wanted_shape or not len(items) == len(wanted) <= _MAX_ITEMS or nesting > _MAX_NESTING:
        return False
    if shape != "set":
        return all(_same_object(item, other, nesting + 1) for item, other in zip(items, wanted, strict=True))
    for item in items:
        twin = next((other for other in wanted if _same_object(item, other, nesting + 1)), None)
        if twin is None:
            return False
        wanted.remove(twin)
    return True


def _collection(text: str) -> tuple[str, list[str]]:
    """Its brackets, or "set" where order does not matter, and its items."""
    if (found := _BRACKETED.fullmatch(text)) and len(items := _items(found[2])) > 1:
        return "set" if "{" in found[1] else found[1] + found[3], items
    # With no space after its commas, "1,250" may be a number, so its parts keep their order.
    return "set" if ", " in text else "", _items(text) or [text]


def _items(text: str) -> list[str]:
    """The parts between commas that no bracket encloses. Empty if a bracket closes that never opened."""
    items, start, depth = [], 0, 0
    for index, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return []
        if character == "," and depth == 0:
            items.append(text[start:index].strip())
            start = index + 1
    return [*items, text[start:].strip()]


def _same_statement(answer: str, reference: str) -> bool:
    parts, wanted = _RELATION.split(answer), _RELATION.split(reference)
    if len(parts) != len(wanted):
        return False
    if parts[1::2] != wanted[1::2]:
        parts = [part.translate(_REVERSED) for part in reversed(parts)]
        if parts[1::2] != wanted[1::2]:
            return False
    sides, wanted_sides = (list(map(read_expression, each[::2])) for each in (parts, wanted))
    if all(side.equals(other) for side, other in zip(sides, wanted_sides, strict=True)):
        return True
    if len(sides) != 2:
        return False
    # Two relations say the same when one is a multiple of the other. That needs an unknown in them.
    gap, wanted_gap = sides[0] - sides[1], wanted_sides[0] - wanted_sides[1]
    if wanted_gap.rational is not None or gap.equals(number(0)):
        return False
    factor = (gap / wanted_gap).rational
    return factor is not None and (factor > 0 or parts[1] == "=")
