"""Ed25519 signatures over canonical JSON, and the files that hold their keys.

Every signature names a purpose, so that one made for one kind of document is void on any other.
A public key is always handled as its one line of text, `ed25519:` and 64 hex digits.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from sealane import canonical
from sealane.errors import InputError, SealaneError
from sealane.files import read_text, shown, write_atomic

_KEY_FORMAT = 1
_PUBLIC_PREFIX = "ed25519:"
_SECRET_PREFIX = "SEALANE-SIGNING-KEY-"
_PUBLIC = re.compile(_PUBLIC_PREFIX + "[0-9a-f]{64}")
_SECRET = re.compile(_SECRET_PREFIX + "([0-9]{1,6}):(.*)")
_SEED = re.compile("[0-9a-f]{64}")
_SIGNATURE = re.compile("[0-9a-f]{128}")
_FILE_LIMIT = 2**20


class SignatureError(SealaneError):
    """A document is not to be believed. The message is a clause, such as "it is not signed"."""


class SigningKey:
    """A private key, made from 32 secret bytes."""

    def __init__(self, seed: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(seed)
        self.public_key = _PUBLIC_PREFIX + self._private.public_key().public_bytes_raw().hex()

    @classmethod
    def generate(cls) -> Self:
        return cls(Ed25519PrivateKey.generate().private_bytes_raw())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        lines = [line for _, line in _content_lines(Path(path))]
        where = shown(Path(path))
        found = _SECRET.fullmatch(lines[0]) if len(lines) == 1 else None
        if found and int(found[1]) > _KEY_FORMAT:
            raise InputError(f"{where} is a key of format {found[1]}, which is newer. Upgrade sealane.")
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


def verify(purpose: str, value: Any, *, key: str, signature: str, trusted: Iterable[str]) -> None:
    """Raise SignatureError unless `key` is one of `trusted` and signed this value for this purpose."""
    if not key or not signature:
        raise SignatureError("it is not signed")
    if not _PUBLIC.fullmatch(key) or not _SIGNATURE.fullmatch(signature):
        raise SignatureError("its key or its signature is malformed")
    if key not in set(trusted):
        raise SignatureError(f"its key {key} is not trusted")
    public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key.removeprefix(_PUBLIC_PREFIX)))
    try:
        public.verify(bytes.fromhex(signature), _message(purpose, value))
    except InvalidSignature:
        raise SignatureError("its signature does not match, so it was altered or forged") from None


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
    return frozenset(parse_public_key(line, f"{shown(file)}:{at}") for at, line in _content_lines(file))


def _content_lines(path: Path) -> list[tuple[int, str]]:
    # Files that were joined with `cat` have a byte order mark on later lines too.
    lines = read_text(path, _FILE_LIMIT).replace("\ufeff", "").split("\n")
    bare = (line.partition("#")[0].strip() for line in lines)
    return [(number, line) for number, line in enumerate(bare, 1) if line]


def _message(purpose: str, value: Any) -> bytes:
    return canonical.dumps(["sealane", purpose, value])
