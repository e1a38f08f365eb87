"""`sealane init`, `new` and `list`."""

import shlex
from pathlib import Path
from typing import Any

import click

from sealane.base.files import display_path
from sealane.base.text import plural
from sealane.cli import options
from sealane.cli.output import say, say_json, say_table
from sealane.compare.table import COMPARATORS
from sealane.model.lane import load_lane
from sealane.model.registry import read_pins
from sealane.model.workspace import Workspace
from sealane.scaffold.create import init_workspace, new_lane
from sealane.scaffold.outline import Outline

_CALLS, _RETURNS = click.Choice(["value", "args", "kwargs"]), click.Choice(["reply", "value"])
_CODES = click.IntRange(1, 255)


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--reference", is_flag=True, help="Copy the reference lanes and their pins, in place of the starter."
)
def init(folder: Path, reference: bool) -> None:
    """Make a workspace. Files that already exist are left as they are.

    \b
    Example:
      sealane init demo && cd demo && sealane run
    """
    created, kept = init_workspace(folder, reference=reference)
    for path in kept:
        say(f"Kept your {path}")
    say(f"Created {plural(len(created), 'file')} in {folder.resolve()}")
    enter = "" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && "
    say(f"Next: {enter}sealane {'verify' if reference else 'run'}")


@click.command()
@click.argument("name", metavar="LANE")
@click.option("--decider", metavar="MODULE:FUNCTION", help="The function that really serves.")
@click.option("--exec", metavar="COMMAND", help="Or a program, run once a case. {input} may be an argument.")
@click.option(
    "--oracle", metavar="MODULE:FUNCTION", help="A separate implementation, which derives the gold."
)
@click.option("--oracle-exec", metavar="COMMAND", help="Or a program that derives it.")
@click.option("--labels", metavar="WHO", help="Who labels the gold, where no code can derive it.")
@click.option(
    "--interpreter", metavar="PYTHON", help="The project's Python. Default: that of .venv, if there is one."
)
@click.option(
    "--path", multiple=True, metavar="DIR", help="A folder to import from. Default: src, if there is one."
)
@click.option("--call", type=_CALLS, help="Spread a list (args) or an object (kwargs) into arguments.")
@click.option("--returns", type=_RETURNS, help="With value, the result is the answer as it is.")
@click.option("--decline-on", multiple=True, metavar="EXCEPTION", help="An exception that is a decline.")
@click.option(
    "--decline-exit", multiple=True, type=_CODES, metavar="CODE", help="An exit code that is a decline."
)
@click.option("--oracle-call", type=_CALLS, help="Default: as --call.")
@click.option("--oracle-returns", type=_RETURNS, help="Default: as --returns.")
@click.option("--oracle-decline-on", multiple=True, metavar="EXCEPTION", help="Default: as --decline-on.")
@click.option(
    "--oracle-decline-exit", multiple=True, type=_CODES, metavar="CODE", help="Default: as --decline-exit."
)
@click.option(
    "--compare",
    metavar="HOW",
    help=f"{', '.join(name for name in COMPARATORS if name != 'judge')} or MODULE:FUNCTION. Default: exact.",
)
@click.option("--any-of", is_flag=True, help="Each gold is a list, and one match is enough.")
@click.option(
    "--ignore", multiple=True, metavar="WHAT", help="For text: articles, punctuation. For json: a path."
)
@click.option("--tolerance", type=float, help="For number and json.")
@click.option("--relative-tolerance", type=float, help="For number and json: a share of the gold.")
@click.option("--unordered", is_flag=True, help="For json: lists match in any order.")
def new(name: str, **flags: Any) -> None:
    """Add a lane: for your own code with --decider or --exec, or else as a working example to edit.

    \b
    Examples:
      sealane new refunds --decider shop.rules:decide --labels "support team"
      sealane new toml --decider tomllib:loads --returns value --decline-on ValueError --labels "the spec"
      sealane new sorting --exec "sort -n" --oracle oracles.sorting:derive
      sealane new numerals
    """
    outline = Outline(**flags)
    for path in new_lane(Workspace.find(), name, outline):
        say(f"Created {display_path(path)}")
    say(
        f"Next: sealane split import FILE --lane {name} --split dev"
        if outline.decider or outline.exec
        else f"Next: sealane run {name}"
    )


@click.command("list")
@options.as_json
def list_lanes(as_json: bool) -> None:
    """List the lanes, with their splits and pins. Nothing is run.

    \b
    Example:
      sealane list
    """
    workspace = Workspace.find()
    pins = {name: pin.sha256 for name, pin in read_pins(workspace).items()}
    lanes = [load_lane(workspace, name) for name in workspace.lane_names()]
    if as_json:
        entries = [
            {"lane": lane.name, "summary": lane.spec.summary, "pin": pins.get(lane.name)}
            | {"splits": lane.open_splits, "sealed": lane.sealed_splits}
            for lane in lanes
        ]
        say_json({"lanes": entries})
    elif not lanes:
        say("There is no lane yet. Add one with `sealane new NAME`.")
    else:
        rows = [
            (
                lane.name,
                pins.get(lane.name, "none")[:12],
                ", ".join([*lane.open_splits, *(f"{split} (sealed)" for split in lane.sealed_splits)])
                or "none",
                " ".join(lane.spec.summary.split()),
            )
            for lane in lanes
        ]
        say_table(("lane", "pin", "splits", "summary"), rows)
