"""How each part of a lane is launched in a worker, and what it is kept from."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeAlias

from sealane.model.lane import Lane
from sealane.model.schema import ProgramTable
from sealane.workers.interpreters import (
    Side,
    function_folders,
    functions_side,
    import_folders,
    interpreter_of,
)
from sealane.workers.sandbox import Sandbox, Sandboxes

# input:     f(item, **keywords)
# arguments: the item is [positional, keywords], and a returned iterator becomes a list.
#            The keyword "input?" is passed only to a function that asks for the input.
# discard:   f(item) is called for what it loads, and its result is dropped
CallMode: TypeAlias = Literal["input", "arguments", "discard"]
# Each file of code that a worker loaded, and the file that asked for it.
Loaded: TypeAlias = dict[str, str | None]


@dataclass(frozen=True)
class Calling:
    """The keys of lane.toml that say how a decider or an oracle is called."""

    call: str | None = None
    returns: str | None = None
    decline_on: tuple[str, ...] = ()
    exec: bool = False
    decline_exit: tuple[int, ...] = ()
    batch: int | None = None
    concurrency: int | None = None

    @classmethod
    def of(cls, table: ProgramTable, batch: int | None = None, concurrency: int | None = None) -> "Calling":
        declines, codes = tuple(table.decline_on), tuple(table.decline_exit)
        return cls(table.call, table.returns, declines, bool(table.exec), codes, batch, concurrency)

    @property
    def overlaps(self) -> bool:
        return bool(self.batch or self.concurrency)

    @property
    def at_once(self) -> int:
        """How many cases one worker may have under way."""
        return (self.batch or 1) * (self.concurrency or 1)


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
    sandbox: Sandbox = field(default_factory=Sandbox)
    interpreter: Path | None = None  # None is Sealane's own
    side: Side | None = None  # the table of lane.toml that sets `interpreter` and `path`
    calling: Calling = Calling()
    takes_keys: bool = False  # whether it is the decider or the oracle, to which `call` and its like apply

    @property
    def is_command(self) -> bool:
        return not isinstance(self.target, str)

    @property
    def speaks_lines(self) -> bool:
        """Whether the command is itself the worker. For `exec`, a Python worker of ours starts it."""
        return self.is_command and not self.calling.exec

    def __str__(self) -> str:
        return f"{self.role} ({self.target if isinstance(self.target, str) else ' '.join(self.target)})"


# A guard sees a whole split in one call.
GUARD_SECONDS = 600


@dataclass(frozen=True)
class Launcher:
    """Makes the launch of each part of a lane."""

    lane: Lane
    hash_seed: int
    sandboxes: Sandboxes

    @property
    def secret(self) -> bool:
        return self.sandboxes.secret

    def decider(self) -> Launch:
        table = self.lane.spec.decider
        assert table.target
        launch = self._serving("the decider", table.target, "input")
        return replace(launch, calling=Calling.of(table, table.batch, table.concurrency), takes_keys=True)

    def reader(self, target: str) -> Launch:
        return self._serving("a reader", target, "discard")

    def _serving(self, role: str, target: str | tuple[str, ...], mode: CallMode) -> Launch:
        folders = import_folders(self.lane, "decider")
        path = (self.lane.workspace.root, *folders) if folders else ()
        timeout = self.lane.spec.decider.timeout
        return self._launch(role, target, "decider", path, mode, timeout, self.sandboxes.serving())

    def oracle(self) -> Launch:
        table, sandbox = self.lane.spec.oracle, self.sandboxes.oracle()
        assert table.target
        mode: CallMode = "arguments" if table.fields else "input"
        path = (self.lane.workspace.root, self.lane.folder, *import_folders(self.lane, "oracle"))
        launch = self._launch("the oracle", table.target, "oracle", path, mode, table.timeout, sandbox)
        return replace(launch, calling=Calling.of(table), takes_keys=True)

    def function(self, role: str, target: str, timeout: float = GUARD_SECONDS) -> Launch:
        """One of the lane's own functions, or one of ours. Each item is `[positional, keywords]`."""
        lane, sandbox = self.lane, self.sandboxes.function()
        if target.startswith("sealane."):  # It needs our interpreter, and nothing of the user's.
            return self._launch(role, target, None, (), "arguments", timeout, sandbox)
        return self._launch(
            role, target, functions_side(lane), function_folders(lane), "arguments", timeout, sandbox
        )

    def _launch(
        self,
        role: str,
        target: str | tuple[str, ...],
        side: Side | None,
        path: tuple[Path, ...],
        mode: CallMode,
        timeout: float,
        sandbox: Sandbox,
    ) -> Launch:
        interpreter = interpreter_of(self.lane, side) if side and isinstance(target, str) else None
        root = self.lane.workspace.root
        return Launch(role, target, root, path, mode, timeout, self.hash_seed, sandbox, interpreter, side)
