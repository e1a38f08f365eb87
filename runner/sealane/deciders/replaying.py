"""The base of the deciders whose replies are recorded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from sealane.compare.contract import Contract
from sealane.deciders.base import Decider, Questions, Traits
from sealane.deciders.recording import DECIDER, Entry, Recorder
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.workers.launch import Launcher


class ReplayingDecider(Decider):
    """A decider that is asked only for what no recording holds. A subclass makes the keys and the calls."""

    traits = Traits(remote=True, recorded=True, confined=False)

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        self._recorder = Recorder(self.lane, options, DECIDER)
        self.cleanup.callback(self._sum_up)

    def keys(self, questions: Questions) -> list[str]:
        raise NotImplementedError

    def former_keys(self, questions: Questions) -> list[str]:
        """The keys under which an earlier format stored the same replies."""
        return []

    def fetch(self, inputs: Sequence[Any], config: dict[str, Any]) -> Iterator[tuple[int, Entry | Failure]]:
        """Each input's position and outcome, as they come."""
        raise NotImplementedError

    def read(self, entry: Entry) -> Any:
        """The result that an entry gives under today's lane, or a Failure."""
        return entry.reply

    def is_current(self, entry: Entry) -> bool:
        return True

    def tokens_of(self, entry: Entry) -> dict[str, int]:
        return entry.tokens

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        inputs, config = questions.inputs, questions.config
        runs: Iterator[tuple[int, list[Entry | Failure]]]
        if self.secret or questions.attempt or questions.ids is None:
            runs = ((at, [outcome]) for at, outcome in (self.fetch(inputs, config) if inputs else ()))
        else:
            runs = self._recorder.entries(
                self.keys(questions),
                lambda positions: self.fetch([inputs[at] for at in positions], config),
                is_usable=self._is_usable,
                is_current=self.is_current,
                former_keys=self.former_keys(questions),
            )
        for start, outcomes in runs:
            yield start, [self.read(one) if isinstance(one, Entry) else one for one in outcomes]

    def _is_usable(self, entry: Entry) -> bool:
        return not isinstance(self.contract.read_decider(self.read(entry)), Failure)

    def recording(self) -> bytes | None:
        return self._recorder.recording()

    def _sum_up(self) -> None:
        recorder, tokens = self._recorder, Counter[str]()
        recorder.close()
        for entry in recorder.used.values():
            tokens.update(self.tokens_of(entry))
            if entry.seconds is not None:
                self.latencies.add(entry.seconds)
        self.tokens, self.models = dict(tokens), recorder.models()
        self.remarks += recorder.remarks()
        self.warnings += recorder.warnings()
