"""Telling the author at once when new cases repeat the inputs of another split."""

from collections.abc import Iterator, Sequence

from sealane.authoring.drafts import input_key, label
from sealane.data.cases import Case, read_cases
from sealane.data.lane import Lane
from sealane.errors import InputError
from sealane.guards.well_formed import place
from sealane.text import brief, plural


def overlap_warnings(lane: Lane, split: str, cases: Sequence[Case], fix: str = "") -> Iterator[str]:
    """Like `split check`, it compares only splits that have the same config."""
    others = [name for name in lane.open_splits if name != split and lane.config(name) == lane.config(split)]
    new = {input_key(case.input) for case in cases} if others else set()
    for name in others if new else ():
        try:
            shared = [case for case in read_cases(lane.split_path(name)) if input_key(case.input) in new]
        except InputError:
            continue  # A fault in another split is no reason to refuse these cases.
        if shared:
            yield (
                f"Split {name} already has {plural(len(shared), 'input')} of these cases, which "
                f"`sealane split check` fails as overlap. {place(lane, name, shared[0])} has "
                f"{brief(shared[0].input, 60)}, with {label(shared[0])}. {fix}"
            ).rstrip()
