"""`sealane ask`."""

import json
import tomllib
from pathlib import Path

import click

from sealane.boundary.ask import ask as ask_lane
from sealane.data.cases import json_lines
from sealane.data.lane import load_lane
from sealane.data.replies import Failure
from sealane.data.workspace import Workspace
from sealane.errors import SealaneError
from sealane.files import read_text


@click.command()
@click.argument("lane")
@click.argument("text", metavar="[INPUT]", required=False)
@click.option("--file", type=click.Path(path_type=Path))
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE")
@click.option("--json", "as_json", is_flag=True)
def ask(lane: str, text: str | None, file: Path | None, settings: tuple[str, ...], as_json: bool) -> None:
    """Ask a lane's decider."""
    inputs = [row["input"] for _, row in json_lines(read_text(file).encode())] if file else [text]
    for reply in ask_lane(load_lane(Workspace.find(), lane), inputs, tomllib.loads("\n".join(settings))):
        if isinstance(reply, Failure):
            raise SealaneError(reply.message)
        click.echo(json.dumps(reply))
