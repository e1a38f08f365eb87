"""The response to a call, and its hash."""

import re
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from msgspec import UNSET

from sealane.base import canonical
from sealane.model.replies import Reply
from sealane.serve.request import Screening

FORMAT = 1
EnvelopeMode: TypeAlias = Literal["off", "on", "strict"]  # how the envelope applies
STATUSES = ("answered", "verified", "ask", "refused", "invalid", "error")
# What a proposer acts on is shown beside the verdict, when the decider's trace has it.
_LIFTED = ("evidence_ledger", "normative_clearance", "handle")
# Only the boundary knows whether it took these steps, so a decider's trace cannot add them.
_OWN_STEPS = ("call_schema", "input_schema", "envelope", "decider", "audited_trace", "second_derivation")
# JSON may hold these bare, and then they drive terminals or pass for line ends.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

JSON_SCHEMA = {
    "type": "object",
    "properties": {
        "status": {"enum": list(STATUSES)},
        "answer": {"description": "Null unless the lane answered."},
        "reason": {"type": ["string", "null"]},
        "served": {"type": ["string", "null"], "description": "The exact text to show a user."},
        "trace_hash": {"type": "string", "description": "SHA-256 of the canonical reply without this key."},
        "authority_path": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["status", "answer", "reason", "served", "trace_hash", "authority_path"],
}


@dataclass(frozen=True)
class Response:
    """A reply for the caller, and a note for the operator. An exception's text may hold a secret, so it is a note."""

    reply: dict[str, Any]
    note: str | None = None


def trace_hash(reply: dict[str, Any]) -> str:
    return canonical.digest({key: value for key, value in reply.items() if key != "trace_hash"})


def reply_text(reply: dict[str, Any]) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found.group()):04x}", canonical.dumps(reply).decode())


@dataclass(frozen=True)
class PendingResponse:
    """All of a reply but its verdict. `context` is what a replay needs besides the call."""

    context: dict[str, Any]
    screening: Screening

    def decided(self, reply: Reply, consulted: list[str]) -> Response:
        trace = reply.trace if isinstance(reply.trace, dict) else {}
        inner = trace.get("authority_path")
        if isinstance(inner, list) and all(isinstance(step, str) for step in inner):
            after = consulted.index("decider") + 1
            inner = [step for step in inner if step not in _OWN_STEPS]
            consulted = [*consulted[:after], *inner, *consulted[after:]]
        said = {
            "answer": None if reply.answer is UNSET else reply.answer,
            "served": reply.served,
            "trace": reply.trace,
        } | {key: trace[key] for key in _LIFTED if key in trace}
        return Response(self._sealed(reply.status, reply.reason, consulted, said))

    def invalid(self) -> Response:
        screening = self.screening
        return Response(self._sealed("invalid", screening.reason, [], {"problems": screening.problems}))

    def refused(self, reason: str, explanation: str, consulted: list[str], note: str | None) -> Response:
        return Response(self._sealed("refused", reason, consulted, {"problems": [explanation]}), note)

    def failed(self, consulted: list[str], note: str) -> Response:
        problem = "The decider crashed, timed out or broke its contract. This is a fault and not a decline."
        return Response(self._sealed("error", "decider_failed", consulted, {"problems": [problem]}), note)

    def _sealed(
        self, status: str, reason: str | None, consulted: list[str], said: dict[str, Any]
    ) -> dict[str, Any]:
        reply = {
            "format": FORMAT,
            "status": status,
            "answer": None,
            "reason": reason,
            "served": None,
            "trace": None,
            "authority_path": [*self.screening.consulted, *consulted],
            "request": self.context | {"call": self.screening.call},
        } | said
        if self.screening.ignored:
            reply["ignored"] = self.screening.ignored
        return reply | {"trace_hash": trace_hash(reply)}
