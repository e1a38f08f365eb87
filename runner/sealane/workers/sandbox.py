"""What each part of a lane is kept from. `confinement` enforces it."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import expand_home
from sealane.model.lane import Lane, load_lane
from sealane.model.workspace import Workspace


@dataclass(frozen=True)
class Sandbox:
    """What a worker may reach."""

    hidden: tuple[Path, ...] = ()
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    secret: bool = False  # its cases are sealed, so its output is dropped
    trial: bool = False  # its cases are open, but it is confined as if they were sealed
    network: bool = True

    @property
    def is_read_only(self) -> bool:
        """Whether nothing that it writes outlives it, but for `write`."""
        return self.secret or self.trial


@dataclass(frozen=True)
class Sandboxes:
    """Makes the sandbox of each part of a lane. `LaneContext` makes it, and so decides `secret`."""

    lane: Lane
    secret: bool
    trial: bool = False

    def serving(self) -> Sandbox:
        """For the decider and the readers."""
        table = self.lane.spec.decider
        sandbox = Sandbox(self._gold, self._grants(table.read), self._grants(table.write), self.secret)
        for path in sandbox.write:
            if not path.exists():
                raise self.lane.error(
                    f"`write` grants {path}, which does not exist. Create it.", "decider", "write"
                )
        return sandbox

    def oracle(self) -> Sandbox:
        return Sandbox(self._gold, secret=self.secret)

    def function(self) -> Sandbox:
        """For the lane's own functions, which see gold."""
        return Sandbox(secret=self.secret)

    def _grants(self, paths: list[str]) -> tuple[Path, ...]:
        return tuple(self.lane.folder / expand_home(path) for path in paths)

    @cached_property
    def _gold(self) -> tuple[Path, ...]:
        return tuple(_places_with_gold(self.lane.workspace))


def _places_with_gold(workspace: Workspace) -> Iterator[Path]:
    with contextlib.suppress(InputError):
        workspace.make_state()  # Only what exists when a worker starts can be hidden from it.
    yield workspace.state
    yield from _ours(workspace.reports)
    yield from _ours(workspace.holdout)
    for folder in (workspace.root, *workspace.root.parents):
        yield folder / ".git"
        if (folder / ".git").is_file():
            yield _shared_repository(folder)
    for name in workspace.lane_names():
        yield workspace.lanes / name / "splits"
        with contextlib.suppress(InputError):
            lane = load_lane(workspace, name)
            yield from map(lane.split_path, lane.open_splits)


def _ours(folder: Path) -> list[Path]:
    """The whole folder, unless it is also a Python package of the user's."""
    if not any(folder.rglob("*.py")):
        return [folder]
    return [*folder.glob("*.jsonl"), *folder.glob("*.envelope.json"), folder / "html"]


def _shared_repository(folder: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that names the real one."""
    named = folder / (folder / ".git").read_text(errors="replace").removeprefix("gitdir:").strip()
    return next((parent for parent in named.parents if parent.name == ".git"), named)
