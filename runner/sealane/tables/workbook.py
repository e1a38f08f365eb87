"""xlsx. openpyxl is used without pandas, which drops the formats that tell 007 from 7 and 50% from 0.5."""

import contextlib
import io
import operator
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from itertools import compress, count, islice, repeat
from typing import Any

from sealane.errors import InputError
from sealane.tables.cell_text import cell_text
from sealane.tables.columns import listed
from sealane.tables.grid import SAMPLE_ROWS, Line, Unreadable, fill_table, is_filled, known_names
from sealane.tables.table import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_COLUMNS,
    Layout,
    Table,
    expands_too_far,
    over_limit,
    plain_name,
)
from sealane.text import brief, nearest

MAX_SHEET_ROWS = 2**20  # the format's own
# Sheets compress about tenfold, and very repetitive ones thirtyfold.
MAX_EXPANSION = 100
_ALWAYS_ALLOWED_BYTES = 16 * 2**20
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_NO_VALUE = Unreadable(
    "is a formula with no saved result. Open the file in a spreadsheet program and save it"
)


def read_workbook(table: Table, data: bytes, expected: Collection[str], layout: Layout) -> None:
    import openpyxl

    table.unit = "row"
    with _readable(table.where), warnings.catch_warnings(action="ignore"):
        has_formulas = _inspect(data, table.where)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        # A cell far to the right takes a few bytes, and stands for every empty one before it.
        most_cells = min(MAX_CELLS, _allowance(data))
        sheet = _choose_sheet(book, table, expected, layout.sheet, most_cells)
        formulas = None
        if has_formulas:
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)[sheet.title]
        fill_table(table, _lines(sheet, formulas, table.where, most_cells), expected, layout)


@contextlib.contextmanager
def _readable(where: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook can raise nearly anything from zipfile, XML or openpyxl.
        raise InputError(
            f"{where} is not a readable xlsx workbook ({str(error)[:200]}). Save it again as xlsx or CSV."
        ) from None


def _allowance(data: bytes) -> int:
    return max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * len(data))


def _inspect(data: bytes, where: str) -> bool:
    """Whether any cell has a formula. zipfile never unpacks more than a part declares, so those sizes bind."""
    has_formulas = False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        if size > MAX_BYTES:
            raise expands_too_far(where)
        if size > _allowance(data):
            raise InputError(
                f"{where} expands to {size // 2**20:,} MiB, more than the limit of {MAX_EXPANSION} times its "
                "size. If it is a real workbook, save the sheet as CSV."
            )
        for part in archive.infolist():
            with archive.open(part) as file:
                chunk = file.read(2**20)
                if part.filename.endswith((".xml", ".rels")) and b"<!DOCTYPE" in chunk.replace(b"\0", b""):
                    raise InputError(f"{where} declares XML entities, which can expand without limit.")
                while chunk and not has_formulas and "worksheets/" in part.filename:
                    has_formulas = bool(_FORMULA.search(chunk))
                    chunk = (more := file.read(2**20)) and chunk[-20:] + more
    return has_formulas


def _choose_sheet(
    book: Any, table: Table, expected: Collection[str], asked: str | None, most_cells: int
) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if asked is not None:
        titles = [title for title in sheets if plain_name(title) == plain_name(asked)]
        if asked in sheets or len(titles) == 1:
            return sheets[asked if asked in sheets else titles[0]]
        if re.fullmatch("[0-9]{1,4}", asked) and 1 <= int(asked) <= len(sheets):
            return book.worksheets[int(asked) - 1]
        raise InputError(f"{table.where} has no sheet {asked!r}. {nearest(asked, sheets)}")
    if len(sheets) == 1:
        return book.worksheets[0]
    starts = {
        title: list(islice(filter(is_filled, _lines(sheet, None, table.where, most_cells)), SAMPLE_ROWS))
        for title, sheet in sheets.items()
        if sheet.sheet_state == "visible"
    }
    filled = [title for title, lines in starts.items() if lines]
    with_header = [title for title in filled if any(known_names(line, expected) for line in starts[title])]
    title, *others = with_header or filled or sheets
    if others and filled:
        raise InputError(
            f"{table.where} has rows on the sheets {listed([title, *others])}. Choose with --sheet."
        )
    rest = listed([other for other in sheets if other != title])
    table.notes.append(f"Read the sheet {brief(title)}, and not {rest}. --sheet names another.")
    return sheets[title]


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs declare a size that is too small, which would hide rows.
    yield from sheet.iter_rows()


def _lines(sheet: Any, formulas: Any, where: str, most_cells: int) -> Iterator[Line]:
    from openpyxl.cell.read_only import EMPTY_CELL

    cells_seen = characters = 0
    sources = repeat(()) if formulas is None else _rows(formulas)
    for number, (cells, written) in enumerate(zip(_rows(sheet), sources, strict=False), 1):
        if number > MAX_SHEET_ROWS:
            raise over_limit(where, MAX_SHEET_ROWS, "rows on a sheet")
        if (cells_seen := cells_seen + len(cells)) > most_cells:
            raise InputError(
                f"{where} expands to more than the limit of {most_cells:,} cells, empty ones included. "
                "Delete the unused columns, or save the sheet as CSV."
            )
        texts: list[str] = []
        for column in compress(count(), map(operator.is_not, cells, repeat(EMPTY_CELL))):
            if text := _text(cells[column], bool(written) and written[column].data_type == "f"):
                texts += [*repeat("", column - len(texts)), text]
        if len(texts) > MAX_COLUMNS:
            raise over_limit(where, MAX_COLUMNS, "columns")
        # Many cells can point at one long shared string.
        if (characters := characters + sum(map(len, texts))) > MAX_BYTES:
            raise expands_too_far(where)
        yield Line(number, texts)


def _text(cell: Any, is_formula: bool) -> str:
    # A formula whose saved result is the empty string is marked as text.
    if is_formula and cell.value is None and cell.data_type != "str":
        return _NO_VALUE
    if cell.data_type == "e":
        return Unreadable(f"holds the error {cell.value}. Correct the cell")
    value = cell.value
    return cell_text(value, "" if value is None or type(value) is str else cell.number_format)
