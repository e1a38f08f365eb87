"""`sealane run --sealed`. It is a module apart so that an ordinary run loads no cryptography."""

import dataclasses
from collections.abc import Callable, Sequence
from itertools import chain

from msgspec.structs import replace

from sealane.cli.results import CODES, Result
from sealane.data.lane import Lane
from sealane.data.report import Counts
from sealane.engine.options import Options
from sealane.engine.run import Evaluation
from sealane.errors import InputError
from sealane.holdout.display import run_lines
from sealane.holdout.fingerprint import Snapshot
from sealane.holdout.holders import outside_signers
from sealane.holdout.keys import load_keys
from sealane.holdout.looking import Look, SealedRun
from sealane.holdout.store import Store, within_reach
from sealane.text import nearest


def run_with_sealed(
    lanes: Sequence[Lane], chosen: Options, run_open: Callable[[Lane, Options], Evaluation]
) -> list[Result]:
    looks = _plan(lanes, chosen)
    opened: dict[str, Evaluation] = {}
    # Every open split comes first, so that no error in one lane loses what a look in another paid for.
    for lane in lanes:
        splits = tuple(split for split in chosen.splits if split in lane.open_splits)
        if splits or (not chosen.splits and (lane.open_splits or not looks[lane.name])):
            opened[lane.name] = run_open(lane, dataclasses.replace(chosen, splits=splits))
            for look in looks[lane.name]:
                look.check_covered(opened[lane.name].loaded)
    results = []
    for lane in lanes:
        evaluation = opened.get(lane.name)
        is_unsound = evaluation is not None and evaluation.run.status == "unsound"
        runs = [] if is_unsound else [look.take(chosen) for look in looks[lane.name]]
        if evaluation or runs:
            results.append(_result(lane, evaluation, runs))
    return results


def _plan(lanes: Sequence[Lane], chosen: Options) -> dict[str, list[Look]]:
    if chosen.scheduler:
        raise InputError("sealed cases never leave this machine, so --sealed cannot go with --scheduler.")
    if chosen.resume:
        raise InputError(
            "a sealed run keeps no journal to --resume from. Run it again: a repeat costs no look."
        )
    known = {split for lane in lanes for split in lane.spec.splits}
    for split in set(chosen.splits) - known:
        raise InputError(f"there is no split {split!r}. {nearest(split, known)}")
    outside = outside_signers()
    stores = [
        Store(lane, split, outside)
        for lane in lanes
        for split in lane.sealed_splits
        if split in chosen.splits or not chosen.splits
    ]
    if not stores:
        raise InputError(
            "--sealed was given, but no sealed split is selected. See `sealane holdout seal --help`."
        )
    keys = load_keys()
    looks: dict[str, list[Look]] = {lane.name: [] for lane in lanes}
    snapshots = {lane.name: Snapshot(lane) for lane in lanes if lane.sealed_splits}
    for store in stores if chosen.splits else within_reach(stores, keys):
        looks[store.lane.name].append(Look(store, keys, snapshots[store.lane.name]))
    return looks


def _result(lane: Lane, evaluation: Evaluation | None, runs: list[SealedRun]) -> Result:
    """The row and its counts are the open splits', whose report the digest names, unless only sealed ones ran."""
    if evaluation:
        sidecar, ran = evaluation.run.sidecar, {run.state.split for run in runs}
        not_run = {split: why for split, why in sidecar.not_run.items() if split not in ran}
        result = Result.of(dataclasses.replace(evaluation.run, sidecar=replace(sidecar, not_run=not_run)))
    else:
        totals = [run.totals for run in runs if run.totals]
        counts = Counts.total(totals) if totals else None
        fields = {"lane": lane.name, "sha256": None, "report": None, "counts": (counts or Counts()).as_json()}
        result = Result(lane.name, "passed", counts, "-", [], (), fields)
    status = max([result.status, *(run.status for run in runs)], key=CODES.__getitem__)
    reasons = result.reasons + [
        f"sealed split {run.state.split}: {why}" for run in runs for why in run.reasons
    ]
    return dataclasses.replace(
        result,
        status=status,
        reasons=reasons,
        details=chain(result.details, *map(run_lines, runs)),
        json=result.json | {"status": status, "reasons": reasons, "sealed": [run.as_json() for run in runs]},
        sealed_rows=[(run.state.split, run.status, run.totals, run.state.label) for run in runs],
    )
