"""`sealane run`."""

import dataclasses
import shlex

import click

from sealane.cli import options
from sealane.cli.progress import ProgressLine
from sealane.cli.results import Result, conclude, for_each_lane
from sealane.cli.terminal import say
from sealane.data.lane import Lane, load_lane
from sealane.data.workspace import Workspace
from sealane.engine.journal import discard_journal
from sealane.engine.options import Options
from sealane.engine.run import Evaluation, run_and_store
from sealane.errors import InputError


@click.command()
@options.lanes
@click.option("--split", "splits", multiple=True, metavar="S", help="Run only this split. May be repeated.")
@click.option(
    "--sealed", is_flag=True, help="Run the sealed splits too. It needs the key, and may cost a look."
)
@click.option("--resume", is_flag=True, help="Go on from where an interrupted run stopped.")
@click.option(
    "--repeat", type=click.IntRange(1, 1000), default=1, help="Ask each case N times. The worst counts."
)
@click.option("--scheduler", metavar="ADDRESS", help="Spread the decider's work over this Dask cluster.")
@options.live
@options.jobs
@options.as_json
def run(
    names: tuple[str, ...],
    splits: tuple[str, ...],
    sealed: bool,
    resume: bool,
    repeat: int,
    scheduler: str | None,
    live: bool,
    jobs: int | None,
    as_json: bool,
) -> int:
    """Run each lane's guards, then its cases, and enforce wrong = 0.

    \b
    Examples:
      sealane run
      sealane run refunds --split dev --json
      SEALANE_KEY_FILE=~/sealane.key sealane run refunds --sealed
    """
    if scheduler is not None and not scheduler.strip():
        raise InputError("--scheduler is empty. Give an address, such as tcp://127.0.0.1:8786.")
    workspace = Workspace.find()
    lanes = [load_lane(workspace, name) for name in workspace.select(names)]
    if splits and not names:
        lanes = [lane for lane in lanes if set(splits) & set(lane.spec.splits)] or lanes
    chosen = Options(
        jobs=jobs,
        recording="live" if live else "reuse",
        scheduler=scheduler,
        splits=splits,
        repeat=repeat,
        journal=True,
        resume=resume,
    )
    if sealed:
        from sealane.cli.sealed_run import run_with_sealed

        results = run_with_sealed(lanes, dataclasses.replace(chosen, journal=False), _run_open)
        return conclude(results, "sha256", as_json=as_json)
    try:
        by_name = {lane.name: lane for lane in lanes}
        results = for_each_lane(list(by_name), lambda name: Result.of(_run_open(by_name[name], chosen).run))
    except KeyboardInterrupt:
        say(f"\nTo go on from here: {_resume_command(names, chosen)}", err=True)
        raise
    # Journals stay until every lane is done, so that a resumed run does not repeat the finished ones.
    if all(result.status != "error" for result in results):
        for lane in lanes:
            discard_journal(lane)
    return conclude(results, "sha256", as_json=as_json)


def _run_open(lane: Lane, chosen: Options) -> Evaluation:
    with ProgressLine(lane.name) as progress:
        return run_and_store(lane, dataclasses.replace(chosen, progress=progress))


def _resume_command(names: tuple[str, ...], chosen: Options) -> str:
    words = ["sealane", "run", *names, "--resume"]
    for split in chosen.splits:
        words += ["--split", split]
    repeat = chosen.repeat if chosen.repeat > 1 else None
    for flag, value in (("--repeat", repeat), ("--jobs", chosen.jobs), ("--scheduler", chosen.scheduler)):
        words += [flag, str(value)] if value else []
    return shlex.join([*words, "--live"] if chosen.recording == "live" else words)
