"""The program that a worker runs: load one function, call it on each item, reply line by line.

It and its relative imports use the standard library of Python 3.9 alone, since they run in the user's interpreter.
A reply line is the JSON of the returned value. A line that starts with "!" is a message of the worker's own.
"""

from __future__ import annotations

import _thread
import gc
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

from . import watching
from .calling import Caller, event_loop, explain, fresh_copies, load, message


class Channel:
    """The pipe to the runner. Any thread may use it."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.forked = False
        self._lock = _thread.RLock()

    def mark_forked(self) -> None:
        self.forked, self._lock = True, _thread.RLock()

    def send(self, line: bytes) -> None:
        # A forked copy that went on replying would shift every later reply onto the wrong case.
        if self.forked and not line.startswith(b'!["loaded"'):
            os._exit(0)
        with self._lock:
            sent = os.write(self.descriptor, line)
            while sent < len(line):
                sent += os.write(self.descriptor, line[sent:])

    def tell(self, kind: str, content: object) -> None:
        self.send(message(kind, content))


def serve(caller: Caller, assignments: Iterator[bytes], channel: Channel) -> None:
    call, returned, send = caller.call, caller.returned, channel.send
    for assignment in assignments:
        config, items = json.loads(assignment)
        fresh = fresh_copies(config)
        for item in items:
            try:
                value = call(item, **fresh()) if config else call(item)
                if hasattr(value, "__await__"):
                    value = event_loop().run_until_complete(value)
            except BaseException as error:
                send(caller.raised(error, item, config))
            else:
                send(returned(value))


def open_caller(start: dict[str, Any]) -> Caller:
    target, calling = start["target"], start["calling"]
    if isinstance(target, str):
        return Caller(load(target), start["mode"], calling)
    from .execute import Program

    return Caller(Program(target, calling["decline_exit"]), "input", calling)


def main() -> None:
    requests, replies = int(sys.argv[1]), int(sys.argv[2])
    del sys.argv[1:]
    os.set_inheritable(requests, False)
    os.set_inheritable(replies, False)
    channel = Channel(replies)
    os.register_at_fork(after_in_child=channel.mark_forked)
    assignments = os.fdopen(requests, "rb")
    start = json.loads(assignments.readline())
    sys.path[:0] = start["path"]
    gc.set_threshold(5000)  # The default, 700 before Python 3.13, slows loading and busy deciders.
    watching.start(channel.tell, start)
    try:
        caller = open_caller(start)
    except BaseException as error:
        channel.tell("unloadable", explain(error))
        return
    if start["calling"]["batch"] or start["calling"]["concurrency"]:
        from .overlapping import Overlapping

        overlapping = Overlapping(caller, start, channel.send)
        channel.tell("ready", None)
        overlapping.serve(assignments)
    else:
        channel.tell("ready", None)
        serve(caller, assignments, channel)
