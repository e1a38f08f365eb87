"""Validating a call, `{"input": ..., "proposer": {...}}`, before anything runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any

from sealane.base import canonical
from sealane.base.patterns import PatternTimeoutError
from sealane.model.lane import Lane

MAX_BYTES = 256 * 2**10
MAX_DEPTH = 32
# Escapes and spaces make a call's text longer than its canonical form, which is what the limit is on.
_MAX_TEXT_BYTES = 8 * MAX_BYTES


class CallFault(Enum):
    """Stands in for a call that cannot be held. The name is the reply's reason."""

    too_large = f"the call is larger than {MAX_BYTES // 2**10} KiB"
    too_deep = f"the call is nested more than {MAX_DEPTH} levels deep"
    not_json = "the call is not one JSON value, in UTF-8, with no repeated key"


def parse_call(text: bytes) -> Any:
    """The JSON value, or an `CallFault`."""
    if len(text) > _MAX_TEXT_BYTES:
        return CallFault.too_large
    try:
        return within_limits(canonical.loads(text))
    except ValueError:
        return CallFault.too_deep if canonical.too_deep(text) else CallFault.not_json


def within_limits(call: Any) -> Any:
    """The call itself, or an `CallFault`."""
    if isinstance(call, CallFault):
        return call
    level = [call]
    for _ in range(MAX_DEPTH):
        level = [inner for value in level for inner in _values(value) if isinstance(inner, dict | list)]
        if not level:
            break
    else:
        return CallFault.too_deep
    try:
        return call if len(canonical.dumps(call)) <= MAX_BYTES else CallFault.too_large
    except (ValueError, TypeError):
        return CallFault.not_json


def _values(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


if TYPE_CHECKING:
    from sealane.serve.input_schema import InputSchema, Place, Position

# The keys of a call that only the gateway or the lane may set. Inside an input they are ordinary words, unless the
# lane's schema has no place for them.
PROTECTED = frozenset(
    {"assigned_state", "status", "trace_hash", "authority_path", "evidence_ledger", "normative_clearance"}
    | {"proposed_answer", "proposed_state"}
)
_PROTECTED_OUTSIDE = PROTECTED | {"answer", "gold", "config"}
IGNORED = ("proposed_state", "trace_hash")
LABELS = ("id", "name", "model")
_NOT_YOURS = "a proposer may not set this"  # Saved replies hash these words, so they must stay.
_ANY_INPUT = {"description": "The input for the lane's decider: any JSON value."}
_SPREAD_INPUTS = {
    "args": {"type": "array", "description": "The arguments of the lane's decider, in order."},
    "kwargs": {"type": "object", "description": "The arguments of the lane's decider, by name."},
}
_SHAPE = 'a call is an object such as {"input": ...}'


@dataclass
class Screening:
    """The result of validating a call. `call` is as a reply records it, and validates the same way again.

    The values of ignored and protected keys are blank in it, which keeps them from every later step.
    """

    call: Any = None
    reason: str | None = None  # None when the call may run
    problems: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    consulted: list[str] = field(default_factory=lambda: ["call_schema"])

    def reject(self, reason: str, place: "Place", text: str) -> None:
        if self.reason is None or reason == "protected_key":
            self.reason = reason
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:100]}" for step in place)
        self.problems.append(f"{steps.removeprefix('.')}: {text}" if place else text)


class Screen:
    """Validates the calls to one lane."""

    def __init__(self, lane: Lane) -> None:
        self.schema: InputSchema | None = None
        self._undeclared = _SPREAD_INPUTS.get(lane.spec.decider.call or "", _ANY_INPUT)
        if lane.spec.decider.input_schema is not None:
            from sealane.serve.input_schema import load_schema

            self.schema = load_schema(lane)

    def check(self, call: Any) -> Screening:
        found, call = Screening(), within_limits(call)
        if isinstance(call, CallFault):
            found.reject(call.name, (), call.value)
        elif not isinstance(call, dict):
            found.call = []
            found.reject("malformed_call", (), _SHAPE)
        else:
            found.call = {}
            for key, value in _members(call):
                if key == "input":
                    try:
                        found.call[key] = self._input(value, found)
                    except PatternTimeoutError as error:
                        found.call[key] = value
                        found.reject(
                            "schema_violation", ("input",), f"it could not be checked, since {error}"
                        )
                elif key != "proposer":
                    found.call[key] = _stray(value, (key,), found)
                elif (proposer := _proposer(value, found)) != {}:
                    found.call[key] = proposer
            if "input" not in call:
                found.reject("malformed_call", (), _SHAPE)
        return found

    def _input(self, value: Any, found: Screening) -> Any:
        if self.schema:
            value = _without_protected(value, ("input",), self.schema.position(value), found)
            position = self.schema.position(value)
            found.consulted.append("input_schema")
            before = len(found.problems)
            for place in _unknown_keys(value, ("input",), position):
                found.reject("unknown_key", place, "the lane's schema has no such key")
            keys_are_listed = len(found.problems) > before or found.reason == "protected_key"
            violations = self.schema.violations(value)
            for text, place in dict.fromkeys(
                (t, p) for p, t, on_keys in violations if not (on_keys and keys_are_listed)
            ):
                found.reject("schema_violation", ("input", *place), text)
        return value

    def json_schema(self) -> dict[str, Any]:
        """The call's schema, for clients."""
        proposer = {
            key: {"type": "string", "description": "Says who proposes. It has no effect."} for key in LABELS
        }
        proposer |= {key: {"description": "Recorded as ignored, and never read."} for key in IGNORED}
        declared = self.schema.published("#/properties/input") if self.schema else None
        # A draft is named at the root alone, and the rest of this schema means the same in each.
        draft = {"$schema": self.schema.draft} if self.schema and self.schema.draft else {}
        return draft | {
            "type": "object",
            "properties": {
                "input": declared or self._undeclared,
                "proposer": {"type": "object", "properties": proposer, "additionalProperties": False},
            },
            "required": ["input"],
            "additionalProperties": False,
        }


def _members(value: Any) -> list[tuple[Any, Any]]:
    """In an order that does not depend on how the call was written."""
    if isinstance(value, dict):
        return sorted(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []


def _rebuilt(original: Any, members: dict[Any, Any]) -> Any:
    return members if isinstance(original, dict) else list(members.values())


def _proposer(value: Any, found: Screening) -> Any:
    if not isinstance(value, dict):
        found.reject("malformed_call", ("proposer",), "this must be an object")
        return _blank(value, ("proposer",), found)
    kept: dict[str, Any] = {}
    for key, inner in _members(value):
        if key in IGNORED:
            found.ignored.append(f"proposer.{key}")
            kept[key] = None
        elif key not in LABELS:
            kept[key] = _stray(inner, ("proposer", key), found)
        elif not isinstance(inner, str):
            found.reject("malformed_call", ("proposer", key), "this must be text")
            kept[key] = _blank(inner, ("proposer", key), found)
    return kept


def _stray(value: Any, place: "Place", found: Screening) -> Any:
    if place[-1] not in _PROTECTED_OUTSIDE:
        found.reject("unknown_key", place, "a call has no such key")
    return _blank(value, place, found)


def _blank(value: Any, place: "Place", found: Screening) -> Any:
    """The value's keys alone. Each protected one is listed, its own included."""
    if place[-1] in _PROTECTED_OUTSIDE:
        found.reject("protected_key", place, _NOT_YOURS)
    if not isinstance(value, dict | list):
        return None
    return _rebuilt(value, {step: _blank(inner, (*place, step), found) for step, inner in _members(value)})


def _without_protected(value: Any, place: "Place", position: "Position", found: Screening) -> Any:
    if not isinstance(value, dict | list):
        return value
    kept = {}
    for step, inner in _members(value):
        if step in PROTECTED and not position.allows(step):
            kept[step] = _blank(inner, (*place, step), found)
        else:
            kept[step] = _without_protected(inner, (*place, step), position.inside(step, inner), found)
    return _rebuilt(value, kept)


def _unknown_keys(value: Any, place: "Place", position: "Position") -> Iterator["Place"]:
    for step, inner in _members(value):
        if step in PROTECTED and not position.allows(step):
            continue
        if isinstance(step, str) and not position.allows(step):
            yield (*place, step)
        else:
            yield from _unknown_keys(inner, (*place, step), position.inside(step, inner))
