"""Exact arithmetic on numbers, roots and symbols. Nothing is rounded, so no tolerance lets a near miss in.

A value is a ratio of polynomials. What cannot be expanded, such as sin(x) or a power tower, stays an opaque
atom. So two values that compare equal are equal, while some equal values are not recognised.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from math import factorial, isqrt

# An int atom is a radicand, whose exponent stays between 0 and 1. The imaginary unit is the root of -1.
Monomial = frozenset[tuple[Hashable, Fraction]]
Polynomial = dict[Monomial, Fraction]

_CONSTANT: Monomial = frozenset()
_ONE: Polynomial = {_CONSTANT: Fraction(1)}
_HALF = Fraction(1, 2)
_MAX_BITS = 40_000
_MAX_PRODUCTS = 400
_MAX_EXPANDED_POWER = 16
_MAX_TRIAL_DIVISOR = 1000
_MAX_FACTORIAL = 1000


class Unreadable(ValueError):
    """The text is no expression, is undefined, or is too large to work out."""


@dataclass(frozen=True)
class Value:
    top: Polynomial
    bottom: Polynomial

    def __add__(self, other: "Value") -> "Value":
        top = _product(self.top, other.bottom)
        for monomial, coefficient in _product(other.top, self.bottom).items():
            top[monomial] = top.get(monomial, Fraction()) + coefficient
        return Value(_without_zeros(top), _product(self.bottom, other.bottom))

    def __neg__(self) -> "Value":
        return self * number(-1)

    def __sub__(self, other: "Value") -> "Value":
        return self + -other

    def __mul__(self, other: "Value") -> "Value":
        return Value(_product(self.top, other.top), _product(self.bottom, other.bottom))

    def __truediv__(self, other: "Value") -> "Value":
        if not other.top:
            raise Unreadable("division by zero")
        if (divisor := other.rational) is not None:
            return self * number(1 / divisor)
        return self * Value(other.bottom, other.top)

    def __pow__(self, other: "Value") -> "Value":
        base, exponent = self.rational, other.rational
        if exponent is not None and exponent < 0:
            return number(1) / self**-other
        if base == 0 and exponent == 0:
            raise Unreadable("zero to the power of zero")
        if exponent is not None and base is not None:
            small = base in (0, 1, -1) or _bits(base) * exponent <= _MAX_BITS
            if small and exponent.denominator == 1:
                return number(base**exponent.numerator)
            if small and (base > 0 or exponent == _HALF):
                return _root(base.numerator, exponent) / _root(base.denominator, exponent)
        elif exponent is not None and exponent.denominator == 1 and exponent <= _MAX_EXPANDED_POWER:
            result = number(1)
            for _ in range(exponent.numerator):
                result *= self
            return result
        return atom(("power", self.key, other.key))

    @property
    def rational(self) -> Fraction | None:
        """The value as a fraction, if it is one."""
        if not self.top:
            return Fraction()
        monomial, coefficient = next(iter(self.bottom.items()))
        ratio = self.top.get(monomial, Fraction()) / coefficient
        return ratio if self.top == {key: ratio * value for key, value in self.bottom.items()} else None

    @property
    def key(self) -> Hashable:
        return frozenset(self.top.items()), frozenset(self.bottom.items())

    def equals(self, other: "Value") -> bool:
        return _product(self.top, other.bottom) == _product(other.top, self.bottom)

    def factorial(self) -> "Value":
        count = self.rational
        if count is not None and count.denominator == 1 and 0 <= count <= _MAX_FACTORIAL:
            return number(factorial(count.numerator))
        return atom(("factorial", self.key))


def number(value: Fraction | int) -> Value:
    return Value(_without_zeros({_CONSTANT: Fraction(value)}), _ONE)


def atom(name: Hashable, exponent: Fraction = Fraction(1)) -> Value:
    return Value({frozenset({(name, exponent)}): Fraction(1)}, _ONE)


def _root(radicand: int, exponent: Fraction) -> Value:
    """Small prime factors are taken out, so that the root of 12 is twice the root of 3."""
    if radicand < 0:
        return atom(-1, _HALF) * _root(-radicand, exponent)
    if radicand == 0:
        return number(0)
    result = number(1)
    for divisor in range(2, min(radicand, _MAX_TRIAL_DIVISOR) + 1):
        count = 0
        while radicand % divisor == 0:
            radicand, count = radicand // divisor, count + 1
        if count:
            result *= atom(divisor, count * exponent)
    if (side := isqrt(radicand)) ** 2 == radicand:
        radicand, exponent = side, 2 * exponent
    return result if radicand == 1 else result * atom(radicand, exponent)


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > _MAX_PRODUCTS:
        raise Unreadable("too many terms")
    result: Polynomial = {}
    for first, first_coefficient in left.items():
        for second, second_coefficient in right.items():
            monomial, factor = _merge(first, second)
            total = result.get(monomial, Fraction()) + first_coefficient * second_coefficient * factor
            if _bits(total) > (_MAX_BITS if len(left) * len(right) == 1 else _MAX_BITS // 40):
                raise Unreadable("too many digits")
            result[monomial] = total
    return _without_zeros(result)


def _merge(first: Monomial, second: Monomial) -> tuple[Monomial, int]:
    """The product of two monomials, and the whole number that their roots give off."""
    exponents, factor = dict(first), 1
    for name, exponent in second:
        exponents[name] = exponents.get(name, Fraction()) + exponent
    for name, exponent in exponents.items():
        if isinstance(name, int):
            whole, exponents[name] = divmod(exponent, 1)
            factor *= name**whole
    return frozenset((name, exponent) for name, exponent in exponents.items() if exponent), factor


def _without_zeros(polynomial: Polynomial) -> Polynomial:
    return {monomial: coefficient for monomial, coefficient in polynomial.items() if coefficient}


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())
