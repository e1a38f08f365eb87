"""How fast an endpoint is asked: the lane's limits, and slower while the server pushes back."""

import asyncio
import time

DEFAULT_CONCURRENCY = 8


class Pace:
    def __init__(self, concurrency: int | None, jobs: int | None, per_second: float | None) -> None:
        self._most = min(filter(None, (concurrency, jobs)), default=DEFAULT_CONCURRENCY)
        self._window = float(self._most)
        self._interval = 1 / per_second if per_second else 0
        self._not_before = 0.0
        self.answered = 0
        self.throttled = 0

    @property
    def window(self) -> int:
        """How many cases may be in flight now."""
        return int(self._window)

    async def wait_for_turn(self) -> None:
        while (wait := self._not_before - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        self._not_before = time.monotonic() + self._interval

    def note_answer(self) -> None:
        self.answered += 1
        self._window = min(self._window + 0.25, self._most)

    def note_throttling(self) -> None:
        """Fewer new cases start, so that those which were turned away get through first."""
        self.throttled += 1
        self._window = max(self._window - 1, 1)

    def pause(self, seconds: float) -> None:
        """A server's limit is on the whole client, so every request waits."""
        self._not_before = max(self._not_before, time.monotonic() + seconds)
