"""Reading a table from any of the files that people have. No value is retyped."""

from collections.abc import Iterable
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import display_path, read_bytes
from sealane.base.text import listing
from sealane.tables.decoding import utf8_text
from sealane.tables.delimited import read_delimited
from sealane.tables.json_rows import read_json
from sealane.tables.parquet import read_parquet
from sealane.tables.table import (
    FORMATS,
    GOLD_NAMES,
    ID_NAMES,
    INPUT_NAMES,
    MAX_BYTES,
    Layout,
    Table,
    named_column,
    path_steps,
    plain_name,
)
from sealane.tables.workbook import read_workbook

_SUFFIXES = {name: name for name in FORMATS} | {
    "ndjson": "jsonl",
    "tab": "tsv",
    "xlsm": "xlsx",
    "pq": "parquet",
}
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old xls workbook, or one with a password. Save it as plain xlsx or as CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"%PDF": "a PDF. Export the table as CSV or xlsx",
}
_AUTOMATIC = Layout()


def read_table(
    path: Path, layout: Layout = _AUTOMATIC, expected: Iterable[str] = (*INPUT_NAMES, *GOLD_NAMES, *ID_NAMES)
) -> Table:
    """Every row of the file, or an InputError that lists the bad ones.

    `expected` are the names of the columns that matter. They tell the header from a title above it.
    """
    table = Table(display_path(path), layout.lane_table)
    data = read_bytes(path, MAX_BYTES)
    names = {plain_name(name) for asked in expected for name in (asked, path_steps(asked)[0])}
    kind = layout.format or _binary_format(data, table.where) or _SUFFIXES.get(path.suffix[1:].lower())
    if kind == "xlsx":
        read_workbook(table, data, names, layout)
    elif kind == "parquet":
        read_parquet(table, data, layout)
    else:
        data = utf8_text(data, layout.encoding, table)
        if kind in ("json", "jsonl") or (kind is None and data[:1000].lstrip().startswith((b"{", b"["))):
            read_json(table, data, layout, named_lines=kind == "jsonl")
        else:
            read_delimited(table, data, names, layout, tabs=kind == "tsv")
    if table.problems:
        raise InputError(listing(table.problems))
    if not table.rows:
        raise InputError(f"{table.where} has no rows{' below its header' if table.columns else ''}.")
    for asked in layout.drop:
        _drop(table, asked)
    return table


def _binary_format(data: bytes, where: str) -> str | None:
    for mark, what in _UNSUPPORTED.items():
        if data.startswith(mark):
            raise InputError(f"{where} is {what}.")
    if data.startswith(b"PK\x03\x04"):
        return "xlsx"
    return "parquet" if data.startswith(b"PAR1") and data.endswith(b"PAR1") else None


def _drop(table: Table, asked: str) -> None:
    column = named_column(table, asked, table.option("drop"))
    if column.steps:
        raise InputError(
            f"{table.option('drop')} takes a whole column, and {asked!r} is a field inside {column.name!r}."
        )
    table.columns.remove(column.name)
    for row in table.rows:
        row.pop(column.name, None)
