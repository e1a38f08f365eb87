"""What a lane's open splits hold, and how far they are from a target bound on the wrong rate."""

from collections import Counter
from dataclasses import dataclass, replace

from msgspec import UNSET

from sealane.base import canonical
from sealane.base.stats import cases_needed, upper_bound
from sealane.engine.context import LaneContext, load_splits
from sealane.model.cases import Case, input_key
from sealane.model.judging import judge_of
from sealane.model.lane import Lane
from sealane.model.problems import Bound
from sealane.model.report import Counts
from sealane.model.runs import load_latest

KINDS = ("answerable", "decline", "unlabelled", "quarantined")


@dataclass(frozen=True)
class BoundProgress:
    """How far some counts are from a target bound."""

    committed: int
    wrong: int
    bound: float
    needed: int  # committed cases in all
    more: int
    quarantined: int = 0  # among the wrong
    is_judged: bool = False  # `needed` and `more` then leave out the judge's own errors

    @classmethod
    def of(cls, committed: int, wrong: int, target: float, quarantined: int = 0) -> "BoundProgress":
        needed = cases_needed(target, wrong)
        return cls(
            committed, wrong, upper_bound(wrong, committed), needed, max(0, needed - committed), quarantined
        )


@dataclass(frozen=True)
class Balance:
    """The counts that `split stats` shows."""

    splits: dict[str, dict[str, int]]  # the count of each of KINDS
    gold: dict[str, int]  # by canonical JSON, the commonest first
    declines: dict[str, int]
    tags: dict[str, int]
    at_best: BoundProgress  # if every different answerable input is answered correctly
    latest_run: BoundProgress | None


def measure(lane: Lane, only: tuple[str, ...], target: float) -> Balance:
    kinds: dict[str, dict[str, int]] = {}
    gold, declines, tags = Counter[str](), Counter[str](), Counter[str]()
    answerable = set()
    for name, cases in load_splits(lane, only).items():
        with LaneContext(lane) as context:
            context.derive_gold(name, [case for case in cases if not case.is_labelled])
        kinds[name], config = dict.fromkeys(KINDS, 0), canonical.dumps(lane.config(name))
        for case in map(context.contract.as_scored, cases):
            kind = _kind(case)
            kinds[name][kind] += 1
            tags.update(dict.fromkeys(case.tags or (), 1))
            if kind == "answerable":
                gold[canonical.dumps(case.gold).decode()] += 1
                answerable.add((config, input_key(case.input)))
            elif kind == "decline":
                declines[case.decline if isinstance(case.decline, str) else "any reason"] += 1
    by_gold, by_reason, by_tag = (dict(counter.most_common()) for counter in (gold, declines, tags))
    at_best = BoundProgress.of(len(answerable), 0, target)
    return Balance(kinds, by_gold, by_reason, by_tag, at_best, _latest(lane, list(kinds), target))


def _kind(case: Case) -> str:
    if case.quarantine:
        return "quarantined"
    return "decline" if case.decline else "unlabelled" if case.gold is UNSET else "answerable"


def _latest(lane: Lane, splits: list[str], target: float) -> BoundProgress | None:
    run = load_latest(lane.workspace, lane.name)
    if run is None or run.report is None or not set(splits) <= set(run.report.by_split):
        return None
    judge = judge_of(run.report.header, run.sidecar.judge)
    bound = Bound.of(Counts.total(run.report.by_split[split] for split in splits), judge=judge)
    progress = BoundProgress.of(bound.committed, bound.counts.wrong, target, bound.disputed)
    return replace(progress, bound=bound.value or progress.bound, is_judged=judge is not None)
