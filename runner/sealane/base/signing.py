"""Ed25519 signatures over canonical JSON, and the files that hold their keys.

Every signature names a purpose, so that one made for one kind of document is void on any other.
A public key is always handled as its one line of text, `ed25519:` and 64 hex digits.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from sealane.base import canonical
from sealane.base.documents import check_format
from sealane.base.errors import InputError
from sealane.base.files import display_path, locked, read_bytes, read_text, write_atomic
from sealane.base.keys import MAX_KEY_BYTES, derive_secret, key_lines, parse_identities

_KEY_FORMAT = 1
_PUBLIC_PREFIX = "ed25519:"
_SECRET_PREFIX = "SEALANE-SIGNING-KEY-"
_PUBLIC = re.compile(_PUBLIC_PREFIX + "[0-9a-f]{64}")
_SECRET = re.compile(_SECRET_PREFIX + "([0-9]{1,6}):(.*)")
_SEED = re.compile("[0-9a-f]{64}")
_SIGNATURE = re.compile("[0-9a-f]{128}")


class SigningKey:
    """A private key, made from 32 secret bytes."""

    def __init__(self, seed: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(seed)
        self.public_key = _PUBLIC_PREFIX + self._private.public_key().public_bytes_raw().hex()

    @classmethod
    def generate(cls) -> Self:
        return cls(Ed25519PrivateKey.generate().private_bytes_raw())

    @classmethod
    def from_identity(cls, identity: Any) -> Self:
        """The signing key that belongs to an age identity, which is what a holdout key is."""
        return cls(derive_secret(identity, b"sealane holdout signing key 1"))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a key from `sealane panel keygen` or from `sealane holdout keygen`."""
        where, numbered = display_path(Path(path)), _content_lines(Path(path))
        lines = [line for _, line in numbered]
        if lines and lines[0].upper().startswith("AGE-"):
            return cls.from_identity(parse_identities(numbered, where)[0])
        found = _SECRET.fullmatch(lines[0]) if len(lines) == 1 else None
        if found:
            check_format({"format": int(found[1])}, where, _KEY_FORMAT)
        if not found or not _SEED.fullmatch(found[2]):
            raise InputError(
                f"{where} is not a private signing key, which is one line that starts with {_SECRET_PREFIX}"
            )
        return cls(bytes.fromhex(found[2]))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that only its owner can read. An existing file is never replaced."""
        text = (
            "# A private Sealane signing key. Keep it out of version control.\n"
            f"# public key: {self.public_key}\n"
            f"{_SECRET_PREFIX}{_KEY_FORMAT}:{self._private.private_bytes_raw().hex()}\n"
        )
        write_atomic(Path(path), text.encode(), mode=0o600, replace=False)

    def sign(self, purpose: str, value: Any) -> str:
        """The signature of a JSON value, in hex."""
        return self._private.sign(_message(purpose, value)).hex()


class Signed:
    """The base of every signed document. A subclass says what is signed, and by whom."""

    __slots__ = ()
    purpose: ClassVar[str]

    def signed_parts(self) -> tuple[Any, str, str]:
        """The JSON value that the signature covers, the public key, and the signature."""
        raise NotImplementedError

    def signature_problem(self, trusted: Iterable[str] | None = None) -> str | None:
        """Why it is not to be believed, or None. Without `trusted`, any key's true signature will do."""
        value, key, signature = self.signed_parts()
        if not key or not signature:
            return "it is not signed"
        if not _PUBLIC.fullmatch(key) or not _SIGNATURE.fullmatch(signature):
            return "its key or its signature is malformed"
        if trusted is not None and key not in set(trusted):
            return f"its key {key} is not trusted"
        public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key.removeprefix(_PUBLIC_PREFIX)))
        try:
            public.verify(bytes.fromhex(signature), _message(self.purpose, value))
        except InvalidSignature:
            return "its signature does not match, so it was altered or forged"
        return None


def parse_public_key(text: str, where: str) -> str:
    """The key in its one spelling. Errors never quote the text, which may be a secret in the wrong place."""
    if _SECRET_PREFIX in text:
        raise InputError(f"{where}: this is a private key. Give its public key, and keep this one secret.")
    key = text.strip().lower()
    if not _PUBLIC.fullmatch(key):
        raise InputError(f"{where}: this is not a public key, which is {_PUBLIC_PREFIX} and 64 hex digits.")
    return key


def read_trust(path: str | os.PathLike[str]) -> frozenset[str]:
    """The public keys of a trust file: one a line, with `#` starting a comment."""
    file = Path(path)
    return frozenset(
        parse_public_key(line, f"{display_path(file)}:{at}") for at, line in _content_lines(file)
    )


def save_and_trust(key: SigningKey, out: Path, trust: Path) -> None:
    """Write a new key, and add its public half to a trust file, which is made if need be."""
    if (target := trust.resolve()) == out.resolve():
        raise InputError("--out and --trust must be different files: the first is secret, the second public")
    with locked(target.parent):
        earlier, mode = "# Public keys that may sign attestations and matrices, one a line.", 0o666
        if target.exists():
            read_trust(trust)  # Only a trust file may be added to.
            earlier, mode = read_text(trust).rstrip(), target.stat().st_mode & 0o777
        key.save(out)
        write_atomic(target, f"{earlier}\n{key.public_key}\n".encode(), mode=mode)


def _content_lines(path: Path) -> list[tuple[int, str]]:
    return key_lines(read_bytes(path, MAX_KEY_BYTES), display_path(path))


def _message(purpose: str, value: Any) -> bytes:
    return canonical.dumps(["sealane", purpose, value])
