"""Arguments and options that several commands share."""

import click

lanes = click.argument("names", metavar="[LANE]...", nargs=-1)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on standard output.")
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    help="Worker processes. Default: as many as help, up to the cores.",
)
live = click.option(
    "--live", is_flag=True, help="Ask a remote decider again, in place of its recorded replies."
)
