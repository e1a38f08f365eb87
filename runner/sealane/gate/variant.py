"""Trying a variant of a lane, while its lane.toml, its pin and its latest run stay as they are."""

import dataclasses
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.base.text import brief
from sealane.engine.context import LaneContext
from sealane.engine.run import evaluate
from sealane.gate.status import LaneStatus, lane_status
from sealane.model.lane import Lane, parse_lane
from sealane.model.problems import RUN
from sealane.model.runs import Run, RunOptions
from sealane.model.saved_run import check_replaceable, save_run
from sealane.model.schema import DECIDER_KINDS, LaneFile
from sealane.model.workspace import Workspace

_KEY = re.compile(r"[\w-]+(\.[\w-]+)*")


def run_variant(
    workspace: Workspace,
    names: Sequence[str],
    options: RunOptions,
    settings: Sequence[str],
    out: Path | None,
    *,
    sealed: bool = False,
) -> LaneStatus:
    """Run one lane with each KEY=VALUE of `settings` in force, and write the run to `out` alone."""
    if sealed:
        raise InputError(
            "a sealed run attests the lane as it is written, so it takes neither --set nor --out."
        )
    if options.resume:
        raise InputError(
            "a run with --set or --out keeps no journal to --resume from. Recorded replies are reused."
        )
    chosen = workspace.select(names)
    if len(chosen) != 1:
        raise InputError(f"--set and --out take one lane. Name one of: {', '.join(chosen)}.")
    if out:
        check_replaceable(out)

    def run(lane: Lane, status: LaneStatus) -> Run:
        status.lane = variant = with_settings(lane, settings)
        result = evaluate(LaneContext(variant, dataclasses.replace(options, journal=False))).run
        if out:
            save_run(out, result, list(settings))
        tried = f"Ran with {', '.join(settings)}. " if settings else ""
        kept = f"Saved to {display_path(out)}, for `sealane compare`." if out else "Nothing was saved."
        result.sidecar.remarks.append(f"{tried}{kept} The pin and the latest run are as they were.")
        return dataclasses.replace(result, path=out and out.resolve())

    return lane_status(workspace, chosen[0], RUN, run)


def with_settings(lane: Lane, settings: Sequence[str]) -> Lane:
    """The lane as it would be if lane.toml said so. It is checked as any lane is."""
    import tomlkit

    document = tomllib.loads(lane.text)
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (equals and _KEY.fullmatch(key)):
            raise InputError(
                f"--set {brief(setting, 80)}: write KEY=VALUE, such as decider.openai.model=large."
            )
        path = _path(lane, key.split("."))
        _put(document, path, text, key)
        if path[:2] == ["decider", "config"] and len(path) > 2:  # A split's own value would hide the new one.
            for name, split in lane.spec.splits.items():
                if path[2] in split.config:
                    _put(document, ["splits", name, *path[1:]], text, key)
    try:
        return parse_lane(lane.workspace, lane.name, tomlkit.dumps(document)) if settings else lane
    except InputError as error:
        raise InputError(f"with --set {' --set '.join(settings)}: {error}") from None


def _path(lane: Lane, keys: list[str]) -> list[str]:
    """A key starts at the top of lane.toml, or in [decider]. A lone word is config, as it is for `ask --set`."""
    if len(keys) > 1 and keys[0] in LaneFile.__struct_fields__:
        return keys
    if len(keys) > 1:
        return ["decider", *keys] if keys[0] in (*DECIDER_KINDS, "config") else keys
    table, (key,) = lane.spec.decider, keys
    configs = [table.config, *(split.config for split in lane.spec.splits.values())]
    if not any(key in config for config in configs):
        own = getattr(table, table.kind)
        homes = {("decider", table.kind): own, ("decider",): table, ("contract",): lane.spec.contract}
        for home, holder in homes.items():
            if key in getattr(holder, "__struct_fields__", ()):
                return [*home, key]
    return ["decider", "config", key]


def _put(document: dict[str, Any], path: list[str], text: str, key: str) -> None:
    holder = document
    for step in path[:-1]:
        if step == "compare" and isinstance(holder.get(step), str):
            holder[step] = {"kind": holder[step]}
        holder = holder.setdefault(step, {})
        if not isinstance(holder, dict):
            raise InputError(f"--set {key}: `{step}` is not a table in lane.toml, so it has no keys.")
    holder[path[-1]] = _value(text, holder.get(path[-1]), key)


def _value(text: str, former: Any, key: str) -> Any:
    """A TOML value, or else text. What was text stays text, so that a model named 3.5 needs no quotes."""
    try:
        (value,) = tomllib.loads(f"value = {text}").values()
    except (ValueError, RecursionError):
        if isinstance(former, str) or (former is None and text.lower() not in ("true", "false")):
            return text
        raise InputError(
            f"--set {key}: {brief(text, 80)} is no TOML value, such as 0.5, true or [1, 2]."
        ) from None
    return text if isinstance(former, str) and not isinstance(value, str | dict | list) else value
