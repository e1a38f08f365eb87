"""The files that a lane's decisions depend on, and their digests."""

import hashlib
from pathlib import Path

from sealane.data.lane import Lane
from sealane.errors import InputError
from sealane.files import clean_text, read_bytes, shown

# Larger files are models and the like. They are hashed as they are, without being held in memory.
_MAX_TEXT_BYTES = 256 * 2**20
_LITTER = frozenset(["__pycache__", ".DS_Store", ".sealane", ".git", ".venv"])


def data_digests(lane: Lane) -> dict[str, str]:
    root, lanes = lane.workspace.root, lane.workspace.lane_names()
    digests: dict[str, str] = {}
    for pattern in lane.spec.contract.data or ():
        try:
            found = list(root.glob(pattern))
        except (ValueError, NotImplementedError, IndexError, AttributeError, OSError):
            found = []
        inside = [inner for path in found if path.is_dir() for inner in path.rglob("*")]
        files = [
            path
            for path in found + inside
            if path.is_file() and not _is_output(path.relative_to(root), lanes)
        ]
        if not files:
            raise InputError(
                f"{shown(lane.file)}: data pattern {pattern!r} matches no file. Patterns are relative to the workspace."
            )
        digests |= {path.relative_to(root).as_posix(): file_digest(path) for path in files}
    return dict(sorted(digests.items()))


def _is_output(path: Path, lanes: list[str]) -> bool:
    """What tools write, sealane included. A pin that covered its own files could never hold."""
    folder, name = (*path.parts, "")[:2]
    is_ours = folder in ("reports", "holdout") and name.partition(".")[0] in (*lanes, "html")
    return is_ours or path == Path("lanes/registry.toml") or not _LITTER.isdisjoint(path.parts)


def file_digest(path: Path) -> str:
    """Text is hashed without its byte order mark and with LF line ends, so that every checkout agrees."""
    if path.is_file() and path.stat().st_size > _MAX_TEXT_BYTES:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    data = read_bytes(path)
    try:
        text = clean_text(data, "")
    except InputError:
        # Text in an older encoding has line ends too.
        text = data.replace(b"\r\n", b"\n")
    return hashlib.sha256(data if b"\0" in text else text).hexdigest()
