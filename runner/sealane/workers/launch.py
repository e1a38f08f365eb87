"""What a worker runs, and under which limits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

# input:     f(item, **keywords)
# arguments: the item is [positional, keywords], and a returned iterator becomes a list
# discard:   f(item) is called for what it loads, and its result is dropped
Mode: TypeAlias = Literal["input", "arguments", "discard"]


@dataclass(frozen=True)
class Sandbox:
    """`secret` is for sealed cases: writes go to a scratch folder only, and no output or error text is kept."""

    hidden: tuple[Path, ...] = ()
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    secret: bool = False


@dataclass(frozen=True)
class Launch:
    role: str  # how messages name it, such as "the decider"
    target: str | tuple[str, ...]  # "module:function", or a command and its arguments
    folder: Path  # the current folder, and where modules are found unless `path` says otherwise
    path: tuple[Path, ...] = ()
    mode: Mode = "input"
    timeout: float = 30
    hash_seed: int = 1
    sandbox: Sandbox = Sandbox()

    @property
    def is_command(self) -> bool:
        return not isinstance(self.target, str)

    def __str__(self) -> str:
        return f"{self.role} ({self.target if isinstance(self.target, str) else ' '.join(self.target)})"
