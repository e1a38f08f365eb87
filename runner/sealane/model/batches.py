"""A split's cases a batch at a time, so that a run's memory does not grow with the split."""

import codecs
from array import array
from collections.abc import Iterable, Iterator
from itertools import accumulate
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from sealane.base.canonical import count_byte
from sealane.base.errors import InputError
from sealane.base.files import clean_text, display_path
from sealane.base.spool import Spool
from sealane.model.cases import MAX_SPLIT_BYTES, Case, parse_cases, read_cases

BATCH_CASES = 10_000
BATCH_BYTES = 8 * 2**20  # A split's file that is no larger stays in memory.
_encode, _decode_lines = msgspec.json.Encoder().encode, msgspec.json.Decoder(Case).decode_lines


class Part(NamedTuple):
    """Where a batch lies in its split."""

    start: int
    total: int


class Batches:
    """Cases in order of id. The list that it is given is sorted and revised in place."""

    def __init__(self, cases: list[Case]) -> None:
        cases.sort(key=attrgetter("id"))
        self._cases, self.total = cases, len(cases)

    def __iter__(self) -> Iterator[tuple[Part, list[Case]]]:
        for start in range(0, self.total, BATCH_CASES):
            yield Part(start, self.total), self._cases[start : start + BATCH_CASES]

    def keep(self, part: Part, batch: list[Case]) -> None:
        """Store the changes that were made to a batch."""
        self._cases[part.start : part.start + len(batch)] = batch

    def cases(self) -> Iterator[Case]:
        for _, batch in self:
            yield from batch


class _SpooledBatches(Batches):
    def __init__(self, blocks: Iterable[list[Case]]) -> None:
        unsorted, ids, ends = Spool(), list[str](), array("q", [0])
        for cases in blocks:
            lines = [_encode(case) + b"\n" for case in cases]
            ids += map(attrgetter("id"), cases)
            ends.extend(accumulate(map(len, lines), initial=ends.pop()))
            unsorted.append(b"".join(lines))
        self.total, self._spool, self._spans = len(ids), Spool(), dict[int, range]()
        lines, size = [], 0
        for count, at in enumerate(sorted(range(len(ids)), key=ids.__getitem__), 1):
            lines.append(unsorted.read(ends[at], ends[at + 1]))
            size += len(lines[-1])
            if len(lines) == BATCH_CASES or size >= BATCH_BYTES or count == self.total:
                self._spans[count - len(lines)] = self._spool.append(b"".join(lines))
                lines, size = [], 0

    def __iter__(self) -> Iterator[tuple[Part, list[Case]]]:
        for start, span in self._spans.items():
            yield Part(start, self.total), _decode_lines(self._spool.read(span.start, span.stop))

    def keep(self, part: Part, batch: list[Case]) -> None:
        self._spans[part.start] = self._spool.append(msgspec.json.Encoder().encode_lines(batch))


def read_batches(path: Path) -> Batches:
    if path.is_file() and BATCH_BYTES < path.stat().st_size <= MAX_SPLIT_BYTES:
        return _SpooledBatches(_read_blocks(path))
    return Batches(read_cases(path))


def _read_blocks(path: Path) -> Iterator[list[Case]]:
    spool, where, lines = Spool.of_file(path), display_path(path), 0
    # Only UTF-8 can be cut at the byte of a line's end.
    if spool.read(0, 4).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        yield read_cases(path)
        return
    for block in spool.blocks():
        try:
            text = clean_text(block, where)
            cases, problems = parse_cases(text, where)
            if problems:
                raise InputError(problems[0])
        except InputError:
            read_cases(path)  # It names every bad line, and by its number in the whole file.
            raise
        for case in cases:
            case.line += lines
        lines += count_byte(text, b"\n")
        yield cases
