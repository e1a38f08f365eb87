"""What every remote endpoint has: an address, headers, and credentials that are never stored or shown."""

import base64
import contextlib
import os
import re
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import parse_qsl, urlsplit

import msgspec

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.text import brief
from sealane.deciders.recording import Entry
from sealane.deciders.templates import VARIABLE, Unfillable, placeholders, url_quoted, value_at
from sealane.model.lane import Lane
from sealane.model.remote_schema import ChatTable, HttpTable
from sealane.model.replies import Failure

if TYPE_CHECKING:
    import httpx

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# These change how a reply is fetched, and never what it says.
_FETCHING = ("concurrency", "requests_per_second", "retries", "api_key_env")
# Servers have their own words for a natural end. Any other word, or none, may hide a cut.
FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")


class Endpoint:
    """A remote service. Making one needs no credential, library or network, since a replay has none."""

    # Statuses that no case can get past, besides those that refuse a credential.
    fatal_statuses: tuple[int, ...] = ()

    def __init__(
        self, lane: Lane, table: HttpTable | ChatTable, url_key: str, place: tuple[str, ...]
    ) -> None:
        """`place` is where the table is in lane.toml."""
        self.lane, self._place = lane, place
        self.timeout = lane.spec.decider.timeout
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

    def setup(self, *reading: str) -> dict[str, Any]:
        """The table as a recording's keys cover it, less the keys that only read a reply.

        Defaults are left out, so that a later sealane can add a setting and keep every key.
        """
        table = msgspec.to_builtins(self.limits)
        return {key: table[key] for key in table if key not in (*_FETCHING, *reading)}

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

    def entry(self, document: Any) -> Entry | Failure:
        """What to record of a successful response."""
        raise NotImplementedError

    def read(self, entry: Entry) -> Any:
        """What an entry says, as a decider would return it, or a Failure."""
        raise NotImplementedError

    def tokens(self, document: Any) -> dict[str, int]:
        raise NotImplementedError

    def expects(self, document: Any, status: int | None) -> bool:
        """Whether a document with an `error` of this status is, for this service, a reply all the same."""
        return False

    def failure(self, message: str, *, secret: bool) -> Failure:
        """A message may quote a sealed case, or a credential."""
        return Failure(
            "the request or its reply could not be used" if secret else self.credentials.redact(message)
        )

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
        raise self.lane.error(problem, *self._place, key)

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


def counts_at(document: Any, paths: dict[str, str | None]) -> dict[str, int]:
    """By name, the whole numbers that are at these paths."""
    counts = {}
    for name, path in paths.items():
        with contextlib.suppress(Unfillable):
            if path and type(count := value_at(document, path)) is int:
                counts[name] = count
    return counts


def model_of(document: Any) -> str | None:
    name = document.get("model") if isinstance(document, dict) else None
    return name[:200] if isinstance(name, str) else None


REDACTED = "[redacted]"
# Local servers take placeholders such as "x" or "EMPTY" for a key. Blanking those would damage answers.
_SHORTEST_SECRET = 6
CREDENTIAL_NAME = re.compile(r"authorization|cookie|(key|token|secret|password|signature|sig|auth)$", re.I)


class Credentials:
    """The secrets that came from the environment, kept so that they can be redacted."""

    def __init__(self) -> None:
        self.variables: list[str] = []
        self._secrets: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def read(self, variable: str) -> str:
        value = os.environ.get(variable, "").strip()
        if not value:
            raise InputError(f"the lane needs the environment variable {variable}, which is not set.")
        if not (value.isascii() and value.isprintable()):
            raise InputError(
                f"the environment variable {variable} holds a line break or a character outside ASCII, "
                "which a request cannot carry. Copy the credential again."
            )
        self.variables.append(variable)
        self._hide(value)
        return value

    def notice(self, name: str, value: str) -> None:
        """Hide a header's or a parameter's value if its name says that it is a credential."""
        if CREDENTIAL_NAME.search(name):
            self._hide(value.rpartition(" ")[2])

    def _hide(self, secret: str) -> None:
        if len(secret) < _SHORTEST_SECRET:
            return
        self._secrets |= {secret, base64.b64encode(secret.encode()).decode().rstrip("=")}
        longest_first = sorted(self._secrets, key=len, reverse=True)
        self._pattern = re.compile("|".join("".join(map(_any_spelling, text)) for text in longest_first))

    def redact(self, value: Any) -> Any:
        """A JSON value with every secret in it replaced. Redact before shortening, or half a secret stays."""
        if self._pattern is None:
            return value
        if isinstance(value, str):
            return self._pattern.sub(REDACTED, value)
        if isinstance(value, list):
            return list(map(self.redact, value))
        if isinstance(value, dict):
            return {self.redact(key): self.redact(inner) for key, inner in value.items()}
        return REDACTED if type(value) is int and str(value) in self._secrets else value


def _any_spelling(character: str) -> str:
    """A pattern for the character as it is, or as a URL, HTML or nested JSON escapes it."""
    if character.isalnum():
        return character
    code = ord(character)
    escapes = rf"%(?:25)?{code:02x}|\\{{1,4}}u{code:04x}|&#?\w{{2,5}};" + (r"|\+" if character == " " else "")
    return rf"(?:\\{{0,7}}{re.escape(character)}|(?i:{escapes}))"
