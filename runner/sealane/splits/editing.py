"""Adding or quarantining single cases. Gold comes from a person or from the oracle, and never from the decider."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base.errors import InputError
from sealane.base.files import display_path, locked, read_text, write_together
from sealane.base.text import brief, nearest
from sealane.engine.context import LaneContext, load_splits
from sealane.model.cases import MAX_SPLIT_BYTES, Case, case_place
from sealane.model.lane import Lane
from sealane.model.runs import RunOptions
from sealane.splits.destination import Draft, Merger, json_line, label, make_draft, open_destination
from sealane.splits.text_values import as_other_type
from sealane.tables.json_rows import spelled_loads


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


def propose(context: LaneContext, split: str, row: dict[str, Any]) -> Case | None:
    """The case as the oracle labels it, or None in a lane that has no oracle."""
    if not context.lane.has_oracle:
        return None
    case = _draft({key: value for key, value in row.items() if key not in ("gold", "decline")}).case
    for dispute in context.derive_gold(split, [case]):
        if dispute.is_failure:
            raise InputError(f"on the input {brief(case.input, 80)}, {dispute.message}")
    return case


def add_case(context: LaneContext, split: str, row: dict[str, Any], proposal: Case | None) -> Case:
    lane, draft = context.lane, _labelled(context, split, row, proposal)
    case = draft.case
    if problem := context.contract.label_problem(case):
        raise InputError(f"the gold {problem}.")
    with open_destination(lane, split, "append") as destination:
        merger = Merger.of(destination.cases, [draft])
        for what, pairs in (("input", merger.same_input), ("id", merger.same_id)):
            for _, earlier in pairs:
                raise InputError(
                    f"{display_path(destination.path)}:{earlier.line}: case {brief(earlier.id, 80)} already has "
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


def _labelled(context: LaneContext, split: str, row: dict[str, Any], proposal: Case | None) -> Draft:
    given = _draft(row)
    if proposal is None:
        if not given.case.is_labelled:
            raise InputError(
                f"lane {context.lane.name} has no oracle to propose the gold. Pass --gold or --decline."
            )
        return given
    if not given.case.is_labelled:
        return _draft(proposal.as_dict() | row)
    readings = [given]
    if (value := as_other_type(row.get("gold"))) is not UNSET:
        readings.append(_draft(row | {"gold": value}))
    for reading in readings:
        disputes = context.derive_gold(split, [reading.case])
        if not disputes:
            return reading
        if disputes[0].is_failure:
            raise InputError(disputes[0].message)
    raise InputError(
        f"the oracle disputes this case: you gave {label(given.case)}, and it derives {label(proposal)}. "
        "Nothing was added. Correct the gold or the oracle."
    )


Located = tuple[str, Case]


def set_quarantine(lane: Lane, split: str | None, ids: Sequence[str], reason: str | None) -> list[Located]:
    """Quarantine every one of the cases or none. A reason of None lifts it. Other lines stay as they are."""
    if reason is not None and not reason.strip():
        raise InputError("--reason must say why the gold is disputed.")
    with locked(lane.folder):
        splits = load_splits(lane, (split,) if split else ())
        found = [_find(lane, splits, identifier) for identifier in dict.fromkeys(ids)]
        for name, case in found:
            if reason is not None:
                _require_dispute(lane, name, case)
            elif not case.quarantine:
                raise InputError(f"{case_place(lane.split_path(name), case)} is not quarantined.")
        texts = {name: read_text(lane.split_path(name), MAX_SPLIT_BYTES).split("\n") for name in dict(found)}
        for name, case in found:
            row = spelled_loads(texts[name][case.line - 1].removeprefix("\ufeff"))
            row.pop("quarantine", None)
            try:
                line = json_line(row if reason is None else row | {"quarantine": reason})
            except ValueError as error:
                raise InputError(f"--reason cannot be stored: {error}.") from None
            texts[name][case.line - 1] = line.decode().removesuffix("\n")
        write_together(
            {lane.split_path(name).resolve(): "\n".join(lines).encode() for name, lines in texts.items()}
        )
    return found


def _find(lane: Lane, splits: dict[str, list[Case]], identifier: str) -> Located:
    found = [(name, case) for name, cases in splits.items() for case in cases if case.id == identifier]
    if not found:
        ids = [case.id for cases in splits.values() for case in cases[:5000]]
        hint = nearest(identifier, ids)
        raise InputError(
            f"lane {lane.name} has no open case {brief(identifier, 80)}. "
            + (hint if len(hint) < 200 else "`sealane split check` lists the disputed ones.")
        )
    if len(found) > 1:
        fix = "Choose one with --split." if len(dict(found)) > 1 else "Give each its own id."
        raise InputError(
            "\n".join(
                [
                    f"several cases have this id. {fix}",
                    *(case_place(lane.split_path(name), case) for name, case in found),
                ]
            )
        )
    return found[0]


def _require_dispute(lane: Lane, split: str, case: Case) -> None:
    where = case_place(lane.split_path(split), case)
    if not case.is_labelled:
        raise InputError(f"{where} has no gold of its own to dispute, so it cannot be quarantined.")
    if not lane.has_oracle:
        return
    with LaneContext(lane, RunOptions(jobs=1)) as context:
        disputes = context.derive_gold(split, [msgspec.structs.replace(case, quarantine=None)])
    if disputes and disputes[0].is_failure:
        raise InputError(
            f"{where}: the gold could not be checked, and a failure is no dispute: {disputes[0].message}"
        )
    if not disputes:
        raise InputError(
            f"{where}: the oracle confirms its {label(case)}, so it cannot be quarantined. "
            "If the decider gets it wrong, correct the decider or make it decline."
        )
