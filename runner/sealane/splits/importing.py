"""Importing tables as a split."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from sealane.base.errors import InputError, UnsoundError
from sealane.base.files import display_path
from sealane.base.text import abridged, brief, listing, plural
from sealane.compare.builtin import Set
from sealane.engine.context import LaneContext
from sealane.guards.splits import dispute_lines
from sealane.model.cases import Case
from sealane.model.lane import Lane
from sealane.model.runs import RunOptions
from sealane.model.sources import note_source
from sealane.model.workspace import check_name
from sealane.splits.checking import overlap_warnings
from sealane.splits.destination import Destination, Draft, WriteMode, config_like, open_destination
from sealane.splits.repeats import Repeats
from sealane.splits.rows import answers_with_tool_calls
from sealane.splits.sources import Source, SourceRows
from sealane.splits.text_values import list_hints, type_hints

if TYPE_CHECKING:
    from sealane.holdout.seal import Sealing


@dataclass
class Imported:
    """The cases of an import, ready to write. `rows` names the place of each."""

    rows: SourceRows
    drafts: list[Draft]
    notes: list[str]
    warnings: list[str]

    @property
    def cases(self) -> list[Case]:
        return [draft.case for draft in self.drafts]


def import_split(
    lane: Lane,
    split: str,
    source: Source,
    options: RunOptions,
    *,
    mode: WriteMode,
    like: str | None,
    check: bool,
    dry_run: bool,
) -> tuple[Imported, Destination]:
    """Write the table's rows to an open split, all of them or none."""
    with open_destination(lane, split, mode, like) as destination:
        with LaneContext(destination.lane, options) as context:
            imported = read_cases_from(source, context, destination)
            if check:
                _check_gold(context, split, imported)
        if imported.drafts and not dry_run:
            destination.write(imported.drafts)
        if not dry_run:
            _note_sources(lane, imported, sealed=False)
    return imported, destination


def import_sealed(
    lane: Lane, split: str, source: Source, *, like: str | None, dry_run: bool
) -> tuple[Imported, "Sealing | None"]:
    """Seal the table's rows as a holdout. No plaintext is written."""
    from sealane.holdout.duplicates import distinct_cases
    from sealane.holdout.seal import check_free, seal_cases

    settings = {"config": config_like(lane, like)} if like else {}
    check_free(lane, check_name(split, "split"))
    with LaneContext(lane, sealed=True) as context:
        imported = read_cases_from(source, context, None)
        rows, drop = imported.rows, source.options.unique
        if dry_run:
            cases, warnings = distinct_cases(lane, imported.cases, rows.place, drop=drop)
            kept = set(map(id, cases))
            imported.drafts = [draft for draft in imported.drafts if id(draft.case) in kept]
            imported.warnings += warnings
            _check_gold(context, like or split, imported)
            return imported, None
        hints = type_hints(context, like or split, imported.cases)
    try:
        sealing = seal_cases(
            lane,
            split,
            imported.cases,
            settings=settings,
            sources=rows.paths,
            place=rows.place,
            drop_duplicates=drop,
        )
    except UnsoundError as error:
        raise UnsoundError("\n".join([str(error), *imported.notes, *imported.warnings, *hints])) from None
    _note_sources(lane, imported, sealed=True)
    imported.warnings += [*hints, *sealing.warnings]
    return imported, sealing


def _note_sources(lane: Lane, imported: Imported, *, sealed: bool) -> None:
    for path, gold in imported.rows.gold_columns.items():
        note_source(lane, path, gold, sealed=sealed)


def read_cases_from(source: Source, context: LaneContext, destination: Destination | None) -> Imported:
    """Raises an InputError that lists every bad row."""
    rows = SourceRows(source, context)
    repeats = Repeats(rows, destination, unique=source.options.unique)
    clashes, advice = repeats.problems(context.contract)
    if problems := rows.problems + clashes:
        raise InputError("\n".join(["nothing was imported.", *rows.notes, listing(problems), *advice]))
    if not rows.drafts:
        names = abridged(list(map(display_path, rows.paths)), 3)
        raise InputError(f"every row of {names} was skipped, so there is nothing to import.")
    imported = Imported(rows, rows.drafts, [*rows.notes, *rows.tallies], rows.warnings)
    if (
        source.options.unique or not context.sealed
    ):  # Sealing refuses repeats, unless it is told to drop them.
        imported.drafts = repeats.fresh
        imported.notes += repeats.notes()
        imported.warnings += repeats.warnings()
    if destination:
        imported.warnings += overlap_warnings(context.lane, destination.split, imported.cases)
    labelled = [draft.case for draft in rows.drafts if draft.case.gold is not msgspec.UNSET]
    if (
        labelled
        and not (isinstance(context.contract.comparator, Set) or context.contract.comparator.any_of)
        and not answers_with_tool_calls(context.lane)
        and all(type(case.gold) is list and len(case.gold) == 1 for case in labelled)
    ):
        imported.warnings.append(
            f"Each gold is a list of one item, such as {brief(labelled[0].gold, 40)}. "
            f"If the answer is the item alone, import with --gold {rows.mapping(labelled[0]).parts['gold']}.0"
        )
    return imported


def _check_gold(context: LaneContext, split: str, imported: Imported) -> None:
    """A disputed gold is a warning, since it must be in a split to be quarantined. No run passes with it there."""
    cases = list(map(context.contract.as_scored, imported.cases))
    hints = [*type_hints(context, split, cases), *list_hints(context, split, cases)]
    try:
        problems = list(dispute_lines(split, context.derive_gold(split, cases), imported.rows.case_place))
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
