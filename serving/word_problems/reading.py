"""One reader's reading of an input, within the limits and the audit that both lanes set."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from serving.word_problems import audit
from serving.word_problems.notation import number_text, to_json, words_to_json
from serving.word_problems.setup import Setup, Unread

MAX_TEXT_LENGTH = 1200
READER_FAULT = "the reader failed"
# Exact arithmetic on numbers this long is slow, and no problem needs them.
_ENDLESS_NUMBER = re.compile(r"\d[\d,.]{40}")


@dataclass(frozen=True)
class Reading:
    lineage: str  # names the reader
    result: Setup | Unread

    @property
    def setup(self) -> Setup | None:
        return self.result if isinstance(self.result, Setup) else None


def is_too_long(text: object) -> bool:
    return isinstance(text, str) and len(text) > MAX_TEXT_LENGTH


def read_within_limits(read: Callable[[str], Setup | Unread], text: object) -> Setup | Unread:
    if not isinstance(text, str):
        return Unread("the input is not text")
    if is_too_long(text):
        return Unread(f"the text has more than {MAX_TEXT_LENGTH} characters")
    if endless := _ENDLESS_NUMBER.search(text):
        return Unread("a number has more than 40 characters", endless[0])
    try:
        result = read(text)
        return result if isinstance(result, Unread) else next(audit.faults(text, result), result)
    except Exception as error:  # Rules meet text that nobody foresaw, and the user is owed a decline.
        return Unread(f"{READER_FAULT}: {type(error).__name__}")


def traced(result: Setup | Unread, prefix: str = "") -> dict[str, Any]:
    """What a trace records of one reading."""
    if isinstance(result, Unread):
        return {f"{prefix}unread": result.detail, f"{prefix}stopped_at": result.words}
    facts = {fact.name: number_text(fact.value) for fact in result.facts}
    shown = {
        "family": result.family,
        "setup": to_json(result),
        "facts": facts,
        "words": words_to_json(result),
    }
    return {prefix + key: value for key, value in shown.items()}
