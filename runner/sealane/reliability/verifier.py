"""The verifier under audit, in a worker that is killed and replaced when it hangs or crashes."""

import contextlib
import functools
import io
import json
import pickle
import re
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped, unused-ignore]

from sealane.base.errors import InputError
from sealane.base.text import nearest
from sealane.compare.table import COMPARATORS, make_comparator
from sealane.model.judging import JUDGE
from sealane.model.probes import Probe
from sealane.model.replies import Failure
from sealane.workers.launch import Launch
from sealane.workers.pool import LoadError, Pool

BUILT_IN = [name for name in COMPARATORS if name != JUDGE]
# Loading the verifier when this module is imported puts it under the worker's time limit for loading.
_ENTRY = "from sealane.reliability.worker_entry import VerifierAdapter\ncall = VerifierAdapter({pickled!r})\n"


@dataclass(frozen=True)
class Reading:
    """A score, or no verdict, or a fault: "crash", "hang", "nan" or "invalid"."""

    score: float | None = None
    fault: str | None = None
    message: str = ""


class AuditedVerifier:
    """The verifier in its worker."""

    def __init__(self, verifier: Any, timeout: float) -> None:
        self.name = _name(verifier)
        self.chat = False  # whether a batched verifier gets its completions as lists of messages
        self._readings: dict[str, Reading] = {}
        self._timeout = timeout
        self._path = (Path.cwd(), *(Path(entry).absolute() for entry in sys.path))
        self._verifier = _target(verifier) if isinstance(verifier, str) else verifier
        if isinstance(verifier, str) and (file := Path(verifier.partition(":")[0])).suffix == ".py":
            self._path = (file.absolute().parent, *self._path)

    def __enter__(self) -> "AuditedVerifier":
        with contextlib.ExitStack() as stack:
            self._load(stack, Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sealane-"))))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._cleanup.__exit__(*failure)

    def _load(self, stack: contextlib.ExitStack, scratch: Path) -> None:
        (scratch / "sealane_audited.py").write_text(_ENTRY.format(pickled=str(scratch / "pickled")), "utf-8")
        launch = Launch(
            "it", "sealane_audited:call", Path.cwd(), (scratch, *self._path), timeout=self._timeout
        )
        self._pool = stack.enter_context(Pool(launch, jobs=1))
        problem = ""
        for pickled in pickles(self._verifier):
            if isinstance(pickled, Exception):
                problem = problem or (
                    f"it cannot be copied to a worker ({pickled}). Open files and connections on first use, "
                    'or name the verifier as "module:function"'
                )
                continue
            (scratch / "pickled").write_bytes(pickled)
            try:
                self.batched = self._pool.map([None]) == [True]
                return
            except LoadError as error:
                # A place in our own code would only mislead.
                problem = re.sub(
                    r" \(at [^()]*(?:worker_entry|importlib/__init__)\.py:\d+\)$", "", error.cause
                )
        raise InputError(f"cannot load the verifier {self.name}: {problem}.")

    def read(self, response: str | None, probe: Probe) -> Reading:
        """The cached score for this input."""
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
        fault = "hang" if result.kind == "timeout" else "crash"
        return [Reading(None, fault, result.message.partition(". It last printed")[0])] * len(inputs)

    def _request(self, inputs: Sequence[tuple[str | None, Probe]], threaded: bool) -> str:
        rows = [(response, probe.reference, dict(probe.columns)) for response, probe in inputs]
        return json.dumps([rows, self.chat, threaded])


def _target(name: str) -> Any:
    if name == JUDGE:
        raise InputError("a judge is set up in a lane. Measure it with --lane LANE --labels-only.")
    if name in COMPARATORS:
        return make_comparator(name).audited()
    module, _, function = name.partition(":")
    if not module or not function:
        raise InputError(
            f"{name!r} is neither module:function nor a built-in verifier. {nearest(name, BUILT_IN)}"
        )
    return f"{Path(module).stem}:{function}" if module.endswith(".py") else name


def _name(verifier: Any) -> str:
    names = (verifier, getattr(verifier, "name", None), getattr(verifier, "__name__", None))
    return next((name for name in names if isinstance(name, str)), type(verifier).__name__)


_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
_CACHED = type(functools.cache(len))


def pickles(verifier: Any) -> Iterator[bytes | Exception]:
    """Ways to pack it, the most faithful first, or why a way failed.

    The caller's own code first travels by value, with its globals as they are now and not as an import would
    leave them. If some global cannot travel, the worker imports what it can instead.
    """
    if isinstance(verifier, str):
        yield pickle.dumps(verifier)
        return
    for everything in (True, False):
        file = io.BytesIO()
        try:
            with contextlib.ExitStack() as registered:
                _Pickler(file, registered, everything).dump(verifier)
        except Exception as error:
            yield error
        else:
            yield file.getvalue()


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, registered: contextlib.ExitStack, everything: bool) -> None:
        super().__init__(file)
        self._registered, self._everything = registered, everything

    def reducer_override(self, value: Any) -> Any:
        if type(value) in _LOCKS:
            return _LOCKS[type(value)], ()
        module = (
            sys.modules.get(value.__module__) if isinstance(value, FunctionType | type | _CACHED) else None
        )
        if module and isinstance(value, _CACHED) and self._copies(module):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if (
            module
            and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
            and self._copies(module)
        ):
            cloudpickle.register_pickle_by_value(module)
            self._registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return super().reducer_override(value)

    def _copies(self, module: ModuleType) -> bool:
        file, package = getattr(module, "__file__", None) or "", module.__name__.partition(".")[0]
        if module.__spec__ and not file.endswith(".py"):
            return False
        if package == "sealane" and file.startswith(tuple(sys.modules["sealane"].__path__)):
            return False
        if file.startswith(sysconfig.get_path("stdlib")) or "-packages" in file:
            return False
        return self._everything or PathFinder.find_spec(package) is None
