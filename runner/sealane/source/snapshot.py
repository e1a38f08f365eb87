"""What a lane's results depend on. Stored runs, receipts, envelopes and clusters each use some of its parts.

Receipts and envelopes store these digests, so the bytes of a part must never change.
"""

import contextlib
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

from sealane.base.errors import InputError
from sealane.compare.table import comparator_of
from sealane.model.lane import Lane
from sealane.source.closure import ImportClosure
from sealane.source.digests import (
    data_digests,
    data_files,
    file_digest,
    installed_packages,
    package_versions,
    source_files,
    with_requirements,
)
from sealane.source.environment import Environments
from sealane.source.modules import Finder, Module
from sealane.source.packages import versions_of
from sealane.source.uses import Uses
from sealane.workers.interpreters import Side, function_folders, functions_side, import_folders

Part: TypeAlias = Literal["decider", "readers", "oracle", "functions", "data", "outputs", "packages"]
SERVING: tuple[Part, ...] = ("decider", "data", "outputs")
EVERYTHING: tuple[Part, ...] = (*SERVING, "readers", "oracle", "functions", "packages")
Stamps: TypeAlias = dict[Path, tuple[int, ...]]


class LaneCode:
    """The import closure of each part of a lane. `decider` and `oracle` are None where there is no code to see."""

    def __init__(self, lane: Lane) -> None:
        self.lane, self._root = lane, lane.workspace.root
        self.environments = Environments(lane)
        self._digests: dict[tuple[Path, tuple[int, ...] | None], str] = {}

    def digest(self, path: Path) -> str:
        """That of a source file, which is read again only once it has been touched."""
        key = (path, stamps([path]).get(path))
        if key not in self._digests:
            self._digests[key] = file_digest(path)
        return self._digests[key]

    def _finder(self, side: Side, *folders: Path) -> Finder:
        return Finder([*folders, *import_folders(self.lane, side)], self.environments.of(side))

    @cached_property
    def _serving(self) -> Finder:
        return self._finder("decider", self._root)

    @cached_property
    def decider(self) -> ImportClosure | None:
        target = self.lane.spec.decider.target
        return ImportClosure(self._serving, self._root, target) if target else None

    @cached_property
    def readers(self) -> list[ImportClosure]:
        table = self.lane.spec.readers
        return [
            ImportClosure(self._serving, self._root, target) for target in (table.python if table else ())
        ]

    @cached_property
    def oracle(self) -> ImportClosure | None:
        if not (target := self.lane.spec.oracle.target):
            return None
        return ImportClosure(self._finder("oracle", self._root, self.lane.folder), self._root, target)

    @cached_property
    def functions(self) -> list[ImportClosure]:
        """The lane's own guards, check and comparator."""
        spec = self.lane.spec
        targets = [
            spec.contract.check,
            comparator_of(self.lane).user_function,
            *(g.python for g in spec.guards),
        ]
        modules = sorted({target.partition(":")[0] for target in targets if target})
        if not modules:
            return []
        finder = Finder(function_folders(self.lane), self.environments.of(functions_side(self.lane)))
        return [ImportClosure(finder, self._root, module) for module in modules]

    def closures(self, *parts: Part) -> list[ImportClosure]:
        found = (
            getattr(self, part) for part in parts if part in ("decider", "readers", "oracle", "functions")
        )
        return [closure for one in found if one for closure in (one if isinstance(one, list) else [one])]


class Snapshot:
    """Digests of the named parts of a lane as they are now, and ways to tell later that they have changed."""

    def __init__(
        self,
        lane: Lane,
        parts: tuple[Part, ...] = EVERYTHING,
        code: LaneCode | None = None,
        *,
        is_unwanted: Callable[[Path], bool] | None = None,
    ) -> None:
        self.lane, self.parts, self.code = lane, parts, code or LaneCode(lane)
        self._root = lane.workspace.root
        self._is_unwanted = is_unwanted
        self._sources = {
            part: [source_files(one, is_unwanted) for one in self.code.closures(part)] for part in parts
        }
        # Stamps come first, so that an edit made while the files are being read shows as a later one.
        self._stamps = self._current_stamps()
        self._digests = {part: self._read(part) for part in parts}
        self._covered: set[str] = set()

    def _read(self, part: Part) -> list[dict[str, str]]:
        lane = self.lane
        if part == "data":
            return [data_digests(lane)]
        if part == "outputs":
            name = lane.outputs_name
            return [
                {name: file_digest(lane.folder / name)} if name and (lane.folder / name).is_file() else {}
            ]
        if part == "packages":
            # The rest of sealane neither decides nor judges, so it may be upgraded without costing a look.
            ours = comparator_of(lane).own_sources()
            if "sealane" in self.packages:
                ours.append(Path(__file__).parents[1] / "verified.py")
            versions = with_requirements(package_versions(self.packages))
            return [
                versions,
                {path.name: file_digest(path) for path in ours},
                *filter(None, [self._foreign()]),
            ]
        return [
            {name: self.code.digest(path) for name, path in files.items()} for files in self._sources[part]
        ]

    def groups(self, part: Part) -> list[dict[str, str]]:
        """The part's digests by name: a group for each of its targets, or for packages theirs and then ours."""
        return self._digests[part]

    def files(self, *parts: Part) -> dict[str, str]:
        """A digest of each file of these parts, by a name that is the same on every machine."""
        return {
            name: digest for part in parts for group in self._digests[part] for name, digest in group.items()
        }

    def was_touched(self) -> bool:
        """A cheap test, which also shows an edit that was undone."""
        return self._current_stamps() != self._stamps

    def is_outdated(self) -> bool:
        """A slower test, which also sees new imports and packages."""
        return (
            self.was_touched()
            or Snapshot(self.lane, self.parts, is_unwanted=self._is_unwanted)._digests != self._digests
        )

    def uncovered(self, loaded: Iterable[tuple[str, str | None]]) -> list[Path]:
        """Of the user's files of code that workers loaded, those that no part covers."""
        unchecked = Uses.of(loaded).code - self._covered
        missed = {name for name in unchecked if not self._covers(name)}
        self._covered = self._covered | (unchecked - missed)
        return sorted({(self._root / name).resolve() for name in missed})

    def _covers(self, name: str) -> bool:
        module = Module("", (self._root / name).resolve())
        if module.path in self._resolved or not module.path.is_file():
            return True
        return not any(closure.is_own(module) for closure in self.code.closures(*self.parts))

    def versions(self) -> dict[str, str]:
        """The version of each distribution that these parts import, in whichever interpreter."""
        return package_versions(self.packages) | self._foreign()

    def _foreign(self) -> dict[str, str]:
        closures = [one for one in self.code.closures(*self.parts) if one.finder.environment.interpreter]
        return versions_of(str(module.path) for closure in closures for module in closure.via)

    @cached_property
    def packages(self) -> set[str]:
        """The top-level names of the packages that these parts import from Sealane's own environment."""
        closures = [one for one in self.code.closures(*self.parts) if not one.finder.environment.interpreter]
        return {name for closure in closures for name in installed_packages(closure)}

    @property
    def paths(self) -> Collection[Path]:
        """The files whose content it covers."""
        return self._stamps.keys()

    @cached_property
    def _resolved(self) -> set[Path]:
        return {path.resolve() for path in self._stamps}

    def _current_stamps(self) -> Stamps:
        paths = {path for groups in self._sources.values() for files in groups for path in files.values()}
        if "outputs" in self.parts and self.lane.outputs_name:
            paths.add(self.lane.folder / self.lane.outputs_name)
        if "data" in self.parts:
            with contextlib.suppress(InputError):  # A pattern that matches nothing any more is a change too.
                paths |= data_files(self.lane)
        return stamps(paths)


def stamps(paths: Iterable[Path]) -> Stamps:
    """What the file system says of each file. Its change time cannot be set back."""
    found: Stamps = {}
    for path in paths:
        with contextlib.suppress(OSError):
            status = path.stat()
            found[path] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return found


def changed_names(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """The names whose digests differ, or that only one side has."""
    return [name for name in before | after if before.get(name) != after.get(name)]
