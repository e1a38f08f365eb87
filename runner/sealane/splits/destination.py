"""The split that a command writes to, and the cases on their way into it."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.canonical import exact
from sealane.base.errors import InputError
from sealane.base.files import clean_text, display_path, locked, read_bytes, write_together
from sealane.base.jsonl import MAX_LINE_BYTES
from sealane.base.text import brief, listing, nearest
from sealane.compare.contract import Contract
from sealane.model.cases import MAX_SPLIT_BYTES, Case, Splits, input_key, make_case, parse_cases, read_cases
from sealane.model.lane import Lane, edited_lane_file, load_lane, parse_lane
from sealane.model.workspace import check_name


class Draft(NamedTuple):
    """A case that is ready to be written."""

    case: Case
    data: bytes  # its line in the split, where numbers keep the spelling that they came with
    id_is_derived: bool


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


def conflicts(pairs: Sequence[tuple[Case, Case]], contract: Contract) -> list[bool]:
    """For each pair of cases with one input, whether no reply could be right for both."""
    verdicts, unsettled = [], {}
    for index, pair in enumerate(pairs):
        first, second = pair
        declines = [case.decline or contract.means_decline(case.gold) for case in pair]
        if not all(case.is_labelled and not case.quarantine for case in pair):
            verdicts.append(False)
        elif any(declines):
            verdicts.append(not all(declines) or (True not in declines and declines[0] != declines[1]))
        else:
            verdicts.append(not exact(first.gold, second.gold))
            if verdicts[-1]:
                unsettled[index] = (first.gold, second.gold, first.input)
    compared = contract.compare(list(unsettled.values()))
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
    def of(cls, existing: Sequence[Case], drafts: Sequence[Draft], *, unique: bool = False) -> "Merger":
        """A draft with an id of its own is no repeat, unless the split has it already or inputs are `unique`."""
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
            if twin is not case and (draft.id_is_derived or is_old or unique):
                merger.repeats.append((case, twin))
            elif namesake:
                merger.same_id.append((case, namesake))
            else:
                by_id[case.id] = case
                merger.fresh.append(draft)
        return merger

    def clashes(self, contract: Contract) -> Iterator[tuple[Case, Case, str]]:
        """Each with a sentence that lacks only the earlier case's place."""
        for case, earlier in self.same_id:
            yield case, earlier, f"the id {brief(case.id, 80)} is a duplicate, first used at"
        verdicts = conflicts(self.same_input, contract)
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


WriteMode: TypeAlias = Literal["create", "append", "replace"]


@dataclass(frozen=True)
class Destination:
    """An open split that is locked for writing."""

    lane: Lane  # as it will be, with the split declared
    split: str
    cases: list[Case]  # the ones that stay
    kept_text: bytes
    lane_file: bytes | None  # None when the split is declared already

    @property
    def path(self) -> Path:
        return self.lane.split_path(self.split)

    def write(self, drafts: Sequence[Draft]) -> None:
        lines = [self.kept_text, *(draft.data for draft in drafts)]
        if sum(map(len, lines)) > MAX_SPLIT_BYTES:
            raise InputError(
                f"{display_path(self.path)} would be larger than the limit of {MAX_SPLIT_BYTES // 2**20:,} MiB. "
                "Divide the cases among several splits."
            )
        # A kill between the two must not leave cases that no run scores. A declared file that is missing is an
        # error, which the same command mends.
        declaration = {self.lane.file.resolve(): self.lane_file} if self.lane_file else {}
        write_together({**declaration, self.path.resolve(): lines})


@contextlib.contextmanager
def open_destination(
    lane: Lane, split: str, mode: WriteMode, like: str | None = None
) -> Iterator[Destination]:
    """Holds the lane's lock, so that commands that run at once lose none of each other's cases.

    A new split takes its `config` from the split `like`.
    """
    check_name(split, "split")
    with locked(lane.folder):
        lane = load_lane(lane.workspace, lane.name)
        path = lane.split_path(split)
        if split in lane.sealed_splits:
            raise InputError(f"split {split} of lane {lane.name} is sealed. Choose another name.")
        for other in lane.open_splits:
            if other != split and lane.split_path(other).resolve() == path.resolve():
                raise InputError(f"{display_path(path)} also holds split {other}. Choose another name.")
        text = kept_text(path, mode, "--split")
        cases, problems = parse_cases(text, display_path(path))
        if problems:
            raise InputError(listing(problems))
        lane_file = _declaration(lane, split, like)
        declared = parse_lane(lane.workspace, lane.name, lane_file.decode()) if lane_file else lane
        yield Destination(declared, split, cases, text, lane_file)


def kept_text(path: Path, mode: WriteMode, naming_flag: str) -> bytes:
    """The lines of the file that stay. Only "replace" may lose any."""
    if mode == "replace" or not path.exists():
        return b""
    text = clean_text(read_bytes(path, MAX_SPLIT_BYTES), display_path(path))
    if mode == "create" and text.strip():
        raise InputError(
            f"{display_path(path)} already exists. Pass --append to add to it, --replace to overwrite it, "
            f"or another {naming_flag}."
        )
    return text if text.endswith(b"\n") or not text else text + b"\n"


def config_like(lane: Lane, like: str | None) -> dict[str, Any]:
    if like is not None and like not in lane.spec.splits:
        raise InputError(f"lane {lane.name} has no split {like!r}. {nearest(like, lane.spec.splits)}")
    return lane.spec.splits[like].config if like else {}


def _declaration(lane: Lane, split: str, like: str | None) -> bytes | None:
    config = config_like(lane, like)
    if split not in lane.spec.splits:
        return edited_lane_file(
            lane, ("splits", split), {"path": f"splits/{split}.jsonl", "config": config or None}
        )
    if like and config != lane.spec.splits[split].config:
        raise InputError(
            f"--like is for a new split. {display_path(lane.file)} already sets the config of {split}."
        )
    return None


def existing_cases(lane: Lane) -> Splits:
    """The cases of each open split that has a file yet."""
    paths = {name: lane.split_path(name) for name in lane.open_splits}
    return {name: read_cases(path) for name, path in paths.items() if path.exists()}
