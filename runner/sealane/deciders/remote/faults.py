"""What each failed request means: whether to try it again, and whether it dooms every case."""

import contextlib
import dataclasses
import datetime
import email.utils
import math
import re
from dataclasses import dataclass
from typing import Any

import httpx

from sealane.base import canonical
from sealane.base.text import brief
from sealane.deciders.remote.endpoint import Credentials
from sealane.deciders.remote.transport import Oversized

_PASSING_STATUSES = (408, 409, 425, 429)
_NO_QUOTA = re.compile(r"insufficient_quota|credit_balance_exhausted|\w+_spend_limit_exceeded")
# The statuses that OpenAI's and Anthropic's names for errors go with.
_NAMED_STATUSES = {
    "invalid_api_key": 401,
    "authentication_error": 401,
    "billing_error": 402,
    "insufficient_quota": 429,
    "permission_error": 403,
    "model_not_found": 404,
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
    "server_error": 500,
    "api_error": 500,
    "service_unavailable_error": 503,
    "timeout_error": 504,
    "overloaded_error": 529,
}
_FLAGGED = re.compile(r"flagged|moderation|guardrail|content[_ ](?:filter|policy)", re.IGNORECASE)


@dataclass(frozen=True)
class Fault:
    """A failed request, and whether to try it again."""

    summary: str  # it holds nothing of the case or the reply
    detail: str = ""
    may_pass: bool = False  # so the request is worth another try
    status: int | None = None
    retry_after: float | None = None
    is_unreachable: bool = False
    is_unpaid: bool = False  # the account has no credit or quota left
    is_flagged: bool = False  # moderation turned this one input away

    def describe(self, *, secret: bool) -> str:
        return f"{self.summary}: {self.detail}" if self.detail and not secret else self.summary


def fault_of_status(response: httpx.Response, credentials: Credentials) -> Fault:
    if response.is_redirect:
        text = "it points to " + re.split("[?#]", response.headers.get("location", "nowhere"))[0]
    else:
        text = response.text
    try:
        error = _error_in(canonical.loads(response.content))
    except ValueError:
        error = None
    return _fault(response.status_code, error or {}, credentials.redact(text), response.headers)


def fault_in_body(document: Any, response: httpx.Response) -> Fault | None:
    """A gateway that has already sent status 200 reports a later error in the body. `document` is redacted."""
    if (error := _error_in(document)) is None:
        return None
    words = [str(error.get(key)) for key in ("code", "status", "type")]
    stated = (
        int(word) if re.fullmatch("[45][0-9][0-9]", word) else _NAMED_STATUSES.get(word) for word in words
    )
    status = next(filter(None, stated), None)
    fault = _fault(status, error, brief(error, 10_000), response.headers)
    return dataclasses.replace(fault, summary=f"{fault.summary} inside an HTTP {response.status_code}")


def _error_in(document: Any) -> dict[str, Any] | None:
    choices = document.get("choices") if isinstance(document, dict) else None
    for holder in (document, *(choices[:1] if isinstance(choices, list) else ())):
        if isinstance(holder, dict) and (error := holder.get("error")):
            return error if isinstance(error, dict) else {"message": error}
    return None


def _fault(status: int | None, error: dict[str, Any], text: str, headers: httpx.Headers) -> Fault:
    summary = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip() if status else "an error"
    if status == 403 and _FLAGGED.search(text):
        return Fault(f"{summary} (the input was flagged)", status=status, is_flagged=True)
    if status in (401, 403):  # Such replies often quote a part of the key, which redaction cannot find.
        return Fault(summary, status=status)
    detail = brief(" ".join(text.split()), 300)[1:].removesuffix('"').replace('\\"', '"')
    wait = retry_after(headers)
    has_no_quota = any(_NO_QUOTA.fullmatch(str(error.get(key))) for key in ("code", "type"))
    # With Retry-After, a 402 is about the requests in flight, and not about the balance.
    if has_no_quota or (status == 402 and wait is None):
        return Fault(summary, detail, status=status, is_unpaid=True)
    may_pass = status is not None and (
        status in (402, *_PASSING_STATUSES) or (status >= 500 and status != 501)
    )
    return Fault(summary, detail, may_pass, status, wait if may_pass else None)


def fault_of_error(error: Exception, credentials: Credentials) -> Fault:
    if isinstance(error, Oversized):
        return Fault(str(error))
    cause: BaseException = error
    for _ in range(10):  # The first cause says the most. A chain of causes can be a circle.
        cause = cause.__cause__ or cause.__context__ or cause
    detail = credentials.redact(str(cause) or str(error) or type(error).__name__)[:300]
    if isinstance(error, httpx.ConnectTimeout):
        return Fault("no connection was made in time", may_pass=True, is_unreachable=True)
    if isinstance(error, httpx.ConnectError | httpx.ProxyError):
        # No case has been sent yet, so the detail can give none away.
        detail = "connection refused" if isinstance(cause, ConnectionRefusedError) else detail
        return Fault(detail, may_pass=True, is_unreachable=True)
    if isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError):
        return Fault("the connection broke", detail, may_pass=True)
    return Fault("the request failed", detail)


def retry_after(headers: httpx.Headers) -> float | None:
    """The seconds that the server asks for, given as a number or as a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0)
    try:
        when = email.utils.parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    when = when if when.tzinfo else when.replace(tzinfo=datetime.UTC)
    return max((when - datetime.datetime.now(datetime.UTC)).total_seconds(), 0.0)
