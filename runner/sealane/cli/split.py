"""`sealane split`. Its commands are in the modules named split_*."""

import click

from sealane.cli.split_cases import add, generate, quarantine
from sealane.cli.split_import import curriculum, import_table
from sealane.cli.split_review import check, stats


@click.group(commands=[import_table, add, check, generate, stats, quarantine, curriculum])
def split() -> None:
    """Import, add, check and generate a lane's cases.

    \b
    Example:
      sealane split import cases.xlsx --lane refunds --split dev
      sealane split check --lane refunds
    """
