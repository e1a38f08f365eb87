"""Showing that a long run is alive."""

import sys
import time
from typing import Self

_QUIET_SECONDS = 1.0


class ProgressLine:
    """On a terminal it redraws one line. In a log it adds a line now and then. Quick runs show nothing."""

    def __init__(self, lane: str) -> None:
        self._lane = lane
        self._terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (_QUIET_SECONDS if self._terminal else 3 * _QUIET_SECONDS)
        self._drawn = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + (0.1 if self._terminal else 10)
        line = f"{self._lane}/{stage} {done:,}/{total:,}"
        if self._terminal:
            self._drawn = True
            print(f"\r\x1b[K[{'#' * (20 * done // total):<20}] {line}", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)
