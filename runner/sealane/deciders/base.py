"""What every kind of decider is, and how the kind that a lane names is found."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Self

from sealane.compare.contract import Contract
from sealane.model.judging import has_judge
from sealane.model.lane import Lane
from sealane.model.latency import Latencies
from sealane.model.runs import RunOptions
from sealane.workers.launch import Launcher, Loaded


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What the gate must know of a kind. None has a default, so a new kind cannot leave one out."""

    remote: bool  # its answers can change while every file stays the same, so each sealed run costs a look
    recorded: bool  # a pin keeps its replies, and `verify` replays them
    confined: bool  # its answers come from code in our workers alone, which is seen and kept from the gold


@dataclass(frozen=True)
class Questions:
    """A batch of inputs: all that a decider may know of its cases. Ids only join outputs that were made elsewhere."""

    inputs: Sequence[Any]
    config: dict[str, Any]
    ids: Sequence[str] | None = None
    attempt: int = 0  # above 0 it is a repeat, which must be asked afresh


class Decider:
    """One kind of system under test. It is a context manager, and its attributes are complete once it has closed."""

    traits: ClassVar[Traits]
    confidence_hint: ClassVar[str] = 'Return {"answer": ..., "confidence": 0.93}.'
    replies_by_order: ClassVar[bool] = False  # one stray line would then shift every later reply

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        self.lane, self.secret = launcher.lane, launcher.secret
        self.options, self.contract = options, contract
        self.loaded: Loaded = {}
        self.usage: dict[str, int] = {}
        self.latencies = Latencies()
        self.models: list[str] = []  # those that its replies named
        self.tokens: dict[
            str, int
        ] = {}  # behind its replies, the recorded ones too; `usage` is this run's cost
        self.remarks: list[str] = []
        self.warnings: list[str] = []
        self.cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self.cleanup.__exit__(*failure)

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        """Yield runs of results, in any order, each with the position of its first question.

        A result is the returned JSON value, or a Failure. A fault that dooms every case raises SealaneError.
        """
        raise NotImplementedError

    def recording(self) -> bytes | None:
        """For a recorded kind, what `pin` stores so that `verify` can replay these replies."""
        raise NotImplementedError

    @classmethod
    def settings(cls, launcher: Launcher) -> set[str] | None:
        """The config keys that it takes besides those in lane.toml. None when it takes any, or that is unknown."""
        return None


def kind_of(lane: Lane) -> type[Decider]:
    """Each kind is the module that has its name, and is imported only when a lane uses it."""
    table = lane.spec.decider
    if table.record:
        from sealane.deciders.python_recording import RecordedPythonDecider

        return RecordedPythonDecider
    kind: type[Decider] = import_module(f"sealane.deciders.{table.kind}").KIND
    return kind


def traits_of(lane: Lane) -> Traits:
    """The kind's traits. With a judge, a lane's results can change as a remote decider's do."""
    traits = kind_of(lane).traits
    return dataclasses.replace(traits, remote=True) if has_judge(lane) else traits


def open_decider(launcher: Launcher, options: RunOptions, contract: Contract) -> Decider:
    if options.scheduler:
        from sealane.deciders.cluster import ClusterDecider

        return ClusterDecider(launcher, options, contract)
    return kind_of(launcher.lane)(launcher, options, contract)
