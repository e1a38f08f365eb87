"""Verifiers' verdicts on labelled items, from JSON Lines or CSV: one item a row, one verifier a column."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sealane.errors import InputError
from sealane.files import read_text, shown
from sealane.panel.panel_file import parse_json, within
from sealane.text import brief, nearest

Row = dict[str, Any]

_FILE_LIMIT = 256 * 2**20
_ID = "id"
_WORDS = dict.fromkeys(("true", "1", "1.0", "yes", "accept", "pass"), True) | dict.fromkeys(
    ("false", "0", "0.0", "no", "reject", "fail"), False
)


def read_verdicts(
    path: Path, label: str = "label", verifiers: Sequence[str] = ()
) -> tuple[list[bool], dict[str, list[bool]]]:
    """The labels, and the verdicts of the named verifiers, or else of every column but the label and id."""
    text, file = read_text(path, _FILE_LIMIT), shown(path)
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith("{")
    labels: list[bool] = []
    verdicts: dict[str, list[bool]] = {verifier: [] for verifier in verifiers}
    line_of_id: dict[str, int] = {}
    for line, row in _json_rows(text, file) if is_json else _csv_rows(text, file, label):
        with within(f"{file}:{line}"):
            labels.append(_truth(label, _take(row, label), row))
            item = _take(row, _ID)
            # Repeated items would pass for more evidence than there is.
            if item not in (None, "") and line_of_id.setdefault(repr(item), line) != line:
                raise InputError(
                    f"the id {brief(item)} is also on line {line_of_id[repr(item)]}. Remove one."
                )
            if len(labels) == 1 and not verifiers:
                verdicts = {column: [] for column in row}
            for verifier, column in verdicts.items():
                column.append(_truth(verifier, row.get(verifier), row))
            if not verifiers and (extra := sorted(row.keys() - verdicts.keys())):
                raise InputError(
                    f"{brief(extra[0])} has no verdict on the first item. Each must judge them all."
                )
    if not labels:
        raise InputError(f"{file} holds no items")
    return labels, verdicts


def _is_named(column: str, name: str) -> bool:
    return column.strip().casefold() == name.strip().casefold()


def _take(row: Row, name: str) -> Any:
    matches = [column for column in row if _is_named(column, name)]
    if len(matches) > 1:
        raise InputError(f"{brief(name)} appears twice. Rename one.")
    return row.pop(matches[0]) if matches else None


def _truth(column: str, value: Any, row: Row) -> bool:
    word = str(value).strip().casefold()
    if word in _WORDS:
        return _WORDS[word]
    if value is None or not word:
        hint = "Fill it in, or remove the item." if word == "" or column in row else nearest(column, row)
        raise InputError(f"{brief(column)} has no value. {hint}")
    raise InputError(
        f"{brief(column)} must be true or false (or 1 or 0), not {brief(value, 60)}. "
        "If it is not the label or a verifier, name those with --label and --verifier."
    )


def _json_rows(text: str, file: str) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        row = None if line.lstrip().startswith("[") else parse_json(line, file, number)
        if not isinstance(row, dict):
            raise InputError(
                f'{file}:{number}: expected one object a line, such as {{"label": true, "a": false}}'
            )
        nested = row.pop("verdicts") if isinstance(row.get("verdicts"), dict) else {}
        if repeated := sorted(row.keys() & nested.keys()):
            raise InputError(f"{file}:{number}: {brief(repeated[0])} is both inside and outside verdicts")
        yield number, row | nested


def _csv_rows(text: str, file: str, label: str) -> Iterator[tuple[int, Row]]:
    # The header is the first row that names the label, which also settles the delimiter.
    for delimiter in ",;\t|":
        records = _records(text, file, delimiter)
        headers = (
            cells for _, cells in records if len(cells) > 1 and any(_is_named(c, label) for c in cells)
        )
        if header := next(headers, None):
            break
    else:
        raise InputError(
            f"{file} has no header with {brief(label)} and a verifier. Name the label with --label."
        )
    named = [column for column in header if column]
    if repeated := [column for column in named if named.count(column) > 1]:
        raise InputError(f"{file}: the column {brief(repeated[0])} appears twice. Rename one.")
    for line, cells in records:
        # A first column with no name is the row number that pandas and R write.
        if any(cell for at, cell in enumerate(cells) if at and (at >= len(header) or not header[at])):
            raise InputError(f"{file}:{line}: this row has a value under no column name")
        padded = cells + [""] * len(header)
        yield line, {column: cell for column, cell in zip(header, padded, strict=False) if column}


def _records(text: str, file: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for record in reader:
            if any(cells := [cell.strip() for cell in record]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{file}:{reader.line_num}: this is not valid CSV: {error}") from None
