"""Adding one case. Its gold comes from a person or from the oracle, and never from the decider."""

from typing import Any

from msgspec import UNSET

from sealane.authoring.consulting import confirmed, has_oracle, oracle_replies
from sealane.authoring.destination import open_destination
from sealane.authoring.drafts import Draft, Merger, label, make_draft
from sealane.authoring.text_values import as_other_type
from sealane.data.cases import Case
from sealane.data.lane import Lane
from sealane.data.replies import Contract, Failure, Reply
from sealane.engine.options import Options
from sealane.errors import InputError
from sealane.files import shown
from sealane.guards.corpus import adopt
from sealane.guards.well_formed import vocabulary_problem
from sealane.text import brief


def typed_like(text: str, examples: list[Any]) -> Any:
    """A command line has only text. Where no case of the lane has text, it is read as the value that it spells."""
    given = [example for example in examples if example is not UNSET]
    value = as_other_type(text)
    return value if given and value is not UNSET and not any(type(each) is str for each in given) else text


def is_assent(reply: str, golds: list[Any]) -> bool:
    """Whether a reply to the oracle's proposal accepts it. Where gold can be yes or no, it is a gold."""
    could_be_gold = any(
        str(gold).strip().lower() in ("y", "yes", "n", "no", "true", "false") for gold in golds
    )
    return not reply.strip() or (reply.strip().lower() in ("y", "yes") and not could_be_gold)


def propose(lane: Lane, split: str, row: dict[str, Any]) -> Case | None:
    """The case as the oracle labels it, or None in a lane that has no oracle."""
    if not has_oracle(lane):
        return None
    case = _draft(row).case
    [reply] = oracle_replies(lane, split, [case], Options(jobs=1))
    if isinstance(reply, Failure):
        raise InputError(f"the oracle failed on the input {brief(case.input, 80)}: {reply.message}")
    adopt(case, reply)
    return case


def add_case(lane: Lane, split: str, row: dict[str, Any], proposal: Case | None) -> Case:
    draft = _labelled(lane, row, proposal)
    case = draft.case
    if problem := vocabulary_problem(Contract(lane.spec), case):
        raise InputError(f"the gold {problem}.")
    with open_destination(lane, split, "append") as destination:
        merger = Merger.of(destination.cases, [draft])
        for what, pairs in (("input", merger.same_input), ("id", merger.same_id)):
            for _, earlier in pairs:
                raise InputError(
                    f"{shown(destination.path)}:{earlier.line}: case {brief(earlier.id, 80)} already has "
                    f"this {what}, with {label(earlier)}. Nothing was added."
                )
        destination.write([draft])
    return case


def _draft(row: dict[str, Any]) -> Draft:
    order = ("id", "input", "gold", "decline")
    try:
        return make_draft({key: row[key] for key in order if key in row} | row)
    except ValueError as error:
        raise InputError(f"this is not a valid case: {error}.") from None


def _labelled(lane: Lane, row: dict[str, Any], proposal: Case | None) -> Draft:
    given = _draft(row)
    if proposal is None:
        if not given.case.is_labelled:
            raise InputError(f"lane {lane.name} has no oracle to propose the gold. Pass --gold or --decline.")
        return given
    if not given.case.is_labelled:
        return _draft(proposal.as_dict() | row)
    readings = [given]
    if (value := as_other_type(row.get("gold"))) is not UNSET:
        readings.append(_draft(row | {"gold": value}))
    reply = Reply(proposal.gold, reason=proposal.decline if isinstance(proposal.decline, str) else None)
    for reading, verdict in zip(
        readings, confirmed(lane, [(each.case, reply) for each in readings]), strict=True
    ):
        if verdict is True:
            return reading
        if isinstance(verdict, Failure):
            raise InputError(f"the comparator failed: {verdict.message}")
    raise InputError(
        f"the oracle disputes this case: you gave {label(given.case)}, and it derives {label(proposal)}. "
        "Nothing was added. Correct the gold or the oracle."
    )
