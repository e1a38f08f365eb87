"""The built-in comparators. Those that parse free text or call the user's function do so in a worker."""

import json
import re
import string
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from sealane.base.canonical import exact, exact_key
from sealane.base.text import brief, truth_of
from sealane.compare.base import Comparator, Mismatch, Pair, Services, Verdict
from sealane.compare.differences import Differ, members
from sealane.model.replies import Failure
from sealane.verifiers.thinking import UNCLOSED, without_thinking

# Commas count only as separators of thousands. "1,5" is no number, since it may mean 1.5.
_DECIMAL = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+"
_NUMBER = re.compile(rf"[-+]?(?:[0-9]+/0*[1-9][0-9]*|(?:{_DECIMAL})(?:[eE][-+]?[0-9]{{1,3}})?)")
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
# The first group is a mark that belongs to a number. Without it, 1.5 would match 15, and -3 would match 3.
_MARKS = re.compile(
    r"((?<=\d)(?:[-./:]|,(?!\d{3}(?!\d)))(?=\d)|(?<![\w.])(?:-(?=\$?\.?\d)|\.(?=\d)))|[^\w\s]|_"
)
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))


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
    if len(text) <= 4000 and text.isascii() and text.isdigit():
        return int(text)  # It equals the Fraction, which is slow to make.
    text = text.replace("\N{MINUS SIGN}", "-")
    return Fraction(text.replace(",", "")) if len(text) <= 4000 and _NUMBER.fullmatch(text) else None


class Exact(Comparator, frozen=True):
    """Equal JSON values."""

    def matches(self, answer: Any, gold: Any) -> bool | Mismatch:
        return exact(answer, gold) or _where(answer, gold)


def _where(answer: Any, gold: Any) -> Literal[False] | Mismatch:
    """Two structures that differ get the place. Anything else is plain to see."""
    is_structure = type(answer) is type(gold) and isinstance(gold, dict | list)
    reason = is_structure and Differ().explain(answer, gold)
    return Mismatch(reason) if reason else False


class Text(Comparator, frozen=True):
    """Equal text, with case, spacing, Unicode form and what `ignore` names aside."""

    ignore: list[Literal["articles", "punctuation"]] = []

    def matches(self, answer: Any, gold: Any) -> bool | Mismatch:
        key = self._plain(answer)
        if self.ignore and key == "":
            return Mismatch(f"nothing is left of the answer without {' and '.join(self.ignore)}")
        return key == self._plain(gold) or _where(answer, gold)

    def key(self, value: Any) -> Hashable:
        return self._plain(value) or ("empty", text_key(value))

    def word_key(self, text: str) -> Hashable:
        return self.key(text)

    def _plain(self, value: Any) -> Hashable:
        key = text_key(value)
        if not self.ignore or not isinstance(key, str):
            return key
        if "punctuation" in self.ignore:
            key = _MARKS.sub(_unless_punctuation, key.translate(_DASHES))
        if "articles" in self.ignore:
            key = _ARTICLES.sub(" ", key)
        return " ".join(key.split())


def _unless_punctuation(found: re.Match[str]) -> str:
    mark = found[0]
    return (
        "" if not found[1] and (mark in string.punctuation or unicodedata.category(mark)[0] == "P") else mark
    )


class Tolerant(Comparator, frozen=True):
    """A comparator for which numbers may be a little off. It is enough to be within either tolerance."""

    tolerance: Annotated[float, Meta(ge=0)] = 0
    relative_tolerance: Annotated[float, Meta(ge=0, lt=1)] = 0  # a share of the gold

    @property
    def is_tolerant(self) -> bool:
        return bool(self.tolerance or self.relative_tolerance)

    def close(self, answer: Any, gold: Any) -> bool:
        """Worked in exact decimals, so that 1.01 is within 0.01 of 1."""
        found, wanted, absolute, relative = map(
            _fraction, (answer, gold, self.tolerance, self.relative_tolerance)
        )
        return bool(abs(found - wanted) <= max(absolute, relative * abs(wanted)))


def _fraction(number: Any) -> Any:
    from fractions import Fraction

    return Fraction(repr(number)) if isinstance(number, float) else number


class Number(Tolerant, frozen=True):
    """Equal numbers, or lists of them, however they are written."""

    constrains_gold = True

    def matches(self, answer: Any, gold: Any) -> bool | Mismatch:
        if isinstance(answer, list) and isinstance(gold, list):
            if len(answer) != len(gold):
                return Mismatch(f"expected a list of {len(gold):,}, got one of {len(answer):,}")
            for at, (ours, theirs) in enumerate(zip(answer, gold, strict=True)):
                if not self.matches(ours, theirs):
                    return Mismatch(f"at [{at}]: expected {brief(theirs, 60)}, got {brief(ours, 60)}")
            return True
        found, wanted = number_key(answer), number_key(gold)
        if found is None or wanted is None or isinstance(answer, list) or isinstance(gold, list):
            return False
        if not self.is_tolerant:
            return found == wanted
        return self.close(found, wanted) or Mismatch("it is off by more than the tolerance")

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

    def matches(self, answer: Any, gold: Any) -> bool | Mismatch:
        if not (isinstance(answer, list) and isinstance(gold, list)):
            return False
        found, wanted = ({exact_key(item): item for item in items} for items in (answer, gold))
        if found.keys() == wanted.keys():
            return True
        extra = [item for key, item in found.items() if key not in wanted]
        return Mismatch(members(extra, [item for key, item in wanted.items() if key not in found]))

    def list_warning(self, golds: Iterable[Any]) -> str | None:
        return None  # Its golds are lists by definition.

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
        calls = [((answer, gold), self.keywords(given)) for answer, gold, given in pairs]
        return list(map(_verdict, services.call("the comparator", self.target, calls)))

    def keywords(self, given: Any) -> dict[str, Any]:
        return {}

    def audited(self) -> str:
        return self.target


def _verdict(result: Any) -> Verdict:
    match result:
        case bool() | Failure():
            return result
        case str(word) if truth_of(word) is not None:  # "yes" is a verdict in the wrong type, and no reason.
            pass
        case str(reason) | [False, str(reason)] if reason.strip():
            return Mismatch(reason[:1000])
        case [bool(matched), str() | None]:
            return matched
    return Failure(f"it returned {brief(result)}, not a bool, a reason or (bool, reason)")


class UserFunction(WorkerComparator, frozen=True):
    """The user's "module:function", which takes the table's other keys as keywords."""

    kind: str
    options: dict[str, Any] = {}

    def keywords(self, given: Any) -> dict[str, Any]:
        return self.options | {"input?": given}

    def takes_lists(self) -> bool:
        return True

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

    def compare(self, pairs: Sequence[Pair], services: Services) -> list[Verdict]:
        spoken = [without_thinking(answer) if isinstance(answer, str) else answer for answer, _, _ in pairs]
        unclosed = {at for at, answer in enumerate(spoken) if answer is None and pairs[at][0] is not None}
        rest = [(spoken[at], gold, given) for at, (_, gold, given) in enumerate(pairs) if at not in unclosed]
        verdicts = iter(super().compare(rest, services))
        return [Failure(UNCLOSED) if at in unclosed else next(verdicts) for at in range(len(pairs))]

    def own_sources(self) -> list[Path]:
        return list((Path(__file__).parents[1] / "verifiers").glob("*.py"))


class ExactAnswer(FreeText, frozen=True):
    function = "exact_answer"


class Math(FreeText, frozen=True):
    function = "math"


class Contains(FreeText, frozen=True):
    function = "contains"
