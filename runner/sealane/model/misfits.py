"""Keys of [decider] and [oracle] that would have no effect on the table's kind, and are therefore errors."""

import re
from collections.abc import Iterator

from sealane.model.schema import DECIDER_KINDS, ORACLE_KINDS, LaneFile, ProgramTable

_KINDS_OF_KEY = {
    "interpreter": ("python",),
    "path": ("python",),
    "call": ("python",),
    "returns": ("python", "command"),
    "decline_on": ("python",),
    "decline_exit": ("exec",),
    "concurrency": ("python",),
    "batch": ("python",),
    "record": ("python",),
}
_INSTEAD = {
    ("interpreter", "command"): " Name the interpreter as the command's first word.",
    ("interpreter", "exec"): " Name the interpreter as the command's first word.",
    ("decline_on", "exec"): " A program declines by its exit code: use `decline_exit`.",
    ("decline_exit", "python"): " A function declines by an exception: use `decline_on`.",
    ("concurrency", "http"): " Set it in [decider.http].",
    ("concurrency", "openai"): " Set it in [decider.openai].",
    ("concurrency", "exec"): " --jobs sets how many run at once.",
    ("concurrency", "command"): " --jobs sets how many run at once.",
}
_CLASS_NAME = re.compile(r"[^\W\d]\w*([.:][^\W\d]\w*)*")

KeyErrors = Iterator[tuple[tuple[str, ...], str]]


def misfit_problems(spec: LaneFile) -> KeyErrors:
    for side, table, kinds in (
        ("decider", spec.decider, DECIDER_KINDS),
        ("oracle", spec.oracle, ORACLE_KINDS),
    ):
        given = [kind for kind in kinds if getattr(table, kind) is not None]
        if len(given) == 1:
            yield from _misfits(side, table, given[0], side == "decider" and _has_functions(spec))
        yield from _bad_values(side, table)
    if spec.decider.exec and (spec.decider.config or any(split.config for split in spec.splits.values())):
        yield ("decider", "exec"), "`config` cannot reach an `exec` decider. Write its settings as arguments."
    if spec.oracle.exec and spec.oracle.fields:
        yield ("oracle", "fields"), "`fields` cannot reach an `exec` oracle, which is given the input alone."
    if spec.decider.batch and spec.decider.call in ("args", "kwargs"):
        yield (
            ("decider", "call"),
            "`call` cannot spread an input under `batch`, which passes a list of inputs.",
        )


def _has_functions(spec: LaneFile) -> bool:
    """Whether the lane has Python code of its own, which runs where [decider] says."""
    compare = spec.contract.compare
    name = compare.get("kind") if isinstance(compare, dict) else compare
    return bool(spec.guards or spec.readers or spec.generator or spec.contract.check or ":" in str(name))


def _misfits(side: str, table: ProgramTable, kind: str, serves_functions: bool) -> KeyErrors:
    for key, kinds in _KINDS_OF_KEY.items():
        fits = kind in kinds or (serves_functions and key in ("interpreter", "path"))
        if getattr(table, key, None) and not fits:
            wanted = " or ".join(f"`{name}`" for name in kinds)
            fix = _INSTEAD.get((key, kind), " Remove it.")
            yield (side, key), f"`{key}` goes with {wanted}, and this {side} has `{kind}`.{fix}"


def _bad_values(side: str, table: ProgramTable) -> KeyErrors:
    for name in table.decline_on:
        if not _CLASS_NAME.fullmatch(name):
            yield (side, "decline_on"), f'`decline_on` lists {name!r}. Name a class, such as "ValueError".'
    if table.exec and "{input" in table.exec[0]:
        yield (side, "exec"), "the first word of `exec` is the program, so it cannot hold the input."
    if any("\0" in word for word in (*(table.exec or ()), *(table.command or ()))):
        yield (side,), "a command's words cannot hold a NUL character."
