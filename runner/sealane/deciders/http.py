"""The `http` kind: a URL, a body template, and the path of the answer in the reply."""

from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.text import brief
from sealane.compare.contract import Contract
from sealane.deciders.base import Questions
from sealane.deciders.recording import Entry, make_keys
from sealane.deciders.remote.decider import RemoteDecider
from sealane.deciders.remote.endpoint import FINISHED, Endpoint, counts_at, model_of
from sealane.deciders.templates import (
    VARIABLE,
    Unfillable,
    as_text,
    fill_json,
    fill_text,
    pick_reply,
    strings_in,
    url_quoted,
    uses_input,
    value_at,
)
from sealane.model.lane import Lane
from sealane.model.remote_schema import HttpTable
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.workers.launch import Launcher

if TYPE_CHECKING:
    import httpx

_FORM = "application/x-www-form-urlencoded"
_PATHS = ("answer", "confidence", "decline", "served", "finish_reason", "prompt_tokens", "completion_tokens")
_READING = (*_PATHS, "null", "missing", "finished")


class HttpEndpoint(Endpoint):
    def __init__(self, lane: Lane, table: HttpTable) -> None:
        super().__init__(lane, table, "url", ("http",))
        self._is_text = table.reply == "text"
        self._fields = table
        self._method = table.method or ("GET" if table.body is None and uses_input(table.url) else "POST")
        self._type = next((v for name, v in table.headers.items() if name.lower() == "content-type"), None)
        self._body = table.body
        self._is_json = not isinstance(table.body, str) or self._parse_body(table.body)
        self._check_templates()

    def _parse_body(self, text: str) -> bool:
        """Whether a body that was written as a string is JSON. If so, it is filled as a structure too."""
        if self._type and "json" not in self._type.lower():
            return False
        try:
            self._body = text if text == "{input}" else canonical.loads(text)
        except ValueError as error:
            self.refuse(
                "body",
                f'`body` is not valid JSON ({error}). Write a table, such as {{ question = "{{input}}" }}, or '
                'send plain text with headers = { Content-Type = "text/plain" }.',
            )
        return True

    def _check_templates(self) -> None:
        if self._method == "GET" and self._body is not None:
            self.refuse("body", "a GET request has no body. Put {input} in the `url`.")
        if (self._method == "GET" or self._body is not None) and not uses_input([self.url, self._body]):
            self.refuse(
                "url", "neither `url` nor `body` holds {input}, so every case would be the same request."
            )
        if any(map(VARIABLE.search, strings_in(self._body))):
            self.refuse("body", "a variable may stand only in a header or in the URL's query.")
        if self._is_json and self._type and "json" not in self._type.lower():
            self.refuse(
                "body", f'a table is sent as JSON. For {self._type}, write `body` as a string: "q={{input}}".'
            )
        fields = self._fields
        if self._is_text and any(getattr(fields, key) for key in _PATHS):
            self.refuse("reply", "a text reply has no fields. Find the answer in it with `extract`.")
        if fields.finished and not fields.finish_reason:
            self.refuse("finished", "`finished` lists values of `finish_reason`. Give that path too.")

    async def send(self, values: dict[str, Any]) -> "httpx.Response":
        headers, content = self.headers, None
        if self._method != "GET":
            content = self._content(values)
            headers = headers if self._type else headers | {"Content-Type": "application/json"}
        url = fill_text(self.url, values, url_quoted)
        return await self.client.request(self._method, url, headers=headers, content=content)

    def _content(self, values: dict[str, Any]) -> bytes:
        if self._body is None:  # The request that a command gets.
            return msgspec.json.encode(values if values["config"] else {"input": values["input"]})
        if self._is_json:
            return msgspec.json.encode(fill_json(self._body, values))
        kind = str(self._type).lower()
        if "xml" in kind:
            from html import escape

            return fill_text(str(self._body), values, escape).encode()
        return fill_text(str(self._body), values, url_quoted if _FORM in kind else str).encode()

    def document(self, response: "httpx.Response") -> Any:
        return self.credentials.redact(response.text.strip()) if self._is_text else super().document(response)

    def tokens(self, document: Any) -> dict[str, int]:
        paths = {name: getattr(self._fields, name) for name in ("prompt_tokens", "completion_tokens")}
        return counts_at(document, paths)

    def expects(self, document: Any, status: int | None) -> bool:
        """A service may answer beside an `error`, or decline with one. An outage is never a decline."""
        if status is None or (status < 500 and status not in (401, 402, 408, 429)):
            return True
        reply = self._reply(document)
        return isinstance(reply, dict) and "answer" in reply

    def entry(self, document: Any) -> Entry:
        return Entry(body=document, model=model_of(document))

    def read(self, entry: Entry) -> Any:
        return entry.reply if entry.body is UNSET else self._reply(entry.body)

    def _reply(self, document: Any) -> Any:
        fields = self._fields
        if fields.finish_reason and (cut := self._cut_off(document, fields.finish_reason)):
            return cut
        if fields.answer is None and isinstance(document, dict):
            if not ({"answer", "decline"} & document.keys() or fields.decline or fields.missing == "decline"):
                return Failure(
                    f'the reply has no "answer": {brief(document)}. Give its path, such as answer = "result.text".'
                )
            return pick_reply(document, fields, own_form=True)
        return pick_reply(document, fields)

    def _cut_off(self, document: Any, path: str) -> Failure | None:
        try:
            reason = value_at(document, path)
        except Unfillable as error:
            return Failure(str(error))
        finished = [as_text(word).lower() for word in self._fields.finished or FINISHED]
        if reason is not UNSET and as_text(reason).lower() in finished:
            return None
        found = f"missing in {brief(document)}" if reason is UNSET else brief(reason, 40)
        return Failure(
            f"the reply may be cut off: {path} is {found}, and `finished` lists {', '.join(finished)}"
        )


class HttpDecider(RemoteDecider):
    confidence_hint = 'Give its path in the reply: confidence = "result.score".'

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        assert self.lane.spec.decider.http
        self.endpoint = HttpEndpoint(self.lane, self.lane.spec.decider.http)

    def keys(self, questions: Questions) -> list[str]:
        """The whole body is recorded, so the paths into it are no part of a key."""
        return make_keys(["http body", self.endpoint.setup(*_READING), questions.config], questions.inputs)

    def former_keys(self, questions: Questions) -> list[str]:
        return make_keys(["http", self.endpoint.setup(), questions.config], questions.inputs)

    def tokens_of(self, entry: Entry) -> dict[str, int]:
        return self.endpoint.tokens(entry.body)


KIND = HttpDecider
