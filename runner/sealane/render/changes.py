"""Explaining a diff: which words changed, and whether the change in outcomes could be chance."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, TypeAlias

from sealane.base.stats import binomial_cdf
from sealane.base.text import plural
from sealane.model.diff import CaseChange, Diff, FieldChange
from sealane.render.case_text import shared_start

_WORDS = re.compile(r"\w+|\s+|[^\w\s]")
# Matching is quadratic or worse, so a longer change shows as one removal and one insertion.
_MOST_MATCHED_WORDS = 600
_CONTEXT = 160
_MOST_CHARACTERS = 2000
Piece: TypeAlias = tuple[Literal["same", "del", "ins"], str]


def word_diff(before: str, after: str) -> list[Piece]:
    """Long stretches lose their middle, so that the changes stay in view."""
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    pieces: list[Piece] = [
        ("same", "".join(old[:start])),
        *_matched(old[start : len(old) - end], new[start : len(new) - end]),
        ("same", "".join(old[len(old) - end :])),
    ]
    return [
        (kind, _without_middle(text, _CONTEXT if kind == "same" else _MOST_CHARACTERS))
        for kind, text in pieces
        if text
    ]


def by_importance(cases: list[CaseChange]) -> list[CaseChange]:
    """Failures, then cases whose outcome moved, then those where a user would see another reply."""

    def rank(change: CaseChange) -> tuple[bool, bool, bool]:
        old, new = change.before, change.after
        return (
            not (new and new.outcome in ("wrong", "error")),
            bool(old and new and old.outcome == new.outcome),
            bool(old and new and (old.answer, old.served) == (new.answer, new.served)),
        )

    return sorted(cases, key=rank)


def shown_fields(change: CaseChange) -> list[FieldChange]:
    """All but the outcome, which is shown apart. What a user would see goes first, and the trace last."""
    fields = (field for field in change.fields if field.name != "outcome")
    return sorted(
        fields,
        key=lambda field: (not field.name.startswith(("answer", "served")), field.name.startswith("trace")),
    )


def _matched(old: list[str], new: list[str]) -> list[Piece]:
    if max(len(old), len(new)) > _MOST_MATCHED_WORDS:
        return [("del", "".join(old)), ("ins", "".join(new))]
    pieces: list[Piece] = []
    for tag, a, b, c, d in SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes():
        removed, added = "".join(old[a:b]), "".join(new[c:d])
        pieces += [("same", removed)] if tag == "equal" else [("del", removed), ("ins", added)]
    return pieces


def _without_middle(text: str, keep: int) -> str:
    return text if len(text) <= 2 * keep + 20 else f"{text[:keep]} […] {text[-keep:]}"


@dataclass(frozen=True)
class PairedTest:
    """McNemar's exact test, on the cases that both reports put with the same input and gold."""

    gained: int  # correct now, and not in the pin
    lost: int

    @property
    def p_value(self) -> float:
        """Two-sided."""
        moved = self.gained + self.lost
        return min(1.0, 2 * binomial_cdf(min(self.gained, self.lost), moved, 0.5)) if moved else 1.0

    @property
    def sentence(self) -> str:
        if not self.gained + self.lost:
            return "No case that both reports share became correct or stopped being correct."
        p = self.p_value
        direction = "better" if self.gained > self.lost else "worse"
        reading = f"{direction} than chance explains" if p < 0.05 else "which chance could explain"
        shown = "< 0.0001" if p < 0.0001 else f"= {p:.3g}"
        return (
            f"{plural(self.gained, 'case')} became correct and {self.lost:,} stopped being correct. "
            f"Paired exact test (McNemar, two-sided): p {shown}, {reading}."
        )


def paired_test(diff: Diff) -> PairedTest:
    moves = [
        (change.before.outcome == "correct", change.after.outcome == "correct")
        for change in diff.cases
        if change.before
        and change.after
        and change.before.outcome != change.after.outcome
        and _is_same_question(change)
    ]
    return PairedTest(moves.count((False, True)), moves.count((True, False)))


def _is_same_question(change: CaseChange) -> bool:
    asked = ("input", "gold", "decline", "expect", "quarantine")
    return not any(field.name.partition(".")[0] in asked for field in change.fields)
