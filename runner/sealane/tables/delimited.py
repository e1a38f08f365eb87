"""CSV and TSV. The `csv` module reads them, since pandas hides short rows and loses line numbers."""

import _csv
import contextlib
import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from sealane.base.errors import InputError
from sealane.base.jsonl import MAX_LINE_BYTES
from sealane.base.text import brief
from sealane.tables.grid import SAMPLE_ROWS, Line, fill_table, find_header, is_filled, known_names, width
from sealane.tables.table import MAX_CELLS, MAX_ROWS, Layout, Table, over_limit

_DELIMITERS = ",\t;|"
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


class _Malformed(InputError):
    """The quotes do not pair up."""


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quotes: bool
    padded: bool = False  # a space follows each delimiter


def read_delimited(table: Table, text: bytes, expected: Collection[str], layout: Layout, tabs: bool) -> None:
    candidates = "\t" + _DELIMITERS if tabs else _DELIMITERS
    if hint := _EXCEL_HINT.match(text):
        candidates, text = hint[1].decode(), text[hint.end() :]
    if layout.delimiter is not None:
        candidates = _NAMED.get(layout.delimiter, layout.delimiter)
        if len(candidates) != 1 or candidates in '"\r\n':
            raise InputError(
                f"{table.option('delimiter')} takes one character or the word tab, not {layout.delimiter!r}."
            )
    dialects = [_Dialect(delimiter, layout.quotes) for delimiter in dict.fromkeys(candidates)]
    limit = csv.field_size_limit(MAX_LINE_BYTES)
    try:
        dialect = max(dialects, key=lambda each: _fit(_sample(text, each, layout), expected, layout))
        _check_size(text, dialect, table.where, has_header=not layout.columns)
        dialect = _refined(dialect, text, table, layout)
        if dialect.quotes != layout.quotes:  # The first count stopped at the quote that encloses no cell.
            _check_size(text, dialect, table.where, has_header=not layout.columns)
        table.delimiter = dialect.delimiter
        if dialect.delimiter != candidates[0] and b"%c" % ord(dialect.delimiter) in text:
            table.notes.append(f"Cells are separated by {brief(dialect.delimiter)}.")
        fill_table(table, _lines(text, dialect, table), expected, layout)
    finally:
        csv.field_size_limit(limit)


def _check_size(text: bytes, dialect: _Dialect, where: str, *, has_header: bool) -> None:
    """Refuses a file that is past a limit before any of its rows is kept."""
    most_rows, ends = MAX_ROWS + has_header, max(text.count(b"\n"), text.count(b"\r"))
    with contextlib.suppress(csv.Error):  # Reading the rows will name the line.
        if ends >= most_rows and sum(map(any, _reader(_text_file(text), dialect))) > most_rows:
            raise over_limit(where, MAX_ROWS, "rows")
        if (
            len(text) > MAX_CELLS
            and sum(map(len, filter(any, _reader(_text_file(text), dialect)))) > MAX_CELLS
        ):
            raise over_limit(where, MAX_CELLS, "cells")


def _refined(dialect: _Dialect, text: bytes, table: Table, layout: Layout) -> _Dialect:
    if dialect.delimiter == "\t" and dialect.quotes and b'"' in text:
        # Spreadsheets quote TSV as they do CSV. Other programs write quotes as ordinary characters.
        try:
            lines = _lines(text, dialect, table)
            spanning = [number for number, cells in lines if any("\t" in c and "\n" in c for c in cells)]
        except _Malformed:
            table.notes.append("Its quotes do not enclose cells, so they were kept as written.")
            return replace(dialect, quotes=False)
        if spanning:
            table.notes.append(
                f"A quoted cell on line {spanning[0]} holds tabs and line breaks. "
                f"If those are rows, pass {table.option('no-quotes')}."
            )
    rows = [line.cells[1:] for line in _sample(text, dialect, layout) if width(line.cells) > 1]
    spaced = [any(cell.startswith(" ") for cell in cells) for cells in rows]
    padded = len(rows) > 1 and spaced[0] and sum(spaced[1:]) > 0.7 * len(rows[1:])
    return replace(dialect, padded=padded)


def _sample(text: bytes, dialect: _Dialect, layout: Layout) -> list[Line]:
    sample: list[Line] = []
    with contextlib.suppress(_Malformed):
        lines = filter(is_filled, _lines(text, dialect, Table(""), strict=False))
        sample += islice(lines, SAMPLE_ROWS + (layout.header_row or 0))
    return sample


def _fit(sample: list[Line], expected: Collection[str], layout: Layout) -> tuple[float, ...]:
    """How well a delimiter explains the first rows."""
    start = find_header(sample, expected, layout) if sample else None
    if start is None:
        return ()
    columns = len(layout.columns) or width(sample[start].cells)
    fitting = sum(width(line.cells) <= columns <= len(line.cells) for line in sample[start:]) / len(sample)
    known = 0 if layout.columns else known_names(sample[start], expected)
    return known, columns > 1, fitting, columns


def _text_file(text: bytes) -> io.TextIOWrapper:
    """Any line end divides lines, and is kept, since inside quotes it is part of a value."""
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")


def _reader(lines: Iterable[str], dialect: _Dialect, *, strict: bool = True) -> "_csv.Reader":
    return csv.reader(
        lines,
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.quotes else csv.QUOTE_NONE,
        skipinitialspace=dialect.padded,
        strict=strict,
    )


def _lines(text: bytes, dialect: _Dialect, table: Table, *, strict: bool = True) -> Iterator[Line]:
    reader = _reader(_bounded_lines(text, table.where), dialect, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        cause = "text follows a closing quote" if "expected after" in str(error) else "a quote is not closed"
        if "field limit" in str(error):
            cause += f" within the limit of {MAX_LINE_BYTES // 2**20} MiB"
        raise _Malformed(
            f'{table.where}:{number}: {cause}. Inside quotes, write a quote twice (""). '
            f"If quotes are ordinary characters in this file, pass {table.option('no-quotes')}."
        ) from None


def _bounded_lines(text: bytes, where: str) -> Iterator[str]:
    for number, line in enumerate(_text_file(text), 1):
        if len(line) > MAX_LINE_BYTES:
            limit = f"the line is longer than the limit of {MAX_LINE_BYTES // 2**20} MiB."
            raise (InputError if where else _Malformed)(f"{where}:{number}: {limit}")
        # Joining files that Windows saved leaves a byte order mark in the middle.
        yield line.removeprefix("\ufeff")
