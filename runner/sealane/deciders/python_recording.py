"""A Python decider with `record = true`: its replies are kept under a digest of its code."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec

from sealane.base.errors import SealaneError
from sealane.base.text import abridged
from sealane.compare.contract import Contract
from sealane.deciders.base import Questions
from sealane.deciders.python import PythonDecider
from sealane.deciders.recording import Entry, make_keys
from sealane.deciders.replaying import ReplayingDecider
from sealane.deciders.used_files import UsedFiles
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.source.closure import ImportClosure
from sealane.source.scopes import leftovers
from sealane.source.snapshot import Snapshot
from sealane.source.uses import Uses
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
        self._used = UsedFiles(self.lane, self.cleanup)
        self._sources: dict[str, str] = {}
        self._files: dict[str, str] = {}
        self._packages: set[str] = set()
        self._seen = 0  # how many of `loaded` those three cover

    @classmethod
    def settings(cls, launcher: Launcher) -> set[str] | None:
        return PythonDecider.settings(launcher)

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self.lane, ("decider", "data"), is_unwanted=leftovers(self.lane))

    @property
    def _closure(self) -> ImportClosure:
        assert self._snapshot.code.decider
        return self._snapshot.code.decider

    def keys(self, questions: Questions) -> list[str]:
        table = {key: value for key in _IN_KEY if (value := getattr(self.lane.spec.decider, key))}
        files = self._snapshot.files("decider", "data")
        return make_keys([table, files, questions.config], questions.inputs)

    def fetch(self, inputs: Sequence[Any], config: dict[str, Any]) -> Iterator[tuple[int, Entry | Failure]]:
        self._used.watch()
        for start, results in self._function.stream(Questions(inputs, config)):
            if self._snapshot.was_touched():
                raise SealaneError(
                    f"the code or data of lane {self.lane.name} changed as it ran. Run it again."
                )
            self.usage["calls"] = self.usage.get("calls", 0) + len(results)
            if self._used.programs_opened_more() or len(self.loaded) > self._seen:
                self._note_late_imports()
                self._files = self._used.states(self.loaded.items(), self._snapshot.paths)
            late = Entry(sources=dict(self._sources), files=self._files, packages=sorted(self._packages))
            for at, result in enumerate(results, start):
                yield (
                    at,
                    result if isinstance(result, Failure) else msgspec.structs.replace(late, reply=result),
                )

    def _note_late_imports(self) -> None:
        """Those that the source does not show. A key cannot cover them, so each entry names them."""
        closure, root = self._closure, self.lane.workspace.root
        news, self._seen = list(self.loaded.items())[self._seen :], len(self.loaded)
        code = Uses.of(news).code
        for name, importer in news:
            if name not in code or not (root / name).is_file():
                continue
            if (module := closure.finder.at(root / name)) in closure.via:
                continue
            if closure.is_own(module):
                path = os.path.relpath(module.path, root)
                self._sources[path] = self._used.state(path)
            elif module.package and (not importer or closure.is_own(closure.finder.at(root / importer))):
                self._packages.add(module.package)

    def is_current(self, entry: Entry) -> bool:
        if absent := self._used.absent(entry.files):
            warning = (
                f"Replies were recorded with {abridged(absent, 5)}, which is not here. If that should fail the "
                "lane, list it in `data` in [contract]."
            )
            if warning not in self.warnings:
                self.warnings.append(warning)
        return absent is not None and all(
            self._used.state(name) == was for name, was in entry.sources.items()
        )

    def read(self, entry: Entry) -> Any:
        # The independence guard must see an import that was made at run time, also when nothing runs.
        packages = [
            str(module.path) for name in entry.packages for module in self._closure.finder.resolve(name)
        ]
        for path in (*entry.sources, *packages):
            self.loaded.setdefault(str(self.lane.workspace.root / path), None)
        return entry.reply
