"""A lane's contract at work: its comparator, vocabularies, extraction and threshold."""

from collections.abc import Hashable, Sequence
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base.patterns import Pattern, PatternTimeoutError
from sealane.base.text import brief
from sealane.compare.base import Pair, Services, Verdict
from sealane.compare.doubts import KeyedGolds, ListedGolds, ReplyShapes, UnreadKeys
from sealane.compare.table import comparator_of
from sealane.model.cases import Case
from sealane.model.lane import Lane
from sealane.model.replies import LOW_CONFIDENCE, NO_MATCH, Failure, Reply, read_reply
from sealane.verifiers.thinking import UNCLOSED, without_thinking


class Contract:
    """Reads replies and compares answers as the lane says. `run` and `ask` use the same one."""

    def __init__(self, lane: Lane, services: Services) -> None:
        spec, table = lane.spec, lane.spec.contract
        self.comparator = comparator = comparator_of(lane)
        self.warnings: list[str] = []
        self._services = services
        self._answers = table.answers
        self._is_listed: dict[Hashable, bool] = dict.fromkeys(map(comparator.key, table.answers or ()), True)
        self._reasons = None if table.reasons is None else set(table.reasons)
        self._decline_words = set(map(comparator.word_key, table.decline_words or ()))
        self._extract = Pattern(spec.decider.extract) if spec.decider.extract else None
        self._no_match = spec.decider.no_match
        self._threshold = table.min_confidence
        has_vocabulary = table.answers is not None or table.reasons is not None
        self.is_plain = not (self._extract or self._decline_words or has_vocabulary or comparator.any_of)
        self._listed_golds = ListedGolds(self.warnings, comparator)
        self._keyed_golds = KeyedGolds(self.warnings)
        self._unread_keys = UnreadKeys(self.warnings, lane)
        self._shapes = {
            side: ReplyShapes(self.warnings, side)
            for side, program in (("decider", spec.decider), ("oracle", spec.oracle))
            if (program.python or program.command) and not program.returns
        }

    def compare(self, pairs: Sequence[Pair]) -> list[Verdict]:
        verdicts = self.comparator.verdicts(pairs, self._services) if pairs else []
        self._listed_golds.see(pairs, verdicts)
        if "decider" in self._shapes:
            self._keyed_golds.see(pairs, verdicts)
        return verdicts

    def means_decline(self, value: Any) -> bool:
        words = self._decline_words
        return bool(words) and type(value) is str and self.comparator.word_key(value) in words

    def _gold_means_decline(self, gold: Any) -> bool:
        golds = self.comparator.golds(gold)
        return bool(golds) and all(map(self.means_decline, golds))

    def as_scored(self, case: Case) -> Case:
        """The case, where gold that is one of the lane's decline words means decline."""
        if self._decline_words and self._gold_means_decline(case.gold):
            return msgspec.structs.replace(case, gold=UNSET, decline=True)
        return case

    def answer_problem(self, answer: Any, given: Any = None) -> str | None:
        """An answer is in the vocabulary when the comparator matches it with one of its words."""
        if self._answers is None:
            return None
        key = self.comparator.key(answer)
        if key not in self._is_listed:
            pairs = [(answer, word, given) for word in self._answers]
            self._is_listed[key] = True in self.comparator.compare(pairs, self._services)
        return None if self._is_listed[key] else f"{brief(answer, 60)} is not among the contract's answers"

    def gold_problem(self, gold: Any, given: Any = None) -> str | None:
        comparator = self.comparator
        if not comparator.any_of:
            return comparator.gold_problem(gold) or self.answer_problem(gold, given)
        if not (isinstance(gold, list) and gold):
            return f"{brief(gold, 60)} is not a list of one or more answers, which any_of = true needs"
        problems = (comparator.gold_problem(one) or self.answer_problem(one, given) for one in gold)
        return next(filter(None, problems), None)

    def label_problem(self, case: Case) -> str | None:
        """Why no reply within the contract could match the case's gold or its reason to decline."""
        if case.decline is not None:
            return self.reason_problem(case.decline)
        return None if self._gold_means_decline(case.gold) else self.gold_problem(case.gold, case.input)

    def reason_problem(self, reason: str | bool | None) -> str | None:
        if isinstance(reason, str) and self._reasons is not None and reason not in self._reasons:
            return f"{brief(reason, 60)} is not among the contract's decline reasons"
        return None

    def read_oracle(self, returned: Any, case: Case | None = None) -> Reply | Failure:
        reply = read_reply(returned)
        if case and type(returned) is dict:
            if "oracle" in self._shapes:
                self._shapes["oracle"].see(returned, reply, case.input)
            if isinstance(reply, Reply):
                self._unread_keys.see_oracle(case, reply)
        if self._decline_words and isinstance(reply, Reply) and self._gold_means_decline(reply.answer):
            return _as_decline(reply, None)
        return reply

    def read_decider(self, returned: Any, given: Any = None) -> Reply | Failure:
        reply = read_reply(returned)
        if type(returned) is dict and "decider" in self._shapes:
            self._shapes["decider"].see(returned, reply, given)
            if isinstance(reply, Reply) and reply.extra:
                self._unread_keys.see_decider(given, reply.extra)
        if isinstance(reply, Failure) or (self.is_plain and self._threshold is None):
            return reply
        if reply.answer is UNSET:
            problem = self.reason_problem(reply.reason)
            return Failure(problem) if problem else reply
        if self._extract and isinstance(reply.answer, str):
            reply = self._extracted(self._extract, reply)
            if isinstance(reply, Failure) or reply.answer is UNSET:
                return reply
        if self.means_decline(reply.answer):
            return _as_decline(reply, None)
        problem = self.answer_problem(reply.answer, given)
        return Failure(problem) if problem else self._apply_threshold(reply)

    def _extracted(self, pattern: Pattern, reply: Reply) -> Reply | Failure:
        whole = reply.answer
        if self.means_decline(whole):
            return reply
        if (text := without_thinking(whole)) is None:
            return Failure(UNCLOSED)
        reply.served = whole if reply.served is None else reply.served
        try:
            reply.answer = text if self.means_decline(text) else last_match(pattern, text)
        except PatternTimeoutError as error:
            return Failure(f"`extract` failed: {error}")
        if reply.answer is not None:
            return reply
        if self._no_match == "decline":
            return _as_decline(reply, NO_MATCH)
        return Failure(f"`extract` found no answer in {brief(text)}")

    def _apply_threshold(self, reply: Reply) -> Reply | Failure:
        if self._threshold is None:
            return reply
        if reply.confidence is None:
            return Failure("the lane sets min_confidence, and the reply has no confidence")
        if reply.confidence >= self._threshold:
            return reply
        # The served text and the trace would give the answer away.
        return Reply(reason=LOW_CONFIDENCE, confidence=reply.confidence, withheld=reply.answer)


def last_match(pattern: Pattern, text: str) -> str | None:
    """Models reason first and answer last. The answer is the first group that took part, or the whole match."""
    found = pattern.last(text)
    if not found:
        return None
    groups = found.groups() or (found.group(),)
    return next((group.strip() for group in groups if group is not None), None) or None


def _as_decline(reply: Reply, reason: str | None) -> Reply:
    status = "ask" if reply.status == "ask" else "refused"
    return msgspec.structs.replace(reply, answer=UNSET, status=status, reason=reason)
