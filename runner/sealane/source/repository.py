"""The files of the repository that holds a workspace, as far as a lane's code could depend on them."""

import contextlib
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from sealane.base.git import git
from sealane.model.lane import Lane
from sealane.model.sources import FILE_NAME
from sealane.source.digests import LITTER, walk
from sealane.source.modules import SEALANE
from sealane.workers.interpreters import function_folders
from sealane.workers.sandbox import Sandboxes

_CACHES = (LITTER - {".venv"}) | {
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".hg",
    ".svn",
    ".jj",
}
_HOLDERS = ("recipients.txt", "signers.txt")
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


def is_litter(name: str) -> bool:
    return name in _CACHES or name.endswith((".egg-info", ".dist-info"))


def is_environment(folder: str) -> bool:
    return any(os.access(f"{folder}/{sign}", os.F_OK) for sign in _ENVIRONMENT_SIGNS)


def is_within(path: str, folders: tuple[str, ...]) -> bool:
    return path.startswith(folders) and f"{path}/".startswith(tuple(f"{f.rstrip('/')}/" for f in folders))


def top_of(root: Path) -> Path:
    """The top of the git checkout, or the workspace itself where there is none or git ignores it."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    return root if top == root or git(root, "check-ignore", "-q", ".") is not None else top


class Tree:
    """The folders and files under some folders, through links, less caches, Python environments and Sealane."""

    def __init__(self, tops: tuple[str, ...], without: tuple[str, ...] = ()) -> None:
        self.folders: list[str] = []
        self.files: list[str] = []
        self.linked_files: list[str] = []
        self.bytecode: list[str] = []  # the `__pycache__` folders
        self.environments: list[str] = []
        self._without = {*without, str(SEALANE)}
        for top in tops:
            for folder, entries in walk(top, self._enters):
                self.folders.append(folder)
                for entry in entries:
                    is_file = Path(entry).is_file() if entry.is_symlink() else entry.is_file()
                    if is_file and entry.path not in self._without and not is_litter(entry.name):
                        self.files.append(entry.path)
                        self.linked_files += [entry.path] if entry.is_symlink() else []

    def _enters(self, entry: os.DirEntry[str]) -> bool:
        if entry.name == "__pycache__":
            self.bytecode.append(entry.path)
        if is_litter(entry.name) or entry.path in self._without:
            return False
        if is_environment(entry.path):
            self.environments.append(entry.path)
            return False
        return True


class Repository:
    """One look at the repository, with or without the folders of `other_lanes`.

    Paths are absolute, and names are paths from the workspace.
    """

    def __init__(self, lane: Lane, *, other_lanes: bool = True) -> None:
        self._lane, self._other_lanes = lane, other_lanes
        self._sandboxes = Sandboxes(lane, secret=False)
        self.root, self.top = str(lane.workspace.root), str(top_of(lane.workspace.root))
        # What a run may write cannot be held still. A grant of the whole workspace does not excuse all of it.
        writable = map(os.path.normpath, self._sandboxes.grants(lane.spec.decider.write))
        self.granted = tuple(path for path in writable if not is_within(self.root, (path,)))

    @cached_property
    def ours(self) -> tuple[str, ...]:
        """What a pin or a look writes. A fingerprint that covered it could never hold."""
        workspace = self._lane.workspace
        lanes = {path.name for path in workspace.lanes.iterdir()} | {"html"}
        reports = [
            p for p in workspace.reports.glob("*") if p.name.partition(".")[0] in lanes and p.suffix != ".py"
        ]
        held = [path for path in workspace.holdout.glob("*") if path.name in lanes or path.name in _HOLDERS]
        return tuple(map(str, (workspace.state, *reports, *held)))

    @cached_property
    def tree(self) -> Tree:
        return Tree((self.top,), self.ours if self._other_lanes else (*self.ours, *_other_lanes(self._lane)))

    @cached_property
    def _gold(self) -> tuple[str, ...]:
        return tuple(map(os.path.normpath, self._sandboxes.gold))

    def name(self, path: str) -> str:
        return os.path.relpath(path, self.root)

    def holds(self, path: str) -> bool:
        return is_within(path, (self.top,)) and not is_within(path, tuple(self.tree.environments))

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores it, so that a fresh clone lacks it."""
        while path and path not in self._ignored:
            path = path.rpartition("/")[0]
        return bool(path)

    def is_gold(self, path: str) -> bool:
        """Whether it is hidden from the decider."""
        grants = map(os.path.normpath, self._sandboxes.grants(self._lane.spec.decider.read))
        return is_within(path, self._gold) and not any(
            is_within(path, (grant,)) and is_within(grant, self._gold) for grant in grants
        )

    def is_content(self, path: str) -> bool:
        """Whether it counts when the whole repository does. Any other file counts only if a lane opens it."""
        return self.holds(path) and not (
            is_within(path, (*self._gold, *self.granted)) or self._is_setting(path)
        )

    def is_sealanes(self, path: str) -> bool:
        """Whether Sealane itself may open it during a run."""
        return is_within(path, (f"{self._lane.folder}/splits",)) or self._is_setting(path)

    def contents(self, *, ignored: bool) -> list[str]:
        return [p for p in self.tree.files if (ignored or not self.is_ignored(p)) and self.is_content(p)]

    def _is_setting(self, path: str) -> bool:
        parts = tuple(path.removeprefix(f"{self.root}/").split("/"))
        in_lane = (
            len(parts) == 3 and parts[0] == "lanes" and parts[2] in ("lane.toml", "contract.md", FILE_NAME)
        )
        return in_lane or parts == ("lanes", "registry.toml") or parts[-1] in (".gitignore", ".gitattributes")

    @cached_property
    def _ignored(self) -> set[str]:
        if not Path(self.top, ".git").exists():
            return set()
        listed = git(
            Path(self.top), "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
        return {f"{self.top}/{name}".rstrip("/") for name in (listed or "").split("\0") if name}


def _other_lanes(lane: Lane) -> set[str]:
    lanes = str(lane.workspace.lanes)
    return {f"{lanes}/{name}" for name in lane.workspace.lane_names() if name != lane.name}


def source_of(path: str) -> str:
    """For cached bytecode, the file that it stands for. Any other path is its own source."""
    package, found, name = path.rpartition("/__pycache__/")
    return f"{package}/{name.partition('.')[0]}.py" if found else path


def drop_stale_bytecode(lane: Lane) -> None:
    """Remove the project's cached bytecode where its source has been touched since.

    Python trusts a cache whose source has the same size and second. Workers compile from source, but a command
    or a process that a worker starts would run the old code.
    """
    top = str(top_of(lane.workspace.root))
    further = (
        *map(str, function_folders(lane)),
        *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)),
    )
    outside = (
        folder for folder in further if not is_within(folder, (top,)) and not folder.endswith("-packages")
    )
    for tree in (top, *outside):
        for cached in _cached_under(tree, {str(SEALANE), *_other_lanes(lane)}):
            with contextlib.suppress(OSError):
                if Path(source_of(str(cached))).stat().st_ctime_ns >= cached.stat().st_mtime_ns:
                    cached.unlink()


def _cached_under(top: str, without: set[str]) -> Iterator[Path]:
    def enters(entry: os.DirEntry[str]) -> bool:
        is_foreign = entry.name == "node_modules" or entry.path in without
        return not (is_foreign or is_litter(entry.name) or is_environment(entry.path))

    for folder, entries in walk(top, enters):
        if any(entry.name == "__pycache__" for entry in entries):
            yield from Path(folder, "__pycache__").glob("*.pyc")
