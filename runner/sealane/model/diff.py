"""What changed between two reports of a lane."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.model.report import SEVERITY, UNPINNED_FIELDS, Line, Report, Row


@dataclass(frozen=True)
class FieldChange:
    """A value is UNSET on the side that lacks the field."""

    name: str
    before: Any
    after: Any


class _Stored(NamedTuple):
    report: Report
    line: Line


def _read(row: Row | _Stored | None) -> Row | None:
    return row.report.row_at(row.line) if isinstance(row, _Stored) else row


@dataclass(frozen=True, slots=True)
class CaseChange:
    """Its rows are read when they are asked for, since every case of a large report may have changed."""

    split: str
    id: str
    _old: Row | _Stored | None
    _new: Row | _Stored | None

    @property
    def before(self) -> Row | None:
        return _read(self._old)

    @property
    def after(self) -> Row | None:
        return _read(self._new)

    @property
    def kind(self) -> str:
        return "added" if self._old is None else "removed" if self._new is None else "changed"

    def as_added(self) -> "CaseChange":
        return CaseChange(self.split, self.id, None, self._new)

    @property
    def fields(self) -> list[FieldChange]:
        if self.kind != "changed":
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
    if before.sha256 == after.sha256:
        return Diff([], [])
    cases = [change for change in _case_changes(before, after) if change.split not in skip]
    cases.sort(key=lambda change: -SEVERITY[row.outcome] if (row := change.after) else -1)
    header = _changes(msgspec.to_builtins(before.header), msgspec.to_builtins(after.header), "")
    return Diff(list(header), cases)


def _case_changes(before: Report, after: Report) -> Iterator[CaseChange]:
    """Both are in order of split and id, so one pass through each pairs their rows."""
    olds, news = before.lines(), after.lines()
    old, new = next(olds, None), next(news, None)
    while old or new:
        if old and new and old[1] == new[1]:
            old, new = next(olds, None), next(news, None)
            continue
        was, now = before.row_at(old[0]) if old else None, after.row_at(new[0]) if new else None
        if old and was and (not now or (was.split, was.id) < (now.split, now.id)):
            yield CaseChange(was.split, was.id, _Stored(before, old[0]), None)
            old = next(olds, None)
            continue
        assert new
        assert now
        paired = (
            _Stored(before, old[0]) if old and was and (was.split, was.id) == (now.split, now.id) else None
        )
        # Bytes are compared because 1, 1.0 and true are equal to Python and differ in a pin.
        if not paired or msgspec.json.encode(was) != msgspec.json.encode(now):
            yield CaseChange(now.split, now.id, paired, _Stored(after, new[0]))
        old, new = next(olds, None) if paired else old, next(news, None)


def _changes(before: dict[str, Any], after: dict[str, Any], prefix: str) -> Iterator[FieldChange]:
    for key in dict.fromkeys([*before, *after]):
        old, new = before.get(key, UNSET), after.get(key, UNSET)
        if type(old) is type(new) is str:  # Most values are text, which need not be encoded to be compared.
            if old != new:
                yield FieldChange(prefix + key, old, new)
        elif isinstance(old, dict) and isinstance(new, dict):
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
