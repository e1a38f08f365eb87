"""A table read from a user's file: how it is read, its limits, and choosing its columns by name."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec import UNSET

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.text import brief, nearest, quoted_list
from sealane.model.cases import MAX_SPLIT_BYTES

FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl", "yaml", "parquet")
MAX_BYTES = MAX_SPLIT_BYTES  # of a file, and of what a compressed one expands to
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
# Sheets compress about tenfold, and very repetitive ones thirtyfold.
MAX_EXPANSION = 100
_ALWAYS_ALLOWED_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Layout:
    """How a file is read. What is left unset is worked out from the file."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quotes: bool = True
    sheet: str | None = None
    header_row: int | None = None
    columns: tuple[str, ...] = ()  # names for a file that has no header
    records: str | None = None  # where a document holds its rows
    named: tuple[str, ...] = ()  # fields that the user asked for, which any object around a row may hold
    drop: tuple[str, ...] = ()
    keep_spelling: bool = False  # a JSON number such as 1.10 comes as `msgspec.Raw`, in place of a float
    lane_table: str | None = None  # where these are keys in lane.toml, and not flags


@dataclass
class Table:
    """A file's rows. Each maps column names to JSON values. An empty cell has no key.

    In a table `of_text` (CSV, TSV or xlsx) every value is a string. `notes` say what was worked out.
    """

    where: str
    lane_table: str | None = None  # see Layout
    columns: list[str] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    unit: str = "line"
    of_text: bool = False
    is_untyped: bool = False  # even the values inside lists and objects are text, as in YAML
    empty: Any = UNSET  # what the file holds where a row has no key
    delimiter: str | None = None
    unnamed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def option(self, flag: str) -> str:
        """One of the layout's settings as the user would give it, such as --header-row or recorded.header_row."""
        if self.lane_table is None:
            return f"--{flag}"
        return f"{self.lane_table}.{'quotes = false' if flag == 'no-quotes' else flag.replace('-', '_')}"

    def place(self, line: int) -> str:
        return f"{self.where}:{line}" if self.unit == "line" else f"{self.where}, {self.unit} {line}"

    def add(self, line: int, row: dict[str, Any]) -> None:
        if len(self.rows) == MAX_ROWS:
            raise over_limit(self.where, MAX_ROWS, "rows")
        self.rows.append(row)
        self.lines.append(line)

    def refuse(self, line: int, problem: str) -> None:
        self.problems.append(f"{self.place(line)}: {problem}")


def over_limit(where: str, limit: int, what: str) -> InputError:
    return InputError(f"{where} has more than the limit of {limit:,} {what}. Divide it.")


def allowance(data: bytes) -> int:
    """The most that a workbook, or YAML with aliases, may expand to."""
    return min(MAX_BYTES, max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * len(data)))


def expands_too_far(where: str) -> InputError:
    return InputError(f"{where} expands to more than the limit of {MAX_BYTES // 2**20:,} MiB. Divide it.")


def plain_name(name: str) -> str:
    """A column's name with case, spacing and separators aside: " Expected-Answer " is expected_answer."""
    text = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-\u200b\ufeff]+", "_", text).strip("_:*")


INPUT_NAMES = ("input", "question", "text", "prompt")
GOLD_NAMES = ("gold", "answer", "target", "expected", "label")
ID_NAMES = ("id", "case_id")


class Column(NamedTuple):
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
    """The field at the path, or UNSET. On a list, `*` gives the list of each item's field."""
    for done, step in enumerate(steps, 1):
        if isinstance(value, str):  # A CSV cell can hold JSON.
            try:
                value = canonical.loads(value)
            except ValueError:
                return UNSET
        if isinstance(value, dict):
            value = value.get(step, UNSET)
        elif isinstance(value, list) and step == "*":
            return [field for item in value if (field := descend(item, steps[done:])) is not UNSET]
        elif isinstance(value, list) and re.fullmatch("-?[0-9]{1,9}", step):
            value = value[int(step)] if -len(value) <= int(step) < len(value) else UNSET
        else:
            return UNSET
    return value


def path_steps(path: str) -> list[str]:
    """`a.b[0]` and `a.b.0` are the same path."""
    return re.sub(r"\[(-?[0-9]+|\*)\]", r".\1", path).split(".")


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
    headless = (
        f" If the file has no header, name its columns with {table.option('columns')} A,B."
        if table.of_text
        else ""
    )
    raise InputError(
        f"{table.where} has no column named {', '.join(usual[:-1])} or {usual[-1]}. "
        f"Choose one with {flag} COLUMN. It has: {quoted_list(table.columns)}.{headless}"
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
