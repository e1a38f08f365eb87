"""Looking for sealed cases where they should not be. A finding names a place, and never a case."""

import gzip
import html
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sealane.data.cases import json_lines
from sealane.data.lane import load_lane
from sealane.data.workspace import Workspace
from sealane.errors import InputError
from sealane.files import clean_text, shown
from sealane.holdout import envelope
from sealane.holdout.git import first_commit, git, history_gap, is_in_repository, objects
from sealane.holdout.keys import Key
from sealane.holdout.passages import Likeness, Passages
from sealane.holdout.store import Store

_MAX_BYTES = 256 * 2**20
_SKIPPED_FOLDERS = (".git", "node_modules", "__pycache__", ".mypy_cache", ".ruff_cache")
_UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Finding:
    lane: str
    split: str
    place: str
    line: int
    likeness: Likeness
    commit: str | None = None  # None in the working tree


@dataclass
class Scan:
    findings: list[Finding] = field(default_factory=list)
    files: int = 0
    objects: int = 0
    skipped: list[str] = field(default_factory=list)


def scan(workspace: Workspace, stores: Sequence[Store], keys: list[Key]) -> Scan:
    """It costs no look, since no decider is run."""
    sought = [(store, _passages(store, keys)) for store in stores]
    result = Scan()

    def search(data: bytes) -> list[tuple[Store, int, Likeness]]:
        return [
            (store, line, likeness)
            for text in _texts(data)
            for store, passages in sought
            for line, likeness in sorted((passages.find(text) | _same_rows(passages, text)).items())
        ]

    top = Path((git(workspace.root, "rev-parse", "--show-toplevel") or str(workspace.root)).rstrip("\n"))
    clean: set[int] = set()  # Most of git's objects are the files that were just read.
    for path in dict.fromkeys([*_files(top), *_open_splits(workspace)]):
        try:
            if path.stat().st_size > _MAX_BYTES:
                result.skipped.append(f"{shown(path)} is larger than {_MAX_BYTES // 2**20} MiB")
                continue
            data = path.read_bytes()
        except OSError as error:
            result.skipped.append(f"{shown(path)}: {error.strerror}")
            continue
        result.files += 1
        if not (found := search(data)):
            clean.add(hash(data))
        result.findings += [
            Finding(store.lane.name, store.split, shown(path), line, likeness)
            for store, line, likeness in found
        ]
    for name, place, data in _history(top, result):
        result.objects += 1
        if hash(data) not in clean and (found := search(data)):
            commit = (first_commit(top, name) or "the index") if place else name[:7]
            result.findings += [
                Finding(store.lane.name, store.split, place or "(commit message)", line, likeness, commit)
                for store, line, likeness in found
            ]
    return result


def _passages(store: Store, keys: list[Key]) -> Passages:
    with store.lock():
        seal = store.seal()
        plaintext = store.decrypt(seal, store.holder(seal, keys, signs=False))
    return Passages(case.input for case in envelope.cases_in(plaintext))


def _same_rows(passages: Passages, text: str) -> dict[int, Likeness]:
    """An input as short as `7` can be told only in a row of JSON Lines."""
    if not text.lstrip().startswith("{") or '"input"' not in text:
        return {}
    return {
        line: "copy"
        for line, row in json_lines(text.encode())
        if isinstance(row, dict) and "input" in row and passages.holds(row["input"])
    }


def _texts(data: bytes) -> Iterator[str]:
    """The file as text, or the members of a gzip or zip file, which spreadsheets and documents are."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_MAX_BYTES)
        elif data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for member in archive.infolist():
                    with archive.open(member) as file:
                        text = _decode(file.read(_MAX_BYTES))
                    is_xml = member.filename.endswith(".xml")
                    yield html.unescape(re.sub("<[^<>]*>", " ", text)) if is_xml else text
            return
    except _UNREADABLE:
        pass  # It is not the archive that it seemed, so its bytes are read as they are.
    yield _decode(data)


def _decode(data: bytes) -> str:
    try:
        return clean_text(data, "").decode()
    except InputError:
        if b"\0" not in data:
            return data.decode("cp1252", errors="replace")
        # Databases and pickles hold text as it is, among their other bytes.
        return b"\n".join(re.findall(rb"[ -~]{16,}", data)).decode()


def _files(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        is_environment = "pyvenv.cfg" in names and Path(folder) != top
        folders[:] = [] if is_environment else sorted(set(folders).difference(_SKIPPED_FOLDERS))
        if not is_environment:
            yield from (path for name in sorted(names) if (path := Path(folder, name)).is_file())


def _open_splits(workspace: Workspace) -> Iterator[Path]:
    """They may lie outside the working tree."""
    for name in workspace.lane_names():
        lane = load_lane(workspace, name)
        yield from (lane.split_path(split).resolve() for split in lane.open_splits)


def _history(top: Path, result: Scan) -> Iterator[tuple[str, str | None, bytes]]:
    """The name, path and content of each file and commit that a branch, tag, stash, reflog or the index holds."""
    if not is_in_repository(top):
        return
    listed = git(top, "rev-list", "--objects", "--all", "--reflog", "--indexed-objects")
    if listed is None:
        raise InputError(
            f"git cannot read the history of {top}, so it was not scanned. Try `git status` there."
        )
    if gap := history_gap(top):
        result.skipped.append(f"older commits, since {gap}")
    paths = {name: path for name, _, path in (line.partition(" ") for line in listed.split("\n") if line)}
    for name, kind, data in objects(top, paths):
        if kind == "blob" and len(data) > _MAX_BYTES:
            result.skipped.append(f"{paths[name]} in git history is larger than {_MAX_BYTES // 2**20} MiB")
        elif kind == "blob":
            yield name, paths[name] or name[:7], data
        elif kind != "tree":
            yield name, None, data.partition(b"\n\n")[2]
