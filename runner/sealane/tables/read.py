"""Reading a table from any of the files that people have. No value is retyped."""

import gzip
import io
import zlib
from collections.abc import Iterable
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import check_not_pointer, display_path, read_bytes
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
    expands_too_far,
    named_column,
    path_steps,
    plain_name,
)
from sealane.tables.workbook import read_workbook
from sealane.tables.yaml_rows import read_yaml

_SUFFIXES = {name: name for name in FORMATS} | {
    "ndjson": "jsonl",
    "tab": "tsv",
    "xlsm": "xlsx",
    "yml": "yaml",
    "pq": "parquet",
}
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old xls workbook, or one with a password. Save it as plain xlsx or as CSV",
    **dict.fromkeys((b"\x28\xb5\x2f\xfd", b"\xfd7zXZ"), "compressed, and not with gzip. Unpack it first"),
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
    data = _unpacked(read_bytes(path, MAX_BYTES), table.where)
    check_not_pointer(data, table.where)
    names = {plain_name(name) for asked in expected for name in (asked, path_steps(asked)[0])}
    kind = layout.format or _binary_format(data, table.where) or format_by_name(path)
    if kind == "xlsx":
        read_workbook(table, data, names, layout)
    elif kind == "parquet":
        read_parquet(table, data, layout)
    else:
        data = utf8_text(data, layout.encoding, table)
        start = data[:1000].lstrip()
        if start.startswith(b"```") and not layout.columns:
            raise InputError(f"{table.where} is inside a Markdown code fence. Remove the lines of ```.")
        if kind == "yaml":
            read_yaml(table, data, layout)
        elif kind in ("json", "jsonl") or (kind is None and start.startswith((b"{", b"["))):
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


def format_by_name(path: Path) -> str | None:
    return _SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix[1:])


def _unpacked(data: bytes, where: str) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            # Seeking unpacks without keeping, so a file past the limit takes no memory.
            if file.seek(MAX_BYTES + 1) > MAX_BYTES:
                raise expands_too_far(where)
            file.rewind()
            data = file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{where} is not a whole gzip file: {error}.") from None
    if data[257:262] == b"ustar":
        raise InputError(f"{where} is a tar archive. Unpack it, and import the folder.")
    return data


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
