"""A pool of workers, in which a hang or a crash costs one item and no more."""

import os
import select
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, Self

from sealane.base.errors import InputError
from sealane.workers.launch import Launch, Loaded
from sealane.workers.worker import Worker

_BATCH_SECONDS = 0.05
_MAX_BATCH = 4096
_MAX_DEFAULT_JOBS = 8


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
        self._jobs = jobs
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

    def stream(
        self, items: Sequence[Any], keywords: dict[str, Any] | None = None
    ) -> Iterator[tuple[int, list[Any]]]:
        """Yield runs of results as they arrive, each with the position of its first item."""
        waiting = deque([range(len(items))])
        left, most = len(items), most_workers(self._jobs)
        pace = _Pace()
        try:
            while left:
                if self.abandoned.is_set():
                    raise InterruptedError
                self._staff(left, pace, waiting)
                for worker in self._workers:
                    if waiting and worker.ready and not worker.pending:
                        size = 1 if self.launch.is_command else pace.batch_size(left, most)
                        batch = _take(waiting, size)
                        worker.assign(batch, list(items[batch.start : batch.stop]), keywords or {})
                self._wait(pace)
                for worker in list(self._workers):
                    start = worker.pending.start
                    if results := self._collect(worker, waiting, pace):
                        left -= len(results)
                        yield start, results
        finally:
            if left:  # Replies still on their way must not be taken for those of the next call.
                self.close(gently=False)

    def _staff(self, left: int, pace: "_Pace", waiting: deque[range]) -> None:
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

    def _collect(self, worker: Worker, waiting: deque[range], pace: "_Pace") -> list[Any]:
        if worker.unsent:
            worker.flush()
        was_ready, since = worker.ready, worker.last_heard
        if was_ready and not worker.pending:
            worker.last_heard = time.monotonic()  # An idle worker cannot time out.
        results = worker.receive()
        if results:
            pace.record(len(results), worker.last_heard - since)
        if worker.ready and not was_ready:
            self._load_seconds = worker.last_heard - worker.born
        worker.pending = worker.pending[len(results) :]
        if worker.fault:
            self._workers.remove(worker)
            worker.process.close()
            if not worker.ready:
                raise LoadError(self.launch, worker.explained(worker.fault).message)
            if worker.pending:
                results.append(worker.explained(worker.fault))
            if rest := worker.pending[1:]:
                waiting.appendleft(rest)
        return results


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


def _take(waiting: deque[range], size: int) -> range:
    whole = waiting.popleft()
    if len(whole) > size:
        waiting.appendleft(whole[size:])
    return whole[:size]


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
