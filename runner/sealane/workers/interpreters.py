"""Which Python runs a lane's code, and which folders it imports from."""

import json
import os
import shutil
from pathlib import Path
from typing import Any, Literal, TypeAlias

from sealane.base.files import expand_home
from sealane.model.lane import Lane
from sealane.model.schema import ProgramTable

Side: TypeAlias = Literal["decider", "oracle"]


def table_of(lane: Lane, side: Side) -> ProgramTable:
    return lane.spec.decider if side == "decider" else lane.spec.oracle


def functions_side(lane: Lane) -> Side:
    """The table whose `interpreter` runs the lane's own functions."""
    return "oracle" if lane.spec.oracle.interpreter and not lane.spec.decider.interpreter else "decider"


def interpreter_of(lane: Lane, side: Side) -> Path | None:
    """The table's `interpreter`, or None for Sealane's own. Links stay, since a virtual environment is one."""
    name = table_of(lane, side).interpreter
    if name is None:
        return None
    is_path = "/" in name or (lane.workspace.root / name).is_dir()
    wanted = lane.workspace.root / expand_home(name) if is_path else name
    if "\0" not in name and (found := shutil.which(wanted)):
        return Path(found).absolute()
    if not is_path:
        cause = "which is not on PATH. Install it, or give a path from the workspace"
    elif os.path.isdir(wanted):  # noqa: PTH112
        cause = f'which is a folder. Name the program, such as "{name.rstrip("/")}/bin/python"'
    else:
        cause = "and there is no such program. Create the environment, or correct the path"
    raise lane.error(f"`interpreter` is {name!r}, {cause}.", side, "interpreter")


def import_folders(lane: Lane, side: Side) -> tuple[Path, ...]:
    """The folders of the table's `path`."""
    folders = {name: lane.workspace.root / expand_home(name) for name in table_of(lane, side).path}
    for name, folder in folders.items():
        if not os.path.isdir(folder):  # noqa: PTH112
            raise lane.error(f"`path` lists {name!r}, which is not a folder of the workspace.", side, "path")
    return tuple(folder.resolve() for folder in folders.values())


def function_folders(lane: Lane) -> tuple[Path, ...]:
    """Where the lane's own functions import from. They may use both the decider and the oracle."""
    further = (*import_folders(lane, "decider"), *import_folders(lane, "oracle"))
    return tuple(dict.fromkeys((lane.folder, lane.workspace.root, *further)))


def usual_keys(root: Path) -> dict[str, Any]:
    """`interpreter` and `path`, as far as the workspace has the usual layout."""
    keys: dict[str, Any] = {}
    for name in ("venv", ".venv"):
        if (root / name / "bin").is_dir():
            keys["interpreter"] = f"{name}/bin/python"
    if (root / "src").is_dir():
        keys["path"] = ["src"]
    return keys


def toml_line(key: str, value: Any) -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"
