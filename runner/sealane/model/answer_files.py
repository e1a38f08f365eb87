"""The files in which a workspace's lanes keep their answers."""

import contextlib
import functools
import io
import os
from collections.abc import Iterator
from typing import Any

from sealane.base.documents import MAX_TOML_BYTES, parse_toml
from sealane.base.errors import InputError
from sealane.base.files import clean_text
from sealane.model.workspace import Workspace


def answer_files(workspace: Workspace) -> Iterator[str]:
    """Each lane's `splits` folder, open splits and probes. No lane.toml is parsed twice."""
    lanes = str(workspace.lanes)
    for name in os.listdir(lanes) if workspace.lanes.is_dir() else ():  # noqa: PTH208
        yield f"{lanes}/{name}/splits"
        with contextlib.suppress(OSError), io.FileIO(f"{lanes}/{name}/lane.toml") as file:
            # To ask for the limit would allocate it, which takes longer than all the rest.
            data = file.read(min(os.fstat(file.fileno()).st_size, MAX_TOML_BYTES))
            yield from (os.path.join(lanes, name, path) for path in _declared(data))  # noqa: PTH118


@functools.lru_cache(maxsize=4096)
def _declared(data: bytes) -> tuple[str, ...]:
    """The file is not validated, so that a mistake elsewhere in it lays no answers open."""
    try:
        document = parse_toml(clean_text(data, "").decode(), "")
    except InputError:
        return ()
    paths = [_table(split).get("path") for split in _table(document.get("splits")).values()]
    paths.append(_table(_table(document.get("contract")).get("compare")).get("probes"))
    return tuple(path for path in paths if isinstance(path, str) and _is_file_name(path))


def _is_file_name(path: str) -> bool:
    """A slip such as `path = "."` must not hide a whole folder from every other lane."""
    return path.rpartition("/")[2] not in ("", ".", "..") and "\0" not in path


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
