"""Turning a run's footprint into a scope, and a scope into digests."""

import os
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, get_args

from msgspec.structs import replace

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.files import expand_home
from sealane.base.git import git
from sealane.model.lane import Lane
from sealane.model.scope import Extent, Scope
from sealane.source.digests import file_digest
from sealane.source.environment import SITE_NAMES
from sealane.source.footprint import LOOSE, Footprint, environment_folders, is_tooling
from sealane.source.packages import distributions
from sealane.source.repository import Repository, Tree, is_environment, is_litter, is_within
from sealane.source.snapshot import LaneCode

_EXTENTS: tuple[Extent, ...] = get_args(Extent)
_MOST_LISTED = 1000  # Past this, the whole repository is a shorter way to say it.
_MOST_NAMED = 25  # Up to this many files have a part each, so that a stale receipt can name them.


def leftovers(lane: Lane, used: Iterable[str] = ()) -> Callable[[Path], bool]:
    """A test for the files that a snapshot should not guess at, since git ignores them and a fresh clone has none.

    `used` names those that count all the same, from the workspace.
    """
    repository, kept = cache(partial(Repository, lane)), {lane.workspace.root / name for name in used}
    return lambda path: path not in kept and repository().is_ignored(str(path))


class Scopes:
    """Makes and reads the scopes of one lane. It reads each file and package once, so make another to see a change."""

    def __init__(self, code: LaneCode) -> None:
        self._code = code
        self._digests: dict[str, str | None] = {}
        self._installed = cache(distributions)
        self._loose_files = cache(self._find_loose_files)

    @cached_property
    def repository(self) -> Repository:
        return Repository(self._code.lane)

    def first(self, imports: str, seen: Footprint) -> Scope:
        """From the footprint of the open cases.

        A process may look for files unseen. So all of the repository counts, or if the lane has `data` to say what
        it reads, the names of all its files.
        """
        extent: Extent = "listed"
        if seen.has_process:
            extent = "repository" if self._code.lane.spec.contract.data is None else "names"
        shared = {path for path in seen.files if self._extent_for(path) == "repository"}
        if not seen.is_complete or len(shared) > _MOST_LISTED:
            extent = "repository"
        return Scope(
            imports=imports,
            extent=extent,
            files=self._names(seen.files - shared if extent == "repository" else seen.files),
            probes=self._names(seen.probes),
            folders=self._names(seen.folders),
            packages={label: sorted(names) for label, names in sorted(seen.packages.items())},
            all_packages=sorted(seen.unwatched),
        )

    def widened(self, scope: Scope, seen: Footprint) -> tuple[Scope, bool]:
        """The scope that also covers a sealed run's footprint, and whether some of that is beyond any scope.

        Which files sealed cases read would tell of them, so it gains no name.
        """
        files, folders = set(scope.files), set(scope.folders)
        asked = files | folders | set(scope.probes)
        needs = [self._extent_for(path) for path in seen.files if self._name(path) not in files]
        for paths, known in ((seen.probes, asked), (seen.folders, folders)):
            further = (self._extent_for(path) for path in paths if self._name(path) not in known)
            needs += ["names" if extent == "repository" else extent for extent in further]
        needs += [
            scope.extent,
            "names" if seen.has_process else "listed",
            "listed" if seen.is_complete else "repository",
        ]
        outgrown = {
            label
            for label, names in seen.packages.items()
            if not names.issubset(scope.packages.get(label, ()))
        }
        extent = max((extent for extent in needs if extent), key=_EXTENTS.index)
        all_packages = sorted(outgrown.union(seen.unwatched, scope.all_packages))
        return replace(scope, extent=extent, all_packages=all_packages), None in needs

    def _extent_for(self, spelled: str) -> Extent | None:
        """The least extent that covers a path."""
        path, repository = os.path.normpath(spelled), self.repository
        if not os.path.lexists(path):
            if not repository.holds(path):
                return None
            # A file that git ignores can appear with no change to the names of the others.
            return "names" if git(Path(repository.top), "check-ignore", "-q", path) is None else "everything"
        if not repository.is_content(path):
            return None
        return "everything" if repository.is_ignored(path) else "repository"

    def _names(self, paths: Iterable[str]) -> list[str]:
        return sorted(set(map(self._name, paths)))

    def _name(self, spelled: str) -> str:
        """From the workspace if it is in the repository or was reached from there, so that clones agree."""
        path, home, top = os.path.normpath(spelled), str(expand_home("~")), (self.repository.top,)
        if is_within(path, top) or is_within(spelled, top):
            name = self.repository.name(path)
            name = f"./{name}" if name.startswith("~") else name
        else:
            name = f"~{path.removeprefix(home)}" if home != "/" and is_within(path, (home,)) else path
        if not _is_unicode(name):
            raise InputError(
                f"the lane uses {name!a}, and a receipt cannot hold that name. Rename it in UTF-8."
            )
        return name

    def _path(self, name: str) -> str:
        return os.path.normpath(Path(self.repository.root, expand_home(name)))

    def paths(self, scope: Scope) -> list[Path]:
        """The files whose content the scope covers, but for those of packages."""
        return list(map(Path, (*map(self._path, scope.files), *self._whole(scope))))

    def _whole(self, scope: Scope) -> list[str]:
        if scope.extent in ("listed", "names"):
            return []
        return self.repository.contents(ignored=scope.extent == "everything")

    def parts(self, scope: Scope) -> dict[str, str]:
        """A digest of each thing that the scope covers, by its name for people."""
        repository = self.repository
        files = {name: self._digest(self._path(name)) for name in scope.files}
        parts: dict[str, Any] = (
            {f"file {name}": digest for name, digest in files.items()}
            if len(files) <= _MOST_NAMED
            else {"files that it reads": files}
        )
        if scope.probes or scope.folders:
            parts["files that it looks for"] = [
                {name: _kind(self._path(name)) for name in scope.probes},
                {name: self._listing(self._path(name)) for name in scope.folders},
            ]
        if scope.extent == "names":
            parts["names of the repository's files"] = sorted(
                map(self._label, repository.contents(ignored=False))
            )
        elif scope.extent != "listed":
            whole = {self._label(path): self._digest(path) for path in self._whole(scope)}
            parts["repository's files"] = [scope.extent, whole]
        for label in dict.fromkeys([*scope.packages, *scope.all_packages]):
            parts |= self._package_parts(label, scope)
        return {name: canonical.digest(part) for name, part in parts.items()}

    def _label(self, path: str) -> str:
        return ascii(self.repository.name(path))

    def _package_parts(self, label: str, scope: Scope) -> dict[str, Any]:
        if not (environment := self._code.environments.named(label)):
            return {f"environment of {label}": None}
        installed = self._installed(tuple(environment.sites))
        folders = environment_folders(environment, self.repository)

        def identity(name: str) -> Any:
            if name.startswith(LOOSE):
                return next(filter(None, (self._digest(f"{folder}/{name}") for folder in folders)), None)
            return installed[name].identity if name in installed else None

        if label in scope.all_packages:
            names = [name for name in (*installed, *self._loose_files(folders)) if not is_tooling(name)]
            return {f"packages of {label}": {ascii(name): identity(name) for name in names}}
        loose = [name for name in scope.packages[label] if name.startswith(LOOSE)]
        parts = {
            f"package {name} of {label}": identity(name)
            for name in scope.packages[label]
            if name not in loose
        }
        return parts | ({f"modules of {label}": {name: identity(name) for name in loose}} if loose else {})

    def _find_loose_files(self, folders: tuple[str, ...]) -> list[str]:
        """Those that no distribution installed."""
        found = []
        for folder in folders:
            installed = self._installed((folder,)).values() if Path(folder).name in SITE_NAMES else ()
            recorded = {name for distribution in installed for name in distribution.files}
            names = (path[len(folder) + 1 :] for path in Tree((folder,)).files)
            found += [LOOSE + name for name in names if name not in recorded]
        return found

    def _digest(self, path: str) -> str | None:
        if path not in self._digests:
            try:
                self._digests[path] = file_digest(Path(path)) if _kind(path) == "file" else _kind(path)
            except (InputError, OSError):
                self._digests[path] = "unreadable"
        return self._digests[path]

    def _listing(self, folder: str) -> list[str] | None:
        try:
            entries = [path for path in Path(folder).iterdir() if not is_litter(path.name)]
        except OSError:
            return None
        # A first pin or look makes these.
        ours = (
            *self.repository.ours,
            f"{self.repository.root}/reports",
            f"{self.repository.root}/lanes/registry.toml",
        )
        return sorted(
            ascii(path.name) for path in entries if str(path) not in ours and not is_environment(str(path))
        )


def _kind(path: str) -> str | None:
    return "file" if os.path.isfile(path) else "folder" if os.path.isdir(path) else None  # noqa: PTH112, PTH113


def _is_unicode(name: str) -> bool:
    return name == name.encode(errors="replace").decode()
