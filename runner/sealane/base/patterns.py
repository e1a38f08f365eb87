"""Users' regular expressions, matched under a time limit, so that one which backtracks costs one value."""

from typing import Any

SECONDS = 1.0


class PatternTimeoutError(Exception):
    """A match ran out of time. The message is a clause that names the pattern."""


class Pattern:
    """A pattern in the syntax of `re`. One that cannot be compiled raises ValueError."""

    def __init__(self, pattern: str) -> None:
        import regex

        try:
            self._compiled = regex.compile(pattern)
        except (regex.error, OverflowError, RecursionError) as error:
            raise ValueError(str(error)) from None
        self.pattern, self.groups = pattern, self._compiled.groups

    def search(self, text: str) -> Any:
        """The first match, or None. Raises PatternTimeoutError."""
        try:
            return self._compiled.search(text, timeout=_seconds(text))
        except (TimeoutError, MemoryError):
            raise self._too_slow() from None

    def last(self, text: str) -> Any:
        """The last match, or None. Raises PatternTimeoutError."""
        found = None
        try:
            for found in self._compiled.finditer(text, timeout=_seconds(text)):  # noqa: B007
                pass
        except (TimeoutError, MemoryError):
            raise self._too_slow() from None
        return found

    def _too_slow(self) -> PatternTimeoutError:
        return PatternTimeoutError(
            f"the pattern {self.pattern!r} took too long. It backtracks, as nested repeats such as (a+)+ do"
        )


def _seconds(text: str) -> float:
    """A sound pattern needs time in proportion to its text."""
    return SECONDS * (1 + len(text) / 2**20)
