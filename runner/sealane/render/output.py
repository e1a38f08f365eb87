"""Writing rendered files into a folder without harming anything that sealane did not write.

A manifest in the folder holds the SHA-256 of each file that sealane wrote. A file is sealane's only while its
bytes still match, so an edited page is the user's.
"""

import hashlib
import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

import msgspec

from sealane.base import canonical
from sealane.base.documents import StrictStruct, read_json
from sealane.base.errors import InputError
from sealane.base.files import display_path, locked, write_together
from sealane.base.text import listing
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


def output_folder(workspace: Workspace, named: str | None) -> Path:
    """The folder that --out names, or the default one."""
    if named == "":
        raise InputError("--out is empty. Name a folder.")
    folder = Path(named) if named else workspace.reports / "html"
    for path in (folder,) if named else (workspace.reports, folder):
        if path.is_symlink():
            raise InputError(
                f"{display_path(path)} is a link, which is not followed. Name a real folder with --out."
            )
        if path.exists() and not path.is_dir():
            raise InputError(f"{display_path(path)} is a file. Name a folder with --out.")
    return folder


def write_files(
    folder: Path, files: dict[str, bytes], *, sweep: str | None = None, git_ignored: bool = False
) -> None:
    """Write all of the files or none. Sealane's own earlier files that end in `sweep` are then removed."""
    with locked(folder):
        known = _read_manifest(folder)
        found = {name: _digest(folder / name) for name in files if os.path.lexists(folder / name)}
        digests = {name: canonical.sha256(data) for name, data in files.items()}
        _refuse_others(
            folder,
            [name for name in found if found[name] not in (digests[name], *known.get(name, ()))],
            known,
        )
        # Names come from the folder and not from the manifest, so that an edited one cannot point outside.
        present = {path.name: known[path.name] for path in folder.iterdir() if path.name in known}
        recorded = present | {
            name: list(dict.fromkeys([digest, found.get(name) or digest])) for name, digest in digests.items()
        }
        contents: dict[Path, bytes | Iterable[bytes]] = {
            folder / MANIFEST: canonical.dumps(msgspec.to_builtins(Manifest(1, recorded))) + b"\n"
        }
        if git_ignored and not os.path.lexists(folder / ".gitignore"):
            contents[folder / ".gitignore"] = b"*\n"
        write_together(contents | {folder / name: data for name, data in files.items()})
        for name in present.keys() - files.keys():
            if sweep and name.endswith(sweep) and _digest(folder / name) in known[name]:
                (folder / name).unlink()


def _read_manifest(folder: Path) -> dict[str, list[str]]:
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


def _digest(path: Path) -> str | None:
    """None for a link, a folder or a pipe, none of which is ever opened."""
    if not _is_plain_file(path):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _refuse_others(folder: Path, names: list[str], known: dict[str, list[str]]) -> None:
    def why(path: Path) -> str:
        if path.is_symlink():
            return "is a link, which is not followed"
        return "was changed after sealane wrote it" if path.name in known else "was not written by sealane"

    if names:
        problems = listing([f"{display_path(folder / name)} {why(folder / name)}." for name in names])
        raise InputError(
            f"{problems}\nNothing was written. Move what is in the way, or choose another folder with --out."
        )
