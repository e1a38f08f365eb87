"""What is inside a sealed file: a line that holds the salt, then the cases. Its SHA-256 is the commitment."""

import os
from collections.abc import Iterable, Sequence

import pyrage

from sealane import canonical
from sealane.data.cases import Case, parse_cases
from sealane.data.documents import check_format
from sealane.holdout.records import FORMAT, Untrusted


def case_lines(cases: Sequence[Case]) -> bytes:
    return canonical.dump_lines([case.as_dict() for case in cases])


def wrap(lines: bytes) -> bytes:
    return canonical.dumps({"format": FORMAT, "salt": os.urandom(32).hex()}) + b"\n" + lines


def unwrap(plaintext: bytes) -> tuple[str, bytes]:
    """The salt and the case lines of a plaintext that matches its commitment."""
    first, _, lines = plaintext.partition(b"\n")
    try:
        header = canonical.loads(first)
    except ValueError:
        header = None
    check_format(header, "the sealed file")
    return str(header.get("salt")), lines


def cases_in(plaintext: bytes) -> list[Case]:
    cases, problems = parse_cases(unwrap(plaintext)[1], "")
    if problems:
        raise Untrusted("the sealed file holds a line that is not a case.")
    return cases


def encrypt(plaintext: bytes, recipients: Iterable[str]) -> bytes:
    return bytes(pyrage.encrypt(plaintext, [pyrage.x25519.Recipient.from_str(key) for key in recipients]))
