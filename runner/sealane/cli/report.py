"""`sealane report`."""

from pathlib import Path

import click

from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.cli import options
from sealane.cli.options import Names
from sealane.cli.output import say, say_table
from sealane.gate.status import LaneStatus
from sealane.gate.verify import stored_statuses
from sealane.model.report_folder import file_name
from sealane.model.workspace import Workspace
from sealane.render import markdown, readiness, summary
from sealane.render.formats import ENDINGS, render_files
from sealane.render.output import output_folder, write_files


@click.command()
@options.lanes
@click.option("--format", "kind", type=click.Choice(list(ENDINGS)), default="html", help="Default: html.")
@click.option(
    "--out",
    metavar="DIR",
    help="The folder to write to. Default: reports/html. With --format md, - is standard output.",
)
def report(names: Names, kind: str, out: str | None) -> None:
    """Render each lane's latest run, or its pin where there is no run. Nothing is run.

    It exits 0 once it has rendered, whatever the verdict. It never overwrites a file that it did not write.

    \b
    Examples:
      sealane report
      sealane report refunds --format junit --out build/results
      sealane report --format md --out - >> "$GITHUB_STEP_SUMMARY"
    """
    if out == "-" and kind != "md":
        raise InputError(f"only Markdown goes to standard output. Use --format md, or a folder for {kind}.")
    workspace = Workspace.find()
    statuses = stored_statuses(workspace, names)
    if out == "-":
        click.echo(markdown.whole(statuses).encode())
        return
    folder, ending = output_folder(workspace, out), ENDINGS[kind]
    files = render_files(statuses, kind)
    # After a report of every lane, a page of a lane that is gone would be the only thing out of date.
    write_files(folder, files, sweep=None if names else f".{ending}", git_ignored=out is None)
    _say_written(statuses, folder, ending)
    if kind in ("html", "md"):
        say(f"\nStart at {display_path(folder / next(iter(files)))}")


def _say_written(statuses: list[LaneStatus], folder: Path, ending: str) -> None:
    rows = [
        (
            status.name,
            summary.verdict(status).lower(),
            *("yes" if ask(status).is_yes else "no" for ask in (readiness.verifies, readiness.releases)),
            summary.source(status),
            display_path(folder / file_name(status.name, ending)),
        )
        for status in statuses
    ]
    say_table(("lane", "verdict", "verifies", "releasable", "from", "file"), rows)
    for status in statuses:
        for finding in summary.blockers(status):
            say(f"{status.name}: {finding.text}")
