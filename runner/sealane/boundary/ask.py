"""Putting single inputs to a lane's decider, with no guard, pin or split involved."""

from typing import Any

from msgspec import UNSET

from sealane import canonical
from sealane.data.lane import Lane
from sealane.data.replies import Contract, Failure, Reply
from sealane.deciders.base import Questions, Setting
from sealane.deciders.choose import open_decider


def ask(lane: Lane, inputs: list[Any], settings: dict[str, Any]) -> list[dict[str, Any] | Failure]:
    contract = Contract(lane.spec)
    replies: dict[int, Reply | Failure] = {}
    with open_decider(lane, Setting(recording="live")) as decider:
        for start, results in decider.stream(Questions(inputs, lane.spec.decider.config | settings)):
            replies.update(enumerate(map(contract.read_decider, results), start))
    ordered = (replies[position] for position in range(len(inputs)))
    return [reply if isinstance(reply, Failure) else _public(lane, reply) for reply in ordered]


def _public(lane: Lane, reply: Reply) -> dict[str, Any]:
    public = {
        "status": reply.status,
        "answer": None if reply.answer is UNSET else reply.answer,
        "reason": reply.reason,
        "served": reply.served,
        "trace": reply.trace,
        "authority_path": [f"decider:{lane.name}"],
    }
    return public | {"trace_hash": canonical.digest(public)}
