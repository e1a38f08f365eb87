"""Packing a verifier that the caller has in hand, so that a clean worker can load it."""

import contextlib
import functools
import io
import pickle
import sys
import sysconfig
import threading
from collections.abc import Iterator
from importlib.machinery import PathFinder
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped, unused-ignore]

_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
_CACHED = type(functools.cache(len))


def parcels(verifier: Any, takes_json: bool) -> Iterator[bytes | Exception]:
    """Ways to pack it, the most faithful first, or why a way failed.

    The caller's own code first travels by value, with its globals as they are now and not as an import would
    leave them. If some global cannot travel, the worker imports what it can instead.
    """
    if isinstance(verifier, str):
        yield pickle.dumps((verifier, takes_json))
        return
    for everything in (True, False):
        file = io.BytesIO()
        try:
            with contextlib.ExitStack() as registered:
                _Packer(file, registered, everything).dump((verifier, takes_json))
        except Exception as error:
            yield error
        else:
            yield file.getvalue()


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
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
