"""What the receipts say about today's code. Nothing here needs the key, and nothing is reproduced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from sealane.data.lane import Lane
from sealane.data.report import Counts
from sealane.files import read_bytes, shown
from sealane.holdout.fingerprint import Snapshot
from sealane.holdout.git import history_gap
from sealane.holdout.holders import Outside
from sealane.holdout.ledger import Ledger
from sealane.holdout.records import DEFAULT_LOOKS, Entry, Receipt, Seal, Untrusted, parse
from sealane.holdout.store import SEAL_SUFFIX, Store, is_demonstration
from sealane.stats import ALPHA, upper_bound

State: TypeAlias = Literal["attested", "stale", "missing", "failed", "invalid"]


@dataclass(frozen=True)
class SealedState:
    """`stale` and `missing` are warnings short of a release. `failed` and `invalid` always fail."""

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
    def is_failure(self) -> bool:
        return self.state in ("failed", "invalid")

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
        receipt = parse(read_bytes(path), Receipt, shown(path))
        problem = receipt.signature_problem(frozenset([receipt.signer]))
        if not problem and receipt.digest not in recorded:
            problem = "this split's ledger does not record it"
        if problem:
            raise Untrusted(f"{shown(path)} is not a true receipt: {problem}. Restore it, or remove it.")
        yield receipt


def deciding_result(lane: Lane, entries: Sequence[Entry]) -> Entry | None:
    """Of one fingerprint's entries, the result that counts.

    Code that has failed once is not cleared by passing later. A remote decider may have been mended, so there
    the latest look counts, and if that left no result then nothing does.
    """
    results = [entry for entry in entries if entry.kind == "result"]
    if lane.spec.decider.is_remote:
        latest = max(reversed(results), key=lambda entry: entry.time, default=None)
        unfinished = bool(entries) and entries[-1].kind == "look"
        return None if unfinished and latest and latest.status == "passed" else latest
    return next((entry for entry in results if entry.status != "passed"), results[-1] if results else None)


def _judge(
    store: Store, seal: Seal, ledger: Ledger, receipts: dict[str, Receipt], snapshot: Snapshot
) -> tuple[State, str, Receipt | None]:
    again = f"A key holder can run `sealane run {store.lane.name} --sealed`."
    today = ledger.of(snapshot.fingerprint(store.split))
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
    latest, parts = kept[-1], snapshot.parts(store.split)
    changed = " and the ".join(name for name in parts if latest.parts.get(name) != parts[name])
    why = f"the {changed} changed since the run of {latest.time}, whose verdict was {latest.result.status}"
    return "stale", f"{why}. {again}", latest


def _remarks(store: Store, seal: Seal, budget: int, receipt: Receipt | None) -> Iterator[str]:
    table = store.lane.spec.splits[store.split]
    if (table.looks or DEFAULT_LOOKS) > budget:
        yield f"lane.toml allows {table.looks or DEFAULT_LOOKS} looks, but a budget cannot rise: it is {budget}."
    if seal.release == "verdict" and table.release != "verdict":
        yield "It was sealed to release its verdict alone, and lane.toml cannot widen that."
    if store.lane.spec.decider.is_remote:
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
    return seal.salt is not None and not seal.signature_problem(frozenset([seal.signer]))
