"""A lane: reading, checking and editing its lane.toml."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from sealane.base import canonical
from sealane.base.documents import MAX_TOML_BYTES, convert, locate, parse_toml
from sealane.base.errors import InputError
from sealane.base.files import display_path, read_text
from sealane.base.text import listing
from sealane.model.misfits import misfit_problems
from sealane.model.schema import DECIDER_KINDS, ORACLE_KINDS, LaneFile
from sealane.model.workspace import Workspace, check_name

TARGET = re.compile(r"[\w-]+(\.[\w-]+)*:\w+(\.\w+)*")
_READING = ("call", "returns", "decline_on", "decline_exit")  # These decide what a result means.
_ANSWER_KEYS = {"gold", "decline", "expect", "quarantine"}


@dataclass(frozen=True)
class Lane:
    """A lane as its lane.toml declares it."""

    name: str
    workspace: Workspace
    spec: LaneFile
    text: str = field(default="", compare=False, repr=False)

    @property
    def folder(self) -> Path:
        return self.workspace.lanes / self.name

    @property
    def file(self) -> Path:
        return self.folder / "lane.toml"

    @property
    def open_splits(self) -> list[str]:
        return sorted(name for name, split in self.spec.splits.items() if not split.sealed)

    @property
    def sealed_splits(self) -> list[str]:
        return sorted(name for name, split in self.spec.splits.items() if split.sealed)

    @property
    def has_oracle(self) -> bool:
        return self.spec.oracle.labels is None

    @property
    def outputs_name(self) -> str | None:
        """The file of a `recorded` decider's outputs, as a path from the lane's folder."""
        recorded = self.spec.decider.recorded
        return recorded if isinstance(recorded, str | None) else recorded.path

    def error(self, message: str, *keys: str) -> InputError:
        """An error that points at a key of lane.toml."""
        return InputError(f"{locate(display_path(self.file), self.text, *keys)}: {message}")

    def split_path(self, split: str) -> Path:
        """Where an open split is, or where a new one of that name would go."""
        declared = self.spec.splits.get(split)
        return self.folder / (declared.path if declared and declared.path else f"splits/{split}.jsonl")

    def config(self, split: str) -> dict[str, Any]:
        declared = self.spec.splits.get(split)
        return self.spec.decider.config | (declared.config if declared else {})

    def policy(self) -> dict[str, Any]:
        """The rules that the lane itself sets. Where code lives is left out, so that a refactor keeps the pin."""
        spec = self.spec
        policy = {
            "contract": msgspec.to_builtins(spec.contract),
            "decider": _only(spec.decider, "config", "extract", "no_match", *_READING),
            "oracle": _only(spec.oracle, "labels", "fields", "shared", *_READING),
            "readers": spec.readers and {"count": len(spec.readers.python), "shared": spec.readers.shared},
            "splits": {
                name: _only(split, "config", "min_coverage", "looks", "release")
                for name, split in spec.splits.items()
            },
        }
        return {key: value for key, value in policy.items() if value}


def _only(table: msgspec.Struct, *keys: str) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(table, key)) not in (None, [], {})}


def load_lane(workspace: Workspace, name: str) -> Lane:
    workspace.select([name])
    path = workspace.lanes / check_name(name, "lane") / "lane.toml"
    lane = parse_lane(workspace, name, read_text(path, MAX_TOML_BYTES))
    if not (lane.folder / "contract.md").is_file():
        raise InputError(
            f"{display_path(lane.folder / 'contract.md')} is missing. State the lane's contract there, in prose."
        )
    return lane


def load_lanes(
    workspace: Workspace, names: Sequence[str], splits: Sequence[str] = ()
) -> tuple[list[Lane], dict[str, InputError]]:
    """The lanes that can be read, and why each of the others cannot. With no names, those that have `splits`."""
    lanes, broken = [], {}
    for name in workspace.select(names):
        try:
            lanes.append(load_lane(workspace, name))
        except InputError as error:
            broken[name] = error
    with_split = [lane for lane in lanes if set(splits) & set(lane.spec.splits)]
    return lanes if names else with_split or lanes, broken


def parse_lane(workspace: Workspace, name: str, text: str) -> Lane:
    where = display_path(workspace.lanes / name / "lane.toml")
    document = parse_toml(text, where)
    spec = convert(document, LaneFile, where, text)
    problems = [
        *_not_json(document, ()),
        *_kind_problems(spec),
        *misfit_problems(spec),
        *_target_problems(spec),
        *_split_problems(spec),
    ]
    if problems:
        raise InputError(listing([f"{locate(where, text, *keys)}: {message}" for keys, message in problems]))
    return Lane(name, workspace, spec, text)


KeyErrors = Iterator[tuple[tuple[str, ...], str]]


def _not_json(value: Any, keys: tuple[str, ...], depth: int = 0) -> KeyErrors:
    if depth > canonical.MAX_DEPTH // 2:
        yield keys[:3], f"{'.'.join(keys[:3])} is nested too deeply."
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _not_json(inner, (*keys, key), depth + 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _not_json(inner, keys, depth + 1)
    elif not (isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))):
        yield keys, f"{'.'.join(keys)} is {value}, which JSON cannot hold. Write it as a string."


def _kind_problems(spec: LaneFile) -> KeyErrors:
    for role, table, kinds in (
        ("decider", spec.decider, DECIDER_KINDS),
        ("oracle", spec.oracle, ORACLE_KINDS),
    ):
        if sum(getattr(table, kind) is not None for kind in kinds) != 1:
            yield (role,), f"[{role}] needs exactly one of: {', '.join(kinds)}."
    if leaked := _ANSWER_KEYS.intersection(spec.oracle.fields):
        yield ("oracle", "fields"), f"the oracle must never see {min(leaked)!r}. Remove it from `fields`."
    if not spec.decider.network and (spec.decider.http or spec.decider.openai or spec.decider.recorded):
        yield ("decider", "network"), "`network = false` confines a program, and this decider starts none."
    if spec.decider.no_match and not spec.decider.extract:
        yield ("decider", "no_match"), "`no_match` has no effect without `extract`."
    try:
        re.compile(spec.decider.extract or "")
    except (re.error, OverflowError, RecursionError) as error:
        yield ("decider", "extract"), f"`extract` is not a regular expression: {error}."


def _target_problems(spec: LaneFile) -> KeyErrors:
    targets = [
        (("decider", "python"), spec.decider.python),
        (("oracle", "python"), spec.oracle.python),
        (("contract", "check"), spec.contract.check),
        (("generator", "python"), spec.generator.python if spec.generator else None),
        *((("guards", "python"), guard.python) for guard in spec.guards),
        *((("readers", "python"), reader) for reader in (spec.readers.python if spec.readers else ())),
    ]
    for keys, target in targets:
        if target is not None and not TARGET.fullmatch(target):
            yield (
                keys,
                f'{".".join(keys)} is {target!r}. Write "module:function", such as "myapp.answers:decide".',
            )


def _split_problems(spec: LaneFile) -> KeyErrors:
    for name, split in spec.splits.items():
        try:
            check_name(name, "split")
        except InputError as error:
            yield ("splits", name), str(error)
        if split.sealed and split.path:
            yield ("splits", name), f"split {name!r} is sealed, so it cannot have a `path` too."
        if not split.sealed and (split.looks or split.release):
            yield ("splits", name), f"`looks` and `release` are for sealed splits, and {name!r} is open."


def edited_lane_file(lane: Lane, table: tuple[str, ...], values: dict[str, Any]) -> bytes:
    """The file with `values` set in `table`, such as ("splits", "dev"). None removes a key.

    The result is checked as any lane is. Call it and write the result under `files.locked(lane.folder)`.
    """
    import tomlkit

    document = tomlkit.parse(read_text(lane.file))
    holder: Any = document
    for depth, key in enumerate(table, 1):
        if key not in holder:
            inline = isinstance(holder, tomlkit.items.InlineTable)
            holder[key] = (
                tomlkit.inline_table() if inline else tomlkit.table(is_super_table=depth < len(table))
            )
        holder = holder[key]
    for key, value in values.items():
        if value is not None:
            holder[key] = value
        elif key in holder:
            del holder[key]
    text = tomlkit.dumps(document)
    parse_lane(lane.workspace, lane.name, text)
    return text.encode()
