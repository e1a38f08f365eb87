"""A panel's JSON file: reading it, and putting a signed document into it."""

import contextlib
import dataclasses
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sealane import canonical
from sealane.errors import InputError
from sealane.files import locked, read_text, shown, write_atomic
from sealane.panel import fields
from sealane.panel.model import VerificationPolicy, VerificationSet, Verifier
from sealane.panel.signed import Attestation, Measurement
from sealane.text import brief, nearest

_FILE_LIMIT = 16 * 2**20
_POSITION = re.compile(r" \(byte (\d+)\)")


def read_panel(path: str | os.PathLike[str]) -> tuple[VerificationSet, VerificationPolicy]:
    file = Path(path)
    document = parse_json(read_text(file, _FILE_LIMIT), shown(file))
    with within(shown(file)):
        return _panel(document)


def embed(path: Path, signed: Attestation | Measurement) -> None:
    """Put an attestation on its verifier, or a measurement on the panel, in place of any earlier one."""
    target = path.resolve()
    read_panel(path)
    with locked(target.parent):
        document = parse_json(read_text(target), shown(path))
        if isinstance(signed, Measurement):
            document["correlation"] = signed.to_dict()
        else:
            entries = {entry["verifier_id"]: entry for entry in document["verifiers"]}
            if signed.verifier_id not in entries:
                hint = nearest(signed.verifier_id, entries)
                raise InputError(f"{shown(path)} has no verifier {brief(signed.verifier_id)}. {hint}")
            entries[signed.verifier_id]["attestation"] = signed.to_dict()
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        write_atomic(target, text.encode(), mode=target.stat().st_mode & 0o777)


def parse_json(text: str, file: str, first_line: int = 1) -> Any:
    try:
        return canonical.loads(text)
    except ValueError as error:
        cause, line = str(error), first_line
        if found := _POSITION.search(cause):
            before, after = text.encode()[: int(found[1])], text.encode()[int(found[1]) :]
            line += before.count(b"\n")
            is_constant = after.startswith((b"NaN", b"Infinity", b"-Infinity"))
            cause = "NaN and Infinity are not allowed" if is_constant else _POSITION.sub("", cause)
        where = f"{file}:{line}" if found or "\n" not in text.strip() else file
        raise InputError(f"{where}: this is not valid JSON: {cause}") from None


@contextlib.contextmanager
def within(where: str) -> Iterator[None]:
    """Say where bad input was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _panel(document: object) -> tuple[VerificationSet, VerificationPolicy]:
    given = _arguments(_unversioned(document), VerificationSet, "policy")
    with within("policy"):
        policy = VerificationPolicy(**_arguments(given.pop("policy"), VerificationPolicy))
    if "correlation" in given:
        with within("correlation"):
            given["correlation"] = Measurement(**_arguments(_unversioned(given["correlation"]), Measurement))
    entries = fields.items(given.pop("verifiers"), "verifiers")
    verifiers = [_verifier(entry, at) for at, entry in enumerate(entries)]
    return VerificationSet(verifiers=verifiers, **given), policy


def _verifier(entry: object, at: int) -> Verifier:
    with within(f"verifiers[{at}]"):
        given = _arguments(entry, Verifier)
        if "attestation" in given:
            with within("attestation"):
                given["attestation"] = Attestation(
                    **_arguments(_unversioned(given["attestation"]), Attestation)
                )
        return Verifier(**given)


def _unversioned(document: object) -> object:
    """The document without its `format`. That is checked first, as a newer one may have other keys."""
    if not isinstance(document, dict):
        return document
    version = fields.count(document.get("format", fields.FORMAT), "format")
    if version > fields.FORMAT:
        raise InputError(
            f"format {version} is newer than this sealane reads ({fields.FORMAT}). Upgrade sealane."
        )
    if version < 1:
        raise InputError(f"format must be {fields.FORMAT}, not {version}")
    return {key: value for key, value in document.items() if key != "format"}


def _arguments(value: object, shape: Any, *also_required: str) -> dict[str, Any]:
    """An object's entries, if they are the fields of a dataclass. An optional field may be null."""
    declared = dataclasses.fields(shape)
    required = [field.name for field in declared if field.default is dataclasses.MISSING] + [*also_required]
    known = {field.name for field in declared} | {*also_required}
    if not isinstance(value, dict):
        raise InputError(
            f"expected an object with the keys {', '.join(sorted(known))}, not {brief(value, 60)}"
        )
    for key in value:
        if key not in known:
            hint = "Trusted keys come only from --trust FILE." if "trust" in key else nearest(key, known)
            raise InputError(f"unknown key {brief(key)}. {hint}")
    if missing := [key for key in required if key not in value]:
        raise InputError(f"add the missing {', '.join(missing)}")
    return {key: entry for key, entry in value.items() if entry is not None or key in required}
