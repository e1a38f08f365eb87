"""What the remote kinds share: an address, headers, and the reading of a reply's body."""

import re
from collections import Counter
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import parse_qsl, urlsplit

from sealane import canonical
from sealane.data.documents import locate
from sealane.data.lane import Lane
from sealane.data.remote_schema import HttpTable, OpenAITable
from sealane.data.replies import Failure
from sealane.deciders.credentials import Credentials
from sealane.deciders.templates import VARIABLE, placeholders, url_quoted
from sealane.errors import InputError
from sealane.files import read_text, shown
from sealane.text import brief

if TYPE_CHECKING:
    import httpx

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class Endpoint:
    """Making one needs no credential, library or network, since a replay must work without them."""

    # Statuses that no case can get past, besides those that refuse a credential.
    fatal_statuses: tuple[int, ...] = ()

    def __init__(self, lane: Lane, table: HttpTable | OpenAITable, url_key: str) -> None:
        self.lane = lane
        self.limits = table
        self.credentials = Credentials()
        self.url: str = getattr(table, url_key)
        self.headers = table.headers
        self._check_url(url_key)
        self._check_headers()

    @property
    def address(self) -> str:
        """The URL as messages show it. The query is left out, since keys are often written there."""
        return re.split("[?#]", self.url)[0]

    def connect(self, client: "httpx.AsyncClient") -> None:
        """Read the credentials. It is called once, before the first request."""
        self.client = client
        read = self.credentials.read
        self.url = VARIABLE.sub(lambda found: url_quoted(read(found[1])), self.url)
        self.headers = {
            name: VARIABLE.sub(lambda found: read(found[1]), value).strip()
            for name, value in self.headers.items()
        }
        for name, value in (*self.headers.items(), *parse_qsl(urlsplit(self.url).query)):
            self.credentials.notice(name, value)

    async def send(self, values: dict[str, Any]) -> "httpx.Response":
        """One request for `values`, which holds the input and the config. It returns whatever the status."""
        raise NotImplementedError

    def read(self, response: "httpx.Response", usage: Counter[str]) -> Any:
        """What a successful response says, as a decider would return it, or a Failure."""
        raise NotImplementedError

    def credential_advice(self) -> str:
        if variables := sorted(set(self.credentials.variables)):
            return f"Check {' and '.join(variables)}."
        return 'If it needs a credential, add one: headers = { Authorization = "Bearer ${MY_TOKEN}" }.'

    def document(self, response: "httpx.Response") -> Any:
        """The body as JSON with no secret in it, or a Failure."""
        try:
            return self.credentials.redact(canonical.loads(response.content.removeprefix(b"\xef\xbb\xbf")))
        except ValueError as error:
            why, body = self.credentials.redact([str(error), response.text])
            return Failure(f"the reply is not valid JSON ({why}): {brief(body)}")

    def refuse(self, key: str, problem: str) -> NoReturn:
        file, kind = self.lane.file, self.lane.spec.decider.kind
        raise InputError(f"{locate(shown(file), read_text(file), kind, key)}: {problem}")

    def _check_url(self, key: str) -> None:
        if VARIABLE.search(self.address):
            self.refuse(
                key,
                "a variable may stand only in a header or in the URL's query. Write the address out, so that a "
                "recording can tell one endpoint from another.",
            )
        try:
            parts = urlsplit(self.url)
            is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound or not self.url.isprintable():
            self.refuse(key, f'`{key}` is not a web address, such as "http://127.0.0.1:8000/v1".')
        if "@" in parts.netloc:
            self.refuse(
                key,
                f"`{key}` holds a user or a password. Take it from the environment: "
                'headers = { Authorization = "Basic ${MY_CREDENTIALS}" }.',
            )
        if re.search(r"[{}\s]", parts.netloc) or placeholders(parts.fragment):
            self.refuse(
                key, "a placeholder may stand in the URL's path or query, and the host is written out."
            )

    def _check_headers(self) -> None:
        for name, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                self.refuse("headers", f"header {brief(name, 60)} must be one line of ASCII text.")
            if placeholders(value):
                self.refuse("headers", f"header {name} may hold ${{VARIABLE}}, but no input or config.")
            if re.search(r"(^| )\$[A-Z_][A-Z0-9_]*$", value):
                self.refuse("headers", f"header {name} needs braces around its variable: ${{VARIABLE}}.")
