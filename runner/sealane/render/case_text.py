"""A case's values as text for people. JSON keeps its quotes, so that "42" and 42 look different."""

import heapq
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base.text import brief, printable
from sealane.compare.differences import Differ
from sealane.gate.status import LaneStatus
from sealane.model.diff import FieldChange
from sealane.model.report import SEVERITY, Row

# Spaces that look like the plain one, and characters with no shape. A joiner or a variation selector between two
# characters outside ASCII is part of an emoji or of a script's spelling, and stays.
_INVISIBLE = re.compile(
    "[\xa0\xad\u034f\u061c\u115f\u1160\u1680\u180e\u2000-\u200b\u200e\u200f\u202f\u205f-\u2064\u2800\u3164\ufeff"
    "\uffa0\U000e0000-\U000e007f]|(?<![^\0-\x7f])[\u200c\u200d\ufe00-\ufe0f]|[\u200c\u200d](?![^\0-\x7f])"
)
_SHORT = 60  # In a text up to this long, a difference is plain to see.


def json_text(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def text_or_json(value: Any) -> str:
    return value if type(value) is str else json_text(value)


def visible(text: str) -> str:
    """The text with its control characters and its invisible ones spelled out, as `\\u200b`."""
    if text.isascii():
        return text if text.isprintable() else printable(text)
    return _INVISIBLE.sub(lambda found: ascii(found.group())[1:-1], printable(text))


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… [{len(text) - most:,} more characters]"


def gold(row: Row) -> str:
    return _decline(row.decline) if row.gold is UNSET else json_text(row.gold)


def answer(row: Row) -> str:
    if row.answer is not UNSET:
        return json_text(row.answer)
    return _decline(row.reason) if row.status else "no reply" if row.outcome == "error" else "not pinned"


def _decline(reason: str | bool | None) -> str:
    return f"decline ({reason})" if isinstance(reason, str) else "decline"


def gold_and_answer(row: Row, most: int) -> tuple[str, str]:
    """Both, each cut to about `most` characters."""
    if row.outcome == "correct":
        return visible(cut(gold(row), most)), visible(cut(answer(row), most))
    return around_difference(gold(row), answer(row), most)


def differing_parts(field: FieldChange, most: int = 320) -> tuple[str, str]:
    before, after = (
        "(none)" if value is UNSET else json_text(value) for value in (field.before, field.after)
    )
    return around_difference(before, after, most)


def around_difference(first: str, second: str, most: int) -> tuple[str, str]:
    """Long texts are cut around their first difference, or both could look the same."""
    is_long = max(len(first), len(second)) > most and first != second
    same = shared_start(first, second) if is_long else 0
    start = same - most // 3 if same > most // 2 else 0
    one, other = (visible(("…" if start else "") + cut(text[start:], most)) for text in (first, second))
    return one, other


def shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    """How many items the two have in common before they first differ."""
    lengths = range(1, min(len(old), len(new)) + 1)
    return bisect_left(lengths, True, key=lambda length: old[:length] != new[:length])


def why(status: LaneStatus, row: Row) -> str:
    """What explains the outcome beyond the gold and the answer."""
    note = status.note(row)
    reasons = [note, row.quarantine and f"Quarantined: {row.quarantine}"]
    if row.outcome == "wrong" and type(row.gold) is not type(row.answer) and str(row.gold) == str(row.answer):
        reasons.append(
            'only the types differ. To ignore that, set compare = "number" or "text" under [contract].'
        )
    elif row.outcome == "wrong" and not note:  # A pin keeps no notes, and not every comparator gives one.
        reasons.append(_place_of_difference(row.answer, row.gold))
    if status.is_known(row):
        reasons.append("Known: the baseline lists this failure.")
    if row.withheld:
        reasons.append(f"Below min_confidence. The answer would have been {row.withheld}.")
    return visible("\n".join(filter(None, reasons)))


def _place_of_difference(given: Any, wanted: Any) -> str | None:
    if type(given) is not type(wanted) or given == wanted:
        return None
    if isinstance(given, dict | list):
        return Differ().explain(given, wanted)
    if not isinstance(given, str):
        return None
    at = shared_start(given, wanted)
    if _appearance(given) == _appearance(wanted):
        expected, got = (ascii(text[at : at + 2])[1:-1] or "nothing" for text in (wanted, given))
        return f"they look alike, and differ at character {at + 1:,}: expected {expected}, got {got}"
    if at and max(len(given), len(wanted)) > _SHORT:
        start = max(at - _SHORT // 3, 0)
        expected, got = (
            brief("…" * bool(start) + text[start : at + _SHORT], _SHORT) for text in (wanted, given)
        )
        return f"at character {at + 1:,}: expected {expected}, got {got}"
    return None


def _appearance(text: str) -> str:
    return (
        text
        if text.isascii()
        else re.sub("[\u200b-\u200d\ufe00-\ufe0f]", "", unicodedata.normalize("NFC", text))
    )


def worst(rows: Iterable[Row], most: int) -> list[Row]:
    """Wrong cases, then errors, then declines. No more than `most` are ever held."""
    return heapq.nsmallest(most, rows, key=lambda row: -SEVERITY[row.outcome])


class Listing:
    """The worst few of the rows that it is given, and how many there were."""

    def __init__(self, most: int) -> None:
        self.total = 0
        self._most = most
        self._by_severity: dict[int, list[Row]] = {}

    def add(self, row: Row) -> None:
        self.total += 1
        if len(alike := self._by_severity.setdefault(SEVERITY[row.outcome], [])) < self._most:
            alike.append(msgspec.structs.replace(row, trace=None, served=None))

    @property
    def rows(self) -> list[Row]:
        return worst((row for alike in self._by_severity.values() for row in alike), self._most)


class Listings:
    """A lane's failures, known failures and quarantined cases."""

    def __init__(self, status: LaneStatus, most: int) -> None:
        self.failures, self.known, self.quarantined = Listing(most), Listing(most), Listing(most)
        counts = status.counts
        for row in status.rows() if counts.correct < counts.n + counts.quarantined else ():
            if status.is_failure(row):
                self.failures.add(row)
            elif row.has_failed:
                self.known.add(row)
            elif row.outcome == "quarantined":
                self.quarantined.add(row)
