"""What a holder does to a sealed split later: change its recipients, mend its ledger, or retire it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.files import display_path, locked, read_bytes, write_atomic
from sealane.base.keys import new_passphrase
from sealane.holdout import demonstration
from sealane.holdout.holders import Holders, edit_holders, read_holders
from sealane.holdout.keys import Key, check_key_place, key_exposures, load_keys
from sealane.holdout.records import Untrusted, chain_to, signed
from sealane.holdout.store import Store, authentic, encrypt, is_demonstration, open_payload
from sealane.model.lane import edited_lane_file
from sealane.model.workspace import Workspace


@dataclass(frozen=True)
class Rekeying:
    """The holders of the rekeyed splits, as they were and as they are."""

    before: Holders
    after: Holders
    warnings: list[str]


def create_key(workspace: Workspace, out: Path | None, *, protect: bool) -> tuple[Key, list[str]]:
    """Write a key to `out`, or take the one in the environment, and list it as a holder. Gives it and warnings."""
    read_holders(workspace)  # A broken list is reported before there is a key to lose track of.
    warnings: list[str] = []
    if out is None:
        key = load_keys()[0]
        if key.is_demonstration:
            raise InputError(demonstration.REFUSAL)
        warnings += key_exposures(workspace.root)
    else:
        key = Key.generate()
        check_key_place(out, workspace.root)
        key.save(out, new_passphrase() if protect else None)
        if not protect and os.environ.get("SEALANE_KEY_PASSPHRASE"):
            warnings.append(
                "SEALANE_KEY_PASSPHRASE is set, but only --passphrase protects a new key. This one has none."
            )
    edit_holders(workspace, add=[key.recipient, key.signer])
    return key, warnings


def rekey(
    workspace: Workspace, stores: Sequence[Store], keys: list[Key], add: Sequence[str], remove: Sequence[str]
) -> Rekeying:
    """Edit the workspace's lists, then give each split those holders. The key that does it stays a signer."""
    if any(map(is_demonstration, stores)):
        raise InputError(f"the demonstration cannot be rekeyed: {demonstration.REFUSAL}")
    if both := set(add) & set(remove):
        raise InputError(f"{min(both)} is given to both --add and --remove. Nothing was changed.")
    listed, seals = read_holders(workspace), [store.unchecked_seal() for store in stores]
    before = Holders(
        frozenset(key for seal in seals for key in seal.recipients),
        frozenset(key for seal in seals for key in seal.signers),
    )
    # Whoever signed last may have left the list already. They are believed only when they are named here.
    believed = listed.signers.union(remove, (key.signer for key in keys))
    stores = [
        replace(store, outside=store.outside or believed.intersection(store.unchecked_seal().signers))
        for store in stores
    ]
    chosen, known = [], {*listed.recipients, *listed.signers, *before.recipients, *before.signers}
    for store in stores:
        with store.lock():
            seal = store.seal()
            store.ledger(seal, local=True)
            chosen.append(store.holder(seal, keys))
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
    return Rekeying(before, holders, list(_rekey_warnings(before, holders, chosen[0], remove)))


def _rekey_warnings(before: Holders, after: Holders, key: Key, removed: Sequence[str]) -> Iterator[str]:
    gone = sorted(before.recipients - after.recipients)
    for recipient in gone:
        yield f"{recipient} is removed, but can still open the earlier file in git history."
    if key.signer in removed or key.recipient not in after.recipients:
        yield f"this key signed, so it stays a signer. Another can --remove {key.signer}"
    elif gone and before.signers <= after.signers:
        yield "no signer was removed. If that holder has one, it is still trusted until you --remove it."
    if after.recipients - before.recipients and after.signers <= before.signers:
        yield (
            "no signer was added, so a new recipient can decrypt but cannot take a look. "
            "`sealane holdout keygen --existing` adds the signer of their key; then rekey again."
        )


def _rekey_one(store: Store, key: Key, holders: Holders) -> None:
    with store.lock():
        seal = store.seal()
        ledger = store.ledger(seal, local=True)
        ciphertext = encrypt(store.decrypt(seal, key), sorted(holders.recipients))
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
        known = store.remembered(seal)
        ledger = chain_to(seal.head, known)
        if ledger is None:
            raise Untrusted(
                f"{display_path(store.ledger_path)} cannot be mended here, since some of its entries are in neither "
                "git history nor this checkout. Mend it where its last look was taken, or retire the split."
            )
        known = authentic(known, seal, store.trusted(seal), ledger)
        ledger = ledger.continued(known).with_copies(known, seal, key.signing)
        store.save(seal, ledger, key)
    return len(ledger.looks)


@dataclass(frozen=True)
class Retirement:
    """Where a retired split's cases went, and what proves that they are the sealed ones."""

    path: Path
    cases: int
    salt: str
    commitment: str


def retire(store: Store, keys: list[Key]) -> Retirement:
    """Open a split for good. It needs no ledger, so it works even where the ledger is beyond mending."""
    lane, path = store.lane, store.lane.split_path(store.split)
    with locked(lane.folder), store.lock():
        seal = store.seal()
        key = store.holder(seal, keys)
        salt, lines = open_payload(store.decrypt(seal, key))
        if path.exists() and read_bytes(path) != lines:
            raise InputError(f"{display_path(path)} already exists. Move it away, then retire the split.")
        table = dict.fromkeys(("sealed", "looks", "release")) | {"path": f"splits/{path.name}"}
        declaration = edited_lane_file(lane, ("splits", store.split), table)
        # The seal is marked first, so that cases which lie open can never again be run as sealed.
        write_atomic(store.seal_path, signed(msgspec.structs.replace(seal, salt=salt), key.signing).as_page())
        write_atomic(path, lines)
        write_atomic(lane.file, declaration)
    return Retirement(path, lines.count(b"\n"), salt, seal.commitment)
