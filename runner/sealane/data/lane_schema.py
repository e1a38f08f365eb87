"""The shape of lane.toml. `docs/lanes.md` explains each key."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from sealane.data.documents import Closed
from sealane.data.remote_schema import HttpTable, OpenAITable, RecordedTable

Share = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(gt=0, le=10**7)]
Text = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]
Command = Annotated[list[Text], Meta(min_length=1)]

DECIDER_KINDS = ("python", "command", "http", "openai", "recorded")
ORACLE_KINDS = ("python", "command", "labels")


class ProgramTable(Closed, frozen=True):
    python: str | None = None
    command: Command | None = None
    timeout: Seconds = 30

    @property
    def target(self) -> str | tuple[str, ...] | None:
        """What a worker runs, or None when the table names no code."""
        return tuple(self.command) if self.command else self.python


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

    @property
    def kind(self) -> str:
        return next(kind for kind in DECIDER_KINDS if getattr(self, kind) is not None)

    @property
    def is_remote(self) -> bool:
        return self.kind in ("http", "openai")


class OracleTable(ProgramTable, frozen=True):
    labels: Text | None = None
    fields: list[str] = []
    shared: list[Text] = []


class ContractTable(Closed, frozen=True):
    """None means that the lane does not set the key. Only what it sets is pinned, so defaults can be added."""

    compare: str | None = None
    check: str | None = None
    min_coverage: Share | None = None
    min_confidence: float | None = None
    answers: list[Any] | None = None
    reasons: list[str] | None = None
    decline_words: list[str] | None = None
    data: list[Text] | None = None


class FunctionTable(Closed, frozen=True):
    python: str


class ReadersTable(Closed, frozen=True):
    python: Annotated[list[str], Meta(min_length=2)]
    shared: list[Text] = []


class SplitTable(Closed, frozen=True):
    path: Text | None = None
    config: dict[str, Any] = {}
    min_coverage: Share | None = None
    # A sealed split has its commitment here in place of a path.
    sealed: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")] | None = None
    looks: Annotated[int, Meta(ge=1)] | None = None
    release: Literal["totals", "verdict"] | None = None


class LaneFile(Closed, frozen=True):
    format: int
    decider: DeciderTable
    oracle: OracleTable
    summary: str = ""
    contract: ContractTable = ContractTable()
    guards: list[FunctionTable] = []
    readers: ReadersTable | None = None
    generator: FunctionTable | None = None
    splits: dict[str, SplitTable] = {}
