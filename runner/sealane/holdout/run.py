"""A sealed run: charge the look, decrypt in memory, score, and let out only what `Released` holds."""

import dataclasses
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from sealane.base import canonical
from sealane.base.errors import InputError, SealaneError
from sealane.base.files import display_path
from sealane.base.text import listing, nearest, plural
from sealane.deciders.base import traits_of
from sealane.engine.context import LaneContext
from sealane.engine.run import Evaluation, evaluate
from sealane.holdout.holders import outside_signers
from sealane.holdout.keys import Key, load_keys
from sealane.holdout.records import FORMAT, Entry, Ledger, Receipt, Released, Seal, signed
from sealane.holdout.status import SealedState, fingerprint, receipt_parts, split_policy, state_of
from sealane.holdout.store import Store, cases_in, openable
from sealane.model.lane import Lane
from sealane.model.problems import Kind, Problem, Status
from sealane.model.report import Counts
from sealane.model.runs import Run, RunOptions
from sealane.source.snapshot import Snapshot

_COVER = "Import it with an import statement, or list it in `data` under [contract], so that the fingerprint covers it."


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
        kind = Kind.LOOK_UNSOUND if self.status == "unsound" else Kind.LOOK_FAILED
        reasons = [] if self.status == "passed" else self.reasons or [self.status]
        return [Problem(kind, reason, split=self.state.split) for reason in reasons]

    def as_json(self) -> dict[str, Any]:
        counts = self.totals.as_json() if self.totals else None
        own = {"status": self.status, "reasons": self.reasons, "counts": counts, "charged": self.charged}
        return self.state.as_json() | own


class _NoResult(Exception):
    """The run cannot be attested. The message holds nothing of a case."""


class Look:
    """One budgeted evaluation of a sealed split. Making it checks the files, the key and the budget."""

    def __init__(self, store: Store, keys: list[Key], snapshot: Snapshot) -> None:
        self.store, self._snapshot = store, snapshot
        self._fingerprint = fingerprint(snapshot, store.split)
        self._charged = False
        with store.lock():
            seal, ledger = self._open()
            self._key = store.holder(seal, keys)
            self._must_pay(seal, ledger)

    def check_covered(self, loaded: Iterable[tuple[str, str | None]]) -> None:
        """Given what an open run loaded, refuse before a look is wasted. Here the files can be named."""
        if missed := self._snapshot.uncovered(loaded):
            raise InputError(
                f"{self.store} was not run: the lane loads code that its source does not show. {_COVER}\n"
                + listing([display_path(path) for path in missed])
            )

    def take(self, options: RunOptions) -> SealedRun:
        if self._snapshot.was_touched():
            why = "the lane's code or data changed during the run, so no look was taken"
            return SealedRun("failed", [why], None, False, self._state())
        with self.store.lock():
            seal, ledger = self._open()
            if self._must_pay(seal, ledger):
                self.store.save(seal, self._pay(seal, ledger), self._key)
            plaintext = self.store.decrypt(seal, self._key)
        try:
            run = self._score(plaintext, options)
        except _NoResult as error:
            return SealedRun("failed", [str(error)], None, self._charged, self._state())
        released = _release(run, self.store.releases_totals(seal))
        self._record(released, run.sidecar.confinement)
        state = self._state()
        if released.status == "passed" and state.state != "attested":
            return SealedRun("failed", [state.reason], released.totals, self._charged, state)
        reasons = _reasons(run, released)
        return SealedRun(released.status, reasons, released.totals, self._charged, state)

    def _open(self) -> tuple[Seal, Ledger]:
        seal = self.store.seal()
        return seal, self.store.ledger(seal, local=True)

    def _must_pay(self, seal: Seal, ledger: Ledger) -> bool:
        is_repeat = bool(ledger.of(self._fingerprint)) and not traits_of(self.store.lane).remote
        taken, budget = len(ledger.looks), self.store.budget(seal, ledger)
        if taken + (not is_repeat) > budget:
            raise SealaneError(
                f"the budget of {self.store} is spent: {taken} of {plural(budget, 'look')} taken. Nothing was "
                "decrypted. Seal fresh cases, and open these with `sealane holdout retire`."
            )
        return not is_repeat

    def _pay(self, seal: Seal, ledger: Ledger) -> Ledger:
        self._charged = True
        look = Entry(**self._common(seal), kind="look", budget=self.store.budget(seal, ledger))
        return ledger.with_entry(look, self._key.signing)

    def _common(self, seal: Seal) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "lane": seal.lane,
            "split": seal.split,
            "commitment": seal.commitment,
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "fingerprint": self._fingerprint,
        }

    def _score(self, plaintext: bytes, options: RunOptions) -> Run:
        # Progress would show the split's size, and how long each case takes.
        options = dataclasses.replace(
            options, replies="live", progress=None, journal=False, resume=False, scheduler=None
        )
        evaluation: Evaluation | None
        try:
            evaluation = evaluate(
                LaneContext(self.store.lane, options, sealed=True),
                {self.store.split: cases_in(plaintext)},
            )
            missed = self._snapshot.uncovered(evaluation.loaded)
        except Exception:  # Any message, and any exception chained to this one, may quote a case.
            evaluation = None
        if evaluation is None:
            raise _NoResult(
                "the run stopped with no result, and the cause is withheld since it may quote a case. If the "
                "open splits run, the usual cause is code that writes outside $TMPDIR as it loads"
            )
        if missed:
            raise _NoResult(f"a sealed case made the lane load code that its source does not show. {_COVER}")
        if self._snapshot.is_outdated():
            raise _NoResult("the lane's code or data changed during the run, so its result is not released")
        return evaluation.run

    def _record(self, released: Released, confinement: str) -> None:
        store, outcome = self.store, canonical.digest(msgspec.to_builtins(released))
        is_remote, state = traits_of(store.lane).remote, self._state()
        with store.lock():
            seal, ledger = self._open()
            seen = {entry.outcome for entry in ledger.of(self._fingerprint) if entry.kind == "result"}
            if not is_remote and outcome in seen:
                if state.state in ("attested", "failed"):
                    return
            elif seen and not self._charged:
                # Something outside the fingerprint steers the decider, and the repeat has taught something new.
                ledger = self._pay(seal, ledger)
            receipt = Receipt(
                **self._common(seal),
                policy=split_policy(store.lane, store.split),
                parts=receipt_parts(self._snapshot, store.split),
                result=released,
                confinement=confinement,
                demonstration=seal.demonstration,
            )
            receipt = signed(receipt, self._key.signing)
            result = Entry(
                **self._common(seal),
                kind="result",
                status=released.status,
                receipt=receipt.digest,
                outcome=outcome,
            )
            # A failure that still stands keeps its receipt.
            keeps_failure = state.state == "failed" and not is_remote
            ledger = ledger.with_entry(result, self._key.signing)
            store.save(seal, ledger, self._key, None if keeps_failure else receipt)

    def _state(self) -> SealedState:
        return state_of(self.store, self._snapshot, local=True)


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
    snapshots = {lane.name: Snapshot(lane) for lane in lanes if lane.sealed_splits}
    for store in stores if options.splits else openable(stores, keys):
        looks[store.lane.name].append(Look(store, keys, snapshots[store.lane.name]))
    return looks


def _release(run: Run, with_totals: bool) -> Released:
    totals = run.report.counts if run.report and with_totals else None
    return Released(run.status, totals, [g.name for g in run.sidecar.guards if g.outcome == "failed"])


def _reasons(run: Run, released: Released) -> list[str]:
    """A run's reasons are made from its counts and its guards' names alone."""
    if released.status == "failed" and released.totals is None:
        return ["it did not pass, and releases its verdict alone"]
    return [problem.message for problem in run.problems]
