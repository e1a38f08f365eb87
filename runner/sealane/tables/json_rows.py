"""JSON and JSON Lines."""

import contextlib
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from sealane.base import canonical
from sealane.base.documents import parse_json
from sealane.base.files import lf_ends
from sealane.base.jsonl import json_lines
from sealane.base.text import brief
from sealane.tables.records import find_records
from sealane.tables.table import MAX_COLUMNS, MAX_ROWS, Layout, Table, over_limit

_spelled = msgspec.json.Decoder(float_hook=msgspec.Raw).decode
_FRACTION = re.compile(rb"[0-9][.eE][-+0-9]")


def spelled_loads(text: str) -> Any:
    """`canonical.loads`, with each number that is no integer left as written, in a `msgspec.Raw`."""
    canonical.loads(text)
    return _spelled(text)


def read_json(table: Table, text: bytes, layout: Layout, *, named_lines: bool) -> None:
    """The content decides between one document and one value a line, since files are often misnamed."""
    text = lf_ends(text)
    first, _, rest = text.strip().partition(b"\n")
    one_a_line = named_lines and first.startswith(b"{") and first.strip() != b"{"
    if rest:
        with contextlib.suppress(ValueError):
            canonical.loads(first)
            one_a_line = True
    if first and not (one_a_line and (rest or layout.records is None)):
        add_documents(table, [_document(text, table.where, layout)], layout)
    elif layout.records is None:
        _add_records(table, _line_records(text, table.where, layout), layout)
    else:
        lines = list(_line_records(text, table.where, layout))
        for number, value in lines:
            if isinstance(value, ValueError):
                table.refuse(number, f"{value}.")
        if not table.problems:
            add_documents(table, [value for _, value in lines], layout)


def add_documents(table: Table, documents: list[Any], layout: Layout) -> None:
    table.unit = "record"
    _add_records(table, enumerate(find_records(table, documents, layout), 1), layout)


def _line_records(text: bytes, where: str, layout: Layout) -> Iterator[tuple[int, Any]]:
    if text.count(b"\n") >= MAX_ROWS and sum(map(bool, map(bytes.strip, io.BytesIO(text)))) > MAX_ROWS:
        raise over_limit(where, MAX_ROWS, "rows")
    lines = text.split(b"\n") if layout.keep_spelling and _FRACTION.search(text) else None
    for number, value in json_lines(text):
        if lines and not isinstance(value, ValueError) and _FRACTION.search(lines[number - 1]):
            value = _spelled(lines[number - 1].removeprefix(b"\xef\xbb\xbf"))
        yield number, value


def _document(text: bytes, where: str, layout: Layout) -> Any:
    document = parse_json(text, where)
    return _spelled(text) if layout.keep_spelling and _FRACTION.search(text) else document


def _add_records(table: Table, records: Iterable[tuple[int, Any]], layout: Layout) -> None:
    names: dict[str, Any] = {}
    for number, record in records:
        if isinstance(record, list) and len(record) == len(layout.columns):
            record = dict(zip(layout.columns, record, strict=True))
        if isinstance(record, ValueError):
            table.refuse(number, f"{record}.")
        elif not isinstance(record, dict):
            fix = f" Name its items with {table.option('columns')} A,B." if isinstance(record, list) else ""
            if isinstance(record, str) and record.startswith("file://"):
                fix = " Import the file that it names."
            example = json.dumps({"input": "2 + 2", "gold": 4})
            table.refuse(number, f"a row is an object such as {example}, not {brief(record, 40)}.{fix}")
        elif record:
            names |= record
            if len(names) > MAX_COLUMNS:
                raise over_limit(table.where, MAX_COLUMNS, "columns")
            table.add(number, record)
    table.columns = list(names)
