"""Explaining a diff: its changes in groups of like ones, and whether the change in outcomes could be chance."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from sealane.base.stats import paired_p_value
from sealane.base.text import plural
from sealane.model.diff import CaseChange, Diff, FieldChange
from sealane.model.report import SEVERITY
from sealane.render.case_text import differing_parts
from sealane.render.text_diff import edit_key

# A change has the first kind that fits it. page.css has a filter for each.
ChangeKind: TypeAlias = Literal["edited", "outcome", "answer", "served", "added", "removed", "other"]
KIND_NAMES: dict[ChangeKind, str] = {
    "edited": "input or gold edited",
    "outcome": "new outcome",
    "answer": "new answer",
    "served": "new served text",
    "added": "added",
    "removed": "removed",
    "other": "other fields",
}
_FIELDS: dict[ChangeKind, set[str]] = {
    "edited": {"input", "gold", "decline", "expect", "quarantine"},
    "outcome": {"outcome"},
    "answer": {"answer", "status", "reason"},
    "served": {"served"},
}


@dataclass(frozen=True)
class PairedTest:
    """McNemar's exact test, on the cases that both reports put with the same input and gold."""

    gained: int  # correct now, and not in the pin
    lost: int

    @property
    def p_value(self) -> float:
        """Two-sided."""
        return paired_p_value(self.gained, self.lost)

    @property
    def sentence(self) -> str:
        lead = "Of the cases with the same input and gold,"
        if not self.gained + self.lost:
            return f"{lead} none moved to or from correct."
        p = self.p_value
        direction = "better" if self.gained > self.lost else "worse"
        reading = f"{direction} than chance explains" if p < 0.05 else "which chance could explain"
        shown = "< 0.0001" if p < 0.0001 else f"= {p:.3g}"
        return (
            f"{lead} {self.gained:,} became correct and {self.lost:,} stopped being correct. "
            f"Paired exact test (McNemar, two-sided): p {shown}, {reading}."
        )


@dataclass(slots=True)
class Group:
    """Cases that changed in the same way. The first stands for them all."""

    kind: ChangeKind
    severity: int  # of the outcome now
    cases: list[CaseChange] = field(default_factory=list)


class Changes:
    """A diff's cases, counted and grouped in one pass."""

    def __init__(self, diff: Diff) -> None:
        self.total = len(diff.cases)
        self.kinds = Counter[ChangeKind]()
        self._moves = Counter[tuple[bool, bool, bool]]()  # whether it was edited, was correct and is correct
        # By shape, which is the outcomes and the fields that changed, and then by the edit to those fields.
        self._shapes: dict[Hashable, dict[int, Group]] = defaultdict(dict)
        for change in diff.cases:
            self._add(change)

    def _add(self, change: CaseChange) -> None:
        old, new = (row and row.outcome for row in (change.old, change.new))
        names = change.names
        kind: ChangeKind = "added" if not old else "removed" if not new else "other"
        kind = next((name for name, own in _FIELDS.items() if not own.isdisjoint(names)), kind)
        self.kinds[kind] += 1
        if old and new:
            self._moves[kind == "edited", old == "correct", new == "correct"] += 1
        # Each added or removed case is news of its own.
        edit = hash(tuple(map(_edit, change.fields))) if names else self.kinds[kind]
        group = Group(kind, SEVERITY[new] if new else 0)
        self._shapes[old, new, names].setdefault(edit, group).cases.append(change)

    def groups(self, most: int) -> list[Group]:
        """Failures first, then rare changes. Every shape has a group before any has two, so none crowds out another."""
        ranked = []
        for edits in self._shapes.values():
            size = sum(len(group.cases) for group in edits.values())
            for turn, group in enumerate(sorted(edits.values(), key=lambda group: len(group.cases))[:most]):
                ranked.append((turn, (-group.severity, size, get_args(ChangeKind).index(group.kind)), group))
        chosen = sorted(ranked, key=lambda item: item[:2])[:most]
        return [group for *_, group in sorted(chosen, key=lambda item: item[1])]

    @property
    def counts(self) -> list[tuple[ChangeKind, str, int]]:
        """Each kind that occurs, with its name for people."""
        return [(kind, name, self.kinds[kind]) for kind, name in KIND_NAMES.items() if self.kinds[kind]]

    @property
    def paired_test(self) -> PairedTest:
        return PairedTest(self._moves[False, False, True], self._moves[False, True, False])

    @property
    def sentence(self) -> str:
        kinds = ", ".join(f"{count:,} {name}" for _, name, count in self.counts)
        edited = [
            f"{plural(count, 'case')} {verb} correct after an edit to input or gold."
            for verb, count in (
                ("stopped being", self._moves[True, True, False]),
                ("became", self._moves[True, False, True]),
            )
            if count
        ]
        return " ".join(
            [f"{plural(self.total, 'case')} changed: {kinds}.", *edited, self.paired_test.sentence]
        )


def _edit(change: FieldChange) -> Hashable:
    if isinstance(change.before, str) and isinstance(change.after, str):
        return change.name, edit_key(change.before, change.after)
    return change.name, differing_parts(change)


def shown_fields(change: CaseChange) -> list[FieldChange]:
    """All but the outcome, which is shown apart. What a user would see goes first, and the trace last."""
    fields = (each for each in change.fields if each.name != "outcome")
    return sorted(
        fields,
        key=lambda each: (not each.name.startswith(("answer", "served")), each.name.startswith("trace")),
    )
