"""A sealed run: try the open cases, charge the look, decrypt in memory, score, and let out only `Released`."""

import contextlib
import dataclasses
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from sealane.base import canonical
from sealane.base.errors import InputError, SealaneError
from sealane.base.text import nearest, plural
from sealane.deciders.base import traits_of
from sealane.engine.context import LaneContext
from sealane.engine.run import Evaluation
from sealane.holdout.baseline import sealed_status
from sealane.holdout.fingerprint import Fingerprints, not_covered, sealed_snapshot, split_policy
from sealane.holdout.holders import outside_signers
from sealane.holdout.keys import Key, load_keys
from sealane.holdout.records import SCOPED_FORMAT, Entry, Ledger, Receipt, Released, Seal, signed
from sealane.holdout.status import SealedState, state_of
from sealane.holdout.store import Store, cases_in, openable
from sealane.holdout.trial import Trial, observed
from sealane.holdout.upstream import check_upstream
from sealane.model.lane import Lane
from sealane.model.problems import Kind, Problem, Status
from sealane.model.report import Counts
from sealane.model.runs import Run, RunOptions
from sealane.model.scope import Scope
from sealane.source.footprint import Footprint
from sealane.source.snapshot import Snapshot, Stamps, stamps

_STATES = {"passed": "attested", "baseline": "baseline"}  # what a look of each status must leave


@dataclass(frozen=True)
class SealedRun:
    """What a look released."""

    status: Status
    reasons: list[str]
    totals: Counts | None
    charged: bool
    state: SealedState

    @property
    def problems(self) -> list[Problem]:
        if self.status == "baseline":
            return [problem for problem in [self.state.problem] if problem]
        kind = Kind.LOOK_UNSOUND if self.status == "unsound" else Kind.LOOK_FAILED
        reasons = [] if self.status == "passed" else self.reasons or [self.status]
        return [Problem(kind, reason, split=self.state.split) for reason in reasons]

    def as_json(self) -> dict[str, Any]:
        counts = self.state.counts_json(self.totals)
        own = {"status": self.status, "reasons": self.reasons, "counts": counts, "charged": self.charged}
        return self.state.as_json() | own


class _NoResult(Exception):
    """The run cannot be attested. The message holds nothing of a case."""


@dataclass(frozen=True)
class _Subject:
    """The version of the lane that a look or a result is about."""

    scope: Scope
    parts: dict[str, str]
    not_covered: Sequence[str] = ()

    @property
    def fingerprint(self) -> str:
        return canonical.digest(self.parts)


class Look:
    """One budgeted evaluation of a sealed split. Making it checks the files, the key and the budget."""

    def __init__(self, store: Store, keys: list[Key], snapshot: Snapshot, trial: Trial) -> None:
        self.store, self._snapshot, self._trial = store, snapshot, trial
        self.remarks: Sequence[str] = ()
        self._charged = False
        self._refresh()
        with store.lock():
            seal, ledger = self._open()
            self._key = store.holder(seal, keys)
            if len(ledger.looks) >= store.budget(seal, ledger):  # Only then can it refuse.
                self._must_pay(seal, ledger)

    def note_open_run(self, evaluation: Evaluation) -> None:
        """The trial compares with this run, and so need not make one."""
        self._trial.open_run = evaluation

    def check_baseline(self) -> None:
        if not self.store.releases_totals(self._open()[0]):
            raise InputError(
                f"{self.store} releases its verdict alone, and a baseline would release a count."
            )

    def take(self, options: RunOptions) -> SealedRun:
        """Try the open cases, charge the look, and score. A trial that fails raises InputError, and costs nothing."""
        tried = self._trial.footprint(options)
        today = self._refresh()
        if self._snapshot.was_touched():
            why = "the lane's code or data changed during the run, so no look was taken"
            return SealedRun("failed", [why], None, False, self._state())
        scope = today.scopes.first(today.imports, tried)
        before = stamps([*map(Path, today.scopes.repository.tree.files), *today.scopes.paths(scope)])
        subject = _Subject(scope, today.parts(scope))
        with self.store.lock():
            seal, ledger = self._open()
            if self._must_pay(seal, ledger):
                self.store.save(seal, self._pay(seal, ledger, subject), self._key)
            plaintext = self.store.decrypt(seal, self._key)
        try:
            run, seen = self._score(plaintext, options, processes=tried.has_process)
            subject = self._settle(subject, seen, before)
        except _NoResult as error:
            return SealedRun("failed", [str(error)], None, self._charged, self._state())
        released = self._record(subject, run, grow=options.baseline)
        state = self._state()
        if _STATES.get(released.status, state.state) != state.state:
            return SealedRun("failed", [state.reason], released.totals, self._charged, state)
        reasons = _reasons(run, released)
        return SealedRun(released.status, reasons, released.totals, self._charged, state)

    def _refresh(self) -> Fingerprints:
        """Read the files anew, once the lane's code has run. In a large environment that takes seconds."""
        self._today = Fingerprints(self._snapshot, self.store.split)
        return self._today

    def _open(self) -> tuple[Seal, Ledger]:
        seal = self.store.seal()
        return seal, self.store.ledger(seal, local=True)

    def _must_pay(self, seal: Seal, ledger: Ledger) -> bool:
        is_repeat = not traits_of(self.store.lane).remote and bool(self._today.todays(ledger.entries))
        taken, budget = len(ledger.looks), self.store.budget(seal, ledger)
        if taken + (not is_repeat) > budget:
            raise SealaneError(
                f"the budget of {self.store} is spent: {taken} of {plural(budget, 'look')} taken. Nothing was "
                "decrypted. Seal fresh cases, and open these with `sealane holdout retire`."
            )
        return not is_repeat

    def _pay(self, seal: Seal, ledger: Ledger, subject: _Subject) -> Ledger:
        self._charged = True
        return self._append(seal, ledger, subject, kind="look", budget=self.store.budget(seal, ledger))

    def _append(self, seal: Seal, ledger: Ledger, subject: _Subject, **fields: Any) -> Ledger:
        if not ledger.of(subject.fingerprint):  # A scope may be long, so only its first entry has it.
            fields["scope"] = subject.scope
        return ledger.with_entry(Entry(**_common(seal, subject), **fields), self._key.signing)

    def _score(self, plaintext: bytes, options: RunOptions, *, processes: bool) -> tuple[Run, Footprint]:
        # Progress would show the split's size, and how long each case takes.
        options = dataclasses.replace(
            options, replies="live", progress=None, journal=False, resume=False, scheduler=None
        )
        # Any message, and any exception chained to this one, may quote a case.
        with contextlib.suppress(Exception):
            context = LaneContext(self.store.lane, options, sealed=True)
            splits = {self.store.split: cases_in(plaintext)}
            evaluation, seen = observed(context, splits, self._snapshot, processes=processes)
            return evaluation.run, seen
        raise _NoResult("the run stopped with no result, and the cause is withheld since it may quote a case")

    def _settle(self, charged: _Subject, seen: Footprint, before: Stamps) -> _Subject:
        """What the result is about, now that it is known what the sealed cases touched."""
        today, lane = self._refresh(), self.store.lane
        scope, strayed = today.scopes.widened(charged.scope, seen)
        paths = today.scopes.paths(scope)
        is_same = stamps(paths) == {path: before[path] for path in paths if path in before}
        if not is_same or today.parts(charged.scope) != charged.parts or self._snapshot.is_outdated():
            raise _NoResult("the lane's code or data changed during the run, so its result is not released")
        gaps = not_covered(lane, seen, is_remote=traits_of(lane).remote, strayed=strayed)
        return _Subject(scope, today.parts(scope), gaps)

    def _record(self, subject: _Subject, run: Run, *, grow: bool) -> Released:
        store, is_remote, state = self.store, traits_of(self.store.lane).remote, self._state()
        with store.lock():
            seal, ledger = self._open()
            released, known = _release(run, store.releases_totals(seal)), None
            # Taken before any baseline, so that to accept a failure is no new outcome.
            outcome = canonical.digest(msgspec.to_builtins(released))
            if released.totals:
                status, known = sealed_status(run, ledger.entries, grow=grow)
                released = msgspec.structs.replace(released, status=status)
            is_accepted = released.status == "baseline" and state.state == "failed"
            seen = {entry.outcome for entry in self._today.todays(ledger.entries) if entry.outcome}
            if not is_remote and outcome in seen:
                is_renewed = state.state == "attested" and state.receipt and not state.receipt.scope
                if state.state in ("attested", "baseline", "failed") and not (is_renewed or is_accepted):
                    return released
            elif seen and not self._charged:
                # Something outside the fingerprint steers the decider, and the repeat has taught something new.
                ledger = self._pay(seal, ledger, subject)
            open_run = self._trial.open_run
            receipt = Receipt(
                **_common(seal, subject),
                policy=split_policy(store.lane, store.split),
                parts=subject.parts,
                result=released,
                confinement=run.sidecar.confinement,
                demonstration=seal.demonstration,
                scope=subject.scope,
                network=store.lane.spec.decider.network,
                not_covered=list(subject.not_covered),
                judge=(open_run.run.sidecar.judge if open_run else None) or msgspec.UNSET,
            )
            receipt = signed(receipt, self._key.signing)
            ledger = self._append(
                seal,
                ledger,
                subject,
                kind="result",
                status=released.status,
                receipt=receipt.digest,
                outcome=outcome,
                baseline=known,
            )
            # A failure that still stands keeps its receipt.
            keeps_failure = state.state == "failed" and state.receipt and not is_remote
            keeps_failure = keeps_failure and not (is_accepted and outcome in seen)
            store.save(seal, ledger, self._key, None if keeps_failure else receipt)
        return released

    def _state(self) -> SealedState:
        state = state_of(self.store, self._today, local=True)
        return dataclasses.replace(state, remarks=[*state.remarks, *self.remarks])


def _common(seal: Seal, subject: _Subject) -> dict[str, Any]:
    return {
        "format": SCOPED_FORMAT,
        "lane": seal.lane,
        "split": seal.split,
        "commitment": seal.commitment,
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "fingerprint": subject.fingerprint,
    }


def plan_looks(lanes: Sequence[Lane], options: RunOptions) -> dict[str, list[Look]]:
    """The looks that a run of these lanes would take, by lane. Whatever refuses one does so before anything runs."""
    if options.scheduler:
        raise InputError("sealed cases never leave this machine, so --sealed cannot go with --scheduler.")
    if options.resume:
        raise InputError(
            "a sealed run keeps no journal to --resume from. Run it again: a repeat costs no look."
        )
    known = {split for lane in lanes for split in lane.spec.splits}
    for split in set(options.splits) - known:
        raise InputError(f"there is no split {split!r}. {nearest(split, known)}")
    outside = outside_signers()
    stores = [
        Store(lane, split, outside)
        for lane in lanes
        for split in lane.sealed_splits
        if split in options.splits or not options.splits
    ]
    if not stores:
        raise InputError(
            "--sealed was given, but no sealed split is selected. See `sealane holdout seal --help`."
        )
    keys = load_keys()
    looks: dict[str, list[Look]] = {lane.name: [] for lane in lanes}
    snapshots = {lane.name: sealed_snapshot(lane) for lane in lanes if lane.sealed_splits}
    trials = {name: Trial(snapshot) for name, snapshot in snapshots.items()}
    chosen = stores if options.splits else openable(stores, keys)
    for store in chosen:
        name = store.lane.name
        looks[name].append(Look(store, keys, snapshots[name], trials[name]))
        if options.baseline:
            looks[name][-1].check_baseline()
    remarks = check_upstream(chosen)
    for look in chain(*looks.values()):
        look.remarks = remarks
    return looks


def _release(run: Run, with_totals: bool) -> Released:
    totals = run.report.counts if run.report and with_totals else None
    return Released(run.status, totals, [g.name for g in run.sidecar.guards if g.outcome == "failed"])


def _reasons(run: Run, released: Released) -> list[str]:
    """A run's reasons are made from its counts and its guards' names alone."""
    if released.status == "failed" and released.totals is None:
        return ["it did not pass, and releases its verdict alone"]
    return [] if released.status == "baseline" else [problem.message for problem in run.problems]
