"""What a failed request means: try again, give up on the case, or stop the run."""

import contextlib
import datetime
import email.utils
import math
import re
from dataclasses import dataclass

import httpx

from sealane.deciders.credentials import Credentials
from sealane.deciders.wire import Oversized
from sealane.text import brief

_PASSING_STATUSES = (408, 409, 425, 429)


@dataclass(frozen=True)
class Fault:
    summary: str  # it holds nothing of the case or the reply
    detail: str = ""
    may_pass: bool = False  # so the request is worth another try
    status: int | None = None
    retry_after: float | None = None
    is_unreachable: bool = False

    def describe(self, *, secret: bool) -> str:
        return f"{self.summary}: {self.detail}" if self.detail and not secret else self.summary


def fault_of_status(response: httpx.Response, credentials: Credentials) -> Fault:
    status = response.status_code
    summary = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if status in (401, 403):  # Such replies often quote a part of the key, which redaction cannot find.
        return Fault(summary, status=status)
    if response.is_redirect:
        text = "it points to " + re.split("[?#]", response.headers.get("location", "nowhere"))[0]
    else:
        text = response.text
    detail = brief(" ".join(credentials.redact(text).split()), 300)[1:].removesuffix('"').replace('\\"', '"')
    may_pass = status in _PASSING_STATUSES or (status >= 500 and status != 501)
    return Fault(summary, detail, may_pass, status, retry_after(response.headers) if may_pass else None)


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
