"""A log of results as they arrive, so that a killed run can go on where it stopped."""

import contextlib
import fcntl
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from sealane import canonical
from sealane.data.documents import check_format
from sealane.data.lane import Lane
from sealane.data.replies import Failure
from sealane.errors import InputError
from sealane.files import shown

Loaded = dict[str, str | None]


class _Entry(msgspec.Struct, array_like=True):
    stage: str
    positions: list[int] | int  # one number stands for a run that starts there
    results: list[Any]
    failures: list[int]  # which results are the messages of failures
    loaded: Loaded  # without this, a resumed run would forget an import that breaks independence


class Journal:
    """With no descriptor it keeps nothing."""

    def __init__(self, descriptor: int | None = None, entries: list[_Entry] | None = None) -> None:
        self._descriptor = descriptor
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
                entry.results[index] = Failure(entry.results[index]["message"])
            where = entry.positions
            positions = range(where, where + len(entry.results)) if isinstance(where, int) else where
            known.update(zip(positions, entry.results, strict=True))
            loaded.update(entry.loaded)
        return known

    def log(self, stage: str, positions: list[int] | int, results: list[Any], loaded: Loaded) -> None:
        if self._descriptor is None:
            return
        failed = Failure in map(type, results)
        failures = (
            [index for index, result in enumerate(results) if type(result) is Failure] if failed else []
        )
        news = dict(list(loaded.items())[self._loaded_counts.get(stage, 0) :])
        self._loaded_counts[stage] = len(loaded)
        _append(self._descriptor, msgspec.json.encode(_Entry(stage, positions, results, failures, news)))


def journal_path(lane: Lane) -> Path:
    return lane.workspace.state / "journals" / f"{lane.name}.jsonl"


@contextlib.contextmanager
def open_journal(lane: Lane, fingerprint: dict[str, str], *, resume: bool) -> Iterator[Journal]:
    """`fingerprint` has a digest for each thing that must not change before a resume, by its name for people."""
    path = journal_path(lane)
    try:
        lane.workspace.make_state("journals").mkdir(exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
    except OSError as error:
        raise InputError(f"cannot write {shown(path)}: {error.strerror}.") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run of lane {lane.name} is in progress. Wait for it to end.") from None
        entries, length = _read(path, fingerprint) if resume else ([], 0)
        os.ftruncate(descriptor, length)
        if not length:
            _append(descriptor, canonical.dumps({"format": 1, "fingerprint": fingerprint}))
        yield Journal(descriptor, entries)
    finally:
        os.close(descriptor)


def _read(path: Path, fingerprint: dict[str, str]) -> tuple[list[_Entry], int]:
    """The whole entries, and the length that they take. A kill may have torn the last line."""
    lines = path.read_bytes().split(b"\n")[:-1]
    try:
        header = canonical.loads(lines[0])
    except (IndexError, ValueError):
        return [], 0
    check_format(header, shown(path))
    changed = [
        part for part, digest in fingerprint.items() if header.get("fingerprint", {}).get(part) != digest
    ]
    if changed:
        raise InputError(
            f"cannot resume: the {' and the '.join(changed)} changed since the run stopped. Run without --resume."
        )
    entries, length = [], len(lines[0]) + 1
    with contextlib.suppress(ValueError):
        for line in lines[1:]:
            entries.append(msgspec.json.decode(line, type=_Entry))
            length += len(line) + 1
    return entries, length


def _append(descriptor: int, line: bytes) -> None:
    rest = memoryview(line + b"\n")
    try:
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    except OSError as error:
        raise InputError(f"cannot write the run's journal under .sealane/: {error.strerror}.") from None


def discard_journal(lane: Lane) -> None:
    """Remove a finished run's journal, unless another run has since begun to use it."""
    with contextlib.suppress(OSError), journal_path(lane).open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        journal_path(lane).unlink()
