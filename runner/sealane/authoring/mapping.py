"""Which of a table's columns make which part of a case."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sealane.authoring.consulting import has_oracle
from sealane.data.lane import Lane
from sealane.errors import InputError
from sealane.tables.columns import (
    GOLD_NAMES,
    ID_NAMES,
    INPUT_NAMES,
    Column,
    listed,
    named_column,
    pick_column,
    require_column,
)
from sealane.tables.table import Table, plain_name
from sealane.text import brief

# These count only when no column has one of the usual names.
_RARER_INPUT = ("query", "problem")
_RARER_GOLD = ("expected_answer", "expected_output", "correct_answer", "gold_answer", "ground_truth")
_OPTIONS = ("decline", "tags", "expect", "quarantine")
_CASE_KEYS = ("id", "input", "gold", *_OPTIONS)


@dataclass(frozen=True)
class Wishes:
    """The flags of `split import` that say how a row becomes a case."""

    input: tuple[str, ...] = ()
    gold: str | None = None
    id: str | None = None
    tags: str | None = None
    gold_regex: str | None = None
    parse: tuple[str, ...] = ()
    decimal_comma: bool | None = None
    empty_gold: Literal["decline", "skip"] | None = None
    empty_input: Literal["keep", "skip"] | None = None

    @property
    def expected_names(self) -> list[str]:
        return [
            *(self.input or (*INPUT_NAMES, *_RARER_INPUT)),
            *([self.gold] if self.gold else (*GOLD_NAMES, *_RARER_GOLD)),
            *([self.id] if self.id else ID_NAMES),
        ]


@dataclass(frozen=True)
class Mapping:
    inputs: list[Column]  # several make an object
    parts: dict[str, Column]  # every other key of the case
    parsed: set[Column]
    oracle_fields: set[str]

    @property
    def _kept(self) -> list[str]:
        return [key for key in self.parts if key not in _CASE_KEYS]

    def warnings(self) -> Iterator[str]:
        unexplained = [str(self.parts[key]) for key in self._kept if key not in self.oracle_fields]
        if "gold" not in self.parts and unexplained:
            yield (
                "No column was taken as the gold, so no answer in the file is checked or scored. "
                f"If it is among {listed(unexplained)}, import with --gold COLUMN."
            )

    def notes(self, table: Table) -> Iterator[str]:
        chosen = {"input": self.inputs} | {key: [self.parts[key]] for key in _CASE_KEYS if key in self.parts}
        said = (f"{key} from {listed(list(map(str, columns)))}" for key, columns in chosen.items())
        yield f"Took {', '.join(said)}.{'' if 'id' in self.parts else ' Ids come from the inputs.'}"
        if self._kept:
            yield f"Kept the other columns as {listed(self._kept)}. --drop leaves one out."
        used = {column.name for column in (*self.inputs, *self.parts.values())}
        unnamed = [
            name for name in table.unnamed if name not in used and any(name in row for row in table.rows)
        ]
        if unnamed:
            yield f"Left out the columns that have no name: {listed(unnamed)}."


def map_columns(table: Table, wishes: Wishes, lane: Lane) -> Mapping:
    fields = {plain_name(name): name for name in lane.spec.oracle.fields}
    asked = {"id": wishes.id, "gold": wishes.gold, "tags": wishes.tags}
    parts = {key: named_column(table, name, f"--{key}") for key, name in asked.items() if name is not None}
    inputs = [named_column(table, name, "--input") for name in wishes.input]
    taken = [
        *inputs,
        *parts.values(),
        *(Column(name) for name in table.columns if plain_name(name) in fields),
    ]
    inputs = inputs or [
        _usual(table, INPUT_NAMES, _RARER_INPUT, "--input", taken)
        or require_column(table, None, INPUT_NAMES, "--input", taken)
    ]
    if "gold" not in parts and (gold := _usual(table, GOLD_NAMES, _RARER_GOLD, "--gold", taken)):
        parts["gold"] = gold
    if "id" not in parts and (found := _usual(table, ID_NAMES[:1], ID_NAMES[1:], "--id", taken)):
        parts["id"] = found
    if "gold" in parts:
        _refuse_leak(parts["gold"], inputs, fields)
    _keep_others(table, inputs, parts, fields, keep_gold=wishes.gold_regex is not None)
    if "gold" not in parts and (wishes.gold_regex or not (has_oracle(lane) or "decline" in parts)):
        require_column(table, None, GOLD_NAMES, "--gold", taken)
    parsed: set[Column] = set()
    for name in wishes.parse:
        parsed.update(
            inputs if name == "input" else [parts.get(name) or named_column(table, name, "--parse")]
        )
    return Mapping(inputs, parts, parsed, set(fields.values()))


def _usual(
    table: Table, usual: tuple[str, ...], rarer: tuple[str, ...], flag: str, taken: list[Column]
) -> Column | None:
    return pick_column(table, None, usual, flag, taken) or pick_column(table, None, rarer, flag, taken)


def _refuse_leak(gold: Column, inputs: list[Column], fields: dict[str, str]) -> None:
    if any(column == Column(gold.name, gold.steps[: len(column.steps)]) for column in inputs):
        raise InputError(f"the gold, {brief(str(gold))}, is part of the input, so the decider would see it.")
    if plain_name(gold.name) in fields:
        raise InputError(
            f"the gold, {brief(str(gold))}, is among the oracle's `fields`, so the oracle would see it."
        )


def _keep_others(
    table: Table, inputs: list[Column], parts: dict[str, Column], fields: dict[str, str], *, keep_gold: bool
) -> None:
    used = {*inputs, *(column for key, column in parts.items() if not (keep_gold and key == "gold"))}
    for name in table.columns:
        plain = plain_name(name) or name
        if name in table.unnamed or (Column(name) in used and plain not in fields):
            continue
        key = fields.get(plain) or (plain if table.of_text or plain in _OPTIONS else name)
        if key in ("id", "input") and key in fields.values():
            continue
        while key in parts or key in ("id", "input", "gold"):
            key = f"source_{key}"
        parts[key] = Column(name)
