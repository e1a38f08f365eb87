"""The files of the workspace that a recorded function used, and whether they are still as they were."""

import contextlib
import os
from collections.abc import Collection, Mapping
from functools import cache, cached_property
from pathlib import Path

from sealane.base import canonical
from sealane.base.git import GitError, git_output
from sealane.model.lane import Lane
from sealane.source.digests import file_digest
from sealane.source.monitor import Monitor
from sealane.source.repository import Repository, is_litter, is_within
from sealane.source.uses import Reports, Uses
from sealane.workers.watching import is_installed

_ABSENT = ""


class UsedFiles:
    """States go by a path from the workspace: a file's digest, or with a last slash that of a folder's names.

    A file that was looked for in vain counts too, since the function would use it once it is there.
    """

    def __init__(self, lane: Lane, cleanup: contextlib.ExitStack) -> None:
        self._workspace, self._cleanup = lane.workspace, cleanup
        self._repository = Repository(lane, other_lanes=False)
        self._monitor: Monitor | None = None
        self._opened: dict[str, bool] = {}
        self.state = cache(self._state)
        self._counts = cache(self._is_the_projects)
        self._are_local = cache(self._git_leaves_out)

    def watch(self) -> None:
        """A program that the function starts reports nothing, so the kernel is asked what it opens."""
        if self._monitor is None:
            tree = self._repository.tree
            monitor = Monitor((*tree.folders, *tree.bytecode, *tree.linked_files))
            self._monitor = self._cleanup.enter_context(contextlib.closing(monitor))

    def programs_opened_more(self) -> bool:
        news = self._monitor.news() if self._monitor else {}
        self._opened |= news
        return bool(news)

    def states(self, loaded: Reports, covered: Collection[Path]) -> dict[str, str]:
        """Of all that was used so far, less `covered` and what the function wrote."""
        uses, root = Uses.of(loaded), self._workspace.root
        for path, was_read in self._opened.items() if uses.started_process else ():
            (uses.read if was_read else uses.written).add(path)
        written = set(map(os.path.normpath, uses.written))
        known = {*map(str, covered), *(os.path.normpath(root / name) for name in uses.code), *written}
        files = set(map(os.path.normpath, uses.read | uses.probed)) - known
        folders = set(map(os.path.normpath, uses.listed)) - {str(Path(path).parent) for path in written}
        name = self._repository.name
        names = [name(path) for path in filter(self._counts, files) if not Path(path).is_dir()]
        names += [f"{name(path)}/" for path in filter(self._counts, folders)]
        return {name: self.state(name) for name in sorted(names)}

    def absent(self, states: Mapping[str, str]) -> tuple[str, ...] | None:
        """The names that may be absent and are, as a local index is in CI. None when anything else has changed."""
        changed = tuple(name for name, state in states.items() if self.state(name) != state)
        is_excused = not changed or (not any(map(self.state, changed)) and self._are_local(changed))
        return changed if is_excused else None

    @cached_property
    def _apart(self) -> tuple[str, ...]:
        return (*self._repository.ours, *self._repository.granted)

    def _is_the_projects(self, path: str) -> bool:
        """Hidden files, such as .env, differ between machines."""
        repository = self._repository
        if not is_within(path, (repository.root,)) or is_installed(path) or is_within(path, self._apart):
            return False
        parts = Path(path).relative_to(repository.root).parts
        is_hidden = any(part.startswith(".") or is_litter(part) for part in parts)
        is_text = path.encode(errors="replace").decode() == path
        return is_text and not (is_hidden or repository.is_gold(path) or repository.is_sealanes(path))

    def _state(self, name: str) -> str:
        workspace, path = self._workspace, self._workspace.root / name
        with contextlib.suppress(OSError):
            if not name.endswith("/"):
                return file_digest(path) if path.is_file() else _ABSENT
            # A fresh clone lacks what git ignores, and a pin may make Sealane's own folders.
            is_ignored = self._repository.is_ignored
            return canonical.digest(
                sorted(
                    inner.name
                    for inner in set(path.iterdir()) - {workspace.reports, workspace.holdout}
                    if self._counts(str(inner)) and is_ignored(str(inner)) == is_ignored(str(path))
                )
            )
        return _ABSENT

    def _git_leaves_out(self, names: tuple[str, ...]) -> bool:
        """With no repository, nothing says that a file belongs to the project."""
        if not Path(self._repository.top, ".git").exists():
            return True
        try:
            ignored = git_output(
                self._workspace.root, "check-ignore", "-z", "--stdin", stdin="\0".join(names) + "\0"
            )
        except GitError:
            return False
        return ignored.count("\0") == len(names)
