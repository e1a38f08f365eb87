"""`sealane calibrate`."""

import click

from sealane.base.errors import FAILED, PASSED
from sealane.base.files import display_path
from sealane.base.stats import percent
from sealane.base.text import brief, more_lines, plural
from sealane.calibration import Calibration, adopt, problems_with, settings_to_adopt, store_run
from sealane.calibration import calibrate as calibrate_lane
from sealane.cli import options
from sealane.cli.options import Names
from sealane.cli.output import ProgressLine, say, say_json, say_table, say_verdict, warn
from sealane.model.lane import Lane, load_lane
from sealane.model.report import Counts
from sealane.model.runs import RunOptions
from sealane.model.workspace import Workspace
from sealane.render.terminal import MOST_CASES, gold_and_answer


@click.command()
@click.argument("name", metavar="LANE")
@click.option("--split", metavar="S", help="Choose the threshold on this split. Default: dev, or the like.")
@click.option(
    "--report-on", multiple=True, metavar="S", help="Judge it on this split. Default: every other open split."
)
@click.option(
    "--max-risk",
    type=float,
    metavar="R",
    help="Certify a wrong rate of at most R, such as 0.02, in place of 0.",
)
@click.option("--write", is_flag=True, help="If it holds, set min_confidence in lane.toml.")
@options.live
@options.jobs
@options.as_json
def calibrate(
    name: str,
    split: str | None,
    report_on: Names,
    max_risk: float | None,
    write: bool,
    live: bool,
    jobs: int | None,
    as_json: bool,
) -> int:
    """Find the confidence threshold that gives wrong = 0 on one split, and judge it on another.

    With --max-risk, find the widest coverage whose wrong rate is at most R, with 95% confidence.

    \b
    Examples:
      sealane calibrate refunds
      sealane calibrate refunds --split dev --report-on test --write
      sealane calibrate refunds --max-risk 0.02 --write
    """
    lane = load_lane(Workspace.find(), name)
    with ProgressLine() as progress:
        chosen = RunOptions(jobs=jobs, replies="live" if live else "reuse", progress=progress)
        outcome = calibrate_lane(lane, split, report_on, chosen, max_risk)
        settings = {} if outcome.reasons else settings_to_adopt(lane, outcome)
        if write and settings:
            adopt(lane, settings)
        store_run(lane, outcome, chosen)
    if as_json:
        say_json(outcome.as_json() | {"written": settings if write else {}})
    else:
        _say_findings(outcome)
        _say_next_step(lane, outcome, settings, written=write)
    return FAILED if outcome.reasons else PASSED


def _say_findings(outcome: Calibration) -> None:
    held = f"the threshold {outcome.threshold} gives wrong = 0 on {' and '.join(outcome.reported_on)} too"
    if outcome.max_risk and not outcome.reasons:  # "Passed" is kept for wrong = 0.
        say(
            f"CERTIFIED: at the threshold {outcome.threshold}, the wrong rate on cases like those of "
            f"{outcome.chosen_on} is at most {percent(outcome.max_risk)}, with 95% confidence"
            + (", if the judge errs as it does on its probes" if outcome.judge else ""),
            bold=True,
        )
    else:
        say_verdict("failed" if outcome.reasons else "passed", "; ".join(outcome.reasons) or held)
    say()
    if outcome.threshold is not None:
        tuning = outcome.chosen_on
        rows = [_cells(outcome, tuning, "chosen on", outcome.whole[tuning])]
        rows += [_cells(outcome, split, "judged on", counts) for split, counts in outcome.unseen.items()]
        heading = (
            "split",
            "role",
            "n",
            "correct",
            "wrong",
            "declined",
            "coverage",
            "wrong with no threshold",
        )
        say_table(heading, rows, right=range(2, 8))
        say()
        if outcome.overlap:
            say(
                f"Left out of the judged figures: {plural(outcome.overlap, 'case')} whose input is also in {tuning}."
            )
        if outcome.unseen:
            say(f"On {' and '.join(outcome.reported_on)}: {outcome.bound.sentence}")
        say(f"The figures of {tuning} flatter the threshold, since it was chosen there.")
    if not outcome.max_risk:
        say(_odds(outcome))
    for row in outcome.culprits[:MOST_CASES]:
        say(f"{row.outcome}  {row.split}/{row.id}  {brief(row.input)}")
        note = outcome.run.sidecar.notes.get(row.split, {}).get(row.id)
        say(
            note or f"{gold_and_answer(row)}, confidence {brief(row.confidence)}",
            indent=2,
        )
    for line in (*more_lines(len(outcome.culprits), MOST_CASES), *outcome.run.sidecar.remarks):
        say(line)
    warn(*outcome.run.sidecar.warnings)


def _odds(outcome: Calibration) -> str:
    pointer = "For a threshold with a guarantee, pass --max-risk R."
    if outcome.threshold is None:
        return pointer
    return (
        "This threshold sits just above one sample's surest wrong answer. With splits of these sizes, such a "
        f"threshold holds about {outcome.odds:.0%} of the time, however good a fallible model is. {pointer}"
    )


def _cells(outcome: Calibration, split: str, role: str, counts: Counts) -> list[str]:
    assert outcome.run.report
    numbers = [f"{number:,}" for number in (counts.n, counts.correct, counts.wrong, counts.declined)]
    coverage = "-" if counts.coverage is None else percent(counts.coverage)
    return [split, role, *numbers, coverage, f"{outcome.run.report.by_split[split].wrong:,}"]


def _say_next_step(lane: Lane, outcome: Calibration, settings: dict[str, float], *, written: bool) -> None:
    if not settings:
        if written:
            say(f"{display_path(lane.file)} was left as it was.")
        return
    say()
    where = f"under [contract] in {display_path(lane.file)}:"
    say(f"Written {where}" if written else f"To adopt it, run this again with --write, or put {where}")
    for key, value in settings.items():
        say(f"{key} = {value!r}", indent=2)
    if wrong := outcome.remaining_wrong:
        say(
            f"The threshold lets {plural(wrong, 'wrong answer')} through, and a run fails on each. To keep them "
            f"in view as known: `sealane pin {lane.name} --baseline --reason TEXT`."
        )
    for problem in problems_with(outcome, settings):
        say(f"With it the lane still fails, until its min_coverage is lowered: {problem.reason}.")
