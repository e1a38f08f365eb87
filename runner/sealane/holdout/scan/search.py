"""Looking for sealed cases where they should not be. A finding names a place, and never a case."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.base.git import GitError, git, history_gap, is_in_repository
from sealane.base.jsonl import json_lines
from sealane.holdout.keys import Key
from sealane.holdout.scan.contents import MAX_BYTES, Contents
from sealane.holdout.scan.passages import Likeness, Passages
from sealane.holdout.scan.repository import Repository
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
    nested: list[Path] = []
    for path in dict.fromkeys([*_files(top, nested), *_open_splits(workspace, result)]):
        search.in_file(path)
    try:
        search.in_repository(top, "")
    except GitError as error:
        raise InputError(f"git cannot read the history of {top}, so it was not scanned: {error}.") from None
    for folder in nested:
        search.in_submodule(folder, f"{folder.relative_to(top)}/")
    while search.submodule_stores:
        search.in_submodule(*search.submodule_stores.pop())
    for place in sorted(
        {path for name, path in search.submodule_commits.items() if name not in search.messages}
    ):
        search.skip(
            f"submodule {place}", "some of its commits are not here. Try `git submodule update --init`"
        )
    return result


@dataclass
class _Search:
    """A scan under way."""

    sought: list[tuple[Store, Passages]]
    result: Scan = field(default_factory=Scan)
    clean: set[int] = field(default_factory=set)  # Most of git's objects are the files that were just read.
    stores: set[Path] = field(default_factory=set)  # the git folders that were searched
    messages: set[str] = field(default_factory=set)  # the commits and tags that were searched
    submodule_stores: list[tuple[Path, str]] = field(default_factory=list)
    submodule_commits: dict[str, str] = field(default_factory=dict)

    def in_file(self, path: Path) -> None:
        place = display_path(path)
        if (data := self.read(path, place)) is None:
            return
        self.result.files += 1
        if found := self.find(data, place):
            self.report(found, place)
        else:
            self.clean.add(hash(data))

    def in_repository(self, folder: Path, prefix: str) -> None:
        """`prefix` stands before the paths of its files."""
        if not is_in_repository(folder) or (repository := Repository(folder)).store in self.stores:
            return
        self.stores.add(repository.store)
        if gap := history_gap(folder):
            self.skip(f"older commits{prefix and ' of ' + prefix}", gap)
        for name, path, stored in repository.contents():
            self.result.objects += 1
            if path is None:
                self.messages.add(name)
            where = f"{prefix}{path or name[:7]} in git history"
            data = self._content(stored, repository, where)
            if data and hash(data) not in self.clean and (found := self.find(data, where)):
                commit = (repository.first_commit(name) or "the index") if path else name[:7]
                self.report(found, prefix + (path or "(commit message)"), commit)
        self.submodule_commits |= {name: prefix + at for name, at in repository.submodule_commits().items()}
        self.submodule_stores += (
            (store, f"{prefix}{store.relative_to(repository.store / 'modules')}/")
            for store in repository.submodule_stores()
        )

    def in_submodule(self, folder: Path, prefix: str) -> None:
        try:
            self.in_repository(folder, prefix)
        except GitError as error:
            self.skip(f"the history of {prefix}", str(error))

    def _content(self, stored: bytes, repository: Repository, place: str) -> bytes | None:
        if large := repository.lfs_file(stored):
            if large.is_file():
                return self.read(large, place)
            self.skip(place, "Git LFS holds it, and it is not in this clone. Try `git lfs fetch --all`")
        elif len(stored) > MAX_BYTES:
            self.skip(place, _TOO_LARGE)
        else:
            return stored
        return None

    def read(self, path: Path, place: str) -> bytes | None:
        try:
            if path.stat().st_size <= MAX_BYTES:
                return path.read_bytes()
            self.skip(place, _TOO_LARGE)
        except OSError as error:
            self.skip(place, str(error.strerror))
        return None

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


def _files(top: Path, nested: list[Path]) -> Iterator[Path]:
    """Each folder that is a repository of its own is added to `nested`."""
    for folder, folders, names in os.walk(top):
        if ".git" in (*folders, *names) and Path(folder) != top:
            nested.append(Path(folder))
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
