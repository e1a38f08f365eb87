"""The `recorded` kind: outputs that were made elsewhere, joined to the cases by id or by input."""

import contextlib
import unicodedata
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec
from msgspec import UNSET

from sealane import canonical
from sealane.data.compare import exact_key
from sealane.data.lane import Lane
from sealane.data.remote_schema import RecordedTable, ReplyFields
from sealane.data.replies import Failure
from sealane.deciders.base import Decider, Questions
from sealane.deciders.output_columns import USUAL_NAMES, output_columns
from sealane.deciders.reply_fields import as_number, pick_reply
from sealane.errors import InputError
from sealane.files import shown
from sealane.tables.columns import Column
from sealane.tables.read import read_table
from sealane.tables.table import Layout, plain_name
from sealane.text import brief

Index = dict[Hashable, list[int]]
_LAYOUT_KEYS = ("sheet", "encoding", "delimiter", "quotes", "header_row", "columns", "records", "drop")


class RecordedDecider(Decider):
    def __init__(self, lane: Lane, spec: str | RecordedTable, *, secret: bool) -> None:
        super().__init__()
        spec = RecordedTable(path=spec) if isinstance(spec, str) else spec
        self._spec, self._secret = spec, secret
        path = lane.folder / spec.path
        if not path.exists():
            raise InputError(f"{shown(path)} does not exist. `recorded` is a path from the lane's folder.")
        layout = Layout(**{key: getattr(spec, key) for key in _LAYOUT_KEYS})
        named = filter(None, (spec.id, spec.input, spec.answer))
        try:
            self._table = read_table(path, layout, [*USUAL_NAMES, *named])
            self._columns = output_columns(self._table, spec)
        except InputError as error:
            unread = f"{shown(path)} cannot be used. A run of an open split says why."
            raise InputError(unread if secret else _with_keys(str(error))) from None
        self._inputs_by_id: dict[str, Any] = {}
        paths = {part: str(column) for part, column in self._columns.fields.items()}
        self._fields = ReplyFields(**paths, null=spec.null, missing=spec.missing)
        self.remarks.append(f"The answers are those in column {brief(paths['answer'], 60)} of {shown(path)}.")
        self.remarks += [_with_keys(f"{shown(path)}: {note}") for note in self._table.notes if not secret]

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        if questions.ids is None and not self._columns.input:
            raise InputError(f"{self._table.where} is joined by id, so it cannot answer an input alone.")
        if questions.attempt == 1:
            self.remarks.append("Recorded outputs cannot vary, so the repeats show nothing.")
        ids: Sequence[str | None] = questions.ids or [None] * len(questions.inputs)
        results = list(map(self._result, ids, questions.inputs))
        if self._secret:
            hidden = Failure("the file has no usable output for this case")
            results = [hidden if isinstance(result, Failure) else result for result in results]
        yield 0, results

    def _result(self, identifier: str | None, value: Any) -> Any:
        rows = self._rows(identifier, value)
        if isinstance(rows, Failure):
            return rows
        first = self._reply(rows[0])
        for other in rows[1:]:
            if exact_key(self._reply(other)) != exact_key(first):
                return Failure(
                    f"{self._place(rows[0])} and {self._place(other)} give this case different outputs"
                )
        return Failure(f"{self._place(rows[0])}: {first.message}") if isinstance(first, Failure) else first

    def _rows(self, identifier: str | None, value: Any) -> list[int] | Failure:
        question = self._columns.input
        by_id = self._by_id.get(identifier.strip(), []) if identifier is not None else []
        if question is None:
            if self._inputs_by_id.setdefault(str(identifier), value) != value:
                return Failure(
                    "two splits give this id to different inputs, so an id cannot tell their outputs apart"
                )
            return by_id or Failure(f"{self._table.where} has no row with this id")
        by_input = self._by_input.get(exact_key(value)) or self._by_spelling.get(_spelling(value), [])
        # Ids may repeat between splits, and a stale file may give an id to another input. Both must agree.
        if agreed := [
            row for row in by_id if _spelling(question.get(self._table.rows[row])) == _spelling(value)
        ]:
            return agreed
        # A column of prompts often holds a template's text around the input, so it proves no mismatch.
        if by_id and not self._spec.input and plain_name(question.name) == "prompt" and not by_input:
            return by_id
        if by_id and not by_input:
            recorded = question.get(self._table.rows[by_id[0]])
            if recorded is UNSET:
                return by_id
            return Failure(
                f"{self._place(by_id[0])} has this id with another input, {brief(recorded, 80)}. "
                f"Make the outputs again, or join by id alone: id = {brief(str(self._columns.id))}."
            )
        return by_input or Failure(
            f"{self._table.where} has no row with this {'id or ' if self._columns.id else ''}input"
        )

    def _reply(self, position: int) -> Any:
        row = self._table.rows[position]
        cells = {str(column): column.get(row) for column in self._columns.fields.values()}
        answer = str(self._fields.answer)
        if cells[answer] is UNSET and self._table.of_text:
            cells[answer] = None
        output = cells[answer]
        if isinstance(output, dict) and {"answer", "decline"} & output.keys():
            return pick_reply(output, ReplyFields(null=self._spec.null), own_form=True)
        fields = self._fields
        if fields.confidence and not self._spec.confidence and as_number(cells[fields.confidence]) is None:
            fields = msgspec.structs.replace(fields, confidence=None)  # The lane did not ask for one.
        reply = pick_reply({name: cell for name, cell in cells.items() if cell is not UNSET}, fields)
        # A guessed column must not turn an answer that was given into a decline.
        if not self._spec.decline and isinstance(reply, dict) and "decline" in reply and _is_given(output):
            return Failure(
                'the row has both an answer and a decline. If the decline holds, set decline = "decline".'
            )
        return reply

    def _place(self, position: int) -> str:
        return self._table.place(self._table.lines[position])

    @cached_property
    def _by_id(self) -> Index:
        return self._index(self._columns.id, lambda value: str(value).strip())

    @cached_property
    def _by_input(self) -> Index:
        return self._index(self._columns.input, exact_key)

    @cached_property
    def _by_spelling(self) -> Index:
        return self._index(self._columns.input, _spelling)

    def _index(self, column: Column | None, key: Callable[[Any], Hashable]) -> Index:
        index: Index = {}
        if column:
            for position, value in enumerate(map(column.get, self._table.rows)):
                if value is not UNSET:
                    index.setdefault(key(value), []).append(position)
        return index


def _with_keys(message: str) -> str:
    """The table reader names the flags of `split import`. Here they are keys in lane.toml."""
    for key in _LAYOUT_KEYS:
        message = message.replace(f" --{key.replace('_', '-')}", f" recorded.{key}")
    return message.replace("pass --no-quotes", "set recorded.quotes = false")


def _is_given(output: Any) -> bool:
    return output not in (UNSET, None) and bool(str(output).strip())


def _spelling(value: Any) -> Hashable:
    """Equal for an input and the text that a spreadsheet holds for it."""
    if not isinstance(value, str):
        return value if value is UNSET else canonical.dumps(value).decode()
    text = unicodedata.normalize("NFC", value.replace("\r\n", "\n").strip())
    if text.startswith(("{", "[")):
        with contextlib.suppress(ValueError):
            return canonical.dumps(canonical.loads(text)).decode()
    return text
