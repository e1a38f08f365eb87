"""Exact arithmetic on linear expressions. Results hold no zero terms. The readers do not use this."""

from collections.abc import Mapping
from fractions import Fraction

from serving.word_problems.setup import Constraint, Linear


def add(first: Linear, second: Linear, factor: Fraction = Fraction(1)) -> Linear:
    """first + factor * second. It adds no zeros, since each step with fractions is dear."""
    terms = dict(first.terms)
    for name, coefficient in second.terms.items():
        product = factor * coefficient
        terms[name] = terms[name] + product if name in terms else product
    kept = {name: coefficient for name, coefficient in terms.items() if coefficient}
    return Linear(kept, first.constant + factor * second.constant if second.constant else first.constant)


def scale(linear: Linear, factor: Fraction) -> Linear:
    return add(Linear({}), linear, factor)


def difference(constraint: Constraint) -> Linear:
    """The expression that the constraint says is zero."""
    return add(constraint.left, constraint.right, Fraction(-1))


def substitute(linear: Linear, name: str, value: Linear) -> Linear:
    if name not in linear.terms:
        return linear
    rest = {other: coefficient for other, coefficient in linear.terms.items() if other != name}
    return add(Linear(rest, linear.constant), value, linear.terms[name])


def evaluate(linear: Linear, values: Mapping[str, Fraction]) -> Fraction:
    products = (coefficient * values[name] for name, coefficient in linear.terms.items())
    return sum(products, Fraction(linear.constant))
