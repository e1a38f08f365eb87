"""Labelled responses, and the files that hold them."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sealane.base.documents import check_format, parse_json
from sealane.base.errors import InputError
from sealane.base.files import display_path, read_text
from sealane.base.jsonl import json_lines
from sealane.base.text import brief, listing

FORMAT = 1
_MAX_FILE_BYTES = 2**28
_REQUIRED = ("response", "reference", "should_pass")
_QUESTION_COLUMNS = ("input", "question", "prompt")
_EXAMPLE = '{"response": "#### 42", "reference": "42", "should_pass": true}'


@dataclass(frozen=True)
class Probe:
    """A response, its reference, and whether a sound verifier accepts the one for the other.

    `columns` are passed by name to a verifier that takes them, such as verl's `data_source`.
    """

    response: str
    reference: Any
    should_pass: bool = True
    label: str = ""
    columns: Mapping[str, Any] = field(default_factory=dict, kw_only=True, hash=False)

    def __post_init__(self) -> None:
        if not isinstance(self.response, str):
            raise InputError(f'"response" must be text, not {brief(self.response, 40)}. Put it in quotes')
        if self.reference is None:
            raise InputError('"reference" must be the right answer, not null')
        if not isinstance(self.should_pass, bool):
            raise InputError(f'"should_pass" must be true or false, not {brief(self.should_pass, 40)}')
        if not isinstance(self.label, str):
            raise InputError(f'"label" must be text, not {brief(self.label, 40)}')
        try:
            json.dumps([self.reference, dict(self.columns)], allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"a probe's reference and columns must be JSON values: {error}") from None

    @property
    def question(self) -> Any:
        """What the response answers, for a comparator that reads it."""
        return next((self.columns[name] for name in _QUESTION_COLUMNS if name in self.columns), "(not given)")


class _JsonProbe(Probe):
    """A probe whose `response` is the JSON text of an answer that is not text."""


def answer_of(probe: Probe) -> Any:
    """The response, as a decider would have returned it."""
    return json.loads(probe.response) if isinstance(probe, _JsonProbe) else probe.response


def load_probes(path: Path | str) -> list[Probe]:
    """Read JSON Lines, or one JSON list. Raises InputError with the place and cause of every bad probe."""
    return _load(Path(path), any_json=False)


def load_judge_probes(path: Path) -> list[Probe]:
    """The same, but a response may be any JSON value, as a decider's answer may."""
    return _load(path, any_json=True)


def _load(path: Path, *, any_json: bool) -> list[Probe]:
    where, probes, problems = display_path(path), [], []
    for place, row in _rows(read_text(path, _MAX_FILE_BYTES), where):
        try:
            probes.append(_probe(row, any_json=any_json))
        except InputError as error:
            problems.append(f"{place}: {error}.")
    if problems:
        raise InputError(listing(problems))
    if not probes:
        raise InputError(f"{where} holds no probe. Write one a line, such as {_EXAMPLE}.")
    return probes


def _rows(text: str, where: str) -> Iterable[tuple[str, Any]]:
    if not re.match(r"\s*\[", text):
        return ((f"{where}:{line}", row) for line, row in json_lines(text.encode()))
    return ((f"{where}: item {place}", row) for place, row in enumerate(parse_json(text, where), 1))


def _probe(row: Any, *, any_json: bool) -> Probe:
    if isinstance(row, ValueError):
        raise InputError(str(row))
    if not isinstance(row, dict):
        raise InputError(f"a probe is an object such as {_EXAMPLE}, not {brief(row, 40)}")
    check_format({"format": row.pop("format", FORMAT)}, "the probe", FORMAT)
    if missing := [f'"{key}"' for key in _REQUIRED if key not in row]:
        raise InputError(f"the probe has no {' and no '.join(missing)}. A whole one is {_EXAMPLE}")
    response, reference, should_pass = map(row.pop, _REQUIRED)
    label = row.pop("label", None)
    kind = Probe
    if any_json and not isinstance(response, str):
        kind, response = _JsonProbe, json.dumps(response, ensure_ascii=False)
    return kind(response, reference, should_pass, "" if label is None else label, columns=row)
