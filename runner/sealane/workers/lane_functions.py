"""Calling a lane's own comparator, check and guards, each in a worker apart from the decider and the oracle."""

import contextlib
from collections.abc import Sequence
from typing import Any

from sealane.data.cases import Case
from sealane.data.compare import BUILT_IN, VERIFIERS
from sealane.data.replies import Failure, Reply
from sealane.text import brief
from sealane.workers.pool import Pool
from sealane.workers.roles import Roles
from sealane.workers.side_by_side import map_each

_MIN_SECONDS = 30


class LaneFunctions(contextlib.ExitStack):
    def __init__(self, roles: Roles, jobs: int | None = None) -> None:
        super().__init__()
        self._roles, self._jobs = roles, jobs
        self._contract = roles.lane.spec.contract
        self._pools: dict[str, Pool] = {}

    @property
    def loaded(self) -> set[tuple[str, str | None]]:
        return {load for pool in self._pools.values() for load in pool.loaded.items()}

    def _call(self, role: str, target: str, calls: Sequence[Sequence[Any]]) -> list[Any]:
        if role not in self._pools:
            timeout = max(_MIN_SECONDS, self._roles.lane.spec.decider.timeout)
            self._pools[role] = self.enter_context(
                Pool(self._roles.function(role, target, timeout), self._jobs)
            )
        return self._pools[role].map([(arguments, {}) for arguments in calls])

    def compare(self, pairs: Sequence[tuple[Any, Any]]) -> list[bool | Failure]:
        """Whether each answer matches its gold."""
        name = self._contract.compare or "exact"
        if same := BUILT_IN.get(name):
            return [same(answer, gold) for answer, gold in pairs]
        return [
            result
            if isinstance(result, bool | Failure)
            else Failure(f"it returned {brief(result)}, not a bool")
            for result in self._call("the comparator", VERIFIERS.get(name, name), pairs)
        ]

    def check(self, cases: Sequence[Case], replies: Sequence[Reply | Failure]) -> list[str | Failure | None]:
        """The lane's objection to each reply, if it has one."""
        objections: list[str | Failure | None] = [None] * len(cases)
        if not self._contract.check:
            return objections
        calls = {
            index: (case.as_dict(), reply.as_dict())
            for index, (case, reply) in enumerate(zip(cases, replies, strict=True))
            if isinstance(reply, Reply)
        }
        results = self._call("the lane's check", self._contract.check, list(calls.values()))
        for index, result in zip(calls, results, strict=True):
            understood = isinstance(result, str | Failure | None)
            objections[index] = (
                result if understood else Failure(f"it returned {brief(result)}, not a message")
            )
        return objections

    def guards(self, targets: Sequence[str], splits: dict[str, list[Case]]) -> list[list[str]]:
        """The problems that each guard finds. A guard that cannot finish has failed."""
        if not targets:
            return []
        calls: list[Any] = [
            ((split, [case.as_dict() for case in cases]), {}) for split, cases in splits.items()
        ]
        pools = [Pool(self._roles.function("a guard", target), jobs=1) for target in targets]
        self._pools.update(zip(targets, pools, strict=True))
        return [
            [
                f"split {split}: {message}"
                for split, result in zip(splits, results, strict=True)
                for message in _messages(result)
            ]
            for results in map_each(pools, calls, self._jobs)
        ]


def _messages(result: Any) -> list[str]:
    if isinstance(result, Failure):
        return [f"the guard did not finish: {result.message}"]
    if isinstance(result, list):
        return [message if isinstance(message, str) else brief(message) for message in result]
    if result is None:
        return []
    return [
        result if isinstance(result, str) else f"the guard returned {brief(result)}. It should yield messages"
    ]
