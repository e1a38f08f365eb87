"""Rows of an import that share an input or an id: which repeat each other, and which cannot stand together."""

import shlex
from collections.abc import Iterator

from msgspec import UNSET

from sealane.base.canonical import exact
from sealane.base.files import display_path
from sealane.base.text import brief, plural, quoted_list
from sealane.compare.contract import Contract
from sealane.model.cases import Case
from sealane.splits.destination import Destination, Merger
from sealane.splits.sources import SourceRows


class Repeats:
    """Sorts the rows of an import against each other and against the cases that the split keeps.

    With `unique`, the user has said that the input alone tells rows apart.
    """

    def __init__(self, rows: SourceRows, destination: Destination | None, *, unique: bool) -> None:
        existing = destination.cases if destination else []
        self._merger = Merger.of(existing, rows.drafts, unique=unique)
        self._rows, self._destination, self._unique = rows, destination, unique
        self._old = set(map(id, existing))
        self._differing = {
            id(case): columns
            for case, earlier in self._merger.same_input
            if (columns := self._differences(case, earlier))
        }
        self.fresh = self._merger.fresh

    def _differences(self, case: Case, earlier: Case) -> list[str]:
        """The columns outside the input that make the two different questions, such as their options."""
        ours, theirs = case.extra or {}, earlier.extra or {}
        is_old = id(earlier) in self._old  # It may come from a file with other columns.
        return [
            str(column)
            for key, column in self._rows.mapping(case).telling.items()
            if (key in theirs or not is_old) and not exact(ours.get(key, UNSET), theirs.get(key, UNSET))
        ]

    def problems(self, contract: Contract) -> tuple[list[str], list[str]]:
        """A line for each row that stops the import, and advice that holds for many of them."""
        rows, merger = self._rows, self._merger
        clashes = list(merger.clashes(contract))
        stopping = {id(case) for case, _, _ in clashes} | {
            id(case) for case, _ in merger.repeats if not self._unique
        }
        apart = [
            pair for pair in merger.same_input if id(pair[0]) in stopping and id(pair[0]) in self._differing
        ]
        lines = [
            f"{rows.place(case)}: the input {brief(case.input, 60)} is also at {self._place(earlier)}, "
            f"and the two differ in {quoted_list(self._differing[id(case)])}."
            for case, earlier in apart
        ]
        lines += [
            f"{rows.place(case)}: {sentence} {self._place(earlier)}. Correct or remove one."
            for case, earlier, sentence in clashes
            if id(case) not in self._differing
        ]
        advice = []
        if apart:
            advice.append(
                f"Rows that differ in a column are not repeats. {self._flags([case for case, _ in apart])} "
                "If it does not, --drop-duplicates keeps the first row of each input."
            )
        if any(
            id(first) not in self._old and not rows.in_one_file(case, first) for case, first in merger.same_id
        ):
            name = shlex.quote(rows.mapping(merger.same_id[0][0]).parts["id"].name)
            advice.append(
                f"If each file numbers its own rows, pass --drop {name}, and ids come from the inputs."
            )
        return lines, advice

    def notes(self) -> Iterator[str]:
        repeats = [pair for pair in self._merger.repeats if id(pair[1]) not in self._old]
        if already := len(self._merger.repeats) - len(repeats):
            yield f"Skipped {plural(already, 'row')} that the split already has."
        if repeats:
            later, first = map(self._rows.short_place, repeats[0])
            yield (
                f"Skipped {plural(len(repeats), 'row')} with the input of an earlier one, "
                f"such as {later}, which repeats {first}."
            )

    def warnings(self) -> Iterator[str]:
        skipped = {id(case) for case, _ in self._merger.repeats}
        if kept := [case for case, _ in self._merger.same_input if id(case) not in skipped]:
            apart = [case for case in kept if id(case) in self._differing]
            yield (
                f"Kept {plural(len(kept), 'row')} with the input of an earlier case under another id. "
                "A run counts each, so `sealane split check` fails on them. "
                + (self._flags(apart) if apart else "--drop-duplicates skips them.")
            )

    def _flags(self, cases: list[Case]) -> str:
        columns = dict.fromkeys(column for case in cases for column in self._differing[id(case)])
        flags = self._rows.mapping(cases[0]).input_flags(list(columns))
        return f"If the decider needs {quoted_list(list(columns))}, import with {flags}."

    def _place(self, case: Case) -> str:
        if self._destination and id(case) in self._old:
            return f"{display_path(self._destination.path)}:{case.line}"
        return self._rows.place(case)
