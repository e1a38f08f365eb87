"""Generating cases from a seed, and hunting among them for the ones that the decider gets wrong."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sealane.base.errors import InputError, UnsoundError
from sealane.base.files import display_path
from sealane.base.text import brief, listing, plural
from sealane.engine.context import LaneContext
from sealane.engine.run import make_header
from sealane.engine.scoresheet import Scoresheet
from sealane.model.cases import Case, input_key, make_case
from sealane.model.lane import Lane
from sealane.model.replies import Failure
from sealane.model.report import Counts, Row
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
from sealane.workers.pool import Pool

_BATCH = 1000
_MIN_SECONDS = 60
# A generator has run dry after this many duplicates in a row, and five more for each input known.
_PATIENCE = 1000


@dataclass
class Drawn:
    """What a generator yielded."""

    cases: list[Case] = field(default_factory=list)
    duplicates: int = 0
    shortfall: str | None = None  # why there are fewer than were asked for


@dataclass(frozen=True)
class Hunt:
    """How the decider did on the drawn cases."""

    wrong: list[Row]
    counts: Counts
    first_error: str | None


@dataclass(frozen=True, kw_only=True)
class GenerateOptions:
    """The flags of `split generate`."""

    split: str | None = None  # None writes nothing
    mode: WriteMode = "create"
    like: str | None = None
    count: int
    seed: int = 0
    hunt: bool = False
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
            drawn = _draw(context, choices.seed, choices.count, known)
            _label(context, served, drawn.cases)
            found = _hunt(context, served, drawn.cases) if choices.hunt else None
        wrong = {row.id for row in found.wrong} if found else set()
        drafts = _as_drafts(case for case in drawn.cases if not found or case.id in wrong)
        if destination and drafts and not choices.dry_run:
            destination.write(drafts)
    return Generated(drafts, drawn, found, destination)


def _draw(context: LaneContext, seed: int, count: int, known: Iterable[Case]) -> Drawn:
    """The generator's first `count` cases whose inputs are new."""
    lane, options = context.lane, context.options
    if lane.spec.generator is None:
        raise InputError(
            f'{display_path(lane.file)} has no generator. Add [generator] with python = "guards:generate", '
            "a function that takes a random.Random and yields cases."
        )
    target, drawn, streak = lane.spec.generator.python, Drawn(), 0
    inputs, ids = set(), set()
    for case in known:
        inputs.add(input_key(case.input))
        ids.add(case.id)
    timeout = max(_MIN_SECONDS, lane.spec.decider.timeout)
    with Pool(context.launcher.function("the generator", ".entries:draw", timeout), 1) as pool:
        while (wanted := count - len(drawn.cases)) and not drawn.shortfall:
            [batch] = pool.map([((target, seed, min(wanted, _BATCH)), {})])
            if isinstance(batch, Failure):
                raise InputError(f"the generator ({target}) failed: {batch.message}")
            drawn.shortfall = None if batch else "it has no more"
            for case in (_as_case(row, target) for row in batch):
                if (key := input_key(case.input)) not in inputs:
                    case.id = content_id(case.input) if case.id in ids else case.id
                    inputs.add(key)
                    ids.add(case.id)
                    drawn.cases.append(case)
                    streak = 0
                    continue
                drawn.duplicates += 1
                if (streak := streak + 1) >= _PATIENCE + 5 * len(inputs):
                    drawn.shortfall = f"it then yielded {streak:,} duplicates in a row"
                    break
            if options.progress:
                options.progress(lane.name, "generator", len(drawn.cases), count)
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


def _hunt(context: LaneContext, split: str, cases: list[Case]) -> Hunt:
    """Scores the cases as a run does. The lane's guards are not run, since they judge whole splits."""
    scored, sheet = (
        list(map(context.contract.as_scored, cases)),
        Scoresheet(context, make_header(context.lane)),
    )
    sheet.add(split, scored, [context.decide(split, scored)])
    report = sheet.report()
    errors = (
        f"{brief(row.input, 80)}: {sheet.notes[split][row.id]}"
        for row in report.rows()
        if row.outcome == "error"
    )
    return Hunt([row for row in report.rows() if row.outcome == "wrong"], report.counts, next(errors, None))


def _as_drafts(cases: Iterable[Case]) -> list[Draft]:
    try:
        return [make_draft(case.as_dict()) for case in cases]
    except ValueError as error:
        raise InputError(f"a generated case cannot be stored: {error}.") from None
