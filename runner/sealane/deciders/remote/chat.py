"""An OpenAI-compatible chat endpoint, asked through the official SDK. Deciders and judges both use it."""

import os
import re
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import parse_qsl, urlsplit

from sealane.base.errors import InputError
from sealane.deciders.recording import Entry
from sealane.deciders.remote import completions
from sealane.deciders.remote.endpoint import CREDENTIAL_NAME, Endpoint
from sealane.deciders.templates import (
    PLACEHOLDER,
    Unfillable,
    fill_json,
    fill_text,
    placeholders,
    uses_input,
)
from sealane.model.lane import Lane
from sealane.model.remote_schema import DEFAULT_PROMPT, OpenAITable
from sealane.model.replies import Failure

if TYPE_CHECKING:
    import httpx

DEFAULT_KEY = "OPENAI_API_KEY"
_RESERVED = ("messages", "stream", "n")
_ACCOUNT_HEADERS = ("OpenAI-Organization", "OpenAI-Project")


class ChatEndpoint(Endpoint):
    fatal_statuses = (404, 405)  # no such model, or no such route

    def __init__(self, lane: Lane, table: OpenAITable, place: tuple[str, ...]) -> None:
        super().__init__(lane, table, "base_url", place)
        self._table = table
        plain = {"system": table.system, "user": table.prompt}
        self._messages = table.messages or [
            {"role": role, "content": text} for role, text in plain.items() if text
        ]
        paths = placeholders([self._messages, table.tools if isinstance(table.tools, str) else None])
        self._in_prompt = {re.split(r"[.\[]", path)[1] for path in paths if path.startswith("config.")}
        self._check_table()

    def _check_table(self) -> None:
        table = self._table
        if table.messages is not None:
            self._check_messages(table.messages)
        if not uses_input(self._messages):
            key = "prompt" if table.messages is None else "messages"
            self.refuse(key, f"`{key}` has no {{input}} or {{input.FIELD}}, so every case would be the same.")
        if isinstance(table.tools, str) and not PLACEHOLDER.fullmatch(table.tools):
            self.refuse("tools", '`tools` is a list of tools, or one placeholder such as "{input.tools}".')
        if table.max_tokens and table.max_completion_tokens:
            self.refuse("max_tokens", "set `max_tokens` or `max_completion_tokens`, not both.")
        if placeholders(table.base_url) or self.address.rstrip("/").endswith("/chat/completions"):
            self.refuse(
                "base_url", '`base_url` ends before /chat/completions, as "http://127.0.0.1:8000/v1" does.'
            )
        if not re.fullmatch(r"[A-Za-z_]\w*", table.api_key_env or DEFAULT_KEY):
            self.refuse("api_key_env", "`api_key_env` is the name of an environment variable, never the key.")

    def _check_messages(self, messages: str | list[dict[str, Any] | str]) -> None:
        if self._table.system or self._table.prompt != DEFAULT_PROMPT:
            self.refuse("messages", "`messages` takes the place of `prompt` and `system`. Remove those.")
        items = messages if isinstance(messages, list) else [messages]
        is_sound = (
            PLACEHOLDER.fullmatch(item) if isinstance(item, str) else "role" in item for item in items
        )
        if not (items and all(is_sound)):
            self.refuse(
                "messages",
                '`messages` is one placeholder, such as "{input}", or a list of placeholders and of tables such '
                'as { role = "user", content = "{input}" }.',
            )

    def connect(self, client: "httpx.AsyncClient") -> None:
        try:
            import openai
        except ImportError:
            raise InputError(
                f"lane {self.lane.name} needs the OpenAI SDK. Install sealane with its `openai` extra."
            ) from None
        super().connect(client)
        query = dict(parse_qsl(urlsplit(self.url).query))
        # A lane with a credential of its own is likely another provider's, who must not get OpenAI's.
        has_own = any(map(_is_credential, [*self.headers, *query]))
        has_ambient = not has_own and os.environ.get(DEFAULT_KEY, "").strip()
        variable = self._table.api_key_env or (DEFAULT_KEY if has_ambient else None)
        self._openai: Any = openai
        self._sdk = self._openai.AsyncOpenAI(
            # Local servers need no key, but the SDK insists on one.
            api_key=self.credentials.read(variable) if variable else "none",
            base_url=self.address,
            default_query=query,
            default_headers=self.headers,
            http_client=client,
            max_retries=0,  # Its own retries would slip past the rate limit and the count of requests.
        )
        for name, value in self._sdk.default_headers.items():  # The SDK adds some from the environment.
            self.credentials.notice(name, value if isinstance(value, str) else "")
        withheld = []
        if has_own and not variable:
            withheld = ["Authorization", *filter(_is_credential, self._sdk.default_headers)]
        is_openai = variable == DEFAULT_KEY or (variable and urlsplit(self.url).hostname == "api.openai.com")
        if (has_own or variable) and not is_openai:
            withheld += _ACCOUNT_HEADERS
        own = set(map(str.lower, self.headers))
        omitted = {name: self._openai.Omit() for name in withheld if name.lower() not in own}
        self._options = {"headers": omitted}
        self._has_own_credential = has_own

    def credential_advice(self) -> str:
        if self._has_own_credential and not self._table.api_key_env:
            return f"Check the lane's own credential. Beside it {DEFAULT_KEY} is sent only if `api_key_env` names it."
        if self.credentials.variables:
            return super().credential_advice()
        return f"No key was sent: set {DEFAULT_KEY}, or name another variable in `api_key_env`."

    async def send(self, values: dict[str, Any]) -> "httpx.Response":
        import httpx

        # `post` is the SDK's call for a body of one's own. Compatible servers take parameters that
        # `chat.completions.create` does not know, and its typed layer doubles the cost of a request.
        try:
            sent = await self._sdk.post(
                "/chat/completions", body=self._body(values), cast_to=httpx.Response, options=self._options
            )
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
        tools = fill_json(table.tools, values) if isinstance(table.tools, str) else table.tools
        if not isinstance(tools, list | None):
            raise Unfillable(f"`tools` is {table.tools}, and that is not a list")
        own = {
            "model": table.model,
            "messages": self._filled_messages(values),
            "tools": tools or None,  # The API refuses an empty list.
            "temperature": table.temperature,
            "max_tokens": table.max_tokens,
            "max_completion_tokens": table.max_completion_tokens,
            "logprobs": True if table.confidence else None,
        }
        return {key: value for key, value in own.items() if value is not None} | parameters

    def _filled_messages(self, values: dict[str, Any]) -> list[Any]:
        messages = []
        for template in self._messages if isinstance(self._messages, list) else [self._messages]:
            filled = fill_json(template, values)
            if isinstance(template, str):
                if not (is_chat(filled) or filled == []):
                    raise Unfillable(
                        f"`messages` has {template}, and that is not a list of messages with roles"
                    )
                messages += filled
                continue
            # A list of parts, such as text and an image, is content as it is. Any other value becomes text.
            content = template.get("content")
            if isinstance(content, str) and not (
                self._table.messages and _all_have("type", filled["content"])
            ):
                filled["content"] = fill_text(content, values)
            messages.append(filled)
        if not messages:
            raise Unfillable("the list of messages is empty")
        return messages

    def tokens(self, document: Any) -> dict[str, int]:
        return completions.tokens_in(document)

    def entry(self, document: Any) -> Entry | Failure:
        return completions.entry_of(document, self._table)

    def read(self, entry: Entry) -> Any:
        return completions.result_of(entry, self._table, self.lane)


def is_chat(value: Any) -> bool:
    return _all_have("role", value)


def _all_have(key: str, value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(v, dict) and key in v for v in value)


def _is_credential(name: str) -> bool:
    return bool(CREDENTIAL_NAME.search(name)) and "idempotency" not in name.lower()
