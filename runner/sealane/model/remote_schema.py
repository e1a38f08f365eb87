"""The tables of lane.toml that describe deciders whose code is elsewhere. `docs/deciders.md` explains each key."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from sealane.base.documents import StrictStruct

Text = Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]
Absence = Literal["error", "decline"]
Concurrency = Annotated[int, Meta(ge=1, le=1024)]
Rate = Annotated[float, Meta(ge=0.001)]
Retries = Annotated[int, Meta(ge=0, le=20)]

DEFAULT_RETRIES = 3
DEFAULT_PROMPT = "{input}"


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
    finish_reason: Text | None = None
    finished: Annotated[list[str | bool | int], Meta(min_length=1)] | None = None
    prompt_tokens: Text | None = None
    completion_tokens: Text | None = None
    headers: dict[str, str] = {}
    concurrency: Concurrency | None = None
    requests_per_second: Rate | None = None
    retries: Retries = DEFAULT_RETRIES


class ChatTable(StrictStruct, frozen=True, kw_only=True):
    """An OpenAI-compatible endpoint, as a decider and a judge both name it."""

    base_url: Text
    model: Text
    prompt: Text = DEFAULT_PROMPT
    system: Text | None = None
    api_key_env: Text | None = None
    temperature: float | None = None
    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    max_completion_tokens: Annotated[int, Meta(ge=1)] | None = None
    headers: dict[str, str] = {}
    concurrency: Concurrency | None = None
    requests_per_second: Rate | None = None
    retries: Retries = DEFAULT_RETRIES


class OpenAITable(ChatTable, frozen=True, kw_only=True):
    messages: Text | list[dict[str, Any] | Text] | None = None
    tools: Text | list[dict[str, Any]] | None = None
    answer: Literal["text", "json", "tool_calls"] = "text"
    confidence: Literal["logprobs"] | None = None
    refusal: Absence = "error"
