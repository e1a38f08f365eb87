"""One reader's reading of an input, within the limits that both lanes set."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from serving.word_problems.notation import number_text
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
    if _ENDLESS_NUMBER.search(text):
        return Unread("a number has more than 40 characters")
    try:
        return read(text)
    except Exception as error:  # Rules meet text that nobody foresaw, and the user is owed a decline.
        return Unread(f"{READER_FAULT}: {type(error).__name__}")


def cited_facts(setup: Setup) -> dict[str, str]:
    return {fact.name: number_text(fact.value) for fact in setup.facts}
