"""Digests of all that a run's results depend on, so that an old run is never taken for a current one."""

import os
import sys
from collections.abc import Iterable

import msgspec

from sealane import __version__, canonical
from sealane.data.data_files import file_digest
from sealane.engine.options import Options
from sealane.source.lane_code import LaneCode, source_digests


def run_inputs(code: LaneCode, splits: Iterable[str]) -> dict[str, str]:
    """What a run read besides its `data`, by a name for people. A stored run is stale once one differs."""
    lane, recorded = code.lane, code.lane.spec.decider.recorded
    sources = [source_digests(reach) for reach in (code.decider, code.oracle, *code.functions)]
    inputs = {
        "code": canonical.digest(sources),
        "config": canonical.digest(msgspec.to_builtins(msgspec.structs.replace(lane.spec, summary=""))),
    }
    files = {f"split {split}": lane.split_path(split) for split in splits if split in lane.open_splits}
    if recorded:
        files["recorded outputs"] = lane.folder / (recorded if isinstance(recorded, str) else recorded.path)
    return inputs | {name: file_digest(path) for name, path in files.items() if path.is_file()}


def run_fingerprint(inputs: dict[str, str], data: dict[str, str], options: Options) -> dict[str, str]:
    """All that must be the same for a run to resume."""
    parts = {
        "data": data,
        "options": [options.repeat, options.recording, sorted(inputs)],
        "installed packages": [__version__, sys.version, _installed()],
    }
    return inputs | {name: canonical.digest(part) for name, part in parts.items()}


def _installed() -> list[str]:
    """The names of these folders hold each package's version, and listing them costs nothing."""
    folders = [entry for entry in sys.path if entry.endswith("-packages") and os.access(entry, os.R_OK)]
    return sorted(
        entry.name for folder in folders for entry in os.scandir(folder) if entry.name.endswith("-info")
    )
