"""A table of recorded outputs: which of its columns hold the ids, the inputs and the parts of a reply."""

from dataclasses import dataclass
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.text import quoted_list
from sealane.model.lane import Lane
from sealane.model.remote_schema import RecordedTable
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

_LAYOUT_KEYS = ("sheet", "encoding", "delimiter", "quotes", "header_row", "columns", "records", "drop")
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


def recorded_table(lane: Lane) -> RecordedTable:
    given = lane.spec.decider.recorded
    assert given
    return RecordedTable(path=given) if isinstance(given, str) else given


def read_outputs(path: Path, spec: RecordedTable) -> tuple[Table, OutputColumns]:
    layout = Layout(**{key: getattr(spec, key) for key in _LAYOUT_KEYS}, lane_table="recorded")
    table = read_table(path, layout, [*USUAL_NAMES, *filter(None, (spec.id, spec.input, spec.answer))])
    return table, _output_columns(table, spec)


def _output_columns(table: Table, spec: RecordedTable) -> OutputColumns:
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
