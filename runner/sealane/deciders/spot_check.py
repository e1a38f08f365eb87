"""Deciding a few of a cluster's cases here too, since its workers have their own environment and files."""

from collections.abc import Sequence
from typing import Any

from sealane import canonical
from sealane.data.replies import Failure
from sealane.deciders.base import Questions
from sealane.errors import InputError
from sealane.text import brief
from sealane.workers.pool import Pool

_MOST, _LEAST = 16, 3


def spot_check(local: Pool, questions: Questions, start: int, results: Sequence[Any]) -> None:
    """Raise if a sampled result, of those that begin at `start`, is not what this machine decides."""
    total = len(questions.inputs)
    step = -(-total // min(max(total // 10, _LEAST), _MOST))
    # A failure needs no second opinion: it fails the lane.
    sampled = [
        (questions.inputs[position], result)
        for position, result in enumerate(results, start)
        if position % step == 0 and not isinstance(result, Failure)
    ]
    own = local.map([given for given, _ in sampled], questions.config)
    for (given, there), here in zip(sampled, own, strict=True):
        if isinstance(here, Failure) or _decision(here) != _decision(there):
            gave = f"failed ({here.message})" if isinstance(here, Failure) else f"gave {brief(here)}"
            raise InputError(
                f"for the input {brief(given)}, the cluster gave {brief(there)} and this machine {gave}.\n"
                "Start the workers with this machine's environment variables, and list the files that the "
                "decider reads in `data`. A decider that does not repeat itself must run without --scheduler."
            )


def _decision(result: Any) -> str:
    if isinstance(result, dict) and ("answer" in result or "decline" in result):
        result = [result.get(part) for part in ("answer", "decline", "status")]
    return canonical.digest(result)
