"""The files of a panel: its JSON document, and tables of verdicts on labelled items."""

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from sealane.base.documents import StrictStruct, check_format, parse_json, validate
from sealane.base.errors import InputError
from sealane.base.files import display_path, locked, read_text, write_atomic
from sealane.base.text import brief, nearest, truth_of
from sealane.panel.model import (
    FORMAT,
    Attestation,
    Measurement,
    VerificationPolicy,
    VerificationSet,
    Verifier,
    check_count,
    check_items,
)
from sealane.tables.read import read_table
from sealane.tables.table import Layout, Table, named_column, pick_column

_FILE_LIMIT = 16 * 2**20
_VERDICT_WORDS = {"accept": True, "pass": True, "reject": False, "fail": False}


def read_panel(path: str | os.PathLike[str]) -> tuple[VerificationSet, VerificationPolicy]:
    file = Path(path)
    document = parse_json(read_text(file, _FILE_LIMIT), display_path(file))
    return _panel(document, display_path(file))


def embed(path: Path, signed: Attestation | Measurement) -> None:
    """Put an attestation on its verifier, or a measurement on the panel, in place of any earlier one."""
    target = path.resolve()
    read_panel(path)
    with locked(target.parent):
        document = parse_json(read_text(target), display_path(path))
        if isinstance(signed, Measurement):
            document["correlation"] = signed.to_dict()
        else:
            entries = {entry["verifier_id"]: entry for entry in document["verifiers"]}
            if signed.verifier_id not in entries:
                hint = nearest(signed.verifier_id, entries)
                raise InputError(f"{display_path(path)} has no verifier {brief(signed.verifier_id)}. {hint}")
            entries[signed.verifier_id]["attestation"] = signed.to_dict()
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        write_atomic(target, text.encode(), mode=target.stat().st_mode & 0o777)


@contextlib.contextmanager
def within(where: str) -> Iterator[None]:
    """Say where bad input was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _panel(document: object, where: str) -> tuple[VerificationSet, VerificationPolicy]:
    if isinstance(document, dict) and any("trust" in key for key in document):
        raise InputError(f"{where}: a panel cannot name its own keys. They come only from --trust FILE.")
    given = _arguments(document, VerificationSet, where, "policy")
    policy = _build(given.pop("policy"), VerificationPolicy, f"{where}: policy")
    if "correlation" in given:
        given["correlation"] = _build(given["correlation"], Measurement, f"{where}: correlation")
    with within(where):
        entries = enumerate(check_items(given.pop("verifiers"), "verifiers"))
    verifiers = [_build(entry, Verifier, f"{where}: verifiers[{at}]") for at, entry in entries]
    with within(where):
        return VerificationSet(verifiers=verifiers, **given), policy


def _build(value: object, shape: Any, where: str) -> Any:
    given = _arguments(value, shape, where)
    if "attestation" in given:
        given["attestation"] = _build(given["attestation"], Attestation, f"{where}: attestation")
    with within(where):
        return shape(**given)


def _arguments(value: object, shape: Any, where: str, *also_required: str) -> dict[str, Any]:
    """An object's entries, if its keys are a dataclass's fields. The dataclass checks the values."""
    if isinstance(value, dict) and "format" in value:  # A newer format may have other keys.
        check_format({"format": check_count(value["format"], f"{where}: format")}, where, FORMAT)
        value = {key: entry for key, entry in value.items() if key != "format"}
    fields = dataclasses.fields(shape)
    required = [*also_required, *(field.name for field in fields if field.default is dataclasses.MISSING)]
    optional = [(field.name, Any, None) for field in fields if field.name not in required]
    schema = msgspec.defstruct("Keys", [*required, *optional], bases=(StrictStruct,), frozen=True)
    given = msgspec.structs.asdict(validate(value, schema, where))
    return {key: entry for key, entry in given.items() if entry is not None or key in required}


def read_verdicts(
    path: Path, label: str = "label", verifiers: Sequence[str] = (), encoding: str | None = None
) -> tuple[list[bool], dict[str, list[bool]], list[str]]:
    """The labels, the verdicts, and notes on how the file was read.

    The verdicts are those of the named verifiers, or else of every column but the label and id.
    """
    table = read_table(path, Layout(encoding=encoding), (label, "id", *verifiers))
    _flatten_verdicts(table)
    labels, ids = named_column(table, label, "--label").name, pick_column(table, None, ["id"], "id")
    names = {name: named_column(table, name, "--verifier").name for name in verifiers} or {
        name: name for name in table.columns if name not in (labels, ids and ids.name, *table.unnamed)
    }
    line_of_id: dict[str, int] = {}
    for line, row in zip(table.lines, table.rows, strict=True):
        # A first column with no name is the row number that pandas and R write.
        if any(name in row for name in table.unnamed if name != table.columns[0]):
            raise InputError(f"{table.place(line)}: this row has a value under no column name")
        # Repeated items would pass for more evidence than there is.
        item = row.get(ids.name) if ids else None
        if item not in (None, "") and (first := line_of_id.setdefault(repr(item).strip(), line)) != line:
            raise InputError(
                f"{table.place(line)}: the id {brief(item)} is also on line {first}. Remove one."
            )
    return (
        _truths(table, labels),
        {name: _truths(table, column) for name, column in names.items()},
        table.notes,
    )


def _flatten_verdicts(table: Table) -> None:
    """In JSON, the verdicts may stand together under `verdicts`."""
    for line, row in zip(table.lines, table.rows, strict=True):
        nested = row.pop("verdicts") if isinstance(row.get("verdicts"), dict) else {}
        if repeated := sorted(row.keys() & nested.keys()):
            raise InputError(f"{table.place(line)}: {brief(repeated[0])} is both inside and outside verdicts")
        row |= nested
    if not table.of_text:
        table.columns = list(dict.fromkeys(name for row in table.rows for name in row))


def _truths(table: Table, column: str) -> list[bool]:
    truths = []
    for line, row in zip(table.lines, table.rows, strict=True):
        value = row.get(column)
        if (truth := _VERDICT_WORDS.get(str(value).strip().casefold(), truth_of(value))) is None:
            place = f"{table.place(line)}: {brief(column)}"
            if value is None or not str(value).strip():
                raise InputError(f"{place} has no value. Fill it in, or remove the item.")
            raise InputError(
                f"{place} must be true or false (or 1 or 0), not {brief(value, 60)}. "
                "If it is not the label or a verifier, name those with --label and --verifier."
            )
        truths.append(truth)
    return truths
