"""Lanes as MCP tools, over stdio. The SDK's low-level server is used because the other drops unknown keys."""

import asyncio
import os
import re
import sys
import threading
import unicodedata
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar, cast

import msgspec
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from sealane import __version__
from sealane.base import canonical
from sealane.base.text import brief, nearest
from sealane.serve.gateway import CALLS_AT_ONCE, Gateway
from sealane.serve.request import CallFault, parse_call
from sealane.serve.response import JSON_SCHEMA, reply_text

T = TypeVar("T")
_INSTRUCTIONS = (
    "Each tool is a gated serving path. You propose an input, and the lane alone decides. Pass on `served` as it is, "
    "and call an answer verified only when `status` is `verified`. A `refused` reply has no answer: do not guess one."
)


def tool_name(lane: str) -> str:
    """The protocol allows ASCII alone. A digest keeps two lanes that lose their other letters apart."""
    if lane.isascii():
        return lane
    plain = re.sub("[^A-Za-z0-9_-]", "", unicodedata.normalize("NFKD", lane))
    return f"{plain[:50] or 'lane'}-{canonical.digest(lane)[:8]}"


class _Tools:
    def __init__(self, gateways: Sequence[Gateway], log: Callable[[str], None]) -> None:
        self._gateways = {gateway.lane.name: gateway for gateway in gateways}
        self._lanes = {tool_name(name): name for name in self._gateways}
        # Calls wait here and not in threads, so one that is cancelled while it waits is never run.
        self._turns = {name: asyncio.Semaphore(CALLS_AT_ONCE) for name in self._gateways}
        self._log = log

    async def list(self, _context: object, _params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=tool_name(name),
                description=gateway.lane.spec.summary or f"Ask the {name} lane.",
                input_schema=gateway.screen.json_schema(),
                output_schema=JSON_SCHEMA,
            )
            for name, gateway in self._gateways.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call(self, _context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        name = self._lanes.get(params.name, params.name)
        if (gateway := self._gateways.get(name)) is None:
            message = f"There is no tool {brief(name, 100)}. {nearest(name[:100], self._lanes)}"
            raise MCPError(types.INVALID_PARAMS, message)
        pending = await _in_thread(lambda: gateway.admit(unwrap(params.arguments)))
        if pending.screening.reason:
            outcome = pending.invalid()
        else:
            async with self._turns[name]:
                outcome = await _in_thread(lambda: gateway.call(pending))
        reply = outcome.reply
        if outcome.note:
            self._log(f"{name}: {reply['reason']}: {outcome.note}")
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=reply_text(reply))],
            structured_content=reply,
            is_error=reply["status"] in ("error", "invalid"),
        )


def serve(gateways: Sequence[Gateway], log: Callable[[str], None]) -> None:
    """Until standard input closes."""
    asyncio.run(_serve(gateways, log))


async def _serve(gateways: Sequence[Gateway], log: Callable[[str], None]) -> None:
    tools = _Tools(gateways, log)
    server: Server[Any] = Server(
        "sealane",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=tools.list,
        on_call_tool=tools.call,
    )
    server.middleware.clear()  # The SDK's default is telemetry.
    # The transport only iterates over its input.
    async with stdio_server(stdin=cast(Any, _requests())) as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


async def _requests() -> AsyncIterator[str]:
    messages = (for_sdk(line) for line in read_lines(sys.stdin.fileno()) if line.strip())
    while message := await _in_thread(lambda: next(messages, "")):
        yield message


async def _in_thread(work: Callable[[], T]) -> T:
    """A thread pool waits for its threads at exit, so one hung call would keep the server alive."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


MAX_MESSAGE_BYTES = 64 * 2**20
_MAX_PASSED_BYTES = 2 * 2**20
_KEPT_ENDS = 4096
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w.:-]{0,200}")'
# Clients put the id either before the parameters or last of all.
_ID_AT_AN_END = (re.compile(rb"\A\s*\{[^{\[]*?" + _ID), re.compile(_ID + rb"[^{}\[\]]*\}\s*\Z"))
_NEXT_BRACKETS = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+([\[{]+|[\]}]+)', re.DOTALL)
_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def read_lines(descriptor: int, limit: int = MAX_MESSAGE_BYTES) -> Iterator[bytes]:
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
        CallFault[arguments["unreadable"]]
        if "unreadable" in arguments
        else canonical.loads(arguments["call"])
    )


def _wrapped(line: bytes) -> bytes:
    message: dict[str, Any] = _fields(line)
    if "params" in message and msgspec.json.decode(message.get("method", b"null")) == "tools/call":
        params: dict[str, Any] = _fields(message["params"])
        call = parse_call(bytes(params.get("arguments", b"{}")))
        is_unreadable = isinstance(call, CallFault)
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
