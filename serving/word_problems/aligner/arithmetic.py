"""Plain arithmetic: one expression over bare numbers, in symbols or in words."""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from operator import add, mul, sub, truediv

from serving.word_problems.aligner.numerals import FIGURES, Numerals
from serving.word_problems.aligner.tokens import Decline, require
from serving.word_problems.setup import Asked, Constraint, Linear, Setup, Unknown

_Item = Fraction | str
_TEXT = re.compile(
    r"(?P<asks>(?:what is|what['’]s|how much is|calculate|compute|evaluate|find)\b:? ?)?"
    r"(?P<sum>.+?) ?(?:= ?\?|[?.=])?",
    re.IGNORECASE,
)
_CUE = re.compile(
    r"multiplied by|divided by|(?:%|percent) of|more than|less than|the (?:sum|product|quotient) of"
    r"|the difference (?:of|between)|plus|minus|times|twice|of|and|[-+*/×÷x()]"
)
_SIGNS = {"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/"}
_SIGNS |= {"×": "*", "x": "*", "÷": "/"}
_OPERATIONS: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": truediv,
}
_OPERATIONS |= {"of": mul, "more than": add, "less than": lambda a, b: b - a}
_PAIRS = {"sum": "+", "product": "*", "quotient": "/", "difference": "-"}
_MOST_ITEMS, _MOST_WORDED_ITEMS = 100, 11
_UNCLEAR = "the arithmetic can be read in more than one way"


def _items(expression: str, *, is_worded: bool) -> list[_Item] | None:
    """The numbers and the cues, or None if there is anything else. Beside words, a fraction is one number."""
    figures = FIGURES if is_worded else FIGURES.partition("|")[2]
    words = re.findall(rf"{figures}|[a-z]+|\S", re.sub("(?<=[a-z])-(?=[a-z])", " ", expression))
    numerals = Numerals(words)
    items: list[_Item] = []
    at = 0
    while at < len(words):
        phrases = (" ".join(words[at : at + size]) for size in (3, 2, 1))
        if cue := next(filter(_CUE.fullmatch, phrases), "") or ("-" if words[at] == "negative" else ""):
            items.append(cue)
            at += cue.count(" ") + 1
        elif (number := numerals.read(at)) and number[2] != "multiple":
            # Only a fraction is taken "of" a number, and "half more than" may add a half or half as much again.
            if numerals.word(number[1]) in (("more", "less") if number[2] == "fraction" else ("of",)):
                return None
            items.append(number[0])
            at = number[1]
        else:
            return None
    return items


def _signed(items: Sequence[_Item]) -> list[_Item]:
    """Joins each minus sign that follows no number with the number after it."""
    result: list[_Item] = []
    for item in items:
        is_sign = result[-1:] == ["-"] and (
            len(result) < 2 or (isinstance(result[-2], str) and result[-2] != ")")
        )
        if is_sign and isinstance(item, Fraction):
            result[-1] = -item
        else:
            result.append(item)
    return result


def _algebraic(items: list[_Item], signs: str = "+-") -> Fraction:
    """Takes a sum, or with the signs "*/" a product, off the front of the items."""
    value = _algebraic(items, "*/") if signs == "+-" else _operand(items)
    while items and items[0] in tuple(signs):
        operation = _OPERATIONS[str(items.pop(0))]
        value = operation(value, _algebraic(items, "*/") if signs == "+-" else _operand(items))
    return value


def _operand(items: list[_Item]) -> Fraction:
    item = items.pop(0) if items else ""
    if isinstance(item, Fraction):
        return item
    require(item == "(" or (item == "-" and items[:1] == ["("]), "a number is missing from the arithmetic")
    if item == "-":
        return -_operand(items)
    value = _algebraic(items)
    require(items and items.pop(0) == ")", "a bracket is not closed")
    return value


def _groupings(items: Sequence[_Item]) -> Iterator[Fraction]:
    """The value of every way in which the words can be grouped."""
    first = items[0] if items else ""
    if isinstance(first, Fraction) and len(items) == 1:
        yield first
    elif first == "twice":
        yield from (2 * value for value in _groupings(items[1:]))
    elif first == "(" and items[-1] == ")":
        yield from _groupings(items[1:-1])
    elif str(first).startswith("the ") and len(items) == 4 and items[2] == "and":
        sign, pair = _PAIRS[str(first).split()[1]], [item for item in items if isinstance(item, Fraction)]
        require(len(pair) == 2 and (sign != "-" or pair[0] >= pair[1]), _UNCLEAR)
        yield _OPERATIONS[sign](*pair)
    for at, cue in enumerate(items):
        is_percent = cue in ("% of", "percent of")
        if at and (is_percent or cue in _OPERATIONS):
            for left in _groupings(items[:at]):
                for right in _groupings(items[at + 1 :]):
                    yield left * right / 100 if is_percent else _OPERATIONS[str(cue)](left, right)


def _value(items: list[_Item], *, is_worded: bool) -> Fraction:
    require(len(items) <= (_MOST_WORDED_ITEMS if is_worded else _MOST_ITEMS), "the arithmetic is too long")
    if is_worded:
        values = set(_groupings(items))
        require(values, "the arithmetic is not complete")
        require(len(values) == 1, _UNCLEAR)
        return values.pop()
    value = _algebraic(items)
    require(not items, "a sign is missing from the arithmetic")
    return value


def read(text: str) -> Setup | None:
    """None unless the text holds nothing but numbers and the cues of arithmetic."""
    question = " ".join(text.split())
    parts = _TEXT.fullmatch(question)
    expression = parts["sum"].lower().replace("−", "-") if parts else ""
    is_worded = bool(re.search("[a-wyz%]", expression))
    items = _items(expression, is_worded=is_worded)
    if not parts or not items:
        return None
    try:
        require(not ("÷" in expression and "/" in expression), _UNCLEAR)
        is_date = re.fullmatch(r"[-/\d ]+", expression) and not parts["asks"] and "=" not in question
        require(not is_date, "figures that are only joined by dashes or slashes may be a date")
        require(not re.search(r"(?<![\d.,])0[\dx]|\) ?x|x ?\(", expression), _UNCLEAR)
        plain = [_SIGNS.get(item, item) if isinstance(item, str) else item for item in _signed(items)]
        require(
            any(isinstance(item, str) and item not in "()" for item in plain), "there is nothing to work out"
        )
        value = _value(plain, is_worded=is_worded)
    except ZeroDivisionError:
        raise Decline("something is divided by zero", parts["sum"]) from None
    except Decline as refusal:
        raise Decline(refusal.detail, parts["sum"]) from None
    result = Linear({"value": Fraction(1)})
    return Setup(
        (Unknown("value", parts["sum"], "", "real"),),
        (Constraint(result, Linear({}, value), parts["sum"]),),
        (Asked(result, parts["sum"], "", question),),
        "arithmetic",
    )
