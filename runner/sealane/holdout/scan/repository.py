"""What a git repository holds, for the scan: files and messages in its history, Git LFS objects and submodules."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sealane.base.git import common_folder, git, git_output, objects

_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})"
)
_GITLINK = "160000"
# The options undo any setting that would hide or reword a change.
_EVERY_CHANGE = (
    *("log", "--all", "--reflog", "--topo-order", "--format=%h", "--raw", "--no-abbrev", "--root", "-m"),
    *("--no-renames", "--no-color", "--no-show-signature", "--ignore-submodules=none"),
)


class Stored(NamedTuple):
    """A file in history, or with no path, the message of a commit or tag."""

    name: str
    path: str | None
    data: bytes


class _Change(NamedTuple):
    commit: str
    mode: str
    path: str


class Repository:
    """A working tree or a bare git folder. Its methods raise GitError when git cannot read it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = common_folder(folder)

    def contents(self) -> Iterator[Stored]:
        """All that a branch, tag, stash, reflog or the index holds."""
        listed = git_output(self.folder, "rev-list", "--objects", "--all", "--reflog", "--indexed-objects")
        paths = {name: path for name, _, path in (line.partition(" ") for line in listed.split("\n") if line)}
        # Trees hold no text, and in a wide folder they outweigh everything else.
        kinds = git_output(self.folder, "cat-file", "--batch-check=%(objecttype)", stdin="\n".join(paths))
        wanted = [name for name, kind in zip(paths, kinds.splitlines(), strict=True) if kind != "tree"]
        for name, kind, data in objects(self.folder, wanted):
            if kind == "blob":
                yield Stored(name, paths[name] or name[:7], data)
            else:
                yield Stored(name, None, data.partition(b"\n\n")[2])

    def first_commit(self, blob: str) -> str | None:
        return self._changes[blob].commit[:7] if blob in self._changes else None

    def lfs_file(self, data: bytes) -> Path | None:
        """Where the content that a Git LFS pointer stands for would be. None for any other data."""
        if not (pointer := _LFS_POINTER.match(data)):
            return None
        digest = pointer[1].decode()
        return self._lfs_folder / "objects" / digest[:2] / digest[2:4] / digest

    def submodule_commits(self) -> dict[str, str]:
        """Each commit that a submodule has been at, with the submodule's path."""
        return {name: change.path for name, change in self._changes.items() if change.mode == _GITLINK}

    def submodule_stores(self) -> Iterator[Path]:
        """The git folders of its submodules, which stay when one is removed."""
        pending = [self.store / "modules"]
        while pending:
            folder = pending.pop()
            if (folder / "HEAD").is_file():
                yield folder
            elif folder.is_dir():
                pending += sorted(folder.iterdir())

    @cached_property
    def _lfs_folder(self) -> Path:
        return self.store / (git(self.folder, "config", "lfs.storage") or "lfs").rstrip("\n")

    @cached_property
    def _changes(self) -> dict[str, _Change]:
        """The oldest change that brought each object in, from one walk of the history."""
        changes, commit = {}, ""
        for line in git_output(self.folder, *_EVERY_CHANGE).split("\n"):
            if line.startswith(":"):
                fields, _, path = line.partition("\t")
                _, mode, _, name, _ = fields.split(" ")
                changes[name] = _Change(commit, mode, path)
            elif line:
                commit = line
        return changes
