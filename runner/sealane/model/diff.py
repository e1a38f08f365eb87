"""What changed between two reports of a lane."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from msgspec import UNSET
from msgspec.structs import astuple

from sealane.base import canonical
from sealane.model.report import SEVERITY, UNPINNED_FIELDS, Line, Outcome, Report, Row

# For each field that a report may leave out, what a row then holds.
_ABSENT = {field.name: field.default for field in msgspec.structs.fields(Row)}


@dataclass(frozen=True)
class FieldChange:
    """A value is UNSET on the side that lacks the field."""

    name: str
    before: Any
    after: Any


class StoredRow(NamedTuple):
    """A row that is read again when it is needed, since every case of a large report may have changed."""

    outcome: Outcome
    report: Report
    line: Line

    def read(self) -> Row:
        return self.report.row_at(self.line)


@dataclass(frozen=True, slots=True)
class CaseChange:
    """A case that was added, removed or changed. Only `before`, `after` and `fields` read the reports."""

    split: str
    id: str
    old: StoredRow | None
    new: StoredRow | None
    names: tuple[str, ...] = ()  # of the row's own fields that changed

    @property
    def before(self) -> Row | None:
        return self.old.read() if self.old else None

    @property
    def after(self) -> Row | None:
        return self.new.read() if self.new else None

    @property
    def kind(self) -> str:
        return "added" if self.old is None else "removed" if self.new is None else "changed"

    def as_added(self) -> "CaseChange":
        return CaseChange(self.split, self.id, None, self.new)

    @property
    def fields(self) -> list[FieldChange]:
        if not self.names:
            return []
        return list(_changes(_values(self.before, self.names), _values(self.after, self.names), ""))


def _values(row: Row | None, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(row, name)) is not _ABSENT.get(name, UNSET)}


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
    cases.sort(key=lambda change: -SEVERITY[change.new.outcome] if change.new else -1)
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
        was, now = before.decode(*old) if old else None, after.decode(*new) if new else None
        if was and now and (was.split, was.id) != (now.split, now.id):
            was, now = (was, None) if (was.split, was.id) < (now.split, now.id) else (None, now)
        names = _changed_names(was, now) if was and now else ()
        if (row := now or was) and (names or not (was and now)):
            yield CaseChange(
                row.split,
                row.id,
                StoredRow(was.outcome, before, old[0]) if old and was else None,
                StoredRow(now.outcome, after, new[0]) if new and now else None,
                names,
            )
        old, new = next(olds, None) if was else old, next(news, None) if now else new


def _changed_names(was: Row, now: Row) -> tuple[str, ...]:
    pairs = zip(Row.__struct_fields__, astuple(was), astuple(now), strict=True)
    return tuple([name for name, old, new in pairs if old is not new and _differ(old, new)])


def _differ(old: Any, new: Any) -> bool:
    """1, 1.0 and true are equal to Python and differ in a pin, so all but text is also compared as JSON."""
    return old != new or (type(old) is not str and canonical.dumps(old) != canonical.dumps(new))


def _changes(before: dict[str, Any], after: dict[str, Any], prefix: str) -> Iterator[FieldChange]:
    for key in before | after:
        old, new = before.get(key, UNSET), after.get(key, UNSET)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from _changes(old, new, f"{prefix}{key}.")
        elif _differ(old, new):
            yield FieldChange(prefix + key, old, new)


def pin_mode_hint(diff: Diff) -> str:
    """For a difference that lies only in fields which a lane may leave out of its pin, the key that does so."""
    if diff.header or not diff.cases or any(change.kind != "changed" for change in diff.cases):
        return ""
    changed = {name for change in diff.cases for name in change.names}
    for mode, left_out in UNPINNED_FIELDS.items():
        if changed and changed <= set(left_out):
            return (
                f"Only these differ: {', '.join(sorted(changed))}. "
                f'If they need not be pinned, set pin = "{mode}" under [contract].'
            )
    return ""
