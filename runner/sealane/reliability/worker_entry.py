"""The audit's side inside a worker: load the verifier, call it in its own convention, and read its scores."""

import inspect
import json
import math
import pickle
import re
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, reduce
from importlib import import_module
from pathlib import Path
from typing import Any

ProbeRow = tuple[str | None, Any, dict[str, Any]]  # a response, its reference and its further columns

_METHODS = ("verify", "score", "check", "compute_score", "evaluate", "grade")
_SCORE_KEYS = ("score", "reward", "passed", "correct", "is_correct")
_RESPONSE_NAMES = ("response", "solution_str", "completion", "prediction", "pred", "output", "predict_str")
_REFERENCE_NAMES = ("reference", "ground_truth", "gold", "expected", "ref")
# Data sets name the column with the right answer in all these ways.
_REFERENCE_COLUMNS = (*_REFERENCE_NAMES, "solution", "answer", "target", "label")
_CONTEXT: dict[str, Any] = {
    "data_source": "",
    "extra_info": {},
    "prompt": "",
    "prompts": "",
    "completion_ids": [],
}


def find_function(verifier: Any) -> Callable[..., Any]:
    """The verifier itself, or its method that verifies. A class is made with no arguments."""
    if inspect.isclass(verifier):
        verifier = verifier()
    methods = () if inspect.ismodule(verifier) else (getattr(verifier, name, None) for name in _METHODS)
    function: Callable[..., Any] | None = (
        verifier if callable(verifier) else next(filter(callable, methods), None)
    )
    if function is None:
        raise TypeError(
            f"a {type(verifier).__name__} cannot be called, and has no method {', '.join(_METHODS)}"
        )
    return function


class VerifierAdapter:
    """Calls a verifier in its own convention. Requests are JSON text, which can carry lone surrogates."""

    def __init__(self, pickled: str) -> None:
        verifier, self._takes_json = pickle.loads(Path(pickled).read_bytes())
        if isinstance(verifier, str):
            module, _, attributes = verifier.partition(":")
            verifier = reduce(getattr, attributes.split("."), import_module(module))
        self._function = find_function(verifier)
        try:
            parameters = list(inspect.signature(self._function).parameters.values())
        except ValueError:  # Some compiled functions have no signature.
            parameters = [inspect.Parameter("arguments", inspect.Parameter.VAR_POSITIONAL)]
        self._open = {each.kind for each in parameters} & {
            inspect.Parameter.VAR_POSITIONAL,
            inspect.Parameter.VAR_KEYWORD,
        }
        self._named = {each.name: each for each in parameters if each.kind not in self._open}
        self._batched = "completions" in self._named or (
            not self._named and self._open == {inspect.Parameter.VAR_KEYWORD}
        )
        if len(self._named) < 2 and not self._open:
            raise TypeError("it must take a response and a reference, as f(response, reference) does")

    def __call__(self, request: str | None) -> Any:
        """Without a request, whether the verifier takes batches."""
        if request is None:
            return self._batched
        rows, chat, threaded = json.loads(request)
        try:
            if not threaded:
                return self._score(rows, chat)
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(self._score, rows, chat).result()
        except BaseException as error:
            # Addresses differ from run to run.
            message = re.sub(r"0x[0-9a-f]{6,}", "0x...", f"{type(error).__name__}: {error}"[:200])
            return [_fault("crash", message)] * len(rows)

    def _score(self, rows: list[ProbeRow], chat: bool) -> list[dict[str, Any]]:
        if self._batched:
            returned = self._awaited(self._call_batch(rows, chat))
        else:
            (row,) = rows
            returned = self._awaited(self._call_one(*row))
        if hasattr(returned, "tolist"):
            returned = returned.tolist()
        is_batch = isinstance(returned, list) or (self._batched and isinstance(returned, tuple))
        scores = returned if is_batch else [returned]
        if len(scores) != len(rows):
            return [_fault("invalid", f"it returned {len(scores)} scores for a batch of {len(rows)}")] * len(
                rows
            )
        return list(map(_read_score, scores))

    def _call_one(self, response: Any, reference: Any, columns: dict[str, Any]) -> Any:
        if self._takes_json:
            typed = response and not isinstance(reference, str)
            return self._function(_json_or_text(response) if typed else response, reference)
        names = list(self._named)
        reference_name = next((name for name in names if name in _REFERENCE_NAMES), None)
        others = [name for name in names if name != reference_name and name not in (*_CONTEXT, *columns)]
        response_name = next(
            (name for name in others if name in _RESPONSE_NAMES), others[0] if others else None
        )
        reference_name = reference_name or next((name for name in others if name != response_name), None)
        if response_name == "solution_str" and inspect.Parameter.VAR_KEYWORD in self._open:
            reference_name = reference_name or "ground_truth"
        if not response_name or not reference_name:
            return self._function(response, reference)
        given = self._context(columns) | {response_name: response, reference_name: reference}
        ordered = [name for name, each in self._named.items() if each.kind is each.POSITIONAL_ONLY]
        return self._function(*(given.pop(name) for name in ordered if name in given), **given)

    def _call_batch(self, rows: list[ProbeRow], chat: bool) -> Any:
        takes_any = inspect.Parameter.VAR_KEYWORD in self._open
        usual = [*_REFERENCE_COLUMNS, *(f"{name}s" for name in _REFERENCE_COLUMNS)]
        references = [name for name in usual if takes_any or name in self._named]
        references += [
            name for name, each in self._named.items() if each.default is each.empty and name not in _CONTEXT
        ]
        tables = [
            dict.fromkeys(references, reference)
            | self._context({"prompts": columns.get("prompt", "")} | columns)
            | {"completions": [{"role": "assistant", "content": response}] if chat else response}
            for response, reference, columns in rows
        ]
        names = dict.fromkeys(name for table in tables for name in table)
        return self._function(**{name: [table.get(name) for table in tables] for name in names})

    def _context(self, columns: dict[str, Any]) -> dict[str, Any]:
        """The probe's columns that the verifier takes, and blanks for the usual ones that it requires."""
        takes_any = inspect.Parameter.VAR_KEYWORD in self._open
        required = [name for name, each in self._named.items() if each.default is each.empty]
        blanks = {name: type(_CONTEXT[name])() for name in required if name in _CONTEXT}
        return blanks | {name: value for name, value in columns.items() if takes_any or name in self._named}

    def _awaited(self, returned: Any) -> Any:
        return self._run(returned) if inspect.isawaitable(returned) else returned

    @cached_property
    def _run(self) -> Callable[[Awaitable[Any]], Any]:
        """One loop serves every call, since a client's connections belong to it."""
        import asyncio

        return asyncio.new_event_loop().run_until_complete


def _json_or_text(response: str) -> Any:
    try:
        return json.loads(response, parse_constant=str)
    except (ValueError, RecursionError):
        return response


def _read_score(returned: Any) -> dict[str, Any]:
    value = returned[0] if isinstance(returned, tuple) and returned else returned
    if isinstance(value, Mapping):
        value = next((value[key] for key in _SCORE_KEYS if key in value), value)
    else:
        value = next((getattr(value, key) for key in _SCORE_KEYS if hasattr(value, key)), value)
    if value is None:
        return {}
    if not hasattr(value, "__float__"):
        return _fault(
            "invalid", f'it returned a {type(value).__name__}, not a bool, a number or {{"score": ...}}'
        )
    score = float(value)
    return {"score": score} if math.isfinite(score) else _fault("nan", f"it returned {score}")


def _fault(kind: str, message: str) -> dict[str, Any]:
    return {"fault": kind, "message": message.encode(errors="backslashreplace").decode()}
