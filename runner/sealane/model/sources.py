"""The files that a lane's splits were imported from. They hold gold, so deciders are kept from them."""

import os
from pathlib import Path

import msgspec

from sealane.base.documents import StrictStruct, read_json
from sealane.base.files import locked, write_atomic
from sealane.model.lane import Lane
from sealane.model.workspace import Workspace

FILE_NAME = "sources.json"


class _Sources(StrictStruct, frozen=True):
    format: int
    files: dict[str, list[str]] = {}  # by path from the workspace: the columns that gold was taken from


def note_source(lane: Lane, path: Path, gold: str | None = None, *, sealed: bool = False) -> None:
    """Remember that cases came from this file, and from which column their gold.

    The note is kept in the lane, for every clone. One that means nothing elsewhere, or would tell where sealed
    cases lie in the clear, stays on this machine.
    """
    workspace, path = lane.workspace, path.resolve()
    if not path.is_file():
        return
    is_shared = path.is_relative_to(workspace.root) and not sealed
    record = lane.folder / FILE_NAME if is_shared else workspace.state / "sources" / f"{lane.name}.json"
    name = os.path.relpath(path, workspace.root) if path.is_relative_to(workspace.root) else str(path)
    with locked(workspace.make_state("sources")):
        files = _read(record)
        files[name] = sorted({*files.get(name, ()), *filter(None, [gold])})
        text = msgspec.json.encode(_Sources(1, files), order="deterministic")
        write_atomic(record, msgspec.json.format(text) + b"\n")


def import_sources(workspace: Workspace) -> dict[Path, set[str]]:
    """Each source of any lane that is still there, with its gold columns."""
    found: dict[Path, set[str]] = {}
    lanes = str(workspace.lanes)
    shared = (f"{lanes}/{lane}/{FILE_NAME}" for lane in os.listdir(lanes))  # noqa: PTH208
    for record in (
        *(Path(name) for name in shared if os.access(name, os.F_OK)),
        *workspace.state.glob("sources/*.json"),
    ):
        for name, columns in _read(record).items():
            if (path := workspace.root / name).is_file():
                found.setdefault(path.resolve(), set()).update(columns)
    return found


def _read(record: Path) -> dict[str, list[str]]:
    return dict(read_json(record, _Sources).files) if record.is_file() else {}
