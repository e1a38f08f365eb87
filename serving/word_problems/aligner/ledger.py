"""The ledger of one attempt at a reading: what has been claimed and quoted, and the setup so far."""

import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import get_args

from serving.word_problems.aligner.forms import Form, solve, variable
from serving.word_problems.aligner.lexicon import GENDERS
from serving.word_problems.aligner.tokens import Decline, Token, require
from serving.word_problems.setup import (
    Asked,
    Assumption,
    AssumptionKind,
    Constraint,
    Domain,
    Fact,
    Family,
    Measure,
    Setup,
    Unknown,
)

Words = Sequence[Token]
_LOOSE_ENDS = re.compile(r"^(?:(?:and|but|while|if)\b|[\s,;:])+|[\s,;:]+$", re.IGNORECASE)


def _measure(unit: str) -> str:
    """The unit, unless setups have no name for it."""
    return unit if all(part in get_args(Measure) for part in unit.split(" per ")) else ""


class Ledger:
    """`claimed` holds the tokens that a rule has used, and `named` those that stand in a quoted name."""

    def __init__(self, text: str, sentences: Sequence[Words]) -> None:
        self.text = text
        self.sentences = sentences
        self.claimed: set[Token] = set()
        self.named: list[Token] = []
        self.unknowns: list[Unknown] = []
        self.constraints: list[Constraint] = []
        self.asked: list[Asked] = []
        self.zeros: list[Form] = []  # each constraint's left side less its right
        self.first_fact_end = len(text)
        self._facts: list[Fact] = []
        self._assumptions: list[Assumption] = []

    def claim(self, tokens: Iterable[Token]) -> None:
        self.claimed.update(tokens)

    def unclaimed(self, tokens: Iterable[Token]) -> list[Token]:
        return [token for token in tokens if token not in self.claimed]

    def quote(self, tokens: Words) -> str:
        if not tokens:
            return ""
        return " ".join(self.text[min(t.start for t in tokens) : max(t.end for t in tokens)].split())

    def wording(self, tokens: Words) -> str:
        """The words as a label has them, with no capital that only opens a sentence."""
        words = self.quote(tokens).replace(" 's", "'s")
        opens = any(tokens[0].start == sentence[0].start for sentence in self.sentences)
        recurs = re.search(rf"\b{re.escape(tokens[0].word[:-1] or '-')}", self.text)
        is_common = opens and (recurs or (tokens[0].among("noun", "det") and tokens[0].stem not in GENDERS))
        return words[0].lower() + words[1:] if is_common and not words.isupper() else words

    def sentence(self, token: Token) -> Words:
        """The sentence in which a token stands, as the text has it."""
        return next((s for s in self.sentences if token.start < s[-1].end), self.sentences[-1])

    def refusal(self, tokens: Words, why: str = "its part in the problem is unclear") -> Decline:
        return Decline(why, self.quote(tokens))

    def unknown(self, label: str, unit: str, domain: Domain, *phrases: Words) -> Form:
        name = "_".join(re.findall("[a-z0-9]+", label.lower().removeprefix("the ").replace("'s", "")))
        if not name[:1].isalpha() or keyword.iskeyword(name):
            name = f"x_{name}"
        while any(name == unknown.name for unknown in self.unknowns):
            name += "_2"
        require(all(label != unknown.label for unknown in self.unknowns), "two things have the same name")
        self.unknowns.append(Unknown(name, label, unit if domain == "count" else _measure(unit), domain))
        self.tie(variable(name), *phrases)
        return variable(name)

    def _quoted(self, phrases: Sequence[Words]) -> tuple[str, ...]:
        self.named += (token for phrase in phrases for token in phrase)
        return tuple(self.quote(phrase) for phrase in phrases if phrase)

    def tie(self, form: Form, *phrases: Words) -> None:
        """Makes these the words of each unknown in the form."""
        for at, unknown in enumerate(self.unknowns):
            if unknown.name in form.terms:
                quoted = dict.fromkeys((*unknown.phrases, *self._quoted(phrases)))
                self.unknowns[at] = replace(unknown, phrases=tuple(quoted))

    def assume(self, kind: AssumptionKind, *phrases: Words) -> None:
        if (assumption := Assumption(kind, self._quoted(phrases))) not in self._assumptions:
            self._assumptions.append(assumption)

    def _clause(self, tokens: Words) -> str:
        """A word or two are no clause, so they stand for their sentence."""
        quoted = self.quote(tokens)
        return _LOOSE_ENDS.sub("", quoted if quoted.count(" ") > 1 else self.quote(self.sentence(tokens[0])))

    def state(self, left: Form, right: Form, clause: Words, givens: Iterable[Token] = ()) -> None:
        """`givens` are the quantities that the constraint uses, wherever they stand."""
        if not (zero := left - right).terms:
            raise self.refusal(clause, "this says nothing about what is unknown")
        start, end = min(token.start for token in clause), max(token.end for token in clause)
        others = (self._clause(self.sentence(token)) for token in givens if not start <= token.start < end)
        source = self._clause(clause)
        quoted = tuple(other for other in dict.fromkeys(others) if other != source)
        self.constraints.append(Constraint(left.linear(), right.linear(), source, quoted))
        self.zeros.append(zero)
        self.first_fact_end = min(self.first_fact_end, self.sentence(clause[-1])[-1].end)

    def ask(self, value: Form, question: Words, label: str = "", unit: str = "") -> None:
        """What is asked has the label and the unit of its unknown, unless it is given its own."""
        if not value.terms or any(value.linear() == earlier.value for earlier in self.asked):
            raise self.refusal(question, "this asks for what is already given or asked")
        own = next(unknown for unknown in self.unknowns if unknown.name in value.terms)
        self.asked.append(Asked(value.linear(), label or own.label, unit or own.unit, self._clause(question)))

    def label_of(self, form: Form) -> str:
        return " and ".join(unknown.label for unknown in self.unknowns if unknown.name in form.terms)

    def cite(self, name: str, value: Fraction | int) -> Fraction:
        if (fact := Fact(name, Fraction(value))) not in self._facts:
            self._facts.append(fact)
        return fact.value

    def solution(self) -> Mapping[str, Form] | None:
        return solve(self.zeros, (unknown.name for unknown in self.unknowns))

    def require_positive(self, form: Form, detail: str) -> None:
        solution = self.solution()
        require(solution is None or form.replace(solution).constant > 0, detail)

    def require_complete(self) -> None:
        require(self.asked, "the text asks no question that can be read")
        require(self.constraints, "the text states no fact that can be read")

    def setup(self, family: Family) -> Setup:
        scenery = [each for each in self._assumptions if each.kind == "background"]
        background = Assumption("background", tuple(phrase for each in scenery for phrase in each.phrases))
        others = [each for each in self._assumptions if each not in scenery]
        return Setup(
            tuple(self.unknowns),
            tuple(self.constraints),
            tuple(self.asked),
            family,
            tuple(self._facts),
            (background, *others) if background.phrases else tuple(others),
        )
