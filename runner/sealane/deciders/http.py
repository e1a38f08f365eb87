"""The `http` kind: a URL, a body template, and the path of the answer in the reply."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import msgspec

from sealane.base import canonical
from sealane.base.text import brief
from sealane.deciders.remote.decider import RemoteDecider
from sealane.deciders.remote.endpoint import Endpoint
from sealane.deciders.templates import (
    VARIABLE,
    fill_json,
    fill_text,
    pick_reply,
    strings_in,
    url_quoted,
    uses_input,
)
from sealane.model.lane import Lane
from sealane.model.remote_schema import HttpTable
from sealane.model.replies import Failure

if TYPE_CHECKING:
    import httpx

_FORM = "application/x-www-form-urlencoded"


class HttpEndpoint(Endpoint):
    def __init__(self, lane: Lane, table: HttpTable) -> None:
        super().__init__(lane, table, "url")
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
        if self._is_text and (fields.answer or fields.confidence or fields.decline or fields.served):
            self.refuse("reply", "a text reply has no fields. Find the answer in it with `extract`.")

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

    def read(self, response: "httpx.Response", usage: Counter[str]) -> Any:
        document = (
            self.credentials.redact(response.text.strip()) if self._is_text else self.document(response)
        )
        if isinstance(document, Failure):
            return document
        fields = self._fields
        if fields.answer is None and isinstance(document, dict):
            if not ({"answer", "decline"} & document.keys() or fields.decline or fields.missing == "decline"):
                return Failure(
                    f'the reply has no "answer": {brief(document)}. Give its path, such as answer = "result.text".'
                )
            return pick_reply(document, fields, own_form=True)
        return pick_reply(document, fields)


class HttpDecider(RemoteDecider):
    confidence_hint = 'Give its path in the reply: confidence = "result.score".'

    def endpoint(self) -> Endpoint:
        assert self.lane.spec.decider.http
        return HttpEndpoint(self.lane, self.lane.spec.decider.http)


KIND = HttpDecider
