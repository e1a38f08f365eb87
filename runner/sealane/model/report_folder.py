"""A folder of rendered reports: the names of its files, and which of them are sealane's own.

A manifest in the folder holds the SHA-256 of each file that sealane wrote. A file is sealane's only while its
bytes still match, so an edited page is the user's.
"""

import contextlib
import hashlib
import os
import re
import stat
from collections.abc import Callable
from pathlib import Path

from sealane.base import canonical
from sealane.base.documents import StrictStruct, read_json
from sealane.base.errors import InputError
from sealane.base.files import display_path, locked
from sealane.model.workspace import Workspace, check_name

MANIFEST = ".sealane-report.json"


class Manifest(StrictStruct, frozen=True):
    format: int
    # A file has two digests after it is replaced, so that a write cut short leaves the old one recognised.
    files: dict[str, list[str]]


def file_name(lane: str, ending: str) -> str:
    """No lane's name has a dot, so a name with one more cannot clash with another lane's."""
    try:
        check_name(lane, "lane")
    except InputError:
        plain = re.sub(r"[^\w-]", "_", lane)[:40]
        return f"{plain or '_'}.{canonical.sha256(os.fsencode(lane))[:8]}.{ending}"
    is_taken = lane.casefold() == "index" and ending in ("html", "md")
    return f"{lane}.lane.{ending}" if is_taken else f"{lane}.{ending}"


def default_folder(workspace: Workspace) -> Path:
    return workspace.reports / "html"


def remove_own(folder: Path, known: dict[str, list[str]], is_unwanted: Callable[[str], bool]) -> None:
    """Names come from the folder and not from the manifest, so that an edited one cannot point outside."""
    for path in list(folder.iterdir()):
        if path.name in known and is_unwanted(path.name) and file_digest(path) in known[path.name]:
            path.unlink()


def remove_rendered(workspace: Workspace, lane: str) -> None:
    """Remove the lane's files, and the indexes, from the default folder."""
    if (folder := default_folder(workspace)).is_dir() and not folder.is_symlink():
        with contextlib.suppress(InputError), locked(folder):
            remove_own(folder, read_manifest(folder), lambda name: name.partition(".")[0] in (lane, "index"))


def read_manifest(folder: Path) -> dict[str, list[str]]:
    path = folder / MANIFEST
    if not os.path.lexists(path):
        return {}
    if not _is_plain_file(path):
        raise InputError(
            f"{display_path(path)} is not a plain file. Move it, or choose another folder with --out."
        )
    try:
        return read_json(path, Manifest).files
    except InputError as error:
        raise InputError(
            f"{error}\nNothing was written. Empty the folder, or choose another with --out."
        ) from None


def _is_plain_file(path: Path) -> bool:
    return stat.S_ISREG(path.lstat().st_mode)


def file_digest(path: Path) -> str | None:
    """None for a link, a folder or a pipe, none of which is ever opened."""
    if not _is_plain_file(path):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
