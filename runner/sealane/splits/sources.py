"""Reading the files of one import into drafts of cases, and naming the place that each came from."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import UNSET

from sealane.base.text import brief, plural
from sealane.compare.contract import Contract
from sealane.engine.context import LaneContext
from sealane.model.cases import Case
from sealane.splits import promptfoo
from sealane.splits.destination import Draft, make_draft
from sealane.splits.rows import CaseRows, ImportOptions, Mapping, map_columns
from sealane.splits.text_values import as_other_type
from sealane.tables.files import find_tables
from sealane.tables.read import read_table
from sealane.tables.table import MAX_ROWS, Layout, Table, over_limit

_TALLIES = {
    "no input": "Skipped {} with no input.",
    "no gold": "Left {} with no gold for the oracle to label. --gold names a column, and --empty-gold another rule.",
    "no gold: skip": "Skipped {} with no gold.",
    "no gold: decline": "Marked {} with no gold as to be declined.",
}


class Source(NamedTuple):
    """Files, folders or globs, how to read each file as a table, and how its rows become cases."""

    paths: Sequence[Path]
    layout: Layout
    options: ImportOptions


class _File(NamedTuple):
    table: Table
    mapping: Mapping
    offset: int


class SourceRows:
    """Every row of a source as a draft. A case's `line` counts on from one file into the next."""

    def __init__(self, source: Source, context: LaneContext) -> None:
        tags, self.notes = find_tables(source.paths, any_name=source.layout.format is not None)
        self.paths = list(tags)
        self.drafts: list[Draft] = []
        self.problems: list[str] = []
        self.warnings: list[str] = []
        self._files: list[_File] = []
        self._counts: Counter[str] = Counter()
        named = (*source.options.named, *context.lane.spec.oracle.fields)
        layout, offset = replace(source.layout, keep_spelling=True, named=named), 0
        for path, tag in tags.items():
            table = read_table(path, layout, source.options.expected_names)
            if len(self.drafts) + len(table.rows) > MAX_ROWS:
                raise over_limit("the import", MAX_ROWS, "rows")
            last_line = table.lines[-1]
            self._add(table, source.options, context, tag, offset)
            offset += last_line
        self.notes, self.warnings = list(dict.fromkeys(self.notes)), list(dict.fromkeys(self.warnings))

    @property
    def tallies(self) -> list[str]:
        return [_TALLIES[kind].format(plural(count, "row")) for kind, count in self._counts.items()]

    @property
    def gold_columns(self) -> dict[Path, str | None]:
        golds = (file.mapping.parts.get("gold") for file in self._files)
        return {path: str(gold) if gold else None for path, gold in zip(self.paths, golds, strict=True)}

    def mapping(self, case: Case) -> Mapping:
        return self._file(case).mapping

    def place(self, case: Case) -> str:
        table, _, offset = self._file(case)
        return table.place(case.line - offset)

    def short_place(self, case: Case) -> str:
        return self.place(case) if len(self._files) > 1 else f"{self._files[0].table.unit} {case.line}"

    def case_place(self, split: str, case: Case) -> str:
        return f"{self.place(case)}: case {brief(case.id, 80)}"

    def in_one_file(self, first: Case, second: Case) -> bool:
        return self._file(first) is self._file(second)

    def _file(self, case: Case) -> _File:
        return self._files[bisect_left(self._files, case.line, key=attrgetter("offset")) - 1]

    def _add(
        self, table: Table, options: ImportOptions, context: LaneContext, tag: str | None, offset: int
    ) -> None:
        if not options.queue and promptfoo.is_promptfoo(table, options):
            table, options, left_out = promptfoo.as_plain_table(table, options)
            self.warnings += left_out
        mapping = map_columns(table, options, context.lane)
        self._files.append(_File(table, mapping, offset))
        self.notes += table.notes if tag is None else (f"{table.where}: {note}" for note in table.notes)
        self.notes += mapping.notes(table)
        self.warnings += mapping.warnings(table)
        converter, contract = CaseRows(table, mapping, options, context), context.contract
        table.rows.reverse()  # It is emptied as it is read, so that a large one is not held twice.
        table.lines.reverse()
        while table.lines:
            line = table.lines.pop()
            try:
                if (row := converter.convert(table.rows.pop())) is None:
                    continue
                if tag is not None and tag not in row.get("tags", ()):
                    row["tags"] = [*row.get("tags", ()), tag]
                draft = make_draft(row, offset + line)
                if draft.case.is_labelled and (problem := contract.label_problem(draft.case)):
                    raise ValueError(f"the gold {problem}{_flag_for(draft.case.gold, contract)}")
                self.drafts.append(draft)
            except ValueError as error:
                self.problems.append(f"{table.place(line)}: {error}.")
        self._counts += converter.counts


def _flag_for(gold: Any, contract: Contract) -> str:
    value = as_other_type(gold)
    if value is not UNSET and not contract.gold_problem(value):
        return ". Pass --parse gold"
    is_worked = isinstance(gold, str) and len(gold.split()) > 1
    return ". --gold-regex takes a part of the cell" if is_worked else ""
