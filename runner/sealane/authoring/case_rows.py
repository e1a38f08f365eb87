"""Turning one row of a table into the row of a split."""

import re
from collections import Counter
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.authoring.consulting import has_oracle
from sealane.authoring.mapping import Mapping, Wishes
from sealane.authoring.text_values import parse_text
from sealane.data.lane import Lane
from sealane.data.replies import Contract, last_match
from sealane.errors import InputError
from sealane.tables.columns import Column
from sealane.tables.table import Table
from sealane.text import brief

YES_OR_NO = dict.fromkeys(("true", "yes", "y", "x", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)
_WHOLE_PART = r"(?:[1-9][0-9]{0,2}(?:[. \u00a0\u202f'][0-9]{3})+|[0-9]+)"
_EUROPEAN = re.compile(rf"(\s*[-+\u2212]?)({_WHOLE_PART})(?:,([0-9]+))?((?:[eE][-+]?[0-9]+)?\s*%?\s*)")
_THOUSANDS = re.compile(r"\s*[-+]?[1-9][0-9]{0,2},[0-9]{3}\s*")


class CaseRows:
    """`counts` tallies the rows that a flag skipped, and those left for the oracle."""

    def __init__(self, table: Table, mapping: Mapping, wishes: Wishes, lane: Lane) -> None:
        self.counts: Counter[str] = Counter()
        self._table, self._mapping, self._wishes = table, mapping, wishes
        self._contract, self._has_oracle = Contract(lane.spec), has_oracle(lane)
        self._others = [(key, column) for key, column in mapping.parts.items() if key not in ("id", "gold")]
        self._numeric = {mapping.parts.get(key) for key in ("gold", *lane.spec.oracle.fields)}
        # Where commas separate cells, a comma in an input is punctuation.
        self._numeric |= set(mapping.inputs if table.delimiter == ";" or wishes.decimal_comma else ())
        try:
            self._pattern = None if wishes.gold_regex is None else re.compile(wishes.gold_regex, re.MULTILINE)
        except (re.error, OverflowError, RecursionError) as error:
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
        return row if "gold" in row or "decline" in row else self._without_gold(row)

    def _cell(self, cells: dict[str, Any], column: Column | None) -> Any:
        value = UNSET if column is None else column.get(cells)
        is_blank = self._table.of_text and isinstance(value, str) and value.isspace()
        return UNSET if value is None or is_blank else value

    def _input(self, cells: dict[str, Any]) -> Any:
        columns = self._mapping.inputs
        values = [self._typed(self._cell(cells, column), column) for column in columns]
        if all(value is UNSET for value in values):
            if self._wishes.empty_input == "skip":
                return UNSET
            if self._wishes.empty_input is None:
                raise ValueError(
                    f"the input, {brief(str(columns[0]), 40)}, is empty. Fill it in, or pass --empty-input skip or keep"
                )
            written = columns[0].get(cells)
            values[0] = "" if written is UNSET else written
        if len(columns) == 1:
            return values[0]
        pairs = zip(columns, values, strict=True)
        return {(column.name, *column.steps)[-1]: value for column, value in pairs if value is not UNSET}

    def _gold(self, cells: dict[str, Any]) -> Any:
        column = self._mapping.parts.get("gold")
        gold = self._cell(cells, column)
        if gold is UNSET or self._contract.means_decline(gold):
            return gold
        if self._pattern:
            text = gold if isinstance(gold, str) else msgspec.json.encode(gold).decode()
            gold = last_match(self._pattern, text)
            if not gold and self._wishes.empty_gold:
                return UNSET
            if not gold:
                raise ValueError(
                    f"--gold-regex finds nothing in the gold, which ends {brief(text[-60:])}. "
                    "Change the expression, or pass --empty-gold skip or decline"
                )
        return self._typed(gold, column)

    def _typed(self, value: Any, column: Column | None) -> Any:
        if not isinstance(value, str):
            return value
        if ("," in value or self._wishes.decimal_comma) and column in self._numeric:
            value = self._settle_comma(value)
        if column not in self._mapping.parsed:
            return value
        try:
            return parse_text(value)
        except ValueError as error:
            raise ValueError(f"{error}, which --parse {column} needs") from None

    def _settle_comma(self, text: str) -> str:
        found, wish = _EUROPEAN.fullmatch(text), self._wishes.decimal_comma
        if not found or wish is False:
            return text
        sign, whole, fraction, rest = found.groups()
        number = sign + re.sub("[^0-9]", "", whole) + (f".{fraction}" if fraction else "") + rest
        if wish:
            return number
        # A workbook or a JSON file has a type for numbers, so its text is meant as text.
        if self._table.delimiter is None or (self._table.delimiter == "," and _THOUSANDS.fullmatch(text)):
            return text
        raise ValueError(
            f"{brief(text, 40)} may have a decimal comma. Pass --decimal-comma to import it as "
            f"{brief(number, 40)}, or --no-decimal-comma to keep it as written"
        )

    def _without_gold(self, row: dict[str, Any]) -> dict[str, Any] | None:
        wish = self._wishes.empty_gold
        if wish is None and not self._has_oracle:
            raise ValueError(
                "the gold is empty, and the lane has no oracle to derive it. "
                "Fill it in, or pass --empty-gold decline or skip"
            )
        self.counts[f"no gold: {wish}" if wish else "no gold"] += 1
        return None if wish == "skip" else row | {"decline": True} if wish else row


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
        return YES_OR_NO.get(str(value).strip().lower(), value) or UNSET
    if key == "expect" and isinstance(value, str):
        return parse_text(value)
    return value


def _listed_tags(text: str) -> Any:
    try:
        return parse_text(text)
    except ValueError:  # pandas writes a list as Python does.
        return [tag.strip(" '\"") for tag in text.strip("[] ").split(",")]
