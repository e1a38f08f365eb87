"""Writing rendered files into a folder without harming anything that sealane did not write."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO

import msgspec

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.files import display_path, locked, write_together
from sealane.base.text import listing
from sealane.model.report_folder import (
    MANIFEST,
    Manifest,
    default_folder,
    file_digest,
    read_manifest,
    remove_own,
)
from sealane.model.workspace import Workspace

_CHUNK = 2**20


def output_folder(workspace: Workspace, named: str | None) -> Path:
    """The folder that --out names, or the default one."""
    if named == "":
        raise InputError("--out is empty. Name a folder.")
    folder = Path(named) if named else default_folder(workspace)
    for path in (folder,) if named else (workspace.reports, folder):
        if path.is_symlink():
            raise InputError(
                f"{display_path(path)} is a link, which is not followed. Name a real folder with --out."
            )
        if path.exists() and not path.is_dir():
            raise InputError(f"{display_path(path)} is a file. Name a folder with --out.")
    return folder


def write_files(
    folder: Path,
    files: Mapping[str, bytes | Iterable[bytes]],
    *,
    sweep: str | None = None,
    git_ignored: bool = False,
) -> None:
    """Write all of the files or none. Sealane's own earlier files that end in `sweep` are then removed."""
    with locked(folder), contextlib.ExitStack() as stack:
        known = read_manifest(folder)
        try:
            # The manifest needs each file's digest before any is put in place, and a file may not fit in memory.
            spool = stack.enter_context(tempfile.TemporaryFile(dir=folder))
            spooled = {name: _spool(spool, data) for name, data in files.items()}
        except OSError as error:
            raise InputError(f"cannot write in {display_path(folder)}: {error.strerror}.") from None
        digests = {name: digest for name, (digest, _) in spooled.items()}
        found = {name: file_digest(folder / name) for name in files if os.path.lexists(folder / name)}
        _refuse_others(
            folder,
            [name for name in found if found[name] not in (digests[name], *known.get(name, ()))],
            known,
        )
        present = {path.name: known[path.name] for path in folder.iterdir() if path.name in known}
        recorded = present | {
            name: list(dict.fromkeys([digest, found.get(name) or digest])) for name, digest in digests.items()
        }
        contents: dict[Path, bytes | Iterable[bytes]] = {
            folder / MANIFEST: canonical.dumps(msgspec.to_builtins(Manifest(1, recorded))) + b"\n"
        }
        if git_ignored and not os.path.lexists(folder / ".gitignore"):
            contents[folder / ".gitignore"] = b"*\n"
        write_together(contents | {folder / name: chunks for name, (_, chunks) in spooled.items()})
        if sweep:
            remove_own(folder, known, lambda name: name.endswith(sweep) and name not in files)


def _spool(spool: IO[bytes], data: bytes | Iterable[bytes]) -> tuple[str, Iterator[bytes]]:
    """Append the data. Gives its SHA-256, and the means to read it back."""
    start, digest = spool.tell(), hashlib.sha256()
    for chunk in [data] if isinstance(data, bytes) else data:
        digest.update(chunk)
        spool.write(chunk)
    spool.flush()
    end = spool.tell()
    chunks = (os.pread(spool.fileno(), min(_CHUNK, end - at), at) for at in range(start, end, _CHUNK))
    return digest.hexdigest(), chunks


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
