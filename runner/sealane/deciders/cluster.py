"""A confined decider spread over a Dask cluster. Its code and data are shipped there, and never any gold."""

import contextlib
import dataclasses
import logging
import os
import pkgutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

from sealane import __version__
from sealane.base import canonical
from sealane.base.errors import InputError, SealaneError
from sealane.base.files import read_bytes
from sealane.base.keys import key_files
from sealane.base.text import brief
from sealane.compare.contract import Contract
from sealane.deciders.base import Decider, Questions, Traits, kind_of
from sealane.model.lane import Lane
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.model.workspace import Workspace
from sealane.source.digests import file_digest
from sealane.source.environment import SITE_NAMES
from sealane.source.modules import SEALANE
from sealane.source.snapshot import Snapshot, changed_names
from sealane.workers.confinement import landlock_version
from sealane.workers.interpreters import interpreter_of
from sealane.workers.launch import Launch, Launcher
from sealane.workers.pool import Pool

MAX_BYTES = 512 * 2**20


@dataclass(frozen=True)
class Shipment:
    """What a worker of the cluster is sent once."""

    lane: Lane
    launch: Launch
    files: dict[str, tuple[bytes, int]]  # by path in the workspace: content and mode
    fingerprint: dict[str, str]


@dataclass(frozen=True)
class Delivery:
    """What it sends back for one batch."""

    results: list[Any]
    loaded: dict[str, str | None]  # with the paths that the files have where the run began
    confined: bool


def pack(lane: Lane, launch: Launch) -> Shipment:
    root = lane.workspace.root
    snapshot = Snapshot(lane, ("decider", "data"))
    paths = {root / name for name in snapshot.files("decider", "data")}
    modules = [module for closure in snapshot.code.closures("decider") for module in closure.own_modules]
    for folder in {
        module.path.parent for module in modules if root in module.path.parent.parents and not module.package
    }:
        paths.update(_package_data(folder))
    hidden = (*map(os.path.realpath, launch.sandbox.hidden), *map(str, key_files()))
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
    # An editable install points into the workspace, where the cluster has only what is shipped.
    folders = map(Path, snapshot.code.environments.of("decider").folders)
    further = [path for path in folders if root in path.parents and path.name not in SITE_NAMES]
    launch = dataclasses.replace(launch, path=tuple(dict.fromkeys((root, *launch.path, *further))))
    return Shipment(lane, launch, files, _fingerprint(lane))


def _moved(shipment: Shipment, root: Path) -> tuple[Lane, Launch]:
    """The lane and its launch in another folder. An interpreter is not shipped, so its path stays."""
    lane, launch, table = shipment.lane, shipment.launch, shipment.lane.spec.decider
    inside = [folder for folder in launch.path if folder.is_relative_to(launch.folder)]
    path = tuple(root / one.relative_to(launch.folder) if one in inside else one for one in launch.path)
    for folder in path:
        if folder.is_relative_to(root):
            folder.mkdir(parents=True, exist_ok=True)
    interpreter = table.interpreter
    if interpreter and "/" in interpreter and not interpreter.startswith("~"):
        interpreter = str(launch.folder / interpreter)
    table = msgspec.structs.replace(table, interpreter=interpreter, path=list(map(str, path[1:])))
    lane = dataclasses.replace(
        lane, workspace=Workspace(root), spec=msgspec.structs.replace(lane.spec, decider=table)
    )
    try:
        python = interpreter_of(lane, "decider") if launch.interpreter else None
    except InputError:
        raise InputError(
            f"a worker of the cluster has no interpreter {interpreter}. Make the same environment there on every "
            "machine, or give `interpreter` as a name on PATH."
        ) from None
    return lane, dataclasses.replace(launch, folder=root, path=path, interpreter=python)


def run_shipped(shipment: Shipment, batch: bytes) -> Delivery:
    """Run one batch on this machine, in the same kind of worker as a local run uses. Nothing stays behind."""
    inputs, config = msgspec.json.decode(batch)
    with tempfile.TemporaryDirectory(prefix="sealane-shipped-") as folder:
        root = Path(folder).resolve()
        for name, (content, mode) in shipment.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
            (root / name).chmod(mode)
        lane, launch = _moved(shipment, root)
        if differing := changed_names(shipment.fingerprint, _fingerprint(lane)):
            raise InputError(
                f"a worker of the cluster differs from this machine in: {', '.join(differing)}. "
                "Install the same versions on every worker."
            )
        with Pool(launch, jobs=1) as pool:
            results = pool.map(inputs, config)

    def at_home(path: str) -> str:
        return path.replace(str(root), str(shipment.launch.folder), 1)

    loaded = {at_home(path): importer and at_home(importer) for path, importer in pool.loaded.items()}
    return Delivery(results, loaded, bool(landlock_version()))


def _fingerprint(lane: Lane) -> dict[str, str]:
    snapshot = Snapshot(lane, ("decider",))
    return snapshot.files("decider") | snapshot.versions() | {"sealane": __version__}


def _package_data(folder: Path) -> Iterator[Path]:
    """Word lists and the like, which a package reads from beside its modules."""
    for path in folder.rglob("*"):
        if path.suffix != ".pyc" and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            yield path


def _build() -> dict[str, str]:
    """Two builds of one version may differ, so Sealane counts by its source."""
    source = canonical.digest([file_digest(path) for path in sorted(SEALANE.rglob("*.py"))])
    dask = {found.name: found.version for found in metadata.distributions(name="distributed")}
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {
        "sealane": f"{__version__}+{source[:8]}",
        "Python": python,
        "Dask": dask.get("distributed", "none"),
    }


BUILD = _build()
CONNECT_SECONDS = 10
IDLE_SECONDS = 60  # how long a run waits for a cluster that has no worker
# Each batch loads the decider anew, so batches are few. Several a thread still even out the load.
_BATCHES_A_THREAD = 4
_MAX_BATCH = 20_000
_UNCONFINED = "A worker of the cluster has no Landlock, so its decider was not confined."


class ClusterDecider(Decider):
    """Stands in for a confined kind, whose workers it runs on other machines."""

    traits = Traits(remote=False, recorded=False, confined=True)

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        lane = self.lane
        if self.secret:
            raise InputError("sealed splits never leave this machine. Run them without --scheduler.")
        if lane.spec.decider.record:
            raise InputError(
                "--scheduler cannot go with `record = true`, whose replies are kept on this machine."
            )
        if kind_of(lane).traits != self.traits:
            kind = lane.spec.decider.kind
            raise InputError(
                f"--scheduler spreads python, command and exec deciders, and lane {lane.name}'s is {kind}."
            )
        try:
            import distributed
        except ImportError:
            raise InputError("--scheduler needs Dask. Install sealane with its `dask` extra.") from None
        self._dask: Any = distributed
        self._address = options.scheduler
        self._client: Any = None
        launch = launcher.decider()
        shipment = pack(lane, launch)
        self._local = self.cleanup.enter_context(Pool(launch, options.jobs))
        self.cleanup.enter_context(_quiet("distributed.client"))
        with self._explained("cannot reach the Dask scheduler"):
            # A client that fails on its address, not on the network, never closes and delays the exit.
            self._dask.comm.get_address_host_port(self._address)
            client = self._dask.Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
            self.cleanup.callback(client.close)
            self._client = client
        with self._explained("the run failed on the cluster"):
            self._threads()
            self._check_builds()
            # As a task's result it travels once to each worker, and is made again if its holder is killed.
            self._shipment = client.submit(_hold, shipment, pure=False)

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        with self._explained("the run failed on the cluster"):
            inputs = questions.inputs
            size = min(len(inputs) // (self._threads() * _BATCHES_A_THREAD) + 1, _MAX_BATCH)
            starts = {
                self._submit(inputs[start : start + size], questions.config): start
                for start in range(0, len(inputs), size)
            }
            while starts:
                with contextlib.suppress(TimeoutError), self._client.as_current():
                    self._dask.wait(list(starts), timeout=1, return_when="FIRST_COMPLETED")
                for future in [future for future in starts if future.done()]:
                    start, results = starts.pop(future), self._unpack(future.result())
                    # Before the journal has them, or a resumed run would take them on trust.
                    _spot_check(self._local, questions, start, results)
                    yield start, results
                if starts:
                    self._threads()

    def _check_builds(self) -> None:
        """Ask with the standard library alone, since another build may not be able to load a task of ours."""
        name = f"{__name__}:BUILD"
        try:
            builds = [self._client.run_on_scheduler(pkgutil.resolve_name, name)]
            builds += self._client.run(pkgutil.resolve_name, name).values()
        except (ImportError, AttributeError):
            builds = [{}]
        for build in builds:
            if differing := changed_names(build, BUILD) if build else ["sealane"]:
                versions = [
                    f"{key} ({build.get(key, 'missing or older')} there, {BUILD[key]} here)"
                    for key in differing
                ]
                raise InputError(
                    f"the cluster at {self._address} differs from this machine in {', '.join(versions)}. "
                    "The scheduler and its workers need the same Python, sealane and Dask."
                )

    def _submit(self, inputs: Any, config: dict[str, Any]) -> Any:
        # Dask would look inside lists and strings for tasks and keys. Bytes it leaves alone.
        return self._client.submit(
            run_shipped, self._shipment, msgspec.json.encode([inputs, config]), pure=False
        )

    def _unpack(self, delivery: Delivery) -> list[Any]:
        for path, importer in delivery.loaded.items():
            self.loaded.setdefault(path, importer)
        if not delivery.confined and _UNCONFINED not in self.remarks:
            self.remarks.append(_UNCONFINED)
        return delivery.results

    def _threads(self) -> int:
        deadline = time.monotonic() + IDLE_SECONDS
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                raise InputError(
                    f"the cluster at {self._address} has had no worker for {IDLE_SECONDS} seconds."
                )
            time.sleep(0.2)
        return int(threads)

    @contextlib.contextmanager
    def _explained(self, what: str) -> Iterator[None]:
        try:
            yield
        except SealaneError:
            raise
        except Exception as error:  # Dask raises whatever its workers and its network did.
            if self._client is None:
                hint = "Check the address, and that the scheduler is running."
            elif isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise InputError(
                    f"lost the Dask scheduler at {self._address}. Start it again, and run with --resume."
                ) from None
            else:
                hint = "The logs of the cluster's workers may say more."
            raise InputError(f"{what} at {self._address}: {type(error).__name__}: {error}\n{hint}") from None


@contextlib.contextmanager
def _quiet(name: str) -> Iterator[None]:
    """Dask logs a traceback for each failure that it also raises."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


def _hold(shipment: Shipment) -> Shipment:
    return shipment


_MOST, _LEAST = 16, 3  # cases of a split that are decided here too, since a cluster has its own environment


def _spot_check(local: Pool, questions: Questions, start: int, results: Sequence[Any]) -> None:
    """Raise if a sampled result, of those that begin at `start`, is not what this machine decides."""
    total = len(questions.inputs)
    step = -(-total // min(max(total // 10, _LEAST), _MOST))
    sampled = [
        (questions.inputs[position], result)
        for position, result in enumerate(results, start)
        if position % step == 0
    ]
    own = local.map([given for given, _ in sampled], questions.config)
    for (given, there), here in zip(sampled, own, strict=True):
        if _decision(here) != _decision(there):
            raise InputError(
                f"for the input {brief(given)}, the cluster {_told(there)} and this machine {_told(here)}.\n"
                "Start the workers with this machine's environment variables, and list the files that the "
                "decider reads in `data`. A decider that does not repeat itself must run without --scheduler."
            )


def _told(result: Any) -> str:
    if isinstance(result, Failure):
        return f"failed ({result.message})"
    return f"gave {brief(result)}"


def _decision(result: Any) -> str | None:
    if isinstance(result, Failure):
        return None
    if isinstance(result, dict) and ("answer" in result or "decline" in result):
        result = [result.get(part) for part in ("answer", "decline", "status")]
    return canonical.digest(result)
