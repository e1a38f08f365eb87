"""Reading one subject's file. A single malformed row rejects the file: it might have been a negative."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from serving.curriculum.words import phrase_of
from serving.data_files import DataError, parse_json, read_text, shown

_EDGE_FIELDS = ("subject", "connective", "object")
_REQUIRED_FIELDS = ("chain_id", *_EDGE_FIELDS, "review_status")


class Row(NamedTuple):
    chain_id: str
    subject: str
    connective: str
    object: str
    negated: bool


def read_ratified_rows(path: Path) -> list[Row]:
    rows = []
    line_of_id: dict[str, int] = {}
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        fields = parse_json(line, path, number)
        try:
            row = _row_from(fields)
            if (first := line_of_id.setdefault(row.chain_id, number)) != number:
                raise DataError(f"chain_id {row.chain_id!r} is also on line {first}. Give each row its own.")
        except DataError as error:
            raise DataError(f"{shown(path)}:{number}: {error}") from None
        if fields["review_status"] == "reviewed":
            rows.append(row)
    return rows


def _row_from(fields: Any) -> Row:
    if not isinstance(fields, dict):
        raise DataError(f"a row must be a JSON object with {', '.join(_REQUIRED_FIELDS)}.")
    if missing := [name for name in _REQUIRED_FIELDS if name not in fields]:
        raise DataError(
            f"the row has no {', '.join(missing)}. Every row needs {', '.join(_REQUIRED_FIELDS)}."
        )
    chain_id, negated = fields["chain_id"], fields.get("negated", False)
    if type(chain_id) not in (str, int) or not str(chain_id).strip():
        raise _wrong_value(fields, "chain_id", "a non-blank string or an integer")
    if not isinstance(fields["review_status"], str):
        raise _wrong_value(fields, "review_status", 'a string, such as "reviewed" or "draft"')
    if not isinstance(negated, bool):
        raise _wrong_value(fields, "negated", "true or false, without quotes")
    subject, connective, object_ = (_phrase(fields, name) for name in _EDGE_FIELDS)
    return Row(str(chain_id), subject, connective, object_, negated)


def _phrase(fields: dict[str, Any], name: str) -> str:
    if isinstance(fields[name], str) and (phrase := phrase_of(fields[name])):
        return phrase
    raise _wrong_value(fields, name, "a string of at least one word")


def _wrong_value(fields: dict[str, Any], name: str, expected: str) -> DataError:
    return DataError(f"{name} is {json.dumps(fields[name]):.60}. It must be {expected}.")
