"""Runs inside a worker, and only there: it loads the decider to say which settings it takes."""

import inspect

from sealane.workers.program import load


def keywords(target: str) -> list[str] | None:
    """None when it takes any keyword."""
    parameters = list(inspect.signature(load(target)).parameters.values())
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    by_name = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return [parameter.name for parameter in parameters[1:] if parameter.kind in by_name]
