"""What a decider or an oracle returned, read under the lane's contract."""

import re
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.data.compare import KEYS, exact_key, text_key
from sealane.data.lane_schema import LaneFile
from sealane.text import brief

LOW_CONFIDENCE = "low_confidence"
NO_MATCH = "no_match"
_KNOWN_KEYS = {"answer", "decline", "status", "served", "trace", "confidence"}


class Failure(msgspec.Struct, frozen=True):
    """An exception, a crash, a timeout, or a reply outside the contract."""

    message: str


class Reply(msgspec.Struct, gc=False):
    """`answer` is UNSET for a decline. `withheld` is the answer that the confidence threshold held back."""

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
        return Failure(f"the reply is outside the contract: {problem}")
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
    return None


class Contract:
    """A lane's vocabularies, extraction and threshold. `run` and `ask` read replies through the same one."""

    def __init__(self, spec: LaneFile) -> None:
        table = spec.contract
        self.compare = table.compare or "exact"
        self._key = KEYS.get(self.compare, exact_key)
        self._word_key = text_key if self.compare == "text" else str.strip
        self._answers = None if table.answers is None else set(map(self._answer_key, table.answers))
        self._reasons = None if table.reasons is None else set(table.reasons)
        self._decline_words = set(map(self._word_key, table.decline_words or ()))
        self._extract = re.compile(spec.decider.extract) if spec.decider.extract else None
        self._no_match = spec.decider.no_match
        self._threshold = table.min_confidence
        self.is_plain = not (self._extract or self._decline_words) and self._answers is self._reasons is None

    def _answer_key(self, answer: Any) -> Any:
        key = self._key(answer)
        return ("other", exact_key(answer)) if key is None else key

    def means_decline(self, value: Any) -> bool:
        return type(value) is str and self._word_key(value) in self._decline_words

    def answer_problem(self, answer: Any) -> str | None:
        if self._answers is not None and self._answer_key(answer) not in self._answers:
            return f"{brief(answer, 60)} is not among the contract's answers"
        return None

    def gold_problem(self, gold: Any) -> str | None:
        if self.compare in ("number", "set") and self._key(gold) is None:
            kind = "a number" if self.compare == "number" else "a list"
            return f'{brief(gold, 60)} is not {kind}, which compare = "{self.compare}" needs'
        return self.answer_problem(gold)

    def reason_problem(self, reason: str | bool | None) -> str | None:
        if isinstance(reason, str) and self._reasons is not None and reason not in self._reasons:
            return f"{brief(reason, 60)} is not among the contract's decline reasons"
        return None

    def read_oracle(self, returned: Any) -> Reply | Failure:
        reply = read_reply(returned)
        if self._decline_words and isinstance(reply, Reply) and self.means_decline(reply.answer):
            return _as_decline(reply, None)
        return reply

    def read_decider(self, returned: Any) -> Reply | Failure:
        reply = read_reply(returned)
        if isinstance(reply, Failure) or (self.is_plain and self._threshold is None):
            return reply
        if reply.answer is UNSET:
            problem = self.reason_problem(reply.reason)
            return Failure(problem) if problem else reply
        if self._extract and isinstance(reply.answer, str) and not self.means_decline(reply.answer):
            text = reply.answer
            reply.served = text if reply.served is None else reply.served
            reply.answer = last_match(self._extract, text)
            if reply.answer is None:
                if self._no_match == "decline":
                    return _as_decline(reply, NO_MATCH)
                return Failure(f"`extract` found no answer in {brief(text)}")
        if self.means_decline(reply.answer):
            return _as_decline(reply, None)
        problem = self.answer_problem(reply.answer)
        return Failure(problem) if problem else self._apply_threshold(reply)

    def _apply_threshold(self, reply: Reply) -> Reply | Failure:
        if self._threshold is None:
            return reply
        if reply.confidence is None:
            return Failure("the lane sets min_confidence, and the reply has no confidence")
        if reply.confidence >= self._threshold:
            return reply
        # The served text and the trace would give the answer away.
        return Reply(reason=LOW_CONFIDENCE, confidence=reply.confidence, withheld=reply.answer)


def last_match(pattern: re.Pattern[str], text: str) -> str | None:
    """Models reason first and answer last. The answer is the first group that took part, or the whole match."""
    matches = list(pattern.finditer(text))
    if not matches:
        return None
    groups = matches[-1].groups() or (matches[-1].group(),)
    return next((group.strip() for group in groups if group is not None), None) or None


def _as_decline(reply: Reply, reason: str | None) -> Reply:
    status = "ask" if reply.status == "ask" else "refused"
    return msgspec.structs.replace(reply, answer=UNSET, status=status, reason=reason)
