"""Parse the linear expressions of a word-problem setup into exact coefficients."""

import re
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

NAME = re.compile(r"[^\W\d]\w*")
_DECIMAL = re.compile(r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+")
_TOKEN = re.compile(rf"{_DECIMAL.pattern}|{NAME.pattern}|\S")


class SetupError(ValueError):
    """A gold setup is outside the contract, so no result can be derived from it."""


@dataclass(frozen=True)
class Linear:
    """A constant plus a multiple of each unknown that the expression mentions."""

    coefficients: dict[str, Fraction]
    constant: Fraction = Fraction(0)

    def plus(self, other: "Linear") -> "Linear":
        # Cancelled unknowns stay, at zero, so that linearity is judged on what is written.
        sums = dict(self.coefficients)
        for name, coefficient in other.coefficients.items():
            sums[name] = sums.get(name, Fraction(0)) + coefficient
        return Linear(sums, self.constant + other.constant)

    def times(self, factor: Fraction | int) -> "Linear":
        scaled = {name: coefficient * factor for name, coefficient in self.coefficients.items()}
        return Linear(scaled, self.constant * factor)


def parse_expression(text: str, unknowns: Collection[str]) -> Linear:
    """Read one expression over the given unknowns, or raise SetupError."""
    return _Parser(text, unknowns).whole()


def parse_equation(text: str, unknowns: Collection[str]) -> Linear:
    """Read `left = right` as the expression `left - right`, which must be zero."""
    sides = text.split("=")
    if len(sides) != 2:
        raise SetupError(f"constraint {text!r} must have exactly one '='")
    try:
        left, right = (parse_expression(side.strip(), unknowns) for side in sides)
    except SetupError as error:
        raise SetupError(f"constraint {text!r}: {error}") from None
    return left.plus(right.times(-1))


class _Parser:
    """Recursive descent. Python's own parser would round decimals and refuse names such as `class`."""

    def __init__(self, text: str, unknowns: Collection[str]) -> None:
        self._text = text
        self._unknowns = unknowns
        self._tokens: deque[str] = deque(_TOKEN.findall(text))

    def whole(self) -> Linear:
        try:
            value = self._sum()
        except RecursionError:
            raise self._fault("is nested too deeply") from None
        if self._tokens:
            raise self._fault(f"has {self._tokens[0]!r} where one of + - * / should be")
        return value

    def _sum(self) -> Linear:
        value = self._product()
        while operator := self._take("+", "-"):
            value = value.plus(self._product().times(1 if operator == "+" else -1))
        return value

    def _product(self) -> Linear:
        value = self._factor()
        while operator := self._take("*", "/"):
            other = self._factor()
            value = self._multiply(value, other) if operator == "*" else self._divide(value, other)
        return value

    def _factor(self) -> Linear:
        if sign := self._take("+", "-"):
            return self._factor().times(1 if sign == "+" else -1)
        if self._take("("):
            value = self._sum()
            if not self._take(")"):
                raise self._fault("lacks an operator or a closing bracket")
            return value
        if not self._tokens:
            raise self._fault("ends where a number or an unknown should be")
        token = self._tokens.popleft()
        if _DECIMAL.fullmatch(token):
            return Linear({}, Fraction(token))
        if token in self._unknowns:
            return Linear({token: Fraction(1)})
        if NAME.fullmatch(token):
            raise self._fault(f"uses {token!r}, which is not among the unknowns")
        raise self._fault(f"has {token!r} where a number or an unknown should be")

    def _multiply(self, left: Linear, right: Linear) -> Linear:
        if left.coefficients and right.coefficients:
            raise self._fault("is not linear: it multiplies unknowns together")
        return left.times(right.constant) if left.coefficients else right.times(left.constant)

    def _divide(self, dividend: Linear, divisor: Linear) -> Linear:
        if divisor.coefficients:
            raise self._fault("is not linear: it divides by an unknown")
        if divisor.constant == 0:
            raise self._fault("divides by zero")
        return dividend.times(1 / divisor.constant)

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.popleft() if self._tokens and self._tokens[0] in wanted else None

    def _fault(self, problem: str) -> SetupError:
        return SetupError(f"expression {self._text!r} {problem}")
