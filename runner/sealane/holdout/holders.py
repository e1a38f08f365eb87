"""The workspace's recipients, who can decrypt, and its signers, whose seals and receipts are believed."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pyrage

from sealane.base.errors import InputError
from sealane.base.files import display_path, expand_home, locked, read_text, write_together
from sealane.base.signing import parse_public_key, read_trust
from sealane.holdout import demonstration
from sealane.model.workspace import Workspace

# The signers that were given from outside the checkout, or None when the checkout's own lists apply.
Outside: TypeAlias = frozenset[str] | None

_HEADINGS = {
    "recipients.txt": "# Who can decrypt what is sealed or rekeyed from now on: one age public key a line.",
    "signers.txt": "# Whose seals and receipts are trusted: one key a line, then its holder's age public key.",
}


@dataclass(frozen=True)
class Holders:
    recipients: frozenset[str]
    signers: frozenset[str]


def read_holders(
    workspace: Workspace, add: Sequence[str] = (), remove: Sequence[str] = (), keep: Sequence[str] = ()
) -> Holders:
    """The lists, as `edit_holders` would leave them. The demonstration key never counts."""
    found = []
    for (path, lines), parse in zip(
        _edited(workspace, add, remove, keep).items(), (_recipient, parse_public_key), strict=True
    ):
        keys = {
            parse(key, f"{display_path(path)}:{at}") for at, key in enumerate(map(_key_on, lines), 1) if key
        }
        found.append(frozenset(keys - {demonstration.RECIPIENT, demonstration.SIGNER}))
    return Holders(*found)


def _recipient(text: str, where: str) -> str:
    try:
        return str(pyrage.x25519.Recipient.from_str(text))
    except pyrage.RecipientError:
        # In Bech32 the last 1 ends the prefix, and only an X25519 recipient has the bare prefix `age`.
        if text.lower().rpartition("1")[0].startswith("age1"):
            raise InputError(
                f"{where}: this is a plugin's or a post-quantum age recipient. Sealane takes X25519 ones alone."
            ) from None
        is_secret = "SECRET" in text.upper() or text.upper().startswith("AGE-PLUGIN-")
        what = "a private key, to be kept secret" if is_secret else "not an age public key"
        raise InputError(f"{where}: this is {what}. A recipient starts with age1.") from None


def public_keys(texts: Iterable[str], where: str) -> list[str]:
    """Recipients and signers, each in its one spelling."""
    keys = [
        parse_public_key(word, where) if word.lower().startswith("ed25519:") else _recipient(word, where)
        for text in texts
        for word in text.replace(",", " ").split()
    ]
    if {demonstration.RECIPIENT, demonstration.SIGNER}.intersection(keys):
        raise InputError(f"{where}: {demonstration.REFUSAL}")
    return keys


def edit_holders(
    workspace: Workspace, add: Sequence[str] = (), remove: Sequence[str] = (), keep: Sequence[str] = ()
) -> None:
    """Removing a recipient removes the signer that was added with it, unless that signer is in `keep`."""
    with locked(workspace.holdout):
        write_together(
            {
                path: "".join(f"{line}\n" for line in lines).encode()
                for path, lines in _edited(workspace, add, remove, keep).items()
                if lines != _lines(path)
            }
        )


def _edited(
    workspace: Workspace, add: Sequence[str], remove: Sequence[str], keep: Sequence[str]
) -> dict[Path, list[str]]:
    recipients = [key for key in add if key.startswith("age1")]
    owner = f"  # {recipients[0]}" if len(recipients) == 1 else ""
    signers = [*(key + owner for key in add if key not in recipients), *keep]
    edited = {}
    for (name, heading), new in zip(_HEADINGS.items(), (recipients, signers), strict=True):
        lines = _lines(workspace.holdout / name) or [heading]
        lines = [
            line for line in lines if _key_on(line) in keep or not any(key in line.lower() for key in remove)
        ]
        listed = {_key_on(line).lower() for line in lines}
        missing = {_key_on(line): line for line in reversed(new) if _key_on(line) not in listed}
        edited[workspace.holdout / name] = [*lines, *reversed(missing.values())]
    return edited


def _key_on(line: str) -> str:
    return line.partition("#")[0].strip()


def _lines(path: Path) -> list[str]:
    return read_text(path).replace("\ufeff", "").splitlines() if path.exists() else []


def outside_signers(given: Sequence[str] = ()) -> Outside:
    """From `--signers`, or else SEALANE_SIGNERS. Each value is a file of keys, or the keys themselves."""
    where = "--signers"
    if not given:
        if "SEALANE_SIGNERS" not in os.environ:
            return None
        where, given = "SEALANE_SIGNERS", [os.environ["SEALANE_SIGNERS"]]
    signers: set[str] = set()
    for value in given:
        if "SECRET" in value and "KEY-" in value:
            raise InputError(f"{where} holds a private key. Give the signer that `holdout keygen` printed.")
        if "ed25519:" in value.lower() or value.startswith("age1"):
            words = re.sub("#.*", "", value).replace(",", " ").split()
            signers.update(parse_public_key(word, where) for word in words)
        elif value.strip():
            signers.update(read_trust(expand_home(value)))
    # An unset CI variable arrives as an empty one, and must not hand trust back to the checkout.
    if not signers:
        raise InputError(f"{where} names no signer. Give ed25519: keys, or a file that lists them.")
    return frozenset(signers)
