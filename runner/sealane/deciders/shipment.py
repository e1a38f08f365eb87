"""A decider packed to run on another machine: its code and data, and never any gold."""

import dataclasses
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from sealane import __version__
from sealane.data.data_files import data_digests
from sealane.data.lane import Lane
from sealane.errors import InputError
from sealane.files import read_bytes
from sealane.source.lane_code import installed_packages, package_versions, source_digests
from sealane.source.modules import Finder
from sealane.source.reach import Reach
from sealane.workers.confinement import key_files, landlock_version
from sealane.workers.launch import Launch
from sealane.workers.pool import Pool

MAX_BYTES = 512 * 2**20


@dataclass(frozen=True)
class Shipment:
    launch: Launch
    files: dict[str, tuple[bytes, int]]  # by path in the workspace: content and mode
    fingerprint: dict[str, str]


@dataclass(frozen=True)
class Delivery:
    results: list[Any]
    loaded: dict[str, str | None]  # with the paths that the files have where the run began
    confined: bool


def pack(lane: Lane, launch: Launch) -> Shipment:
    root = lane.workspace.root
    code = _code(root, launch)
    paths = {root / name for name in (*source_digests(code), *data_digests(lane))}
    for folder in {module.path.parent for module in code.own_modules if root in module.path.parent.parents}:
        paths.update(_package_data(folder))
    hidden = tuple(path.resolve() for path in (*launch.sandbox.hidden, *key_files()))
    paths = {path for path in paths if path.is_file() and not any(map(path.resolve().is_relative_to, hidden))}
    if outside := [path for path in paths if ".." in path.relative_to(root).parts]:
        raise InputError(f"{outside[0]} is outside the workspace, so it cannot be shipped to a cluster.")
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise InputError(
            f"the decider's code and data are over {MAX_BYTES // 2**20} MiB, too much to ship to a cluster. "
            "Keep large files outside the workspace, at one path on every machine."
        )
    files = {str(path.relative_to(root)): (read_bytes(path), path.stat().st_mode) for path in sorted(paths)}
    # A cluster's workers may share this machine's disk, so the same paths stay hidden there.
    launch = dataclasses.replace(launch, sandbox=dataclasses.replace(launch.sandbox, hidden=hidden))
    return Shipment(launch, files, _fingerprint(code))


def run_shipped(shipment: Shipment, batch: bytes) -> Delivery:
    """Run one batch on this machine, in the same kind of worker as a local run uses. Nothing stays behind."""
    inputs, config = msgspec.json.decode(batch)
    with tempfile.TemporaryDirectory(prefix="sealane-shipped-") as folder:
        root = Path(folder).resolve()
        for name, (content, mode) in shipment.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
            (root / name).chmod(mode)
        here = _fingerprint(_code(root, shipment.launch))
        if differing := sorted({name for name, _ in here.items() ^ shipment.fingerprint.items()}):
            raise InputError(
                f"a worker of the cluster differs from this machine in: {', '.join(differing)}. "
                "Install the same versions on every worker."
            )
        with Pool(dataclasses.replace(shipment.launch, folder=root), jobs=1) as pool:
            results = pool.map(inputs, config)

    def at_home(path: str) -> str:
        return path.replace(str(root), str(shipment.launch.folder), 1)

    loaded = {at_home(path): importer and at_home(importer) for path, importer in pool.loaded.items()}
    return Delivery(results, loaded, bool(landlock_version()))


def _code(root: Path, launch: Launch) -> Reach:
    return Reach(Finder([root]), root, launch.target)


def _fingerprint(code: Reach) -> dict[str, str]:
    return source_digests(code) | package_versions(installed_packages(code)) | {"sealane": __version__}


def _package_data(folder: Path) -> Iterator[Path]:
    """Word lists and the like, which a package reads from beside its modules."""
    for path in folder.rglob("*"):
        if path.suffix != ".pyc" and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            yield path
