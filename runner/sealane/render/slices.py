"""A report's counts by split, tag and decline reason, and its confusion matrix."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET

from sealane.compare.table import make_comparator
from sealane.model.report import Counts, Row
from sealane.render.case_text import json_text, text_or_json

MOST_LABELS = 24
DECLINE, ERROR, OTHER = "(decline)", "(error)", "(other)"
Slice = tuple[str, Counts]


def by_tag(rows: Iterable[Row]) -> list[Slice]:
    return _sliced(rows, lambda row: set(row.tags or ()))


def by_reason(rows: Iterable[Row]) -> list[Slice]:
    """The decider's declines, by the reason that it gave."""
    return _sliced(rows, lambda row: [row.reason or "(no reason)"] if is_decline(row) else ())


def is_decline(row: Row) -> bool:
    return row.answer is UNSET and row.status is not None


def _sliced(rows: Iterable[Row], names: Callable[[Row], Iterable[str]]) -> list[Slice]:
    """The worst first, so that cutting the list short hides no failure before a success."""
    groups: defaultdict[str, Counts] = defaultdict(Counts)
    for row in rows:
        for name in names(row):
            groups[name].add((row,))
    return sorted(
        groups.items(),
        key=lambda item: (-item[1].wrong, -item[1].error, -item[1].declined, -item[1].n, item[0]),
    )


@dataclass(frozen=True)
class Cell:
    count: int
    outcome: str  # the worst in the cell, since a right answer can still fail the lane's check
    of_outcome: int


@dataclass(frozen=True)
class Confusion:
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]
    merged: int  # how many labels are gathered under OTHER


def confusion(rows: Sequence[Row], contract: dict[str, Any]) -> Confusion | None:
    """Gold against reply. None unless the contract closes the vocabulary of answers."""
    if not contract.get("answers"):
        return None
    label = _labeller(contract)
    tally = Counter[tuple[str, str, str]](
        (label(row.gold), label(row.answer) if row.status else ERROR, row.outcome)
        for row in rows
        if row.outcome != "quarantined"
    )
    labels = list(dict.fromkeys(map(label, contract["answers"])))
    kept = _most_confused(labels, tally)
    cells: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (gold, reply, outcome), count in tally.items():
        gold, reply = (name if name in (*kept, DECLINE, ERROR) else OTHER for name in (gold, reply))
        cells[gold, reply][outcome] += count
    golds = kept + [name for name in (OTHER, DECLINE) if any(name == gold for gold, _ in cells)]
    replies = kept + [name for name in (OTHER, DECLINE, ERROR) if any(name == reply for _, reply in cells)]
    table = [(gold, [_cell(cells[gold, reply]) for reply in replies]) for gold in golds]
    return Confusion(replies, table, len(labels) - len(kept))


def _labeller(contract: dict[str, Any]) -> Callable[[Any], str]:
    """Values that the comparator holds equal, such as "Yes" and "yes" under `text`, share a label."""
    key = make_comparator(contract.get("compare")).key
    answers = contract["answers"]
    spellings = {*map(text_or_json, answers), DECLINE, ERROR, OTHER}
    spell = text_or_json if len(spellings) == len(answers) + 3 else json_text
    known = {key(answer): spell(answer) for answer in answers}
    return lambda value: DECLINE if value is UNSET else known.get(key(value), OTHER)


def _most_confused(labels: list[str], tally: Counter[tuple[str, str, str]]) -> list[str]:
    wrong, seen = Counter[str](), Counter[str]()
    for (gold, reply, outcome), count in tally.items():
        for name in (gold, reply):
            seen[name] += count
            wrong[name] += count * (outcome == "wrong")
    chosen = set(sorted(labels, key=lambda name: (-wrong[name], -seen[name]))[:MOST_LABELS])
    return [name for name in labels if name in chosen]


def _cell(outcomes: Counter[str]) -> Cell:
    worst = next((name for name in ("wrong", "error", "declined", "correct") if outcomes[name]), "")
    return Cell(outcomes.total(), worst, outcomes[worst])
