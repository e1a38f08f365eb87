"""The `command` kind: a program in any language that reads a JSON line and writes one, in confined workers."""

from collections.abc import Iterator
from typing import Any

from sealane.compare.contract import Contract
from sealane.deciders.base import Decider, Questions, Traits
from sealane.model.runs import RunOptions
from sealane.workers.launch import Launcher
from sealane.workers.pool import Pool


class WorkerDecider(Decider):
    """A decider that runs in workers on this machine."""

    traits = Traits(remote=False, recorded=False, confined=True)

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        self._pool = self.cleanup.enter_context(Pool(launcher.decider(), options.jobs))
        self.loaded, self.latencies, self.warnings = (
            self._pool.loaded,
            self._pool.latencies,
            self._pool.warnings,
        )

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        return self._pool.stream(questions.inputs, questions.config)


class CommandDecider(WorkerDecider):
    replies_by_order = True


KIND = CommandDecider
