"""The queue of inputs that wait for a person's gold. It lies outside the splits, so no run scores it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from sealane.base.documents import check_format
from sealane.base.errors import InputError
from sealane.base.files import clean_text, display_path, locked, read_bytes, write_atomic
from sealane.base.jsonl import stored_header
from sealane.base.text import listing, plural
from sealane.engine.context import LaneContext
from sealane.model.cases import MAX_SPLIT_BYTES, Case, input_key, parse_cases
from sealane.model.lane import Lane
from sealane.model.workspace import check_name
from sealane.splits.destination import Draft, existing_cases, json_line
from sealane.splits.importing import Imported, read_cases_from
from sealane.splits.sources import Source
from sealane.tables.json_rows import spelled_loads

FORMAT = 1
_HEADER = json_line({"format": FORMAT, "kind": "queue"})


class Queue:
    """The inputs that wait to join one split, in lanes/LANE/queue/SPLIT.jsonl. It holds no logged answer."""

    def __init__(self, lane: Lane, split: str) -> None:
        if check_name(split, "split") in lane.sealed_splits:
            raise InputError(f"split {split} of lane {lane.name} is sealed. Choose another name.")
        self.lane, self.split = lane, split
        self.path = _folder(lane) / f"{split}.jsonl"

    def waiting(self) -> list[Draft]:
        """Those that no open split has, so that labelling resumes where it stopped, even after a kill."""
        return _unknown(self._read(), _labelled_inputs(self.lane))

    def add(self, source: Source, *, replace_all: bool, dry_run: bool) -> Imported:
        with locked(self.lane.folder), LaneContext(self.lane) as context:
            options = replace(source.options, queue=True, unique=True)
            imported = read_cases_from(source._replace(options=options), context, None)
            kept = [] if replace_all else self.waiting()
            known = _labelled_inputs(self.lane) | {input_key(draft.case.input) for draft in kept}
            fresh = _unknown(imported.drafts, known)
            if already := len(imported.drafts) - len(fresh):
                imported.notes.append(
                    f"Skipped {plural(already, 'row')} that a split or the queue already has."
                )
            imported.drafts = fresh
            if not dry_run:
                self._write([*kept, *fresh])
        return imported

    def remove(self, cases: Sequence[Case]) -> None:
        with locked(self.lane.folder):
            self._write(_unknown(self._read(), {input_key(case.input) for case in cases}))

    def _read(self) -> list[Draft]:
        if not self.path.exists():
            return []
        where = display_path(self.path)
        text = clean_text(read_bytes(self.path, MAX_SPLIT_BYTES), where)
        check_format(stored_header(text, where), where, FORMAT)
        cases, problems = parse_cases(text[text.index(b"\n") :], where)
        if problems:
            raise InputError(listing(problems))
        lines = text.split(b"\n")
        return [Draft(case, lines[case.line - 1] + b"\n", id_is_derived=False) for case in cases]

    def _write(self, drafts: Sequence[Draft]) -> None:
        lines = [_HEADER, *(draft.data for draft in drafts)]
        if sum(map(len, lines)) > MAX_SPLIT_BYTES:
            raise InputError(f"the queue would be larger than the limit of {MAX_SPLIT_BYTES // 2**20:,} MiB.")
        if drafts:
            write_atomic(self.path, lines)
        else:
            self.path.unlink(missing_ok=True)


def queued_splits(lane: Lane) -> list[str]:
    return sorted(path.stem for path in _folder(lane).glob("*.jsonl"))


def queued_row(draft: Draft) -> dict[str, object]:
    """The row to add to the split, with its numbers as they were written."""
    return dict(spelled_loads(draft.data.decode()))


def _folder(lane: Lane) -> Path:
    return lane.folder / "queue"


def _labelled_inputs(lane: Lane) -> set[str | bytes]:
    return {input_key(case.input) for cases in existing_cases(lane).values() for case in cases}


def _unknown(drafts: Sequence[Draft], known: Collection[str | bytes]) -> list[Draft]:
    return [draft for draft in drafts if input_key(draft.case.input) not in known]
