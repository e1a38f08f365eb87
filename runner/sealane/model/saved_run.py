"""A run in one file, as `run --out` writes it: a line that describes the run, and then its report."""

from itertools import chain
from pathlib import Path

import msgspec

from sealane.base.documents import StrictStruct, check_format, convert
from sealane.base.errors import InputError, NewerFormatError
from sealane.base.files import display_path, write_atomic
from sealane.base.jsonl import stored_header
from sealane.model.report import Report, read_stored
from sealane.model.runs import Run, Sidecar


class SavedHeader(StrictStruct, frozen=True):
    format: int
    run: Sidecar
    settings: list[str] = []  # each --set, as it was typed


def save_run(path: Path, run: Run, settings: list[str]) -> None:
    header = msgspec.json.encode(SavedHeader(1, run.sidecar, settings))
    write_atomic(path, chain([header, b"\n"], run.report.blocks() if run.report else ()))


def read_saved(path: Path) -> tuple[SavedHeader | None, Report]:
    """A saved run, or a bare report such as a pinned one, which has no header of this kind."""
    data, where = read_stored(path), display_path(path)
    first = stored_header(data, where)
    if not (isinstance(first, dict) and first.keys() & {"run", "policy"}):
        raise InputError(f"{where} is not a run or a report. Make one with `sealane run LANE --out FILE`.")
    if "run" not in first:
        return None, Report(data, where)
    header = convert(first, SavedHeader, where)
    if header.run.sha256 is None:
        raise InputError(f"{where} holds a run in which a guard failed, so no case was scored.")
    report = Report(data.partition(b"\n")[2], where)
    if report.sha256 != header.run.sha256:
        raise InputError(f"{where} was edited or cut short after the run that wrote it. Run it again.")
    return header, report


def check_replaceable(path: Path) -> None:
    """A saved run replaces only another, so that a slip of the hand costs no split and no pin."""
    where = display_path(path)
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    try:
        first = stored_header(read_stored(path), where) if path.is_file() else None
        if isinstance(first, dict) and "run" in first:
            return check_format(first, where)
    except NewerFormatError:
        raise
    except InputError:
        pass
    raise InputError(
        f"{where} is not a saved run, and --out would replace it. Move it, or name another file."
    )
