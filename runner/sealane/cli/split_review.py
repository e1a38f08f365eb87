"""`sealane split check` and `split stats`."""

import dataclasses
from collections import Counter
from itertools import islice

import click

from sealane.authoring.balance import KINDS, Balance, Standing, measure
from sealane.authoring.checking import EXIT_CODES, Checked, Finding, check_lane
from sealane.cli import options, split_options
from sealane.cli.progress import ProgressLine
from sealane.cli.terminal import say, say_json, say_table
from sealane.data.lane import Lane, load_lane
from sealane.data.workspace import Workspace
from sealane.engine.options import Options
from sealane.errors import FAILED, PASSED, InputError
from sealane.stats import percent
from sealane.text import plural

_SHOWN = 12
_selection = split_options.together(
    options.lanes,
    click.option("--lane", "named", multiple=True, metavar="L", help="Default: every lane."),
    click.option("--split", "splits", multiple=True, metavar="S", help="Only this split. May be repeated."),
)


def _lanes(names: tuple[str, ...], splits: tuple[str, ...]) -> tuple[list[Lane], dict[str, InputError]]:
    """The lanes that can be read, and why each of the others cannot."""
    workspace, lanes, broken = Workspace.find(), [], {}
    for name in workspace.select(names):
        try:
            lanes.append(load_lane(workspace, name))
        except InputError as error:
            broken[name] = error
    with_split = [lane for lane in lanes if set(splits) & set(lane.spec.splits)]
    return lanes if names else with_split or lanes, broken


@click.command()
@_selection
@click.option("--strict", is_flag=True, help="Fail on near duplicates and hints too.")
@click.option("--all", "show_all", is_flag=True, help=f"List every near duplicate, not the first {_SHOWN}.")
@options.jobs
@options.as_json
def check(
    names: tuple[str, ...],
    named: tuple[str, ...],
    splits: tuple[str, ...],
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
    readable, broken = _lanes(names + named, splits)
    results = {name: Checked(0, [Finding("bad input", str(error))]) for name, error in broken.items()}
    for name, checked in () if as_json else results.items():
        _say_findings(name, checked, show_all)
    for lane in readable:
        with ProgressLine(lane.name) as progress:
            results[lane.name] = check_lane(lane, splits, Options(jobs=jobs, progress=progress))
        if not as_json:
            _say_findings(lane.name, results[lane.name], show_all)
            if lane.sealed_splits:
                say(
                    f"Sealed splits were not compared. `sealane holdout scan {lane.name}` does that.",
                    indent=2,
                )
    kinds = {finding.kind for checked in results.values() for finding in checked.findings}
    code = next((code or FAILED * strict for kind, code in EXIT_CODES.items() if kind in kinds), PASSED)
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
def stats(
    names: tuple[str, ...], named: tuple[str, ...], splits: tuple[str, ...], target: float, as_json: bool
) -> None:
    """Show the balance of gold and tags, and how many more cases a bound on the wrong rate needs.

    \b
    Example:
      sealane split stats --lane refunds --target 0.5%
    """
    readable, broken = _lanes(names + named, splits)
    if broken:
        raise InputError("\n".join(map(str, broken.values())))
    balances = {lane.name: measure(lane, splits, target, Options()) for lane in readable}
    if as_json:
        lanes = [{"lane": name, **dataclasses.asdict(balance)} for name, balance in balances.items()]
        say_json({"target": target, "lanes": lanes})
        return
    for position, (name, balance) in enumerate(balances.items()):
        say("\n" * bool(position) + name, bold=True)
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
    _say_standing("If every different answerable input is answered", balance.at_best)
    if balance.latest_run:
        _say_standing("In the latest run", balance.latest_run)


def _cell(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 50 else f"{line[:47]}..."


def _say_standing(when: str, standing: Standing) -> None:
    counts = f"{standing.committed:,} committed, {standing.wrong:,} wrong, bound {percent(standing.bound)}"
    say(f"{when}: {counts}. " + (f"It needs {standing.more:,} more." if standing.more else "That is enough."))
