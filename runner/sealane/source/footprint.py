"""What a run touched: the reports of its Python workers, joined with what the kernel saw any program open."""

import os
from collections import defaultdict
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
    packages: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by environment
    unwatched: set[str] = field(default_factory=set)  # environments whose use could not be seen
    has_process: bool = False  # a program ran that cannot say what it looks for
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
        found = Footprint(has_process=uses.started_process or has_command(self.code))
        opened = {path for path, was_read in self.monitor.news().items() if was_read}
        found.is_complete = self.monitor.is_complete
        closures = snapshot.code.closures(*snapshot.parts)
        imported = {str(module.path) for closure in closures for module in closure.via}
        reported = {str(path) for name in uses.code if (path := Path(repository.root, name)).is_file()}
        reported |= uses.read
        covered = {str(path) for known in snapshot.paths for path in (known, known.resolve())}
        environments = self._reachable if found.has_process else self.code.environments.in_use()
        if not found.has_process:
            opened = set(filter(repository.holds, opened))
        installed = self._sort_installed(reported | opened | imported, covered, environments, found)
        foreign = (*_SYSTEM, *_private_folders(), *(p for one in environments.values() for p in one.prefixes))
        places = tuple(f for one in environments.values() for f in environment_folders(one, repository))

        def counts(spelled: str) -> bool:
            path = os.path.normpath(spelled)
            if path in covered or is_within(
                path, (str(SEALANE), *repository.ours, *repository.granted, *places)
            ):
                return False
            if repository.holds(path):
                return not any(map(is_litter, Path(path).relative_to(repository.top).parts))
            is_ours = is_within(path, (repository.top,)) or is_within(repository.top, (path,))
            return not (is_ours or is_within(path, foreign) or Path(path).name == ".git")

        # Sealane itself reads the gold while the workers run.
        native = {path for path in opened - reported if not repository.is_gold(path)}
        found.files = set(filter(counts, (reported | native) - installed))
        found.folders = set(filter(counts, uses.listed))
        if not found.has_process:
            # Native code that opened a file may have listed its folder too.
            found.folders |= {str(Path(path).parent) for path in found.files & native} - {repository.root}
        implied = {str(step) for path in (*covered, *found.files) for step in _steps(path)}
        found.probes = {
            path
            for path in uses.probed
            if os.path.normpath(path) not in implied and counts(path)
            if repository.holds(os.path.normpath(path)) or not os.path.isdir(path)  # noqa: PTH112
        }
        if found.has_process:
            is_seen = self._watches_environments and found.is_complete
            # A sealed worker reads a cache through a mount of its own, where nothing is watched.
            caches = tuple(map(str, cache_folders()))
            found.unwatched = {
                name
                for name, environment in environments.items()
                if not is_seen or any(is_within(site, caches) for site in environment.sites)
            }
        return found

    def _sort_installed(
        self, paths: set[str], covered: set[str], environments: dict[str, Environment], found: Footprint
    ) -> set[str]:
        """Add the packages that these files belong to, and return those that belong to an environment."""
        real = {path: os.path.normpath(path) for path in paths}
        sorted_out: set[str] = set()
        for label, environment in environments.items():
            folders = environment_folders(environment, self.repository)
            spelled = {entry: os.path.realpath(entry) for entry in environment.path}
            names: dict[str, str] = {}
            for path, normal in real.items():
                for entry, folder in (*spelled.items(), *zip(folders, folders, strict=True)):
                    if folder in folders and normal.startswith(f"{entry}/"):
                        sorted_out.add(path)
                        names[folder + normal[len(entry) :]] = normal[len(entry) + 1 :]
            names = {p: n for p, n in names.items() if _is_content(p, n)}
            owner_of = owners(names)
            owned = {owner.name for owner in owner_of.values()}
            loose = {
                LOOSE + name
                for path, name in names.items()
                if path not in covered and not (path in owner_of and owner_of[path].record)
            }
            needed = with_needs(owned - _TOOLING, distributions(environment.sites), environment.markers)
            if used := {name for name in needed | loose if not is_tooling(name)}:
                found.packages[label] = used
        return sorted_out


def _is_content(path: str, name: str) -> bool:
    return (
        not (is_within(path, (str(SEALANE),)) or any(map(is_litter, name.split("/"))))
        and Path(path).is_file()
    )


def _private_folders() -> list[str]:
    """Where this machine keeps its user's caches, settings and credentials."""
    home = os.path.expanduser("~")  # noqa: PTH111
    return [*map(str, Path(home).glob(".*")), *map(str, cache_folders())]


def _steps(path: str) -> tuple[Path, ...]:
    normal = Path(os.path.normpath(path))
    return (normal, *normal.parents)
