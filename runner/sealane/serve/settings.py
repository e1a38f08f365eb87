"""The operator's `--set`, and which of it reaches each lane's decider."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.text import brief, nearest
from sealane.deciders.base import kind_of
from sealane.engine.context import LaneContext
from sealane.model.lane import Lane

GATE = "verified_serving_enabled"
_GATE_ENDING = "_serving_enabled"
_BARE_WORD = re.compile(r"[^\W\d][\w./-]*")


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """Each is KEY=VALUE, with a TOML value or a bare word. The last one for a key wins."""
    settings = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not re.fullmatch(r"[\w-]+", key):
            raise InputError(f"--set {brief(assignment, 80)}: write KEY=VALUE, such as {GATE}=true.")
        settings[key] = _value(key, text)
    return settings


def _value(key: str, text: str) -> Any:
    # As a string, `True` would leave a gate shut without a word.
    if text.lower() in ("true", "false") and not text.islower():
        raise InputError(
            f"--set {key}={text}: write {text.lower()} for the boolean, or '\"{text}\"' for text."
        )
    try:
        (value,) = tomllib.loads(f"value = {text}").values()
        canonical.loads(canonical.dumps(value))
    except (ValueError, TypeError, RecursionError) as error:
        if isinstance(error, tomllib.TOMLDecodeError) and _BARE_WORD.fullmatch(text):
            return text
        raise InputError(
            f"--set {key}: {brief(text, 80)} is not a TOML value that JSON can hold. Quote text: {key}='\"some text\"'."
        ) from None
    return value


@dataclass(frozen=True)
class Settings:
    """One lane's share of the operator's settings."""

    config: dict[str, Any]  # what its decider is called with
    gates: dict[str, bool]  # the booleans that the operator set, which a reply may show
    takes: frozenset[str]  # the keys that its decider is known to take
    gate_is_open: bool

    @classmethod
    def of(cls, lane: Lane, given: dict[str, Any]) -> "Settings":
        takes = _keys_taken(lane, set(given))
        own = lane.spec.decider.config
        # The boundary reads the gate too, whether or not the decider does.
        gates = {key: value for key, value in given.items() if type(value) is bool and key in takes | {GATE}}
        config = own | {key: value for key, value in given.items() if key in takes}
        return cls(config, gates, frozenset(takes), (own | given).get(GATE) is True)


def _keys_taken(lane: Lane, given: set[str]) -> set[str]:
    table = lane.spec.decider
    declared = set(table.config).union(*(split.config for split in lane.spec.splits.values()))
    if given <= declared:
        return declared
    further = kind_of(lane).settings(LaneContext(lane).launcher)
    return declared | (given if further is None else further)


def check_split_config(lane: Lane, config: dict[str, Any]) -> None:
    """A split's config reaches a function whole, so one key that it does not take fails every case."""
    if lane.spec.decider.python:
        taken = _keys_taken(lane, set(config))
        for key in sorted(set(config) - taken):
            raise InputError(f"--set {key}: the decider does not take this key. {nearest(key, taken)}")


def unused_settings(given: dict[str, Any], shares: Sequence[Settings]) -> list[str]:
    """Warnings about gates that no decider has. Any other key that none takes is an error."""
    taken = {key for share in shares for key in share.takes}
    warnings = []
    for key in sorted(set(given) - taken):
        message = f"--set {key}: no decider here takes this key. {nearest(key, taken)}"
        if not key.endswith(_GATE_ENDING):
            raise InputError(f"{message} A key in a lane's [decider] config is always passed.")
        if key != GATE:
            warnings.append(message)
    return warnings
