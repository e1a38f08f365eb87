"""One run of one lane: load, guard, decide, score, report."""

import contextlib
import dataclasses
from dataclasses import dataclass

from sealane.data.cases import read_cases
from sealane.data.data_files import data_digests
from sealane.data.lane import Lane
from sealane.data.report import FORMAT, Header
from sealane.data.runs import Run, note_stopped, save_latest
from sealane.deciders.choose import open_decider
from sealane.engine.asking import Asker
from sealane.engine.fingerprint import run_fingerprint, run_inputs
from sealane.engine.guarding import Splits, run_guards
from sealane.engine.journal import Journal, open_journal
from sealane.engine.options import Options
from sealane.engine.run_log import RunLog
from sealane.engine.scoresheet import Scoresheet
from sealane.errors import InputError, SealaneError
from sealane.guards.independence import check_independence
from sealane.source.lane_code import LaneCode
from sealane.text import nearest, plural
from sealane.workers.lane_functions import LaneFunctions
from sealane.workers.roles import Roles


@dataclass(frozen=True)
class Evaluation:
    run: Run
    recording: bytes | None = None
    loaded: frozenset[tuple[str, str | None]] = frozenset()  # by any worker of a scored run; see Pool.loaded


def evaluate(lane: Lane, options: Options, splits: Splits | None = None) -> Evaluation:
    """Run the lane's open splits, or the given cases. It stores nothing but the journal, if that is asked for."""
    splits = load_splits(lane, options.splits) if splits is None else splits
    code, header = LaneCode(lane), make_header(lane)
    log = RunLog(lane, list(splits), run_inputs(code, splits))
    with (
        _journal(lane, log.inputs, header, options) as journal,
        LaneFunctions(Roles(lane, options.hash_seed, options.secret), options.jobs) as functions,
    ):
        asker = Asker(lane, options, journal)
        if journal.resumed:
            log.remarks.append(f"Resumed with {plural(journal.resumed, 'result')} from the journal.")
        for result in run_guards(code, splits, asker, functions):
            # After a built-in guard fails, the cases are not fit for the guards that follow.
            if not log.record(result) and ":" not in result.name:
                break
        if not log.is_sound:
            return Evaluation(log.finish(None))

        sheet = Scoresheet(lane, header, functions)
        with open_decider(lane, options) as decider:
            for split, cases in splits.items():
                sheet.add(
                    split, cases, [asker.decider(decider, split, cases, n) for n in range(options.repeat)]
                )

    # An import inside a function, or by a computed name, shows only once the cases have run.
    if code.decider:
        code.decider.add_loaded(decider.loaded)
    if not log.record(check_independence(code)):
        return Evaluation(log.finish(None))
    log.remarks += decider.remarks
    run = log.finish(sheet.report(), notes=sheet.notes, varied=sheet.varied, usage=decider.usage)
    return Evaluation(
        run, decider.recording(), frozenset(code.loaded).union(functions.loaded, decider.loaded.items())
    )


def run_and_store(lane: Lane, options: Options) -> Evaluation:
    """Run the lane's open splits, and keep the result, or why there is none, as its latest run."""
    _check_selection(lane, options.splits)
    try:
        evaluation = evaluate(lane, options)
    except (SealaneError, KeyboardInterrupt) as error:
        note_stopped(lane.workspace, lane.name, str(error) or "it was interrupted.")
        raise
    return dataclasses.replace(evaluation, run=save_latest(lane.workspace, evaluation.run))


def load_splits(lane: Lane, names: tuple[str, ...] = ()) -> Splits:
    _check_selection(lane, names)
    return {name: read_cases(lane.split_path(name)) for name in sorted(set(names) or lane.open_splits)}


def _check_selection(lane: Lane, names: tuple[str, ...]) -> None:
    for name in names:
        if name in lane.sealed_splits:
            raise InputError(f"split {name} of lane {lane.name} is sealed. Run it with --sealed.")
        if name not in lane.open_splits:
            raise InputError(f"lane {lane.name} has no split {name!r}. {nearest(name, lane.spec.splits)}")


def make_header(lane: Lane) -> Header:
    sealed = {name: split.sealed for name, split in lane.spec.splits.items() if split.sealed}
    guards = sorted(guard.python for guard in lane.spec.guards)
    return Header(FORMAT, lane.name, lane.policy(), guards, data_digests(lane), sealed)


def _journal(
    lane: Lane, inputs: dict[str, str], header: Header, options: Options
) -> contextlib.AbstractContextManager[Journal]:
    if options.secret or not options.journal:
        return contextlib.nullcontext(Journal())
    return open_journal(lane, run_fingerprint(inputs, header.data, options), resume=options.resume)
