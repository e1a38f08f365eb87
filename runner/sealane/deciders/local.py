"""A Python function or a command, run in workers on this machine."""

from collections.abc import Iterator
from typing import Any

from sealane.deciders.base import Decider, Questions
from sealane.workers.launch import Launch
from sealane.workers.pool import Pool


class LocalDecider(Decider):
    def __init__(self, launch: Launch, jobs: int | None) -> None:
        super().__init__()
        self._pool = self.enter_context(Pool(launch, jobs))
        self.loaded = self._pool.loaded

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        return self._pool.stream(questions.inputs, questions.config)
