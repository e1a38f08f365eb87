"""Importing a table as a split."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from sealane.authoring.case_rows import CaseRows
from sealane.authoring.consulting import as_scored, has_oracle, oracle_results
from sealane.authoring.destination import Destination
from sealane.authoring.drafts import Draft, Merger, make_draft
from sealane.authoring.mapping import Wishes, map_columns
from sealane.authoring.overlap import overlap_warnings
from sealane.authoring.text_values import as_other_type, type_hints
from sealane.data.cases import Case
from sealane.data.lane import Lane
from sealane.data.lane_schema import SplitTable
from sealane.data.replies import Contract
from sealane.engine.options import Options
from sealane.errors import InputError, listing
from sealane.files import shown
from sealane.guards.corpus import corpus_problems
from sealane.guards.well_formed import vocabulary_problem
from sealane.tables.read import read_table
from sealane.tables.table import Layout, Table
from sealane.text import brief, plural
from sealane.workers.lane_functions import LaneFunctions
from sealane.workers.roles import Roles

_TALLIES = {
    "no input": "Skipped {} with no input.",
    "no gold": "Left {} with no gold for the oracle to label. --gold names a column, and --empty-gold another rule.",
    "no gold: skip": "Skipped {} with no gold.",
    "no gold: decline": "Marked {} with no gold as to be declined.",
}


@dataclass
class Imported:
    """The cases are ready to write. Their `line` is where they stand in the table."""

    drafts: list[Draft]
    notes: list[str]
    warnings: list[str]

    @property
    def cases(self) -> list[Case]:
        return [draft.case for draft in self.drafts]


def read_cases_from(
    path: Path, layout: Layout, wishes: Wishes, lane: Lane, destination: Destination | None = None
) -> Imported:
    """Raises an InputError that lists every bad row. Without a destination, the cases are to be sealed."""
    table = read_table(path, replace(layout, keep_spelling=True), wishes.expected_names)
    mapping = map_columns(table, wishes, lane)
    notes = [*table.notes, *mapping.notes(table)]
    converter, contract = CaseRows(table, mapping, wishes, lane), Contract(lane.spec)
    drafts = _drafts(table, converter, contract)
    existing = destination.cases if destination else []
    merger = Merger.of(existing, drafts)
    old = set(map(id, existing))
    with LaneFunctions(Roles(lane, secret=destination is None)) as functions:
        for case, earlier, sentence in merger.clashes(contract, functions):
            is_old = destination and id(earlier) in old
            place = (
                f"{shown(destination.path)}:{earlier.line}"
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
    if golds and contract.compare != "set" and all(type(gold) is list and len(gold) == 1 for gold in golds):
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
            if case.is_labelled and (problem := vocabulary_problem(contract, case)):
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


def check_gold(imported: Imported, source: Path, lane: Lane, split: str, options: Options) -> None:
    """A disputed gold is a warning, since it must be in a split to be quarantined. No run passes with it there."""
    contract = Contract(lane.spec)
    cases = [as_scored(case, contract) for case in imported.cases]
    hints = type_hints(lane, split, cases, secret=options.secret)
    if has_oracle(lane) and cases:
        try:
            derived = oracle_results(lane, split, cases, options)
            with LaneFunctions(Roles(lane, secret=options.secret), options.jobs) as functions:
                problems = list(
                    corpus_problems(_seen_at(lane, split, source), split, cases, derived, functions)
                )
        except InputError as error:
            imported.warnings.append(f"The gold is not checked: {error}")
            return
        if problems:
            effect = (
                "Nothing can be sealed until each is corrected."
                if options.secret
                else "The lane cannot run until each is corrected, or set aside with `sealane split quarantine`."
            )
            imported.warnings.append(
                f"The oracle does not confirm every case:\n{listing(problems, 10)}\n{effect}"
            )
        else:
            imported.notes.append(f"The oracle derived {plural(len(cases), 'case')}, and disputes none.")
    imported.warnings += hints


def _seen_at(lane: Lane, split: str, source: Path) -> Lane:
    """The lane with the table as the split's file, so that a guard's messages point into the table."""
    splits = {split: SplitTable(path=str(source.absolute()))}
    return replace(lane, spec=msgspec.structs.replace(lane.spec, splits=splits))
