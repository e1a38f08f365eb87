"""Reading versioned documents into closed schemas, with errors that name the place and the fix."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import msgspec.inspect as types

from sealane.base import canonical
from sealane.base.errors import InputError, NewerFormatError
from sealane.base.files import display_path, read_text
from sealane.base.jsonl import json_fault
from sealane.base.text import listing, nearest

T = TypeVar("T")
MAX_TOML_BYTES = 16 * 2**20


def check_format(document: Any, where: str, newest: int = 1) -> None:
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{where}: `format` is missing or is not a version number. It should be {newest}.")
    if version > newest:
        raise NewerFormatError(
            f"{where} has format {version}, and this sealane reads up to format {newest}. Upgrade sealane."
        )


def parse_toml(text: str, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(f"{where}{':' + line[1] if line else ''}: this is not valid TOML: {error}") from None


def parse_json(text: bytes | str, where: str) -> Any:
    """One JSON document, strictly. An error names the line."""
    raw = text.encode() if isinstance(text, str) else text
    try:
        return canonical.loads(raw)
    except ValueError as error:
        offset, cause = json_fault(raw, error)
        where += "" if offset is None else ":" + str(raw.count(b"\n", 0, offset) + 1)
        raise InputError(f"{where}: this is not valid JSON: {cause}.") from None


def read_json(path: Path, schema: type[T]) -> T:
    return convert(parse_json(read_text(path), display_path(path)), schema, display_path(path))


def convert(document: Any, schema: type[T], where: str, text: str = "") -> T:
    """Check the document's version, then its shape. `text` is its source, in which lines are looked up."""
    check_format(document, where)
    return validate(document, schema, where, text)


def validate(value: Any, schema: type[T], where: str, text: str = "", at: tuple[str, ...] = ()) -> T:
    """Check the shape of a document, or of the part of one that lies under the keys `at`."""
    try:
        return msgspec.convert(value, schema)
    except msgspec.ValidationError as error:
        unknown = [
            f"{locate(where, text, *keys)}: unknown key {'.'.join(keys)!r}. {nearest(keys[-1], known)}"
            for keys, known in _unknown_keys(value, types.type_info(schema), at)
        ]
        cause, _, inner = str(error).partition(" - at `$.")
        place = ".".join(filter(None, [*at, inner.rstrip("`")]))
        keys = re.findall(r"[\w-]+", place)
        message = (
            f"{locate(where, text, *keys)}: {place + ': ' if place else ''}{cause.replace('Object', 'table')}"
        )
        raise InputError(listing(unknown) or message) from None


def locate(where: str, text: str, *keys: str) -> str:
    """`file:line` of a nested TOML key, as nearly as a search for each key in turn can tell."""
    position = -1
    for key in keys:
        pattern = re.compile(rf"""^[^#\n]*?(?<![\w-])["']?{re.escape(key)}["']?[ \t]*[=.\]]""", re.MULTILINE)
        if found := pattern.search(text, max(position, 0)):
            position = found.start()
    return where if position < 0 else f"{where}:{text.count(chr(10), 0, position) + 1}"


def _unknown_keys(
    value: Any, kind: types.Type, at: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    if isinstance(kind, types.UnionType):
        for option in kind.types:
            yield from _unknown_keys(value, option, at)
    elif isinstance(kind, types.StructType) and isinstance(value, dict):
        fields = {field.encode_name: field.type for field in kind.fields}
        for key, inner in value.items():
            if key in fields:
                yield from _unknown_keys(inner, fields[key], (*at, key))
            else:
                yield (*at, key), list(fields)
    elif isinstance(kind, types.DictType) and isinstance(value, dict):
        for key, inner in value.items():
            yield from _unknown_keys(inner, kind.value_type, (*at, key))
    elif isinstance(kind, types.ListType) and isinstance(value, list):
        for inner in value:
            yield from _unknown_keys(inner, kind.item_type, at)


class StrictStruct(msgspec.Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    """The base of every stored table: a key that it does not know is an error, never ignored."""
