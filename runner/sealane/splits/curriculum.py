"""Importing a table of triples as one subject of a curriculum."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import UNSET

from sealane.base.errors import InputError
from sealane.base.files import display_path, locked, write_atomic
from sealane.base.jsonl import json_lines
from sealane.base.text import brief, listing, plural, quoted_list
from sealane.compare.builtin import text_key
from sealane.model.lane import Lane
from sealane.model.workspace import check_name
from sealane.splits.destination import WriteMode, content_id, json_line, kept_text
from sealane.splits.rows import id_text, is_ticked
from sealane.tables.read import read_table
from sealane.tables.table import Column, Layout, Table, pick_column, plain_name, require_column

RATIFIED = "reviewed"
# Each field of an edge, with its flag and its usual column names.
_EDGE = {
    "subject": ("--head", ("subject", "head", "source", "from", "s")),
    "connective": ("--relation", ("connective", "relation", "predicate", "verb", "relationship", "p")),
    "object": ("--tail", ("object", "tail", "target", "to", "o")),
}
_OPTIONAL = {
    "chain_id": ("chain_id", "id"),
    "review_status": ("review_status", "status"),
    "negated": ("negated",),
}
_EDGE_NAMES = [name for _, names in _EDGE.values() for name in names]


@dataclass(frozen=True)
class TripleOptions:
    """The flags that say how a row becomes an edge."""

    columns: tuple[str | None, str | None, str | None] = (None, None, None)
    ratify: bool = False  # for rows with no status of their own
    negated: bool = False


@dataclass(frozen=True)
class ImportedSubject:
    path: Path
    notes: list[str]
    statuses: Counter[str]  # of the new rows


def subject_path(lane: Lane, subject: str) -> Path:
    patterns = [pattern for pattern in lane.spec.contract.data or () if Path(pattern).name == "*.jsonl"]
    if len(patterns) != 1 or set("*?[") & set(str(Path(patterns[0]).parent)):
        raise InputError(
            f"{display_path(lane.file)} does not say where its subjects are. "
            'Its `data` needs exactly one pattern such as "serving/curricula/*.jsonl".'
        )
    return lane.workspace.root / Path(patterns[0]).with_name(f"{check_name(subject, 'subject')}.jsonl")


def import_subject(
    source: Path,
    layout: Layout,
    options: TripleOptions,
    path: Path,
    mode: WriteMode,
    *,
    dry_run: bool = False,
) -> ImportedSubject:
    table = _read_triples(source, layout, options)
    columns = _choose_columns(table, options)
    with contextlib.nullcontext() if dry_run else locked(path.parent):
        text = kept_text(path, mode, "--subject")
        edges = _Edges(text, display_path(path))
        for line, cells in zip(table.lines, table.rows, strict=True):
            try:
                edges.add(_row(cells, columns, options), table.place(line))
            except ValueError as error:
                table.refuse(line, f"{error}.")
        if table.problems:
            raise InputError(f"nothing was imported.\n{listing(table.problems)}")
        if not dry_run:
            write_atomic(path.resolve(), [text, *edges.lines])
    chosen = ", ".join(
        f"{key} from {brief(str(columns[key]), 40)}" for key in (*_EDGE, *_OPTIONAL) if key in columns
    )
    return ImportedSubject(path, [*table.notes, f"Took {chosen}.", *edges.notes()], edges.statuses)


def _read_triples(source: Path, layout: Layout, options: TripleOptions) -> Table:
    """Files of triples often have no header, and the first triple must not be lost as one."""
    expected = [*_EDGE_NAMES, *filter(None, options.columns)]
    if layout.columns or layout.header_row or any(options.columns):
        return read_table(source, layout, expected)
    try:
        table = read_table(source, replace(layout, columns=tuple(_EDGE)), _EDGE)
    except InputError:
        # A title, a fourth column or a bad row. If there is a header, it explains the first two.
        headed = read_table(source, layout, expected)
        if _is_header(headed.columns):
            return headed
        raise
    if not table.of_text:
        return table
    first_full = next((row for row in table.rows if len(row) == len(_EDGE)), table.rows[0])
    if _is_header(first_full.values()):
        return read_table(source, layout, expected)
    table.notes.append(
        f"There is no header, so the first triple is {quoted_list(list(table.rows[0].values()))}. "
        "If that is a header, name its columns with --head, --relation and --tail."
    )
    return table


def _is_header(cells: Iterable[str]) -> bool:
    names = list(map(plain_name, cells))
    # Single letters are common terms too, so only all three make a header.
    return names == ["s", "p", "o"] or sum(len(name) > 1 and name in _EDGE_NAMES for name in names) > 1


def _choose_columns(table: Table, options: TripleOptions) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for (key, (flag, usual)), asked in zip(_EDGE.items(), options.columns, strict=True):
        # A column with the field's own name comes first, since "source" may also say where a row is from.
        own = None if asked else pick_column(table, None, usual[:2], flag)
        columns[key] = own or require_column(table, asked, usual, flag, list(columns.values()))
    for key, names in _OPTIONAL.items():
        found = (pick_column(table, None, (name,), "--drop", list(columns.values())) for name in names)
        if column := next(filter(None, found), None):
            columns[key] = column
    used = {column.name for column in columns.values()} | set(table.unnamed)
    others = {plain_name(name): Column(name) for name in table.columns if name not in used}
    return columns | {key: column for key, column in others.items() if key not in (*_EDGE, *_OPTIONAL)}


def _row(cells: dict[str, Any], columns: dict[str, Column], options: TripleOptions) -> dict[str, Any]:
    values = {key: column.get(cells) for key, column in columns.items()}
    given = {key: value for key, value in values.items() if value not in (UNSET, None) and str(value).strip()}
    edge = {}
    for key in _EDGE:
        term = given.pop(key, "")
        if type(term) not in (str, int) or not str(term).replace("_", " ").strip():
            raise ValueError(f"the {key} is {brief(term, 40)}, and must be text of at least one word")
        edge[key] = str(term).strip()
    negated = given.pop("negated", options.negated)
    if (is_negated := is_ticked(negated)) is None:
        raise ValueError(f"negated is {brief(negated, 40)}. Write true or false")
    status = str(given.pop("review_status", RATIFIED if options.ratify else "draft"))
    row = edge | {"review_status": status} | ({"negated": True} if is_negated else {})
    return {"chain_id": id_text(given.pop("chain_id", None) or content_id(_key(row))), **row, **given}


def _key(row: dict[str, Any]) -> tuple[Any, ...]:
    """A curriculum compares words, so case, spacing and underscores do not make another triple."""
    return *(text_key(str(row.get(key)).replace("_", " ")) for key in _EDGE), row.get("negated") is True


class _Edges:
    """The rows that a subject has, and the lines to add to it."""

    def __init__(self, text: bytes, where: str) -> None:
        self.lines: list[bytes] = []
        self.statuses: Counter[str] = Counter()
        self._repeats = self._contradictions = 0
        self._status_of: dict[tuple[Any, ...], Any] = {}
        self._place_of: dict[str, str] = {}
        for line, row in json_lines(text):
            if not isinstance(row, dict):
                raise InputError(
                    f"{where}:{line}: {row if isinstance(row, ValueError) else 'a row is an object'}."
                )
            self._remember(row, f"{where}:{line}")

    def _remember(self, row: dict[str, Any], place: str) -> None:
        self._status_of[_key(row)] = row.get("review_status")
        self._place_of[str(row.get("chain_id"))] = place

    def add(self, row: dict[str, Any], place: str) -> None:
        key = _key(row)
        status, earlier = self._status_of.get(key), self._place_of.get(row["chain_id"])
        if status == row["review_status"] and (earlier or row["chain_id"] == content_id(key)):
            self._repeats += 1
            return
        if earlier and status is not None:
            raise ValueError(
                f"this triple is also at {earlier}, as {brief(status, 40)}. "
                "Edit its status there, or import the whole subject with --replace"
            )
        if earlier:
            raise ValueError(f"the id {brief(row['chain_id'], 60)} is also used at {earlier}")
        self.lines.append(json_line(row))
        self._contradictions += (*key[:-1], not key[-1]) in self._status_of
        self.statuses[row["review_status"]] += 1
        self._remember(row, place)

    def notes(self) -> list[str]:
        notes = [f"Skipped {plural(self._repeats, 'repeated triple')}."] if self._repeats else []
        if self._contradictions:
            count = plural(self._contradictions, "triple")
            notes.append(
                f"Found {count} both taught and negated. If both are ratified, the lane declines there."
            )
        return notes
