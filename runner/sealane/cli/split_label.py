"""`sealane split label`."""

import json
from collections import Counter
from typing import Any

import click

from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.base.text import plural
from sealane.cli import options
from sealane.cli.options import chosen_lane
from sealane.cli.output import say
from sealane.cli.split_cases import has_terminal, prompt
from sealane.engine.context import LaneContext
from sealane.model.cases import Case
from sealane.model.lane import Lane
from sealane.model.runs import RunOptions
from sealane.splits.destination import existing_cases, label
from sealane.splits.editing import add_case, is_assent, propose, typed_like
from sealane.splits.labelling import Queue, queued_row, queued_splits
from sealane.splits.text_values import parse_text

_HELP = (
    "Type the gold, or :decline [REASON], :skip (for now), :drop (for good) or :quit. Write :: for a colon."
)


@click.command("label")
@options.lane
@click.option(
    "--split", metavar="S", help="The split that the queue is for. Default: the only one with a queue."
)
@click.option("--parse", type=click.Choice(["gold"]), help="Read each gold as JSON.")
def label_queue(lane_name: str | None, split: str | None, parse: str | None) -> None:
    """Ask for the gold of each queued input, and append it to the split. Stop at any time, and run it again to go on.

    The decider is never asked, and no logged answer is shown.

    \b
    Example:
      sealane split import log.jsonl --lane refunds --split traffic --queue
      sealane split label --lane refunds
    """
    lane = chosen_lane(lane_name)
    queue = Queue(lane, _only_queue(lane) if split is None else split)
    waiting, done, counts = queue.waiting(), [], Counter[str]()
    if not waiting:
        say(f"No input waits for split {queue.split}. `sealane split import FILE --queue` adds some.")
        return
    golds = [case.gold for cases in existing_cases(lane).values() for case in cases]
    say(_HELP)
    try:
        with LaneContext(lane, RunOptions(jobs=1)) as context:
            for number, draft in enumerate(waiting, 1):
                say(f"\n{number:,} of {len(waiting):,}", bold=True)
                _show(draft.case)
                outcome = _settle(context, queue.split, queued_row(draft), golds, as_json=bool(parse))
                if outcome == "quit":
                    break
                counts[outcome] += 1
                if outcome != "skip":
                    done.append(draft.case)
    finally:
        queue.remove(done)
        dropped = f", and dropped {counts['drop']:,}" if counts["drop"] else ""
        say(
            f"\nAdded {plural(counts['added'], 'case')} to {display_path(lane.split_path(queue.split))}{dropped}."
        )
        if left := len(waiting) - len(done):
            say(f"The queue still has {plural(left, 'input')}. Run the command again to go on.")


def _only_queue(lane: Lane) -> str:
    names = queued_splits(lane)
    if not names:
        raise InputError(
            f"lane {lane.name} has no queue. `sealane split import FILE --split S --queue` makes one."
        )
    if len(names) > 1:
        raise InputError(f"name the split with --split. There are queues for: {', '.join(names)}.")
    return names[0]


def _show(case: Case) -> None:
    value = case.input
    say(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2), indent=2)
    for key, field in (case.extra or {}).items():
        say(f"{key}: {json.dumps(field, ensure_ascii=False)}", indent=2, dim=True)


def _settle(context: LaneContext, split: str, row: dict[str, Any], golds: list[Any], *, as_json: bool) -> str:
    """Asks until the case is added or put aside. Returns added, skip, drop or quit."""
    try:
        proposal = propose(context, split, row)
    except InputError as error:
        say(f"Skipped: {error}", fg="red")
        return "skip"
    question = (
        f"The oracle derives {label(proposal)}. Press Enter to accept, or type the gold"
        if proposal
        else "Gold"
    )
    while True:
        reply = _ask(question)
        word, _, rest = reply.strip().partition(" ")
        if word in (":skip", ":drop", ":quit") or not (word or proposal):
            return word.removeprefix(":") or "skip"
        try:
            if word == ":decline":
                given: dict[str, Any] = {"decline": rest.strip() or True}
            elif word.startswith(":") and not word.startswith("::"):
                raise ValueError(_HELP)
            elif proposal and is_assent(
                reply, [proposal.gold, *(context.lane.spec.contract.answers or ()), *golds]
            ):
                given = {}
            else:
                text = reply.strip().removeprefix(":")
                given = {"gold": parse_text(text) if as_json else typed_like(text, golds)}
            add_case(context, split, row | given, proposal)
        except (InputError, ValueError) as error:
            if not has_terminal():  # The next line is meant for the next input.
                raise InputError(str(error)) from None
            say(str(error), fg="red")
        else:
            return "added"


def _ask(question: str) -> str:
    try:
        reply = prompt(question)
    except (click.Abort, KeyboardInterrupt):
        reply = None
    return ":quit" if reply is None else reply
