"""A table read from a user's file, the choices that settle how it is read, and the limits on it."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from sealane.data.cases import MAX_SPLIT_BYTES
from sealane.errors import InputError

FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet")
MAX_BYTES = MAX_SPLIT_BYTES  # of a file, and of what a compressed one expands to
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class Layout:
    """What is left unset is worked out from the file. Messages name these as the flags of `split import`."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quotes: bool = True
    sheet: str | None = None
    header_row: int | None = None
    columns: tuple[str, ...] = ()  # names for a file that has no header
    records: str | None = None  # where a JSON document holds its rows
    drop: tuple[str, ...] = ()
    keep_spelling: bool = False  # a JSON number such as 1.10 comes as `msgspec.Raw`, in place of a float


@dataclass
class Table:
    """Each row maps column names to JSON values. An empty cell has no key.

    In a table `of_text` (CSV, TSV or xlsx) every value is a string. `notes` say what was worked out.
    """

    where: str
    columns: list[str] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    unit: str = "line"
    of_text: bool = False
    delimiter: str | None = None
    unnamed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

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


def expands_too_far(where: str) -> InputError:
    return InputError(f"{where} expands to more than the limit of {MAX_BYTES // 2**20:,} MiB. Divide it.")


def plain_name(name: str) -> str:
    """A column's name with case, spacing and separators aside: " Expected-Answer " is expected_answer."""
    text = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-\u200b\ufeff]+", "_", text).strip("_:*")
