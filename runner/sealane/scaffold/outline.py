"""The flags of `sealane new`, and the lines of lane.toml that they stand for."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sealane.base.errors import InputError
from sealane.workers.interpreters import toml_line, usual_keys

_KEYS_OF_KIND = {
    "python": ("interpreter", "path", "call", "returns", "decline_on"),
    "exec": ("decline_exit",),
    "labels": (),
}
_CALLING = ("call", "returns", "decline_on", "decline_exit")
_COMPARING = ("any_of", "ignore", "tolerance", "relative_tolerance", "unordered")


@dataclass(frozen=True, kw_only=True)
class Outline:
    """A lane for the user's own code. A flag serves both the decider and the oracle, unless the oracle has its own."""

    decider: str | None = None
    exec: str | None = None
    oracle: str | None = None
    oracle_exec: str | None = None
    labels: str | None = None
    interpreter: str | None = None
    path: tuple[str, ...] = ()
    call: str | None = None
    returns: str | None = None
    decline_on: tuple[str, ...] = ()
    decline_exit: tuple[int, ...] = ()
    oracle_call: str | None = None
    oracle_returns: str | None = None
    oracle_decline_on: tuple[str, ...] = ()
    oracle_decline_exit: tuple[int, ...] = ()
    compare: str | None = None
    any_of: bool = False
    ignore: tuple[str, ...] = ()
    tolerance: float | None = None
    relative_tolerance: float | None = None
    unordered: bool = False

    def tables(self, root: Path) -> dict[str, str]:
        """The text of [decider], of [oracle] and of `compare`."""
        decider = _one_of(
            "say what serves: give either --decider MODULE:FUNCTION or --exec COMMAND.",
            python=self.decider,
            exec=_words("--exec", self.exec),
        )
        oracle = _one_of(
            "say where the gold comes from: give --oracle MODULE:FUNCTION, --oracle-exec COMMAND or --labels WHO.",
            python=self.oracle,
            exec=_words("--oracle-exec", self.oracle_exec),
            labels=self.labels,
        )
        given, oracles = (
            self._given("interpreter", "path", *_CALLING),
            self._given(*_CALLING, prefix="oracle_"),
        )
        for table, keys in ((decider, given), (oracle, given | oracles)):
            (kind,), keys = table, usual_keys(root) | keys
            table.update({key: keys[key] for key in _KEYS_OF_KIND[kind] if key in keys})
        unused = [key for key in given if key not in decider | oracle]
        for key in unused + [f"oracle_{key}" for key in oracles if key not in oracle]:
            kind = (
                "a program (--exec, --oracle-exec)"
                if key.endswith("exit")
                else "a function (--decider, --oracle)"
            )
            raise InputError(f"--{key.replace('_', '-')} is for {kind}, so it would have no effect here.")
        compare = toml_line("compare", self.compare or "exact")
        if options := self._given(*_COMPARING):
            compare = f"compare = {{ {_lines({'kind': self.compare or 'exact'} | options, ', ')} }}"
        return {"decider": _lines(decider), "oracle": _lines(oracle), "compare": compare}

    def _given(self, *keys: str, prefix: str = "") -> dict[str, Any]:
        """The flags that are set. Names may be repeated, or joined by commas."""
        values = {key: value for key in keys if (value := getattr(self, prefix + key))}
        for key in values.keys() & {"decline_on", "ignore"}:
            values[key] = [name.strip() for names in values[key] for name in names.split(",")]
        return values


def _one_of(otherwise: str, **kinds: Any) -> dict[str, Any]:
    given = {kind: value for kind, value in kinds.items() if value}
    if len(given) != 1:
        raise InputError(otherwise)
    return given


def _words(flag: str, command: str | None) -> list[str]:
    try:
        words = shlex.split(command or "")
    except ValueError as error:
        raise InputError(f"{flag} cannot be split into words: {str(error).lower()}.") from None
    if operators := {"|", "<", ">", "&&", "||"}.intersection(shlex.split(command or "", posix=False)):
        raise InputError(
            f"{flag} runs with no shell, so {min(operators)} would be an argument. Put it in a script."
        )
    return words


def _lines(table: dict[str, Any], joint: str = "\n") -> str:
    return joint.join(toml_line(key, value) for key, value in table.items())
