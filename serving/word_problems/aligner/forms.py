"""Linear forms, and just enough solving to check words such as "larger" and "odd"."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from serving.word_problems.setup import Linear


@dataclass(frozen=True)
class Form:
    terms: Mapping[str, Fraction] = field(default_factory=dict)
    constant: Fraction = Fraction(0)

    def __add__(self, other: "Form") -> "Form":
        terms = dict(self.terms)
        for name, weight in other.terms.items():
            terms[name] = terms[name] + weight if name in terms else weight
        constant = self.constant + other.constant if other.constant else self.constant
        return Form({name: weight for name, weight in terms.items() if weight}, constant)

    def __sub__(self, other: "Form") -> "Form":
        return self + Form({name: -weight for name, weight in other.terms.items()}, -other.constant)

    def __mul__(self, factor: Fraction | int) -> "Form":
        terms = {name: weight * factor for name, weight in self.terms.items()} if factor else {}
        return Form(terms, self.constant * factor if self.constant else self.constant)

    def replace(self, forms: Mapping[str, "Form"]) -> "Form":
        kept = Form({name: weight for name, weight in self.terms.items() if name not in forms}, self.constant)
        return total([kept, *(forms[name] * weight for name, weight in self.terms.items() if name in forms)])

    def linear(self) -> Linear:
        return Linear(dict(self.terms), self.constant)


def fixed(value: Fraction | int) -> Form:
    return Form({}, Fraction(value))


def variable(name: str) -> Form:
    return Form({name: Fraction(1)})


def total(forms: Iterable[Form]) -> Form:
    return sum(forms, Form())


def solve(zeros: Sequence[Form], names: Iterable[str]) -> dict[str, Form] | None:
    """The constant value of each name that makes every form zero, or None unless there is exactly one."""
    known: dict[str, Form] = {}
    for zero in zeros:
        rest = zero.replace(known)
        if rest.terms:
            name, weight = next(iter(rest.terms.items()))
            step = {name: variable(name) - rest * (1 / weight)}
            known = {other: form.replace(step) for other, form in known.items()} | step
        elif rest.constant:
            return None
    return known if all(name in known and not known[name].terms for name in names) else None
