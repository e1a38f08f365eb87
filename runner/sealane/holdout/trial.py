"""The trial before a look: the open cases, run under the sandbox of sealed ones.

It shows what the lane touches, and stops a look that would fail for the sandbox's sake.
"""

import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from msgspec import UNSET

from sealane.base.canonical import exact_key
from sealane.base.errors import InputError, SealaneError
from sealane.base.files import display_path
from sealane.base.text import brief, listing
from sealane.deciders.base import traits_of
from sealane.engine.context import LaneContext, load_splits
from sealane.engine.run import Evaluation, evaluate
from sealane.model.cases import Splits
from sealane.model.report import Row
from sealane.model.runs import ReplyMode, Run, RunOptions
from sealane.source.footprint import Footprint, Observer
from sealane.source.repository import is_within
from sealane.source.snapshot import Snapshot
from sealane.source.uses import Uses
from sealane.workers.mounts import can_mount

_MOST_CASES = 2000  # of a split
_MOST_PAID_CASES = 20  # where each may be a request to a remote model
Rows: TypeAlias = dict[tuple[str, str], Row]


def observed(
    context: LaneContext, splits: Splits, snapshot: Snapshot, *, processes: bool
) -> tuple[Evaluation, Footprint]:
    """Evaluate, and see what that touches."""
    # What Sealane itself must read is read now, or it would be taken for the lane's doing.
    sources, _ = context.launcher.sandboxes.hidden_sources, context.launcher.sandboxes.gold
    Snapshot(context.lane, ("decider", "readers", "oracle", "functions"), context.code)
    with Observer(snapshot.code, processes=processes) as observer:
        evaluation = evaluate(context, splits)
        footprint = observer.footprint(evaluation.loaded, snapshot)
    if evaluation.run.report:
        uses, repository = Uses.of(context.decider.loaded.items()), observer.repository
        wanted = {Path(path).resolve() for path in uses.read | uses.listed}
        workspace = context.lane.workspace
        for path in sorted(
            path for path in wanted if repository.is_gold(str(path)) and os.path.lexists(path)
        ):
            footprint.was_denied = True
            is_beside_ours = not {workspace.reports, workspace.holdout}.isdisjoint(path.parents)
            if path in sources:
                why, fix = "cases were imported from it", "list it in `data`"
            elif is_beside_ours and not is_within(str(path), repository.ours):
                why, fix = "its folder holds gold", "grant it with `read` under [decider]"
            else:
                continue
            raise InputError(
                f"the decider tries to read {display_path(path)}, which is hidden since {why}, so a receipt would "
                f"not describe production. If it needs the file, {fix}."
            )
    return evaluation, footprint


class Trial:
    """One lane's trial, which is run once for all its looks."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._lane = snapshot, snapshot.lane
        self._footprint: Footprint | None = None
        self.open_run: Evaluation | None = None  # an ordinary run of the same code, if one was just made

    def footprint(self, options: RunOptions) -> Footprint:
        """Raises InputError with the cause, if the open cases behave differently under the sandbox."""
        if self._footprint is None:
            # Recorded replies would leave the decider's own code unrun.
            replies: ReplyMode = "live" if self._lane.spec.decider.target else "reuse"
            self._footprint = self._run(
                RunOptions(jobs=options.jobs, hash_seed=options.hash_seed, replies=replies)
            )
        return self._footprint

    def _run(self, options: RunOptions) -> Footprint:
        lane, ordinary = self._lane, self.open_run
        if not (lane.open_splits and self._snapshot.code.closures(*self._snapshot.parts)):
            with Observer(
                self._snapshot.code
            ) as observer:  # There is nothing to try, but imports still count.
                return observer.footprint((), self._snapshot)
        if ordinary is None or "not selected" in ordinary.run.sidecar.not_run.values():
            ordinary = self._ordinary(options)
        processes = Uses.of(ordinary.loaded).started_process
        try:
            context = LaneContext(lane, options, trial=True)
            trial, footprint = observed(context, self._sample(), self._snapshot, processes=processes)
        except SealaneError as error:
            raise self._refusal([str(error)]) from None
        differences = dict(self._differences(ordinary.run, trial.run))
        if differences and trial.run.report:
            # A decider that does not repeat itself differs from any run.
            unsteady = dict(self._differences(ordinary.run, self._ordinary(options).run))
            differences = {place: text for place, text in differences.items() if place not in unsteady}
        if differences:
            raise self._refusal([f"{place}: {text}" for place, text in differences.items()])
        return footprint

    def _ordinary(self, options: RunOptions) -> Evaluation:
        return evaluate(
            LaneContext(self._lane, dataclasses.replace(options, replies="reuse")), self._sample()
        )

    def _sample(self) -> Splits:
        """Cases from all over each split. A lane's own guard may need a split whole."""
        splits = load_splits(self._lane)
        if self._lane.spec.guards:
            return splits
        most = _MOST_PAID_CASES if traits_of(self._lane).remote else _MOST_CASES
        return {name: cases[:: len(cases) // most + 1] for name, cases in splits.items()}

    def _differences(self, ordinary: Run, trial: Run) -> Iterator[tuple[str, str]]:
        if not ordinary.report:
            return
        for guard in trial.sidecar.guards:
            if guard.outcome == "failed":
                yield f"guard {guard.name}", guard.problems[0]
        tried: Rows = {(row.split, row.id): row for row in trial.report.rows()} if trial.report else {}
        is_remote = traits_of(self._lane).remote
        for before in ordinary.report.rows():
            row = tried.get((before.split, before.id))
            if row is None or before.outcome == "error":
                continue
            place = f"split {row.split}, case {row.id}"
            if row.outcome == "error":
                yield place, trial.sidecar.notes.get(row.split, {}).get(row.id, "an error")
            elif not is_remote and _decision(row) != _decision(before):
                yield place, f"it {_said(row)}, and outside the sandbox it {_said(before)}"

    def _refusal(self, causes: list[str]) -> InputError:
        memory = (
            ""
            if can_mount()
            else ' This system allows no private /dev/shm, so process pools need "/dev/shm" there.'
        )
        return InputError(
            f"no look was taken, since the open cases of lane {self._lane.name} behave differently under the "
            f"sandbox of a sealed run:\n{listing(causes, 3)}\nA sealed run can write only to $TMPDIR, and to what "
            f"`write` under [decider] grants.{memory}"
        )


def _decision(row: Row) -> tuple[Any, ...]:
    return row.outcome, row.status, row.reason, exact_key(row.answer) if _has_answer(row) else None


def _said(row: Row) -> str:
    return (
        f"answered {brief(row.answer, 60)} ({row.outcome})"
        if _has_answer(row)
        else f"declined ({row.reason})"
    )


def _has_answer(row: Row) -> bool:
    return row.answer is not UNSET
