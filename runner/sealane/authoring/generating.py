"""Generating cases from a seed, and hunting among them for the ones that the decider gets wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from msgspec import UNSET

from sealane.authoring.consulting import as_scored, confirmed, decider_results, has_oracle, oracle_replies
from sealane.authoring.drafts import Draft, content_id, input_key, label, make_draft
from sealane.data.cases import Case, make_case
from sealane.data.lane import Lane
from sealane.data.replies import Contract, Failure, Reply
from sealane.data.report import Counts, Row
from sealane.engine.options import Options
from sealane.engine.run import make_header
from sealane.engine.scoresheet import Scoresheet
from sealane.errors import InputError, UnsoundError, listing
from sealane.files import shown
from sealane.guards.corpus import adopt
from sealane.guards.well_formed import vocabulary_problem
from sealane.text import brief, plural
from sealane.workers.lane_functions import LaneFunctions
from sealane.workers.pool import Pool
from sealane.workers.roles import Roles

_BATCH = 1000
_MIN_SECONDS = 60
# A generator has run dry after this many duplicates in a row, and five more for each input known.
_PATIENCE = 1000


@dataclass
class Drawn:
    cases: list[Case] = field(default_factory=list)
    duplicates: int = 0
    shortfall: str | None = None  # why there are fewer than were asked for


@dataclass(frozen=True)
class Hunt:
    wrong: list[Row]
    counts: Counts
    first_error: str | None


def draw_cases(lane: Lane, seed: int, count: int, known: Iterable[Case], options: Options) -> Drawn:
    """The generator's first `count` cases whose inputs are new."""
    if lane.spec.generator is None:
        raise InputError(
            f'{shown(lane.file)} has no generator. Add [generator] with python = "guards:generate", '
            "a function that takes a random.Random and yields cases."
        )
    target, drawn, streak = lane.spec.generator.python, Drawn(), 0
    inputs, ids = set(), set()
    for case in known:
        inputs.add(input_key(case.input))
        ids.add(case.id)
    timeout = max(_MIN_SECONDS, lane.spec.decider.timeout)
    with Pool(Roles(lane).function("the generator", "sealane.authoring.drawing:draw", timeout), 1) as pool:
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
                options.progress("generator", len(drawn.cases), count)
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


def label_cases(lane: Lane, split: str, cases: list[Case], options: Options) -> None:
    """The oracle labels each case, and must confirm any gold that the generator gave."""
    contract, problems = Contract(lane.spec), []
    if has_oracle(lane):
        claimed: list[tuple[Case, Reply]] = []
        for case, reply in zip(cases, oracle_replies(lane, split, cases, options), strict=True):
            if isinstance(reply, Failure):
                problems.append((case, f"the oracle failed: {reply.message}"))
            elif case.is_labelled:
                claimed.append((case, reply))
            else:
                adopt(case, reply)
        for (case, reply), verdict in zip(claimed, confirmed(lane, claimed), strict=True):
            if isinstance(verdict, Failure):
                problems.append((case, f"the comparator failed: {verdict.message}"))
            elif not verdict:
                derived = "declines" if reply.answer is UNSET else f"derives {brief(reply.answer, 60)}"
                problems.append((case, f"the generator gives {label(case)}, but the oracle {derived}"))
    elif not all(case.is_labelled for case in cases):
        raise InputError(
            f'lane {lane.name} has no oracle, so its generator must give each case "gold" or "decline".'
        )
    problems += [
        (case, f"the gold {problem}")
        for case in cases
        if case.is_labelled and (problem := vocabulary_problem(contract, case))
    ]
    if problems:
        lines = [f"input {brief(case.input, 120)}: {problem}" for case, problem in problems]
        raise UnsoundError(
            f"{plural(len(lines), 'case')} could not be labelled. Nothing was written.\n{listing(lines)}"
        )


def hunt(lane: Lane, split: str, cases: list[Case], options: Options) -> Hunt:
    """Scores the cases as a run does. The lane's guards are not run, since they judge whole splits."""
    contract = Contract(lane.spec)
    scored = [as_scored(case, contract) for case in cases]
    with LaneFunctions(Roles(lane), options.jobs) as functions:
        sheet = Scoresheet(lane, make_header(lane), functions)
        sheet.add(split, scored, [decider_results(lane, split, scored, options)])
    report = sheet.report()
    errors = (
        f"{brief(row.input, 80)}: {sheet.notes[split][row.id]}"
        for row in report.rows()
        if row.outcome == "error"
    )
    return Hunt([row for row in report.rows() if row.outcome == "wrong"], report.counts, next(errors, None))


def as_drafts(cases: Iterable[Case]) -> list[Draft]:
    try:
        return [make_draft(case.as_dict()) for case in cases]
    except ValueError as error:
        raise InputError(f"a generated case cannot be stored: {error}.") from None
