"""How each part of a lane is launched in a worker, and what it is kept from."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

from sealane.base.errors import InputError
from sealane.base.files import display_path, expand_home
from sealane.model.lane import Lane, load_lane
from sealane.model.workspace import Workspace

# input:     f(item, **keywords)
# arguments: the item is [positional, keywords], and a returned iterator becomes a list
# discard:   f(item) is called for what it loads, and its result is dropped
CallMode: TypeAlias = Literal["input", "arguments", "discard"]
# Each file of code that a worker loaded, and the file that asked for it.
Loaded: TypeAlias = dict[str, str | None]


@dataclass(frozen=True)
class Sandbox:
    """What a worker may reach. With `secret`, it writes to a scratch folder only, and its output is dropped."""

    hidden: tuple[Path, ...] = ()
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    secret: bool = False


@dataclass(frozen=True)
class Launch:
    """What a worker runs, and under which limits."""

    role: str  # how messages name it, such as "the decider"
    target: str | tuple[str, ...]  # "module:function", or a command and its arguments
    folder: Path  # the current folder, and where modules are found unless `path` says otherwise
    path: tuple[Path, ...] = ()
    mode: CallMode = "input"
    timeout: float = 30
    hash_seed: int = 1
    sandbox: Sandbox = Sandbox()

    @property
    def is_command(self) -> bool:
        return not isinstance(self.target, str)

    def __str__(self) -> str:
        return f"{self.role} ({self.target if isinstance(self.target, str) else ' '.join(self.target)})"


# A guard sees a whole split in one call.
GUARD_SECONDS = 600


@dataclass(frozen=True)
class Launcher:
    """Makes the launch of each part of a lane. `LaneContext` makes it, and so decides `secret`."""

    lane: Lane
    hash_seed: int
    secret: bool

    def decider(self) -> Launch:
        table = self.lane.spec.decider
        assert table.target
        return self._serving("the decider", table.target, "input")

    def reader(self, target: str) -> Launch:
        return self._serving("a reader", target, "discard")

    def _serving(self, role: str, target: str | tuple[str, ...], mode: CallMode) -> Launch:
        table = self.lane.spec.decider
        sandbox = Sandbox(self._gold, self._grants(table.read), self._grants(table.write), self.secret)
        for path in sandbox.write:
            if not path.exists():
                raise InputError(
                    f"{display_path(self.lane.file)}: `write` grants {path}, which does not exist. Create it."
                )
        return Launch(
            role, target, self.lane.workspace.root, (), mode, table.timeout, self.hash_seed, sandbox
        )

    def oracle(self) -> Launch:
        table, root = self.lane.spec.oracle, self.lane.workspace.root
        assert table.target
        mode: CallMode = "arguments" if table.fields else "input"
        sandbox = Sandbox(self._gold, secret=self.secret)
        path = (root, self.lane.folder)
        return Launch("the oracle", table.target, root, path, mode, table.timeout, self.hash_seed, sandbox)

    def function(self, role: str, target: str, timeout: float = GUARD_SECONDS) -> Launch:
        """One of the lane's own functions. Each item is `[positional, keywords]`."""
        root = self.lane.workspace.root
        path = (self.lane.folder, root)
        return Launch(
            role, target, root, path, "arguments", timeout, self.hash_seed, Sandbox(secret=self.secret)
        )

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
