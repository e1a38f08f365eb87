"""From rows of cells to a table: finding the header, and refusing rows that do not fit it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from sealane.base.errors import InputError
from sealane.base.text import brief, plural
from sealane.tables.table import MAX_CELLS, MAX_COLUMNS, Layout, Table, over_limit, plain_name

SAMPLE_ROWS = 100


class Line(NamedTuple):
    number: int
    cells: list[str]


class BadCell(str):
    """In place of a cell that has no faithful text: the reason. It matters only if the column is kept."""


def is_filled(line: Line) -> bool:
    return any(map(str.strip, line.cells))


def width(cells: Sequence[str]) -> int:
    """Empty cells at the end do not count."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)


def known_names(line: Line, expected: Collection[str]) -> int:
    return len({name for cell in line.cells if len(cell) < 200 and (name := plain_name(cell)) in expected})


def find_header(sample: Sequence[Line], expected: Collection[str], layout: Layout) -> int | None:
    """Its place in the sample. Rows above it are a title, so a row of data must not be taken for it."""
    if layout.header_row is not None:
        return next((place for place, line in enumerate(sample) if line.number == layout.header_row), None)
    filled = [sum(bool(cell.strip()) for cell in line.cells) for line in sample]
    usual = max(Counter(filled).items(), key=lambda entry: entry[::-1])[0]
    first_full = next(place for place, count in enumerate(filled) if count >= usual)
    if layout.columns:
        return 0
    known = [known_names(line, expected) for line in sample]
    best = max(range(len(sample)), key=lambda place: (min(known[place], 2), filled[place] > 1, -place))
    is_title_above = all(count < filled[best] or count == 1 for count in filled[:best])
    return best if known[best] > 1 or (known[best] and is_title_above) else first_full


def fill_table(table: Table, lines: Iterator[Line], expected: Collection[str], layout: Layout) -> None:
    table.of_text, table.empty = True, ""
    lines = filter(is_filled, lines)
    sample = list(islice(lines, SAMPLE_ROWS + (layout.header_row or 0)))
    if not sample:
        return
    start = find_header(sample, expected, layout)
    if start is None:
        raise InputError(
            f"{table.place(layout.header_row or 0)}: {table.option('header-row')} names a row that is empty."
        )
    header = sample[start]
    if start:
        table.notes.append(
            f"The header is on {table.unit} {header.number}, below {plural(start, 'row')} taken as a title. "
            f"{table.option('header-row')} names another."
        )
    names = list(layout.columns) or header.cells[: width(header.cells)]
    has_header = not layout.columns or layout.header_row is not None
    _name_columns(table, names, header.number)
    body = chain(sample[start + has_header :], lines)
    lengths = Counter(len(line.cells) for line in sample[start + has_header :])
    usual = max(sorted(lengths), key=lengths.__getitem__, default=0)
    longest = max(usual, len(header.cells) if has_header else 0, len(names))
    _add_rows(table, _unshifted(table, body, longest), header.cells if has_header else None, expected, layout)


def _unshifted(table: Table, body: Iterator[Line], longest: int) -> Iterator[Line]:
    """An unquoted delimiter in a value shifts the cells after it, and an empty last cell would hide that."""
    for line in body:
        if len(line.cells) > longest and table.delimiter and width(line.cells) == len(table.columns):
            table.refuse(line.number, _too_wide(table, line.cells))
        else:
            yield line


def _name_columns(table: Table, names: list[str], line: int) -> None:
    if len(names) > MAX_COLUMNS:
        raise over_limit(table.where, MAX_COLUMNS, "columns")
    seen: dict[str, int] = {}
    for number, cell in enumerate(names, 1):
        name = " ".join(cell.split()) or f"column_{number}"
        if not cell.strip():
            table.unnamed.append(name)
        if (first := seen.setdefault(plain_name(name) or name, number)) != number:
            raise InputError(
                f"{table.place(line)}: columns {first} and {number} are both named {brief(name, 60)}. "
                f"Rename one, or name them all with {table.option('header-row')} {line} {table.option('columns')} A,B."
            )
        table.columns.append(name)


def _add_rows(
    table: Table, body: Iterator[Line], header: list[str] | None, expected: Collection[str], layout: Layout
) -> None:
    names, is_sheet = table.columns, table.delimiter is None
    # People leave off empty cells at the end of a row. A row that stops before a column that matters is broken.
    needed = max((count for count, name in enumerate(names, 1) if plain_name(name) in expected), default=1)
    dropped = set(map(plain_name, layout.drop))
    repeats = cells_seen = 0
    for number, cells in body:
        if (cells_seen := cells_seen + len(cells)) > MAX_CELLS:
            raise over_limit(table.where, MAX_CELLS, "cells")
        if cells == header:
            repeats += 1
        elif len(cells) > len(names) and width(cells) > len(names):
            table.refuse(number, _too_wide(table, cells))
        elif len(cells) < needed and not is_sheet and cells[0].startswith(("#", "//")):
            table.refuse(number, "the row looks like a comment, which CSV does not have. Remove it.")
        elif len(cells) < needed and not is_sheet:
            table.refuse(
                number,
                f"the row has {plural(len(cells), 'cell')} and stops before {brief(names[needed - 1], 40)}. "
                "Complete it or remove it, and put quotes around a value that spans lines.",
            )
        else:
            row = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
            for name, cell in row.items() if is_sheet else ():
                if type(cell) is BadCell and plain_name(name) not in dropped:
                    table.refuse(
                        number,
                        f"{brief(name, 40)} {cell}, or leave the column out with {table.option('drop')}.",
                    )
            table.add(number, row)
    if repeats:
        table.notes.append(f"Skipped {plural(repeats, 'repeat')} of the header.")


def _too_wide(table: Table, cells: list[str]) -> str:
    count = len(cells) if table.delimiter else width(cells)
    counts = f"the row has {count} cells and the header names {len(table.columns)}"
    if table.delimiter is None:
        return (
            f"{counts}. Give the column of {brief(cells[width(cells) - 1], 40)} a header, or clear the cell."
        )
    example = ", such as a decimal comma," if table.delimiter == "," else ""
    return (
        f"{counts}. Put quotes around a value that has {brief(table.delimiter)}{example} in it, "
        f"remove a stray one, or settle the layout with {table.option('delimiter')} or {table.option('header-row')}."
    )
