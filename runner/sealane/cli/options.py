"""Arguments and options that several commands share."""

import dataclasses
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from sealane.base.errors import InputError
from sealane.cli.output import say, warn
from sealane.model.lane import Lane, load_lane
from sealane.model.workspace import Workspace
from sealane.tables.table import FORMATS, Layout

if TYPE_CHECKING:  # Every command loads this module, and few need the code that writes splits.
    from sealane.splits.destination import WriteMode

Names = tuple[str, ...]  # the values of an argument or option that may be repeated

lanes = click.argument("names", metavar="[LANE]...", nargs=-1)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on standard output.")
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    help="Worker processes. Default: as many as help, up to the cores.",
)
live = click.option(
    "--live", is_flag=True, help="Ask a remote decider again, in place of its recorded replies."
)


Command = TypeVar("Command", bound=Callable[..., Any])


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


file = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
lane = click.option("--lane", "lane_name", metavar="L", help="The lane. Default: the only one.")
like = click.option("--like", metavar="S", help="Give a new split the config of this one.")
writing = together(
    click.option("--append", is_flag=True, help="Add to what is there, and skip what it already has."),
    click.option("--replace", is_flag=True, help="Overwrite what is there."),
    click.option("--dry-run", is_flag=True, help="Say what would be written, and write nothing."),
)
encoding = click.option("--encoding", metavar="NAME", help="Default: the one that the bytes suggest.")
layout = together(
    click.option("--format", type=click.Choice(FORMATS), help="Default: by the file's content and name."),
    encoding,
    click.option("--delimiter", metavar="CHAR", help="One character, or tab. Default: the one that fits."),
    click.option("--quotes/--no-quotes", default=True, help="Whether quotes enclose a cell."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number."),
    click.option(
        "--header-row", type=click.IntRange(1, 10**6), metavar="N", help="The header's line or row."
    ),
    click.option("--columns", metavar="A,B", help="Names for the columns of a file that has no header."),
    click.option(
        "--records", metavar="PATH", help="Where JSON or YAML holds its rows, such as data.*.items."
    ),
    click.option("--drop", multiple=True, metavar="COL", help="Leave this column out. May be repeated."),
)


def take_layout(flags: dict[str, Any]) -> Layout:
    """Removes the flags that it uses."""
    given = {field.name: flags.pop(field.name) for field in dataclasses.fields(Layout) if field.name in flags}
    names = given["columns"].split(",") if given["columns"] else ()
    given["columns"] = tuple(name.strip() for name in names)
    return Layout(**given)


def mode_of(append: bool, replace: bool) -> "WriteMode":
    if append and replace:
        raise click.UsageError("Pass --append or --replace, not both.")
    return "append" if append else "replace" if replace else "create"


def chosen_lane(name: str | None) -> Lane:
    workspace = Workspace.find()
    names = workspace.select([] if name is None else [name])
    if len(names) > 1:
        raise InputError(f"choose a lane with --lane. There are: {', '.join(names)}.")
    return load_lane(workspace, names[0])


def say_all(notes: Iterable[str], warnings: Iterable[str] = ()) -> None:
    for note in notes:
        say(note)
    warn(*warnings)
