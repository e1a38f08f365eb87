"""Running today's decider under the base's gate, and seeing which of the base's files that gate reads."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from sealane.base import canonical
from sealane.base.errors import InputError, SealaneError
from sealane.base.text import abridged, brief
from sealane.compare.table import comparator_of
from sealane.engine.context import LaneContext, load_splits
from sealane.engine.run import make_header
from sealane.engine.scoresheet import Scoresheet
from sealane.gate.source_review import Checkouts, changed_since, systems_under_test
from sealane.guards.splits import CORPUS
from sealane.model.cases import Case, Splits
from sealane.model.lane import Lane
from sealane.model.report import Report
from sealane.model.review import Weakening
from sealane.model.runs import RunOptions
from sealane.source.monitor import Monitor
from sealane.source.repository import Repository, Tree
from sealane.source.snapshot import LaneCode
from sealane.source.uses import Uses


class Rerun:
    """One lane of the base, at work on today's decider."""

    def __init__(self, base: LaneCode, checkouts: Checkouts, options: RunOptions) -> None:
        self._base, self._checkouts, self._options = base, checkouts, options
        # Readers are under test, as the decider is.
        self._lane = dataclasses.replace(base.lane, spec=replace(base.lane.spec, readers=None))
        self._tree = Tree((str(checkouts.then),))
        self._read_by: dict[Path, str] = {}  # the part of the gate that first read each file

    def score(self, lane: Lane, pinned: Report | None) -> Report:
        """Today's decider on the base's cases, judged by the base's oracle, contract and functions."""
        before = self._lane
        splits, header = load_splits(before), make_header(self._base.lane)
        for name in splits:
            # A split that is in no commit is today's, so only the base's pin knows what it held.
            if pinned and not before.split_path(name).resolve().is_relative_to(self._checkouts.then):
                splits[name] = _pinned_cases(pinned, name, splits[name])
        if pinned and before.has_oracle:
            _take_gold(splits, pinned)
        tables = {name: before.spec.splits[name] for name in before.open_splits}
        decider = replace(lane.spec.decider, timeout=min(one.spec.decider.timeout for one in (before, lane)))
        today = dataclasses.replace(lane, spec=replace(lane.spec, decider=decider, splits=tables))
        with self._watched() as (judge, newly_read), LaneContext(today, self._options) as system:
            steps = judge.prepare(splits, keep_going=True)
            for step in steps:
                read = newly_read()
                if step.name == CORPUS:
                    self._read_by |= dict.fromkeys(read, "oracle")
                    break
            sheet = Scoresheet(judge, header)
            for split, cases in splits.items():
                if unlabelled := [brief(case.id) for case in cases if not case.is_labelled]:
                    raise InputError(f"its oracle gave no gold for {abridged(unlabelled, 3)}")
                sheet.add(split, cases, [system.decide(split, cases)])
            role = "comparator" if comparator_of(before).user_function else "check"
            self._read_by |= dict.fromkeys(newly_read(), role)
            # Today's run has had the guards' verdicts. Here they only show what they read.
            with contextlib.suppress(SealaneError):
                list(steps)
            self._read_by |= dict.fromkeys(newly_read(), "guard")
        return sheet.report()

    def file_weakenings(self) -> Iterator[Weakening]:
        """The files that the base's gate read and that differ now, less those of its decider."""
        changed = changed_since(self._read_by, self._base, self._checkouts)
        # A guard may inspect all of the serving code, and so that of another lane.
        if scanned := [path for path in changed if self._read_by[path] == "guard"]:
            free = systems_under_test(self._lane.workspace, self._checkouts)
            for path in scanned:
                if self._checkouts.name(path) in free:
                    del changed[path]
        serving: set[Path] = set()
        if changed and self._lane.spec.decider.target:  # A guard or a check may have called it.
            with self._watched() as (context, newly_read):
                with contextlib.suppress(SealaneError):
                    for split, cases in load_splits(self._lane).items():
                        context.decide(split, cases)
                serving = newly_read()
        for role in sorted({self._read_by[path] for path in changed.keys() - serving}):
            states = {
                str(self._checkouts.name(path)): state
                for path, state in changed.items()
                if self._read_by[path] == role and path not in serving
            }
            reader = "a guard" if role == "guard" else f"the {role}"
            why = f"what {reader} reads changed: {abridged(sorted(states), 5)}"
            yield Weakening(f"{role}_changed", why, state=canonical.digest(states))

    @contextlib.contextmanager
    def _watched(self) -> Iterator[tuple[LaneContext, Callable[[], set[Path]]]]:
        """The base's lane, and a function that gives the files which it has read since the last call."""
        repository, unread = Repository(self._lane), set(self._tree.files)

        def newly_read() -> set[Path]:
            uses = Uses.of(context.loaded)
            opened = (path for path, was_read in monitor.news().items() if was_read)
            read = unread.intersection(os.path.normpath(path) for path in (*opened, *uses.read, *uses.code))
            unread.difference_update(read)
            return {
                real
                for path in read
                if not (repository.is_gold(path) or repository.is_sealanes(path))
                if (real := Path(path))
                .resolve()
                .is_relative_to(self._checkouts.then)  # The rest is borrowed.
            }

        with (
            contextlib.closing(Monitor([*self._tree.folders, *self._tree.linked_files])) as monitor,
            LaneContext(self._lane, self._options) as context,
        ):
            yield context, newly_read


def _pinned_cases(pinned: Report, split: str, today: list[Case]) -> list[Case]:
    """A pin lacks a case's further fields, so those are today's."""
    extra = {case.id: case.extra for case in today}
    return [
        Case(
            row.id, row.input, row.gold, row.decline, row.tags, row.expect, row.quarantine, extra.get(row.id)
        )
        for row in pinned.rows()
        if row.split == split
    ]


def _take_gold(splits: Splits, pinned: Report) -> None:
    """Derived gold is taken from the base's pin, since the oracle may lean on today's packages."""
    unlabelled = {
        (name, case.id): case for name, cases in splits.items() for case in cases if not case.is_labelled
    }
    for row in pinned.rows() if unlabelled else ():
        if (case := unlabelled.get((row.split, row.id))) and canonical.exact(case.input, row.input):
            case.gold, case.decline = row.gold, row.decline
