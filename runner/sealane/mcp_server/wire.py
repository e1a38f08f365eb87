"""Reading requests ahead of the SDK, whose parser gives up on deep input and keeps the last of two equal keys.

A tool call's arguments are judged here, and pass through the SDK wrapped in one string.
"""

import os
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from sealane import canonical
from sealane.boundary.limits import Unreadable, parse_call

MAX_LINE_BYTES = 64 * 2**20
_MAX_PASSED_BYTES = 2 * 2**20
_KEPT_ENDS = 4096
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w.:-]{0,200}")'
# Clients put the id either before the parameters or last of all.
_ID_AT_AN_END = (re.compile(rb"\A\s*\{[^{\[]*?" + _ID), re.compile(_ID + rb"[^{}\[\]]*\}\s*\Z"))
_NEXT_BRACKETS = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[{]+|[\]}]+)', re.DOTALL)
_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def read_lines(descriptor: int, limit: int = MAX_LINE_BYTES) -> Iterator[bytes]:
    """Of a line beyond the limit only the two ends are kept, with a byte between them that no JSON has."""
    line, is_cut = bytearray(), False
    while chunk := os.read(descriptor, 2**20):
        for piece in chunk.splitlines(keepends=True):
            line += piece
            if is_cut or len(line) > limit:
                line[_KEPT_ENDS:-_KEPT_ENDS], is_cut = b"\0", True
            if piece.endswith(b"\n"):
                yield bytes(line)
                line, is_cut = bytearray(), False
    if line:
        yield bytes(line)


def for_sdk(line: bytes) -> str:
    """The message with any tool arguments wrapped. One that cannot be read becomes one that the SDK rejects by id."""
    try:
        try:
            message = _wrapped(line)
        except RecursionError:
            message = _wrapped(_pruned(line))
        if len(message) <= _MAX_PASSED_BYTES:
            return message.decode()
    except (ValueError, RecursionError):
        pass
    found = _ID_AT_AN_END[0].search(line[:_KEPT_ENDS]) or _ID_AT_AN_END[1].search(line[-_KEPT_ENDS:])
    return f'{{"jsonrpc":"2.0","id":{found[1].decode() if found else "null"},"method":null}}'


def unwrap(arguments: dict[str, Any] | None) -> Any:
    """The call that `for_sdk` wrapped."""
    assert arguments is not None
    return (
        Unreadable[arguments["unreadable"]]
        if "unreadable" in arguments
        else canonical.loads(arguments["call"])
    )


def _wrapped(line: bytes) -> bytes:
    message: dict[str, Any] = _fields(line)
    if "params" in message and msgspec.json.decode(message.get("method", b"null")) == "tools/call":
        params: dict[str, Any] = _fields(message["params"])
        call = parse_call(bytes(params.get("arguments", b"{}")))
        is_unreadable = isinstance(call, Unreadable)
        params["arguments"] = (
            {"unreadable": call.name} if is_unreadable else {"call": canonical.dumps(call).decode()}
        )
        message["params"] = params
    return msgspec.json.encode(message)


def _pruned(line: bytes) -> bytes:
    """The line with null in place of whatever lies very deep. What is left is still too deep for a call."""
    kept, depth, keep_from, position = [], 0, 0, 0
    limit = canonical.MAX_DEPTH
    while found := _NEXT_BRACKETS.match(line, position):
        start, position = found.span(1)
        after = depth + (position - start) * (1 if line[start] in b"[{" else -1)
        if depth <= limit < after:
            kept += [line[keep_from : start + limit - depth], b"null"]
        elif after <= limit < depth:
            keep_from = start + depth - limit
        depth = after
    return b"".join([*kept, line[keep_from:]])
