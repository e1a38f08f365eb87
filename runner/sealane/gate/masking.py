"""What stored results may show, given that a case which once lay open may have been sealed since.

Without the key nobody can tell which cases a seal holds. So in a result from before a seal, every case that no
open split still has is withheld. That needs no record of the sealing, and so holds in any clone.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.model.batches import read_batches
from sealane.model.diff import CaseChange
from sealane.model.lane import Lane
from sealane.model.report import Report, Row
from sealane.model.runs import Run


@dataclass(frozen=True)
class Mask:
    """A lane that could not be read, given as None, may have sealed anything."""

    lane: Lane | None

    def covers(self, report: Report) -> bool:
        """Whether the report is from before a seal, so that some of its cases may be withheld."""
        then = report.header.sealed
        if self.lane is None or self._has_seal_beyond(then):
            return True
        return any(then[split] != self.lane.spec.splits[split].sealed for split in self.lane.sealed_splits)

    def hides(self, run: Run) -> bool:
        """A run that holds a withheld case is withheld whole, since any of its messages may quote that case."""
        if run.report:
            return self.covers(run.report) and not all(map(self._is_open, run.report.rows()))
        return self._has_seal_beyond([split for split, why in run.sidecar.not_run.items() if why == "sealed"])

    def rows(self, report: Report) -> Iterator[Row]:
        return filter(self._is_open, report.rows()) if self.covers(report) else report.rows()

    def changes(self, pinned: Report, changes: Iterable[CaseChange]) -> list[CaseChange]:
        """A new case that took the id of a withheld one shows as added."""
        if not self.covers(pinned):
            return list(changes)
        masked = (c if (was := c.before) and self._is_open(was) else c.as_added() for c in changes)
        return [change for change in masked if change.old or change.new]

    def _has_seal_beyond(self, known: Collection[str]) -> bool:
        if self.lane is None:
            return True
        folder = self.lane.workspace.holdout / self.lane.name
        # One that lane.toml no longer declares is still secret. A retired one is an open split.
        stored = {path.name.partition(".")[0] for path in folder.glob("*.seal.json")}
        return bool((stored - set(self.lane.open_splits)).union(self.lane.sealed_splits).difference(known))

    def _is_open(self, row: Row) -> bool:
        is_sealed = self.lane is None or row.split in self.lane.sealed_splits
        return not is_sealed and canonical.digest(row.input) in self._open_inputs

    @cached_property
    def _open_inputs(self) -> set[str]:
        assert self.lane
        try:
            paths = map(self.lane.split_path, self.lane.open_splits)
            return {canonical.digest(case.input) for path in paths for case in read_batches(path).cases()}
        except InputError:
            return set()
