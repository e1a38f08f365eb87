"""Putting a split's cases to the oracle and the decider, and getting one result for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sealane.data.cases import Case
from sealane.data.lane import Lane
from sealane.deciders.base import Decider, Questions
from sealane.engine.journal import Journal, Loaded
from sealane.engine.options import Options
from sealane.errors import SealaneError
from sealane.workers.pool import Pool

Stream = Callable[[list[Case]], Iterator[tuple[int, list[Any]]]]
_UNANSWERED = object()


@dataclass(frozen=True)
class Asker:
    lane: Lane
    options: Options
    journal: Journal

    def oracle(self, pool: Pool, split: str, cases: list[Case]) -> list[Any]:
        fields = self.lane.spec.oracle.fields

        def item(case: Case) -> Any:
            row = case.as_dict()
            return (case.input,), {field: row[field] for field in fields if field in row}

        def stream(some: list[Case]) -> Iterator[tuple[int, list[Any]]]:
            return pool.stream(list(map(item, some)) if fields else [case.input for case in some])

        return self._gather(f"{split}: oracle", cases, stream, pool.loaded)

    def decider(self, decider: Decider, split: str, cases: list[Case], attempt: int = 0) -> list[Any]:
        def stream(some: list[Case]) -> Iterator[tuple[int, list[Any]]]:
            inputs, ids = [case.input for case in some], [case.id for case in some]
            return decider.stream(Questions(inputs, self.lane.config(split), ids, attempt))

        stage = f"{split}: decider" + (f", repeat {attempt + 1}" if attempt else "")
        return self._gather(stage, cases, stream, decider.loaded)

    def _gather(self, stage: str, cases: list[Case], stream: Stream, loaded: Loaded) -> list[Any]:
        cases = cases[::-1] if self.options.reverse else cases
        results: list[Any] = [_UNANSWERED] * len(cases)
        known = self.journal.recall(stage, loaded)
        for position, result in known.items():
            results[position] = result
        left: Sequence[int] = (
            [at for at in range(len(cases)) if at not in known] if known else range(len(cases))
        )
        done = len(known)
        for start, some in stream([cases[at] for at in left] if known else cases):
            if known:
                positions = list(left[start : start + len(some)])
                for position, result in zip(positions, some, strict=True):
                    results[position] = result
            else:
                results[start : start + len(some)] = some
            self.journal.log(stage, positions if known else start, some, loaded)
            done += len(some)
            if self.options.progress:
                self.options.progress(stage, done, len(cases))
        if done != len(cases) or len(results) != len(cases) or _UNANSWERED in results:
            raise SealaneError(
                f"the run is incomplete: {stage} gave {done:,} results for {len(cases):,} cases."
            )
        return results[::-1] if self.options.reverse else results
