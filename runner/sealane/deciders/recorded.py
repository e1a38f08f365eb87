"""The `recorded` kind: outputs that were made elsewhere, joined to the cases by id or by input."""

import contextlib
import unicodedata
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.canonical import exact_key
from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.base.text import brief, quoted_list
from sealane.compare.contract import Contract
from sealane.deciders.base import Decider, Questions, Traits
from sealane.deciders.templates import as_number, pick_reply
from sealane.model.remote_schema import RecordedTable, ReplyFields
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.tables.read import read_table
from sealane.tables.table import (
    GOLD_NAMES,
    ID_NAMES,
    INPUT_NAMES,
    Column,
    Layout,
    Table,
    named_column,
    pick_column,
    plain_name,
)
from sealane.workers.launch import Launcher

_OUTPUT_WORDS = ("output", "response", "prediction", "predicted", "pred", "completion", "reply", "actual")
_OUTPUT_NAMES = (
    *_OUTPUT_WORDS,
    *("model_answer", "model_output", "model_response", "actual_output", "actual_answer"),
    *("predicted_answer", "predicted_label", "generated_answer", "generated_text", "generation"),
)
# In a name, these hint at an output. A last word of the second kind makes it a note about one.
_HINTS = {
    *_OUTPUT_WORDS,
    "outputs",
    "responses",
    "predictions",
    "answer",
    "generated",
    "result",
    "solution",
    "guess",
}
_NOTES = {"tokens", "time", "ms", "seconds", "id", "length", "type", "code", "status", "confidence"}
_GOLD_WORDS = {*GOLD_NAMES, "truth", "reference", "correct", "ideal", "true"} - {"answer"}
USUAL_NAMES = (*ID_NAMES, *INPUT_NAMES, *_OUTPUT_NAMES, "answer")


@dataclass(frozen=True)
class OutputColumns:
    id: Column | None
    input: Column | None
    fields: dict[str, Column]  # by the part of a reply that each holds


def output_columns(table: Table, spec: RecordedTable) -> OutputColumns:
    parts = {
        "answer": spec.answer,
        "confidence": spec.confidence,
        "decline": spec.decline,
        "served": spec.served,
    }
    fields = {part: named_column(table, name, _key(part)) for part, name in parts.items() if name}
    taken = list(fields.values())
    # To name one way of joining is to rule out the other.
    identifier = pick_column(table, spec.id, () if spec.input else ID_NAMES, _key("id"), taken)
    question = named_column(table, spec.input, _key("input")) if spec.input else None
    if not (spec.id or spec.input):
        usual = (pick_column(table, None, [name], _key("input"), taken) for name in INPUT_NAMES)
        question = next(filter(None, usual), None)
    if not (identifier or question):
        raise InputError(
            f"{table.where} has no column of ids or inputs by which to join it to the cases. Name one: "
            f'recorded = {{ path = "...", id = "COLUMN" }}. It has: {quoted_list(table.columns)}.'
        )
    taken += filter(None, (identifier, question))
    others = [name for name in table.columns if Column(name) not in taken]
    if "answer" not in fields:
        fields["answer"] = _guess_answer(table, others)
    # Beside gold, a `decline` column says what should have happened, as it does in a split.
    has_gold = any(_is_gold_like(name) for name in others if name != fields["answer"].name)
    for part in ("confidence",) if has_gold else ("confidence", "decline"):
        if part not in fields and (column := pick_column(table, None, [part], _key(part), taken)):
            fields[part] = column
    return OutputColumns(identifier, question, fields)


def _guess_answer(table: Table, names: list[str]) -> Column:
    found = [name for name in names if plain_name(name) in _OUTPUT_NAMES]
    if not found:
        # Many data sets call their gold `answer`, so it is taken only when no other column may be the output.
        answers = [name for name in names if plain_name(name) == "answer"]
        rivals = [name for name in names if name not in answers and _may_be_output(table, name)]
        found = [] if rivals else answers
    if len(found) != 1:
        raise InputError(
            f"{table.where}: it is not certain which column holds the outputs. Name it: "
            f'recorded = {{ path = "...", answer = "COLUMN" }}. It has: {quoted_list(table.columns)}.'
        )
    return Column(found[0])


def _may_be_output(table: Table, name: str) -> bool:
    inner = table.rows[0].get(name)
    names = [name, *inner] if isinstance(inner, dict) else [name]
    return any(
        _HINTS.intersection(words) and words[-1] not in _NOTES and not _GOLD_WORDS.intersection(words[:1])
        for words in map(_words, names)
    )


def _is_gold_like(name: str) -> bool:
    return plain_name(name) == "answer" or bool(_GOLD_WORDS.intersection(_words(name)))


def _words(name: str) -> list[str]:
    spaced = "".join(
        f"_{b}" if a.islower() and b.isupper() else b for a, b in zip(f" {name}", name, strict=False)
    )
    return plain_name(spaced.replace(".", "_")).split("_")


def _key(name: str) -> str:
    return f"recorded.{name}"


Index = dict[Hashable, list[int]]
_LAYOUT_KEYS = ("sheet", "encoding", "delimiter", "quotes", "header_row", "columns", "records", "drop")


class RecordedDecider(Decider):
    traits = Traits(remote=False, recorded=False, confined=False)
    confidence_hint = 'Name its column: recorded = { path = "...", confidence = "COLUMN" }.'

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        lane, secret, given = self.lane, self.secret, self.lane.spec.decider.recorded
        assert given
        self._spec = spec = RecordedTable(path=given) if isinstance(given, str) else given
        path = lane.folder / spec.path
        if not path.exists():
            raise InputError(
                f"{display_path(path)} does not exist. `recorded` is a path from the lane's folder."
            )
        layout = Layout(**{key: getattr(spec, key) for key in _LAYOUT_KEYS}, lane_table="recorded")
        named = filter(None, (spec.id, spec.input, spec.answer))
        try:
            self._table = read_table(path, layout, [*USUAL_NAMES, *named])
            self._columns = output_columns(self._table, spec)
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
