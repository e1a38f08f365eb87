"""`sealane mcp`."""

import contextlib
from importlib.util import find_spec
from pathlib import Path

import click

from sealane.boundary.gateway import Gateway
from sealane.boundary.settings import Settings, parse_settings, unused_settings
from sealane.boundary.standing import envelope_trouble
from sealane.cli import options
from sealane.cli.ask import settings_option, strict_option, warn
from sealane.data.lane import Lane, load_lane
from sealane.data.registry import read_pins
from sealane.data.workspace import Workspace
from sealane.errors import PASSED, InputError
from sealane.files import expand_home


@click.command()
@options.lanes
@settings_option
@strict_option
@click.option(
    "--workspace",
    "folder",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The workspace, for a client that starts its servers in another folder.",
)
def mcp(names: tuple[str, ...], assignments: tuple[str, ...], strict: bool, folder: Path | None) -> int:
    """Serve each pinned lane as an MCP tool over stdio, inside its envelope.

    \b
    Examples:
      sealane mcp refunds --strict
      sealane mcp --workspace ~/shop --set verified_serving_enabled=true
    """
    if not find_spec("mcp"):
        raise InputError("the MCP server needs the SDK. Install sealane with its `mcp` extra.")
    given = parse_settings(assignments)
    lanes = _pinned_lanes(Workspace.find(folder and expand_home(folder)), names)
    shares = [Settings.of(lane, given) for lane in lanes]
    for warning in unused_settings(given, shares):
        warn(warning)
    with contextlib.ExitStack() as stack:
        gateways = [
            stack.enter_context(Gateway(lane, share, "strict" if strict else "on"))
            for lane, share in zip(lanes, shares, strict=True)
        ]
        for lane in lanes:
            if trouble := envelope_trouble(lane):
                warn(f"{lane.name} refuses every call. {trouble}")
        from sealane.mcp_server.server import serve

        warn(f"Serving over stdio: {', '.join(lane.name for lane in lanes)}")
        serve(gateways, warn)
    return PASSED


def _pinned_lanes(workspace: Workspace, names: tuple[str, ...]) -> list[Lane]:
    chosen, pins = workspace.select(names), read_pins(workspace)
    unpinned = [name for name in chosen if name not in pins]
    if unpinned and (names or unpinned == chosen):
        raise InputError(
            f"lane {unpinned[0]} has no pin, and only pinned lanes are served. "
            f"Run `sealane pin {unpinned[0]} --reason TEXT`."
        )
    if unpinned:
        warn(f"Not pinned, so not served: {', '.join(unpinned)}")
    return [load_lane(workspace, name) for name in chosen if name in pins]
