"""Labels: what each public problem asks for, as expressions over its list of gold answers."""

import ast
import itertools
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import display_path, read_text

FORMAT = 1
# Shorter gold is taken as exact. Where it is not, the row's label gives the exact value.
ROUNDED_FROM_PLACES = 4

_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@dataclass(frozen=True)
class Span:
    """The values that pass for one quantity. Exact gold has `low == high`."""

    low: Fraction
    high: Fraction

    def holds(self, value: Fraction) -> bool:
        return self.low <= value <= self.high

    def __str__(self) -> str:
        return str(self.low) if self.low == self.high else f"~{float(self.low + self.high) / 2:.10g}"


@dataclass(frozen=True)
class Label:
    choices: tuple[tuple[str, ...], ...]  # each is an answer that passes; none means "must decline"
    note: str
    where: str

    def expected(self, gold: Sequence[Span]) -> tuple[tuple[Span, ...], ...]:
        try:
            return tuple(tuple(_span(term, gold) for term in choice) for choice in self.choices)
        except (SyntaxError, ValueError, ZeroDivisionError) as error:
            raise InputError(f"{self.where}: this label does not fit its row: {error}") from None


def gold_span(written: str) -> Span:
    """Long decimals were rounded or cut, so they stand for anything within one unit of their last place."""
    if not re.fullmatch(r"-?(\d{1,3}(,\d{3})+|\d+|(?=\.\d))(\.\d+)?", written):
        raise ValueError(f"{written!r} is not a decimal number")
    value = Fraction(written.replace(",", ""))
    places = len(written.partition(".")[2].rstrip("0"))
    slack = Fraction(1, 10**places) if places >= ROUNDED_FROM_PLACES else 0
    return Span(value - slack, value + slack)


def load_labels(path: Path) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    lines = [
        (f"{display_path(path)}:{number}", [cell.strip() for cell in line.strip().split("\t")])
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if line.strip() and not line.startswith("#")
    ]
    if not lines or lines[0][1] != ["format", str(FORMAT)]:
        raise InputError(
            f"{display_path(path)} must start with 'format', a tab and '{FORMAT}'. "
            "A higher number needs a newer version of this script."
        )
    for where, cells in lines[1:]:
        if len(cells) not in (2, 3):
            raise InputError(f"{where}: expected an id, a label and perhaps a note, with tabs between them.")
        if cells[0] in labels:
            raise InputError(f"{where}: {cells[0]!r} already has a label, at {labels[cells[0]].where}.")
        labels[cells[0]] = _label(cells[1], "".join(cells[2:]), where)
    return labels


def _label(asked: str, note: str, where: str) -> Label:
    choices: list[tuple[str, ...]] = []
    for choice in [] if asked == "none" else asked.split("|"):
        terms = choice.split()
        any_order = terms[:1] == ["any"]
        if len(terms) == any_order:
            raise InputError(f"{where}: the label names no quantity. Write 'none' if there is no answer.")
        choices.extend(itertools.permutations(terms[1:]) if any_order else [tuple(terms)])
    if not note and not re.search(r"a\d", asked):
        raise InputError(f"{where}: a label that sets the gold aside needs a note that says why.")
    return Label(tuple(choices), note, where)


def _span(term: str, gold: Sequence[Span]) -> Span:
    """Carry the gold's rounding through the expression, by trying both ends of each gold value."""
    tree = ast.parse(term, mode="eval").body
    values = [
        _value(tree, {f"a{index}": value for index, value in enumerate(ends)})
        for ends in itertools.product(*({span.low, span.high} for span in gold))
    ]
    return Span(min(values), max(values))


def _value(node: ast.expr, names: dict[str, Fraction]) -> Fraction:
    match node:
        case ast.Name(name) if name in names:
            return names[name]
        case ast.Constant(int() | float() as number):
            return Fraction(str(number))
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, names)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, names), _value(right, names))
    raise ValueError(f"{ast.unparse(node)!r} is not a number, + - * /, or one of {', '.join(names)}")
