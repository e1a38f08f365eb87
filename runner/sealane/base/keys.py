"""Private key files: age identities, with or without a passphrase. No error here quotes a key."""

import getpass
import os
import sys
import time
from pathlib import Path
from typing import Any

from sealane.base.errors import InputError
from sealane.base.files import clean_text, expand_home

KEY_VARIABLES = ("SEALANE_KEY", "SEALANE_KEY_FILE", "SEALANE_KEY_PASSPHRASE")
MAX_KEY_BYTES = 2**20
_PROTECTED = (b"age-encryption.org/", b"-----BEGIN AGE ENCRYPTED FILE-----")
_UNSUPPORTED = {"AGE-PLUGIN-": "a plugin's", "AGE-SECRET-KEY-PQ-": "a post-quantum"}
_BUSY_TRIES, _BUSY_PAUSE = 40, 0.05


def key_files() -> list[Path]:
    """The holdout key's file, if there is one."""
    named = expand_home(os.environ.get("SEALANE_KEY_FILE", "")).resolve()
    return [named] if named.is_file() else []


def has_passphrase(data: bytes) -> bool:
    return data.lstrip().startswith(_PROTECTED)


def key_lines(data: bytes, where: str) -> list[tuple[int, str]]:
    """The numbered lines of a file of keys, less comments. A file with a passphrase is opened first."""
    if not data.startswith(_PROTECTED[0]):
        data = clean_text(data, where)
    if has_passphrase(data):
        data = clean_text(_unlock(data, where), where)
    # Files that were joined with `cat` have a byte order mark on later lines too.
    lines = (line.partition("#")[0].strip() for line in data.decode().replace("\ufeff", "").split("\n"))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def parse_identities(lines: list[tuple[int, str]], where: str) -> list[Any]:
    """The X25519 identities on these lines. age's other kinds may stand beside them, and are passed over."""
    usable = [(number, text) for number, text in lines if not _unsupported_kind(text)]
    if lines and not usable:
        number, text = lines[0]
        raise InputError(
            f"{where}:{number}: this is {_unsupported_kind(text)} age identity, which Sealane cannot use. It "
            "derives its signing key from an X25519 identity, which starts with AGE-SECRET-KEY-1. "
            "`sealane holdout keygen` makes one."
        )
    return [_parse_identity(text, f"{where}:{number}") for number, text in usable]


def _unsupported_kind(text: str) -> str | None:
    return next((kind for start, kind in _UNSUPPORTED.items() if text.upper().startswith(start)), None)


def _parse_identity(text: str, where: str) -> Any:
    import pyrage

    try:
        return pyrage.x25519.Identity.from_str(text)
    except pyrage.IdentityError:
        raise InputError(
            f"{where}: this is not an age identity, which starts with AGE-SECRET-KEY-1. "
            "`sealane holdout keygen` makes one, and it serves panels too."
        ) from None


def derive_secret(identity: Any, purpose: bytes) -> bytes:
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    return HKDF(SHA256(), 32, None, purpose).derive(str(identity).encode())


def new_passphrase() -> str:
    passphrase = _passphrase("the new key")
    if not os.environ.get("SEALANE_KEY_PASSPHRASE") and _passphrase("the new key, again") != passphrase:
        raise InputError("the two passphrases differ. No key was written.")
    return passphrase


def _unlock(data: bytes, where: str) -> bytes:
    import pyrage

    data = data if data.startswith(_PROTECTED[0]) else data.strip() + b"\n"
    passphrase = _passphrase(where)
    for _ in range(_BUSY_TRIES):
        try:
            return bytes(pyrage.passphrase.decrypt(data, passphrase))
        except pyrage.DecryptError as error:
            # age times a few milliseconds of work, and refuses a file that would take over 16 seconds at that
            # pace, so one pause by the scheduler is enough. pyrage has one class of error for every cause.
            if "Excessive work" not in str(error):
                raise InputError(
                    f"cannot open {where}: the passphrase is wrong, or it is not a whole key file ({error})."
                ) from None
        time.sleep(_BUSY_PAUSE)
    raise InputError(
        f"cannot open {where}: age would not try the passphrase, since that would take this machine too long. "
        "It is very busy, or much slower than the one that protected the key. Try again when it is idle."
    )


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
