"""A lane's comparator under audit, called as a run calls it: with its options, the input and the lane's interpreter."""

import contextlib
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from sealane.base import canonical
from sealane.compare.base import Comparator, Pair, Verdict
from sealane.compare.builtin import Text, Tolerant, number_key
from sealane.compare.table import comparator_name
from sealane.engine.context import LaneContext
from sealane.model.cases import Case
from sealane.model.lane import Lane
from sealane.model.probes import Probe
from sealane.model.replies import Failure
from sealane.reliability.verifier import AuditedVerifier, Reading
from sealane.verifiers.comparators import as_text
from sealane.workers.pool import Pool

# A near miss that the lane's tolerance allows is its policy, and no fault, up to this share of the gold.
_POLICY_SHARE = Fraction(1, 10)


class LaneComparator(AuditedVerifier):
    """It serves the comparator's calls itself, so that they are under the audit's time limit."""

    def __init__(self, lane: Lane, timeout: float) -> None:
        context = LaneContext(lane)
        self._launcher, self._comparator = context.launcher, context.contract.comparator
        super().__init__(self._comparator.audited(), timeout)
        self.name, self.batched = comparator_name(lane.spec.contract.compare), False
        self._pools: dict[str, Pool] = {}

    def _load(self, stack: contextlib.ExitStack, scratch: Path) -> None:
        self._stack = stack.enter_context(contextlib.ExitStack())

    def call(
        self, role: str, target: str, calls: Sequence[tuple[Sequence[Any], dict[str, Any]]]
    ) -> list[Any]:
        if target not in self._pools:
            launch = self._launcher.function(role, target, self._timeout)
            self._pools[target] = self._stack.enter_context(Pool(launch, 1))
        return self._pools[target].map(calls)

    def ask_judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        raise NotImplementedError  # `audited` refuses a judge.

    def ask(self, inputs: Sequence[tuple[str | None, Probe]], *, threaded: bool = False) -> list[Reading]:
        return [self._reading(response, probe) for response, probe in inputs]

    def _reading(self, response: str | None, probe: Probe) -> Reading:
        answer, golds = response, self._comparator.golds(probe.reference)
        try:
            canonical.dumps(response)
        except ValueError:  # Broken Unicode is an error before any comparator sees it.
            return Reading(0)
        if response and not all(isinstance(gold, str) for gold in golds):
            with contextlib.suppress(ValueError):
                answer = canonical.loads(response)
        gold = golds if self._comparator.any_of else probe.reference
        (verdict,) = self._comparator.verdicts([(answer, gold, probe.columns.get("input"))], self)
        if isinstance(verdict, Failure):
            return Reading(None, "hang" if verdict.kind == "timeout" else "crash", verdict.message[:200])
        if (
            verdict is True
            and probe.should_pass
            and response != probe.response
            and self._is_policy(answer, golds)
        ):
            return Reading(0)
        return Reading(float(verdict is True))

    def _is_policy(self, answer: Any, golds: list[Any]) -> bool:
        found, wanted = (
            number_key(answer),
            [one for one in map(number_key, golds) if isinstance(one, int | Fraction)],
        )
        if not (isinstance(self._comparator, Tolerant) and isinstance(found, int | Fraction)):
            return False
        return any(0 < abs(Fraction(found - one)) <= _POLICY_SHARE * abs(Fraction(one)) for one in wanted)


def right_answer(comparator: Comparator, case: Case) -> Any:
    return comparator.golds(case.gold)[0]


def gold_probe(comparator: Comparator, case: Case) -> Probe | None:
    """The case's gold, or its first, as the right answer to itself. None where no text is left of it."""
    gold = right_answer(comparator, case)
    if (
        gold is None
        or not as_text(gold).strip()
        or (isinstance(comparator, Text) and not comparator.matches(gold, gold))
    ):
        return None
    reference = [gold] if comparator.any_of and isinstance(gold, list) else gold
    columns = {"input": case.input} if comparator.user_function else {}
    return Probe(as_text(gold), reference, True, f"case {case.id}", columns=columns)
