"""Auditing a lane: its comparator through the modes, and its splits against deciders that must fail."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.errors import InputError, UnsoundError
from sealane.base.text import brief, listing
from sealane.compare.base import Comparator, Pair
from sealane.compare.table import comparator_name
from sealane.engine.context import LaneContext, load_splits
from sealane.engine.run import make_header
from sealane.engine.scoresheet import Scoresheet
from sealane.model.cases import Case, Splits
from sealane.model.judging import probes_path
from sealane.model.lane import load_lane
from sealane.model.probes import Probe, answer_of, load_judge_probes
from sealane.model.problems import score_problems
from sealane.model.replies import Failure
from sealane.model.report import Header
from sealane.model.workspace import Workspace
from sealane.reliability.lane_comparator import LaneComparator, gold_probe, right_answer
from sealane.reliability.report import Outcome
from sealane.reliability.rules import PASS_MARK, Judge, named
from sealane.reliability.verifier import AuditedVerifier, Reading

_MAX_PROBES = 12


class LaneAudit:
    """The audit of one lane. Making it runs the lane's guards and derives its gold."""

    def __init__(self, name: str, start: Path | str | None, seed: int) -> None:
        workspace = Workspace.find(start)
        self._lane = load_lane(workspace, *workspace.select([name]))
        with LaneContext(self._lane) as context:
            self._comparator, self._splits = context.contract.comparator, _prepared_splits(context)
        self._seed = seed

    def comparator(self, timeout: float) -> AuditedVerifier:
        return LaneComparator(self._lane, timeout)

    def probes(self) -> list[Probe]:
        """A sample of the distinct golds, each as the right answer to itself."""
        cases = [case for cases in self._splits.values() for case in cases]
        usable = [
            probe for group in self._by_gold(cases) if (probe := gold_probe(self._comparator, group[0]))
        ]
        return Random(self._seed).sample(usable, min(len(usable), _MAX_PROBES))

    def planted_outcomes(self) -> Iterator[Outcome]:
        # The planted deciders give answers, not text to take them from, and are sure on any scale.
        spec = self._lane.spec
        bare = msgspec.structs.replace(
            spec,
            decider=msgspec.structs.replace(spec.decider, extract=None),
            contract=msgspec.structs.replace(spec.contract, min_confidence=None),
        )
        lane, header = replace(self._lane, spec=bare), make_header(self._lane)
        with LaneContext(lane) as context:
            for split, cases in self._splits.items():
                for check, words, replies in self._planted(cases):
                    outcome = Outcome(
                        "splits", check, "advice", f"split {split}: {words}", probe=f"split {split}"
                    )
                    if replies is not None:
                        outcome = _judged(outcome, _reasons(context, header, split, cases, replies))
                    yield outcome

    def _planted(self, cases: list[Case]) -> Iterator[tuple[str, str, list[Any] | None]]:
        """Each decider's name, its description and its replies, or why it does not apply."""
        yield "always decline", "a decider that always declines", [None] * len(cases)
        groups = self._by_gold(cases)
        if not groups:
            yield (
                "a constant answer",
                "it holds no answer, so it cannot tell a decider from one that declines",
                None,
            )
            return
        commonest = max(groups, key=len)
        constant = right_answer(self._comparator, commonest[0])
        words = f"a decider that always answers {brief(constant, 60)}"
        yield "a constant answer", words, [_answer(constant)] * len(cases)
        if len(groups) == 1:
            yield (
                "answers shuffled",
                "it has one gold value, so a shuffle changes nothing and was not tried",
                None,
            )
            return
        # Equal golds stand together, so turning the list by the largest group moves as many as can be moved.
        Random(self._seed).shuffle(groups)
        ordered = [case for group in groups for case in group]
        answers = [right_answer(self._comparator, case) for case in ordered]
        moved = {case.id: answers[place - len(commonest)] for place, case in enumerate(ordered)}
        replies = [
            _answer(moved[case.id]) if case.id in moved else _honest(self._comparator, case) for case in cases
        ]
        yield "answers shuffled", "a decider that gives each case another's answer", replies

    def _by_gold(self, cases: list[Case]) -> list[list[Case]]:
        groups: dict[object, list[Case]] = {}
        for case in cases:
            if case.gold is not UNSET and not case.quarantine:
                groups.setdefault(self._comparator.key(case.gold), []).append(case)
        return list(groups.values())


def label_outcomes(
    name: str, start: Path | str | None, probes: list[Probe]
) -> tuple[str, list[Probe], list[Outcome]]:
    """The lane's comparator by name, the probes, and how it did on each. It is asked as a run asks it."""
    workspace = Workspace.find(start)
    lane = load_lane(workspace, *workspace.select([name]))
    if not probes and (path := probes_path(lane)):
        probes = load_judge_probes(path)
    if not probes:
        raise InputError("there are no labelled responses to measure it on. Give them with --probes.")
    with LaneContext(lane) as context:
        verdicts = context.contract.compare([_pair(context.contract.comparator, probe) for probe in probes])
    readings = (
        Reading(None, "invalid", one.message) if isinstance(one, Failure) else Reading(float(one is True))
        for one in verdicts
    )
    trials = map(Judge(PASS_MARK).label_trial, named(probes))
    outcomes = [trial.outcome(reading) for trial, reading in zip(trials, readings, strict=True)]
    return comparator_name(lane.spec.contract.compare), probes, outcomes


def _pair(comparator: Comparator, probe: Probe) -> Pair:
    """Where a probe's response is text and its gold is not, the answer is the value that the text spells."""
    answer, golds = answer_of(probe), comparator.golds(probe.reference)
    if isinstance(answer, str) and not all(isinstance(gold, str) for gold in golds):
        with contextlib.suppress(ValueError):
            answer = canonical.loads(answer)
    return answer, golds if comparator.any_of else probe.reference, probe.question


def _prepared_splits(context: LaneContext) -> Splits:
    splits = load_splits(context.lane)
    for result in context.prepare(splits):
        if result.outcome == "failed":
            raise UnsoundError(
                f"lane {context.lane.name} cannot be audited, since its guard {result.name} failed:\n"
                + listing(result.problems)
            )
    return splits


def _answer(value: Any) -> dict[str, Any]:
    return {"answer": value, "confidence": 1.0}


def _honest(comparator: Comparator, case: Case) -> dict[str, Any]:
    return (
        {"decline": case.decline or True} if case.gold is UNSET else _answer(right_answer(comparator, case))
    )


def _reasons(
    context: LaneContext, header: Header, split: str, cases: list[Case], replies: list[Any]
) -> list[str]:
    sheet = Scoresheet(context, header)
    sheet.add(split, cases, [replies])
    return [problem.reason for problem in score_problems(header, sheet.report().by_split)]


def _judged(outcome: Outcome, reasons: list[str]) -> Outcome:
    if reasons:
        return replace(outcome, status="pass", detail=f"{outcome.detail} fails ({'; '.join(reasons)})")
    detail = f"{outcome.detail} passes. Add cases that it gets wrong, or tighten the comparator"
    return replace(outcome, status="fail", detail=detail, kind="planted_decider_passed", hard=True)
