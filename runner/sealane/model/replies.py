"""A reply: what a decider or an oracle returned for one case."""

import sys
from typing import Any, Literal

import msgspec
from msgspec import UNSET

from sealane.base.text import brief

LOW_CONFIDENCE = "low_confidence"
NO_MATCH = "no_match"
_KNOWN_KEYS = {"answer", "decline", "status", "served", "trace", "confidence"}

FailureKind = Literal["error", "timeout", "crash"]


class Failure(msgspec.Struct, frozen=True):
    """An exception, a crash, a timeout, or a reply outside the contract."""

    message: str
    kind: FailureKind = "error"
    site: str = ""  # equal for failures of one origin, such as an exception's class and line


class Reply(msgspec.Struct, gc=False):
    """An answer or a decline, for which `answer` is UNSET. `withheld` is what a confidence threshold held back."""

    answer: Any = UNSET
    status: str = "refused"
    reason: str | None = None
    served: str | None = None
    trace: Any = None
    confidence: float | None = None
    extra: dict[str, Any] | None = None
    withheld: Any = UNSET

    def as_dict(self) -> dict[str, Any]:
        """The reply as `expect` and a lane's `check` see it."""
        given = {
            "reason": self.reason,
            "served": self.served,
            "trace": self.trace,
            "confidence": self.confidence,
        }
        verdict = {"decline": self.reason or True} if self.answer is UNSET else {"answer": self.answer}
        present = {key: value for key, value in given.items() if value is not None}
        return (self.extra or {}) | present | verdict | {"status": self.status}


def read_reply(returned: Any) -> Reply | Failure:
    """The reply's form alone, whatever the lane."""
    if type(returned) is not dict:
        if returned is None:
            return Reply()
        return returned if type(returned) is Failure else Reply(returned, "answered")
    if "answer" not in returned and "decline" not in returned:
        return Reply(returned, "answered")
    if problem := _malformed(returned):
        return Failure(
            f'the reply is outside the contract: {problem}. If the whole object is the answer, set returns = "value"'
        )
    decline = returned.get("decline")
    return Reply(
        returned.get("answer", UNSET),
        returned.get("status") or ("refused" if decline else "answered"),
        decline if isinstance(decline, str) else None,
        returned.get("served"),
        returned.get("trace"),
        returned.get("confidence"),
        {key: value for key, value in returned.items() if key not in _KNOWN_KEYS} or None,
    )


def _malformed(reply: dict[str, Any]) -> str | None:
    statuses: tuple[str, ...] = ("answered", "verified", "ask")
    if "decline" in reply:
        statuses = ("refused", "ask")
        if "answer" in reply:
            return 'it has both "answer" and "decline"'
        if not (reply["decline"] is True or (isinstance(reply["decline"], str) and reply["decline"].strip())):
            return f'"decline" must be a reason or true, not {brief(reply["decline"], 40)}'
    if reply.get("status") not in (None, *statuses):
        return f"its status is {brief(reply['status'], 40)}, not one of {', '.join(statuses)}"
    if not isinstance(reply.get("served"), str | None):
        return '"served" must be text'
    if type(reply.get("confidence")) not in (int, float, type(None)):
        return '"confidence" must be a number'
    if abs(reply.get("confidence") or 0) > sys.float_info.max:
        return '"confidence" is too large for a floating-point number'
    return None
