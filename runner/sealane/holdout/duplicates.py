"""Keeping out of a holdout the cases that would make its bound untrue: repeats, and inputs that lie open."""

from collections.abc import Callable, Sequence

from msgspec import UNSET

from sealane.base.canonical import exact
from sealane.base.errors import InputError
from sealane.base.text import listing, plural
from sealane.model.cases import Case, input_key, read_cases
from sealane.model.lane import Lane

_FLAG = "--drop-duplicates"


def distinct_cases(
    lane: Lane, cases: Sequence[Case], place: Callable[[Case], str], *, drop: bool
) -> tuple[list[Case], list[str]]:
    """The cases to seal, and warnings. Without `drop`, any duplicate is an error. No message quotes a case."""
    in_open = {
        input_key(case.input): split
        for split in lane.open_splits
        if lane.split_path(split).exists()
        for case in read_cases(lane.split_path(split))
    }
    kept: dict[str | bytes, Case] = {}
    repeats, overlaps, conflicts = [], [], []
    for case in cases:
        key = input_key(case.input)
        if key in in_open:
            overlaps.append(f"{place(case)}: the open split {in_open[key]} has this input")
        elif (first := kept.setdefault(key, case)) is not case:
            repeats.append(f"{place(case)}: it repeats the input of {place(first)}")
            if not first.is_labelled:
                kept[key] = case
            elif case.is_labelled and not _same_label(first, case):
                conflicts.append(f"{repeats[-1]}, with another gold")
    if not repeats and not overlaps:
        return list(cases), []
    found = " and ".join(
        f"{plural(len(lines), 'case')} {what}"
        for lines, what in ((repeats, "with a repeated input"), (overlaps, "whose input an open split has"))
        if lines
    )
    if not drop:
        raise InputError(
            f"nothing was sealed: {found} would make the holdout prove less than its bound says. "
            f"Remove them, or pass {_FLAG}.\n{listing([*repeats, *overlaps], 10)}"
        )
    if conflicts:
        raise InputError(f"nothing was sealed. Correct or remove one of each pair.\n{listing(conflicts, 10)}")
    if not kept:
        raise InputError("nothing was sealed, since an open split has every one of these inputs.")
    return list(kept.values()), [f"Dropped {found}."]


def _same_label(first: Case, second: Case) -> bool:
    if first.gold is UNSET or second.gold is UNSET:
        return first.decline == second.decline
    return exact(first.gold, second.gold)
