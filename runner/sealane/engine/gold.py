"""Deriving gold: the oracle's results fill in the gold that cases lack, and confirm or dispute the rest."""

from typing import Any

from msgspec import UNSET

from sealane.base.canonical import exact
from sealane.base.text import brief
from sealane.compare.base import Mismatch, Verdict
from sealane.compare.contract import Contract
from sealane.model.cases import Case, Dispute
from sealane.model.replies import Failure, Reply


def settle_gold(contract: Contract, cases: list[Case], results: list[Any]) -> list[Dispute]:
    """A case with no gold takes the oracle's result. A quarantined case takes it too, as `disputed`."""
    disputes: list[Dispute] = []
    labelled: list[tuple[Case, Reply]] = []
    for case, returned in zip(cases, results, strict=True):
        kind = type(returned)
        if (
            (kind is str or kind is int)
            and returned == case.gold
            and kind is type(case.gold)
            and not case.quarantine
        ):
            continue
        reply = contract.read_oracle(returned, case)
        if isinstance(reply, Failure):
            disputes.append(Dispute(case, f"the oracle failed: {reply.message}", is_failure=True))
        elif case.is_labelled:
            labelled.append((contract.as_scored(case), reply))
        else:
            case.gold = reply.answer
            case.decline = (reply.reason or True) if reply.answer is UNSET else None
            if problem := contract.label_problem(case):
                disputes.append(Dispute(case, f"the oracle's result {problem}"))
    for (case, reply), agreed in zip(labelled, _agreement(contract, labelled), strict=True):
        if isinstance(agreed, Failure):
            disputes.append(Dispute(case, f"the comparator failed: {agreed.message}", is_failure=True))
        elif agreed and case.quarantine:
            disputes.append(
                Dispute(case, "it is quarantined, but the oracle confirms its gold. Lift the quarantine")
            )
        elif case.quarantine:
            case.disputed = reply.answer
        elif not agreed:
            disputes.append(Dispute(case, _disagreement(case, reply, agreed)))
    return disputes


def _agreement(contract: Contract, labelled: list[tuple[Case, Reply]]) -> list[Verdict]:
    agreed: list[Verdict] = []
    unsettled = {}
    for index, (case, reply) in enumerate(labelled):
        if case.decline or reply.answer is UNSET:
            same_reason = case.decline is True or reply.reason in (None, case.decline)
            agreed.append(bool(case.decline) and reply.answer is UNSET and same_reason)
        else:
            agreed.append(exact(reply.answer, case.gold))
            if not agreed[-1]:
                unsettled[index] = (reply.answer, case.gold, case.input)
    for index, verdict in zip(unsettled, contract.compare(list(unsettled.values())), strict=True):
        derived, gold, given = unsettled[index]
        if (
            not verdict
            and contract.comparator.any_of
            and isinstance(derived, list)
            and isinstance(gold, list)
        ):
            # The oracle lists the right answers, and each that the gold accepts must be one of them.
            each = contract.compare([(one, derived, given) for one in gold])
            verdict = next((found for found in each if found is not True), True)
        agreed[index] = verdict
    return agreed


def _disagreement(case: Case, reply: Reply, verdict: Verdict) -> str:
    def because(reason: str | bool | None) -> str:
        return f" ({reason})" if isinstance(reason, str) else ""

    gold = f"says decline{because(case.decline)}" if case.decline else f"is {brief(case.gold)}"
    derived = (
        f"declines{because(reply.reason)}" if reply.answer is UNSET else f"derives {brief(reply.answer)}"
    )
    where = f" ({verdict.reason})" if isinstance(verdict, Mismatch) else ""
    return f"gold {gold}, but the oracle {derived}{where}"
