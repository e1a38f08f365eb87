"""`sealane pin`, `verify` and `diff`."""

import dataclasses
from collections.abc import Iterator
from itertools import chain

import click

from sealane.cli import options
from sealane.cli.progress import ProgressLine
from sealane.cli.results import Result, conclude, for_each_lane
from sealane.cli.terminal import say
from sealane.data.diff import diff_reports
from sealane.data.lane import load_lane
from sealane.data.registry import pinned_report, read_pins
from sealane.data.runs import load_latest
from sealane.data.workspace import Workspace
from sealane.engine.options import Options
from sealane.errors import FAILED, PASSED, InputError, UnsoundError
from sealane.files import shown
from sealane.pins.pin import Pinning, pin_lane
from sealane.pins.verify import Verification, has_sealed_splits, lanes_to_verify, note_no_holdout
from sealane.pins.verify import verify as verify_lane
from sealane.render.plain import diff_lines
from sealane.text import plural, printable


@click.command()
@options.lanes
@click.option("--reason", required=True, metavar="TEXT", help="Why the pin is set or moves. It is recorded.")
@options.live
@options.jobs
def pin(names: tuple[str, ...], reason: str, live: bool, jobs: int | None) -> int:
    """Pin each lane that passes twice, byte for byte, under different hash seeds and case orders.

    \b
    Example:
      sealane pin refunds --reason "covers gift cards"
    """
    if not reason.strip():
        raise InputError("--reason is empty. Say why the pin is set or moves.")
    workspace = Workspace.find()
    lanes = {name: load_lane(workspace, name) for name in workspace.select(names)}

    def pin_one(name: str) -> Result:
        with ProgressLine(name) as progress:
            chosen = Options(jobs=jobs, recording="live" if live else "reuse", progress=progress)
            return _pin_result(workspace, pin_lane(lanes[name], printable(reason.strip()), chosen))

    return conclude(for_each_lane(list(lanes), pin_one), "pin")


def _pin_result(workspace: Workspace, pinning: Pinning) -> Result:
    result = Result.of(pinning.run)
    if pinning.flaky is not None:
        why = f"flaky: {plural(len(pinning.flaky.cases), 'case')} changed under another hash seed and case order"
        details = diff_lines(pinning.flaky, most=100)
        return dataclasses.replace(result, status="failed", label="refused", reasons=[why], details=details)
    if result.status != "passed":
        return dataclasses.replace(result, label="refused")
    sha256 = pinning.run.sidecar.sha256
    move = {None: "new", sha256: "unchanged"}.get(pinning.previous) or f"was {pinning.previous:.12}"
    stored = f"Pinned {sha256} ({move}). Commit {shown(workspace.registry)} and {shown(workspace.reports)}/."
    return dataclasses.replace(result, details=chain(result.details, [stored]))


@click.command()
@options.lanes
@click.option("--release", is_flag=True, help="Fail unless there are sealed splits, and each is attested.")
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
    names: tuple[str, ...],
    release: bool,
    signers: tuple[str, ...],
    live: bool,
    jobs: int | None,
    as_json: bool,
) -> int:
    """Run each lane again, and fail unless it passes and gives its pinned report.

    Sealed splits are not run. Their receipts are checked, which needs no key.

    \b
    Examples:
      sealane verify
      sealane verify refunds --release
    """
    workspace = Workspace.find()
    selected = lanes_to_verify(workspace, names)
    # A release of a whole workspace may include lanes with no holdout, provided that some lane has one.
    needs_holdout = release and (bool(names) or not has_sealed_splits(workspace))

    def verify_one(name: str) -> Result:
        with ProgressLine(name) as progress:
            chosen = Options(jobs=jobs, recording="live" if live else "replay", progress=progress)
            outcome = verify_lane(workspace, name, chosen, release=release, signers=signers)
        return _verify_result(note_no_holdout(outcome, fail=needs_holdout) if release else outcome)

    return conclude(for_each_lane(selected, verify_one), "pin", as_json=as_json)


def _verify_result(outcome: Verification) -> Result:
    ran = Result.of(outcome.run) if outcome.run else None
    changes = (
        ["Changes since the pin:", *(f"  {line}" for line in diff_lines(outcome.diff))]
        if outcome.diff
        else []
    )
    details = chain(ran.details if ran else (), changes, _sealed_lines(outcome))
    counts = ran.counts if ran else None
    rows = [
        (
            state.split,
            state.state,
            None if state.state == "stale" else state.totals,
            state.label,
        )
        for state in outcome.sealed
    ]
    return Result(
        outcome.lane, outcome.status, counts, outcome.pin, outcome.reasons, details, outcome.as_json(), rows
    )


def _sealed_lines(outcome: Verification) -> Iterator[str]:
    yield from (f"warning: {warning}." for warning in outcome.warnings)
    for state in outcome.sealed:
        from sealane.holdout.display import state_lines

        yield from state_lines(state)


@click.command()
@click.argument("name", metavar="LANE")
@click.option("--all", "everything", is_flag=True, help="Show every changed case, not just the first 20.")
@click.option("--exit-code", is_flag=True, help="Exit 1 when there are changes.")
def diff(name: str, everything: bool, exit_code: bool) -> int:
    """Show how a lane's latest run differs from its pin. Nothing is run.

    \b
    Example:
      sealane run refunds; sealane diff refunds
    """
    workspace = Workspace.find()
    workspace.select([name])
    pinned, latest = read_pins(workspace).get(name), load_latest(workspace, name)
    if pinned is None:
        raise InputError(f"lane {name} has no pin to compare with. Run `sealane pin {name} --reason TEXT`.")
    if latest is None:
        raise InputError(f"lane {name} has not been run here. Run `sealane run {name}` first.")
    if latest.report is None:
        raise UnsoundError(
            f"the latest run of {name} was unsound, so it has no report: {'; '.join(latest.reasons)}."
        )
    skipped = [split for split, why in latest.sidecar.not_run.items() if why == "not selected"]
    changes = diff_reports(pinned_report(workspace, name, pinned), latest.report, skipped)
    summary = (
        f"differs from the pin in {plural(len(changes.cases), 'case')}" if changes else "matches the pin"
    )
    summary += ", and in its policy or data" if changes.header else ""
    say(f"{name}: the run of {latest.sidecar.started} {summary}", bold=True)
    if skipped:
        say(f"Not run, so not compared: {', '.join(skipped)}", indent=2)
    for line in diff_lines(changes, None) if everything else diff_lines(changes):
        say(line, indent=2)
    return FAILED if changes and exit_code else PASSED
