"""The files in which a workspace's lanes keep their answers."""

import contextlib
import functools
import io
import os
from collections.abc import Iterator

from sealane.base.documents import MAX_TOML_BYTES
from sealane.base.errors import InputError
from sealane.base.files import clean_text
from sealane.model.judging import probes_path
from sealane.model.lane import parse_lane
from sealane.model.workspace import Workspace


def answer_files(workspace: Workspace) -> Iterator[str]:
    """Each lane's `splits` folder, open splits and probes. Every lane asks, so no lane.toml is parsed twice."""
    lanes = str(workspace.lanes)
    for name in os.listdir(lanes) if workspace.lanes.is_dir() else ():  # noqa: PTH208
        yield f"{lanes}/{name}/splits"
        with contextlib.suppress(OSError), io.FileIO(f"{lanes}/{name}/lane.toml") as file:
            # To ask for the limit would allocate it, which takes longer than all the rest.
            data = file.read(min(os.fstat(file.fileno()).st_size, MAX_TOML_BYTES))
            yield from _declared(workspace, name, data)


@functools.lru_cache(maxsize=4096)
def _declared(workspace: Workspace, name: str, data: bytes) -> tuple[str, ...]:
    try:
        lane = parse_lane(workspace, name, clean_text(data, name).decode())
    except InputError:
        return ()
    return tuple(str(path) for path in (*map(lane.split_path, lane.open_splits), probes_path(lane)) if path)
