"""The guards on a lane's cases: they are fit to score, and the oracle confirms their gold."""

from collections.abc import Callable, Iterator
from operator import itemgetter

from msgspec import UNSET

from sealane.base.files import display_path
from sealane.base.text import plural
from sealane.compare.contract import Contract
from sealane.model.batches import Batches
from sealane.model.cases import Case, Dispute
from sealane.model.lane import Lane
from sealane.model.runs import GuardResult

WELL_FORMED = "well-formed splits"
CORPUS = "corpus soundness"

Place = Callable[[str, Case], str]  # names the file and line of a split's case


def check_well_formed(
    lane: Lane, contract: Contract, splits: dict[str, Batches], place: Place
) -> GuardResult:
    problems = (
        []
        if lane.spec.splits
        else [f"{display_path(lane.file)} declares no split. Add one with `sealane split import`."]
    )
    for split, cases in splits.items():
        if not cases.total:
            problems.append(f"{display_path(lane.split_path(split))}: split {split} is empty")
        flaws = [(case.line, place(split, case) + flaw) for case, flaw in _flaws(lane, contract, cases)]
        problems += (flaw for _, flaw in sorted(flaws, key=itemgetter(0)))
    total = sum(cases.total for cases in splits.values())
    return GuardResult.of(
        WELL_FORMED, problems, f"{plural(total, 'case')} in {plural(len(splits), 'split')}."
    )


def _flaws(lane: Lane, contract: Contract, cases: Batches) -> Iterator[tuple[Case, str]]:
    needs_gold = not lane.has_oracle
    constrained = not contract.is_plain or contract.comparator.constrains_gold
    first = Case("", None)  # of the cases that share the latest id
    for case in cases.cases():
        if case.id != first.id:
            first = case
        else:
            yield case, f" has a duplicate id, first used on line {first.line}"
        if case.gold is UNSET and case.decline is None:
            if needs_gold or case.quarantine:
                why = "it is quarantined" if case.quarantine else "the lane has no oracle to derive it"
                yield case, f" needs gold, since {why}"
        elif constrained and (problem := contract.label_problem(case)):
            yield case, f": gold {problem}"


def check_corpus(
    lane: Lane, splits: dict[str, Batches], disputes: dict[str, list[Dispute]], place: Place
) -> GuardResult:
    if not lane.has_oracle:
        why = f"No oracle checks the gold. It is labelled by: {lane.spec.oracle.labels}"
        return GuardResult(CORPUS, "not applicable", evidence=[why])
    problems = [line for split, found in disputes.items() for line in dispute_lines(split, found, place)]
    total = plural(sum(cases.total for cases in splits.values()), "case")
    return GuardResult.of(CORPUS, problems, f"The oracle derived {total} without seeing any gold.")


def dispute_lines(split: str, disputes: list[Dispute], place: Place) -> Iterator[str]:
    """A failure that many cases share is said once."""
    failures: dict[str, list[Case]] = {}
    for case, message, is_failure in disputes:
        if is_failure:
            failures.setdefault(message, []).append(case)
    for message, (first, *others) in failures.items():
        more = f" (and {len(others):,} more)" if others else ""
        yield f"{place(split, first)}{more}: {message}"
    yield from (
        f"{place(split, case)}: {message}" for case, message, is_failure in disputes if not is_failure
    )
