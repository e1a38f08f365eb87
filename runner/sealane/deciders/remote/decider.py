"""The base of the deciders that are asked over the network."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sealane.compare.builtin import ExactAnswer, Math
from sealane.compare.contract import Contract
from sealane.deciders.recording import Entry
from sealane.deciders.remote.endpoint import Endpoint
from sealane.deciders.replaying import ReplayingDecider
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.verifiers.thinking import UNCLOSED, without_thinking
from sealane.workers.launch import Launcher

if TYPE_CHECKING:
    from sealane.deciders.remote.client import Client


class RemoteDecider(ReplayingDecider):
    """A decider behind an endpoint. A subclass sets `endpoint` as it is made."""

    endpoint: Endpoint

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        self.usage = self._usage = Counter[str]()

    def fetch(self, inputs: Sequence[Any], config: dict[str, Any]) -> Iterator[tuple[int, Entry | Failure]]:
        return self._client.ask(inputs, config)

    def read(self, entry: Entry) -> Any:
        result = self.endpoint.read(entry)
        if isinstance(result, Failure):
            return self.endpoint.failure(result.message, secret=self.secret)
        # `extract` passes over the thinking by itself, and keeps the whole text as what was served.
        if self.lane.spec.decider.extract or not isinstance(result.get("answer"), str):
            return result
        text = without_thinking(result["answer"])
        if text is None:
            return Failure(UNCLOSED)
        if not text:
            return Failure("the reply holds thinking, and no answer")
        # So do the comparators that search a whole response.
        if isinstance(self.contract.comparator, ExactAnswer | Math) and not self.contract.means_decline(text):
            return result
        return result | {"answer": text}

    @cached_property
    def _client(self) -> "Client":
        from sealane.deciders.remote.client import Client

        client = Client(self.endpoint, self.options.jobs, self._usage, secret=self.secret)
        return self.cleanup.enter_context(contextlib.closing(client))
