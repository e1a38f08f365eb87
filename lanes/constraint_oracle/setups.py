"""Gold setups, and the check of a reply's reading against them. It loads no reader, so its worker starts fast."""

from collections.abc import Iterator
from typing import Any

from serving.word_problems.notation import NotationError, from_json
from serving.word_problems.reading import READER_FAULT
from serving.word_problems.signature import TooComplexError, signature

Case = dict[str, Any]


def same_setup(case: Case, reply: dict[str, Any]) -> str | None:
    return reading_problem(case, reply, "setup") if reply.get("answer") is not None else reader_fault(reply)


def reader_fault(reply: dict[str, Any]) -> str | None:
    """Serving turns a reader's exception into a decline, which must not pass for a considered one."""
    trace = reply.get("trace")
    details = map(str, trace.values()) if isinstance(trace, dict) else ()
    return next((detail for detail in details if detail.startswith(READER_FAULT)), None)


def reading_problem(case: Case, reply: dict[str, Any], key: str) -> str | None:
    """Why the setup under `key` in the reply's trace is not the gold one, if it is not."""
    if case.get("setup") is None:
        return "the text states no problem that can be answered"
    trace = reply.get("trace")
    read = trace.get(key) if isinstance(trace, dict) else None
    try:
        if signature(from_json(read)) == signature(from_json(case["setup"])):
            return None
    except (NotationError, TooComplexError) as error:
        return f"trace.{key} cannot be compared with the gold setup: {error}"
    return f"wrong reading: trace.{key} is {_stated(read)}, and the gold is {_stated(case['setup'])}"


def _stated(setup: Any) -> str:
    unknowns = ", ".join(f"{name}: {entry['domain']}" for name, entry in sorted(setup["unknowns"].items()))
    return f"[{unknowns} | {'; '.join(setup['constraints'])} | find {', '.join(setup['asked'])}]"


def gold_setups_are_well_formed(split: str, cases: list[Case]) -> Iterator[str]:
    for case in cases:
        if problem := gold_setup_problem(case):
            yield f"case {case.get('id')}: {problem}"


def gold_setup_problem(case: Case) -> str | None:
    if "setup" not in case:
        return 'it has no "setup". Give its gold setup, or null if it must be declined (see contract.md)'
    try:
        if case["setup"] is not None:
            signature(from_json(case["setup"]))
    except (NotationError, TooComplexError) as error:
        return str(error)
    return None
