"""`exec`: an ordinary program, started by a worker once for each case, and so confined and timed as that is."""

from __future__ import annotations

import contextlib
import json
import re
import shutil
import signal
import subprocess
import threading
from collections import deque
from typing import IO, Any

from .calling import CallError

_PLACEHOLDER = re.compile(r"\{input((?:\.[\w-]+)*)\}")
_MAX_OUTPUT = 64 * 2**20


class Program:
    """A function from an input to a reply, which runs `words` with no shell."""

    def __init__(self, words: list[str], decline_exit: list[int]) -> None:
        if not shutil.which(words[0]):
            where = "is not a file that can be run" if "/" in words[0] else "is not on PATH"
            raise CallError(f"{words[0]} {where}")
        self._words, self._decline_exit = words, decline_exit
        self._reads_input = not any(map(_PLACEHOLDER.search, words))

    def __call__(self, given: Any) -> Any:
        words = [_PLACEHOLDER.sub(lambda found: _text(given, found[1]), word) for word in self._words]
        try:
            code, output, printed = _run(words, _text(given, "").encode() if self._reads_input else b"")
        except (OSError, ValueError) as error:
            raise CallError(f"it could not be started with this input: {error}") from None
        if code in self._decline_exit:
            return None
        last = f". It last printed: {printed}" if printed else ""
        if code < 0:
            cause = f"the process was killed by signal {-code} ({signal.strsignal(-code)})"
            raise CallError(cause + last, "signal", str(-code))
        if code:
            clue = "denied" if "Permission denied" in printed else "exit"
            raise CallError(f"the process exited with code {code}{last}", clue, str(code))
        try:
            text = output.decode()
        except UnicodeDecodeError as error:
            raise CallError(f"its output is not UTF-8, at byte {error.start}") from None
        return text[:-2] if text.endswith("\r\n") else text.removesuffix("\n")


def _text(given: Any, path: str) -> str:
    """A string as it is, and any other value as JSON."""
    for step in path.split(".")[1:]:
        try:
            given = given[int(step) if isinstance(given, list) else step]
        except (LookupError, TypeError, ValueError):
            raise CallError(f"the input has nothing at {{input{path}}}") from None
    return given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)


def _run(words: list[str], data: bytes) -> tuple[int, bytes, str]:
    """The exit code, the output, and the end of standard error. Unlike `communicate`, it keeps memory bounded."""
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe) as child:
        assert child.stdin and child.stdout and child.stderr
        tail = deque[bytes](maxlen=2)
        errors = child.stderr
        helpers = [
            threading.Thread(target=_feed, args=(child.stdin, data)),
            threading.Thread(target=tail.extend, args=(iter(lambda: errors.read(4096), b""),)),
        ]
        for helper in helpers:
            helper.start()
        output = child.stdout.read(_MAX_OUTPUT + 1)
        if len(output) > _MAX_OUTPUT:
            child.stdout.close()
            child.kill()
        for helper in helpers:
            helper.join()
    if len(output) > _MAX_OUTPUT:
        raise CallError(f"its output is longer than {_MAX_OUTPUT // 2**20} MiB")
    return child.returncode, output, b"".join(tail).decode(errors="replace").strip()[-400:]


def _feed(stream: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(BrokenPipeError), stream:  # A program need not read its input.
        stream.write(data)
