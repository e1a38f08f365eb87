"""What every comparator is, and what it may ask of the run that uses it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeAlias

from sealane.base.canonical import exact_key
from sealane.base.documents import StrictStruct
from sealane.base.text import brief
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

    def ask_judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        """Ask the lane's judge, or its recorded verdicts."""


class Comparator(StrictStruct, frozen=True, kw_only=True):
    """Decides whether an answer matches its gold. The fields of a subclass are its options in lane.toml.

    A subclass deals with one gold at a time. `verdicts` applies `any_of` for every kind.
    """

    any_of: bool = False  # gold is a list, and one match is enough

    constrains_gold: ClassVar[bool] = False  # whether `gold_problem` can find one

    def verdicts(self, pairs: Sequence[Pair], services: Services) -> list[Verdict]:
        """Under `any_of`, the golds are tried in turn until one matches. A failure outweighs a mismatch."""
        if not self.any_of:
            return self.compare(pairs, services)
        verdicts: list[Verdict] = [False] * len(pairs)
        golds = [self.golds(gold) for _, gold, _ in pairs]
        left: Sequence[int] = range(len(pairs))
        turn = 0
        while left := [at for at in left if turn < len(golds[at]) and verdicts[at] is not True]:
            tried = self.compare([(pairs[at][0], golds[at][turn], pairs[at][2]) for at in left], services)
            for at, verdict in zip(left, tried, strict=True):
                if isinstance(verdict, Mismatch) and len(golds[at]) > 1:
                    verdict = Mismatch(
                        f"it matches none of {len(golds[at])} golds. For the first, {verdict.reason}"
                    )
                if not turn or verdict is True or isinstance(verdict, Failure):
                    verdicts[at] = verdict
            turn += 1
        return verdicts

    def golds(self, gold: Any) -> list[Any]:
        """The answers that a case's gold accepts."""
        return gold if self.any_of and isinstance(gold, list) else [gold]

    def takes_lists(self) -> bool:
        """Whether it may match a gold that is a list with an answer that is not."""
        return False

    def list_warning(self, golds: Iterable[Any]) -> str | None:
        """What to say of these golds when the answers are not lists."""
        listed = next((gold for gold in golds if type(gold) is list and gold), None)
        if listed is None or self.any_of or self.takes_lists():
            return None
        return (
            f"Gold such as {brief(listed, 60)} is a list, which an answer that is not a list cannot match. "
            "If one of its items is enough, set any_of = true in [contract.compare]."
        )

    def compare(self, pairs: Sequence[Pair], services: Services) -> list[Verdict]:
        matches = self.matches
        return [matches(answer, gold) for answer, gold, _ in pairs]

    def matches(self, answer: Any, gold: Any) -> Verdict:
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
