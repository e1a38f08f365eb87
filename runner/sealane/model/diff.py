"""What changed between two reports of a lane."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.model.report import SEVERITY, UNPINNED_FIELDS, Report, Row


@dataclass(frozen=True)
class FieldChange:
    """A value is UNSET on the side that lacks the field."""

    name: str
    before: Any
    after: Any


@dataclass(frozen=True)
class CaseChange:
    split: str
    id: str
    before: Row | None
    after: Row | None

    @property
    def kind(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def fields(self) -> list[FieldChange]:
        if self.before is None or self.after is None:
            return []
        return list(_changes(msgspec.to_builtins(self.before), msgspec.to_builtins(self.after), ""))


@dataclass(frozen=True)
class Diff:
    header: list[FieldChange]
    cases: list[CaseChange]  # the worst outcomes first

    def __bool__(self) -> bool:
        return bool(self.header or self.cases)


def diff_reports(before: Report, after: Report, skip: Collection[str] = ()) -> Diff:
    """`skip` names the splits that `after` did not run."""
    if before.data == after.data:
        return Diff([], [])
    old = {(row.split, row.id): row for row in before.rows() if row.split not in skip}
    cases = []
    for row in after.rows():
        was = old.pop((row.split, row.id), None)
        # Bytes are compared because 1, 1.0 and true are equal to Python and differ in a pin.
        if msgspec.json.encode(was) != msgspec.json.encode(row):
            cases.append(CaseChange(row.split, row.id, was, row))
    cases += [CaseChange(row.split, row.id, row, None) for row in old.values()]
    cases.sort(key=lambda change: -SEVERITY[change.after.outcome] if change.after else -1)
    header = _changes(msgspec.to_builtins(before.header), msgspec.to_builtins(after.header), "")
    return Diff(list(header), cases)


def _changes(before: dict[str, Any], after: dict[str, Any], prefix: str) -> Iterator[FieldChange]:
    for key in dict.fromkeys([*before, *after]):
        old, new = before.get(key, UNSET), after.get(key, UNSET)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from _changes(old, new, f"{prefix}{key}.")
        elif old is UNSET or new is UNSET or canonical.dumps(old) != canonical.dumps(new):
            yield FieldChange(prefix + key, old, new)


def pin_mode_hint(diff: Diff) -> str:
    """For a difference that lies only in fields which a lane may leave out of its pin, the key that does so."""
    if diff.header or not diff.cases or any(change.kind != "changed" for change in diff.cases):
        return ""
    changed = {field.name.partition(".")[0] for change in diff.cases for field in change.fields}
    for mode, left_out in UNPINNED_FIELDS.items():
        if changed and changed <= set(left_out):
            return (
                f"Only these differ: {', '.join(sorted(changed))}. "
                f'If they need not be pinned, set pin = "{mode}" under [contract].'
            )
    return ""
