"""JSON and JSON Lines."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from sealane.base import canonical
from sealane.base.documents import parse_json
from sealane.base.errors import InputError
from sealane.base.jsonl import json_lines
from sealane.base.text import brief, quoted_list
from sealane.tables.table import MAX_COLUMNS, Layout, Table, descend, over_limit, path_steps

_spelled = msgspec.json.Decoder(float_hook=msgspec.Raw).decode
_FRACTION = re.compile(rb"[0-9][.eE][-+0-9]")


def spelled_loads(text: str) -> Any:
    """`canonical.loads`, with each number that is no integer left as written, in a `msgspec.Raw`."""
    canonical.loads(text)
    return _spelled(text)


def read_json(table: Table, text: bytes, layout: Layout, *, named_lines: bool) -> None:
    """The content decides between one document and one value a line, since files are often misnamed."""
    first, _, rest = text.strip().partition(b"\n")
    one_a_line = named_lines and first.startswith(b"{") and first.strip() != b"{"
    if rest:
        with contextlib.suppress(ValueError):
            canonical.loads(first)
            one_a_line = True
    if not first or (one_a_line and layout.records is None):
        records = _line_records(text, layout)
    else:
        table.unit = "record"
        records = enumerate(_document_records(table, _document(text, table.where, layout), layout), 1)
    _add_records(table, records, layout)


def _line_records(text: bytes, layout: Layout) -> Iterator[tuple[int, Any]]:
    lines = text.split(b"\n") if layout.keep_spelling and _FRACTION.search(text) else None
    for number, value in json_lines(text):
        if lines and not isinstance(value, ValueError) and _FRACTION.search(lines[number - 1]):
            value = _spelled(lines[number - 1].removeprefix(b"\xef\xbb\xbf"))
        yield number, value


def _document(text: bytes, where: str, layout: Layout) -> Any:
    document = parse_json(text, where)
    return _spelled(text) if layout.keep_spelling and _FRACTION.search(text) else document


def _document_records(table: Table, document: Any, layout: Layout) -> list[Any]:
    if layout.records is not None:
        document = descend(document, path_steps(layout.records))
        if not isinstance(document, list):
            raise InputError(
                f"{table.where} has no list at {layout.records!r}, which {table.option('records')} names."
            )
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InputError(f"{table.where} holds {brief(document, 40)}, and not a list of objects.")
    names: Any = document.get("columns")
    if _is_list_of(str, names) and len(set(names)) == len(names) and _is_list_of(list, document.get("data")):
        # pandas' "split" form
        return [
            dict(zip(names, row, strict=True)) if len(row) == len(names) else row for row in document["data"]
        ]
    lists = [key for key, value in document.items() if value and _is_list_of(dict, value)]
    if len(lists) > 1:
        raise InputError(
            f"{table.where} has rows under {quoted_list(lists)}. Choose with {table.option('records')} KEY."
        )
    if lists:
        table.notes.append(
            f"The rows are under {brief(lists[0], 40)}. {table.option('records')} names another list."
        )
        return list(document[lists[0]])
    if rows := _by_column(list(document), list(document.values())):
        table.notes.append("Each key was read as a column. If the object is one row, pass --format jsonl.")
    return rows or [document]


def _is_list_of(kind: type, values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def _by_column(names: list[str], columns: list[Any]) -> list[Any] | None:
    """The rows of a document that holds a list for each column, or an object by row number as pandas writes."""
    if _is_list_of(dict, columns) and all(
        column.keys() == columns[0].keys() and all(map(str.isdigit, column)) for column in columns
    ):
        columns = [[column[key] for key in columns[0]] for column in columns]
    if _is_list_of(list, columns) and len(set(map(len, columns))) == 1:
        return [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return None


def _add_records(table: Table, records: Iterable[tuple[int, Any]], layout: Layout) -> None:
    names: dict[str, Any] = {}
    for number, record in records:
        if isinstance(record, list) and len(record) == len(layout.columns):
            record = dict(zip(layout.columns, record, strict=True))
        if isinstance(record, ValueError):
            table.refuse(number, f"{record}.")
        elif not isinstance(record, dict):
            fix = f" Name its items with {table.option('columns')} A,B." if isinstance(record, list) else ""
            example = json.dumps({"input": "2 + 2", "gold": 4})
            table.refuse(number, f"a row is an object such as {example}, not {brief(record, 40)}.{fix}")
        elif record:
            names |= record
            if len(names) > MAX_COLUMNS:
                raise over_limit(table.where, MAX_COLUMNS, "columns")
            table.add(number, record)
    table.columns = list(names)
