"""A fingerprint of the code and data that serve a lane. Config and installed packages are no part of it."""

import contextlib
import tempfile
from collections.abc import Iterable
from pathlib import Path

import msgspec

from sealane import canonical
from sealane.data.data_files import data_digests, file_digest
from sealane.data.documents import Closed
from sealane.data.lane import Lane
from sealane.source.lane_code import LaneCode, source_digests


class Fingerprint(Closed, frozen=True):
    entry: str  # a digest of which function, command or service the lane names
    files: dict[str, str]

    def changes_since(self, earlier: "Fingerprint") -> list[str]:
        names = sorted({name for name, _ in self.files.items() ^ earlier.files.items()})
        return ["the decider that lane.toml names"] * (self.entry != earlier.entry) + names


class ServingFiles:
    """The files as they were when this was made, and a cheap way to tell that they have not been touched since."""

    def __init__(self, lane: Lane) -> None:
        self._lane, root, table = lane, lane.workspace.root, lane.spec.decider
        self._reach = LaneCode(lane).decider
        self._paths = {root / name for name in source_digests(self._reach)}
        self._paths |= {module.path for module in self._reach.own_modules} if self._reach else set()
        recorded = table.recorded if isinstance(table.recorded, str | None) else table.recorded.path
        outputs = {recorded: lane.folder / recorded} if recorded else {}
        self._paths.update(outputs.values())
        # Stamps come first, so that an edit made while the files are being read shows as a later one.
        self._stamps = self._current_stamps()
        entry = canonical.digest([table.kind, msgspec.to_builtins(getattr(table, table.kind))])
        digests = {name: file_digest(path) for name, path in outputs.items() if path.is_file()}
        self.fingerprint = Fingerprint(entry, source_digests(self._reach) | data_digests(lane) | digests)
        self._accepted: set[str] = set()
        self._covered = {path.resolve() for path in self._stamps}

    @property
    def untouched(self) -> bool:
        return self._stamps == self._current_stamps()

    def _current_stamps(self) -> dict[Path, tuple[int, ...]]:
        data: list[Path] = []
        for pattern in self._lane.spec.contract.data or ():
            # `data_digests` explains a pattern that cannot be used.
            with contextlib.suppress(ValueError, NotImplementedError, IndexError, AttributeError, OSError):
                for path in self._lane.workspace.root.glob(pattern):
                    data += [path, *path.rglob("*")]
        return stamps([*self._paths, *(path for path in data if "__pycache__" not in path.parts)])

    def strangers(self, loaded: set[str]) -> list[str]:
        """Of the files of code that a worker loaded, the user's own that the fingerprint does not cover."""
        found = set(filter(self._is_stranger, loaded - self._accepted))
        self._accepted = self._accepted | (loaded - found)
        return sorted(found)

    def _is_stranger(self, name: str) -> bool:
        root = self._lane.workspace.root
        path = (root / name).resolve()
        if path in self._covered or self._reach is None:
            return False
        # Libraries generate modules, with names of no file or in the temporary folder.
        is_temporary = path.is_relative_to(Path(tempfile.gettempdir()).resolve()) and not path.is_relative_to(
            root
        )
        is_generated = is_temporary or not path.is_file()
        return not is_generated and self._reach.is_own(self._reach.finder.at(path))


def stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, ...]]:
    """The change time cannot be set back, so an edit shows here even after it has been undone."""
    found: dict[Path, tuple[int, ...]] = {}
    for path in paths:
        with contextlib.suppress(OSError):
            if path.is_file():
                status = path.stat()
                found[path] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return found
