"""`sealane split`, with its `check` and `stats`."""

import dataclasses
from collections import Counter
from itertools import islice

import click

from sealane.base.errors import PASSED, InputError
from sealane.base.stats import percent
from sealane.base.text import plural
from sealane.cli import options
from sealane.cli.options import Names
from sealane.cli.output import ProgressLine, say, say_json, say_table
from sealane.cli.split_cases import add, generate, quarantine
from sealane.cli.split_import import curriculum, import_table
from sealane.cli.split_label import label_queue
from sealane.model.lane import load_lanes
from sealane.model.runs import RunOptions
from sealane.model.workspace import Workspace
from sealane.splits.checking import EXIT_CODES, Checked, SplitProblem, check_lane, exit_code
from sealane.splits.stats import KINDS, Balance, BoundProgress, measure

_SHOWN = 12
_selection = options.together(
    options.lanes,
    click.option("--lane", "named", multiple=True, metavar="L", help="Default: every lane."),
    click.option("--split", "splits", multiple=True, metavar="S", help="Only this split. May be repeated."),
)


@click.command()
@_selection
@click.option("--strict", is_flag=True, help="Fail on near duplicates and hints too.")
@click.option("--all", "show_all", is_flag=True, help=f"List every near duplicate, not the first {_SHOWN}.")
@options.jobs
@options.as_json
def check(
    names: Names,
    named: Names,
    splits: Names,
    strict: bool,
    show_all: bool,
    jobs: int | None,
    as_json: bool,
) -> int:
    """List every problem in the open splits at once, with file and line.

    It exits 2 for a bad row, else 3 for a failed guard, else 1 for an input that appears twice.

    \b
    Example:
      sealane split check --lane refunds
    """
    readable, broken = load_lanes(Workspace.find(), names + named, splits)
    results = {name: Checked(0, [SplitProblem("bad input", str(error))]) for name, error in broken.items()}
    for name, checked in () if as_json else results.items():
        _say_findings(name, checked, show_all)
    for lane in readable:
        with ProgressLine() as progress:
            results[lane.name] = check_lane(lane, splits, RunOptions(jobs=jobs, progress=progress))
        if not as_json:
            _say_findings(lane.name, results[lane.name], show_all)
            if lane.sealed_splits:
                say(
                    f"Sealed splits were not compared. `sealane holdout scan {lane.name}` does that.",
                    indent=2,
                )
    code = exit_code(results.values(), strict=strict)
    if as_json:
        lanes = [
            {"lane": name, "cases": cases, "findings": [finding._asdict() for finding in findings]}
            for name, (cases, findings) in results.items()
        ]
        say_json({"passed": code == PASSED, "lanes": lanes})
    return code


def _say_findings(lane: str, checked: Checked, show_all: bool) -> None:
    counts = Counter[str]()
    for kind, message in checked.findings:
        counts[kind] += 1
        if show_all or kind != "near duplicate" or counts[kind] <= _SHOWN:
            say(f"{kind}: {message}", fg="red" if EXIT_CODES[kind] else "yellow")
    if not show_all and counts["near duplicate"] > _SHOWN:
        say(f"... and {counts['near duplicate'] - _SHOWN:,} more near duplicates, which --all lists")
    problems = sum(bool(EXIT_CODES[finding.kind]) for finding in checked.findings)
    warnings = len(checked.findings) - problems
    tally = (plural(checked.cases, "case"), plural(problems, "problem"), plural(warnings, "warning"))
    say(f"{lane}: {', '.join(tally)}", bold=True)


def _share(context: click.Context, parameter: click.Parameter, text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 1e-9 <= share < 1:
        raise click.BadParameter(f"{text!r} is not a share such as 1% or 0.01, from 1e-9 to below 1.")
    return share


@click.command()
@_selection
@click.option(
    "--target", default="1%", callback=_share, show_default=True, metavar="SHARE", help="The bound to reach."
)
@options.as_json
def stats(names: Names, named: Names, splits: Names, target: float, as_json: bool) -> None:
    """Show the balance of gold and tags, and how many more cases a bound on the wrong rate needs.

    \b
    Example:
      sealane split stats --lane refunds --target 0.5%
    """
    readable, broken = load_lanes(Workspace.find(), names + named, splits)
    if broken:
        raise InputError("\n".join(map(str, broken.values())))
    balances = {lane.name: measure(lane, splits, target) for lane in readable}
    if as_json:
        lanes = [{"lane": name, **dataclasses.asdict(balance)} for name, balance in balances.items()]
        say_json({"target": target, "lanes": lanes})
        return
    for position, (name, balance) in enumerate(balances.items()):
        say(f"\n{name}" if position else name, bold=True)
        _say_balance(balance, target)


def _say_balance(balance: Balance, target: float) -> None:
    rows = [
        (split, *(f"{count:,}" for count in (sum(kinds.values()), *kinds.values())))
        for split, kinds in balance.splits.items()
    ]
    say_table(("split", "cases", *KINDS), rows, right=range(1, 2 + len(KINDS)))
    total = sum(sum(kinds.values()) for kinds in balance.splits.values())
    for title, counts in (("gold", balance.gold), ("decline", balance.declines), ("tag", balance.tags)):
        shown = list(islice(counts.items(), _SHOWN))
        if len(counts) > _SHOWN:
            shown.append((plural(len(counts) - _SHOWN, "other"), sum(islice(counts.values(), _SHOWN, None))))
        if shown:
            say()
            lines = [(_cell(key), f"{count:,}", percent(min(1, count / total))) for key, count in shown]
            say_table((title, "cases", "share"), lines, right=range(1, 3))
    needed = plural(balance.at_best.needed, "committed case")
    say(f"\nA 95% bound of {target * 100:g}% on the wrong rate needs {needed} with none wrong.")
    _say_progress("If every different answerable input is answered", balance.at_best)
    if balance.latest_run:
        _say_progress("In the latest run", balance.latest_run)


def _cell(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 50 else f"{line[:47]}..."


def _say_progress(when: str, progress: BoundProgress) -> None:
    counting = f" (counting {progress.quarantined:,} quarantined)" if progress.quarantined else ""
    counts = f"{progress.committed:,} committed, {progress.wrong:,} wrong{counting}, bound {percent(progress.bound)}"
    verdict = f"It needs {progress.more:,} more." if progress.more else "That is enough."
    if progress.is_judged:
        verdict = "It also rests on the judge, whose own errors more cases do not remove."
    say(f"{when}: {counts}. {verdict}")


@click.group(commands=[import_table, add, label_queue, check, generate, stats, quarantine, curriculum])
def split() -> None:
    """Import, add, label, check and generate a lane's cases.

    \b
    Example:
      sealane split import cases.xlsx --lane refunds --split dev
      sealane split check --lane refunds
    """
