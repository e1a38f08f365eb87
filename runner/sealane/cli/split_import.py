"""`sealane split import` and `split curriculum`."""

from pathlib import Path
from typing import Any

import click

from sealane.base.files import display_path
from sealane.base.text import abridged, brief, plural
from sealane.cli import options
from sealane.cli.options import chosen_lane, mode_of, say_all, take_layout
from sealane.cli.output import ProgressLine, say
from sealane.model.lane import Lane
from sealane.model.runs import RunOptions
from sealane.splits.curriculum import RATIFIED, TripleOptions, import_subject, subject_path
from sealane.splits.destination import Draft
from sealane.splits.importing import import_sealed, import_split
from sealane.splits.labelling import Queue
from sealane.splits.rows import ImportOptions
from sealane.splits.sources import Source

_PREVIEW = 3


@click.command("import")
@click.argument(
    "files", metavar="FILE_OR_FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@options.lane
@click.option("--split", required=True, metavar="S", help="The split. A new one is declared in lane.toml.")
@click.option("--input", multiple=True, metavar="COL", help="The input. Several make an object.")
@click.option("--gold", metavar="COL", help="The gold. COL may be a nested field, such as answers.0.")
@click.option("--id", metavar="COL", help="The id. Default: the column id, or else a digest of the input.")
@click.option("--tags", metavar="COL", help="The tags. Default: the column tags.")
@click.option("--gold-regex", metavar="REGEX", help="Take the gold from this expression's last match.")
@click.option(
    "--parse", multiple=True, metavar="COL", help="Read input, gold or a column as JSON, not as text."
)
@click.option("--decimal-comma/--no-decimal-comma", default=None, help="Whether 3,5 becomes 3.5.")
@click.option(
    "--empty-gold", type=click.Choice(["decline", "skip", "keep"]), help="Default: the oracle labels the row."
)
@click.option("--empty-input", type=click.Choice(["keep", "skip"]), help="Default: such a row is an error.")
@click.option(
    "--drop-duplicates",
    "unique",
    is_flag=True,
    help="Keep the first row of each input. With --seal, also leave out those that an open split has.",
)
@options.layout
@options.writing
@options.like
@click.option("--seal", is_flag=True, help="Seal the cases as a holdout, and write no plaintext.")
@click.option(
    "--queue", is_flag=True, help="Queue the inputs for `split label`, and take no gold from the file."
)
@click.option("--check/--no-check", default=True, help="Whether the oracle checks the gold now.")
@options.jobs
def import_table(
    files: tuple[Path, ...],
    lane_name: str | None,
    split: str,
    like: str | None,
    seal: bool,
    check: bool,
    **flags: Any,
) -> None:
    """Import CSV, TSV, xlsx, JSON, JSON Lines, YAML or Parquet as a split.

    It finds the usual columns, keeps values as they are written, and imports every row or none.
    With several files, a folder or a glob, each case is tagged with its file's name.

    \b
    Examples:
      sealane split import cases.xlsx --lane refunds --split dev
      sealane split import log.jsonl --lane sums --split dev --gold steps --gold-regex 'A: (.+)'
      sealane split import suite/ --split dev --records '*.tests' --input schema --input data --gold valid
    """
    mode, dry_run = mode_of(flags.pop("append"), flags.pop("replace")), flags.pop("dry_run")
    jobs, layout, lane = flags.pop("jobs"), take_layout(flags), chosen_lane(lane_name)
    source = Source(files, layout, ImportOptions(**flags))
    if source.options.queue:
        if seal or like or flags["gold"] or flags["gold_regex"] or flags["empty_gold"]:
            raise click.UsageError(
                "A queue has no gold and is no split: no --gold, --empty-gold, --like or --seal."
            )
        _queue(Queue(lane, split), source, mode == "replace", dry_run)
    elif seal:
        if mode != "create" or not check:
            raise click.UsageError(
                "A sealed split is checked and written once: no --append, --replace or --no-check."
            )
        _seal(lane, split, source, like, dry_run)
    else:
        with ProgressLine() as progress:
            chosen = RunOptions(jobs=jobs, progress=progress)
            imported, destination = import_split(
                lane, split, source, chosen, mode=mode, like=like, check=check, dry_run=dry_run
            )
        say_all(imported.notes, imported.warnings)
        if dry_run:
            _preview(imported.drafts, destination.path)
            return
        is_declared = destination.lane_file and imported.drafts
        declared = f", and declared the split in {display_path(lane.file)}" if is_declared else ""
        say(
            f"Imported {plural(len(imported.drafts), 'case')} into {display_path(destination.path)}{declared}."
        )
        say(f"Next: sealane split check --lane {lane.name}")


def _queue(queue: Queue, source: Source, replace_all: bool, dry_run: bool) -> None:
    imported = queue.add(source, replace_all=replace_all, dry_run=dry_run)
    say_all(imported.notes, imported.warnings)
    if dry_run:
        _preview(imported.drafts, queue.path)
    else:
        say(
            f"Queued {plural(len(imported.drafts), 'input')} in {display_path(queue.path)}. No run scores them yet."
        )
        say(f"Next: sealane split label --lane {queue.lane.name} --split {queue.split}")


def _seal(lane: Lane, split: str, source: Source, like: str | None, dry_run: bool) -> None:
    imported, sealing = import_sealed(lane, split, source, like=like, dry_run=dry_run)
    count, paths = plural(sealing.cases if sealing else len(imported.drafts), "case"), imported.rows.paths
    say_all(imported.notes, imported.warnings)
    if sealing:
        names = abridged(list(map(display_path, paths)), 3)
        say(
            f"Sealed {count} in {display_path(sealing.path)}. "
            f"No plaintext was written, and {names} {'is as it was' if len(paths) == 1 else 'are as they were'}."
        )
    else:
        say(f"Would run the guards on {count}, and seal them as split {split}. Nothing was written.")


def _preview(drafts: list[Draft], path: Path) -> None:
    say(f"Would import {plural(len(drafts), 'case')} into {display_path(path)}. Nothing was written.")
    for draft in drafts[:_PREVIEW]:
        line = draft.data.decode().rstrip()
        say(line if len(line) <= 400 else f"{line[:250]} ... {line[-140:]}", indent=2)


@click.command()
@options.file
@click.option("--subject", required=True, metavar="NAME", help="The subject, which names its file.")
@click.option(
    "--lane",
    "lane_name",
    default="curriculum_serve",
    show_default=True,
    metavar="L",
    help="The lane that serves it.",
)
@click.option("--ratify", is_flag=True, help="Mark as reviewed each row that has no status of its own.")
@click.option(
    "--negated", is_flag=True, help="The triples are false, unless a column `negated` says otherwise."
)
@click.option("--head", metavar="COL", help="The left term. Default: subject, head, source or from.")
@click.option("--relation", metavar="COL", help="Default: connective, relation, predicate or verb.")
@click.option("--tail", metavar="COL", help="The right term. Default: object, tail, target or to.")
@options.layout
@options.writing
def curriculum(file: Path, subject: str, lane_name: str, dry_run: bool, **flags: Any) -> None:
    """Import a table of triples as a curriculum's subject.

    Three columns need no header. Rows are drafts, which nothing is answered from, unless they are ratified.

    \b
    Example:
      sealane split curriculum tides.tsv --subject geography --ratify
    """
    choices = TripleOptions(
        (flags["head"], flags["relation"], flags["tail"]), flags["ratify"], flags["negated"]
    )
    mode, path = mode_of(flags["append"], flags["replace"]), subject_path(chosen_lane(lane_name), subject)
    taught = import_subject(file, take_layout(flags), choices, path, mode, dry_run=dry_run)
    total, ratified = taught.statuses.total(), taught.statuses[RATIFIED]
    outcome = f"{'Would import' if dry_run else 'Imported'} {plural(total, 'row')} into {display_path(path)}"
    warnings = []
    if others := [
        f"{count:,} {brief(status, 40)}" for status, count in taught.statuses.items() if status != RATIFIED
    ]:
        warnings.append(
            f"Nothing is answered from the rows that are not ratified: {', '.join(others[:10])}. "
            f'Only a review_status of exactly "{RATIFIED}" counts. '
            "Importing with --ratify gives it to each row that has no status of its own."
        )
    say_all([*taught.notes, f"{outcome}: {ratified:,} ratified, {total - ratified:,} not."], warnings)
    say("Nothing was written." if dry_run else f"Next: sealane run {lane_name}, then pin it again.")
