"""How each part of a lane is launched in a worker, and what it is kept from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from sealane.model.lane import Lane
from sealane.workers.sandbox import Sandbox, Sandboxes

# input:     f(item, **keywords)
# arguments: the item is [positional, keywords], and a returned iterator becomes a list
# discard:   f(item) is called for what it loads, and its result is dropped
CallMode: TypeAlias = Literal["input", "arguments", "discard"]
# Each file of code that a worker loaded, and the file that asked for it.
Loaded: TypeAlias = dict[str, str | None]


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

    @property
    def is_command(self) -> bool:
        return not isinstance(self.target, str)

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
        return self._serving("the decider", table.target, "input")

    def reader(self, target: str) -> Launch:
        return self._serving("a reader", target, "discard")

    def _serving(self, role: str, target: str | tuple[str, ...], mode: CallMode) -> Launch:
        table = self.lane.spec.decider
        sandbox = self.sandboxes.serving()
        return Launch(
            role, target, self.lane.workspace.root, (), mode, table.timeout, self.hash_seed, sandbox
        )

    def oracle(self) -> Launch:
        table, root = self.lane.spec.oracle, self.lane.workspace.root
        assert table.target
        mode: CallMode = "arguments" if table.fields else "input"
        sandbox = self.sandboxes.oracle()
        path = (root, self.lane.folder)
        return Launch("the oracle", table.target, root, path, mode, table.timeout, self.hash_seed, sandbox)

    def function(self, role: str, target: str, timeout: float = GUARD_SECONDS) -> Launch:
        """One of the lane's own functions. Each item is `[positional, keywords]`."""
        root = self.lane.workspace.root
        path = (self.lane.folder, root)
        return Launch(
            role, target, root, path, "arguments", timeout, self.hash_seed, self.sandboxes.function()
        )
