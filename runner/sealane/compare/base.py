"""What every comparator is, and what it may ask of the run that uses it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeAlias

from sealane.base.canonical import exact_key
from sealane.base.documents import StrictStruct
from sealane.model.replies import Failure

Pair: TypeAlias = tuple[Any, Any, Any]  # an answer, its gold, and the case's input


@dataclass(frozen=True)
class Mismatch:
    """A verdict of False that says why."""

    reason: str

    def __bool__(self) -> bool:
        return False


Verdict: TypeAlias = bool | Mismatch | Failure  # Only True is a match.


class Services(Protocol):
    """The parts of an opened lane that a comparator may use."""

    def call(
        self, role: str, target: str, calls: Sequence[tuple[Sequence[Any], dict[str, Any]]]
    ) -> list[Any]:
        """Call "module:function" in a worker, once for each pair of arguments and keywords."""


class Comparator(StrictStruct, frozen=True, kw_only=True):
    """Decides whether an answer matches its gold. The fields of a subclass are its options in lane.toml."""

    constrains_gold: ClassVar[bool] = False  # whether `gold_problem` can find one

    def compare(self, pairs: Sequence[Pair], services: Services) -> list[Verdict]:
        matches = self.matches
        return [matches(answer, gold) for answer, gold, _ in pairs]

    def matches(self, answer: Any, gold: Any) -> bool | Mismatch:
        """One pair, for a comparator that needs neither the input nor a worker."""
        return self.key(answer) == self.key(gold)

    def key(self, value: Any) -> Hashable:
        """Values with equal keys match. Others may too."""
        return exact_key(value)

    def word_key(self, text: str) -> Hashable:
        """Equal for two spellings of one of the lane's `decline_words`."""
        return text.strip()

    def gold_problem(self, gold: Any) -> str | None:
        """Why no answer could match this gold."""
        return None

    @property
    def user_function(self) -> str | None:
        """The user's "module:function" that it runs, which is then part of the lane's code."""
        return None

    def own_sources(self) -> list[Path]:
        """Sealane's files whose every change may change a verdict. A receipt covers them."""
        return []

    def audited(self) -> str | Callable[[Any, Any], Any]:
        """What `verify-reliability` calls with a response and a reference."""
        return lambda answer, gold: self.matches(answer, gold) is True
