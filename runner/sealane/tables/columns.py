"""Choosing a table's columns by name, and reaching the fields nested in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET

from sealane import canonical
from sealane.errors import InputError
from sealane.tables.table import Table, plain_name
from sealane.text import brief, nearest

INPUT_NAMES = ("input", "question", "text", "prompt")
GOLD_NAMES = ("gold", "answer", "target", "expected", "label")
ID_NAMES = ("id", "case_id")


@dataclass(frozen=True)
class Column:
    """A column, or a field in it: `answers.0` is Column("answers", ("0",))."""

    name: str
    steps: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ".".join((self.name, *self.steps))

    def get(self, row: dict[str, Any]) -> Any:
        """UNSET when the cell is empty or has no such field."""
        value = row.get(self.name, UNSET)
        return descend(value, self.steps) if self.steps else value


def descend(value: Any, steps: Sequence[str]) -> Any:
    for step in steps:
        if isinstance(value, str):  # A CSV cell can hold JSON.
            try:
                value = canonical.loads(value)
            except ValueError:
                return UNSET
        if isinstance(value, dict):
            value = value.get(step, UNSET)
        elif isinstance(value, list) and re.fullmatch("-?[0-9]{1,9}", step):
            value = value[int(step)] if -len(value) <= int(step) < len(value) else UNSET
        else:
            return UNSET
    return value


def path_steps(path: str) -> list[str]:
    """`a.b[0]` and `a.b.0` are the same path."""
    return re.sub(r"\[(-?[0-9]+)\]", r".\1", path).split(".")


def pick_column(
    table: Table, asked: str | None, usual: Sequence[str], flag: str, taken: Sequence[Column | None] = ()
) -> Column | None:
    """The column that was asked for, or else the only one with a usual name that is not `taken`.

    None when nothing was asked for and no name is usual. Two candidates are an error that names `flag`.
    """
    if asked is not None:
        return named_column(table, asked, flag)
    found = [name for name in table.columns if plain_name(name) in usual and Column(name) not in taken]
    if len(found) > 1:
        names = " and ".join(map(brief, found))
        raise InputError(
            f"{table.where}: the columns {names} could each be meant. Choose with {flag} COLUMN."
        )
    return Column(found[0]) if found else None


def require_column(
    table: Table, asked: str | None, usual: Sequence[str], flag: str, taken: Sequence[Column | None] = ()
) -> Column:
    if column := pick_column(table, asked, usual, flag, taken):
        return column
    headless = " If the file has no header, name its columns with --columns A,B." if table.of_text else ""
    raise InputError(
        f"{table.where} has no column named {', '.join(usual[:-1])} or {usual[-1]}. "
        f"Choose one with {flag} COLUMN. It has: {listed(table.columns)}.{headless}"
    )


def named_column(table: Table, asked: str, flag: str) -> Column:
    """A column whose name has dots in it comes before a nested field."""
    steps = path_steps(asked)
    cuts = [(asked, []), *((".".join(steps[:cut]), steps[cut:]) for cut in range(len(steps) - 1, 0, -1))]
    for name, rest in cuts:
        alike = [column for column in table.columns if plain_name(column) == plain_name(name)]
        if name in alike or len(alike) == 1:
            column = Column(name if name in alike else alike[0], tuple(rest))
            if rest and all(column.get(row) is UNSET for row in table.rows):
                sample = next((row[column.name] for row in table.rows if column.name in row), None)
                raise InputError(
                    f"{table.where}: no row has the field {asked!r} that {flag} names. "
                    f"The first {column.name} is {brief(sample, 120)}."
                )
            return column
    raise InputError(
        f"{table.where} has no column {asked!r} for {flag}. {nearest(asked, table.columns[:50])}"
    )


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join([*(brief(name, 40) for name in names[:most]), *(["..."] if len(names) > most else [])])
