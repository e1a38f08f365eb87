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
from types import SimpleNamespace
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
_VERL_BATCH = ("data_sources", "solution_strs", "ground_truths", "extra_infos")
_STEPS = 1000


def _trainer_arguments() -> dict[str, Any]:
    """What TRL passes once for a batch. Training is at its end, so a reward that warms up has its full weight."""
    state = SimpleNamespace(
        **dict.fromkeys(("global_step", "max_steps"), _STEPS),
        **dict.fromkeys(
            ("logging_steps", "eval_steps", "save_steps", "num_train_epochs", "train_batch_size"), 1
        ),
        **dict.fromkeys(("num_input_tokens_seen", "total_flos"), 0),
        **dict.fromkeys(("best_metric", "best_global_step", "best_model_checkpoint", "trial_name")),
        **dict.fromkeys(("is_local_process_zero", "is_world_process_zero"), True),
        epoch=1.0,
        log_history=[],
    )
    return {
        "trainer_state": state,
        "log_metric": lambda name, value: None,
        "log_extra": lambda column, values: None,
    }


def _token_ids(response: str | None) -> list[int]:
    """A stand-in for a tokenizer's: one id for every four characters, and one that ends the text."""
    return [ord(character) % 30_000 for character in (response or "")[::4]] + [0]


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
        verifier = pickle.loads(Path(pickled).read_bytes())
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
        self._takes_any = inspect.Parameter.VAR_KEYWORD in self._open
        self._is_verl_batch = not self._named.keys().isdisjoint(
            ("solution_strs", "data_sources", "extra_infos")
        )
        from_trainer = {"prompts", "completion_ids", *_trainer_arguments()}
        self._batched = (
            self._is_verl_batch
            or "completions" in self._named
            or (self._named.keys() <= from_trainer and self._open == {inspect.Parameter.VAR_KEYWORD})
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
        if self._is_verl_batch:
            returned = self._awaited(self._call_verl_batch(rows))
        elif self._batched:
            returned = self._awaited(self._call_trl(rows, chat))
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
        names = list(self._named)
        reference_name = next((name for name in names if name in _REFERENCE_NAMES), None)
        others = [name for name in names if name != reference_name and name not in (*_CONTEXT, *columns)]
        response_name = next(
            (name for name in others if name in _RESPONSE_NAMES), others[0] if others else None
        )
        reference_name = reference_name or next((name for name in others if name != response_name), None)
        if response_name == "solution_str":  # verl passes all four of its arguments.
            has_default = self._named.get("data_source") and "data_source" not in self._required()
            columns = ({} if has_default else {"data_source": ""}) | {"extra_info": {}} | columns
            reference_name = reference_name or ("ground_truth" if self._takes_any else None)
        if not response_name or not reference_name:
            return self._function(response, reference)
        given = self._context(columns) | {response_name: response, reference_name: reference}
        ordered = [name for name, each in self._named.items() if each.kind is each.POSITIONAL_ONLY]
        return self._function(*(given.pop(name) for name in ordered if name in given), **given)

    def _call_verl_batch(self, rows: list[ProbeRow]) -> Any:
        values = [
            (columns.get("data_source", ""), response, reference, columns.get("extra_info", {}))
            for response, reference, columns in rows
        ]
        return self._function(
            **self._taken(dict(zip(_VERL_BATCH, map(list, zip(*values, strict=True)), strict=True)))
        )

    def _call_trl(self, rows: list[ProbeRow], chat: bool) -> Any:
        once = _trainer_arguments()
        usual = [*_REFERENCE_COLUMNS, *(f"{name}s" for name in _REFERENCE_COLUMNS)]
        references = [*usual, *(name for name in self._required() if name not in (*_CONTEXT, *once))]
        tables = []
        for response, reference, columns in rows:
            prompt = columns.get("prompt", "")
            turn = {
                "prompts": [{"role": "user", "content": prompt}]
                if chat and isinstance(prompt, str)
                else prompt,
                "completion_ids": _token_ids(response),
            }
            completion = [{"role": "assistant", "content": response}] if chat else response
            tables.append(
                dict.fromkeys(references, reference)
                | self._context(turn | columns)
                | {"completions": completion}
            )
        names = dict.fromkeys(name for table in tables for name in table)
        return self._function(
            **self._taken({name: [table.get(name) for table in tables] for name in names} | once)
        )

    def _context(self, columns: dict[str, Any]) -> dict[str, Any]:
        """The probe's columns that the verifier takes, and blanks for the usual ones that it requires."""
        return {name: type(_CONTEXT[name])() for name in self._required() if name in _CONTEXT} | self._taken(
            columns
        )

    def _taken(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in arguments.items() if self._takes_any or name in self._named}

    def _required(self) -> list[str]:
        return [name for name, each in self._named.items() if each.default is each.empty]

    def _awaited(self, returned: Any) -> Any:
        return self._run(returned) if inspect.isawaitable(returned) else returned

    @cached_property
    def _run(self) -> Callable[[Awaitable[Any]], Any]:
        """One loop serves every call, since a client's connections belong to it."""
        import asyncio

        return asyncio.new_event_loop().run_until_complete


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
