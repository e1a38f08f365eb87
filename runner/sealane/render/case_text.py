"""A case's values as text for people. JSON keeps its quotes, so that "42" and 42 look different."""

from typing import Any

import msgspec
from msgspec import UNSET

from sealane.data.report import Row
from sealane.data.scoring import SEVERITY
from sealane.render.review import Review


def json_text(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def text_or_json(value: Any) -> str:
    return value if type(value) is str else json_text(value)


def gold(row: Row) -> str:
    return _decline(row.decline) if row.gold is UNSET else json_text(row.gold)


def answer(row: Row) -> str:
    if row.answer is not UNSET:
        return json_text(row.answer)
    return _decline(row.reason) if row.status else "no reply"


def _decline(reason: str | bool | None) -> str:
    return f"decline ({reason})" if isinstance(reason, str) else "decline"


def why(review: Review, row: Row) -> str:
    """What explains the outcome beyond the gold and the answer."""
    reasons = [review.note(row), row.quarantine and f"Quarantined: {row.quarantine}"]
    if row.withheld:
        reasons.append(f"Below min_confidence. The answer would have been {row.withheld}.")
    return "\n".join(filter(None, reasons))


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… [{len(text) - most:,} more characters]"


def failures(review: Review) -> list[Row]:
    """The cases that fail the lane: wrong, then errored, then the declines of a split that misses its floor."""
    counts = review.counts
    if not (counts.wrong or counts.error or review.short_splits):
        return []
    return sorted(filter(review.is_failure, review.rows()), key=lambda row: -SEVERITY[row.outcome])
