"""What the engine needs of any kind of decider."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

# For deciders whose replies are recorded:
# reuse:  ask only for what no earlier run or pin recorded
# replay: ask for nothing, and use `Setting.recorded` alone; a miss is a Failure
# live:   ask for everything again
Recording: TypeAlias = Literal["reuse", "replay", "live"]


@dataclass(frozen=True)
class Setting:
    jobs: int | None = None
    hash_seed: int = 1
    secret: bool = False  # the cases are sealed: record nothing, and put no case or reply in any message
    recording: Recording = "reuse"
    recorded: bytes | None = None  # the recording to replay
    scheduler: str | None = None


@dataclass(frozen=True)
class Questions:
    """All that a decider may know of its cases. Ids serve only to join outputs that were made elsewhere."""

    inputs: Sequence[Any]
    config: dict[str, Any]
    ids: Sequence[str] | None = None
    attempt: int = 0  # above 0 it is a repeat, which must be asked afresh


class Decider(contextlib.ExitStack):
    """Use it as a context manager. Its attributes are complete once it has closed."""

    def __init__(self) -> None:
        super().__init__()
        self.loaded: dict[str, str | None] = {}  # see Pool.loaded
        self.usage: dict[str, int] = {}
        self.remarks: list[str] = []

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        """Yield runs of results, in any order, each with the position of its first question.

        A result is the returned JSON value, or a Failure. A fault that dooms every case raises SealaneError.
        """
        raise NotImplementedError

    def recording(self) -> bytes | None:
        """What `pin` stores so that `verify` can replay these replies. None when there is no need."""
        return None
