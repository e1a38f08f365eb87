"""What a lane's open splits hold, and how far they are from a target bound on the wrong rate."""

from collections import Counter
from dataclasses import dataclass

from msgspec import UNSET

from sealane import canonical
from sealane.authoring.consulting import as_scored, has_oracle, oracle_replies
from sealane.authoring.drafts import input_key
from sealane.data.cases import Case
from sealane.data.lane import Lane
from sealane.data.replies import Contract, Reply
from sealane.data.report import Counts
from sealane.data.runs import load_latest
from sealane.engine.options import Options
from sealane.engine.run import load_splits
from sealane.guards.corpus import adopt
from sealane.stats import cases_needed, upper_bound

KINDS = ("answerable", "decline", "unlabelled", "quarantined")


@dataclass(frozen=True)
class Standing:
    committed: int
    wrong: int
    bound: float
    needed: int  # committed cases in all
    more: int

    @classmethod
    def of(cls, committed: int, wrong: int, target: float) -> "Standing":
        needed = cases_needed(target, wrong)
        return cls(committed, wrong, upper_bound(wrong, committed), needed, max(0, needed - committed))


@dataclass(frozen=True)
class Balance:
    splits: dict[str, dict[str, int]]  # the count of each of KINDS
    gold: dict[str, int]  # by canonical JSON, the commonest first
    declines: dict[str, int]
    tags: dict[str, int]
    at_best: Standing  # if every different answerable input is answered correctly
    latest_run: Standing | None


def measure(lane: Lane, only: tuple[str, ...], target: float, options: Options) -> Balance:
    contract = Contract(lane.spec)
    kinds: dict[str, dict[str, int]] = {}
    gold, declines, tags = Counter[str](), Counter[str](), Counter[str]()
    answerable = set()
    for name, cases in load_splits(lane, only).items():
        _label_the_rest(lane, name, cases, options)
        kinds[name], config = dict.fromkeys(KINDS, 0), canonical.dumps(lane.config(name))
        for case in (as_scored(case, contract) for case in cases):
            kind = _kind(case)
            kinds[name][kind] += 1
            tags.update(dict.fromkeys(case.tags or (), 1))
            if kind == "answerable":
                gold[canonical.dumps(case.gold).decode()] += 1
                answerable.add((config, input_key(case.input)))
            elif kind == "decline":
                declines[case.decline if isinstance(case.decline, str) else "any reason"] += 1
    by_gold, by_reason, by_tag = (dict(counter.most_common()) for counter in (gold, declines, tags))
    at_best = Standing.of(len(answerable), 0, target)
    return Balance(kinds, by_gold, by_reason, by_tag, at_best, _latest(lane, list(kinds), target))


def _kind(case: Case) -> str:
    if case.quarantine:
        return "quarantined"
    return "decline" if case.decline else "unlabelled" if case.gold is UNSET else "answerable"


def _label_the_rest(lane: Lane, split: str, cases: list[Case], options: Options) -> None:
    unlabelled = [case for case in cases if not case.is_labelled]
    if unlabelled and has_oracle(lane):
        for case, reply in zip(unlabelled, oracle_replies(lane, split, unlabelled, options), strict=True):
            if isinstance(reply, Reply):
                adopt(case, reply)


def _latest(lane: Lane, splits: list[str], target: float) -> Standing | None:
    run = load_latest(lane.workspace, lane.name)
    if run is None or run.report is None or not set(splits) <= set(run.report.by_split):
        return None
    counts = Counts.total(run.report.by_split[split] for split in splits)
    return Standing.of(counts.committed, counts.wrong, target)
