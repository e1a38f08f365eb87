"""`sealane report`."""

from pathlib import Path

import click

from sealane.cli import options
from sealane.cli.terminal import say, say_table
from sealane.data.workspace import Workspace
from sealane.errors import InputError
from sealane.files import shown
from sealane.render.formats import ENDINGS, render_files, whole_markdown
from sealane.render.output import file_name, output_folder, write_files
from sealane.render.review import Review, review_lanes


@click.command()
@options.lanes
@click.option("--format", "kind", type=click.Choice(list(ENDINGS)), default="html", help="Default: html.")
@click.option(
    "--out",
    metavar="DIR",
    help="The folder to write to. Default: reports/html. With --format md, - is standard output.",
)
def report(names: tuple[str, ...], kind: str, out: str | None) -> None:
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
    reviews = review_lanes(workspace, names)
    if out == "-":
        click.echo(whole_markdown(reviews).encode())
        return
    folder, ending = output_folder(workspace, out), ENDINGS[kind]
    files = render_files(reviews, kind)
    # After a report of every lane, a page of a lane that is gone would be the only thing out of date.
    write_files(folder, files, sweep=None if names else f".{ending}", git_ignored=out is None)
    _say_written(reviews, folder, ending)
    if kind in ("html", "md"):
        say(f"\nStart at {shown(folder / next(iter(files)))}")


def _say_written(reviews: list[Review], folder: Path, ending: str) -> None:
    rows = [
        (review.name, review.verdict.lower(), review.source, shown(folder / file_name(review.name, ending)))
        for review in reviews
    ]
    say_table(("lane", "verdict", "from", "file"), rows)
    for review in reviews:
        for finding in review.blockers:
            say(f"{review.name}: {finding.text}")
