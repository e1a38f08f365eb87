"""The verifier under audit, in a worker that is killed and replaced when it hangs or crashes."""

import contextlib
import json
import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sealane.data.replies import Failure
from sealane.errors import InputError
from sealane.reliability.parcels import parcels
from sealane.reliability.probes import Probe
from sealane.text import nearest
from sealane.workers.launch import Launch
from sealane.workers.pool import Pool

BUILT_IN = ("exact_answer", "math", "contains")
# Loading the verifier when this module is imported puts it under the worker's time limit for loading.
_ENTRY = "from sealane.reliability.calling import Caller\ncall = Caller({parcel!r})\n"


@dataclass(frozen=True)
class Reading:
    """A score, or no verdict, or a fault: "crash", "hang", "nan" or "invalid"."""

    score: float | None = None
    fault: str | None = None
    message: str = ""


class Subject(contextlib.ExitStack):
    """`takes_json` is for a lane's comparator, whose answers have the type of their gold."""

    def __init__(
        self, verifier: Any, timeout: float, path: Sequence[Path] = (), takes_json: bool = False
    ) -> None:
        super().__init__()
        self.name = _name(verifier)
        self.chat = False  # whether a batched verifier gets its completions as lists of messages
        self._readings: dict[str, Reading] = {}
        self._timeout = timeout
        self._path = (*path, Path.cwd(), *(Path(entry).absolute() for entry in sys.path))
        self._folder = path[-1] if path else Path.cwd()
        self._verifier = _target(verifier) if isinstance(verifier, str) else verifier
        if isinstance(verifier, str) and (file := Path(verifier.partition(":")[0])).suffix == ".py":
            self._path = (file.absolute().parent, *self._path)
        self._takes_json = takes_json

    def __enter__(self) -> "Subject":
        with contextlib.ExitStack() as stack:
            self._load(stack, Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sealane-"))))
            self.push(stack.pop_all())
        return self

    def _load(self, stack: contextlib.ExitStack, scratch: Path) -> None:
        (scratch / "sealane_audited.py").write_text(_ENTRY.format(parcel=str(scratch / "parcel")), "utf-8")
        launch = Launch(
            "it", "sealane_audited:call", self._folder, (scratch, *self._path), timeout=self._timeout
        )
        self._pool = stack.enter_context(Pool(launch, jobs=1))
        problem = ""
        for parcel in parcels(self._verifier, self._takes_json):
            if isinstance(parcel, Exception):
                problem = problem or (
                    f"it cannot be copied to a worker ({parcel}). Open files and connections on first use, "
                    'or name the verifier as "module:function"'
                )
                continue
            (scratch / "parcel").write_bytes(parcel)
            try:
                self.batched = self._pool.map([None]) == [True]
                return
            except InputError as error:
                problem = str(error).removeprefix(f"cannot load {launch}: ")
                problem = re.sub(r" \(at [^()]*(?:calling|importlib/__init__)\.py:\d+\)$", "", problem)
        raise InputError(f"cannot load the verifier {self.name}: {problem}.")

    def read(self, response: str | None, probe: Probe) -> Reading:
        """The verifier's first word on this input. It is asked only once."""
        key = self._request([(response, probe)], threaded=False)
        if key not in self._readings:
            (self._readings[key],) = self.ask([(response, probe)])
        return self._readings[key]

    def has_read(self, response: str | None, probe: Probe) -> bool:
        return self._request([(response, probe)], threaded=False) in self._readings

    def ask(self, inputs: Sequence[tuple[str | None, Probe]], *, threaded: bool = False) -> list[Reading]:
        """One fresh call. Only a batched verifier takes more than one input."""
        (result,) = self._pool.map([self._request(inputs, threaded)])
        if not isinstance(result, Failure):
            return [Reading(**reading) for reading in result]
        fault = "hang" if result.message.startswith("timed out") else "crash"
        return [Reading(None, fault, result.message.partition(". It last printed")[0])] * len(inputs)

    def _request(self, inputs: Sequence[tuple[str | None, Probe]], threaded: bool) -> str:
        rows = [(response, probe.reference, dict(probe.columns)) for response, probe in inputs]
        return json.dumps([rows, self.chat, threaded])


def _target(name: str) -> str:
    if name in BUILT_IN:
        return f"sealane.verifiers.comparators:{name}"
    module, _, function = name.partition(":")
    if not module or not function:
        raise InputError(
            f"{name!r} is neither module:function nor a built-in verifier. {nearest(name, BUILT_IN)}"
        )
    return f"{Path(module).stem}:{function}" if module.endswith(".py") else name


def _name(verifier: Any) -> str:
    names = (verifier, getattr(verifier, "name", None), getattr(verifier, "__name__", None))
    return next((name for name in names if isinstance(name, str)), type(verifier).__name__)
