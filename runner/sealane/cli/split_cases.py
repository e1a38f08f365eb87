"""`sealane split add`, `split generate` and `split quarantine`."""

import sys
from typing import Any

import click

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.files import clean_text, display_path
from sealane.base.jsonl import MAX_LINE_BYTES
from sealane.base.text import brief, more_lines, plural, printable
from sealane.cli import options
from sealane.cli.options import Names, chosen_lane, mode_of
from sealane.cli.output import ProgressLine, say, say_json, warn
from sealane.engine.context import LaneContext
from sealane.model.cases import Case, case_place
from sealane.model.lane import Lane
from sealane.model.runs import RunOptions
from sealane.model.workspace import check_name
from sealane.render.terminal import gold_and_answer
from sealane.splits.checking import overlap_warnings
from sealane.splits.destination import existing_cases, label
from sealane.splits.editing import add_case, is_assent, propose, set_quarantine, typed_like
from sealane.splits.generating import Generated, GenerateOptions, generate_cases
from sealane.splits.text_values import parse_text

_SHOWN = 10


@click.command()
@options.lane
@click.option("--split", metavar="S", help="The split. Default: the only open one.")
@click.option("--input", "text", metavar="TEXT", help="Without it, the input and the gold are asked for.")
@click.option("--gold", metavar="TEXT", help="Default: what the oracle derives.")
@click.option(
    "--decline", is_flag=False, flag_value="", metavar="[REASON]", help="The case must be declined."
)
@click.option("--id", "identifier", metavar="ID", help="Default: a digest of the input.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="May be repeated.")
@click.option("--field", "fields", multiple=True, metavar="KEY=JSON", help="A further key of the case.")
@click.option("--parse", multiple=True, type=click.Choice(["input", "gold"]), help="Read it as JSON.")
def add(lane_name: str | None, split: str | None, text: str | None, gold: str | None, **flags: Any) -> None:
    """Add one case. The oracle proposes the gold, and refuses one that it disputes.

    \b
    Examples:
      sealane split add --lane starter --split dev --input XIV
      sealane split add --lane starter --split dev --input IC --decline not_a_numeral --tag trap
    """
    lane = chosen_lane(lane_name)
    split = check_name(split, "split") if split is not None else _only_split(lane)
    examples = [case for cases in existing_cases(lane).values() for case in cases]
    row = _further_keys(flags)

    def value(part: str, written: str) -> Any:
        if part not in flags["parse"]:
            return typed_like(written, [getattr(case, part) for case in examples])
        try:
            return parse_text(written)
        except ValueError as error:
            raise InputError(f"{error}, which --parse {part} needs.") from None

    row["input"] = value("input", _required("Input", "--input") if text is None else text)
    with LaneContext(lane, RunOptions(jobs=1)) as context:
        proposal = propose(context, split, row)
        if gold is None and "decline" not in row and (text is None or has_terminal()):
            known = [*(lane.spec.contract.answers or ()), *(case.gold for case in examples)]
            gold = _ask_gold(proposal, known)
        if gold is not None:
            row["gold"] = value("gold", gold)
        case = add_case(context, split, row, proposal)
    source = "which no oracle checks" if proposal is None else "which the oracle derives"
    say(f"Added case {brief(case.id, 80)} to {display_path(lane.split_path(split))}")
    say(f"input {brief(case.input)}\n{label(case)}, {source}", indent=2)
    warn(*overlap_warnings(lane, split, [case]))


def _ask_gold(proposal: Case | None, known: list[Any]) -> str | None:
    if proposal is None:
        return _required("Gold", "--gold")
    offer = f"The oracle derives {label(proposal)}. Press Enter to accept, or type the gold"
    reply = prompt(offer) or ""
    return None if is_assent(reply, [proposal.gold, *known]) else reply


def _only_split(lane: Lane) -> str:
    if len(lane.open_splits) != 1:
        raise InputError(
            f"name the split with --split. Lane {lane.name} has: {', '.join(lane.open_splits) or 'none'}."
        )
    return lane.open_splits[0]


def _further_keys(flags: dict[str, Any]) -> dict[str, Any]:
    row: dict[str, Any] = {} if flags["identifier"] is None else {"id": flags["identifier"]}
    if flags["decline"] is not None:
        row["decline"] = flags["decline"] or True
    if flags["tags"]:
        row["tags"] = list(flags["tags"])
    for field in flags["fields"]:
        key, equals, written = field.partition("=")
        if not equals or key in ("", "id", "input", "gold", "decline", "quarantine", *row):
            raise InputError(
                f'--field takes a further key and its value, such as unit="cm", not {brief(field, 60)}.'
            )
        try:
            row[key] = canonical.loads(written)
        except ValueError as error:
            if written.lstrip().startswith(("[", "{", '"')):
                raise InputError(f"--field {key} is not valid JSON: {error}.") from None
            row[key] = written
    return row


def _required(question: str, flag: str) -> str:
    while (reply := prompt(question)) == "":
        pass
    if reply is None:
        raise InputError(f"there is no terminal to ask on. Pass {flag}. Nothing was added.")
    return reply


def prompt(question: str) -> str | None:
    """One line of standard input, or None where a pipe or a file ends. On a terminal, Ctrl-D raises `click.Abort`."""
    if has_terminal():
        return str(click.prompt(printable(question), default="", show_default=False))
    say(f"{question}:")
    line = sys.stdin.buffer.readline(MAX_LINE_BYTES + 1) if sys.stdin else b""
    if len(line) > MAX_LINE_BYTES:
        raise InputError(
            f"a line of standard input is longer than the limit of {MAX_LINE_BYTES // 2**20} MiB."
        )
    return clean_text(line, "<stdin>").decode().removesuffix("\n") if line else None


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


@click.command()
@options.lane
@click.option("--split", metavar="S", help="The split to write. Default: print the cases.")
@click.option("--count", "-n", type=click.IntRange(1, 10**7), help="Default: 100, or 1,000 to try in a hunt.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--hunt", is_flag=True, help="Keep only the cases that the decider gets wrong, or crashes or hangs on."
)
@click.option(
    "--shrink/--no-shrink",
    default=True,
    help="In a hunt, keep the smallest case of each failure. Default: yes.",
)
@click.option("--fresh", is_flag=True, help="Also drop inputs that the lane's other open splits have.")
@options.writing
@options.like
@options.jobs
def generate(
    lane_name: str | None, split: str | None, count: int | None, jobs: int | None, **flags: Any
) -> None:
    """Run the lane's seeded generator, label with the oracle, and drop duplicates.

    \b
    Examples:
      sealane split generate --lane starter --split random --count 300 --seed 7
      sealane split generate --lane starter --split dev --append --hunt
    """
    lane, mode = chosen_lane(lane_name), mode_of(flags.pop("append"), flags.pop("replace"))
    if split is None and mode != "create":
        raise click.UsageError(f"--{mode} needs --split.")
    choices = GenerateOptions(
        split=split, mode=mode, count=count or (1000 if flags["hunt"] else 100), **flags
    )
    with ProgressLine() as progress:
        generated = generate_cases(lane, choices, RunOptions(jobs=jobs, progress=progress))
    drafts, destination = generated.drafts, generated.destination
    # When the cases are printed, standard output holds them alone.
    _say_drawn(generated, choices, err=destination is None)
    if destination is None:
        for draft in drafts:
            say_json(draft.case.as_dict())
    elif drafts:
        verb = "Would write" if choices.dry_run else "Wrote"
        say(f"{verb} {plural(len(drafts), 'case')} to {display_path(destination.path)}.")
        cases = [draft.case for draft in drafts]
        warn(*overlap_warnings(destination.lane, destination.split, cases, "--fresh leaves them out."))
    else:
        say("Nothing was written.")


def _say_drawn(generated: Generated, choices: GenerateOptions, *, err: bool) -> None:
    drawn, found = generated.drawn, generated.hunt
    made = plural(len(drawn.cases), "case")
    say(
        f"Generated {made} from seed {choices.seed}, and dropped {plural(drawn.duplicates, 'duplicate')}.",
        err=err,
    )
    if drawn.shortfall:
        warn(f"the generator gave {made} of {choices.count:,}: {drawn.shortfall}.")
    if found:
        counts = found.counts
        tally = f"{counts.correct:,} correct, {counts.declined:,} declined, {plural(counts.error, 'error')}"
        say(f"The decider got {counts.wrong:,} wrong ({tally}).", err=err)
        for find in found.finds[:_SHOWN]:
            what = gold_and_answer(find.row) if find.row.outcome == "wrong" else find.note or ""
            many = f" (stands for {plural(find.stands_for, 'case')})" if choices.shrink else ""
            say(f"{brief(find.row.input, 80)}{many}: {what}", indent=2, err=err)
        for line in more_lines(len(found.finds), _SHOWN):
            say(line, indent=2, err=err)
        warn(*found.warnings)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@options.lane
@click.option("--split", metavar="S", help="Needed only if several splits have the id.")
@click.option("--reason", metavar="TEXT", help="Why the gold is disputed. It is pinned with the case.")
@click.option("--lift", is_flag=True, help="Score the case again.")
def quarantine(ids: Names, lane_name: str | None, split: str | None, reason: str | None, lift: bool) -> None:
    """Set aside a case whose gold is disputed. One that the oracle confirms is refused.

    \b
    Examples:
      sealane split quarantine q17 --lane refunds --reason "the policy changed in May"
      sealane split quarantine q17 --lane refunds --lift
    """
    if lift == (reason is not None):
        raise click.UsageError("Pass --reason TEXT to quarantine a case, or --lift to bring it back.")
    lane = chosen_lane(lane_name)
    for name, case in set_quarantine(lane, split, ids, reason):
        say(f"{case_place(lane.split_path(name), case)} is {'scored again' if lift else 'quarantined'}.")
    if not (lift or lane.has_oracle):
        say("This lane has no oracle to bear out the dispute, so it rests on your reason.")
    say(f"Next: sealane run {lane.name}, then pin it again.")
