"""A lane opened for work. Every command that runs any of a lane's code does it through here."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec import UNSET

from sealane.base.errors import InputError, SealaneError
from sealane.base.text import brief, nearest
from sealane.compare.base import Pair, Verdict
from sealane.compare.contract import Contract
from sealane.deciders.base import Decider, Questions, open_decider
from sealane.engine.gold import settle_gold
from sealane.engine.journal import Journal
from sealane.guards.independence import check_independence, check_readers
from sealane.guards.splits import check_corpus, check_well_formed
from sealane.model.batches import BATCH_CASES, Batches, Part
from sealane.model.cases import Case, Dispute, Splits, case_place, read_cases
from sealane.model.judging import has_judge
from sealane.model.lane import Lane
from sealane.model.replies import Failure, Reply
from sealane.model.runs import GuardResult, RunOptions
from sealane.source.repository import drop_stale_bytecode
from sealane.source.snapshot import LaneCode
from sealane.workers.launch import Launch, Launcher, Loaded
from sealane.workers.pool import Pool, map_each, most_workers
from sealane.workers.sandbox import Sandboxes

if TYPE_CHECKING:
    from sealane.engine.judge import LaneJudge

Stream = Callable[[list[Case]], Iterator[tuple[int, list[Any]]]]
_UNANSWERED = object()
_MIN_FUNCTION_SECONDS = 30


class LaneContext:
    """A lane's workers, which start on first use and end with the `with` block.

    It alone decides whether they run in the sandbox for sealed cases. `source` is the file that the cases came
    from, where that is not their split's. A `trial` runs open cases under that sandbox.
    """

    def __init__(
        self,
        lane: Lane,
        options: RunOptions | None = None,
        *,
        sealed: bool = False,
        trial: bool = False,
        source: Path | None = None,
    ) -> None:
        self.lane, self.options, self.sealed = lane, options or RunOptions(), sealed
        self.launcher = Launcher(lane, self.options.hash_seed, Sandboxes(lane, sealed, trial))
        self.contract = Contract(lane, self)
        self.code = LaneCode(lane)
        self.journal = Journal()
        self.warnings: list[str] = []  # for the user, about a lane that may not test what they think
        self._source = source
        self._pools: dict[tuple[str, object], Pool] = {}
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        drop_stale_bytecode(self.lane)
        return self

    def __exit__(self, *failure: Any) -> None:
        self._cleanup.__exit__(*failure)

    def close(self) -> None:
        self._cleanup.close()

    @cached_property
    def decider(self) -> Decider:
        return self._cleanup.enter_context(open_decider(self.launcher, self.options, self.contract))

    @cached_property
    def judge(self) -> "LaneJudge | None":
        if not has_judge(self.lane):
            return None
        from sealane.engine.judge import LaneJudge

        return self._cleanup.enter_context(LaneJudge(self))

    def ask_judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        assert self.judge
        return self.judge.verdicts(pairs)

    @property
    def loaded(self) -> frozenset[tuple[str, str | None]]:
        """Each file of code that any of its workers has loaded, and the file that asked for it."""
        users: list[Pool | Decider] = [
            *self._pools.values(),
            *([self.decider] if "decider" in vars(self) else []),
        ]
        return frozenset(load for user in users for load in user.loaded.items())

    def place(self, split: str, case: Case) -> str:
        return case_place(self._source or self.lane.split_path(split), case)

    def prepare(
        self,
        splits: Mapping[str, list[Case] | Batches],
        *,
        keep_going: bool = False,
        locate: Callable[[str, str], str] = "split {}: {}".format,
    ) -> Iterator[GuardResult]:
        """The steps before the decider: check the cases, derive their gold, and run the other guards.

        Once a built-in guard fails, the cases are not fit for what follows, so it stops unless `keep_going`.
        `locate` joins a split's name to a message of one of the lane's own guards.
        """
        batched = {
            name: Batches(cases) if isinstance(cases, list) else cases for name, cases in splits.items()
        }
        for result in self._built_in_steps(batched):
            yield result
            if result.outcome == "failed" and not keep_going:
                return
        yield from self._lane_guards(batched, locate)

    def _built_in_steps(self, splits: dict[str, Batches]) -> Iterator[GuardResult]:
        yield check_well_formed(self.lane, self.contract, splits, self.place)
        yield check_independence(self.code)
        disputes = {split: list(self._label(split, batches)) for split, batches in splits.items()}
        if self.code.oracle:
            self._oracle.close()
            self.code.oracle.add_loaded(self._oracle.loaded)
        yield check_corpus(self.lane, splits, disputes, self.place)
        if self.lane.spec.readers:
            self._run_readers(case.input for batches in splits.values() for case in batches.cases())
            yield check_readers(self.code.readers, self.lane.spec.readers.shared)

    def _label(self, split: str, batches: Batches) -> Iterator[Dispute]:
        is_plain = self.contract.is_plain
        for part, cases in batches if self.lane.has_oracle or not is_plain else ():
            if not is_plain:
                cases[:] = map(self.contract.as_scored, cases)
            gains_gold = UNSET in map(attrgetter("gold"), cases) or any(map(attrgetter("quarantine"), cases))
            yield from self.derive_gold(split, cases, part)
            if gains_gold or not is_plain:
                batches.keep(part, cases)

    def derive_gold(self, split: str, cases: list[Case], part: Part | None = None) -> list[Dispute]:
        """Give each case that lacks gold the oracle's result, and list those whose gold it does not confirm."""
        if not (self.lane.has_oracle and cases):
            return []
        return settle_gold(self.contract, cases, self.ask_oracle(split, cases, part))

    def ask_oracle(self, split: str, cases: list[Case], part: Part | None = None) -> list[Any]:
        """What the oracle returns for each case, or a Failure. It never sees gold."""
        fields, pool = self.lane.spec.oracle.fields, self._oracle

        def item(case: Case) -> Any:
            row = case.as_dict()
            return (case.input,), {field: row[field] for field in fields if field in row}

        def stream(some: list[Case]) -> Iterator[tuple[int, list[Any]]]:
            return pool.stream(list(map(item, some)) if fields else [case.input for case in some])

        return self._gather(f"{split}: oracle", cases, stream, pool.loaded, part)

    def decide(self, split: str, cases: list[Case], attempt: int = 0, part: Part | None = None) -> list[Any]:
        """What the decider returns for each case, or a Failure."""

        def stream(some: list[Case]) -> Iterator[tuple[int, list[Any]]]:
            inputs, ids = [case.input for case in some], [case.id for case in some]
            return self.decider.stream(Questions(inputs, self.lane.config(split), ids, attempt))

        stage = f"{split}: decider" + (f", repeat {attempt + 1}" if attempt else "")
        return self._gather(stage, cases, stream, self.decider.loaded, part)

    def call(
        self, role: str, target: str, calls: Sequence[tuple[Sequence[Any], dict[str, Any]]]
    ) -> list[Any]:
        """Call one of the lane's own functions, in a worker apart from the decider and the oracle."""
        timeout = max(_MIN_FUNCTION_SECONDS, self.lane.spec.decider.timeout)
        return self._pool(self.launcher.function(role, target, timeout), self.options.jobs).map(calls)

    def objections(
        self, cases: Sequence[Case], replies: Sequence[Reply | Failure]
    ) -> list[str | Failure | None]:
        """What the lane's `check` holds against each reply, if anything."""
        objections: list[str | Failure | None] = [None] * len(cases)
        if not (check := self.lane.spec.contract.check):
            return objections
        calls: dict[int, Any] = {
            index: ((case.as_dict(), reply.as_dict()), {})
            for index, (case, reply) in enumerate(zip(cases, replies, strict=True))
            if isinstance(reply, Reply)
        }
        for index, result in zip(
            calls, self.call("the lane's check", check, list(calls.values())), strict=True
        ):
            understood = isinstance(result, str | Failure | None)
            objections[index] = (
                result if understood else Failure(f"it returned {brief(result)}, not a message")
            )
        return objections

    def _run_readers(self, inputs: Iterator[Any]) -> None:
        """They run so that what they import at run time is seen."""
        readers, jobs = self.code.readers, self.options.jobs
        each = max(1, most_workers(jobs) // len(readers))
        pools = [
            self._pool(self.launcher.reader(str(reader.target)), each, at)
            for at, reader in enumerate(readers)
        ]
        while some := list(islice(inputs, BATCH_CASES)):
            map_each(pools, some, jobs)
            for pool in pools:
                pool.abandoned.clear()
        for reader, pool in zip(readers, pools, strict=True):
            reader.add_loaded(pool.loaded)

    def _lane_guards(
        self, splits: dict[str, Batches], locate: Callable[[str, str], str]
    ) -> Iterator[GuardResult]:
        targets = [guard.python for guard in self.lane.spec.guards]
        if not targets:
            return
        calls: list[Any] = [
            ((split, [case.as_dict() for case in cases.cases()]), {}) for split, cases in splits.items()
        ]
        pools = [
            self._pool(self.launcher.function("a guard", target), 1, at) for at, target in enumerate(targets)
        ]
        for target, results in zip(targets, map_each(pools, calls, self.options.jobs), strict=True):
            found = zip(splits, map(_guard_messages, results), strict=True)
            yield GuardResult.of(target, [locate(split, text) for split, texts in found for text in texts])

    @cached_property
    def _oracle(self) -> Pool:
        return self._pool(self.launcher.oracle(), self.options.jobs)

    def _pool(self, launch: Launch, jobs: int | None, position: int = 0) -> Pool:
        key = (str(launch), position)
        if key not in self._pools:
            self._pools[key] = self._cleanup.enter_context(Pool(launch, jobs))
        return self._pools[key]

    def _gather(
        self, stage: str, cases: list[Case], stream: Stream, loaded: Loaded, part: Part | None
    ) -> list[Any]:
        """One result for each case, in order, from the journal or else from the stream."""
        cases = cases[::-1] if self.options.reverse else cases
        results: list[Any] = [_UNANSWERED] * len(cases)
        first, total = part or Part(0, len(cases))
        key = f"{stage} from {first}" if first else stage
        known = self.journal.recall(key, loaded)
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
            self.journal.log(key, positions if known else start, some, loaded)
            done += len(some)
            if self.options.progress:
                self.options.progress(self.lane.name, stage, first + done, total)
        if done != len(cases) or len(results) != len(cases) or _UNANSWERED in results:
            raise SealaneError(
                f"the run is incomplete: {stage} gave {done:,} results for {len(cases):,} cases."
            )
        return results[::-1] if self.options.reverse else results


def _guard_messages(result: Any) -> list[str]:
    """A guard that cannot finish has failed."""
    if isinstance(result, Failure):
        return [f"the guard did not finish: {result.message}"]
    if isinstance(result, list):
        return [message if isinstance(message, str) else brief(message) for message in result]
    if result is None:
        return []
    return [
        result if isinstance(result, str) else f"the guard returned {brief(result)}. It should yield messages"
    ]


def load_splits(lane: Lane, names: tuple[str, ...] = ()) -> Splits:
    return {name: read_cases(lane.split_path(name)) for name in select_splits(lane, names)}


def select_splits(lane: Lane, names: tuple[str, ...]) -> list[str]:
    """The named open splits, or all of them."""
    for name in names:
        if name in lane.sealed_splits:
            raise InputError(f"split {name} of lane {lane.name} is sealed. Run it with --sealed.")
        if name not in lane.open_splits:
            raise InputError(f"lane {lane.name} has no split {name!r}. {nearest(name, lane.spec.splits)}")
    return sorted(set(names) or lane.open_splits)
