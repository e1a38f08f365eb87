"""JSON Lines: reading what people wrote, reading what Sealane stored, and appending to a log."""

import fcntl
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.files import display_path

T = TypeVar("T")

MAX_LINE_BYTES = 16 * 2**20
_CHUNK_BYTES = 2**20
# What people write in JSON, which its parser calls an invalid character.
_MISTAKES = {
    (b"NaN", b"-NaN", b"nan", b"Infinity", b"-Infinity", b"inf", b"-inf"): (
        "NaN and Infinity are not allowed. Write null, or the word in quotes"
    ),
    (b"//", b"/*", b"#"): "JSON has no comments. Remove the comment",
    (b"```",): "a Markdown code fence is no part of JSON. Remove the lines of ```",
    (b"'", "“".encode(), "‘".encode()): 'text takes straight double quotes (")',
    (b"True", b"False", b"None"): "write true, false and null as JSON spells them, and not as Python does",
    (b"<<<<<<<", b"=======", b">>>>>>>"): "this is the marker of a merge conflict. Resolve it",
}
_ARRAY = "the file is one JSON array, and must hold one object a line. `sealane split import` reads an array"


def json_fault(raw: bytes, error: ValueError) -> tuple[int | None, str]:
    """The offset at which `canonical.loads` stopped, if it says, and the cause in plain words."""
    if not (found := re.search(r" \(byte ([0-9]+)\)", str(error))):
        return None, str(error)
    offset = int(found[1])
    # The parser may have passed the first character of the mistake.
    starts = (offset, max(offset - 1, 0))
    named = (cause for at in starts for marks, cause in _MISTAKES.items() if raw.startswith(marks, at))
    return offset, next(named, str(error).replace(found[0], ""))


def text_lines(text: bytes) -> Iterator[tuple[int, bytes]]:
    """The number and bytes of each line that is not blank."""
    start = number = 0
    while start < len(text):
        end = text.find(b"\n", start) + 1 or len(text)
        # Joining files that Windows saved leaves a byte order mark in the middle.
        line = text[start:end].removeprefix(b"\xef\xbb\xbf")
        start, number = end, number + 1
        if line.strip():
            yield number, line


def json_lines(text: bytes) -> Iterator[tuple[int, Any]]:
    """The number and value of each line that is not blank. A bad line's value is a ValueError that says why."""
    if _is_array_of_objects(text):
        yield 1, ValueError(_ARRAY)
        return
    start, first = 0, 1
    while start < len(text):
        end = text.find(b"\n", start + _CHUNK_BYTES)
        end = len(text) - text.endswith(b"\n") if end < 0 else end
        chunk = text[start:end]
        lines = chunk.split(b"\n")
        rows = _decode_plain(chunk, lines)
        if rows is not None:
            yield from enumerate(rows, first)
        else:
            yield from ((first + number - 1, _decode(line)) for number, line in text_lines(chunk))
        start, first = end + 1, first + len(lines)


def _is_array_of_objects(text: bytes) -> bool:
    try:
        return bool(re.match(rb"\s*\[\s*\{", text) and msgspec.json.decode(text, type=msgspec.Raw))
    except (ValueError, RecursionError):
        return False


def _decode_plain(chunk: bytes, lines: list[bytes]) -> list[Any] | None:
    """Every line at once, or None when one of them needs a closer look."""
    longest = max(map(len, lines))
    if longest > MAX_LINE_BYTES or (
        longest > 2 * canonical.MAX_DEPTH and any(map(canonical.too_deep, lines))
    ):
        return None
    try:
        rows = list(map(msgspec.json.Decoder().decode, lines))
    except ValueError:
        return None
    return None if canonical.may_repeat_keys(chunk, rows) else rows


def _decode(line: bytes) -> Any:
    if len(line) > MAX_LINE_BYTES:
        return ValueError(f"the line is longer than the limit of {MAX_LINE_BYTES // 2**20} MiB")
    try:
        return canonical.loads(line.rstrip(b"\n"))
    except ValueError as error:
        offset, cause = json_fault(line, error)
        return ValueError(
            f"the line is not one valid JSON value{'' if offset is None else f' (byte {offset})'}: {cause}"
        )


def stored_header(data: bytes, where: str) -> Any:
    """The first line of a stored file, which holds its format."""
    try:
        return canonical.loads(data[: max(data.find(b"\n"), 0)])
    except ValueError as error:
        raise InputError(f"{where}:1: this is not a file that sealane wrote: {error}") from None


def stored_rows(data: bytes, kind: type[T], where: str) -> Iterator[T]:
    """The rows that follow a stored file's header. A damaged one is an error."""
    decode = msgspec.json.Decoder(kind).decode
    start, number = data.find(b"\n") + 1, 2
    while start < len(data):
        end = data.find(b"\n", start) + 1 or len(data)
        try:
            yield decode(data[start:end])
        except (ValueError, RecursionError) as error:
            raise InputError(f"{where}:{number}: this row is damaged: {error}") from None
        start, number = end, number + 1


def logged_rows(data: bytes, kind: type[T]) -> Iterator[T]:
    """The rows of an `AppendLog`. One that a kill tore is skipped, so that its work is done again."""
    decode = msgspec.json.Decoder(kind).decode
    for _, line in text_lines(data):
        try:
            yield decode(line)
        except (ValueError, RecursionError):
            continue


class AppendLog:
    """A file that gains one line at a time, so that a kill loses only the line being written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.parent.mkdir(exist_ok=True)
            self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
        except OSError as error:
            raise self._unwritable(error) from None
        # A kill may have torn the last line.
        self._lead = b"\n" if os.fstat(self._descriptor).st_size else b""

    def claim(self) -> bool:
        """Take sole use of the file until it is closed. False when another process has it."""
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def clear(self) -> None:
        os.ftruncate(self._descriptor, 0)
        self._lead = b""

    def append(self, row: Any) -> None:
        rest, self._lead = memoryview(self._lead + msgspec.json.encode(row) + b"\n"), b""
        try:
            while rest:
                rest = rest[os.write(self._descriptor, rest) :]
        except OSError as error:
            raise self._unwritable(error) from None

    def close(self) -> None:
        os.close(self._descriptor)

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"cannot write {display_path(self.path)}: {error.strerror}.")
