"""Digests of all that a run's results depend on, so that a resumed run never mixes two versions."""

import os
import sys

import msgspec

from sealane import __version__, canonical
from sealane.data.data_files import file_digest
from sealane.engine.options import Options
from sealane.source.lane_code import LaneCode, source_digests


def run_fingerprint(
    code: LaneCode, data: dict[str, str], splits: list[str], options: Options
) -> dict[str, str]:
    lane = code.lane
    recorded = lane.spec.decider.recorded
    outputs = recorded and file_digest(
        lane.folder / (recorded if isinstance(recorded, str) else recorded.path)
    )
    parts = {
        "code": [source_digests(reach) for reach in (code.decider, code.oracle, *code.functions)],
        "config": [msgspec.to_builtins(lane.spec), options.repeat, options.recording],
        "data": [data, outputs],
        "splits": {split: file_digest(lane.split_path(split)) for split in splits},
        "installed packages": [__version__, sys.version, _installed()],
    }
    return {name: canonical.digest(part) for name, part in parts.items()}


def _installed() -> list[str]:
    """The names of these folders hold each package's version, and listing them costs nothing."""
    folders = [entry for entry in sys.path if entry.endswith("-packages") and os.access(entry, os.R_OK)]
    return sorted(
        entry.name for folder in folders for entry in os.scandir(folder) if entry.name.endswith("-info")
    )
