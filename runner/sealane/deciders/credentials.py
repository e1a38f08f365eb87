"""Secrets that come from the environment, and keeping them out of all that is stored or shown."""

import base64
import os
import re
from typing import Any

from sealane.errors import InputError

REDACTED = "[redacted]"
# Local servers take placeholders such as "x" or "EMPTY" for a key. Blanking those would damage answers.
_SHORTEST_SECRET = 6
_CREDENTIAL_NAME = re.compile(r"authorization|cookie|(key|token|secret|password|signature|sig|auth)$", re.I)


class Credentials:
    def __init__(self) -> None:
        self.variables: list[str] = []
        self._secrets: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def read(self, variable: str) -> str:
        value = os.environ.get(variable, "").strip()
        if not value:
            raise InputError(f"the decider needs the environment variable {variable}, which is not set.")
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
        if _CREDENTIAL_NAME.search(name):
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
