"""Whether one answer, already taken out of its response, is the reference."""

import re
from collections.abc import Callable

from sealane.verifiers.algebra import Unreadable, number
from sealane.verifiers.expressions import read_expression
from sealane.verifiers.notation import decimal_value, split_unit, tidy
from sealane.verifiers.structures import collection, intervals, matrix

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
_AND = re.compile(",? (?:and|&) ")
_WORD = re.compile(r"(?<![\\a-zA-Z])[a-zA-Z]{2}|&")
_LETTERS = re.compile(r"(?i:options |choices )?(\(?[A-J]\)?(?:(?:,? (?:and|&) | ?[,;] ?)\(?[A-J]\)?)+)")


def same_text(answer: str, reference: str) -> bool:
    """Equal but for case, spacing, typography, a unit on one side, and the spelling of a decimal number."""
    return _same(answer, reference, _same_decimal)


def same_math(answer: str, reference: str) -> bool:
    """As `same_text`, or exactly equal as expressions, equations, tuples, sets, or intervals and inequalities."""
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
    if _same_letters(answer, reference):
        return True
    if (rows := matrix(_result_of(answer))) and (wanted_rows := matrix(reference)):
        return _same_matrix(rows, wanted_rows, same_amount)
    if same_amount is _same_object and _same_intervals(answer, reference):
        return True
    if (
        ", " in reference and _AND.search(answer) and not _WORD.search(reference)
    ):  # "Paris, France" is no list.
        return _same(_AND.sub(", ", answer), reference, same_amount)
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


def _same_letters(answer: str, reference: str) -> bool:
    """Several choices. A list may be a ranking, so only "C and A" is free in its order."""
    if not (found := _LETTERS.fullmatch(answer)):
        return False
    letters = re.findall("[A-J]", found[1])
    if _AND.search(answer) and len(letters) == 2 and sorted(letters) == re.findall("[A-J]", reference):
        letters.sort()
    if listed := _LETTERS.fullmatch(reference):
        return letters == re.findall("[A-J]", listed[1])
    return "".join(letters) == reference == "".join(sorted(set(reference)))


def _same_matrix(rows: list[list[str]], wanted: list[list[str]], same_amount: Same) -> bool:
    if list(map(len, rows)) != list(map(len, wanted)):
        return False
    cells = (
        pair for pair_of_rows in zip(rows, wanted, strict=True) for pair in zip(*pair_of_rows, strict=True)
    )
    return all(cell == other or same_amount(cell, other) for cell, other in cells)


def _same_intervals(answer: str, reference: str) -> bool:
    ours, theirs = intervals(answer), intervals(reference)
    if (
        not (ours and theirs)
        or len(ours[0] | theirs[0]) > 1
        or not len(ours[1]) == len(theirs[1]) <= _MAX_NESTING
    ):
        return False
    same = [
        [one.brackets == other.brackets and all(map(_same_object, one[1:], other[1:])) for other in theirs[1]]
        for one in ours[1]
    ]
    return all(map(any, same)) and all(map(any, zip(*same, strict=True)))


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
    (shape, items), (wanted_shape, wanted) = collection(answer), collection(reference)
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
