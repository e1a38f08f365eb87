"""The guard that the oracle, which never sees gold, re-derives every gold."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from sealane.data.cases import Case
from sealane.data.compare import exact
from sealane.data.lane import Lane
from sealane.data.replies import Contract, Failure, Reply
from sealane.guards.well_formed import place, vocabulary_problem
from sealane.text import brief
from sealane.workers.lane_functions import LaneFunctions

NAME = "corpus soundness"


def corpus_problems(
    lane: Lane, split: str, cases: list[Case], derived: list[Any], functions: LaneFunctions
) -> Iterator[str]:
    """Cases with no gold take the oracle's result. A quarantined case takes it too, as `disputed`."""
    contract = Contract(lane.spec)
    doubtful: list[tuple[Case, Reply]] = []
    failures: dict[str, list[Case]] = {}
    for case, returned in zip(cases, derived, strict=True):
        kind = type(returned)
        if (
            (kind is str or kind is int)
            and returned == case.gold
            and kind is type(case.gold)
            and not case.quarantine
        ):
            continue
        reply = contract.read_oracle(returned)
        if isinstance(reply, Failure):
            failures.setdefault(reply.message, []).append(case)
        elif case.is_labelled:
            doubtful.append((case, reply))
        else:
            adopt(case, reply)
            if problem := vocabulary_problem(contract, case):
                yield f"{place(lane, split, case)}: the oracle's result {problem}"
    for message, (first, *others) in failures.items():
        more = f" (and {len(others):,} more)" if others else ""
        yield f"{place(lane, split, first)}{more}: the oracle failed: {message}"
    for (case, reply), agreed in zip(doubtful, agreement(doubtful, functions), strict=True):
        if isinstance(agreed, Failure):
            yield f"{place(lane, split, case)}: the comparator failed: {agreed.message}"
        elif agreed and case.quarantine:
            yield f"{place(lane, split, case)} is quarantined, but the oracle confirms its gold. Lift the quarantine"
        elif case.quarantine:
            case.disputed = reply.answer
        elif not agreed:
            yield f"{place(lane, split, case)}: {_dispute(case, reply)}"


def adopt(case: Case, reply: Reply) -> None:
    case.gold = reply.answer
    case.decline = (reply.reason or True) if reply.answer is UNSET else None


def agreement(pairs: list[tuple[Case, Reply]], functions: LaneFunctions) -> list[bool | Failure]:
    """Whether each of the oracle's replies confirms its case's gold."""
    agreed: list[bool | Failure] = []
    unsettled = []
    for index, (case, reply) in enumerate(pairs):
        if case.decline or reply.answer is UNSET:
            same_reason = case.decline is True or reply.reason in (None, case.decline)
            agreed.append(bool(case.decline) and reply.answer is UNSET and same_reason)
        else:
            agreed.append(exact(reply.answer, case.gold))
            if not agreed[-1]:
                unsettled.append(index)
    verdicts = functions.compare([(pairs[index][1].answer, pairs[index][0].gold) for index in unsettled])
    for index, verdict in zip(unsettled, verdicts, strict=True):
        agreed[index] = verdict
    return agreed


def _dispute(case: Case, reply: Reply) -> str:
    gold = f"says decline ({case.decline})" if case.decline else f"is {brief(case.gold)}"
    derived = f"declines ({reply.reason})" if reply.answer is UNSET else f"derives {brief(reply.answer)}"
    return f"gold {gold}, but the oracle {derived}".replace(" (True)", "").replace(" (None)", "")
