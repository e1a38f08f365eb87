"""Which of a table's columns make which part of a case, and turning each row into one."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import msgspec
from msgspec import UNSET

from sealane.base.errors import InputError
from sealane.base.patterns import Pattern, PatternTimeoutError
from sealane.base.text import brief, quoted_list, truth_of
from sealane.compare.contract import last_match
from sealane.engine.context import LaneContext
from sealane.model.lane import Lane
from sealane.splits.text_values import as_other_type, parse_inside, parse_text
from sealane.tables.table import (
    GOLD_NAMES,
    ID_NAMES,
    INPUT_NAMES,
    Column,
    Table,
    named_column,
    pick_column,
    plain_name,
    require_column,
)

# These count only when no column has one of the usual names.
_RARER_INPUT = ("query", "problem")
_RARER_GOLD = ("expected_answer", "expected_output", "correct_answer", "gold_answer", "ground_truth")
_OPTIONS = ("decline", "tags", "expect", "quarantine")
_CASE_KEYS = ("id", "input", "gold", *_OPTIONS)
# Columns that describe a row, and so do not make it another question.
_DESCRIPTIVE = ("description", "comment", "comments", "note", "notes")
_CHOICE_COLUMN = re.compile(
    r"(?:(?:answer_|multiple_)?(?:option|choice)|ending|alternative|distractor)s?(?:_?(?:[a-j]|[0-9]+))?"
    r"|op[a-e]|(?:answer|ans|sol|opt)_?[a-e0-9]"
)


@dataclass(frozen=True)
class ImportOptions:
    """The flags of `split import` that say how a row becomes a case."""

    input: tuple[str, ...] = ()
    gold: str | None = None
    id: str | None = None
    tags: str | None = None
    gold_regex: str | None = None
    parse: tuple[str, ...] = ()
    decimal_comma: bool | None = None
    empty_gold: Literal["decline", "skip", "keep"] | None = None
    empty_input: Literal["keep", "skip"] | None = None
    unique: bool = False
    queue: bool = False  # the rows wait for their gold, so no column is taken for it

    @property
    def named(self) -> list[str]:
        return [name for name in (*self.input, self.gold, self.id, self.tags) if name]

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

    @cached_property
    def telling(self) -> dict[str, Column]:
        """The kept columns in which two rows of one input must agree, to be one question."""
        gold = self.parts.get("gold")
        return {
            key: column
            for key in self._kept
            if plain_name((column := self.parts[key]).name) not in _DESCRIPTIVE
            and not (gold and column.name == gold.name)
        }

    def input_flags(self, more: Sequence[str]) -> str:
        """The flags that add these columns to the input, with every column of options."""
        choices = _choice_columns([column.name for column in self.telling.values()])
        names = dict.fromkeys([*map(str, self.inputs), *choices, *more])
        return " ".join(f"--input {shlex.quote(name)}" for name in names)

    def warnings(self, table: Table) -> Iterator[str]:
        used = {self.parts[key] for key in _CASE_KEYS if key in self.parts} | set(self.inputs)
        if choices := [
            name for name in _choice_columns(table.columns) if all(name != each.name for each in used)
        ]:
            yield (
                f"The input leaves out {quoted_list(choices)}, so the decider will not see them. "
                f"If they are the options to choose from, import with {self.input_flags(choices)}."
            )
        unexplained = [str(self.parts[key]) for key in self._kept if key not in self.oracle_fields]
        if "gold" not in self.parts and unexplained:
            yield (
                "No column was taken as the gold, so no answer in the file is checked or scored. "
                f"If it is among {quoted_list(unexplained)}, import with --gold COLUMN."
            )

    def notes(self, table: Table) -> Iterator[str]:
        chosen = {"input": self.inputs} | {key: [self.parts[key]] for key in _CASE_KEYS if key in self.parts}
        said = (f"{key} from {quoted_list(list(map(str, columns)))}" for key, columns in chosen.items())
        yield f"Took {', '.join(said)}.{'' if 'id' in self.parts else ' Ids come from the inputs.'}"
        if self._kept:
            yield f"Kept the other columns as {quoted_list(self._kept)}. --drop leaves one out."
        used = {column.name for column in (*self.inputs, *self.parts.values())}
        unnamed = [
            name for name in table.unnamed if name not in used and any(name in row for row in table.rows)
        ]
        if unnamed:
            yield f"Left out the columns that have no name: {quoted_list(unnamed)}."


def _choice_columns(names: Sequence[str]) -> list[str]:
    plain = {name: plain_name(name).strip("().") for name in names}
    letters = set("abcdefghij") if {"a", "b"} <= set(plain.values()) else set()
    return [name for name in names if plain[name] in letters or _CHOICE_COLUMN.fullmatch(plain[name])]


def map_columns(table: Table, options: ImportOptions, lane: Lane) -> Mapping:
    fields = {plain_name(name): name for name in lane.spec.oracle.fields}
    asked = {"id": options.id, "gold": options.gold, "tags": options.tags}
    parts = {key: named_column(table, name, f"--{key}") for key, name in asked.items() if name is not None}
    inputs = [named_column(table, name, "--input") for name in options.input]
    taken = [
        *inputs,
        *parts.values(),
        *(Column(name) for name in table.columns if plain_name(name) in fields),
    ]
    inputs = inputs or [
        _usual(table, INPUT_NAMES, _RARER_INPUT, "--input", taken)
        or require_column(table, None, INPUT_NAMES, "--input", taken)
    ]
    if not ("gold" in parts or options.queue) and (
        gold := _usual(table, GOLD_NAMES, _RARER_GOLD, "--gold", taken)
    ):
        parts["gold"] = gold
    if "id" not in parts and (found := _usual(table, ID_NAMES[:1], ID_NAMES[1:], "--id", taken)):
        parts["id"] = found
    if "gold" in parts:
        _refuse_leak(parts["gold"], inputs, fields)
    _keep_others(table, inputs, parts, fields, keep_gold=options.gold_regex is not None)
    if options.queue:  # Any other column may hold what the decider answered.
        parts = {key: column for key, column in parts.items() if key in ("id", "tags", *fields.values())}
    elif "gold" not in parts and (options.gold_regex or not (lane.has_oracle or "decline" in parts)):
        require_column(table, None, GOLD_NAMES, "--gold", taken)
    parsed: set[Column] = set()
    for name in options.parse:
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


_WHOLE_PART = r"(?:[1-9][0-9]{0,2}(?:[. \u00a0\u202f'][0-9]{3})+|[0-9]+)"
_EUROPEAN = re.compile(rf"(\s*[-+\u2212]?)({_WHOLE_PART})(?:,([0-9]+))?((?:[eE][-+]?[0-9]+)?\s*%?\s*)")
_MOST_TIMEOUTS = 3  # One bad row already stops the import, so more would only keep the user waiting.
_THOUSANDS = re.compile(r"\s*[-+]?[1-9][0-9]{0,2},[0-9]{3}\s*")


class CaseRows:
    """Converts a table's rows to cases. `counts` tallies those that were skipped or left for the oracle."""

    def __init__(self, table: Table, mapping: Mapping, options: ImportOptions, context: LaneContext) -> None:
        lane = context.lane
        self.counts: Counter[str] = Counter()
        self._timeouts = 0
        self._table, self._mapping, self._options = table, mapping, options
        self._contract, self._has_oracle = context.contract, lane.has_oracle
        self._calls_tools = answers_with_tool_calls(lane)
        self._others = [(key, column) for key, column in mapping.parts.items() if key not in ("id", "gold")]
        keys = [(column.name, *column.steps)[-1] for column in mapping.inputs]
        self._input_keys = [
            key if keys.count(key) == 1 else str(column)
            for key, column in zip(keys, mapping.inputs, strict=True)
        ]
        self._numeric = {mapping.parts.get(key) for key in ("gold", *lane.spec.oracle.fields)}
        # Where commas separate cells, a comma in an input is punctuation.
        self._numeric |= set(mapping.inputs if table.delimiter == ";" or options.decimal_comma else ())
        try:
            self._pattern = None if options.gold_regex is None else Pattern(f"(?m){options.gold_regex}")
        except ValueError as error:
            raise InputError(f"--gold-regex is not a regular expression: {error}.") from None

    def convert(self, cells: dict[str, Any]) -> dict[str, Any] | None:
        """None for a row to skip. Raises ValueError with the cause and the fix."""
        row: dict[str, Any] = {}
        if (identifier := self._cell(cells, self._mapping.parts.get("id"))) not in (UNSET, ""):
            row["id"] = id_text(identifier)
        row["input"] = self._input(cells)
        if row["input"] is UNSET:
            self.counts["no input"] += 1
            return None
        if (gold := self._gold(cells)) is not UNSET:
            row["gold"] = gold
        for key, column in self._others:
            if (value := _option(key, self._typed(self._cell(cells, column), column))) is not UNSET:
                row[key] = value
        return row if "gold" in row or "decline" in row or self._options.queue else self._without_gold(row)

    def _cell(self, cells: dict[str, Any], column: Column | None) -> Any:
        if column is None:
            return UNSET
        value = column.get(cells)
        is_blank = self._table.of_text and isinstance(value, str) and value.isspace()
        return UNSET if value is None or is_blank else value

    def _written(self, cells: dict[str, Any], column: Column) -> Any:
        """The cell as the file has it, where it is empty too."""
        value = column.get(cells)
        return self._table.empty if value is UNSET and column.name not in cells else value

    def _input(self, cells: dict[str, Any]) -> Any:
        columns = self._mapping.inputs
        values = [self._typed(self._written(cells, column), column) for column in columns]
        if all(map(_is_empty, values)):
            if self._options.empty_input == "skip":
                return UNSET
            if self._options.empty_input is None:
                raise ValueError(
                    f"the input, {brief(str(columns[0]), 40)}, is empty. Fill it in, or pass --empty-input skip or keep"
                )
        if len(columns) == 1:
            return "" if values[0] is UNSET else values[0]
        return {key: value for key, value in zip(self._input_keys, values, strict=True) if value is not UNSET}

    def _gold(self, cells: dict[str, Any]) -> Any:
        column = self._mapping.parts.get("gold")
        gold = UNSET if column is None else self._written(cells, column)
        if self._is_no_gold(gold):
            return gold if self._options.empty_gold == "keep" else UNSET
        if self._contract.means_decline(gold):
            return gold
        if self._pattern:
            text = gold if isinstance(gold, str) else msgspec.json.encode(gold).decode()
            gold = self._last_match(self._pattern, text)
            if not gold and self._options.empty_gold in ("decline", "skip"):
                return UNSET
            if not gold:
                raise ValueError(
                    f"--gold-regex finds nothing in the gold, which ends {brief(text[-60:])}. "
                    "Change the expression, or pass --empty-gold skip or decline"
                )
        if (
            self._contract.comparator.any_of
            and isinstance(gold, str)
            and isinstance(as_other_type(gold), list)
        ):
            gold = parse_text(gold)
        gold = self._typed(gold, column)
        is_kept = self._options.empty_gold == "keep"
        return UNSET if self._is_no_gold(gold) and not is_kept else gold

    def _is_no_gold(self, gold: Any) -> bool:
        """Where the answer is a list of tool calls, the empty list says that none may be called."""
        return _is_empty(gold) and not (gold == [] and self._calls_tools and not self._options.empty_gold)

    def _last_match(self, pattern: Pattern, text: str) -> str | None:
        try:
            return last_match(pattern, text)
        except PatternTimeoutError as error:
            self._timeouts += 1
            if self._timeouts < _MOST_TIMEOUTS:
                raise ValueError(f"in --gold-regex, {error}") from None
            raise InputError(
                f"nothing was imported. In --gold-regex, on {self._timeouts} rows, {error}."
            ) from None

    def _typed(self, value: Any, column: Column | None) -> Any:
        if not isinstance(value, str):
            return parse_inside(value) if self._table.is_untyped and column in self._mapping.parsed else value
        if ("," in value or self._options.decimal_comma) and column in self._numeric:
            value = self._settle_comma(value)
        if column not in self._mapping.parsed or not value.strip():
            return value
        try:
            return parse_text(value)
        except ValueError as error:
            raise ValueError(f"{error}, which --parse {column} needs") from None

    def _settle_comma(self, text: str) -> str:
        found, choice = _EUROPEAN.fullmatch(text), self._options.decimal_comma
        if not found or choice is False:
            return text
        sign, whole, fraction, rest = found.groups()
        number = sign + re.sub("[^0-9]", "", whole) + (f".{fraction}" if fraction else "") + rest
        if choice:
            return number
        # A workbook or a JSON file has a type for numbers, so its text is meant as text.
        if self._table.delimiter is None or (self._table.delimiter == "," and _THOUSANDS.fullmatch(text)):
            return text
        raise ValueError(
            f"{brief(text, 40)} may have a decimal comma. Pass --decimal-comma to import it as "
            f"{brief(number, 40)}, or --no-decimal-comma to keep it as written"
        )

    def _without_gold(self, row: dict[str, Any]) -> dict[str, Any] | None:
        choice = None if self._options.empty_gold == "keep" else self._options.empty_gold
        if choice is None and not self._has_oracle:
            raise ValueError(
                "the gold is empty, and the lane has no oracle to derive it. "
                "Fill it in, or pass --empty-gold decline, skip or keep"
            )
        self.counts[f"no gold: {choice}" if choice else "no gold"] += 1
        return None if choice == "skip" else row | {"decline": True} if choice else row


def answers_with_tool_calls(lane: Lane) -> bool:
    table = lane.spec.decider.openai
    return table is not None and table.answer == "tool_calls"


def _is_empty(value: Any) -> bool:
    return not value.strip() if type(value) is str else value is None or value is UNSET or value == []


def is_ticked(cell: Any) -> bool | None:
    """What a cell of a yes-or-no column says. In a spreadsheet, an x ticks it."""
    return str(cell).strip().lower() == "x" or truth_of(cell)


def id_text(value: Any) -> str:
    if isinstance(value, list | dict | bool):
        raise ValueError("an id must be text or a number. Choose another column with --id")
    if isinstance(value, float) and value.is_integer():  # pandas stores integers so, if one is missing.
        value = int(value)
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _option(key: str, value: Any) -> Any:
    """The keys that a case gives a meaning to take the forms that people type in a cell."""
    if key == "tags" and value is not UNSET:
        if isinstance(value, str) and value.lstrip().startswith("["):
            value = _listed_tags(value)
        tags = (
            re.split("[,;|\n]", value)
            if isinstance(value, str)
            else value
            if isinstance(value, list)
            else [value]
        )
        texts = (
            tag if isinstance(tag, str) else msgspec.json.encode(tag).decode()
            for tag in tags
            if tag is not None
        )
        return [tag.strip() for tag in texts if tag.strip()] or UNSET
    if key in ("decline", "quarantine") and isinstance(value, str | bool):
        return (value if (ticked := is_ticked(value)) is None else ticked) or UNSET
    if key == "expect" and isinstance(value, str):
        return parse_text(value)
    return value


def _listed_tags(text: str) -> Any:
    try:
        return parse_text(text)
    except ValueError:  # pandas writes a list as Python does.
        return [tag.strip(" '\"") for tag in text.strip("[] ").split(",")]
