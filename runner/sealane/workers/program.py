"""The program that a worker runs: load one function, call it on each item, reply line by line.

It and its relative imports use the standard library of Python 3.9 alone, since they run in the user's interpreter.
A reply line is the JSON of the returned value. A line that starts with "!" is a message of the worker's own.
"""

from __future__ import annotations

import gc
import json
import os
import sys
from collections.abc import Callable, Iterator
from importlib import import_module

from . import watching

MAX_DEPTH = 100
_DENIED = ("Permission denied", "unable to open database")  # how libraries pass it on
Function = Callable[..., object]

encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.forked = False

    def mark_forked(self) -> None:
        self.forked = True

    def send(self, line: bytes) -> None:
        # A forked copy that went on replying would shift every later reply onto the wrong case.
        if self.forked and not line.startswith(b'!["loaded"'):
            os._exit(0)
        sent = os.write(self.descriptor, line)
        while sent < len(line):
            sent += os.write(self.descriptor, line[sent:])

    def tell(self, kind: str, content: object) -> None:
        self.send(b"!" + json.dumps([kind, content]).encode() + b"\n")


def load(target: str) -> Function:
    """A target that starts with a dot is one of ours, beside this file."""
    module, _, attributes = target.partition(":")
    found: object = import_module(module, __package__)
    for attribute in attributes.split("."):
        found = getattr(found, attribute)
    if not callable(found):
        raise TypeError(f"{attributes} is a {type(found).__name__}, which cannot be called")
    return found


def describe(error: BaseException) -> str:
    place, step = "", error.__traceback__
    while step:
        filename = step.tb_frame.f_code.co_filename
        if watching.is_users(filename):
            place = f" (at {filename.removeprefix(os.getcwd() + os.sep)}:{step.tb_lineno})"
        step = step.tb_next
    try:
        text = str(error)[:2000]
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}{place}".encode(errors="backslashreplace").decode()


def clue(error: BaseException) -> list[str]:
    """What kind of failure it is and what it concerns, from which the runner words a hint."""
    if isinstance(error, ImportError):
        return ["import", error.name or ""]
    if isinstance(error, PermissionError) or any(sign in describe(error) for sign in _DENIED):
        return ["denied", ""]
    return ["", ""]


def depth(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(depth, value), default=0) if isinstance(value, (list, tuple)) else 0


def reply_line(value: object) -> bytes:
    if type(value) is int:
        return b"%d\n" % value
    text = encode(value)
    if (
        len(text) > 2 * MAX_DEPTH
        and text.count("[") + text.count("{") > MAX_DEPTH
        and depth(value) > MAX_DEPTH
    ):
        raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")
    return text.encode() + b"\n"


def adapt(function: Function, mode: str) -> Function:
    """See `CallMode` in launch.py."""

    def spread(item: list[object]) -> object:
        arguments, keywords = item
        assert isinstance(arguments, list) and isinstance(keywords, dict)
        result = function(*arguments, **keywords)
        return list(result) if isinstance(result, Iterator) else result

    def discard(item: object) -> None:
        function(item)

    return {"input": function, "arguments": spread, "discard": discard}[mode]


def serve(function: Function, batches: Iterator[bytes], channel: Channel) -> None:
    loop = None
    for batch in batches:
        keywords, items = json.loads(batch)
        # A function may change a list or a table in its config, and the next case must not see that.
        mutable = any(isinstance(value, (list, dict)) for value in keywords.values()) and json.dumps(keywords)
        for item in items:
            try:
                value = function(item, **(json.loads(mutable) if mutable else keywords))
                if hasattr(value, "__await__"):
                    import asyncio

                    # One loop serves every case, since clients keep connections that belong to it.
                    loop = loop or asyncio.new_event_loop()
                    value = loop.run_until_complete(value)
            except BaseException as error:
                channel.tell("failed", [describe(error), *clue(error)])
                continue
            try:
                line = reply_line(value)
            except Exception as error:
                channel.tell(
                    "failed", [f"the reply is not JSON: {describe(error).partition(' (at ')[0]}", "", ""]
                )
            else:
                channel.send(line)


def main() -> None:
    requests, replies = int(sys.argv[1]), int(sys.argv[2])
    del sys.argv[1:]
    os.set_inheritable(requests, False)
    os.set_inheritable(replies, False)
    channel = Channel(replies)
    os.register_at_fork(after_in_child=channel.mark_forked)
    batches = os.fdopen(requests, "rb")
    start = json.loads(batches.readline())
    sys.path[:0] = start["path"]
    gc.set_threshold(5000)  # The default, 700 before Python 3.13, slows loading and busy deciders.
    watching.start(channel.tell, start)
    try:
        function = adapt(load(start["target"]), start["mode"])
    except BaseException as error:
        channel.tell("unloadable", [describe(error), *clue(error)])
        return
    channel.tell("ready", None)
    serve(function, batches, channel)
