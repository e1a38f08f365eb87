"""The workers that serve one call at a time. They are the boundary's only way to the serving code."""

from collections.abc import Iterator, Sequence
from typing import Any

from sealane.data.lane import Lane
from sealane.data.replies import Contract, Failure, Reply
from sealane.deciders.base import Decider, Questions, Setting
from sealane.deciders.choose import open_decider

# `pin` runs under seeds 1 and 2, so a second derivation takes one that no pin has seen.
_FIRST_SEED, _SECOND_SEED = 1, 3


class Bench:
    def __init__(self, lane: Lane, jobs: int | None = 1) -> None:
        self._lane, self._jobs = lane, jobs
        self._contract = Contract(lane.spec)
        self._deciders: dict[int, Decider] = {}
        self._loaded_by_closed: set[str] = set()

    def derive_all(self, inputs: Sequence[Any], config: dict[str, Any]) -> Iterator[Reply | Failure]:
        """In order, each as soon as those before it are in."""
        early: dict[int, Any] = {}
        position = 0
        for start, results in self._decider(_FIRST_SEED).stream(Questions(inputs, config)):
            early.update(enumerate(results, start))
            while position in early:
                yield self._contract.read_decider(early.pop(position))
                position += 1

    def derive(self, given: Any, config: dict[str, Any]) -> Reply | Failure:
        (reply,) = self.derive_all([given], config)
        return reply

    def derive_again(self, given: Any, config: dict[str, Any], *, new_process: bool) -> Reply | Failure:
        """In another worker, under another hash seed. A new process has no memory of earlier calls either."""
        if new_process:
            self._close(_SECOND_SEED)
        ((_, (result,)),) = self._decider(_SECOND_SEED).stream(Questions([given], config, attempt=1))
        return self._contract.read_decider(result)

    @property
    def loaded(self) -> set[str]:
        """Each file of code that any of its workers has loaded."""
        return self._loaded_by_closed.union(*(decider.loaded for decider in self._deciders.values()))

    def _decider(self, seed: int) -> Decider:
        if seed not in self._deciders:
            self._deciders[seed] = open_decider(self._lane, Setting(self._jobs, seed, recording="live"))
        return self._deciders[seed]

    def _close(self, seed: int) -> None:
        if (decider := self._deciders.pop(seed, None)) is not None:
            self._loaded_by_closed.update(decider.loaded)
            decider.close()

    def close(self) -> None:
        try:
            self._close(_SECOND_SEED)
        finally:
            self._close(_FIRST_SEED)
