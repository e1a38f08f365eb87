"""Printing for people. Every line goes through `say`, which keeps users' text from driving the terminal."""

import json
from collections.abc import Sequence
from typing import Any

import click

from sealane.text import printable

_COLOURS = {"passed": "green", "failed": "red", "unsound": "magenta", "error": "red"}


def say(text: str = "", *, indent: int = 0, err: bool = False, **style: Any) -> None:
    lines = "\n".join(" " * indent + line for line in printable(text).split("\n"))
    click.echo(click.style(lines, **style) if style else lines, err=err)


def say_verdict(status: str, detail: str) -> None:
    say(f"{status.upper()}: {detail}", fg=_COLOURS[status], bold=True)


def say_table(heading: Sequence[str], rows: Sequence[Sequence[str]], right: range = range(0)) -> None:
    """The columns in `right` are aligned to the right."""
    widths = [max(len(row[column]) for row in (heading, *rows)) for column in range(len(heading))]
    for row in (heading, *rows):
        cells = [
            cell.rjust(width) if column in right else cell.ljust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        say("  ".join(cells).rstrip(), **({"bold": True} if row is heading else {}))


def say_json(value: Any) -> None:
    click.echo(json.dumps(value))
