"""Printing for people. Every line goes through `say`, which keeps users' text from driving the terminal."""

import json
import sys
import time
from collections.abc import Sequence
from typing import Any, Self

import click

from sealane.base.text import printable

_COLOURS = {"passed": "green", "baseline": "yellow", "failed": "red", "unsound": "magenta", "error": "red"}


def say(text: str = "", *, indent: int = 0, err: bool = False, **style: Any) -> None:
    lines = "\n".join(" " * indent + line for line in printable(text).split("\n"))
    click.echo(click.style(lines, **style) if style else lines, err=err)


def warn(*warnings: str) -> None:
    for warning in warnings:
        say(f"warning: {warning}", fg="yellow", err=True)


def say_verdict(status: str, detail: str) -> None:
    say(f"{status.upper()}: {detail}", fg=_COLOURS[status], bold=True)


def say_table(heading: Sequence[str], rows: Sequence[Sequence[str]], right: range = range(0)) -> None:
    """The columns in `right` are aligned to the right."""
    table = [list(map(printable, row)) for row in (heading, *rows)]
    widths = [max(map(_columns, cells)) for cells in zip(*table, strict=True)]
    for row in table:
        pads = [" " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [pads[at] + cell if at in right else cell + pads[at] for at, cell in enumerate(row)]
        say("  ".join(cells).rstrip(), **({"bold": True} if row is table[0] else {}))


def _columns(text: str) -> int:
    """How wide a terminal shows the text."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value))


_QUIET_SECONDS = 1.0


class ProgressLine:
    """Shows that a long run is alive: one redrawn line on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (_QUIET_SECONDS if self._terminal else 3 * _QUIET_SECONDS)
        self._drawn = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def __call__(self, lane: str, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + (0.1 if self._terminal else 10)
        line = f"{lane}/{stage} {done:,}/{total:,}"
        if self._terminal:
            self._drawn = True
            print(f"\r\x1b[K[{'#' * (20 * done // total):<20}] {line}", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)
