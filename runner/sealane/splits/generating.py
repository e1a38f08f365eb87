"""Generating cases from a seed, and hunting among them for the ones that the decider fails."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sealane.base.errors import InputError, UnsoundError
from sealane.base.files import display_path
from sealane.base.text import brief, listing, plural
from sealane.engine.context import LaneContext
from sealane.model.cases import Case, input_key, make_case
from sealane.model.lane import Lane
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.splits.destination import (
    Destination,
    Draft,
    WriteMode,
    config_like,
    content_id,
    existing_cases,
    make_draft,
    open_destination,
)
from sealane.splits.hunting import Hunt, Hunter, Reducer
from sealane.splits.shrinking import Origin
from sealane.workers.pool import Pool

_BATCH = 1000
_MIN_SECONDS = 60
# A generator has run dry after this many duplicates in a row, and five more for each input known.
_PATIENCE = 1000


@dataclass
class Drawn:
    """What a generator yielded."""

    cases: list[Case] = field(default_factory=list)
    origins: dict[str, Origin] = field(default_factory=dict)  # by id, for shrinking
    duplicates: int = 0
    shortfall: str | None = None  # why there are fewer than were asked for


@dataclass(frozen=True, kw_only=True)
class GenerateOptions:
    """The flags of `split generate`."""

    split: str | None = None  # None writes nothing
    mode: WriteMode = "create"
    like: str | None = None
    count: int
    seed: int = 0
    hunt: bool = False
    shrink: bool = True
    fresh: bool = False
    dry_run: bool = False


@dataclass(frozen=True)
class Generated:
    """The cases that were kept, and how they came about."""

    drafts: list[Draft]
    drawn: Drawn
    hunt: Hunt | None
    destination: Destination | None


def generate_cases(lane: Lane, choices: GenerateOptions, options: RunOptions) -> Generated:
    split = choices.split
    config_like(lane, choices.like)
    opened = (
        contextlib.nullcontext()
        if split is None
        else open_destination(lane, split, choices.mode, choices.like)
    )
    with opened as destination:
        known = list(destination.cases) if destination else []
        if choices.fresh:
            known += [case for name, cases in existing_cases(lane).items() if name != split for case in cases]
        served = split or choices.like or "generated"
        with LaneContext(destination.lane if destination else lane, options) as context:
            drawn, found = _generate(context, served, choices, known)
        drafts = _as_drafts([find.case for find in found.finds] if found else drawn.cases)
        if destination and drafts and not choices.dry_run:
            destination.write(drafts)
    return Generated(drafts, drawn, found, destination)


def _generate(
    context: LaneContext, split: str, choices: GenerateOptions, known: list[Case]
) -> tuple[Drawn, Hunt | None]:
    lane = context.lane
    if lane.spec.generator is None:
        raise InputError(
            f'{display_path(lane.file)} has no generator. Add [generator] with python = "guards:generate", '
            "a function that takes a random.Random and yields cases."
        )
    target, timeout = lane.spec.generator.python, max(_MIN_SECONDS, lane.spec.decider.timeout)
    with Pool(context.launcher.function("the generator", ".entries:generator", timeout), 1) as pool:
        drawn = _draw(context, pool, target, choices, known)
        _label(context, split, drawn.cases)
        if not choices.hunt:
            return drawn, None
        hunter = Hunter(context, split)
        found = hunter.hunt(drawn.cases)
        if not (choices.shrink and found.finds):
            return drawn, found
        inputs = {input_key(case.input) for case in known}
        context.options = replace(context.options, progress=None)  # Each try would show as 1/1.
        reducer = Reducer(hunter, pool, target, choices.seed, partial(_labelled, context, split), inputs)
        return drawn, reducer.reduce(found, drawn.origins)


def _draw(
    context: LaneContext, pool: Pool, target: str, choices: GenerateOptions, known: list[Case]
) -> Drawn:
    """The generator's first `count` cases whose inputs are new."""
    drawn, streak, records = Drawn(), 0, choices.hunt and choices.shrink
    inputs, ids = {input_key(case.input) for case in known}, {case.id for case in known}
    while (wanted := choices.count - len(drawn.cases)) and not drawn.shortfall:
        [batch] = pool.map([(("draw", target, choices.seed, min(wanted, _BATCH), records), {})])
        if isinstance(batch, Failure):
            raise InputError(f"the generator ({target}) failed: {batch.message}")
        drawn.shortfall = None if batch else "it has no more"
        for row, made in batch:
            case = _as_case(row, target)
            if (key := input_key(case.input)) not in inputs:
                case.id = content_id(case.input) if case.id in ids else case.id
                if records:
                    drawn.origins[case.id] = Origin(len(drawn.cases) + drawn.duplicates, made)
                inputs.add(key)
                ids.add(case.id)
                drawn.cases.append(case)
                streak = 0
                continue
            drawn.duplicates += 1
            if (streak := streak + 1) >= _PATIENCE + 5 * len(inputs):
                drawn.shortfall = f"it then yielded {streak:,} duplicates in a row"
                break
        if context.options.progress:
            context.options.progress(context.lane.name, "generator", len(drawn.cases), choices.count)
    if not drawn.cases:
        cause = f"only duplicates ({drawn.duplicates:,})" if drawn.duplicates else "nothing"
        raise InputError(
            f"the generator ({target}) yielded {cause}. Try another --seed, or widen the generator."
        )
    return drawn


def _as_case(row: Any, target: str) -> Case:
    try:
        if not isinstance(row, dict) or "input" not in row:
            raise ValueError('a case is a dict with an "input"')
        return make_case({"id": content_id(row["input"])} | row)
    except ValueError as error:
        raise InputError(f"the generator ({target}) yielded {brief(row, 80)}: {error}.") from None


def _label(context: LaneContext, split: str, cases: list[Case]) -> None:
    """The oracle labels each case, and must confirm any gold that the generator gave."""
    lane, given = context.lane, [case for case in cases if case.is_labelled]
    if not lane.has_oracle and len(given) < len(cases):
        raise InputError(
            f'lane {lane.name} has no oracle, so its generator must give each case "gold" or "decline".'
        )
    problems = [(case, message) for case, message, _ in context.derive_gold(split, cases)]
    problems += [
        (case, f"the gold {problem}") for case in given if (problem := context.contract.label_problem(case))
    ]
    if problems:
        lines = [f"input {brief(case.input, 120)}: {problem}" for case, problem in problems]
        raise UnsoundError(
            f"{plural(len(lines), 'case')} could not be labelled. Nothing was written.\n{listing(lines)}"
        )


def _labelled(context: LaneContext, split: str, row: Any) -> Case | None:
    """A shrunk row as a case, unless the lane cannot label it. The generator's own id may be another case's."""
    try:
        case = make_case(row | {"id": content_id(row["input"])})
        _label(context, split, [case])
    except (ValueError, InputError, UnsoundError):
        return None
    return case


def _as_drafts(cases: Iterable[Case]) -> list[Draft]:
    try:
        return [make_draft(case.as_dict()) for case in cases]
    except ValueError as error:
        raise InputError(f"a generated case cannot be stored: {error}.") from None
