"""The shape of lane.toml. `docs/lanes.md` and `docs/deciders.md` explain each key."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from sealane.base.documents import StrictStruct

Text = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]
Absence = Literal["error", "decline"]
Concurrency = Annotated[int, Meta(ge=1, le=1024)]
Rate = Annotated[float, Meta(ge=0.001)]
Retries = Annotated[int, Meta(ge=0, le=20)]
Share = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(gt=0, le=10**7)]
Command = Annotated[list[Text], Meta(min_length=1)]

# Each is a key of [decider], and the name of the module in `sealane.deciders` that implements it.
DECIDER_KINDS = ("python", "command", "http", "openai", "recorded")
ORACLE_KINDS = ("python", "command", "labels")
DEFAULT_RETRIES = 3


class ReplyFields(StrictStruct, frozen=True, kw_only=True):
    """Where a reply's parts are in a JSON document or a row, each as a path such as "choices.0.text"."""

    answer: Text | None = None
    confidence: Text | None = None
    decline: Text | None = None
    served: Text | None = None
    null: Absence = "error"
    missing: Absence = "error"


class RecordedTable(ReplyFields, frozen=True, kw_only=True):
    path: Text
    id: Text | None = None
    input: Text | None = None
    # How the file is read, as the flags of `split import` say it.
    sheet: Text | None = None
    encoding: Text | None = None
    delimiter: Text | None = None
    quotes: bool = True
    header_row: Annotated[int, Meta(ge=1)] | None = None
    columns: tuple[str, ...] = ()
    records: Text | None = None
    drop: tuple[str, ...] = ()


class HttpTable(ReplyFields, frozen=True, kw_only=True):
    url: Text
    method: Literal["GET", "POST", "PUT"] | None = None
    body: dict[str, Any] | list[Any] | str | None = None
    reply: Literal["json", "text"] = "json"
    headers: dict[str, str] = {}
    concurrency: Concurrency | None = None
    requests_per_second: Rate | None = None
    retries: Retries = DEFAULT_RETRIES


class OpenAITable(StrictStruct, frozen=True, kw_only=True):
    base_url: Text
    model: Text
    prompt: Text = "{input}"
    system: Text | None = None
    api_key_env: Text | None = None
    temperature: float | None = None
    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    confidence: Literal["logprobs"] | None = None
    refusal: Absence = "error"
    headers: dict[str, str] = {}
    concurrency: Concurrency | None = None
    requests_per_second: Rate | None = None
    retries: Retries = DEFAULT_RETRIES


class ProgramTable(StrictStruct, frozen=True):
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
