"""The `recorded` kind: outputs that were made elsewhere, joined to the cases by id or by input."""

import contextlib
import unicodedata
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.canonical import exact_key
from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.base.text import brief
from sealane.compare.contract import Contract
from sealane.deciders.base import Decider, Questions, Traits
from sealane.deciders.templates import as_number, pick_reply
from sealane.model.remote_schema import ReplyFields
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.tables.outputs import read_outputs, recorded_table
from sealane.tables.table import (
    Column,
    plain_name,
)
from sealane.workers.launch import Launcher

Index = dict[Hashable, list[int]]


class RecordedDecider(Decider):
    traits = Traits(remote=False, recorded=False, confined=False)
    confidence_hint = 'Name its column: recorded = { path = "...", confidence = "COLUMN" }.'

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        lane, secret = self.lane, self.secret
        self._spec = spec = recorded_table(lane)
        path = lane.folder / spec.path
        if not path.exists():
            raise InputError(
                f"{display_path(path)} does not exist. `recorded` is a path from the lane's folder."
            )
        try:
            self._table, self._columns = read_outputs(path, spec)
        except InputError as error:
            unread = f"{display_path(path)} cannot be used. A run of an open split says why."
            raise InputError(unread if secret else str(error)) from None
        self._inputs_by_id: dict[str, Any] = {}
        paths = {part: str(column) for part, column in self._columns.fields.items()}
        self._fields = ReplyFields(**paths, null=spec.null, missing=spec.missing)
        self.remarks.append(
            f"The answers are those in column {brief(paths['answer'], 60)} of {display_path(path)}."
        )
        self.remarks += [f"{display_path(path)}: {note}" for note in self._table.notes if not secret]

    @classmethod
    def settings(cls, launcher: Launcher) -> set[str]:
        return set()

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        if questions.ids is None and not self._columns.input:
            raise InputError(f"{self._table.where} is joined by id, so it cannot answer an input alone.")
        if questions.attempt == 1:
            self.remarks.append("Recorded outputs cannot vary, so the repeats show nothing.")
        ids: Sequence[str | None] = questions.ids or [None] * len(questions.inputs)
        results = list(map(self._result, ids, questions.inputs))
        if self.secret:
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


KIND = RecordedDecider
