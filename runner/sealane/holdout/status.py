"""The state of a sealed split: what its receipts say about today's code. It needs no key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from msgspec import UNSET

from sealane.base.files import display_path, read_bytes
from sealane.base.git import history_gap
from sealane.base.stats import ALPHA
from sealane.base.text import abridged, plural, sentence
from sealane.compare.table import comparator_of
from sealane.deciders.base import kind_of, traits_of
from sealane.holdout import demonstration
from sealane.holdout.fingerprint import Fingerprints, sealed_snapshot
from sealane.holdout.history import SEAL_SUFFIX
from sealane.holdout.holders import Outside
from sealane.holdout.records import DEFAULT_LOOKS, Entry, Ledger, Receipt, Seal, Untrusted, parse
from sealane.holdout.store import Store, is_demonstration
from sealane.model.judging import has_judge, is_unchecked, wrong_rate_bound
from sealane.model.lane import Lane
from sealane.model.looks import allowed_failures
from sealane.model.problems import Bound, Kind, Problem, Status
from sealane.model.report import Counts
from sealane.source.scopes import Scopes
from sealane.source.snapshot import changed_names

State: TypeAlias = Literal["attested", "baseline", "stale", "missing", "failed", "invalid"]
_KINDS: dict[State, Kind] = {
    "stale": Kind.HOLDOUT_STALE,
    "missing": Kind.HOLDOUT_MISSING,
    "failed": Kind.HOLDOUT_FAILED,
    "invalid": Kind.HOLDOUT_INVALID,
}
_SHOWN = ("time", "signer", "fingerprint", "confinement", "format", "network", "not_covered")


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
    last_status: Status | None = None  # of the latest look that left a result, whatever code it saw
    first_budget: int | None = None  # the one in force at the first look

    @property
    def problem(self) -> Problem | None:
        """None only for a real holdout that today's code passed."""
        if self.state == "attested":
            return (
                Problem(Kind.DEMONSTRATION, "attested", demonstration.LABEL, self.split)
                if self.demonstration
                else None
            )
        if self.state == "baseline":
            why = f"it has not passed: {plural(self.known or 0, 'known failure')} in its baseline"
            return Problem(Kind.HOLDOUT_BASELINE, why, "", self.split)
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
    def known(self) -> int | None:
        """How many cases fail, where a baseline allows that."""
        return self.totals.wrong + self.totals.error if self.totals and self.state == "baseline" else None

    def counts_json(self, totals: Counts | None) -> dict[str, int] | None:
        return totals.as_json() | ({"known": self.known} if self.known else {}) if totals else None

    @property
    def shares(self) -> int:
        """How many looks the bound allows for. To lower a budget afterwards does not lower this."""
        return max(self.first_budget or 1, self.budget or 1, self.looks_taken or 1)

    @property
    def bound(self) -> float | None:
        """The 95% upper bound on the wrong rate, with the 5% shared among the looks of the budget (Bonferroni).

        The looks taken would be too few, since people stop at the first pass.
        """
        counts = Bound.of(self.totals or Counts()).counts
        judge = (self.receipt.judge if self.receipt else None) or None
        return wrong_rate_bound(counts, judge, ALPHA / self.shares) if counts.committed else None

    def as_json(self) -> dict[str, Any]:
        receipt = self.receipt
        return {
            "split": self.split,
            "state": self.state,
            "reason": self.reason,
            "demonstration": self.demonstration,
            "counts": self.counts_json(self.totals),
            "wrong_rate_bound": self.bound,
            "looks": {"budget": self.budget, "taken": self.looks_taken, "left": self.looks_left},
            "receipt": receipt
            and {key: getattr(receipt, key) for key in _SHOWN if getattr(receipt, key) is not UNSET},
            "remarks": self.remarks,
        }


def sealed_states(lane: Lane, outside: Outside = None, *, local: bool = False) -> list[SealedState]:
    """One for each sealed split. With `local`, the ledger must also hold the looks that were never committed."""
    if not lane.sealed_splits:
        return []
    snapshot = sealed_snapshot(lane)
    scopes = Scopes(snapshot.code)
    return [
        state_of(Store(lane, split, outside), Fingerprints(snapshot, split, scopes), local=local)
        for split in lane.sealed_splits
    ]


def state_of(store: Store, today: Fingerprints, *, local: bool) -> SealedState:
    blank = SealedState(store.lane.name, store.split, "invalid", "", is_demonstration(store))
    try:
        with store.lock():
            seal = store.seal()
            ledger = store.ledger(seal, local=local)
            receipts = {receipt.digest: receipt for receipt in _receipts(store, ledger)}
        state, reason, receipt = _judge(store, seal, ledger, receipts, today)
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
        last_status=ledger.last_result.status if ledger.last_result else None,
        first_budget=next((look.budget for look in ledger.looks), None),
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
    """Of the entries for one version of the code, the result that counts.

    Code that has failed once is not cleared by passing later. A remote decider may have been mended, so there
    the latest look counts, and if that left no result then nothing does.
    """
    results = [entry for entry in entries if entry.kind == "result"]
    if traits_of(lane).remote:
        latest = max(reversed(results), key=lambda entry: entry.time, default=None)
        unfinished = bool(entries) and entries[-1].kind == "look"
        return None if unfinished and latest and latest.status in ("passed", "baseline") else latest
    # A baseline accepts an earlier failure only if it has the very same totals.
    accepted = {entry.outcome for entry in results if entry.status == "baseline"}
    failures = (e for e in results if e.status not in ("passed", "baseline") and e.outcome not in accepted)
    worst = max(reversed(results), key=lambda entry: entry.baseline or 0, default=None)
    return next(failures, worst)


def _judge(
    store: Store, seal: Seal, ledger: Ledger, receipts: dict[str, Receipt], fingerprints: Fingerprints
) -> tuple[State, str, Receipt | None]:
    again = f"A key holder can run `sealane run {store.lane.name} --sealed`."
    today = fingerprints.todays(ledger.entries)
    result = deciding_result(store.lane, today)
    receipt = receipts.get(result.receipt or "") if result else None
    if result and (result.baseline or 0) > allowed_failures(ledger.entries):
        return (
            "failed",
            f"in the run of {result.time}, today's code failed more than its baseline now allows.",
            receipt,
        )
    if result and result.status not in ("passed", "baseline"):
        return "failed", f"today's code did not pass it, in the run of {result.time}.", receipt
    if receipt and receipt.signer not in store.trusted(seal):
        return "stale", f"its receipt was signed by a key that is no longer trusted. {again}", receipt
    if receipt and receipt.result.status == "baseline":
        return (
            "baseline",
            f"a signed receipt of {receipt.time} says that today's code is within its baseline.",
            receipt,
        )
    if receipt:
        return "attested", f"a signed receipt of {receipt.time} says that today's code passed.", receipt
    if today:
        why = "the receipt for today's code is gone" if result else "a look at today's code left no result"
        return "missing", f"{why}. {again}", None
    if failure := ledger.inherited_failure:
        why = f"these cases failed under an earlier seal, in the run of {failure.time}, and have not been run since"
        return "failed", f"{why}. {again}", None
    kept = [receipts[entry.receipt] for entry in ledger.entries if entry.receipt in receipts]
    if not kept:
        return "missing", f"it has no receipt. {again}", None
    latest = kept[-1]
    names = changed_names(latest.parts, fingerprints.parts(latest.scope or None))
    if comparator_of(store.lane).own_sources():  # They are hashed with the packages.
        names = [name.replace("package versions", "package versions or Sealane's verifier") for name in names]
    changed = abridged(names, 4) if len(names) > 4 else " and the ".join(names or ["files that it reads"])
    why = f"the {changed} changed since the run of {latest.time}, whose verdict was {latest.result.status}"
    return "stale", f"{why}. {again}", latest


def _remarks(store: Store, seal: Seal, budget: int, receipt: Receipt | None) -> Iterator[str]:
    table = store.lane.spec.splits[store.split]
    if (table.looks or DEFAULT_LOOKS) > budget:
        yield f"lane.toml allows {table.looks or DEFAULT_LOOKS} looks, but a budget cannot rise: it is {budget}."
    if seal.release == "verdict" and table.release != "verdict":
        yield "It was sealed to release its verdict alone, and lane.toml cannot widen that."
    if store.lane.spec.decider.record and store.lane.spec.decider.target:
        yield "The decider's replies are recorded, so a receipt says nothing of changes to what it calls."
    elif kind_of(store.lane).traits.remote:
        yield "The decider is remote, so a receipt says nothing of changes made to it since."
    if has_judge(store.lane):
        bound = (
            "The bound is widened by what it may have missed"
            if receipt and receipt.judge and not is_unchecked(receipt.judge)
            else "It is unchecked, so the bound counts only the wrong answers that it caught"
        )
        yield (
            f"A remote judge saw these cases and scored them. {bound}, and a receipt says nothing of changes "
            "to it since."
        )
    if store.lane.spec.decider.write:
        yield "[decider] grants `write`, so the decider can keep sealed inputs there."
    if gap := history_gap(store.lane.workspace.root):
        yield f"A ledger that was rolled back would not show, since {gap}."
    if receipt and receipt.confinement == "none":
        yield "The run had no Landlock, so nothing kept the decider from reading the key or keeping cases."
    if receipt:
        yield from _coverage(receipt)


def _coverage(receipt: Receipt) -> Iterator[str]:
    if not receipt.scope:
        yield (
            "This receipt is of format 1, which covers less: only imports that the source shows, `data`, and "
            "package versions. A key holder's next sealed run replaces it."
        )
        return
    if receipt.scope.extent in ("repository", "everything"):
        ignored = ", those that git ignores too" if receipt.scope.extent == "everything" else ""
        yield (
            f"The receipt covers every file of the repository{ignored}, since the lane starts a program or reads "
            "files that its open cases do not. To narrow that, list what it reads in `data` under [contract]."
        )
    if receipt.network is False:
        yield "The decider had no network: TCP was denied."
    yield f"The receipt does not cover: {'; '.join(receipt.not_covered or ())}."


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
