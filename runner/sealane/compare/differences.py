"""Where two JSON values differ, as a sentence that names the place."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sealane.base.text import brief

Place = tuple[str | int, ...]
_SHOWN = 3
_WIDTH = 60
# Pairing loosely equal items takes a comparison of each with each.
_MAX_SEARCHED = 300


@dataclass(frozen=True)
class Differ:
    """Compares field by field. `close` says whether two unequal numbers count as equal."""

    close: Callable[[Any, Any], bool] | None = None
    unordered: bool = False

    def explain(self, answer: Any, gold: Any) -> str | None:
        """The first few differences, or None when there is none."""
        found = list(islice(self._differences(answer, gold, ()), _SHOWN + 1))
        sentences = [f"at {_spelled(place)}: {what()}" if place else what() for place, what in found[:_SHOWN]]
        return "; ".join(sentences + ["and more"] * (len(found) > _SHOWN)) or None

    def _same(self, answer: Any, gold: Any) -> bool:
        return next(self._differences(answer, gold, ()), None) is None

    def _differences(self, answer: Any, gold: Any, place: Place) -> Iterator[tuple[Place, Callable[[], str]]]:
        """Each place, with a function that words the difference, since most are never shown."""
        if isinstance(answer, dict) and isinstance(gold, dict):
            for key in sorted(answer.keys() | gold.keys()):
                yield from self._member(answer, gold, key, key in answer, key in gold, place)
        elif isinstance(answer, list) and isinstance(gold, list):
            if not self.unordered:
                for at in range(max(len(answer), len(gold))):
                    yield from self._member(answer, gold, at, at < len(answer), at < len(gold), place)
                return
            extra, missing = self._unpaired(answer, gold)
            if len(extra) == len(missing) == 1:
                yield from self._differences(answer[extra[0]], gold[missing[0]], (*place, extra[0]))
            elif extra or missing:
                yield place, lambda: members([answer[at] for at in extra], [gold[at] for at in missing])
        elif not self._same_scalar(answer, gold):
            yield place, lambda: _contrast(answer, gold)

    def _member(
        self, answer: Any, gold: Any, key: str | int, in_answer: bool, in_gold: bool, place: Place
    ) -> Iterator[tuple[Place, Callable[[], str]]]:
        if in_answer and in_gold:
            yield from self._differences(answer[key], gold[key], (*place, key))
        elif in_gold:
            yield (*place, key), lambda: f"expected {brief(gold[key], _WIDTH)}, got nothing"
        else:
            yield (*place, key), lambda: f"expected nothing, got {brief(answer[key], _WIDTH)}"

    def _same_scalar(self, answer: Any, gold: Any) -> bool:
        if _is_number(answer) and _is_number(gold):
            return bool(answer == gold or (self.close and self.close(answer, gold)))
        return type(answer) is type(gold) and bool(answer == gold)

    def key(self, value: Any, *, numbers: bool = True) -> Hashable:
        """Equal for values that are the same without any tolerance. Without `numbers`, all numbers are alike."""
        if isinstance(value, dict):
            return frozenset((name, self.key(inner, numbers=numbers)) for name, inner in value.items())
        if isinstance(value, list):
            keys = [self.key(inner, numbers=numbers) for inner in value]
            return ("list", frozenset(Counter(keys).items()) if self.unordered else tuple(keys))
        if _is_number(value):
            return ("number", value if numbers else 0)
        return ("other", value)

    def _unpaired(self, answer: list[Any], gold: list[Any]) -> tuple[list[int], list[int]]:
        """The positions in each list that are left when as many items as possible have a partner."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = {}
        for side, items in enumerate((answer, gold)):
            for at, item in enumerate(items):
                groups.setdefault(self.key(item, numbers=not self.close), ([], []))[side].append(at)
        extra: list[int] = []
        missing: list[int] = []
        for ours, theirs in groups.values():
            pairs = (
                self._pairs(answer, gold, ours, theirs)
                if self.close
                else dict(zip(theirs, ours, strict=False))
            )
            extra += set(ours) - set(pairs.values())
            missing += set(theirs) - pairs.keys()
        return sorted(extra), sorted(missing)

    def _pairs(
        self, answer: list[Any], gold: list[Any], ours: list[int], theirs: list[int]
    ) -> dict[int, int]:
        """A partner in the answer for positions in the gold, among items that differ in their numbers alone."""
        ours = sorted(ours, key=lambda at: self._numbers(answer[at]))
        theirs = sorted(theirs, key=lambda at: self._numbers(gold[at]))
        pairs = {g: a for a, g in zip(ours, theirs, strict=False) if self._same(answer[a], gold[g])}
        if len(pairs) == min(len(ours), len(theirs)) or max(len(ours), len(theirs)) > _MAX_SEARCHED:
            return pairs
        fits = {a: [g for g in theirs if self._same(answer[a], gold[g])] for a in ours}

        def augment(a: int, tried: set[int]) -> bool:
            for g in fits[a]:
                if g not in tried:
                    tried.add(g)
                    if g not in pairs or augment(pairs[g], tried):
                        pairs[g] = a
                        return True
            return False

        for a in sorted(set(ours) - set(pairs.values())):
            augment(a, set())
        return pairs

    def _numbers(self, value: Any) -> list[Any]:
        if isinstance(value, dict):
            return [number for name in sorted(value) for number in self._numbers(value[name])]
        if isinstance(value, list):
            return [number for numbers in sorted(map(self._numbers, value)) for number in numbers]
        return [value] if _is_number(value) else []


def members(extra: list[Any], missing: list[Any]) -> str:
    """How two collections differ."""
    parts = [
        f"{word} {brief(items, 2 * _WIDTH)}"
        for word, items in (("missing", missing), ("extra", extra))
        if items
    ]
    return ", ".join(parts)


def _is_number(value: Any) -> bool:
    return type(value) is int or type(value) is float


def _contrast(answer: Any, gold: Any) -> str:
    if isinstance(answer, str) and isinstance(gold, str):
        unequal = (at for at, (ours, theirs) in enumerate(zip(answer, gold, strict=False)) if ours != theirs)
        start = next(unequal, min(len(answer), len(gold))) - _WIDTH // 3
        if start > 0 and max(len(answer), len(gold)) > _WIDTH - 2:
            answer, gold = "..." + answer[start:], "..." + gold[start:]
    return f"expected {brief(gold, _WIDTH)}, got {brief(answer, _WIDTH)}"


def _spelled(place: Place) -> str:
    """Such as `items[2].price`."""
    steps = (
        f".{step}" if isinstance(step, str) and step.isidentifier() else f"[{brief(step, _WIDTH)}]"
        for step in place
    )
    return "".join(steps).removeprefix(".")
