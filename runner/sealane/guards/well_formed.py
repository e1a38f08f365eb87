"""The guard that splits are fit to score."""

from collections.abc import Iterator

from msgspec import UNSET

from sealane.data.cases import Case
from sealane.data.lane import Lane
from sealane.data.replies import Contract
from sealane.data.runs import GuardResult
from sealane.files import shown
from sealane.text import brief, plural

NAME = "well-formed splits"


def place(lane: Lane, split: str, case: Case) -> str:
    return f"{shown(lane.split_path(split))}:{case.line}: case {brief(case.id, 80)}"


def check_well_formed(lane: Lane, splits: dict[str, list[Case]]) -> GuardResult:
    problems = [problem for split, cases in splits.items() for problem in _problems(lane, split, cases)]
    if not lane.spec.splits:
        problems.append(f"{shown(lane.file)} declares no split. Add one with `sealane split import`.")
    total = sum(map(len, splits.values()))
    return GuardResult.of(NAME, problems, f"{plural(total, 'case')} in {plural(len(splits), 'split')}.")


def _problems(lane: Lane, split: str, cases: list[Case]) -> Iterator[str]:
    if not cases:
        yield f"{shown(lane.split_path(split))}: split {split} is empty"
    if len({case.id for case in cases}) < len(cases):
        first: dict[str, Case] = {}
        for case in cases:
            if first.setdefault(case.id, case) is not case:
                yield f"{place(lane, split, case)} has a duplicate id, first used on line {first[case.id].line}"
    contract = Contract(lane.spec)
    needs_gold = lane.spec.oracle.labels is not None
    constrained = not contract.is_plain or contract.compare in ("number", "set")
    for case in cases:
        if case.gold is UNSET and case.decline is None:
            if needs_gold or case.quarantine:
                why = "it is quarantined" if case.quarantine else "the lane has no oracle to derive it"
                yield f"{place(lane, split, case)} needs gold, since {why}"
        elif constrained and (problem := vocabulary_problem(contract, case)):
            yield f"{place(lane, split, case)}: gold {problem}"


def vocabulary_problem(contract: Contract, case: Case) -> str | None:
    if case.decline is not None:
        return contract.reason_problem(case.decline)
    return None if contract.means_decline(case.gold) else contract.gold_problem(case.gold)
