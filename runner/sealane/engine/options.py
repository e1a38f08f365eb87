"""The choices that shape one run. None of them may change a deterministic lane's report."""

from collections.abc import Callable
from dataclasses import dataclass

from sealane.deciders.base import Setting

# Called with a stage, such as "dev: decider", the cases done and the cases in all.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Options(Setting):
    splits: tuple[str, ...] = ()  # empty means every open split
    reverse: bool = False  # ask the cases in the opposite order
    repeat: int = 1
    journal: bool = False
    resume: bool = False
    progress: Progress | None = None
