"""One sealed split's files, and the checks that stand between them and any use of them."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pyrage

from sealane.base import canonical
from sealane.base.documents import check_format
from sealane.base.errors import InputError
from sealane.base.files import display_path, locked, read_bytes, write_together
from sealane.base.jsonl import stored_header
from sealane.base.text import nearest
from sealane.holdout import demonstration
from sealane.holdout.history import SEAL_SUFFIX as SEAL_SUFFIX
from sealane.holdout.history import History
from sealane.holdout.holders import Outside, outside_signers, read_holders
from sealane.holdout.keys import Key
from sealane.holdout.records import (
    DEFAULT_LOOKS,
    FORMAT,
    Entry,
    Ledger,
    Receipt,
    Seal,
    Untrusted,
    parse,
    parse_ledger,
    signed,
    signed_seals,
)
from sealane.model.cases import Case, parse_cases
from sealane.model.lane import Lane, load_lane
from sealane.model.looks import LEDGER_SUFFIX
from sealane.model.workspace import Workspace

_MEND = "A key holder can restore it with `sealane holdout mend`."


@dataclass(frozen=True)
class Store:
    """One sealed split on disk. Hold `lock()` around any use of the seal and the ledger, which change together."""

    lane: Lane
    split: str
    outside: Outside = None

    def __str__(self) -> str:
        return f"split {self.split} of lane {self.lane.name}"

    @property
    def folder(self) -> Path:
        return self.lane.workspace.holdout / self.lane.name

    @property
    def cipher_path(self) -> Path:
        return self.folder / f"{self.split}.age"

    @property
    def seal_path(self) -> Path:
        return self.folder / f"{self.split}{SEAL_SUFFIX}"

    @property
    def ledger_path(self) -> Path:
        return self.folder / f"{self.split}{LEDGER_SUFFIX}"

    @property
    def receipts_folder(self) -> Path:
        return self.folder / f"{self.split}.receipts"

    def receipt_path(self, fingerprint: str) -> Path:
        return self.receipts_folder / f"{fingerprint[:16]}.json"

    @property
    def history(self) -> History:
        return History(self.lane.workspace)

    def lock(self) -> contextlib.AbstractContextManager[None]:
        return locked(self.folder) if self.folder.is_dir() else contextlib.nullcontext()

    def unchecked_seal(self) -> Seal:
        return parse(self._read(self.seal_path), Seal, display_path(self.seal_path))

    def trusted(self, seal: Seal) -> frozenset[str]:
        """In the checkout, a signer must be on both the split's list and the workspace's."""
        if seal.demonstration:
            allowed = {demonstration.SIGNER} if demonstration.is_its_split(seal.lane, seal.split) else set()
            return frozenset(allowed if self.outside is None else allowed & self.outside)
        if self.outside is not None:
            return self.outside - {demonstration.SIGNER}
        return read_holders(self.lane.workspace).signers.intersection(seal.signers)

    def seal(self) -> Seal:
        """The seal, once it is known to be signed, to be this split's, and to match the encrypted file."""
        seal, where = self.unchecked_seal(), display_path(self.seal_path)
        if problem := seal.signature_problem(self.trusted(seal)):
            fix = self._how_to_trust(seal) if not seal.signature_problem() else ""
            raise Untrusted(f"{where} cannot be believed: {problem}.{fix}")
        if (seal.lane, seal.split) != (self.lane.name, self.split):
            raise Untrusted(
                f"{where} is the seal of another split, {seal.lane}/{seal.split}. A seal signs its names: restore "
                "them, or seal the cases again, which carries their looks over."
            )
        if seal.commitment != self.lane.spec.splits[self.split].sealed:
            raise Untrusted(
                f"the commitment in {display_path(self.lane.file)} is not the one that {where} signs."
            )
        if demonstration.RECIPIENT in seal.recipients and not seal.demonstration:
            raise Untrusted(f"{where}: {demonstration.REFUSAL}")
        if canonical.sha256(self._read(self.cipher_path)) not in seal.ciphertexts:
            raise Untrusted(
                f"{display_path(self.cipher_path)} is not the file that was sealed: it was swapped, cut short or "
                "altered. Restore it from git, and keep `*.age binary` in .gitattributes."
            )
        return seal

    def _how_to_trust(self, seal: Seal) -> str:
        if self.outside is not None:
            return " Only the signers in --signers or SEALANE_SIGNERS count, and it is not among them."
        return (
            ""
            if seal.demonstration
            else " If that is a former holder's, give it to `holdout rekey --remove`."
        )

    def ledger(self, seal: Seal, *, local: bool) -> Ledger:
        """The ledger, once it is known to be whole. With `local`, looks on other branches count too."""
        where, trusted = display_path(self.ledger_path), self.trusted(seal)
        if self._was_retired(seal, trusted):
            raise Untrusted(
                f"{self} was retired, so its cases are known. Finish with `sealane holdout retire`."
            )
        try:
            ledger = parse_ledger(self._read(self.ledger_path), where, seal, trusted)
        except Untrusted as error:
            raise Untrusted(f"{error} {_MEND}") from None
        if lost := authentic(self._lost(seal, ledger, local=local), seal, trusted, ledger):
            raise Untrusted(
                f"{where}: the ledger was rolled back or forked: it lacks the {lost[0].kind} of "
                f"{lost[0].time}, which git history or this checkout remembers. {_MEND}"
            )
        return ledger

    def _lost(self, seal: Seal, ledger: Ledger, *, local: bool) -> list[Entry]:
        """The entries that the ledger should hold and does not, unchecked."""
        history = self.history
        lost = ledger.lacks(seal.entries_in(history.committed(LEDGER_SUFFIX)))
        if seal.demonstration:  # Whoever tries the demonstration may discard what it wrote.
            return lost
        in_checkout = history.written_in_checkout()
        if local:
            lost += ledger.lacks(seal.entries_in(in_checkout))
        if written := ledger.lacks(seal.entries_in([*in_checkout, *history.written_in_clone()])):
            # A look that another branch holds is not lost, unless it is a later word on code that was judged here.
            branches = seal.entries_in(history.ledgers_ahead("--branches", "--remotes"))
            elsewhere = {entry.origin for entry in branches}
            lost += (each for each in written if each.origin not in elsewhere or ledger.of(each.fingerprint))
        return lost

    def _was_retired(self, seal: Seal, trusted: frozenset[str]) -> bool:
        """Putting back the seal from before a retirement does not make the cases secret again."""
        marks = (seal.commitment.encode(), b'"salt"')
        versions = (data for data in self.history.committed(SEAL_SUFFIX) if all(m in data for m in marks))
        return seal.salt is not None or any(
            old.salt and old.commitment == seal.commitment and old.signer in trusted
            for old in signed_seals(versions)
        )

    def remembered(self, seal: Seal) -> list[Entry]:
        """Every entry that this seal's ledger is known to have held, unchecked."""
        history = self.history
        present = [read_bytes(self.ledger_path)] if self.ledger_path.is_file() else []
        written = [*history.written_in_checkout(), *history.written_in_clone()]
        return list(seal.entries_in([*history.committed(LEDGER_SUFFIX), *present, *written]))

    def budget(self, seal: Seal, ledger: Ledger) -> int:
        """lane.toml can lower a budget. Nothing raises one."""
        declared = self.lane.spec.splits[self.split].looks or DEFAULT_LOOKS
        return min(declared, seal.looks, *(look.budget for look in ledger.looks if look.budget))

    def releases_totals(self, seal: Seal) -> bool:
        return "verdict" not in (seal.release, self.lane.spec.splits[self.split].release)

    def holder(self, seal: Seal, keys: Sequence[Key], *, signs: bool = True) -> Key:
        recipients = [key for key in keys if key.recipient in seal.recipients]
        if not recipients:
            raise InputError(
                f"this is the wrong key for {self}: {keys[0].recipient} is not one of its recipients. "
                "A holder can add it with `sealane holdout rekey --add`."
            )
        trusted = self.trusted(seal)
        key = next((key for key in recipients if key.signer in trusted or not signs), None)
        if key is None:
            raise InputError(
                f"this key can decrypt {self}, but is not one of its trusted signers, so it cannot keep its "
                f"ledger. A holder can run `sealane holdout rekey --add {recipients[0].signer}`."
            )
        return key

    def decrypt(self, seal: Seal, key: Key) -> bytes:
        try:
            plaintext = bytes(pyrage.decrypt(self._read(self.cipher_path), [key.identity]))
        except (pyrage.DecryptError, OSError):
            raise Untrusted(f"{display_path(self.cipher_path)} does not decrypt with this key.") from None
        if canonical.sha256(plaintext) != seal.commitment:
            raise Untrusted(
                f"{display_path(self.cipher_path)} decrypts, but not to what its commitment pins."
            )
        return plaintext

    def save(self, seal: Seal, ledger: Ledger, key: Key, receipt: Receipt | None = None) -> None:
        """The ledger lands first. One that is ahead of its seal is valid, so a kill at any point is harmless."""
        files: dict[Path, bytes | Iterable[bytes]] = {self.ledger_path: ledger.as_bytes()}
        if receipt:
            files[self.receipt_path(receipt.fingerprint)] = receipt.as_page()
        seal = signed(msgspec.structs.replace(seal, head=ledger.head), key.signing)
        files[self.seal_path] = seal.as_page()
        write_together(files)
        self.history.remember(seal, ledger)

    def _read(self, path: Path) -> bytes:
        if not path.is_file():
            raise Untrusted(f"{display_path(path)} was deleted, or never committed.")
        return read_bytes(path)


def authentic(entries: Iterable[Entry], seal: Seal, trusted: frozenset[str], ledger: Ledger) -> list[Entry]:
    """Those that a holder, past or present, really signed for this seal. A forgery in history counts for nothing."""
    signers = trusted.union(entry.signer for entry in ledger.entries)
    return [
        entry
        for entry in entries
        if entry.commitment == seal.commitment and not entry.signature_problem(signers)
    ]


def select_stores(workspace: Workspace, names: Sequence[str], split: str | None) -> list[Store]:
    """The sealed splits of the named lanes, or of all, or only those named `split`."""
    outside, lanes = outside_signers(), [load_lane(workspace, name) for name in workspace.select(names)]
    stores = [Store(lane, name, outside) for lane in lanes for name in lane.sealed_splits]
    chosen = [store for store in stores if split in (None, store.split)]
    if split and not chosen:
        raise InputError(f"there is no sealed split {split!r}. {nearest(split, (s.split for s in stores))}")
    return chosen


def openable(stores: Sequence[Store], keys: Sequence[Key]) -> list[Store]:
    """The splits that these keys are for. A user who has splits of their own is spared the demonstration."""
    if any(key.is_demonstration for key in keys):
        return list(stores)
    return [store for store in stores if not is_demonstration(store)] or list(stores)


def is_demonstration(store: Store) -> bool:
    """By its name, unless a readable seal shows that a key of the user's own sealed it."""
    if not demonstration.is_its_split(store.lane.name, store.split):
        return False
    try:
        return store.unchecked_seal().demonstration
    except Untrusted:
        return True


def case_lines(cases: Sequence[Case]) -> bytes:
    return canonical.dump_lines([case.as_dict() for case in cases])


def make_payload(lines: bytes) -> bytes:
    return canonical.dumps({"format": FORMAT, "salt": os.urandom(32).hex()}) + b"\n" + lines


def open_payload(plaintext: bytes) -> tuple[str, bytes]:
    """The salt and the case lines of a plaintext that matches its commitment."""
    header = stored_header(plaintext, "the sealed file")
    check_format(header, "the sealed file")
    return str(header.get("salt")), plaintext.partition(b"\n")[2]


def cases_in(plaintext: bytes) -> list[Case]:
    cases, problems = parse_cases(open_payload(plaintext)[1], "")
    if problems:
        raise Untrusted("the sealed file holds a line that is not a case.")
    return cases


def encrypt(plaintext: bytes, recipients: Iterable[str]) -> bytes:
    return bytes(pyrage.encrypt(plaintext, [pyrage.x25519.Recipient.from_str(key) for key in recipients]))
