"""A digest of all that a sealed result depends on, which any machine can compute without the key."""

import re
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

import sealane
from sealane import canonical
from sealane.data.compare import VERIFIERS
from sealane.data.data_files import data_digests, file_digest
from sealane.data.lane import Lane
from sealane.source.lane_code import LaneCode, installed_packages, package_versions, source_digests
from sealane.source.modules import Module
from sealane.source.reach import Reach

_SEALANE = Path(sealane.__file__).parent
_REQUIREMENT = re.compile(r"[\w.-]+")


class Snapshot:
    """The lane's code, data and packages as they are now."""

    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        code, spec = LaneCode(lane), lane.spec
        readers = map(code.reach, spec.readers.python if spec.readers else ())
        serving = [reach for reach in (code.decider, *readers) if reach]
        oracle = [code.oracle] if code.oracle else []
        reaches = [*serving, *oracle, *code.functions]
        packages = {package for reach in reaches for package in installed_packages(reach)}
        files = {
            "serving code": _sources(serving),
            "oracle": _sources(oracle),
            "lane functions": _sources(code.functions),
            "data": data_digests(lane) | _recorded_outputs(lane),
        }
        self._versions = _with_requirements(package_versions(packages))
        dependencies = [self._versions, _sealane_sources(lane, packages)]
        self._parts = {name: canonical.digest(part) for name, part in files.items()}
        self._parts["package versions"] = canonical.digest(dependencies)
        root = lane.workspace.root
        self._covered = {(root / name).resolve() for part in files.values() for name in part}
        self._covered |= _paths(reaches)
        self._lane_only = _paths(code.functions) - _paths([*serving, *oracle])
        self._packages = packages
        self._stamps = self._stamp()

    def parts(self, split: str) -> dict[str, str]:
        """A digest of each part, by its name for people. The fingerprint is the digest of these."""
        return self._parts | {"config": canonical.digest([self.policy(split), self._wiring(split)])}

    def fingerprint(self, split: str) -> str:
        return canonical.digest(self.parts(split))

    def policy(self, split: str) -> dict[str, Any]:
        """The rules that bear on this split. Its budget does not, and neither do other splits."""
        policy = self.lane.policy()
        own = {key: value for key, value in policy.pop("splits")[split].items() if key != "looks"}
        return policy | {"split": own, "guards": sorted(guard.python for guard in self.lane.spec.guards)}

    def _wiring(self, split: str) -> list[Any]:
        spec = self.lane.spec
        tables = msgspec.to_builtins([spec.decider, spec.oracle, spec.readers])
        return [self.lane.name, split, spec.splits[split].sealed, tables]

    def was_touched(self) -> bool:
        """Times of change also show an edit that was undone."""
        return self._stamp() != self._stamps

    def is_outdated(self) -> bool:
        """Slower, and it also sees new files and packages."""
        return self.was_touched() or Snapshot(self.lane)._parts != self._parts

    def _stamp(self) -> dict[Path, int]:
        return {path: path.stat().st_ctime_ns for path in self._covered if path.exists()}

    def uncovered(self, loaded: Iterable[tuple[str, str | None]]) -> list[Path]:
        """Of the files that workers loaded, each with what asked for it, those that the fingerprint misses."""
        root = self.lane.workspace.root
        missed: set[Path] = set()
        for name, asker_name in loaded:
            module = Module("", (root / name).resolve())
            if module.path in self._covered or not module.path.is_file():
                continue
            asker = Module("", (root / asker_name).resolve()) if asker_name else None
            by_package = asker is not None and asker.package is not None and asker.path not in self._covered
            if module.package:
                if not by_package and not self._has_version(module.package):
                    missed.add(module.path)
            elif by_package:
                missed.update([module.path] if module.path.is_relative_to(root) else [])
            # A guard may read source as text. One that could run it has put every source file in the fingerprint.
            elif asker is None or asker.path not in self._lane_only:
                missed.add(module.path)
        return sorted(missed)

    def _has_version(self, package: str) -> bool:
        if package in self._packages or package == "sealane":
            return True
        providers = package_versions({package})
        return bool(providers) and all(_normal(name) in self._versions for name in providers)


def _sources(reaches: Iterable[Reach]) -> dict[str, str]:
    return {name: digest for reach in reaches for name, digest in source_digests(reach).items()}


def _paths(reaches: Iterable[Reach]) -> set[Path]:
    return {module.path for reach in reaches for module in reach.own_modules}


def _recorded_outputs(lane: Lane) -> dict[str, str]:
    recorded = lane.spec.decider.recorded
    if recorded is None:
        return {}
    name = recorded if isinstance(recorded, str) else recorded.path
    return {Path("lanes", lane.name, name).as_posix(): file_digest(lane.folder / name)}


def _sealane_sources(lane: Lane, packages: set[str]) -> dict[str, str]:
    """The parts of sealane that decide or judge answers. The rest may be upgraded without costing a look."""
    paths = [_SEALANE / "verified.py"] if "sealane" in packages else []
    if lane.spec.contract.compare in VERIFIERS:
        paths += _SEALANE.glob("verifiers/*.py")
    return {path.name: file_digest(path) for path in paths}


def _with_requirements(direct: dict[str, str]) -> dict[str, str]:
    """A requirement with a marker is left out, since it differs between platforms and versions of Python."""
    versions: dict[str, str] = {}
    waiting = list(direct)
    while waiting:
        name = _normal(waiting.pop())
        if name in versions or name == "sealane":
            continue
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        versions[name] = distribution.version
        needs = (_REQUIREMENT.match(text) for text in distribution.requires or () if ";" not in text)
        waiting += [found[0] for found in needs if found]
    return versions


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
