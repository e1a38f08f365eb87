"""Lanes as MCP tools, over stdio. The SDK's low-level server is used because the other drops unknown keys."""

import sys
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, cast

import anyio
from anyio import to_thread
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from sealane import __version__
from sealane.boundary.gateway import CALLS_AT_ONCE, Gateway
from sealane.boundary.reply import JSON_SCHEMA, reply_text
from sealane.mcp_server.wire import for_sdk, read_lines, unwrap
from sealane.text import brief, nearest

_INSTRUCTIONS = (
    "Each tool is a gated serving path. You propose an input, and the lane alone decides. Pass on `served` as it is, "
    "and call an answer verified only when `status` is `verified`. A `refused` reply has no answer: do not guess one."
)


class _Tools:
    def __init__(self, gateways: Sequence[Gateway], log: Callable[[str], None]) -> None:
        self._gateways = {gateway.lane.name: gateway for gateway in gateways}
        # Each lane has threads of its own, so that one which hangs leaves the others theirs.
        self._threads = {name: anyio.CapacityLimiter(CALLS_AT_ONCE) for name in self._gateways}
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
        draft = await to_thread.run_sync(gateway.admit, unwrap(params.arguments), abandon_on_cancel=True)
        threads = None if draft.screening.reason else self._threads[name]
        outcome = await to_thread.run_sync(gateway.call, draft, abandon_on_cancel=True, limiter=threads)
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
    anyio.run(_serve, gateways, log)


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
    async with stdio_server(stdin=cast("anyio.AsyncFile[str]", _requests())) as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


async def _requests() -> AsyncIterator[str]:
    messages = (for_sdk(line) for line in read_lines(sys.stdin.fileno()) if line.strip())
    thread = anyio.CapacityLimiter(1)
    while message := await to_thread.run_sync(next, messages, "", abandon_on_cancel=True, limiter=thread):
        yield message
