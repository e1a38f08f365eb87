"""Importing a table as a split."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from sealane.base.errors import InputError, UnsoundError
from sealane.base.files import display_path
from sealane.base.text import brief, listing, plural
from sealane.compare.builtin import Set
from sealane.compare.contract import Contract
from sealane.engine.context import LaneContext
from sealane.guards.splits import dispute_lines
from sealane.model.cases import Case
from sealane.model.lane import Lane
from sealane.model.runs import RunOptions
from sealane.model.workspace import check_name
from sealane.splits.checking import overlap_warnings
from sealane.splits.destination import (
    Destination,
    Draft,
    Merger,
    WriteMode,
    config_like,
    make_draft,
    open_destination,
)
from sealane.splits.rows import CaseRows, ImportOptions, map_columns
from sealane.splits.text_values import as_other_type, type_hints
from sealane.tables.read import read_table
from sealane.tables.table import Layout, Table

if TYPE_CHECKING:
    from sealane.holdout.seal import Sealing

_TALLIES = {
    "no input": "Skipped {} with no input.",
    "no gold": "Left {} with no gold for the oracle to label. --gold names a column, and --empty-gold another rule.",
    "no gold: skip": "Skipped {} with no gold.",
    "no gold: decline": "Marked {} with no gold as to be declined.",
}


class TableFile(NamedTuple):
    """A file, how to read it as a table, and how its rows become cases."""

    path: Path
    layout: Layout
    options: ImportOptions


@dataclass
class Imported:
    """The cases of a table, ready to write. Their `line` is where they stand in the table."""

    drafts: list[Draft]
    notes: list[str]
    warnings: list[str]

    @property
    def cases(self) -> list[Case]:
        return [draft.case for draft in self.drafts]


def import_split(
    lane: Lane,
    split: str,
    source: TableFile,
    options: RunOptions,
    *,
    mode: WriteMode,
    like: str | None,
    check: bool,
    dry_run: bool,
) -> tuple[Imported, Destination]:
    """Write the table's rows to an open split, all of them or none."""
    with open_destination(lane, split, mode, like) as destination:
        with LaneContext(destination.lane, options, source=source.path) as context:
            imported = _read_cases(context, source, destination)
            if check:
                _check_gold(context, split, imported)
        if imported.drafts and not dry_run:
            destination.write(imported.drafts)
    return imported, destination


def import_sealed(
    lane: Lane, split: str, source: TableFile, *, like: str | None, dry_run: bool
) -> tuple[Imported, "Sealing | None"]:
    """Seal the table's rows as a holdout. No plaintext is written."""
    from sealane.holdout.seal import check_free, seal_cases

    settings = {"config": config_like(lane, like)} if like else {}
    check_free(lane, check_name(split, "split"))
    with LaneContext(lane, sealed=True, source=source.path) as context:
        imported = _read_cases(context, source, None)
        if dry_run:
            _check_gold(context, like or split, imported)
            return imported, None
        hints = type_hints(context, like or split, imported.cases)
    try:
        sealing = seal_cases(lane, split, imported.cases, settings=settings, source=source.path)
    except UnsoundError as error:
        raise UnsoundError("\n".join([str(error), *imported.notes, *imported.warnings, *hints])) from None
    imported.warnings += [*hints, *sealing.warnings]
    return imported, sealing


def _read_cases(context: LaneContext, source: TableFile, destination: Destination | None) -> Imported:
    """Raises an InputError that lists every bad row."""
    lane, (path, layout, choices) = context.lane, source
    table = read_table(path, replace(layout, keep_spelling=True), choices.expected_names)
    mapping = map_columns(table, choices, lane)
    notes = [*table.notes, *mapping.notes(table)]
    converter, contract = CaseRows(table, mapping, choices, context), context.contract
    drafts = _drafts(table, converter, contract)
    existing = destination.cases if destination else []
    merger = Merger.of(existing, drafts)
    old = set(map(id, existing))
    for case, earlier, sentence in merger.clashes(contract):
        is_old = destination and id(earlier) in old
        place = (
            f"{display_path(destination.path)}:{earlier.line}"
            if destination and is_old
            else table.place(earlier.line)
        )
        table.refuse(case.line, f"{sentence} {place}. Correct or remove one.")
    if table.problems:
        raise InputError("\n".join(["nothing was imported.", *notes, listing(table.problems)]))
    if not drafts:
        raise InputError(f"every row of {table.where} was skipped, so there is nothing to import.")
    notes += [_TALLIES[kind].format(plural(count, "row")) for kind, count in converter.counts.items()]
    if already := sum(id(earlier) in old for _, earlier in merger.repeats):
        notes.append(f"Skipped {plural(already, 'row')} that the split already has.")
    if repeats := [pair for pair in merger.repeats if id(pair[1]) not in old]:
        case, earlier = repeats[0]
        notes.append(
            f"Skipped {plural(len(repeats), 'row')} with the input of an earlier one, "
            f"such as {table.unit} {case.line}, which repeats {table.unit} {earlier.line}."
        )
    warnings = list(mapping.warnings())
    if twice := len(merger.same_input) - len(merger.repeats):
        warnings.append(
            f"Kept {plural(twice, 'row')} with the input of an earlier case under another id. "
            "A run counts each, so `sealane split check` fails on them."
        )
    if destination:
        warnings += overlap_warnings(lane, destination.split, [draft.case for draft in merger.fresh])
    golds = [draft.case.gold for draft in drafts if draft.case.gold is not msgspec.UNSET]
    if (
        golds
        and not isinstance(contract.comparator, Set)
        and all(type(gold) is list and len(gold) == 1 for gold in golds)
    ):
        warnings.append(
            f"Each gold is a list of one item, such as {brief(golds[0], 40)}. "
            f"If the answer is the item alone, import with --gold {mapping.parts['gold']}.0"
        )
    return Imported(merger.fresh, notes, warnings)


def _drafts(table: Table, converter: CaseRows, contract: Contract) -> list[Draft]:
    """Empties the table as it goes, so that a large one is not held twice."""
    drafts = []
    table.rows.reverse()
    for line in table.lines:
        try:
            if (row := converter.convert(table.rows.pop())) is None:
                continue
            draft = make_draft(row, line)
            case = draft.case
            if case.is_labelled and (problem := contract.label_problem(case)):
                raise ValueError(f"the gold {problem}{_flag_for(case.gold, contract)}")
            drafts.append(draft)
        except ValueError as error:
            table.refuse(line, f"{error}.")
    return drafts


def _flag_for(gold: Any, contract: Contract) -> str:
    value = as_other_type(gold)
    if value is not msgspec.UNSET and not contract.gold_problem(value):
        return ". Pass --parse gold"
    is_worked = isinstance(gold, str) and len(gold.split()) > 1
    return ". --gold-regex takes a part of the cell" if is_worked else ""


def _check_gold(context: LaneContext, split: str, imported: Imported) -> None:
    """A disputed gold is a warning, since it must be in a split to be quarantined. No run passes with it there."""
    cases = list(map(context.contract.as_scored, imported.cases))
    hints = type_hints(context, split, cases)
    try:
        problems = list(dispute_lines(split, context.derive_gold(split, cases), context.place))
    except InputError as error:
        imported.warnings.append(f"The gold is not checked: {error}")
        return
    if problems:
        effect = (
            "Nothing can be sealed until each is corrected."
            if context.sealed
            else "The lane cannot run until each is corrected, or set aside with `sealane split quarantine`."
        )
        imported.warnings.append(
            f"The oracle does not confirm every case:\n{listing(problems, 10)}\n{effect}"
        )
    elif context.lane.has_oracle and cases:
        imported.notes.append(f"The oracle derived {plural(len(cases), 'case')}, and disputes none.")
    imported.warnings += hints
