"""`sealane run`, `pin`, `verify` and `diff`."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from sealane.base.errors import PASSED
from sealane.base.files import display_path
from sealane.cli import options
from sealane.cli.options import Names
from sealane.cli.output import ProgressLine, say, say_json, say_table, say_verdict
from sealane.gate.run import run_lanes
from sealane.gate.status import LaneStatus
from sealane.model.problems import EXIT_CODES, Kind, worst
from sealane.model.runs import RunOptions
from sealane.model.workspace import Workspace
from sealane.render.terminal import (
    TABLE_HEADING,
    diff_details,
    diff_heading,
    lane_heading,
    lane_json,
    lane_lines,
    table_rows,
    verdict_detail,
    weakening_lines,
)


@click.command()
@options.lanes
@click.option("--split", "splits", multiple=True, metavar="S", help="Run only this split. May be repeated.")
@click.option(
    "--sealed", is_flag=True, help="Run the sealed splits too. It needs the key, and may cost a look."
)
@click.option("--baseline", is_flag=True, help="With --sealed: take the count of sealed failures as known.")
@click.option("--resume", is_flag=True, help="Go on from where an interrupted run stopped.")
@click.option(
    "--repeat", type=click.IntRange(1, 1000), default=1, help="Ask each case N times. The worst counts."
)
@click.option("--scheduler", metavar="ADDRESS", help="Spread the decider's work over this Dask cluster.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Try this change to lane.toml. The pin and the latest run are left alone.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the run to this file, for `sealane compare`, and not as the latest run.",
)
@options.live
@options.jobs
@options.as_json
def run(
    names: Names,
    splits: Names,
    sealed: bool,
    baseline: bool,
    resume: bool,
    repeat: int,
    scheduler: str | None,
    settings: Names,
    out: Path | None,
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
    with ProgressLine() as progress:
        chosen = RunOptions(
            splits=splits,
            jobs=jobs,
            scheduler=scheduler,
            repeat=repeat,
            replies="live" if live else "reuse",
            journal=True,
            resume=resume,
            baseline=baseline,
            progress=progress,
        )
        try:
            if settings or out:
                from sealane.gate.variant import run_variant

                statuses = [run_variant(Workspace.find(), names, chosen, settings, out, sealed=sealed)]
            else:
                statuses = run_lanes(Workspace.find(), names, chosen, sealed=sealed)
        except KeyboardInterrupt:
            if not (sealed or settings or out):
                say(f"\nTo go on from here: {_resume_command(names, chosen)}", err=True)
            raise
    return _conclude(statuses, "sha256", _digest, as_json=as_json)


def _resume_command(names: Names, chosen: RunOptions) -> str:
    words = ["sealane", "run", *names, "--resume"]
    for split in chosen.splits:
        words += ["--split", split]
    repeat = chosen.repeat if chosen.repeat > 1 else None
    for flag, value in (("--repeat", repeat), ("--jobs", chosen.jobs), ("--scheduler", chosen.scheduler)):
        words += [flag, str(value)] if value else []
    return shlex.join([*words, "--live"] if chosen.replies == "live" else words)


@click.command()
@options.lanes
@click.option("--reason", required=True, metavar="TEXT", help="Why the pin is set or moves. It is recorded.")
@click.option(
    "--baseline", is_flag=True, help="Take today's wrong and errored cases as known, and pin anyway."
)
@options.live
@options.jobs
def pin(names: Names, reason: str, baseline: bool, live: bool, jobs: int | None) -> int:
    """Pin each lane that passes twice, byte for byte, under different hash seeds and case orders.

    \b
    Examples:
      sealane pin refunds --reason "covers gift cards"
      sealane pin intents --baseline --reason "32 known mistakes"
    """
    from sealane.gate.pin import pin_lanes

    with ProgressLine() as progress:
        chosen = RunOptions(
            jobs=jobs, baseline=baseline, replies="live" if live else "reuse", progress=progress
        )
        statuses = pin_lanes(Workspace.find(), names, reason, chosen)
    return _conclude(statuses, "pin", lambda status: _digest(status) if status.ok else "refused", _pinned)


def _pinned(status: LaneStatus) -> Iterable[str]:
    if status.has(Kind.WRONG_ANSWERS) or status.has(Kind.ERRORS):
        yield "To start from these failures and keep out new ones, pin it with --baseline."
    if status.ok and status.run:
        sha256, old, workspace = status.run.digest, status.pin, status.workspace
        move = "new" if old is None else "unchanged" if old.sha256 == sha256 else f"was {old.sha256[:12]}"
        files = f"{display_path(workspace.registry)} and {display_path(workspace.reports)}/"
        yield f"Pinned {sha256} ({move}). Commit {files}."


@click.command()
@options.lanes
@click.option("--release", is_flag=True, help="Fail unless there are sealed splits, and each is attested.")
@click.option(
    "--allow-baseline", is_flag=True, help="With --release: accept the failures that a baseline lists."
)
@click.option("--base", metavar="REF", help="Also fail if the gate is weaker than at this git revision.")
@click.option(
    "--approve", metavar="DIGEST", help="Accept the weakenings that --base listed with this digest."
)
@click.option(
    "--signers",
    multiple=True,
    metavar="FILE|KEY",
    help="Trust these signers in place of the checkout's. Default: SEALANE_SIGNERS.",
)
@options.live
@options.jobs
@options.as_json
def verify(
    names: Names,
    live: bool,
    jobs: int | None,
    as_json: bool,
    **checks: Any,
) -> int:
    """Run each lane again, and fail unless it passes and gives its pinned report.

    Sealed splits are not run. Their receipts are checked, which needs no key.

    \b
    Examples:
      sealane verify
      sealane verify --base origin/main
      sealane verify refunds --release
    """
    from sealane.gate.verify import verify_lanes

    with ProgressLine() as progress:
        chosen = RunOptions(jobs=jobs, replies="live" if live else "replay", progress=progress)
        statuses = verify_lanes(Workspace.find(), names, chosen, **checks)
    return _conclude(statuses, "pin", lambda status: status.pin_state, as_json=as_json)


@click.command()
@click.argument("name", metavar="LANE")
@click.option("--all", "everything", is_flag=True, help="Show every changed case, not just the first 20.")
@click.option("--exit-code", is_flag=True, help="Exit 1 unless a current run matches the pin.")
def diff(name: str, everything: bool, exit_code: bool) -> int:
    """Show how a lane's latest run differs from its pin. Nothing is run.

    \b
    Example:
      sealane run refunds; sealane diff refunds
    """
    from sealane.gate.verify import diff_status

    status = diff_status(Workspace.find(), name)
    say(diff_heading(status), bold=True)
    for line in diff_details(status, everything=everything):
        say(line, indent=2)
    return EXIT_CODES[status.status] if exit_code else PASSED


def _digest(status: LaneStatus) -> str:
    return ((status.run and status.run.digest) or "-")[:12]


def _conclude(
    statuses: Sequence[LaneStatus],
    last_column: str,
    last_cell: Callable[[LaneStatus], str],
    last_lines: Callable[[LaneStatus], Iterable[str]] = lambda _: (),
    *,
    as_json: bool = False,
) -> int:
    """Print the verdict, a row for each lane, then each lane's details. Gives the exit code."""
    for status in statuses:
        if status.error and len(statuses) == 1 and not status.looks:
            raise status.error
        if status.error:
            say(f"error: lane {status.name}: {status.error}", err=True)
    verdict = worst(status.status for status in statuses)
    if as_json:
        review = statuses[0].review
        approval = {"approval": review.approval} if review else {}
        say_json({"passed": verdict == "passed", "lanes": list(map(lane_json, statuses))} | approval)
        return EXIT_CODES[verdict]
    say_verdict(verdict, verdict_detail(statuses))
    for line in weakening_lines(statuses):
        say(line)
    say()
    rows = [row for status in statuses for row in table_rows(status, last_cell(status))]
    say_table((*TABLE_HEADING, last_column), rows, right=range(2, len(TABLE_HEADING)))
    for status in sorted(statuses, key=lambda status: -EXIT_CODES[status.status]):
        say()
        say(lane_heading(status), bold=True)
        for line in (*lane_lines(status), *last_lines(status)):
            say(line, indent=2)
    return EXIT_CODES[verdict]
