"""The ledger of one attempt at a reading: what has been claimed, and the setup so far."""

import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from serving.word_problems.aligner.forms import Form, solve, variable
from serving.word_problems.aligner.tokens import Decline, Token, require
from serving.word_problems.setup import Asked, Constraint, Domain, Fact, Family, Setup, Unknown


class Ledger:
    def __init__(self, text: str) -> None:
        self.text = text
        self.claimed: set[Token] = set()
        self.unknowns: list[Unknown] = []
        self.equations: list[tuple[Form, Form, str]] = []
        self.asked: list[tuple[Form, str, str]] = []
        self._facts: list[Fact] = []

    def claim(self, tokens: Iterable[Token]) -> None:
        self.claimed.update(tokens)

    def unclaimed(self, tokens: Iterable[Token]) -> list[Token]:
        return [token for token in tokens if token not in self.claimed]

    def quote(self, tokens: Sequence[Token]) -> str:
        if not tokens:
            return ""
        return " ".join(self.text[min(t.start for t in tokens) : max(t.end for t in tokens)].split())

    def refusal(self, tokens: Sequence[Token], why: str = "no rule accounts for") -> Decline:
        return Decline(f"{why} '{self.quote(tokens)}'")

    def unknown(self, label: str, unit: str, domain: Domain) -> Form:
        name = "_".join(re.findall("[a-z0-9]+", label.lower().removeprefix("the ").replace("'s", "")))
        if not name[:1].isalpha() or keyword.iskeyword(name):
            name = f"x_{name}"
        while any(name == unknown.name for unknown in self.unknowns):
            name += "_2"
        self.unknowns.append(Unknown(name, label, unit, domain))
        return variable(name)

    def state(self, left: Form, right: Form, tokens: Sequence[Token]) -> None:
        source = self.quote(tokens)
        require((left - right).terms, f"'{source}' says nothing about an unknown")
        self.equations.append((left, right, source))

    def ask(self, value: Form, label: str, unit: str) -> None:
        require(value.terms, f"'{label}' is not unknown")
        require(all(value != earlier for earlier, _, _ in self.asked), f"'{label}' is asked for twice")
        self.asked.append((value, label, unit))

    def cite(self, name: str, value: Fraction | int) -> Fraction:
        if (fact := Fact(name, Fraction(value))) not in self._facts:
            self._facts.append(fact)
        return fact.value

    def solution(self) -> Mapping[str, Form] | None:
        return solve([left - right for left, right, _ in self.equations], (u.name for u in self.unknowns))

    def require_positive(self, form: Form, detail: str) -> None:
        solution = self.solution()
        require(solution is None or form.replace(solution).constant > 0, detail)

    def setup(self, family: Family) -> Setup:
        require(self.asked, "the text asks no question that can be read")
        require(self.equations, "the text states no fact that can be read")
        return Setup(
            tuple(self.unknowns),
            tuple(
                Constraint(left.linear(), right.linear(), source) for left, right, source in self.equations
            ),
            tuple(Asked(value.linear(), label, unit) for value, label, unit in self.asked),
            family,
            tuple(self._facts),
        )
