"""Cases on their way into a split: their ids, their lines, and how they sit with the cases already there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from msgspec import UNSET

from sealane import canonical
from sealane.data.cases import MAX_LINE_BYTES, Case, make_case
from sealane.data.compare import exact
from sealane.data.replies import Contract
from sealane.text import brief
from sealane.workers.lane_functions import LaneFunctions


class Draft(NamedTuple):
    case: Case
    data: bytes  # its line in the split, where numbers keep the spelling that they came with
    id_is_derived: bool


def input_key(value: Any) -> str | bytes:
    """The decider sees the input alone, so two cases with one input are one question."""
    return value if type(value) is str else canonical.dumps(value)


def content_id(value: Any) -> str:
    return canonical.digest(value)[:16]


def json_line(row: dict[str, Any]) -> bytes:
    """Raises ValueError for a row that could not be read back."""
    try:
        data = msgspec.json.format(msgspec.json.encode(row), indent=0)
    except UnicodeError:
        raise ValueError("it is not valid Unicode text") from None
    if len(data) > MAX_LINE_BYTES:
        raise ValueError(f"the row is longer than the limit of {MAX_LINE_BYTES // 2**20} MiB")
    if canonical.too_deep(data):
        raise ValueError(f"the row is nested more than {canonical.MAX_DEPTH} levels deep")
    return data + b"\n"


def make_draft(row: dict[str, Any], line: int = 0) -> Draft:
    """A missing id comes from the input alone, so it survives reordering and a corrected gold."""
    if id_is_derived := "id" not in row:
        value = row["input"]
        plain = value if type(value) is str else msgspec.json.decode(json_line({"input": value}))["input"]
        row = {"id": content_id(plain), **row}
    data = json_line(row)
    return Draft(make_case(msgspec.json.decode(data), line), data, id_is_derived)


def label(case: Case) -> str:
    """What the case expects, for a message."""
    if case.decline is not None:
        return "decline" if case.decline is True else f"decline ({brief(case.decline, 60)})"
    return "no gold" if case.gold is UNSET else f"gold {brief(case.gold, 60)}"


def conflicts(pairs: Sequence[tuple[Case, Case]], contract: Contract, functions: LaneFunctions) -> list[bool]:
    """For each pair of cases with one input, whether no reply could be right for both."""
    verdicts, unsettled = [], []
    for index, pair in enumerate(pairs):
        first, second = pair
        declines = [case.decline or contract.means_decline(case.gold) for case in pair]
        if not all(case.is_labelled and not case.quarantine for case in pair):
            verdicts.append(False)
        elif any(declines):
            verdicts.append(not all(declines) or (True not in declines and declines[0] != declines[1]))
        else:
            verdicts.append(not exact(first.gold, second.gold))
            unsettled += [index] * verdicts[-1]
    compared = functions.compare([(pairs[index][0].gold, pairs[index][1].gold) for index in unsettled])
    for index, same in zip(unsettled, compared, strict=True):
        verdicts[index] = same is not True
    return verdicts


def _lacks_gold_of(earlier: Case, case: Case) -> bool:
    """`conflicts` passes over a case that has no gold or is quarantined."""
    if not earlier.is_labelled:
        return True
    is_same = earlier.decline == case.decline and (case.gold is UNSET or exact(earlier.gold, case.gold))
    return bool(earlier.quarantine or case.quarantine) and not is_same


@dataclass
class Merger:
    """Sorts drafts into new cases, repeats and clashes. Each pair is a draft's case and the earlier one."""

    fresh: list[Draft] = field(default_factory=list)
    repeats: list[tuple[Case, Case]] = field(default_factory=list)
    same_id: list[tuple[Case, Case]] = field(default_factory=list)
    same_input: list[tuple[Case, Case]] = field(default_factory=list)

    @classmethod
    def of(cls, existing: Sequence[Case], drafts: Sequence[Draft]) -> "Merger":
        merger = cls()
        by_id = {case.id: case for case in existing}
        by_input = {input_key(case.input): case for case in existing}
        old_ids = set(by_id)
        for draft in drafts:
            case = draft.case
            twin = by_input.setdefault(input_key(case.input), case)
            namesake = by_id.get(case.id)
            is_old = case.id in old_ids and namesake is not None and exact(namesake.input, case.input)
            if twin is not case:
                merger.same_input.append((case, twin))
            if twin is not case and (draft.id_is_derived or is_old):
                merger.repeats.append((case, twin))
            elif namesake:
                merger.same_id.append((case, namesake))
            else:
                by_id[case.id] = case
                merger.fresh.append(draft)
        return merger

    def clashes(self, contract: Contract, functions: LaneFunctions) -> Iterator[tuple[Case, Case, str]]:
        """Each with a sentence that lacks only the earlier case's place."""
        for case, earlier in self.same_id:
            yield case, earlier, f"the id {brief(case.id, 80)} is a duplicate, first used at"
        verdicts = conflicts(self.same_input, contract, functions)
        skipped = {id(case) for case, _ in self.repeats}
        for (case, earlier), conflicting in zip(self.same_input, verdicts, strict=True):
            # Keeping the earlier case would lose the later one's gold.
            is_lost = id(case) in skipped and case.is_labelled and _lacks_gold_of(earlier, case)
            if conflicting or is_lost:
                yield (
                    case,
                    earlier,
                    f"the input {brief(case.input, 60)} has {label(case)} here and {label(earlier)} at",
                )
