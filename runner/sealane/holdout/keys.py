"""A holder's key: an age identity, and the signing key that is derived from it."""

import hmac
import os
import resource
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyrage

from sealane.base.errors import InputError
from sealane.base.files import display_path, expand_home, read_bytes, write_atomic
from sealane.base.git import exposure, would_track
from sealane.base.keys import MAX_KEY_BYTES, derive_secret, has_passphrase, key_lines, parse_identities
from sealane.base.signing import SigningKey
from sealane.holdout import demonstration


class Key:
    """A holder's private key."""

    def __init__(self, identity: Any) -> None:
        self.identity = identity
        self.recipient = str(identity.to_public())
        self.signing = SigningKey.from_identity(identity)
        self.signer = self.signing.public_key

    @classmethod
    def generate(cls) -> "Key":
        return cls(pyrage.x25519.Identity.generate())

    @property
    def is_demonstration(self) -> bool:
        return self.recipient == demonstration.RECIPIENT

    def tag(self, data: bytes) -> str:
        """A digest that only this key can compute, so that nobody else can test a guess against it."""
        return hmac.new(
            derive_secret(self.identity, b"sealane holdout content tag 1"), data, "sha256"
        ).hexdigest()

    def save(self, path: Path, passphrase: str | None) -> None:
        data = (
            "# A private key for Sealane's holdouts. Keep it out of version control.\n"
            f"# public key: {self.recipient}\n# signer: {self.signer}\n{self.identity}\n"
        ).encode()
        if passphrase:
            data = pyrage.passphrase.encrypt(data, passphrase, armored=True)
        write_atomic(path, data, mode=0o600, replace=False)


def check_key_place(path: Path, root: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(
            f"{display_path(path)} already exists, and a key is never replaced. Choose another --out."
        )
    if would_track(path):
        raise InputError(
            f"git would track {display_path(path)}. Choose a place outside the repository, such as ~/sealane.key, "
            "or one that .gitignore lists."
        )
    if any(path.resolve().is_relative_to(root / folder) for folder in ("holdout", "lanes", "reports")):
        raise InputError(
            f"{display_path(path)} is in a folder that is meant to be committed. Choose another --out."
        )


def load_keys() -> list[Key]:
    """The identities in SEALANE_KEY_FILE, or else in SEALANE_KEY. No error quotes either."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would put keys and cases on disk.
    named = os.environ.get("SEALANE_KEY_FILE", "")
    if "AGE-SECRET-KEY-" in named.upper() or "BEGIN AGE" in named:
        raise InputError("SEALANE_KEY_FILE holds a key, not a path. Put the key in SEALANE_KEY.")
    if named:
        path = expand_home(named)
        return parse_keys(read_bytes(path, MAX_KEY_BYTES), display_path(path))
    if content := os.environ.get("SEALANE_KEY", "").strip():
        # pathlib would raise on text that is too long for a name, and quote it.
        if os.path.isfile(os.path.expanduser(content)):  # noqa: PTH111, PTH113
            raise InputError("SEALANE_KEY holds a path, not a key. Put the path in SEALANE_KEY_FILE.")
        return parse_keys(os.fsencode(content), "SEALANE_KEY")
    raise InputError(
        "there is no holdout key. Name its file in SEALANE_KEY_FILE, or put its text in SEALANE_KEY. "
        "To make one: `sealane holdout keygen --out ~/sealane.key`."
    )


def key_exposures(root: Path) -> Iterator[str]:
    """A key that git holds opens every split. One with a passphrase may be there on purpose."""
    path = expand_home(os.environ.get("SEALANE_KEY_FILE", ""))
    is_bare = path.is_file() and not has_passphrase(read_bytes(path, MAX_KEY_BYTES))
    if is_bare and (how := exposure(path, root)):
        yield f"the key file {display_path(path)} {how}, and whoever has it can read every sealed case."


def parse_keys(data: bytes, where: str) -> list[Key]:
    keys = [Key(identity) for identity in parse_identities(key_lines(data, where), where)]
    if not keys:
        raise InputError(f"{where} holds no key. A key is a line that starts with AGE-SECRET-KEY-1.")
    return keys
