"""The `openai` kind: any OpenAI-compatible chat endpoint, through the official SDK."""

import math
import os
import re
from collections import Counter
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import parse_qsl, urlsplit

from sealane.base.errors import InputError
from sealane.base.text import brief
from sealane.deciders.remote.decider import RemoteDecider
from sealane.deciders.remote.endpoint import Endpoint
from sealane.deciders.templates import fill_text, placeholders, uses_input, value_at
from sealane.model.lane import Lane
from sealane.model.remote_schema import OpenAITable
from sealane.model.replies import Failure
from sealane.workers.launch import Launcher

if TYPE_CHECKING:
    import httpx

DEFAULT_KEY = "OPENAI_API_KEY"
REFUSAL = "refusal"
# Compatible servers have their own words for a natural end. Any other word, or none, may hide a cut.
_FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
_UNFINISHED = {
    "length": "the completion was truncated. Raise max_tokens",
    "content_filter": "the completion was filtered",
}
_RESERVED = ("messages", "stream", "n")


class OpenAIEndpoint(Endpoint):
    fatal_statuses = (404, 405)  # no such model, or no such route

    def __init__(self, lane: Lane, table: OpenAITable) -> None:
        super().__init__(lane, table, "base_url")
        self._table = table
        self._templates = {"system": table.system, "user": table.prompt}
        paths = placeholders(self._templates)
        self._in_prompt = {re.split(r"[.\[]", path)[1] for path in paths if path.startswith("config.")}
        if not uses_input(self._templates):
            self.refuse(
                "prompt", "`prompt` has no {input} or {input.FIELD}, so every case would be the same."
            )
        if placeholders(table.base_url) or self.address.rstrip("/").endswith("/chat/completions"):
            self.refuse(
                "base_url", '`base_url` ends before /chat/completions, as "http://127.0.0.1:8000/v1" does.'
            )
        if not re.fullmatch(r"[A-Za-z_]\w*", table.api_key_env or DEFAULT_KEY):
            self.refuse("api_key_env", "`api_key_env` is the name of an environment variable, never the key.")

    def connect(self, client: "httpx.AsyncClient") -> None:
        try:
            import openai
        except ImportError:
            raise InputError(
                f"lane {self.lane.name} needs the OpenAI SDK. Install sealane with its `openai` extra."
            ) from None
        super().connect(client)
        # Local servers need no key, but the SDK insists on one.
        variable = self._table.api_key_env or (os.environ.get(DEFAULT_KEY, "").strip() and DEFAULT_KEY)
        self._openai: Any = openai
        self._sdk = self._openai.AsyncOpenAI(
            api_key=self.credentials.read(variable) if variable else "none",
            base_url=self.address,
            default_query=dict(parse_qsl(urlsplit(self.url).query)),
            default_headers=self.headers,
            http_client=client,
            max_retries=0,  # Its own retries would slip past the rate limit and the count of requests.
        )
        for name, value in self._sdk.default_headers.items():  # The SDK adds some from the environment.
            self.credentials.notice(name, value if isinstance(value, str) else "")

    def credential_advice(self) -> str:
        if self.credentials.variables:
            return super().credential_advice()
        return f"No key was sent: set {DEFAULT_KEY}, or name another variable in `api_key_env`."

    async def send(self, values: dict[str, Any]) -> "httpx.Response":
        import httpx

        # `post` is the SDK's call for a body of one's own. Compatible servers take parameters that
        # `chat.completions.create` does not know, and its typed layer doubles the cost of a request.
        try:
            sent = await self._sdk.post("/chat/completions", body=self._body(values), cast_to=httpx.Response)
        except self._openai.APIStatusError as error:
            sent = error.response
        except self._openai.APIConnectionError as error:
            sent = error.__cause__ or error
        if isinstance(sent, BaseException):
            raise sent
        return cast("httpx.Response", sent)

    def _body(self, values: dict[str, Any]) -> dict[str, Any]:
        table = self._table
        parameters = {key: value for key, value in values["config"].items() if key not in self._in_prompt}
        if reserved := [key for key in _RESERVED if key in parameters]:
            raise InputError(f"lane {self.lane.name}: an openai decider's config cannot set `{reserved[0]}`.")
        own = {
            "model": table.model,
            "messages": [
                {"role": role, "content": fill_text(template, values)}
                for role, template in self._templates.items()
                if template
            ],
            "temperature": table.temperature,
            "max_tokens": table.max_tokens,
            "logprobs": True if table.confidence else None,
        }
        return {key: value for key, value in own.items() if value is not None} | parameters

    def read(self, response: "httpx.Response", usage: Counter[str]) -> Any:
        document = self.document(response)
        if isinstance(document, Failure):
            return document
        for name in ("prompt_tokens", "completion_tokens"):
            if type(count := value_at(document, f"usage.{name}")) is int:
                usage[name] += count
        choice = value_at(document, "choices.0")
        message = value_at(choice, "message")
        if not (isinstance(choice, dict) and isinstance(message, dict)):
            return Failure(f"the reply is not a chat completion: {brief(document)}")
        text, finish, refusal = message.get("content"), choice.get("finish_reason"), message.get("refusal")
        if message.get("tool_calls") or message.get("function_call"):
            return Failure("the model called a tool, and gave no final answer")
        if finish not in _FINISHED:
            why = _UNFINISHED.get(str(finish), "the completion may not be whole")
            return Failure(f"{why} (finish_reason is {brief(finish, 40)}): {brief(text)}")
        if refusal:
            if self._table.refusal == "decline" and not text:
                return {"decline": REFUSAL, "served": refusal}
            return Failure(
                f'the model refused: {brief(refusal)}. To count that as a decline, set refusal = "decline".'
            )
        if isinstance(text, list):  # Some servers send parts, with the model's reasoning in parts of its own.
            parts = [value_at(part, "text") for part in text if value_at(part, "type") == "text"]
            text = "".join(part for part in parts if isinstance(part, str))
        if not isinstance(text, str) or not text.strip():
            return Failure("the completion is empty")
        return _with_confidence(text.strip(), choice) if self._table.confidence else {"answer": text.strip()}


def _with_confidence(text: str, choice: dict[str, Any]) -> Any:
    """The confidence is the probability that the model gave to its whole completion."""
    tokens = value_at(choice, "logprobs.content")
    logprobs = [value_at(token, "logprob") for token in tokens] if isinstance(tokens, list) else []
    if not logprobs or not all(type(value) in (int, float) and abs(value) < 1e100 for value in logprobs):
        return Failure('the lane sets confidence = "logprobs", and the server sent none')
    return {"answer": text, "confidence": math.exp(min(math.fsum(logprobs), 0))}


class OpenAIDecider(RemoteDecider):
    confidence_hint = 'Set confidence = "logprobs", if the server sends them.'

    def endpoint(self) -> Endpoint:
        assert self.lane.spec.decider.openai
        return OpenAIEndpoint(self.lane, self.lane.spec.decider.openai)

    @classmethod
    def settings(cls, launcher: Launcher) -> set[str]:
        return set()  # A model's API rejects a parameter that it does not know.


KIND = OpenAIDecider
