"""The ledger of looks: signed entries, each holding the digest of the one before."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import msgspec

from sealane.holdout.records import Entry, Seal, Untrusted, parse, signed
from sealane.signing import SigningKey


@dataclass(frozen=True)
class Ledger:
    entries: tuple[Entry, ...] = ()

    @property
    def head(self) -> str | None:
        return self.entries[-1].digest if self.entries else None

    @property
    def looks(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "look"]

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

    def as_bytes(self) -> bytes:
        return b"".join(entry.as_line() for entry in self.entries)


def parse_ledger(data: bytes, where: str, seal: Seal, trusted: frozenset[str]) -> Ledger:
    """The seal vouches for the chain up to its head. An entry past that needs a trusted signature of its own."""
    entries: list[Entry] = []
    previous, is_past_head = None, seal.head is None
    for number, line in enumerate(data.splitlines(), 1):
        if not line.strip():
            continue
        entry = parse(line, Entry, f"{where}:{number}")
        problem = entry.signature_problem(trusted if is_past_head else frozenset([entry.signer]))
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
