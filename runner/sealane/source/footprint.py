"""What a run touched: the reports of its Python workers, joined with what the kernel saw any program open."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from sealane.source.environment import Environment
from sealane.source.modules import SEALANE
from sealane.source.monitor import Monitor
from sealane.source.packages import distributions, owners, with_needs
from sealane.source.repository import Repository, Tree, is_litter, is_within
from sealane.source.snapshot import LaneCode, Snapshot
from sealane.source.uses import Reports, Uses
from sealane.workers.mounts import cache_folders

LOOSE = "./"  # Before a path from an environment's folder, it names a file that no distribution installed.
_SYSTEM = (
    *("/bin", "/dev", "/etc", "/lib", "/lib64", "/nix", "/proc", "/run", "/sbin", "/snap", "/sys", "/usr"),
    *("/var/cache", "/var/lib", "/Library", "/System", "/private/etc"),
)
# Each way of making an environment brings its own. One that the lane's code imports counts by that import.
_TOOLING = {"pip", "setuptools", "wheel", "sealane"}


@dataclass
class Footprint:
    """Paths are absolute, and as the code spelled them."""

    files: set[str] = field(default_factory=set)
    probes: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    packages: dict[str, set[str]] = field(default_factory=dict)  # by environment
    unwatched: set[str] = field(default_factory=set)  # environments whose use could not be seen
    has_process: bool = False  # a program ran that cannot say what it looks for
    was_denied: bool = False  # the decider tried to read gold
    is_complete: bool = True


def has_command(code: LaneCode) -> bool:
    return any(isinstance(table.target, tuple) for table in (code.lane.spec.decider, code.lane.spec.oracle))


def environment_folders(environment: Environment, repository: Repository) -> tuple[str, ...]:
    """Its sites, and the folders outside the repository that an editable install or PYTHONPATH adds."""
    top = repository.top
    return tuple(
        folder
        for folder in environment.folders
        if folder in environment.sites or not (is_within(folder, (top,)) or is_within(top, (folder,)))
    )


def is_tooling(name: str) -> bool:
    """Whether a distribution or a loose file belongs to the making of an environment."""
    return name in _TOOLING or name.endswith(".pth") or name.startswith(("./__editable__", "./_virtualenv."))


class Observer:
    """Watches a lane's repository while it is open. With `processes` it also watches the Python environments."""

    def __init__(self, code: LaneCode, *, processes: bool = False, other_lanes: bool = True) -> None:
        self.code, self.repository = code, Repository(code.lane, other_lanes=other_lanes)
        self._watches_environments = processes or has_command(code)
        trees = [self.repository.tree]
        if self._watches_environments:
            trees += [Tree(environment_folders(one, self.repository)) for one in self._reachable.values()]
        self.monitor = Monitor(
            path for tree in trees for path in (*tree.folders, *tree.bytecode, *tree.linked_files)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.monitor.close()

    @cached_property
    def _reachable(self) -> dict[str, Environment]:
        """The environments in which a process might start Python."""
        inside = sorted(
            f"{self.repository.name(folder)}/bin/python" for folder in self.repository.tree.environments
        )
        return self.code.environments.in_use([*inside, "python3", "python"])

    def footprint(self, loaded: Reports, snapshot: Snapshot) -> Footprint:
        """What the run touched that the snapshot does not cover. Ask once, when its workers have ended."""
        uses, repository = Uses.of(loaded), self.repository
        has_process = uses.started_process or has_command(self.code)
        environments = self._reachable if has_process else self.code.environments.in_use()
        covered = {str(path) for known in snapshot.paths for path in (known, known.resolve())}
        counts = self._path_test(covered, environments.values())

        reported = uses.read | {
            str(path) for name in uses.code if (path := Path(repository.root, name)).is_file()
        }
        unreported = {
            path
            for path, was_read in self.monitor.news().items()
            # Sealane itself reads the gold while the workers run.
            if was_read and path not in reported and not repository.is_gold(path)
            if has_process or repository.holds(path)
        }
        found = Footprint(has_process=has_process, is_complete=self.monitor.is_complete)
        found.files = set(filter(counts, reported | unreported))
        found.folders = set(filter(counts, uses.listed))
        if not has_process:
            # Native code that opened a file may have listed its folder too.
            found.folders |= {str(Path(path).parent) for path in found.files & unreported} - {repository.root}
        implied = {str(step) for path in (*covered, *found.files) for step in _steps(path)}
        found.probes = {
            path
            for path in filter(counts, uses.probed)
            if os.path.normpath(path) not in implied
            if repository.holds(os.path.normpath(path)) or not os.path.isdir(path)  # noqa: PTH112
        }
        imported = {str(module.path) for one in snapshot.code.closures(*snapshot.parts) for module in one.via}
        for label, environment in environments.items():
            names = self._packages(environment, reported | unreported | imported, covered)
            if names := names | self._missing_modules(environment, uses.probed):
                found.packages[label] = names
            if has_process and not self._has_watched(environment):
                found.unwatched.add(label)
        return found

    def _path_test(self, covered: set[str], environments: Iterable[Environment]) -> Callable[[str], bool]:
        """A test of whether a path counts as a file: it is not covered, nor Sealane's, a package's or the system's."""
        repository = self.repository
        elsewhere = (str(SEALANE), *repository.ours, *repository.granted)
        system = (*_SYSTEM, *_private_folders())
        for environment in environments:
            elsewhere += tuple(self._spellings(environment))
            system += tuple(environment.prefixes)

        def counts(spelled: str) -> bool:
            path = os.path.normpath(spelled)
            if path in covered or is_within(path, elsewhere):
                return False
            if repository.holds(path) or _is_kept_in(path, repository.tree.environments):
                return not any(map(is_litter, Path(path).relative_to(repository.top).parts))
            is_in_line = is_within(path, (repository.top,)) or is_within(repository.top, (path,))
            return not (is_in_line or is_within(path, system) or Path(path).name == ".git")

        return counts

    def _spellings(self, environment: Environment) -> dict[str, str]:
        """Each of its folders, by its real path and by the one that Python uses."""
        folders = environment_folders(environment, self.repository)
        real = {entry: os.path.realpath(entry) for entry in (*environment.path, *folders)}
        return {entry: folder for entry, folder in real.items() if folder in folders}

    def _inside(self, environment: Environment, paths: set[str]) -> Iterator[tuple[str, str]]:
        """Those that lie in one of its folders: each by its real folder, and by its name from there."""
        normal = set(map(os.path.normpath, paths))
        for entry, folder in self._spellings(environment).items():
            names = (path[len(entry) + 1 :] for path in normal if path.startswith(f"{entry}/"))
            yield from ((f"{folder}/{name}", name) for name in names)

    def _missing_modules(self, environment: Environment, probed: set[str]) -> set[str]:
        """Optional imports that failed. To install one would change the run."""
        wanted = self._inside(environment, {path for path in probed if path.endswith(".py")})
        return {LOOSE + name for path, name in wanted if not os.path.lexists(path)}

    def _packages(self, environment: Environment, paths: set[str], covered: set[str]) -> set[str]:
        """The distributions that these files belong to, all that those need, and the files that belong to none."""
        names = {path: name for path, name in self._inside(environment, paths) if _is_content(path, name)}
        owner_of = owners(names)
        owned = {owner.name for owner in owner_of.values()} - _TOOLING
        loose = {
            LOOSE + name
            for path, name in names.items()
            if path not in covered and not (path in owner_of and owner_of[path].record)
        }
        needed = with_needs(owned, distributions(environment.sites), environment.markers) if owned else set()
        return {name for name in needed | loose if not is_tooling(name)}

    def _has_watched(self, environment: Environment) -> bool:
        # A sealed worker reads a cache through a mount of its own, where nothing is watched.
        caches = tuple(map(str, cache_folders()))
        is_cached = any(is_within(site, caches) for site in environment.sites)
        return self._watches_environments and self.monitor.is_complete and not is_cached


def _is_content(path: str, name: str) -> bool:
    return (
        not (is_within(path, (str(SEALANE),)) or any(map(is_litter, name.split("/"))))
        and Path(path).is_file()
    )


def _is_kept_in(path: str, environments: list[str]) -> bool:
    """Whether it is a file that was put into an environment, as nltk_data is, and is no part of its Python."""
    for folder in environments:
        if path.startswith(f"{folder}/") and Path(folder, "pyvenv.cfg").exists():
            first = path[len(folder) + 1 :].partition("/")[0]
            return first not in ("bin", "lib", "lib64", "pyvenv.cfg") and Path(path).is_file()
    return False


def _private_folders() -> list[str]:
    """Where this machine keeps its user's caches, settings and credentials."""
    home = os.path.expanduser("~")  # noqa: PTH111
    return [*map(str, Path(home).glob(".*")), *map(str, cache_folders())]


def _steps(path: str) -> tuple[Path, ...]:
    normal = Path(os.path.normpath(path))
    return (normal, *normal.parents)
