"""A holder's key: an age identity, and the signing key that is derived from it."""

import getpass
import hmac
import os
import resource
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyrage
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from sealane.errors import InputError
from sealane.files import clean_text, expand_home, read_bytes, shown, write_atomic
from sealane.holdout import demonstration
from sealane.holdout.git import exposure, would_track
from sealane.signing import SigningKey

_PROTECTED = (b"age-encryption.org/", b"-----BEGIN AGE ENCRYPTED FILE-----")
_FILE_LIMIT = 2**20


class Key:
    def __init__(self, identity: Any) -> None:
        self.identity = identity
        self.recipient = str(identity.to_public())
        self.signing = SigningKey(self._derive(b"sealane holdout signing key 1"))
        self.signer = self.signing.public_key

    @classmethod
    def generate(cls) -> "Key":
        return cls(pyrage.x25519.Identity.generate())

    @property
    def is_demonstration(self) -> bool:
        return self.recipient == demonstration.RECIPIENT

    def tag(self, data: bytes) -> str:
        """A digest that only this key can compute, so that nobody else can test a guess against it."""
        return hmac.new(self._derive(b"sealane holdout content tag 1"), data, "sha256").hexdigest()

    def _derive(self, purpose: bytes) -> bytes:
        return HKDF(SHA256(), 32, None, purpose).derive(str(self.identity).encode())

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
        raise InputError(f"{shown(path)} already exists, and a key is never replaced. Choose another --out.")
    if would_track(path):
        raise InputError(
            f"git would track {shown(path)}. Choose a place outside the repository, such as ~/sealane.key, "
            "or one that .gitignore lists."
        )
    if any(path.resolve().is_relative_to(root / folder) for folder in ("holdout", "lanes", "reports")):
        raise InputError(f"{shown(path)} is in a folder that is meant to be committed. Choose another --out.")


def new_passphrase() -> str:
    passphrase = _passphrase("the new key")
    if not os.environ.get("SEALANE_KEY_PASSPHRASE") and _passphrase("the new key, again") != passphrase:
        raise InputError("the two passphrases differ. No key was written.")
    return passphrase


def load_keys() -> list[Key]:
    """The identities in SEALANE_KEY_FILE, or else in SEALANE_KEY. No error quotes either."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would put keys and cases on disk.
    named = os.environ.get("SEALANE_KEY_FILE", "")
    if "AGE-SECRET-KEY-" in named.upper() or "BEGIN AGE" in named:
        raise InputError("SEALANE_KEY_FILE holds a key, not a path. Put the key in SEALANE_KEY.")
    if named:
        path = expand_home(named)
        return parse_keys(read_bytes(path, _FILE_LIMIT), shown(path))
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
    is_bare = path.is_file() and not read_bytes(path, _FILE_LIMIT).lstrip().startswith(_PROTECTED)
    if is_bare and (how := exposure(path, root)):
        yield f"the key file {shown(path)} {how}, and whoever has it can read every sealed case."


def parse_keys(data: bytes, where: str) -> list[Key]:
    if not data.startswith(_PROTECTED[0]):
        data = clean_text(data, where)
    if data.lstrip().startswith(_PROTECTED):
        data = clean_text(_unlock(data, where), where)
    keys = []
    for number, line in enumerate(data.decode().replace("\ufeff", "").split("\n"), 1):
        if text := line.partition("#")[0].strip():
            try:
                keys.append(Key(pyrage.x25519.Identity.from_str(text)))
            except pyrage.IdentityError:
                raise InputError(
                    f"{where}:{number}: this is not an age identity, which starts with AGE-SECRET-KEY-1."
                ) from None
    if not keys:
        raise InputError(f"{where} holds no key. A key is a line that starts with AGE-SECRET-KEY-1.")
    return keys


def _unlock(data: bytes, where: str) -> bytes:
    data = data if data.startswith(_PROTECTED[0]) else data.strip() + b"\n"
    try:
        return bytes(pyrage.passphrase.decrypt(data, _passphrase(where)))
    except pyrage.DecryptError as error:
        raise InputError(
            f"cannot open {where}: the passphrase is wrong, or it is not a whole key file ({error})."
        ) from None


def _passphrase(what: str) -> str:
    passphrase = os.environ.get("SEALANE_KEY_PASSPHRASE")
    if not passphrase and sys.stdin and sys.stdin.isatty():
        try:
            passphrase = getpass.getpass(f"Passphrase for {what}: ")
        except EOFError:
            passphrase = None
    if not passphrase:
        raise InputError(f"{what} needs a passphrase. Set SEALANE_KEY_PASSPHRASE, or type it in a terminal.")
    if not passphrase.isprintable():
        raise InputError("the passphrase holds a line end or another character that cannot be typed.")
    return passphrase
