"""Earlier versions of seals and ledgers: in git history, and in this clone's own record of what it wrote.

They are found by what they hold and not by where they lie, so moving a workspace or renaming a lane hides none.
"""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import locked, read_bytes, write_atomic
from sealane.base.git import (
    GitError,
    committed_files,
    common_folder,
    git_output,
    head_commit,
    is_in_repository,
)
from sealane.holdout.records import Ledger, Seal, Untrusted
from sealane.model.looks import LEDGER_SUFFIX
from sealane.model.workspace import Workspace

SEAL_SUFFIX = ".seal.json"


@dataclass(frozen=True)
class History:
    """Each method gives the texts of files, unchecked, and raises Untrusted when git cannot give them all."""

    workspace: Workspace

    def committed(self, suffix: str) -> list[bytes]:
        """The seals or the ledgers in the commits that lead to HEAD."""
        return [data for path, data in self._up_to_head() if path.endswith(suffix)]

    def committed_at(self, path: Path) -> list[bytes]:
        if not (files := self._up_to_head()):
            return []
        root = self.workspace.root
        with _reading_git():
            name = (
                git_output(root, "rev-parse", "--show-prefix").rstrip("\n")
                + path.relative_to(root).as_posix()
            )
        return [data for found, data in files if found == name]

    def ledgers_ahead(self, *revisions: str) -> list[bytes]:
        """The ledgers in the commits that these revisions have and HEAD lacks."""
        root = self.workspace.root
        with _reading_git():
            head = head_commit(root)
            files = committed_files(root, [*revisions, f"^{head}"], [LEDGER_SUFFIX]) if head else []
        return [data for _, data in files]

    def checkout_file(self, lane: str, split: str) -> Path:
        return self.workspace.state / "looks" / lane / f"{split}.jsonl"

    def written_in_checkout(self) -> list[bytes]:
        """The seals and entries that were written in this workspace, which outlive `git restore holdout`."""
        return [read_bytes(path) for path in sorted(self.workspace.state.glob("looks/*/*.jsonl"))]

    def written_in_clone(self) -> list[bytes]:
        """The same for all of the clone's worktrees, which outlive `git clean` and `git mv` too."""
        folder = self._clone_folder()
        return [read_bytes(path) for path in sorted(folder.glob("*.jsonl"))] if folder else []

    def remember(self, seal: Seal, ledger: Ledger) -> None:
        lines = seal.as_line() + ledger.as_bytes()
        self.workspace.make_state()
        _add_lines(self.checkout_file(seal.lane, seal.split), lines)
        if folder := self._clone_folder():
            with contextlib.suppress(InputError):  # A sandbox or a container may have git's folder read-only.
                _add_lines(folder / f"{seal.commitment}.jsonl", lines)

    def _up_to_head(self) -> list[tuple[str, bytes]]:
        with _reading_git():
            head = head_commit(self.workspace.root)
            return _files_up_to(self.workspace.root, head) if head else []

    def _clone_folder(self) -> Path | None:
        root = self.workspace.root
        with _reading_git():
            return common_folder(root) / "sealane" / "looks" if is_in_repository(root) else None


@functools.lru_cache(maxsize=1)
def _files_up_to(root: Path, commit: str) -> list[tuple[str, bytes]]:
    """One walk of the history serves every split of a workspace."""
    return committed_files(root, [commit], [SEAL_SUFFIX, LEDGER_SUFFIX])


@contextlib.contextmanager
def _reading_git() -> Iterator[None]:
    try:
        yield
    except GitError as error:
        raise Untrusted(
            f"git history cannot be read, so a look that was rolled back would not show: {error}. "
            "Mend the repository, or use a fresh clone."
        ) from None


def _add_lines(path: Path, data: bytes) -> None:
    with locked(path.parent):
        earlier = read_bytes(path) if path.is_file() else b""
        lines = dict.fromkeys([*earlier.splitlines(), *data.splitlines()])
        write_atomic(path, (line + b"\n" for line in lines))
