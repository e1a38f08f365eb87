"""YAML. It is built from the parser's events, since the usual loaders turn `no` into false and `007` into 7."""

from collections.abc import Iterator
from typing import Any

from sealane.base.canonical import MAX_DEPTH
from sealane.base.errors import InputError
from sealane.base.text import brief
from sealane.tables.json_rows import add_documents
from sealane.tables.table import Layout, Table, allowance

_NULLS = ("", "~", "null", "Null", "NULL")
_TAGS = (None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map")))


def read_yaml(table: Table, text: bytes, layout: Layout) -> None:
    import yaml

    table.is_untyped = True
    try:
        events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        documents = list(_Builder(events, table.where, allowance(text)).documents())
    except yaml.YAMLError as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        place = f"{table.where}:{mark.line + 1}" if mark else table.where
        raise InputError(f"{place}: this is not valid YAML: {cause or str(error).splitlines()[0]}.") from None
    add_documents(table, documents, layout)


class _Builder:
    """Makes JSON values of YAML's events. Every scalar is text, except a null."""

    def __init__(self, events: Iterator[Any], where: str, most_size: int) -> None:
        self._events, self._where, self._most_size = events, where, most_size
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # each with its size and its height
        self._size = 0  # of all values so far, with each alias spelled out

    def documents(self) -> Iterator[Any]:
        for event in self._events:
            if _kind(event) == "DocumentStart":
                value, _ = self._node(next(self._events), 0)
                if value is not None:
                    yield value

    def _node(self, event: Any, depth: int) -> tuple[Any, int]:
        """The value that starts with the event, and how many levels it has."""
        if _kind(event) == "Alias":
            if event.anchor not in self._anchors:
                raise self._error(event, f"the alias *{event.anchor} names no finished value above it")
            value, size, height = self._anchors[event.anchor]
            self._grow(event, size, depth + height)
            return value, height
        if event.tag not in _TAGS:
            raise self._error(
                event, f"the tag {brief(event.tag, 60)} is not read. Write the value without it"
            )
        before, height = self._size, 0
        self._grow(event, 1 + len(getattr(event, "value", "")), depth)
        if _kind(event) == "Scalar":
            value = None if event.value in _NULLS and not (event.style or event.tag) else event.value
        else:
            children = []
            while not _kind(child := next(self._events)).endswith("End"):
                inner, levels = self._node(child, depth + 1)
                children.append((child, inner))
                height = max(height, levels + 1)
            is_list = _kind(event) == "SequenceStart"
            value = [inner for _, inner in children] if is_list else self._mapping(children)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before, height
        return value, height

    def _mapping(self, children: list[tuple[Any, Any]]) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for (event, key), (_, value) in zip(children[::2], children[1::2], strict=True):
            key = getattr(event, "value", key)  # A key that is spelled `null` is still a name.
            if not isinstance(key, str):
                raise self._error(event, "a key must be text. Put quotes around a value that starts with {{")
            if key in own:
                raise self._error(event, f"the key {brief(key, 60)} appears twice")
            if key != "<<" or getattr(event, "style", None):
                own[key] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise self._error(event, "<< merges mappings alone")
                merged = source | merged
        return merged | own

    def _grow(self, event: Any, size: int, depth: int) -> None:
        self._size += size
        if depth > MAX_DEPTH:
            raise self._error(event, f"it is nested more than {MAX_DEPTH} levels deep")
        if self._size > self._most_size:
            raise self._error(event, f"its aliases expand past the limit of {self._most_size // 2**20:,} MiB")

    def _error(self, event: Any, cause: str) -> InputError:
        return InputError(f"{self._where}:{event.start_mark.line + 1}: {cause}.")


def _kind(event: Any) -> str:
    return type(event).__name__.removesuffix("Event")
