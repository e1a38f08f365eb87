"""`batch` and `concurrency`: several cases under way at once. It runs in the user's interpreter.

Replies come in any order, so each line starts with "@", its item's position and the seconds that its call took.
When a failure may be another case's fault, the reply is "again", and the runner sends that item by itself.
"""

from __future__ import annotations

import asyncio
import functools
import inspect
import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .calling import Caller, CallError, Keywords, describe, event_loop, explain, fresh_copies, message


class Overlapping:
    """Serves the runner's assignments, with up to `concurrency` calls in flight and `batch` inputs in each."""

    def __init__(self, caller: Caller, start: dict[str, Any], send: Callable[[bytes], None]) -> None:
        self._caller, self._send, self._timeout = caller, send, start["timeout"]
        self._batch, self._concurrency = start["calling"]["batch"], start["calling"]["concurrency"] or 1
        is_async = any(map(inspect.iscoroutinefunction, (caller.function, type(caller.function).__call__)))
        self._threads = None if is_async or self._concurrency == 1 else ThreadPoolExecutor(self._concurrency)
        self._loop = event_loop()

    def serve(self, assignments: Iterator[bytes]) -> None:
        for assignment in assignments:
            config, items = json.loads(assignment)
            starts = iter(range(0, len(items), self._batch or 1))
            if self._concurrency == 1:
                self._in_turn(items, starts, config)
            else:
                slots = [
                    self._loop.create_task(self._slot(items, starts, config))
                    for _ in range(self._concurrency)
                ]
                self._loop.run_until_complete(asyncio.gather(*slots))

    def _in_turn(self, items: list[Any], starts: Iterator[int], config: Keywords) -> None:
        """Outside the loop, so that a plain function may run one of its own."""
        for start in starts:
            began, call = time.monotonic(), self._call(items, start, config)
            try:
                value = call()
                if hasattr(value, "__await__"):
                    value = self._loop.run_until_complete(value)
            except BaseException as error:
                value = error
            self._report(items, start, config, value, time.monotonic() - began)

    async def _slot(self, items: list[Any], starts: Iterator[int], config: Keywords) -> None:
        for start in starts:
            began, call = time.monotonic(), self._call(items, start, config)
            try:
                value = (
                    await self._loop.run_in_executor(self._threads, _caught, call)
                    if self._threads
                    else call()
                )
                if hasattr(value, "__await__"):
                    value = await value
            except BaseException as error:
                value = error
            self._report(items, start, config, value, time.monotonic() - began)

    def _call(self, items: list[Any], start: int, config: Keywords) -> Callable[[], Any]:
        return functools.partial(self._caller.call, self._given(items, start), **fresh_copies(config)())

    def _given(self, items: list[Any], start: int) -> Any:
        return items[start : start + self._batch] if self._batch else items[start]

    def _report(self, items: list[Any], start: int, config: Keywords, value: Any, seconds: float) -> None:
        caller, given = self._caller, self._given(items, start)
        count = len(given) if self._batch else 1
        if self._batch and not isinstance(value, BaseException):
            value = _caught(lambda: _as_list(value, count))
        if seconds > self._timeout and len(items) > 1:  # Another call may have blocked the loop.
            lines = [message("again", f"timed out after {self._timeout:g} seconds")] * count
        elif isinstance(value, CallError):
            lines = [message("failed", explain(value))] * count
        elif isinstance(value, BaseException) and count > 1:
            cause = caller.cause(value)
            lines = [message("again", "" if caller.decline_reason(cause) else describe(cause))] * count
        else:
            values = value if self._batch and not isinstance(value, BaseException) else [value]
            lines = [
                caller.raised(one, given, config) if isinstance(one, BaseException) else caller.returned(one)
                for one in values
            ]
        self._send(b"".join(b"@%d %f %s" % (start + at, seconds, line) for at, line in enumerate(lines)))


def _caught(call: Callable[[], Any]) -> Any:
    """The result, or the exception. A future cannot carry every kind."""
    try:
        return call()
    except BaseException as error:
        return error


def _as_list(value: Any, count: int) -> list[Any]:
    """Replies that cannot be matched to their inputs fail them all: apart, the fault would not show."""
    if not isinstance(value, Iterable) or isinstance(value, (str, bytes, Mapping, Set)):
        raise CallError(f"with `batch`, it must return a list, and it returned a {type(value).__name__}")
    replies = list(value)
    if len(replies) != count:
        raise CallError(
            f"it returned a list of {len(replies)} for a batch of {count}. Return one reply for each input"
        )
    return replies
