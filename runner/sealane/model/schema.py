"""The shape of lane.toml. `docs/lanes.md` explains each key."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from sealane.base.documents import StrictStruct
from sealane.model.remote_schema import Concurrency, HttpTable, OpenAITable, RecordedTable, Text

Share = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(gt=0, le=10**7)]
Command = Annotated[list[Text], Meta(min_length=1)]

# Each is a key of [decider], and the name of the module in `sealane.deciders` that implements it.
DECIDER_KINDS = ("python", "command", "exec", "http", "openai", "recorded")
ORACLE_KINDS = ("python", "command", "exec", "labels")


class ProgramTable(StrictStruct, frozen=True):
    """What [decider] and [oracle] share: the code to run, where it runs, and how it is called."""

    python: str | None = None
    command: Command | None = None
    exec: Command | None = None
    timeout: Seconds = 30
    interpreter: Text | None = None
    path: list[Text] = []
    call: Literal["value", "args", "kwargs"] | None = None
    returns: Literal["reply", "value"] | None = None
    decline_on: list[Text] = []
    decline_exit: list[Annotated[int, Meta(ge=1, le=255)]] = []

    @property
    def target(self) -> str | tuple[str, ...] | None:
        """What a worker runs, or None when the table names no code."""
        words = self.command or self.exec
        return tuple(words) if words else self.python


class DeciderTable(ProgramTable, frozen=True):
    http: HttpTable | None = None
    openai: OpenAITable | None = None
    recorded: Text | RecordedTable | None = None
    config: dict[str, Any] = {}
    extract: Text | None = None
    no_match: Literal["error", "decline"] | None = None
    read: list[Text] = []
    write: list[Text] = []
    input_schema: Text | dict[str, Any] | None = None
    concurrency: Concurrency | None = None
    batch: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    record: bool = False
    network: bool = True

    @property
    def kind(self) -> str:
        return next(kind for kind in DECIDER_KINDS if getattr(self, kind) is not None)


class OracleTable(ProgramTable, frozen=True):
    labels: Text | None = None
    fields: list[str] = []
    shared: list[Text] = []


class ContractTable(StrictStruct, frozen=True):
    """[contract]. None means that the key is not set. Only what is set is pinned, so defaults can be added."""

    compare: str | dict[str, Any] | None = None  # `sealane.compare` checks it
    check: str | None = None
    min_coverage: Share | None = None
    min_confidence: float | None = None
    answers: list[Any] | None = None
    reasons: list[str] | None = None
    decline_words: list[str] | None = None
    data: list[Text] | None = None
    pin: Literal["all", "answers", "outcomes"] | None = None


class FunctionTable(StrictStruct, frozen=True):
    python: str


class ReadersTable(StrictStruct, frozen=True):
    python: Annotated[list[str], Meta(min_length=2)]
    shared: list[Text] = []


class SplitTable(StrictStruct, frozen=True):
    path: Text | None = None
    config: dict[str, Any] = {}
    min_coverage: Share | None = None
    # A sealed split has its commitment here in place of a path.
    sealed: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")] | None = None
    looks: Annotated[int, Meta(ge=1)] | None = None
    release: Literal["totals", "verdict"] | None = None


class LaneFile(StrictStruct, frozen=True):
    format: int
    decider: DeciderTable
    oracle: OracleTable
    summary: str = ""
    contract: ContractTable = ContractTable()
    guards: list[FunctionTable] = []
    readers: ReadersTable | None = None
    generator: FunctionTable | None = None
    splits: dict[str, SplitTable] = {}
