"""What a holder does to a sealed split later: change its recipients, mend its ledger, or retire it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from sealane import canonical
from sealane.data.lane_edit import edited_lane_file
from sealane.data.workspace import Workspace
from sealane.errors import InputError
from sealane.files import locked, read_bytes, shown, write_atomic
from sealane.holdout import demonstration, envelope
from sealane.holdout.holders import Holders, edit_holders, read_holders
from sealane.holdout.keys import Key
from sealane.holdout.ledger import chain_to
from sealane.holdout.records import Untrusted, signed
from sealane.holdout.store import Store, authentic, is_demonstration


def rekey(
    workspace: Workspace, stores: Sequence[Store], keys: list[Key], add: Sequence[str], remove: Sequence[str]
) -> tuple[Holders, Key]:
    """Edit the workspace's lists, then give each split those holders. The key that does it stays a signer."""
    if any(map(is_demonstration, stores)):
        raise InputError(f"the demonstration cannot be rekeyed: {demonstration.REFUSAL}")
    if both := set(add) & set(remove):
        raise InputError(f"{min(both)} is given to both --add and --remove. Nothing was changed.")
    listed = read_holders(workspace)
    # Whoever signed last may have left the list already. They are believed only when they are named here.
    believed = listed.signers.union(remove, (key.signer for key in keys))
    stores = [
        replace(store, outside=store.outside or believed.intersection(store.unchecked_seal().signers))
        for store in stores
    ]
    chosen, known = [], {*listed.recipients, *listed.signers}
    for store in stores:
        with store.lock():
            seal = store.seal()
            store.ledger(seal, local=True)
            chosen.append(store.holder(seal, keys))
            known |= {*seal.recipients, *seal.signers}
    if unknown := set(remove) - known:
        raise InputError(
            f"--remove: {min(unknown)} is neither a recipient nor a signer. Nothing was changed."
        )
    keep = [key.signer for key in chosen]
    holders = read_holders(workspace, add, remove, keep)
    if not holders.recipients:
        raise InputError("that would leave no recipient, and the cases would be lost. Nothing was changed.")
    # Removals come last, so that a split which an interruption leaves undone is still believed.
    edit_holders(workspace, add, keep=keep)
    for store, key in zip(stores, chosen, strict=True):
        _rekey_one(store, key, holders)
    edit_holders(workspace, remove=remove, keep=keep)
    return holders, chosen[0]


def _rekey_one(store: Store, key: Key, holders: Holders) -> None:
    with store.lock():
        seal = store.seal()
        ledger = store.ledger(seal, local=True)
        ciphertext = envelope.encrypt(store.decrypt(seal, key), sorted(holders.recipients))
        old, new = canonical.sha256(read_bytes(store.cipher_path)), canonical.sha256(ciphertext)
        # For a moment the seal admits both files, so that every step leaves a split that opens.
        between = msgspec.structs.replace(
            seal,
            ciphertexts=[old, new],
            recipients=sorted(holders.recipients.union(seal.recipients)),
            signers=sorted(holders.signers),
        )
        store.save(between, ledger, key)
        write_atomic(store.cipher_path, ciphertext)
        after = msgspec.structs.replace(between, ciphertexts=[new], recipients=sorted(holders.recipients))
        store.save(after, ledger, key)


def mend(store: Store, keys: list[Key]) -> int:
    """Rebuild the ledger from git history and this checkout's memory. Gives its looks, which can only grow."""
    with store.lock():
        seal = store.seal()
        key = store.holder(seal, keys)
        known = list(store.remembered(local=True))
        ledger = chain_to(seal.head, known)
        if ledger is None:
            raise Untrusted(
                f"{shown(store.ledger_path)} cannot be mended here, since some of its entries are in neither "
                "git history nor this checkout. Mend it where its last look was taken, or retire the split."
            )
        ledger = ledger.with_copies(authentic(known, seal, store.trusted(seal), ledger), seal, key.signing)
        store.save(seal, ledger, key)
    return len(ledger.looks)


@dataclass(frozen=True)
class Retirement:
    path: Path
    cases: int
    salt: str
    commitment: str


def retire(store: Store, keys: list[Key]) -> Retirement:
    """It needs no ledger, so it is also the way out for a split whose ledger is beyond mending."""
    lane, path = store.lane, store.lane.split_path(store.split)
    with locked(lane.folder), store.lock():
        seal = store.seal()
        key = store.holder(seal, keys)
        salt, lines = envelope.unwrap(store.decrypt(seal, key))
        if path.exists() and read_bytes(path) != lines:
            raise InputError(f"{shown(path)} already exists. Move it away, then retire the split.")
        table = dict.fromkeys(("sealed", "looks", "release")) | {"path": f"splits/{path.name}"}
        declaration = edited_lane_file(lane, ("splits", store.split), table)
        # The seal is marked first, so that cases which lie open can never again be run as sealed.
        write_atomic(store.seal_path, signed(msgspec.structs.replace(seal, salt=salt), key.signing).as_page())
        write_atomic(path, lines)
        write_atomic(lane.file, declaration)
    return Retirement(path, lines.count(b"\n"), salt, seal.commitment)
