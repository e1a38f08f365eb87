"""A case's values as text for people. JSON keeps its quotes, so that "42" and 42 look different."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.gate.status import LaneStatus
from sealane.model.diff import FieldChange
from sealane.model.report import SEVERITY, Row


def json_text(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def text_or_json(value: Any) -> str:
    return value if type(value) is str else json_text(value)


def gold(row: Row) -> str:
    return _decline(row.decline) if row.gold is UNSET else json_text(row.gold)


def answer(row: Row) -> str:
    if row.answer is not UNSET:
        return json_text(row.answer)
    return _decline(row.reason) if row.status else "no reply" if row.outcome == "error" else "not pinned"


def _decline(reason: str | bool | None) -> str:
    return f"decline ({reason})" if isinstance(reason, str) else "decline"


def why(status: LaneStatus, row: Row) -> str:
    """What explains the outcome beyond the gold and the answer."""
    reasons = [status.note(row), row.quarantine and f"Quarantined: {row.quarantine}"]
    if row.outcome == "wrong" and type(row.gold) is not type(row.answer) and str(row.gold) == str(row.answer):
        reasons.append(
            'only the types differ. To ignore that, set compare = "number" or "text" under [contract].'
        )
    if status.is_known(row):
        reasons.append("Known: the baseline lists this failure.")
    if row.withheld:
        reasons.append(f"Below min_confidence. The answer would have been {row.withheld}.")
    return "\n".join(filter(None, reasons))


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… [{len(text) - most:,} more characters]"


def failures(status: LaneStatus) -> list[Row]:
    """The cases that fail the lane: wrong, then errored, then the declines of a split that misses its floor."""
    counts = status.counts
    if not (counts.wrong or counts.error or status.short_splits):
        return []
    return sorted(filter(status.is_failure, status.rows()), key=lambda row: -SEVERITY[row.outcome])


def differing_parts(field: FieldChange, context: int = 160) -> tuple[str, str]:
    """Long values are cut around their first difference, or both sides could look the same."""
    before, after = (
        "(none)" if value is UNSET else json_text(value) for value in (field.before, field.after)
    )
    same = shared_start(before, after)
    start = same - context // 2 if same > context else 0
    end = start + 2 * context
    old, new = (
        f"{'…' if start else ''}{text[start:end]}{'…' if len(text) > end else ''}" for text in (before, after)
    )
    return old, new


def shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(old), len(new)))
