"""Putting cases to a lane's oracle or decider, outside a run."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from sealane.data.cases import Case
from sealane.data.lane import Lane
from sealane.data.replies import Contract, Failure, Reply
from sealane.deciders.choose import open_decider
from sealane.engine.asking import Asker
from sealane.engine.journal import Journal
from sealane.engine.options import Options
from sealane.guards.corpus import agreement
from sealane.workers.lane_functions import LaneFunctions
from sealane.workers.pool import Pool
from sealane.workers.roles import Roles


def has_oracle(lane: Lane) -> bool:
    return lane.spec.oracle.labels is None


def oracle_results(lane: Lane, split: str, cases: list[Case], options: Options) -> list[Any]:
    with Pool(Roles(lane, secret=options.secret).oracle(), options.jobs) as pool:
        return Asker(lane, options, Journal()).oracle(pool, split, cases)


def oracle_replies(lane: Lane, split: str, cases: list[Case], options: Options) -> list[Reply | Failure]:
    return list(map(Contract(lane.spec).read_oracle, oracle_results(lane, split, cases, options)))


def decider_results(lane: Lane, split: str, cases: list[Case], options: Options) -> list[Any]:
    with open_decider(lane, options) as decider:
        return Asker(lane, options, Journal()).decider(decider, split, cases)


def confirmed(lane: Lane, pairs: list[tuple[Case, Reply]]) -> list[bool | Failure]:
    """Whether each of the oracle's replies confirms its case's gold, as the guard of a run would judge."""
    contract = Contract(lane.spec)
    with LaneFunctions(Roles(lane)) as functions:
        return agreement([(as_scored(case, contract), reply) for case, reply in pairs], functions)


def as_scored(case: Case, contract: Contract) -> Case:
    """Gold that is one of the lane's decline words means decline."""
    return replace(case, gold=UNSET, decline=True) if contract.means_decline(case.gold) else case
