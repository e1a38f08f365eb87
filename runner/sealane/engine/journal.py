"""A log of results as they arrive, so that a killed run can go on where it stopped."""

import contextlib
import fcntl
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from sealane.base.documents import check_format
from sealane.base.errors import InputError
from sealane.base.files import display_path, read_bytes
from sealane.base.jsonl import AppendLog, logged_rows, stored_header
from sealane.model.lane import Lane
from sealane.model.replies import Failure
from sealane.source.footprint import Observer
from sealane.source.snapshot import LaneCode, changed_names
from sealane.source.states import FileStates, changed_files
from sealane.workers.launch import Loaded


class _Entry(msgspec.Struct, array_like=True):
    stage: str
    positions: list[int] | int  # one number stands for a run that starts there
    results: list[Any]
    failures: list[int]  # which results are failures
    loaded: Loaded  # without this, a resumed run would forget an import that breaks independence
    states: dict[str, str | None] = {}  # of the files that the run has used since the entry before


class Journal:
    """An append-only log of results, for `--resume`. Without a file it keeps nothing."""

    def __init__(
        self,
        file: AppendLog | None = None,
        entries: list[_Entry] | None = None,
        states: FileStates | None = None,
    ) -> None:
        self._file, self._states = file, states
        self._earlier: dict[str, list[_Entry]] = defaultdict(list)
        self._loaded_counts: dict[str, int] = {}
        self.resumed = sum(len(entry.results) for entry in entries or ())
        for entry in entries or ():
            self._earlier[entry.stage].append(entry)

    def recall(self, stage: str, loaded: Loaded) -> dict[int, Any]:
        """The results that an earlier run logged, by position. What its workers loaded is added to `loaded`."""
        known: dict[int, Any] = {}
        for entry in self._earlier.pop(stage, ()):
            for index in entry.failures:
                entry.results[index] = msgspec.convert(entry.results[index], Failure)
            where = entry.positions
            positions = range(where, where + len(entry.results)) if isinstance(where, int) else where
            known.update(zip(positions, entry.results, strict=True))
            loaded.update(entry.loaded)
        return known

    def log(self, stage: str, positions: list[int] | int, results: list[Any], loaded: Loaded) -> None:
        if self._file is None or self._states is None:
            return
        failed = Failure in map(type, results)
        failures = (
            [index for index, result in enumerate(results) if type(result) is Failure] if failed else []
        )
        news = dict(list(loaded.items())[self._loaded_counts.get(stage, 0) :])
        self._loaded_counts[stage] = len(loaded)
        self._file.append(_Entry(stage, positions, results, failures, news, self._states.news(news.items())))


def journal_path(lane: Lane) -> Path:
    return lane.workspace.state / "journals" / f"{lane.name}.jsonl"


@contextlib.contextmanager
def open_journal(lane: Lane, fingerprint: dict[str, str], *, resume: bool) -> Iterator[Journal]:
    """`fingerprint` has a digest for each thing that must not change before a resume, by its name for people."""
    lane.workspace.make_state()
    with contextlib.closing(AppendLog(journal_path(lane))) as file:
        if not file.claim():
            raise InputError(f"another run of lane {lane.name} is in progress. Wait for it to end.")
        entries = _read(file.path, fingerprint) if resume else None
        if entries is None:
            file.clear()
            file.append({"format": 1, "fingerprint": fingerprint})
        with Observer(LaneCode(lane), other_lanes=False) as observer:
            yield Journal(file, entries, FileStates(observer))


def _read(path: Path, fingerprint: dict[str, str]) -> list[_Entry] | None:
    """None when the file holds no journal."""
    data = read_bytes(path)
    try:
        header = stored_header(data, display_path(path))
    except InputError:
        return None
    check_format(header, display_path(path))
    entries = list(logged_rows(data, _Entry))
    changed = changed_names(header.get("fingerprint", {}), fingerprint)
    if not changed:
        changed = [
            f"file {display_path(path)}" for path in changed_files(entry.states for entry in entries)[:3]
        ]
    if changed:
        raise InputError(
            f"cannot resume: the {' and the '.join(changed)} changed since the run stopped. Run without --resume."
        )
    return entries


def discard_journal(lane: Lane) -> None:
    """Remove a finished run's journal, unless another run has since begun to use it."""
    with contextlib.suppress(OSError), journal_path(lane).open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        journal_path(lane).unlink()
