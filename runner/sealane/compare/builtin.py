"""The built-in comparators. Those that parse free text or call the user's function do so in a worker."""

import json
import re
import unicodedata
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from sealane.base.canonical import exact, exact_key
from sealane.base.text import brief
from sealane.compare.base import Comparator, Pair, Services, Verdict
from sealane.model.replies import Failure

# Commas count only as separators of thousands. "1,5" is no number, since it may mean 1.5.
_DECIMAL = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+"
_NUMBER = re.compile(rf"[-+]?(?:[0-9]+/0*[1-9][0-9]*|(?:{_DECIMAL})(?:[eE][-+]?[0-9]{{1,3}})?)")


def text_key(value: Any) -> Hashable:
    if isinstance(value, list | dict):
        return exact_key(value)
    text = value if isinstance(value, str) else json.dumps(value)
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def number_key(value: Any) -> Hashable:
    """The exact value of a number, or of each in a list. None for anything else."""
    from fractions import Fraction

    if type(value) is int:
        return value
    if isinstance(value, list):
        keys = tuple(map(number_key, value))
        return None if None in keys else keys
    text = repr(value) if isinstance(value, float) else value.strip() if isinstance(value, str) else ""
    text = text.replace("\N{MINUS SIGN}", "-")
    return Fraction(text.replace(",", "")) if len(text) <= 4000 and _NUMBER.fullmatch(text) else None


class Exact(Comparator, frozen=True):
    """Equal JSON values."""

    def matches(self, answer: Any, gold: Any) -> bool:
        return exact(answer, gold)


class Text(Comparator, frozen=True):
    """Equal text, with case, spacing and Unicode form aside."""

    def key(self, value: Any) -> Hashable:
        return text_key(value)

    def word_key(self, text: str) -> Hashable:
        return text_key(text)


class Number(Comparator, frozen=True):
    """Equal numbers, or lists of them, however they are written."""

    constrains_gold = True

    def matches(self, answer: Any, gold: Any) -> bool:
        wanted = number_key(gold)
        return wanted is not None and number_key(answer) == wanted

    def key(self, value: Any) -> Hashable:
        number = number_key(value)
        return ("other", exact_key(value)) if number is None else number

    def gold_problem(self, gold: Any) -> str | None:
        if number_key(gold) is None:
            return f'{brief(gold, 60)} is not a number, which compare = "number" needs'
        return None


class Set(Comparator, frozen=True):
    """Lists with the same members, in any order."""

    constrains_gold = True

    def matches(self, answer: Any, gold: Any) -> bool:
        return isinstance(gold, list) and self.key(answer) == self.key(gold)

    def key(self, value: Any) -> Hashable:
        return frozenset(map(exact_key, value)) if isinstance(value, list) else ("other", exact_key(value))

    def gold_problem(self, gold: Any) -> str | None:
        return (
            None
            if isinstance(gold, list)
            else f'{brief(gold, 60)} is not a list, which compare = "set" needs'
        )


class WorkerComparator(Comparator, frozen=True):
    """Calls `target` with an answer and its gold. A hang or a crash costs one case."""

    @property
    def target(self) -> str:
        raise NotImplementedError

    def compare(self, pairs: Sequence[Pair], services: Services) -> list[Verdict]:
        results = services.call("the comparator", self.target, [(pair[:2], {}) for pair in pairs])
        return list(map(_verdict, results))

    def audited(self) -> str:
        return self.target


def _verdict(result: Any) -> Verdict:
    return (
        result if isinstance(result, bool | Failure) else Failure(f"it returned {brief(result)}, not a bool")
    )


class UserFunction(WorkerComparator, frozen=True):
    """The user's "module:function"."""

    kind: str

    @property
    def target(self) -> str:
        return self.kind

    user_function = target


class FreeText(WorkerComparator, frozen=True):
    """A function of `sealane.verifiers`, which finds the answer in a model's whole response."""

    function: ClassVar[str]

    @property
    def target(self) -> str:
        return f"sealane.verifiers.comparators:{self.function}"

    def own_sources(self) -> list[Path]:
        return list((Path(__file__).parents[1] / "verifiers").glob("*.py"))


class ExactAnswer(FreeText, frozen=True):
    function = "exact_answer"


class Math(FreeText, frozen=True):
    function = "math"


class Contains(FreeText, frozen=True):
    function = "contains"
