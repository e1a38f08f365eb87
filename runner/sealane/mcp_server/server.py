"""Lanes as MCP tools, over stdio. The SDK's low-level server is used because the other drops unknown keys."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar, cast

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from sealane import __version__
from sealane.boundary.gateway import CALLS_AT_ONCE, Gateway
from sealane.boundary.reply import JSON_SCHEMA, reply_text
from sealane.mcp_server.wire import for_sdk, read_lines, unwrap
from sealane.text import brief, nearest

T = TypeVar("T")
_INSTRUCTIONS = (
    "Each tool is a gated serving path. You propose an input, and the lane alone decides. Pass on `served` as it is, "
    "and call an answer verified only when `status` is `verified`. A `refused` reply has no answer: do not guess one."
)


class _Tools:
    def __init__(self, gateways: Sequence[Gateway], log: Callable[[str], None]) -> None:
        self._gateways = {gateway.lane.name: gateway for gateway in gateways}
        # Calls wait here and not in threads, so one that is cancelled while it waits is never run.
        self._turns = {name: asyncio.Semaphore(CALLS_AT_ONCE) for name in self._gateways}
        self._log = log

    async def list(self, _context: object, _params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=gateway.lane.spec.summary or f"Ask the {name} lane.",
                input_schema=gateway.screen.json_schema(),
                output_schema=JSON_SCHEMA,
            )
            for name, gateway in self._gateways.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call(self, _context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        name = params.name
        if (gateway := self._gateways.get(name)) is None:
            message = f"There is no tool {brief(name, 100)}. {nearest(name[:100], self._gateways)}"
            raise MCPError(types.INVALID_PARAMS, message)
        draft = await _in_thread(lambda: gateway.admit(unwrap(params.arguments)))
        if draft.screening.reason:
            outcome = draft.invalid()
        else:
            async with self._turns[name]:
                outcome = await _in_thread(lambda: gateway.call(draft))
        reply = outcome.reply
        if outcome.note:
            self._log(f"{name}: {reply['reason']}: {outcome.note}")
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=reply_text(reply))],
            structured_content=reply,
            is_error=reply["status"] == "error",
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
