"""xlsx. openpyxl is used without pandas, which drops the formats that tell 007 from 7 and 50% from 0.5."""

import contextlib
import datetime
import functools
import io
import operator
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from decimal import Decimal
from itertools import compress, count, islice, repeat
from typing import Any

from sealane.base.errors import InputError
from sealane.base.text import brief, nearest, quoted_list
from sealane.tables.grid import SAMPLE_ROWS, BadCell, Line, fill_table, is_filled, known_names
from sealane.tables.table import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_EXPANSION,
    Layout,
    Table,
    allowance,
    expands_too_far,
    over_limit,
    plain_name,
)

MAX_SHEET_ROWS = 2**20  # the format's own
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_RECALCULATE = re.compile(rb"""\b(?:fullCalcOnLoad=["'](?:1|true)|calcCompleted=["'](?:0|false))""")
_OPEN_AND_SAVE = "Open the file in a spreadsheet program, recalculate it and save it"
_NO_VALUE = BadCell(f"is a formula with no saved result. {_OPEN_AND_SAVE}")
# Programs that write formulas and cannot compute them store a stand-in, such as 0.
_STALE = BadCell(
    f"is a formula whose saved result may be a stand-in: the workbook asks to be recalculated. {_OPEN_AND_SAVE}"
)


def read_workbook(table: Table, data: bytes, expected: Collection[str], layout: Layout) -> None:
    import openpyxl

    table.unit = "row"
    with _readable(table.where), warnings.catch_warnings(action="ignore"):
        has_formulas, is_stale = _inspect(data, table.where)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        # A cell far to the right takes a few bytes, and stands for every empty one before it.
        most_cells = min(MAX_CELLS, allowance(data))
        sheet = _choose_sheet(book, table, expected, layout.sheet, most_cells)
        formulas = None
        if has_formulas:
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)[sheet.title]
        fill_table(table, _lines(sheet, formulas, table.where, most_cells, is_stale), expected, layout)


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


def _inspect(data: bytes, where: str) -> tuple[bool, bool]:
    """Whether any cell has a formula, and whether the workbook asks to be recalculated.

    zipfile never unpacks more than a part declares, so those sizes bind. openpyxl takes every workbook to ask.
    """
    has_formulas = is_stale = False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        if size > MAX_BYTES:
            raise expands_too_far(where)
        if size > allowance(data):
            raise InputError(
                f"{where} expands to {size // 2**20:,} MiB, more than the limit of {MAX_EXPANSION} times its "
                "size. If it is a real workbook, save the sheet as CSV."
            )
        for part in archive.infolist():
            with archive.open(part) as file:
                chunk = file.read(2**20)
                if part.filename.endswith((".xml", ".rels")) and b"<!DOCTYPE" in chunk.replace(b"\0", b""):
                    raise InputError(f"{where} declares XML entities, which can expand without limit.")
                if part.filename.lower().endswith("workbook.xml"):
                    is_stale |= bool(_RECALCULATE.search(chunk + file.read()))
                while chunk and not has_formulas and "worksheets/" in part.filename:
                    has_formulas = bool(_FORMULA.search(chunk))
                    chunk = (more := file.read(2**20)) and chunk[-20:] + more
    return has_formulas, is_stale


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
            f"{table.where} has rows on the sheets {quoted_list([title, *others])}. "
            f"Choose with {table.option('sheet')}."
        )
    rest = quoted_list([other for other in sheets if other != title])
    table.notes.append(
        f"Read the sheet {brief(title)}, and not {rest}. {table.option('sheet')} names another."
    )
    return sheets[title]


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs declare a size that is too small, which would hide rows.
    yield from sheet.iter_rows()


def _lines(sheet: Any, formulas: Any, where: str, most_cells: int, is_stale: bool = False) -> Iterator[Line]:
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
            if text := _text(cells[column], bool(written) and written[column].data_type == "f", is_stale):
                texts += [*repeat("", column - len(texts)), text]
        if len(texts) > MAX_COLUMNS:
            raise over_limit(where, MAX_COLUMNS, "columns")
        # Many cells can point at one long shared string.
        if (characters := characters + sum(map(len, texts))) > MAX_BYTES:
            raise expands_too_far(where)
        yield Line(number, texts)


def _text(cell: Any, is_formula: bool, is_stale: bool) -> str:
    # A formula whose saved result is the empty string is marked as text.
    if is_formula and cell.value is None and cell.data_type != "str":
        return _NO_VALUE
    if is_formula and is_stale:
        return _STALE
    if cell.data_type == "e":
        return BadCell(f"holds the error {cell.value}. Correct the cell")
    value = cell.value
    return cell_text(value, "" if value is None or type(value) is str else cell.number_format)


_DIGITS_KEPT = 15
_DECORATION = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-Fa-f])_")


def cell_text(value: Any, number_format: str) -> str:
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value) if "_x" in value else value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return _number_text(value, number_format)
    if isinstance(value, datetime.datetime):
        is_day = value.time() == datetime.time() and "h" not in _DECORATION.sub("", number_format).lower()
        return value.date().isoformat() if is_day else value.isoformat(" ")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value), datetime.timedelta(minutes=1))
        sign = "-" if value < datetime.timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{str(seconds).removeprefix('0:00:')}"
    return "" if value is None else str(value)


def _number_text(value: int | float, number_format: str) -> str:
    # Beyond 15 digits a float holds the noise of binary arithmetic, which no spreadsheet shows.
    number = Decimal(value) if isinstance(value, int) else Decimal(f"{value:.{_DIGITS_KEPT}g}")
    is_rounded = isinstance(value, float) or value % 10 == 0
    if not number.is_finite() or (
        is_rounded and number.adjusted() >= _DIGITS_KEPT and len(number.normalize().as_tuple().digits) > 12
    ):
        return BadCell(
            f"is a number of more than {_DIGITS_KEPT} digits ({value}), which a spreadsheet rounds. "
            "Format the column as text and enter it again"
        )
    if number_format == "General":
        return f"{number:f}"
    if mask := _digit_mask(number_format):
        digits = f"{number:f}".zfill(mask.count("0"))
        if digits.isdigit() and len(digits) == mask.count("0"):
            return mask.replace("0", "{}").format(*digits)
    whole_digits, decimals, suffix = _padding(number_format)
    whole, _, fraction = f"{abs(number.scaleb(2) if suffix else number):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals, "0")
    return f"{'-' * (number < 0)}{whole.zfill(whole_digits)}{'.' * bool(fraction)}{fraction}{suffix}"


@functools.lru_cache(maxsize=256)
def _digit_mask(number_format: str) -> str | None:
    """A format for codes, such as 000-0000."""
    mask = re.sub(r'[\\"]', "", number_format)
    return mask if re.fullmatch("0+(?:[- ]0+)+", mask) else None


@functools.lru_cache(maxsize=256)
def _padding(number_format: str) -> tuple[int, int, str]:
    """The least digits before and after the point, and a percent sign if the format has one."""
    pattern = _DECORATION.sub("", number_format).partition(";")[0]
    if re.search("[eE/]", pattern):
        return 0, 0, ""
    whole, _, fraction = pattern.partition(".")
    return whole.count("0"), fraction.count("0"), "%" * ("%" in pattern)
