"""Calling the user's function as lane.toml says, and wording what came of it. It runs in the user's interpreter."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from importlib import import_module
from types import FunctionType
from typing import Any

from . import watching
from .values import NotJsonError, encode

Function = Callable[..., Any]
Keywords = dict[str, Any]

_DENIED = ("Permission denied", "unable to open database")  # how libraries pass it on
# Nobody refuses an input with these, or they would take in every bug, so `decline_on` is not offered for them.
_FAULTS = (
    Exception,
    AssertionError,
    AttributeError,
    MemoryError,
    NameError,
    OSError,
    RuntimeError,
    TypeError,
)


class CallError(Exception):
    """A failure that is ours to word, and is never a decline. `clue` is for `hints.hint`."""

    def __init__(self, message: str, clue: str = "", subject: str = "") -> None:
        super().__init__(message)
        self.clue = [clue, subject]


def message(kind: str, content: object) -> bytes:
    """A line that is the worker's own, and not a result."""
    return b"!" + json.dumps([kind, content]).encode() + b"\n"


def load(target: str) -> Function:
    """A target that starts with a dot is one of ours, beside this file."""
    module, _, attributes = target.partition(":")
    found: Any = import_module(module, __package__)
    for attribute in attributes.split("."):
        owner, found = found, getattr(found, attribute)
    if isinstance(owner, type) and _needs_instance(found):
        try:
            found = getattr(owner(), attribute)
        except TypeError as error:
            raise CallError(
                f"{attributes} needs an instance, and {owner.__name__}() cannot make one: {error}. "
                f'Make it in the module, and name it as "{module}:instance.{attribute}"'
            ) from None
    if not callable(found):
        raise TypeError(f"{attributes} is a {type(found).__name__}, which cannot be called")
    function: Function = found
    return function


def _needs_instance(method: object) -> bool:
    """Whether it takes `self` and more. With `self` alone, the input is the instance."""
    import inspect

    if not isinstance(inspect.unwrap(method) if callable(method) else None, FunctionType):
        return False
    names = list(inspect.signature(method).parameters)  # type: ignore[arg-type]
    return names[:1] == ["self"] and len(names) > 1


def describe(error: BaseException) -> str:
    try:
        text = str(error)[:2000]
    except Exception:
        text = ""
    if not isinstance(error, CallError):
        text = f"{type(error).__name__}: {text}{_place(error)}"
    return text.encode(errors="backslashreplace").decode()


def _place(error: BaseException) -> str:
    place, step = "", error.__traceback__
    while step:
        filename = step.tb_frame.f_code.co_filename
        if watching.is_users(filename) and not filename.startswith(watching.WORKER):
            place = f" (at {filename.removeprefix(os.getcwd() + os.sep)}:{step.tb_lineno})"
        step = step.tb_next
    return place


def explain(error: BaseException) -> list[str]:
    """The message, a clue and its subject for `hints.hint`, and the failure's site."""
    text = describe(error)
    clue = _clue(error, text)
    return [
        text,
        *clue,
        " ".join(clue) if isinstance(error, CallError) else type(error).__name__ + _place(error),
    ]


def _clue(error: BaseException, text: str) -> list[str]:
    if isinstance(error, CallError):
        return error.clue
    if isinstance(error, ImportError):
        return ["import", error.name or ""]
    if isinstance(error, PermissionError) or any(sign in text for sign in _DENIED):
        return ["denied", ""]
    if isinstance(error, Exception) and (type(error) not in _FAULTS and not isinstance(error, OSError)):
        return ["raised", type(error).__name__]
    return ["", ""]


class Caller:
    """One function, and the lane's way of calling it. See `CallMode` and `Calling` in launch.py."""

    def __init__(self, function: Function, mode: str, calling: dict[str, Any]) -> None:
        self.function, self._mode = function, mode
        self._spread = calling["call"] if calling["call"] != "value" else None
        self._wraps = calling["returns"] == "value"
        self._declines = [_class_or_name(name) for name in calling["decline_on"]]
        self.call = function if mode == "input" and not self._spread else self._call

    def _call(self, item: Any, /, **config: Any) -> Any:
        arguments, keywords = self._arguments(item, config)
        result = self.function(*arguments, **keywords)
        if self._mode == "discard":
            return None
        return list(result) if self._mode == "arguments" and isinstance(result, Iterator) else result

    def _arguments(self, item: Any, config: Keywords) -> tuple[list[Any], Keywords]:
        arguments, keywords = item if self._mode == "arguments" else ([item], config)
        if "input?" in keywords:
            keywords = dict(keywords)
            given = keywords.pop("input?")
            keywords.update({name: given for name in self._names_for_input if name not in keywords})
        if not self._spread:
            return arguments, keywords
        (given,) = arguments
        if self._spread == "args" and isinstance(given, list):
            return given, keywords
        if self._spread == "kwargs" and isinstance(given, dict):
            if both := given.keys() & keywords.keys():
                raise CallError(f"{min(both)!r} is a key of the input, and of `config` or `fields` too")
            return [], {**given, **keywords}
        wanted = "a list" if self._spread == "args" else "an object"
        cause = f'call = "{self._spread}" spreads {wanted}, and the input is {encode(given)[:60]}'
        raise CallError(cause, "unparsed" if isinstance(given, str) and given.startswith(("[", "{")) else "")

    @cached_property
    def _signature(self) -> Any:
        import inspect

        try:
            return inspect.signature(self.function)
        except (TypeError, ValueError):  # Some compiled functions have none.
            return None

    @cached_property
    def _names_for_input(self) -> list[str]:
        """A comparator asks for the input by that name, or by a third parameter that has no default."""
        parameters = list(self._signature.parameters.values()) if self._signature else []
        named = [
            each for each in parameters[2:] if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        ]
        by_place = [
            each.name for each in named[:1] if each.default is each.empty and each.kind != each.KEYWORD_ONLY
        ]
        return ["input"] if any(each.name == "input" for each in named) else by_place

    def returned(self, value: object) -> bytes:
        """The line for a result."""
        try:
            if self._wraps:
                return b'{"answer":%s}\n' % encode(value).encode()
            return b"%d\n" % value if type(value) is int else encode(value).encode() + b"\n"
        except Exception as error:
            cause = str(error) if isinstance(error, NotJsonError) else describe(error)
            return message("failed", [f"the reply is not JSON: {cause}", "", ""])

    def raised(self, error: BaseException, item: Any, config: Keywords) -> bytes:
        """The line for an exception. A call that never reached the function is no decline."""
        error = self.cause(error)
        if isinstance(error, TypeError) and not self._fits(*self._arguments(item, config)):
            return message("failed", [describe(error), "arguments", self._spread_that_fits(item, config)])
        if reason := self.decline_reason(error):
            return encode({"decline": reason}).encode() + b"\n"
        text, clue, subject, site = explain(error)
        if isinstance(error, (TypeError, AttributeError)) and not clue and self._looks_unspread(item):
            clue, subject = "arguments", self._spread_that_fits(item, config)
        return message("failed", [text, clue, subject, site])

    def _looks_unspread(self, given: Any) -> bool:
        """Whether it reads as several arguments, to a function whose defaults let it pass for one."""
        if self._spread or not (self._signature and isinstance(given, (list, dict))):
            return False
        names = self._signature.parameters.keys()
        return given.keys() <= names if isinstance(given, dict) else 1 < len(given) <= len(names)

    def cause(self, error: BaseException) -> BaseException:
        """The error, or the member that speaks for a group: a decline only if all of them are."""
        if self.decline_reason(error):
            return error
        return min(_leaves(error), key=lambda leaf: self.decline_reason(leaf) or "")

    def decline_reason(self, error: BaseException) -> str | None:
        """The name of the error's nearest class that `decline_on` lists."""
        kinds = () if isinstance(error, CallError) else type(error).__mro__
        listed = (kind for kind in kinds if kind in self._declines or kind.__name__ in self._declines)
        return next((kind.__name__ for kind in listed), None)

    def _fits(self, arguments: list[Any], keywords: Keywords) -> bool:
        try:
            return not self._signature or bool(self._signature.bind(*arguments, **keywords))
        except TypeError:
            return False

    def _spread_that_fits(self, item: Any, config: Keywords) -> str:
        (given, *_), keywords = item if self._mode == "arguments" else ([item], config)
        if isinstance(given, list) and self._fits(given, keywords):
            return "args"
        return "kwargs" if isinstance(given, dict) and self._fits([], {**given, **keywords}) else ""


def _leaves(error: BaseException) -> list[BaseException]:
    """Groups go by name, since before Python 3.11 they come from a package."""
    if all(kind.__name__ != "BaseExceptionGroup" for kind in type(error).__mro__):
        return [error]
    return [leaf for inner in error.exceptions for leaf in _leaves(inner)]  # type: ignore[attr-defined]


def _class_or_name(name: str) -> object:
    """A bare name stands for any class of that name. One with a module is looked up, since classes are re-exported."""
    if name.isidentifier():
        return name
    import pkgutil

    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise CallError(f"`decline_on` lists {name}, which cannot be found: {error}") from None
    if not (isinstance(found, type) and issubclass(found, BaseException)):
        raise CallError(f"`decline_on` lists {name}, which is not a class of exceptions")
    return found


@cache
def event_loop() -> Any:
    """One loop serves every case, since clients keep connections that belong to it."""
    import asyncio

    if sys.version_info < (
        3,
        10,
    ):  # There, a lock or a queue that was made at import belongs to the current loop.
        with contextlib.suppress(RuntimeError):
            return asyncio.get_event_loop()
    return asyncio.new_event_loop()


def fresh_copies(config: Keywords) -> Callable[[], Keywords]:
    """A function may change a list or a table in its config, and the next case must not see that."""
    if not any(isinstance(value, (list, dict)) for value in config.values()):
        return config.copy
    text = json.dumps(config)
    return lambda: json.loads(text)
