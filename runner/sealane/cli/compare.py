"""`sealane compare`."""

import json
from pathlib import Path

import click

from sealane.base.files import display_path
from sealane.cli import options
from sealane.cli.options import Names
from sealane.cli.output import ProgressLine, say, say_table
from sealane.gate.comparison import Comparison, compare_candidates
from sealane.model.runs import RunOptions
from sealane.render import case_text
from sealane.render import comparison as view
from sealane.render.output import write_files
from sealane.render.terminal import MOST_CASES

_FORMS = {
    "json": lambda comparison: json.dumps(comparison.as_json()).encode() + b"\n",
    "md": lambda comparison: view.as_markdown(comparison).encode(),
    "html": view.as_page,
}


@click.command()
@click.argument("names", metavar="A B [C]...", nargs=-1, required=True)
@click.option("--format", "kind", type=click.Choice(list(_FORMS)), help="Default: text, or --out's ending.")
@click.option("--out", type=click.Path(allow_dash=True, path_type=Path), help="Write to this file.")
@options.jobs
@options.as_json
def compare(names: Names, kind: str | None, out: Path | None, jobs: int | None, as_json: bool) -> None:
    """Compare lanes, or files from `run --out`, case by case.

    A lane is run only if its latest run is missing or out of date. It exits 0 whichever candidate is better.

    \b
    Examples:
      sealane run faq --set decider.openai.model=large --out large.run
      sealane compare faq large.run
      sealane compare faq large.run --out comparison.html
    """
    out = None if str(out) == "-" else out
    if as_json and kind not in (None, "json"):
        raise click.UsageError("Pass --json or --format, not both.")
    kind = "json" if as_json else kind or (out.suffix[1:].lower() if out else None)
    if out and kind not in _FORMS:
        raise click.UsageError("End --out with .html, .md or .json, or pass --format.")
    with ProgressLine() as progress:
        comparison = compare_candidates(names, RunOptions(jobs=jobs, progress=progress))
    if kind is None:
        _say_comparison(comparison)
    elif out is None:
        click.echo(_FORMS[kind](comparison), nl=False)
    else:
        out = out / f"comparison.{kind}" if out.is_dir() else out
        write_files(out.parent, {out.name: _FORMS[kind](comparison)})
        say(f"Wrote {display_path(out)}", err=as_json)


def _say_comparison(comparison: Comparison) -> None:
    for table in (view.candidate_table(comparison), view.pair_table(comparison)):
        say_table(table.heading, table.rows, right=table.numbers)
        say()
    for note in view.notes(comparison):
        say(note)
    table = view.difference_table(comparison, MOST_CASES)
    say(f"\n{table.title}", bold=True)
    width = max(map(len, table.heading[1:])) + 1
    for row in table.rows:
        lines = [case_text.cut(cell, 200).replace("\n", "\\n") for cell in row]
        say(lines[0], indent=2)
        for name, line in zip(table.heading[1:], lines[1:], strict=True):
            say(f"{name + ':':<{width}} {line}", indent=4)
    for line in view.left_out(comparison, MOST_CASES):
        say(line, indent=2)
