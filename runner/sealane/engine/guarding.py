"""Running a lane's guards, the cheapest first."""

from collections.abc import Iterator
from operator import attrgetter

from msgspec import UNSET

from sealane.data.cases import Case
from sealane.data.replies import Contract
from sealane.data.runs import GuardResult
from sealane.engine.asking import Asker
from sealane.guards import corpus
from sealane.guards.independence import check_independence, check_readers
from sealane.guards.well_formed import check_well_formed
from sealane.source.lane_code import LaneCode
from sealane.text import plural
from sealane.workers.lane_functions import LaneFunctions
from sealane.workers.pool import Pool, most_workers
from sealane.workers.roles import Roles
from sealane.workers.side_by_side import map_each

Splits = dict[str, list[Case]]


def run_guards(
    code: LaneCode, splits: Splits, asker: Asker, functions: LaneFunctions
) -> Iterator[GuardResult]:
    """Each guard's result in turn. On the way, cases are put in order of id and given the gold that they lack."""
    lane = code.lane
    roles = Roles(lane, asker.options.hash_seed, asker.options.secret)
    yield check_well_formed(lane, splits)
    yield check_independence(code)
    _normalise(Contract(lane.spec), splits)
    yield _corpus_soundness(code, roles, splits, asker, functions)
    if lane.spec.readers:
        yield _reader_independence(code, roles, splits, asker.options.jobs)
    targets = [guard.python for guard in lane.spec.guards]
    yield from map(GuardResult.of, targets, functions.guards(targets, splits))


def _normalise(contract: Contract, splits: Splits) -> None:
    for cases in splits.values():
        cases.sort(key=attrgetter("id"))
        if not contract.is_plain:
            for case in cases:
                if contract.means_decline(case.gold):
                    case.gold, case.decline = UNSET, True


def _corpus_soundness(
    code: LaneCode, roles: Roles, splits: Splits, asker: Asker, functions: LaneFunctions
) -> GuardResult:
    lane = code.lane
    if code.oracle is None:
        why = f"No oracle checks the gold. It is labelled by: {lane.spec.oracle.labels}"
        return GuardResult(corpus.NAME, "not applicable", evidence=[why])
    problems: list[str] = []
    with Pool(roles.oracle(), asker.options.jobs) as pool:
        for split, cases in splits.items():
            problems += corpus.corpus_problems(
                lane, split, cases, asker.oracle(pool, split, cases), functions
            )
    code.oracle.add_loaded(pool.loaded)
    code.loaded.update(pool.loaded.items())
    total = plural(sum(map(len, splits.values())), "case")
    return GuardResult.of(corpus.NAME, problems, f"The oracle derived {total} without seeing any gold.")


def _reader_independence(code: LaneCode, roles: Roles, splits: Splits, jobs: int | None) -> GuardResult:
    table = code.lane.spec.readers
    assert table
    inputs = [case.input for cases in splits.values() for case in cases]
    readers = [code.reach(target) for target in table.python]
    pools = [
        Pool(roles.reader(target), max(1, most_workers(jobs) // len(readers))) for target in table.python
    ]
    map_each(pools, inputs, jobs)
    for reach, pool in zip(readers, pools, strict=True):
        reach.add_loaded(pool.loaded)
        code.loaded.update(pool.loaded.items())
    return check_readers(readers, table.shared)
