"""Looking for sealed cases where they should not be. A finding names a place, and never a case."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.base.git import first_commit, git, history_gap, is_in_repository, objects
from sealane.base.jsonl import json_lines
from sealane.holdout.keys import Key
from sealane.holdout.scan.contents import MAX_BYTES, Contents
from sealane.holdout.scan.passages import Likeness, Passages
from sealane.holdout.store import Store, cases_in
from sealane.model.lane import load_lane
from sealane.model.workspace import Workspace

_SKIPPED_FOLDERS = (".git", "node_modules", "__pycache__", ".mypy_cache", ".ruff_cache")
_TOO_LARGE = f"it is larger than {MAX_BYTES // 2**20} MiB"


@dataclass(frozen=True)
class Leak:
    lane: str
    split: str
    place: str
    line: int
    likeness: Likeness
    commit: str | None = None  # None in the working tree


@dataclass
class Scan:
    findings: list[Leak] = field(default_factory=list)
    files: int = 0
    objects: int = 0
    skipped: list[str] = field(default_factory=list)


def scan(workspace: Workspace, stores: Sequence[Store], keys: list[Key]) -> Scan:
    """It costs no look, since no decider is run."""
    search = _Search([(store, _passages(store, keys)) for store in stores])
    result = search.result
    top = Path((git(workspace.root, "rev-parse", "--show-toplevel") or str(workspace.root)).rstrip("\n"))
    clean: set[int] = set()  # Most of git's objects are the files that were just read.
    for path in dict.fromkeys([*_files(top), *_open_splits(workspace, result)]):
        try:
            if path.stat().st_size > MAX_BYTES:
                search.skip(display_path(path), _TOO_LARGE)
                continue
            data = path.read_bytes()
        except OSError as error:
            search.skip(display_path(path), str(error.strerror))
            continue
        result.files += 1
        if found := search.find(data, display_path(path)):
            search.report(found, display_path(path))
        else:
            clean.add(hash(data))
    for name, place, data in _history(top, result):
        result.objects += 1
        where = f"{place or name[:7]} in git history"
        if len(data) > MAX_BYTES:
            search.skip(where, _TOO_LARGE)
        elif hash(data) not in clean and (found := search.find(data, where)):
            commit = (first_commit(top, name) or "the index") if place else name[:7]
            search.report(found, place or "(commit message)", commit)
    return result


@dataclass
class _Search:
    sought: list[tuple[Store, Passages]]
    result: Scan = field(default_factory=Scan)

    def find(self, data: bytes, place: str) -> list[tuple[Store, int, Likeness]]:
        contents = Contents(data)
        found = [
            (store, line, likeness)
            for text in contents.texts()
            for store, passages in self.sought
            for line, likeness in sorted((passages.find(text) | _same_rows(passages, text)).items())
        ]
        if contents.gap:
            self.skip(place, contents.gap)
        return found

    def report(self, found: list[tuple[Store, int, Likeness]], place: str, commit: str | None = None) -> None:
        place = self._without_cases(place)
        self.result.findings += [
            Leak(store.lane.name, store.split, place, line, likeness, commit)
            for store, line, likeness in found
        ]

    def skip(self, place: str, why: str) -> None:
        self.result.skipped.append(f"{self._without_cases(place)}: {why}")

    def _without_cases(self, place: str) -> str:
        """A cache may name its files after their inputs."""
        return "/".join(
            "(a name that quotes a case)"
            if any(
                passages.find(re.sub("[_+-]", " ", name)) or passages.find(name)
                for _, passages in self.sought
            )
            else name
            for name in place.split("/")
        )


def _passages(store: Store, keys: list[Key]) -> Passages:
    with store.lock():
        seal = store.seal()
        plaintext = store.decrypt(seal, store.holder(seal, keys, signs=False))
    return Passages(case.input for case in cases_in(plaintext))


def _same_rows(passages: Passages, text: str) -> dict[int, Likeness]:
    """An input as short as `7` can be told only in a row of JSON Lines."""
    if not text.lstrip().startswith("{") or '"input"' not in text:
        return {}
    return {
        line: "copy"
        for line, row in json_lines(text.encode())
        if isinstance(row, dict) and "input" in row and passages.holds(row["input"])
    }


def _files(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        is_environment = "pyvenv.cfg" in names and Path(folder) != top
        folders[:] = [] if is_environment else sorted(set(folders).difference(_SKIPPED_FOLDERS))
        if not is_environment:
            yield from (path for name in sorted(names) if (path := Path(folder, name)).is_file())


def _open_splits(workspace: Workspace, result: Scan) -> Iterator[Path]:
    """They may lie outside the working tree."""
    for name in workspace.lane_names():
        try:
            lane = load_lane(workspace, name)
        except InputError:
            result.skipped.append(
                f"any split of lane {name} outside the working tree: its lane.toml is broken"
            )
        else:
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
        if kind == "blob":
            yield name, paths[name] or name[:7], data
        elif kind != "tree":
            yield name, None, data.partition(b"\n\n")[2]
