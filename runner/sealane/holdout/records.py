"""The signed records under holdout/: seals, receipts, and the ledger that chains each look to the last."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, UnsetType

from sealane.base import canonical, signing
from sealane.base.documents import StrictStruct, check_format, parse_json, validate
from sealane.base.errors import InputError, SealaneError
from sealane.base.files import clean_text
from sealane.base.jsonl import text_lines
from sealane.base.signing import SigningKey
from sealane.base.stats import Agreement
from sealane.model.problems import Status
from sealane.model.report import Counts
from sealane.model.scope import Scope

FORMAT = 1
SCOPED_FORMAT = 2  # of the entries and receipts that have a scope
DEFAULT_LOOKS = 10
Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
Release = Literal["totals", "verdict"]


class Untrusted(SealaneError):
    """Something under holdout/ is lost, altered or forged."""


class Record(StrictStruct, signing.Signed, frozen=True, kw_only=True):
    """A signed record. Each names its lane, split and commitment under its signature, so it is void anywhere else."""

    format: int
    lane: str
    split: str
    commitment: Digest
    signer: str = ""
    signature: str = ""

    @property
    def digest(self) -> str:
        return canonical.digest(msgspec.to_builtins(self))

    def signed_parts(self) -> tuple[Any, str, str]:
        body = {key: value for key, value in msgspec.to_builtins(self).items() if key != "signature"}
        return body, self.signer, self.signature

    def as_line(self) -> bytes:
        return canonical.dumps(msgspec.to_builtins(self)) + b"\n"

    def as_page(self) -> bytes:
        return msgspec.json.format(self.as_line(), indent=2) + b"\n"


class Seal(Record, frozen=True, kw_only=True):
    """The terms under which a split was sealed."""

    purpose = "holdout seal"
    ciphertexts: list[Digest]  # one; two while a rekey is under way
    recipients: list[str]
    signers: list[str]
    looks: int
    release: Release
    content: Digest  # a keyed digest of the inputs, by which sealing them again keeps their looks
    head: Digest | None = None  # the ledger's last entry, which is how a cut ledger shows
    salt: str | None = None  # published when the split is retired
    demonstration: bool = False

    def entries_in(self, ledgers: Iterable[bytes]) -> Iterator["Entry"]:
        """The entries that these texts hold for this seal's commitment, unchecked."""
        mark = self.commitment.encode()
        found = salvage(data for data in ledgers if mark in data)
        return (entry for entry in found if entry.commitment == self.commitment)


class Entry(Record, frozen=True, kw_only=True):
    """A line of the ledger. A look is charged before decrypting, and a result follows it."""

    purpose = "holdout ledger entry"
    kind: Literal["look", "result"]
    time: str
    fingerprint: Digest
    previous: Digest | None = None
    budget: int | None = None  # of a look: the budget that was in force
    status: Status | None = None  # of a result
    receipt: Digest | None = None  # of a result
    outcome: Digest | None = None  # of a result: a digest of what it released
    copy_of: Digest | None = None  # the entry that this one carries over, from a lost or earlier ledger
    scope: Scope | UnsetType = UNSET  # since format 2
    baseline: int | None = None  # of a result whose status is baseline: how many cases failed

    @property
    def origin(self) -> str:
        return self.copy_of or self.digest


class Released(StrictStruct, frozen=True):
    """All that ever leaves a sealed run. No part of it is text that a case or a worker could shape."""

    status: Status
    totals: Counts | None = None
    failed_guards: list[str] = []


class Receipt(Record, frozen=True, kw_only=True):
    """The signed result of a look, for one fingerprint of the lane."""

    purpose = "holdout receipt"
    time: str
    policy: dict[str, Any]
    fingerprint: Digest
    parts: dict[str, Digest]  # the fingerprint's, so that a stale receipt can say what changed
    result: Released
    confinement: str
    demonstration: bool = False
    scope: Scope | UnsetType = UNSET  # this and the next two since format 2
    network: bool | UnsetType = UNSET  # False when the decider was denied TCP
    not_covered: list[str] | UnsetType = UNSET
    judge: Agreement | UnsetType = UNSET  # on its probes, in the run of the open splits


R = TypeVar("R", bound=Record)


def signed(record: R, key: signing.SigningKey) -> R:
    record = msgspec.structs.replace(record, signer=key.public_key)
    return msgspec.structs.replace(record, signature=key.sign(record.purpose, record.signed_parts()[0]))


def parse(data: bytes, kind: type[R], where: str) -> R:
    try:
        document = parse_json(clean_text(data, where), where)
        check_format(document, where, FORMAT if kind is Seal else SCOPED_FORMAT)
        record = validate(document, kind, where)
    except InputError as error:
        raise Untrusted(str(error)) from None
    # Decoding drops what it does not know, and that would then stand unsigned in a signed file.
    if canonical.dumps(document) + b"\n" != record.as_line():
        raise Untrusted(f"{where} was edited.")
    return record


@dataclass(frozen=True)
class Ledger:
    """A split's looks and results, oldest first."""

    entries: tuple[Entry, ...] = ()

    @property
    def head(self) -> str | None:
        return self.entries[-1].digest if self.entries else None

    @property
    def looks(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "look"]

    @property
    def last_result(self) -> Entry | None:
        results = (entry for entry in reversed(self.entries) if entry.kind == "result")
        return max(results, key=lambda entry: entry.time, default=None)

    @property
    def inherited_failure(self) -> Entry | None:
        """The failure of the same cases under an earlier seal, until a look under this one has a result."""
        last = self.last_result
        is_untried = all(entry.copy_of for entry in self.entries if entry.kind == "result")
        return last if last and is_untried and last.status not in ("passed", "baseline") else None

    def of(self, fingerprint: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.fingerprint == fingerprint]

    def with_entry(self, entry: Entry, key: SigningKey) -> "Ledger":
        return Ledger((*self.entries, signed(msgspec.structs.replace(entry, previous=self.head), key)))

    def lacks(self, known: Iterable[Entry]) -> list[Entry]:
        """Those of `known` that it holds neither as they are nor as copies, oldest first."""
        held = {entry.origin for entry in self.entries}
        lost = {entry.origin: entry for entry in known if entry.origin not in held}
        return sorted(lost.values(), key=lambda entry: entry.time)

    def with_copies(self, known: Iterable[Entry], seal: Seal, key: SigningKey) -> "Ledger":
        ledger = self
        for entry in self.lacks(known):
            copy = msgspec.structs.replace(
                entry, lane=seal.lane, split=seal.split, commitment=seal.commitment, copy_of=entry.origin
            )
            ledger = ledger.with_entry(copy, key)
        return ledger

    def continued(self, known: Iterable[Entry]) -> "Ledger":
        """With those of `known` that follow from its head, as they were written."""
        following = {entry.previous: entry for entry in known}
        ledger = self
        while ledger.head in following:
            ledger = Ledger((*ledger.entries, following[ledger.head]))
        return ledger

    def as_bytes(self) -> bytes:
        return b"".join(entry.as_line() for entry in self.entries)


def parse_ledger(data: bytes, where: str, seal: Seal, trusted: frozenset[str]) -> Ledger:
    """The seal vouches for the chain up to its head. An entry past that needs a trusted signature of its own."""
    entries: list[Entry] = []
    previous, is_past_head = None, seal.head is None
    for number, line in text_lines(data):
        entry = parse(line, Entry, f"{where}:{number}")
        problem = entry.signature_problem(trusted if is_past_head else None)
        if entry.previous != previous:
            problem = problem or "it does not follow the entry before it"
        if (entry.lane, entry.split, entry.commitment) != (seal.lane, seal.split, seal.commitment):
            problem = problem or "it belongs to another split"
        if problem:
            raise Untrusted(f"{where}:{number}: the ledger was edited: {problem}.")
        entries.append(entry)
        previous = entry.digest
        is_past_head = is_past_head or previous == seal.head
    if not is_past_head:
        raise Untrusted(f"{where}: the ledger was cut short, deleted or replaced: it lacks its signed head.")
    return Ledger(tuple(entries))


def salvage(versions: Iterable[bytes]) -> Iterator[Entry]:
    """Every line that reads as an entry, in any of these texts. Nothing about them is checked."""
    for line in dict.fromkeys(line for data in versions for line in data.splitlines()):
        with contextlib.suppress(Untrusted):
            yield parse(line, Entry, "")


def signed_seals(versions: Iterable[bytes]) -> Iterator[Seal]:
    """Those of these texts that are seals with a true signature, by any key."""
    for data in dict.fromkeys(versions):
        with contextlib.suppress(Untrusted):
            if not (seal := parse(data, Seal, "")).signature_problem():
                yield seal


def chain_to(head: str | None, entries: Iterable[Entry]) -> Ledger | None:
    """The chain that ends at `head`, or None when a link is not among the entries."""
    by_digest = {entry.digest: entry for entry in entries}
    chain = []
    while head:
        if head not in by_digest:
            return None
        chain.append(by_digest[head])
        head = chain[-1].previous
    return Ledger(tuple(reversed(chain)))
