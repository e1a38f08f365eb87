"""The split that a command writes to. It and lane.toml change together or not at all."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from sealane.authoring.drafts import Draft
from sealane.data.cases import MAX_SPLIT_BYTES, Case, parse_cases
from sealane.data.lane import Lane, load_lane, parse_lane
from sealane.data.lane_edit import edited_lane_file
from sealane.data.workspace import check_name
from sealane.errors import InputError, listing
from sealane.files import clean_text, locked, read_bytes, shown, write_together
from sealane.text import nearest

Mode: TypeAlias = Literal["create", "append", "replace"]


@dataclass(frozen=True)
class Destination:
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
                f"{shown(self.path)} would be larger than the limit of {MAX_SPLIT_BYTES // 2**20:,} MiB. "
                "Divide the cases among several splits."
            )
        # The split goes first, so that lane.toml never declares a file that is not there.
        declaration = {self.lane.file.resolve(): self.lane_file} if self.lane_file else {}
        write_together({self.path.resolve(): lines, **declaration})


@contextlib.contextmanager
def open_destination(lane: Lane, split: str, mode: Mode, like: str | None = None) -> Iterator[Destination]:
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
                raise InputError(f"{shown(path)} also holds split {other}. Choose another name.")
        text = kept_text(path, mode, "--split")
        cases, problems = parse_cases(text, shown(path))
        if problems:
            raise InputError(listing(problems))
        lane_file = _declaration(lane, split, like)
        declared = parse_lane(lane.workspace, lane.name, lane_file.decode()) if lane_file else lane
        yield Destination(declared, split, cases, text, lane_file)


def kept_text(path: Path, mode: Mode, naming_flag: str) -> bytes:
    """The lines of the file that stay. Only "replace" may lose any."""
    if mode == "replace" or not path.exists():
        return b""
    text = clean_text(read_bytes(path, MAX_SPLIT_BYTES), shown(path))
    if mode == "create" and text.strip():
        raise InputError(
            f"{shown(path)} already exists. Pass --append to add to it, --replace to overwrite it, "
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
        raise InputError(f"--like is for a new split. {shown(lane.file)} already sets the config of {split}.")
    return None
