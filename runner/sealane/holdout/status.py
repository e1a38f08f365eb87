"""The state of a sealed split: what its receipts say about today's code. It needs no key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec

from sealane.base import canonical
from sealane.base.files import display_path, read_bytes
from sealane.base.git import history_gap
from sealane.base.stats import ALPHA, upper_bound
from sealane.base.text import sentence
from sealane.deciders.base import traits_of
from sealane.holdout import demonstration
from sealane.holdout.holders import Outside
from sealane.holdout.records import DEFAULT_LOOKS, Entry, Ledger, Receipt, Seal, Untrusted, parse
from sealane.holdout.store import SEAL_SUFFIX, Store, is_demonstration
from sealane.model.lane import Lane
from sealane.model.problems import Kind, Problem
from sealane.model.report import Counts
from sealane.source.snapshot import Snapshot, changed_names

State: TypeAlias = Literal["attested", "stale", "missing", "failed", "invalid"]
_KINDS: dict[State, Kind] = {
    "stale": Kind.HOLDOUT_STALE,
    "missing": Kind.HOLDOUT_MISSING,
    "failed": Kind.HOLDOUT_FAILED,
    "invalid": Kind.HOLDOUT_INVALID,
}


@dataclass(frozen=True)
class SealedState:
    """What is known of one sealed split, for today's code."""

    lane: str
    split: str
    state: State
    reason: str
    demonstration: bool
    looks_taken: int | None = None  # None when the ledger cannot be believed
    budget: int | None = None
    receipt: Receipt | None = None  # today's, or the latest one when the state is stale
    remarks: list[str] = field(default_factory=list)

    @property
    def problem(self) -> Problem | None:
        """None only for a real holdout that today's code passed."""
        if self.state == "attested":
            return (
                Problem(Kind.DEMONSTRATION, "attested", demonstration.LABEL, self.split)
                if self.demonstration
                else None
            )
        needed = ", and a release needs it attested" if self.state in ("stale", "missing") else ""
        return Problem(_KINDS[self.state], self.state + needed, sentence(self.reason), self.split)

    @property
    def label(self) -> str:
        return "sealed, demonstration" if self.demonstration else "sealed"

    @property
    def looks_left(self) -> int | None:
        return None if self.budget is None else max(self.budget - (self.looks_taken or 0), 0)

    @property
    def totals(self) -> Counts | None:
        return self.receipt.result.totals if self.receipt else None

    @property
    def bound(self) -> float | None:
        """The 95% upper bound on the wrong rate, with the 5% shared among the looks taken (Bonferroni)."""
        if not self.totals or not self.totals.committed:
            return None
        return upper_bound(self.totals.wrong, self.totals.committed, ALPHA / max(self.looks_taken or 1, 1))

    def as_json(self) -> dict[str, Any]:
        receipt = self.receipt
        return {
            "split": self.split,
            "state": self.state,
            "reason": self.reason,
            "demonstration": self.demonstration,
            "counts": self.totals.as_json() if self.totals else None,
            "wrong_rate_bound": self.bound,
            "looks": {"budget": self.budget, "taken": self.looks_taken, "left": self.looks_left},
            "receipt": receipt
            and {key: getattr(receipt, key) for key in ("time", "signer", "fingerprint", "confinement")},
            "remarks": self.remarks,
        }


def receipt_parts(snapshot: Snapshot, split: str) -> dict[str, str]:
    """A digest of each thing that a sealed result depends on, by its name for people."""
    lane, spec = snapshot.lane, snapshot.lane.spec
    outputs = {
        Path("lanes", lane.name, name).as_posix(): digest
        for name, digest in snapshot.files("outputs").items()
    }
    tables = msgspec.to_builtins([spec.decider, spec.oracle, spec.readers])
    parts = {
        "serving code": snapshot.files("decider", "readers"),
        "oracle": snapshot.files("oracle"),
        "lane functions": snapshot.files("functions"),
        "data": snapshot.files("data") | outputs,
        "package versions": snapshot.groups("packages"),
        "config": [split_policy(lane, split), [lane.name, split, spec.splits[split].sealed, tables]],
    }
    return {name: canonical.digest(part) for name, part in parts.items()}


def fingerprint(snapshot: Snapshot, split: str) -> str:
    """One digest of all the parts, which any machine can compute without the key."""
    return canonical.digest(receipt_parts(snapshot, split))


def split_policy(lane: Lane, split: str) -> dict[str, Any]:
    """The rules that bear on this split. Its budget does not, and neither do other splits."""
    policy = lane.policy()
    own = {key: value for key, value in policy.pop("splits")[split].items() if key != "looks"}
    return policy | {"split": own, "guards": sorted(guard.python for guard in lane.spec.guards)}


def sealed_states(lane: Lane, outside: Outside = None, *, local: bool = False) -> list[SealedState]:
    """One for each sealed split. With `local`, the ledger must also hold the looks that were never committed."""
    if not lane.sealed_splits:
        return []
    snapshot = Snapshot(lane)
    return [state_of(Store(lane, split, outside), snapshot, local=local) for split in lane.sealed_splits]


def state_of(store: Store, snapshot: Snapshot, *, local: bool) -> SealedState:
    blank = SealedState(store.lane.name, store.split, "invalid", "", is_demonstration(store))
    try:
        with store.lock():
            seal = store.seal()
            ledger = store.ledger(seal, local=local)
            receipts = {receipt.digest: receipt for receipt in _receipts(store, ledger)}
        state, reason, receipt = _judge(store, seal, ledger, receipts, snapshot)
    except Untrusted as error:
        return replace(blank, reason=str(error))
    budget = store.budget(seal, ledger)
    return replace(
        blank,
        state=state,
        reason=reason,
        looks_taken=len(ledger.looks),
        budget=budget,
        receipt=receipt,
        remarks=list(_remarks(store, seal, budget, receipt)),
    )


def _receipts(store: Store, ledger: Ledger) -> Iterator[Receipt]:
    """The ledger holds each real receipt's digest, and the ledger is this split's, so none can be replayed."""
    recorded = {entry.receipt for entry in ledger.entries}
    for path in sorted(store.receipts_folder.glob("*.json")):
        receipt = parse(read_bytes(path), Receipt, display_path(path))
        problem = receipt.signature_problem()
        if not problem and receipt.digest not in recorded:
            problem = "this split's ledger does not record it"
        if problem:
            raise Untrusted(
                f"{display_path(path)} is not a true receipt: {problem}. Restore it, or remove it."
            )
        yield receipt


def deciding_result(lane: Lane, entries: Sequence[Entry]) -> Entry | None:
    """Of one fingerprint's entries, the result that counts.

    Code that has failed once is not cleared by passing later. A remote decider may have been mended, so there
    the latest look counts, and if that left no result then nothing does.
    """
    results = [entry for entry in entries if entry.kind == "result"]
    if traits_of(lane).remote:
        latest = max(reversed(results), key=lambda entry: entry.time, default=None)
        unfinished = bool(entries) and entries[-1].kind == "look"
        return None if unfinished and latest and latest.status == "passed" else latest
    return next((entry for entry in results if entry.status != "passed"), results[-1] if results else None)


def _judge(
    store: Store, seal: Seal, ledger: Ledger, receipts: dict[str, Receipt], snapshot: Snapshot
) -> tuple[State, str, Receipt | None]:
    again = f"A key holder can run `sealane run {store.lane.name} --sealed`."
    today = ledger.of(fingerprint(snapshot, store.split))
    result = deciding_result(store.lane, today)
    receipt = receipts.get(result.receipt or "") if result else None
    if result and result.status != "passed":
        return "failed", f"today's code did not pass it, in the run of {result.time}.", receipt
    if receipt and receipt.signer not in store.trusted(seal):
        return "stale", f"its receipt was signed by a key that is no longer trusted. {again}", receipt
    if receipt:
        return "attested", f"a signed receipt of {receipt.time} says that today's code passed.", receipt
    if today:
        why = "the receipt for today's code is gone" if result else "a look at today's code left no result"
        return "missing", f"{why}. {again}", None
    kept = [receipts[entry.receipt] for entry in ledger.entries if entry.receipt in receipts]
    if not kept:
        return "missing", f"it has no receipt. {again}", None
    latest, parts = kept[-1], receipt_parts(snapshot, store.split)
    changed = " and the ".join(changed_names(latest.parts, parts))
    why = f"the {changed} changed since the run of {latest.time}, whose verdict was {latest.result.status}"
    return "stale", f"{why}. {again}", latest


def _remarks(store: Store, seal: Seal, budget: int, receipt: Receipt | None) -> Iterator[str]:
    table = store.lane.spec.splits[store.split]
    if (table.looks or DEFAULT_LOOKS) > budget:
        yield f"lane.toml allows {table.looks or DEFAULT_LOOKS} looks, but a budget cannot rise: it is {budget}."
    if seal.release == "verdict" and table.release != "verdict":
        yield "It was sealed to release its verdict alone, and lane.toml cannot widen that."
    if traits_of(store.lane).remote:
        yield "The decider is remote, so a receipt says nothing of changes made to it since."
    if store.lane.spec.decider.write:
        yield "[decider] grants `write`, so the decider can keep sealed inputs there."
    if gap := history_gap(store.lane.workspace.root):
        yield f"A ledger that was rolled back would not show, since {gap}."
    if receipt and receipt.confinement == "none":
        yield "The run had no Landlock, so nothing kept the decider from reading the key or keeping cases."


def undeclared_splits(lane: Lane) -> list[str]:
    """Holdouts that were dropped from lane.toml without being retired, as one might drop a failing test."""
    found = []
    for path in sorted((lane.workspace.holdout / lane.name).glob(f"*{SEAL_SUFFIX}")):
        store = Store(lane, path.name.removesuffix(SEAL_SUFFIX))
        if store.split not in lane.sealed_splits and not _is_retired(store):
            found.append(store.split)
    return found


def _is_retired(store: Store) -> bool:
    try:
        seal = store.unchecked_seal()
    except Untrusted:
        return False
    return seal.salt is not None and not seal.signature_problem()
