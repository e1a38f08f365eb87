"""`sealane calibrate`."""

import click
import msgspec

from sealane.calibration.adopt import adopt, settings_to_adopt
from sealane.calibration.calibrate import Calibration
from sealane.calibration.calibrate import calibrate as calibrate_lane
from sealane.cli import options
from sealane.cli.progress import ProgressLine
from sealane.cli.terminal import say, say_json, say_table, say_verdict
from sealane.data.lane import Lane, load_lane
from sealane.data.report import Counts
from sealane.data.verdict import bound_sentence, failure_reasons
from sealane.data.workspace import Workspace
from sealane.engine.options import Options
from sealane.errors import FAILED, PASSED
from sealane.files import shown
from sealane.render.plain import MOST_CASES, answer_text, gold_text
from sealane.stats import percent
from sealane.text import brief, plural


@click.command()
@click.argument("name", metavar="LANE")
@click.option("--split", metavar="S", help="Choose the threshold on this split. Default: dev, or the like.")
@click.option(
    "--report-on", multiple=True, metavar="S", help="Judge it on this split. Default: every other open split."
)
@click.option("--write", is_flag=True, help="If it holds, set min_confidence in lane.toml.")
@options.live
@options.jobs
@options.as_json
def calibrate(
    name: str,
    split: str | None,
    report_on: tuple[str, ...],
    write: bool,
    live: bool,
    jobs: int | None,
    as_json: bool,
) -> int:
    """Find the confidence threshold that gives wrong = 0 on one split, and judge it on another.

    \b
    Examples:
      sealane calibrate refunds
      sealane calibrate refunds --split dev --report-on test --write
    """
    lane = load_lane(Workspace.find(), name)
    with ProgressLine(name) as progress:
        chosen = Options(jobs=jobs, recording="live" if live else "reuse", progress=progress)
        outcome = calibrate_lane(lane, split, report_on, chosen)
    settings = {} if outcome.reasons else settings_to_adopt(lane, outcome)
    if write and settings:
        adopt(lane, settings)
    if as_json:
        say_json(outcome.as_json() | {"written": settings if write else {}})
    else:
        _say_findings(outcome)
        _say_next_step(lane, outcome, settings, written=write)
    return FAILED if outcome.reasons else PASSED


def _say_findings(outcome: Calibration) -> None:
    held = f"the threshold {outcome.threshold} gives wrong = 0 on {' and '.join(outcome.reported_on)} too"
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
        say(f"On {' and '.join(outcome.reported_on)}: {bound_sentence(outcome.held_out)}")
        say(f"The figures of {tuning} flatter the threshold, since it was chosen there.")
    for row in outcome.culprits[:MOST_CASES]:
        say(f"{row.outcome}  {row.split}/{row.id}  {brief(row.input)}")
        note = outcome.run.sidecar.notes.get(row.split, {}).get(row.id)
        say(
            note or f"gold {gold_text(row)}, answer {answer_text(row)}, confidence {brief(row.confidence)}",
            indent=2,
        )
    if len(outcome.culprits) > MOST_CASES:
        say(f"... and {len(outcome.culprits) - MOST_CASES:,} more.")
    for remark in outcome.run.sidecar.remarks:
        say(remark)


def _cells(outcome: Calibration, split: str, role: str, counts: Counts) -> list[str]:
    assert outcome.run.report
    numbers = [f"{number:,}" for number in (counts.n, counts.correct, counts.wrong, counts.declined)]
    coverage = "-" if counts.coverage is None else percent(counts.coverage)
    return [split, role, *numbers, coverage, f"{outcome.run.report.by_split[split].wrong:,}"]


def _say_next_step(lane: Lane, outcome: Calibration, settings: dict[str, float], *, written: bool) -> None:
    if not settings:
        if written:
            say(f"{shown(lane.file)} was left as it was.")
        return
    say()
    where = f"under [contract] in {shown(lane.file)}:"
    say(f"Written {where}" if written else f"To adopt it, run this again with --write, or put {where}")
    for key, value in settings.items():
        say(f"{key} = {value!r}", indent=2)
    assert outcome.run.report
    header = outcome.run.report.header
    policy = header.policy | {"contract": header.policy.get("contract", {}) | settings}
    for reason in failure_reasons(msgspec.structs.replace(header, policy=policy), outcome.whole):
        say(f"With it the lane still fails, until its min_coverage is lowered: {reason}.")
