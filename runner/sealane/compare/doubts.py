"""Signs, gathered over a run, that a lane does not compare what its author thinks."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from sealane.base.canonical import dumps
from sealane.base.text import brief
from sealane.compare.base import Comparator, Pair, Verdict
from sealane.model.cases import Case, input_key
from sealane.model.lane import Lane
from sealane.model.replies import Failure, Reply

_CURE = 'If the whole result is the answer, set returns = "value" in {}.'


class Doubt:
    """One sentence among the warnings, which later cases may withdraw."""

    def __init__(self, warnings: list[str]) -> None:
        self._warnings = warnings
        self._said: str | None = None

    def hold(self, sentence: str | None) -> None:
        if sentence != self._said:
            if self._said in self._warnings:
                self._warnings.remove(self._said)
            self._warnings.extend(filter(None, [sentence]))
            self._said = sentence


class ListedGolds(Doubt):
    """Golds that are lists, beside answers that never are."""

    def __init__(self, warnings: list[str], comparator: Comparator) -> None:
        super().__init__(warnings)
        self._comparator = comparator
        self._is_settled = comparator.any_of or comparator.takes_lists()

    def see(self, pairs: Sequence[Pair], verdicts: Sequence[Verdict]) -> None:
        if self._is_settled or list not in map(type, map(itemgetter(1), pairs)):
            return
        listed = [at for at, pair in enumerate(pairs) if type(pair[1]) is list]
        self._is_settled = any(verdicts[at] is True for at in listed)
        plain = [pairs[at][1] for at in listed if type(pairs[at][0]) is not list]
        self.hold(None if self._is_settled else self._said or self._comparator.list_warning(plain))


class KeyedGolds(Doubt):
    """A gold that has the key `answer`, whose value alone is what the decider was taken to say."""

    def see(self, pairs: Sequence[Pair], verdicts: Sequence[Verdict]) -> None:
        if self._said or dict not in map(type, map(itemgetter(1), pairs)):
            return
        for (answer, gold, _), verdict in zip(pairs, verdicts, strict=True):
            if verdict is not True and type(gold) is dict and "answer" in gold and gold["answer"] == answer:
                self.hold(
                    f'The gold {brief(gold, 60)} has the key "answer", and a result with that key is read as a '
                    "reply. " + _CURE.format("[decider]")
                )
                return


class ReplyShapes(Doubt):
    """A few results that are read as replies, among many that are plain objects."""

    def __init__(self, warnings: list[str], side: str) -> None:
        super().__init__(warnings)
        self._side = side
        self._plain = self._keyed = 0
        self._sentence: str | None = None

    def see(self, returned: dict[str, Any], reply: Reply | Failure, given: Any) -> None:
        if "answer" not in returned and "decline" not in returned:
            self._plain += 1
        elif (
            "answer" in returned or isinstance(reply, Failure) or reply.extra
        ):  # A bare decline is meant as one.
            self._keyed += 1
            self._sentence = self._sentence or (
                f"Most results of the {self._side} are plain objects, but the one for {brief(given, 60)} has the key "
                f'"{"answer" if "answer" in returned else "decline"}", so it was read as a reply and its other keys '
                "were not compared. " + _CURE.format(f"[{self._side}]")
            )
        if self._keyed:
            self.hold(self._sentence if self._plain > self._keyed else None)


class UnreadKeys(Doubt):
    """A key beside `answer` or `decline` on which the decider and the oracle differ, and which nothing reads."""

    def __init__(self, warnings: list[str], lane: Lane) -> None:
        super().__init__(warnings)
        spec = lane.spec
        self._applies = not (spec.contract.check or (spec.decider.returns and spec.oracle.returns))
        self._oracles: dict[int, dict[str, int]] = {}  # hashes alone, by input and key

    def see_oracle(self, case: Case, reply: Reply) -> None:
        if self._applies and reply.extra:
            unread = reply.extra.keys() - (case.expect or {}).keys()
            self._oracles[hash(input_key(case.input))] = {key: _mark(reply.extra[key]) for key in unread}

    def see_decider(self, given: Any, extra: dict[str, Any]) -> None:
        if self._said or not self._oracles:
            return
        theirs = self._oracles.get(hash(input_key(given)), {})
        if keys := [key for key in theirs if key in extra and _mark(extra[key]) != theirs[key]]:
            self.hold(
                f"For {brief(given, 60)}, the decider and the oracle differ in the key {brief(min(keys), 60)}, "
                "which stands beside `answer` or `decline` and is never compared. "
                + _CURE.format("[decider] and [oracle]")
            )


def _mark(value: Any) -> int:
    return hash(dumps(value))
