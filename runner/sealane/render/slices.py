"""A report's counts by split, tag and decline reason, and its confusion matrix."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET

from sealane.compare.table import make_comparator
from sealane.model.report import Counts, Row
from sealane.render.case_text import json_text, text_or_json

MOST_LABELS = 24
DECLINE, ERROR, OTHER = "(decline)", "(error)", "(other)"
Slice = tuple[str, Counts]
Tally = Counter[tuple[str, str, str]]  # by gold, reply and outcome


class Slices:
    """Counts by tag, by the decider's reason for declining, and by gold and reply, from one pass over the rows."""

    def __init__(self, rows: Iterable[Row], contract: dict[str, Any]) -> None:
        tags: defaultdict[str, Counts] = defaultdict(Counts)
        reasons: defaultdict[str, Counts] = defaultdict(Counts)
        # A matrix needs a contract that closes the vocabulary of answers.
        label = _labeller(contract) if contract.get("answers") else None
        tally = Tally()
        self.has_confidences = False
        for row in rows:
            self.has_confidences |= row.confidence is not None
            for tag in set(row.tags or ()):
                tags[tag].add((row,))
            if is_decline(row):
                reasons[row.reason or "(no reason)"].add((row,))
            if label and row.outcome != "quarantined":
                tally[label(row.gold), label(row.answer) if row.status else ERROR, row.outcome] += 1
        self.tags, self.reasons = _worst_first(tags), _worst_first(reasons)
        self.confusion = _confusion(list(map(label, contract["answers"])), tally) if label else None


def is_decline(row: Row) -> bool:
    return row.answer is UNSET and row.status is not None


def _worst_first(groups: dict[str, Counts]) -> list[Slice]:
    """Cutting the list short then hides no failure before a success."""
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

    @property
    def mistakes(self) -> list[tuple[str, str, Cell]]:
        """The gold and reply of each cell that is not all correct, the fullest first."""
        cells = [
            (gold, reply, cell)
            for gold, own in self.rows
            for reply, cell in zip(self.columns, own, strict=True)
            if cell.count and cell.outcome != "correct"
        ]
        return sorted(cells, key=lambda item: (item[2].outcome != "wrong", -item[2].of_outcome))


def _confusion(answers: list[str], tally: Tally) -> Confusion:
    labels = list(dict.fromkeys(answers))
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


def _most_confused(labels: list[str], tally: Tally) -> list[str]:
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
