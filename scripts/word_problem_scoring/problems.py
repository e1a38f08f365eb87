"""The rows of a public file, and the verdict on an answer to one of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from scripts.word_problem_scoring.labels import Label, Span, gold_span
from sealane.base.canonical import loads
from sealane.base.errors import InputError
from sealane.base.files import display_path, read_text

Outcome: TypeAlias = Literal["right", "wrong", "unchecked", "declined", "error"]

# The gold of these sets is the asked quantity itself, so their rows need no label.
_GOLD_IS_ASKED = ("chal-", "gsm8k-")


class _Row(msgspec.Struct):
    id: str
    text: str
    answers: list[str]


@dataclass(frozen=True)
class Problem:
    id: str
    text: str
    unread: bool
    gold: tuple[Span, ...]
    expected: tuple[tuple[Span, ...], ...] | None  # the answers that pass; None when the row has no label
    note: str = ""

    def judge(self, answer: Sequence[Fraction]) -> Outcome:
        if self.expected is None:
            listed = all(any(span.holds(value) for span in self.gold) for value in answer)
            return "unchecked" if answer and listed else "wrong"
        for spans in self.expected:
            if len(spans) == len(answer) and all(map(Span.holds, spans, answer)):
                return "right"
        return "wrong"

    def expectation(self) -> str:
        if self.expected is None:
            return f"no label; the gold lists {_listed(self.gold)}"
        passing = " or ".join(map(_listed, self.expected)) or "a decline"
        return f"{passing} ({self.note})" if self.note else passing


def load_problems(path: Path, labels: Mapping[str, Label]) -> list[Problem]:
    problems: dict[str, Problem] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        where = f"{display_path(path)}:{number}"
        try:
            row = msgspec.convert(loads(line), _Row)
            gold = tuple(gold_span(written.strip()) for written in row.answers)
        except (ValueError, msgspec.ValidationError) as error:
            raise InputError(
                f'{where}: {error}. Each line must be like {{"id": "p1", "text": "...", "answers": ["4.5"]}}.'
            ) from None
        if row.id in problems:
            raise InputError(f"{where}: the id {row.id!r} appears twice. Give each row its own.")
        expected, note = None, ""
        if label := labels.get(row.id):
            expected, note = label.expected(gold), label.note
        elif row.id.startswith(_GOLD_IS_ASKED):
            expected = (gold,)
        problems[row.id] = Problem(row.id, row.text, len(problems) % 3 == 2, gold, expected, note)
    if not problems:
        raise InputError(f"{display_path(path)} has no rows.")
    return list(problems.values())


def _listed(spans: Sequence[Span]) -> str:
    return f"[{', '.join(map(str, spans))}]"
