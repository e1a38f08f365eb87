"""The `json` comparator: JSON values, or text that holds one, compared field by field."""

import contextlib
import re
from collections.abc import Hashable, Sequence
from typing import Any

from sealane.base import canonical
from sealane.base.text import brief
from sealane.compare.base import Mismatch, Verdict
from sealane.compare.builtin import Tolerant
from sealane.compare.differences import Differ
from sealane.model.remote_schema import Text
from sealane.model.replies import Failure
from sealane.verifiers.thinking import UNCLOSED, without_thinking

_FENCE_LABEL = re.compile(r"\A(?:json[c5]?|[a-z]+(?=[ \t\r]*\n\s*\S))", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*"[^"{\n]*"\s*:')


class Json(Tolerant, frozen=True):
    """`ignore` holds paths such as "meta.id" or "items.*.id"."""

    ignore: list[Text] = []
    unordered: bool = False

    constrains_gold = True

    def matches(self, answer: Any, gold: Any) -> Verdict:
        wanted = _value_of(gold)
        try:
            found = parsed(answer)
        except _UnclosedError:
            return Failure(UNCLOSED)
        except ValueError as error:
            return answer == wanted or Mismatch(f"the answer is not JSON: {error}")
        reason = self._differ.explain(self._kept(found), self._kept(wanted))
        return reason is None or Mismatch(reason)

    def key(self, value: Any) -> Hashable:
        return self._differ.key(self._kept(_value_of(value)))

    def gold_problem(self, gold: Any) -> str | None:
        try:
            value = parsed(gold)
        except ValueError as error:
            return (
                f"{brief(gold, 60)} is not JSON ({error})" if gold.lstrip().startswith(("{", "[")) else None
            )
        if value and not self._kept(value):
            return f"{brief(gold, 60)} has nothing left to compare, since `ignore` covers all of it"
        return None

    def takes_lists(self) -> bool:
        return True

    @property
    def _differ(self) -> Differ:
        return Differ(self.close if self.is_tolerant else None, self.unordered)

    def _kept(self, value: Any) -> Any:
        return _without(
            value,
            [re.sub(r"\[(\d+|\*)\]", r".\1", path).removeprefix("$.").lstrip(".") for path in self.ignore],
        )


class _UnclosedError(ValueError):
    """A <think> block never closes."""


def parsed(value: Any) -> Any:
    """The JSON that a text is, or holds in a code fence. Other values are themselves. Raises ValueError."""
    if not isinstance(value, str):
        return value
    with contextlib.suppress(ValueError):
        return canonical.loads(value.strip())
    if (value := without_thinking(value)) is None:
        raise _UnclosedError(UNCLOSED)
    if "```" not in value:
        return canonical.loads(value.strip())
    first, last = value.index("```"), value.rindex("```")
    try:  # One block, whose strings may hold backticks.
        blocks = [_block(value[first:last].strip("`"))]
    except ValueError:
        if value.count("```") < 4:
            raise
        blocks = [_block(block) for block in value.split("```")[1::2]]
    if not all(canonical.exact(block, blocks[0]) for block in blocks):
        raise ValueError("it has several code blocks that differ")
    if _OBJECT_START.search(value, last):
        raise ValueError("another object follows its code block, and may take it back")
    return blocks[0]


def _block(text: str) -> Any:
    return canonical.loads(_FENCE_LABEL.sub("", text).strip())


def _value_of(gold: Any) -> Any:
    try:
        return parsed(gold)
    except ValueError:
        return gold


def _without(value: Any, paths: Sequence[str]) -> Any:
    """A path passes through a list to each of its items, unless its next step is a position or `*`."""
    if not paths or not isinstance(value, dict | list):
        return value
    is_list, kept = isinstance(value, list), {}
    through = [path for path in paths if is_list and not re.match(r"(\d+|\*)(\.|$)", path)]
    for key, inner in enumerate(value) if isinstance(value, list) else value.items():
        steps = (str(key), "*")
        if not any(step in paths and step not in through for step in steps):
            below = [path[len(step) + 1 :] for step in steps for path in paths if path.startswith(f"{step}.")]
            kept[key] = _without(inner, through + below)
    return list(kept.values()) if is_list else kept
