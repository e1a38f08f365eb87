"""Cases, and the JSON Lines files that hold them."""

from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.files import clean_text, display_path, read_bytes
from sealane.base.jsonl import json_lines
from sealane.base.text import brief, listing

MAX_SPLIT_BYTES = 2**30


class Case(msgspec.Struct, omit_defaults=True, gc=False):
    """One input and what is right for it. `gold` may be UNSET. `decline` is a reason, True for any, or None."""

    id: str
    input: Any
    gold: Any = UNSET
    decline: str | bool | None = None
    tags: list[str] | None = None
    expect: dict[str, Any] | None = None
    quarantine: str | None = None
    extra: dict[str, Any] | None = None
    line: int = 0
    disputed: Any = UNSET  # for a quarantined case, the answer that the oracle derives in place of the gold

    @property
    def is_labelled(self) -> bool:
        return self.gold is not UNSET or self.decline is not None

    def as_dict(self) -> dict[str, Any]:
        """The row as a split holds it, and as a lane's own functions see it."""
        row = {"id": self.id, "input": self.input}
        if self.gold is not UNSET:
            row["gold"] = self.gold
        for key in ("decline", "tags", "expect", "quarantine"):
            if (value := getattr(self, key)) is not None:
                row[key] = value
        return row | self.extra if self.extra else row


Splits: TypeAlias = dict[str, list[Case]]


class Dispute(NamedTuple):
    """A case whose gold the oracle did not confirm. With `is_failure` it could not be checked at all."""

    case: Case
    message: str
    is_failure: bool = False


def make_case(row: Any, line: int = 0) -> Case:
    """Takes the row apart. Raises ValueError with the cause and the fix."""
    if type(row) is not dict:
        raise ValueError(
            f'a case is an object such as {{"id": "a1", "input": "2 + 2"}}, not {brief(row, 40)}'
        )
    identifier = row.pop("id", None)
    if type(identifier) is int:
        identifier = str(identifier)
    if type(identifier) is not str or not identifier.strip():
        raise ValueError('"id" must be a string that is not empty. `sealane split import` can derive ids')
    if "input" not in row:
        raise ValueError(f'case {brief(identifier, 60)} has no "input"')
    case = Case(identifier, row.pop("input"), row.pop("gold", UNSET), None, None, None, None, None, line)
    if row:
        _take_options(case, row)
    return case


def _take_options(case: Case, row: dict[str, Any]) -> None:
    decline, tags = row.pop("decline", None), row.pop("tags", None)
    case.decline = None if decline is False else decline
    case.tags, case.expect, case.quarantine = tags, row.pop("expect", None), row.pop("quarantine", None)
    case.extra = row or None
    if case.decline is not None:
        if not (decline is True or (isinstance(decline, str) and decline.strip())):
            raise ValueError('"decline" must be a reason, or true')
        if case.gold is not UNSET:
            raise ValueError('a case has "gold" or "decline", not both')
    if tags is not None and not (type(tags) is list and all(type(tag) is str for tag in tags)):
        raise ValueError('"tags" must be a list of strings')
    if case.expect is not None and not isinstance(case.expect, dict):
        raise ValueError('"expect" must be an object, such as {"status": "answered"}')
    if case.quarantine is not None and not (isinstance(case.quarantine, str) and case.quarantine.strip()):
        raise ValueError('"quarantine" must give the reason, as a string')


def parse_cases(data: bytes, where: str) -> tuple[list[Case], list[str]]:
    """The good cases in file order, and a message with file and line for each bad row."""
    cases, problems = [], []
    for line, row in json_lines(clean_text(data, where)):
        try:
            if isinstance(row, ValueError):
                raise row
            cases.append(make_case(row, line))
        except ValueError as error:
            problems.append(f"{where}:{line}: {error}.")
    return cases, problems


def read_cases(path: Path) -> list[Case]:
    cases, problems = parse_cases(read_bytes(path, MAX_SPLIT_BYTES), display_path(path))
    if problems:
        raise InputError(listing(problems))
    return cases


def input_key(value: Any) -> str | bytes:
    """Equal for equal inputs. The decider sees the input alone, so two cases with one input are one question."""
    return value if type(value) is str else canonical.dumps(value)


def case_place(path: Path, case: Case) -> str:
    return f"{display_path(path)}:{case.line}: case {brief(case.id, 80)}"
