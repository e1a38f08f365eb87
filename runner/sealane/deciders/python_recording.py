"""A Python decider with `record = true`: its replies are kept under a digest of its code."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from sealane.base.errors import SealaneError
from sealane.compare.contract import Contract
from sealane.deciders.base import Questions
from sealane.deciders.python import PythonDecider
from sealane.deciders.recording import Entry, make_keys
from sealane.deciders.replaying import ReplayingDecider
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.source.digests import file_digest
from sealane.source.snapshot import Snapshot
from sealane.workers.launch import Launcher

# These keys of [decider] shape what the function is given or what its result means.
_IN_KEY = ("python", "call", "returns", "decline_on")


class RecordedPythonDecider(ReplayingDecider):
    """It has a remote decider's traits, since `record` says that its answers come from beyond its code."""

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        self._function = self.cleanup.enter_context(PythonDecider(launcher, options, contract))
        self.loaded, self.warnings = self._function.loaded, self._function.warnings
        self.latencies, self.remarks = self._function.latencies, self._function.remarks
        self._digests: dict[str, str | None] = {}

    @classmethod
    def settings(cls, launcher: Launcher) -> set[str] | None:
        return PythonDecider.settings(launcher)

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self.lane, ("decider", "data"))

    def keys(self, questions: Questions) -> list[str]:
        table = {key: value for key in _IN_KEY if (value := getattr(self.lane.spec.decider, key))}
        files = self._snapshot.files("decider", "data")
        return make_keys([table, files, questions.config], questions.inputs)

    def fetch(self, inputs: Sequence[Any], config: dict[str, Any]) -> Iterator[tuple[int, Entry | Failure]]:
        snapshot, root = self._snapshot, self.lane.workspace.root.resolve()
        for start, results in self._function.stream(Questions(inputs, config)):
            if snapshot.was_touched():
                raise SealaneError(
                    f"the code or data of lane {self.lane.name} changed as it ran. Run it again."
                )
            self.usage["calls"] = self.usage.get("calls", 0) + len(results)
            names = [
                (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
                for path in snapshot.uncovered(self.loaded.items())
            ]
            sources = {name: self._digest(name) or "" for name in names}
            for at, result in enumerate(results, start):
                yield at, result if isinstance(result, Failure) else Entry(reply=result, sources=sources)

    def is_current(self, entry: Entry) -> bool:
        return all(self._digest(name) == digest for name, digest in entry.sources.items())

    def read(self, entry: Entry) -> Any:
        # The independence guard must see an import that was made at run time, also when nothing runs.
        for name in entry.sources:
            self.loaded.setdefault(str(self.lane.workspace.root / name), None)
        return entry.reply

    def _digest(self, name: str) -> str | None:
        if name not in self._digests:
            path = self.lane.workspace.root / name
            self._digests[name] = file_digest(path) if path.is_file() else None
        return self._digests[name]
