"""The code behind each part of a lane, and its digests."""

import os
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from sealane.data.data_files import file_digest
from sealane.data.lane import Lane
from sealane.source.commands import SOURCE_SUFFIXES
from sealane.source.modules import Finder
from sealane.source.reach import Reach


class LaneCode:
    """`decider` and `oracle` are None where there is no code to see."""

    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self.loaded: set[tuple[str, str | None]] = set()  # what the oracle's and the readers' workers loaded
        self._finder = Finder([lane.workspace.root])

    def reach(self, target: str | tuple[str, ...]) -> Reach:
        return Reach(self._finder, self.lane.workspace.root, target)

    @cached_property
    def decider(self) -> Reach | None:
        target = self.lane.spec.decider.target
        return self.reach(target) if target else None

    @cached_property
    def oracle(self) -> Reach | None:
        root, target = self.lane.workspace.root, self.lane.spec.oracle.target
        return Reach(Finder([root, self.lane.folder]), root, target) if target else None

    @cached_property
    def functions(self) -> list[Reach]:
        """The lane's own guards, check and comparator."""
        spec, root = self.lane.spec, self.lane.workspace.root
        finder = Finder([self.lane.folder, root])
        targets = [spec.contract.check, spec.contract.compare, *(guard.python for guard in spec.guards)]
        modules = sorted({target.partition(":")[0] for target in targets if target and ":" in target})
        return [Reach(finder, root, module) for module in modules]


def source_digests(reach: Reach | None) -> dict[str, str]:
    """A digest of each file of the user's code that may run, by a name that is the same on every machine.

    Call it before `add_loaded`. Where imports cannot be read from the source, it errs toward too many files.
    """
    if reach is None:
        return {}
    files = {module.path: module.name for module in reach.own_modules}
    wider = list(reach.command.files) if reach.command else []
    if reach.command and not reach.command.is_python:
        wider += _source_files(reach.root, SOURCE_SUFFIXES)
    elif any(module.may_import_dynamically for module in reach.own_modules):
        wider += _source_files(reach.root, {".py"})
    files |= {path.resolve(): path.name for path in wider}
    return {
        path.relative_to(reach.root).as_posix() if _is_inside(path, reach.root) else name: file_digest(path)
        for path, name in sorted(files.items())
    }


def installed_packages(reach: Reach | None) -> set[str]:
    """The top-level names of the installed packages that the user's code imports."""
    return {module.package for module in reach.via if module.package} if reach else set()


def package_versions(packages: set[str]) -> dict[str, str]:
    """The version of each distribution that provides one of these top-level names."""
    if not packages:
        return {}
    from importlib import metadata

    providers = metadata.packages_distributions()
    names = {name for package in packages - {"sealane"} for name in providers.get(package, ())}
    return {name.lower(): metadata.version(name) for name in sorted(names)}


def _is_inside(path: Path, root: Path) -> bool:
    return path.is_relative_to(root) and "site-packages" not in path.parts


def _source_files(top: Path, suffixes: Collection[str]) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        yield from (
            path for name in names if (path := Path(folder, name)).suffix in suffixes and path.is_file()
        )
