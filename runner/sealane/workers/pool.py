"""A pool of workers, in which a hang or a crash costs one item and no more."""

import os
import select
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, Self

from sealane.base.errors import InputError
from sealane.model.latency import Latencies
from sealane.model.replies import Failure
from sealane.workers.launch import Launch, Loaded
from sealane.workers.worker import Again, Placed, Worker

_BATCH_SECONDS = 0.05
_MAX_BATCH = 4096
_MAX_DEFAULT_JOBS = 8

Run = tuple[int, list[Any]]  # results in a row, and the position of the first


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def most_workers(jobs: int | None) -> int:
    return jobs or min(usable_cores(), _MAX_DEFAULT_JOBS)


class LoadError(InputError):
    """A worker could not load its function."""

    def __init__(self, launch: Launch, cause: str) -> None:
        super().__init__(launch, cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"cannot load {self.args[0]}: {self.cause}"


class Pool:
    """Workers that run one function or command. They start on first use and stay until `close`.

    With `jobs=None` it starts one, and adds more only while the work left outweighs their start-up.
    A result is the returned JSON value or a `Failure`. A target that cannot be loaded raises InputError.
    """

    def __init__(self, launch: Launch, jobs: int | None = None) -> None:
        self.launch = launch
        self.loaded: Loaded = {}
        self.latencies = Latencies()
        self.warnings: list[str] = []
        self._jobs = 1 if launch.calling.concurrency else jobs  # The limit is on all calls in flight.
        self._workers: list[Worker] = []
        self._load_seconds = 0.0
        self.abandoned = threading.Event()  # set by another thread, to end `stream` at its next step

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(gently=kind is None)

    def close(self, *, gently: bool = True) -> None:
        workers, self._workers = self._workers, []
        try:
            for worker in workers:
                if gently and worker.ready and not worker.pending:
                    worker.finish()
        finally:
            for worker in workers:
                worker.process.close()

    def map(self, items: Sequence[Any], keywords: dict[str, Any] | None = None) -> list[Any]:
        results: list[Any] = [None] * len(items)
        for start, some in self.stream(items, keywords):
            results[start : start + len(some)] = some
        return results

    def stream(self, items: Sequence[Any], keywords: dict[str, Any] | None = None) -> Iterator[Run]:
        """Yield runs of results as they arrive, each with the position of its first item."""
        waiting = _Waiting(len(items))
        left, most = len(items), most_workers(self._jobs)
        pace = _Pace()
        try:
            while left:
                if self.abandoned.is_set():
                    raise InterruptedError
                self._staff(left, pace, waiting)
                for worker in self._workers:
                    if waiting and worker.ready and not worker.pending:
                        batch = waiting.take(self._assignment_size(pace, left, most))
                        worker.assign(batch, list(items[batch.start : batch.stop]), keywords or {})
                self._wait(pace)
                for worker in list(self._workers):
                    for start, results in self._collect(worker, waiting, pace):
                        left -= len(results)
                        waiting.note(start, results)
                        yield start, results
            self._warn_of_company(waiting.unexplained())
        finally:
            if left:  # Replies still on their way must not be taken for those of the next call.
                self.close(gently=False)

    def _assignment_size(self, pace: "_Pace", left: int, workers: int) -> int:
        calling = self.launch.calling
        if calling.concurrency:  # Calls thin out at the end of each assignment, so it is long.
            return calling.at_once * max(2, _MAX_BATCH // calling.at_once)
        # A batch never depends on the pace, since a model's results may depend on the batch.
        return calling.batch or (1 if self.launch.speaks_lines else pace.batch_size(left, workers))

    def _warn_of_company(self, cause: str | None) -> None:
        if cause and not self.warnings:
            self.warnings.append(
                f"Cases that failed together under `batch` or `concurrency` did not fail apart, and are scored by "
                f"those later calls. Production may meet the same failure: {cause}"
            )

    def _staff(self, left: int, pace: "_Pace", waiting: "_Waiting") -> None:
        if not waiting:
            return
        wanted = self._jobs or 1
        if not self._jobs and pace.done > 2 and left * pace.seconds_each > 0.2 + 4 * self._load_seconds:
            wanted = most_workers(None)
        while len(self._workers) < min(wanted, left):
            self._workers.append(Worker(self.launch, self.loaded))

    def _wait(self, pace: "_Pace") -> None:
        if pace.done > 100 and pace.seconds_each < 1e-4:
            time.sleep(0.001)  # Waking for each of many quick replies would cost more than they do.
        watch = select.poll()
        for worker in self._workers:
            watch.register(worker.process.replies, select.POLLIN)
            if worker.process.drain_output():
                watch.register(worker.process.output, select.POLLIN)
            if worker.unsent:
                watch.register(worker.process.requests, select.POLLOUT)
        watch.poll(50)

    def _collect(self, worker: Worker, waiting: "_Waiting", pace: "_Pace") -> list[Run]:
        if worker.unsent:
            worker.flush()
        was_ready, since = worker.ready, worker.last_heard
        if was_ready and not worker.pending:
            worker.last_heard = time.monotonic()  # An idle worker cannot time out.
        runs: list[Run] = []
        if results := worker.receive():
            seconds = worker.last_heard - since
            pace.record(len(results), seconds)
            if self.launch.calling.overlaps:
                runs = self._in_any_order(worker, results, waiting)
            else:
                self.latencies.add(seconds / len(results), len(results))
                runs, worker.pending = [(worker.pending[0], results)], worker.pending[len(results) :]
        if worker.ready and not was_ready:
            self._load_seconds = worker.last_heard - worker.born
        return runs + self._retire(worker, worker.fault, waiting) if worker.fault else runs

    def _in_any_order(self, worker: Worker, replies: list[Placed], waiting: "_Waiting") -> list[Run]:
        answered = {reply.position for reply in replies}
        worker.pending = [position for position in worker.pending if position not in answered]
        runs: list[Run] = []
        for position, seconds, result in replies:
            if isinstance(result, Again):
                waiting.retry_apart([position], result.cause)
                continue
            self.latencies.add(seconds)
            if runs and runs[-1][0] + len(runs[-1][1]) == position:
                runs[-1][1].append(result)
            else:
                runs.append((position, [result]))
        return runs

    def _retire(self, worker: Worker, fault: Failure, waiting: "_Waiting") -> list[Run]:
        """The fault is that of the one item under way. If several were, each is tried again by itself."""
        self._workers.remove(worker)
        worker.process.close()
        failure = worker.explained(fault)
        if not worker.ready:
            raise LoadError(self.launch, failure.message)
        at_once = min(self.launch.calling.at_once, len(worker.assigned)) or 1
        suspects, rest = worker.pending[:at_once], worker.pending[at_once:]
        if rest:
            waiting.put_back(range(rest[0], rest[-1] + 1))
        if at_once == 1:
            return [(position, [failure]) for position in suspects]
        waiting.retry_apart(suspects, failure.message)
        return []


class _Waiting:
    """The items that no worker holds, as ranges of positions. An assignment never spans two."""

    def __init__(self, count: int) -> None:
        self._ranges = deque([range(count)])
        self._causes: dict[int, str] = {}  # why each item that is tried again failed in company
        self._explained: set[str] = {""}

    def __bool__(self) -> bool:
        return bool(self._ranges)

    def take(self, size: int) -> range:
        whole = self._ranges.popleft()
        if len(whole) > size:
            self.put_back(whole[size:])
        return whole[:size]

    def put_back(self, positions: range) -> None:
        self._ranges.appendleft(positions)

    def retry_apart(self, positions: Sequence[int], cause: str) -> None:
        for position in reversed(positions):
            self._causes[position] = cause
            self.put_back(range(position, position + 1))

    def note(self, start: int, results: list[Any]) -> None:
        if start in self._causes and isinstance(results[0], Failure):
            self._explained.add(self._causes[start])

    def unexplained(self) -> str | None:
        """A failure in company that none of its items showed alone."""
        return min(set(self._causes.values()) - self._explained, default=None)


class _Pace:
    """How long an item takes. Batches are sized from it, so that slow items spread and quick ones travel together."""

    def __init__(self) -> None:
        self.done = 0
        self._seconds = 0.0

    def record(self, count: int, seconds: float) -> None:
        self.done += count
        self._seconds += seconds

    @property
    def seconds_each(self) -> float:
        return self._seconds / self.done if self.done else _BATCH_SECONDS

    def batch_size(self, left: int, workers: int) -> int:
        by_time = int(_BATCH_SECONDS / max(self.seconds_each, 1e-7))
        return max(1, min(by_time, _MAX_BATCH, 4 * self.done, -(-left // workers)))


def map_each(pools: Sequence[Pool], items: Sequence[Any], jobs: int | None) -> list[list[Any]]:
    """Each pool's results, in order. At most `jobs` pools work at a time, and each is closed when it is done."""

    def finish(pool: Pool) -> list[Any]:
        with pool:
            return pool.map(items)

    at_once = min(len(pools), most_workers(jobs))
    if at_once < 2:
        return list(map(finish, pools))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(at_once) as threads:
        try:
            return list(threads.map(finish, pools))
        finally:  # After an interrupt or an error, nobody should wait for a slow neighbour.
            for pool in pools:
                pool.abandoned.set()
