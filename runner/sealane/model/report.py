"""The report: a header line, then one canonical line a case. Its SHA-256 is the pin."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.documents import StrictStruct, convert
from sealane.base.errors import InputError
from sealane.base.files import display_path, read_bytes
from sealane.base.jsonl import stored_header
from sealane.base.spool import Spool

FORMAT = 1
Outcome: TypeAlias = Literal["correct", "wrong", "declined", "error", "quarantined"]
SEVERITY: dict[Outcome, int] = {"correct": 0, "quarantined": 0, "declined": 1, "error": 2, "wrong": 3}


# For each value of `pin` in [contract], the fields of a row that it leaves out.
UNPINNED_FIELDS: dict[str, tuple[str, ...]] = {
    "all": (),
    "answers": ("served", "trace", "confidence", "withheld"),
    "outcomes": ("served", "trace", "confidence", "withheld", "status", "answer", "reason"),
}
_CHUNK = 1000


class Header(StrictStruct, frozen=True):
    """The first line of a report: the rules under which its cases were scored."""

    format: int
    lane: str
    policy: dict[str, Any]
    guards: list[str]  # the lane's own
    data: dict[str, str]  # each data file's digest
    sealed: dict[str, str]  # each sealed split's commitment

    @property
    def pin_mode(self) -> str:
        return str(self.policy.get("contract", {}).get("pin", "all"))

    def floor(self, split: str) -> float:
        """The coverage that a split must reach."""
        default = self.policy.get("contract", {}).get("min_coverage", 1.0)
        return float(self.policy.get("splits", {}).get(split, {}).get("min_coverage", default))


class Row(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """One case. Exactly one of `gold` and `decline` is set, and `answer` is UNSET unless it was answered."""

    split: str
    id: str
    input: Any
    outcome: Outcome
    gold: Any = UNSET
    decline: str | bool | None = None
    tags: list[str] | None = None
    status: str | None = None
    answer: Any = UNSET
    reason: str | None = None
    served: str | None = None
    trace: Any = None
    confidence: float | None = None
    expect: dict[str, Any] | None = None
    quarantine: str | None = None
    withheld: Literal["correct", "wrong"] | None = None  # what the threshold held back would have been

    @property
    def has_failed(self) -> bool:
        return self.outcome in ("wrong", "error")

    @property
    def question(self) -> str:
        """A digest of what was asked, and of what is right for it."""
        gold = [] if self.gold is UNSET else [self.gold]
        return canonical.digest([self.input, gold, self.decline, self.expect])


_decode_row = msgspec.json.Decoder(Row).decode


class Counts(msgspec.Struct):
    """How many cases had each outcome. A quarantined case is counted beside `n`, not in it."""

    correct: int = 0
    wrong: int = 0
    declined: int = 0
    error: int = 0
    quarantined: int = 0
    answerable: int = 0  # cases whose gold is an answer
    covered: int = 0  # of those, the ones answered correctly

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            answerable = row.decline is None
            if row.outcome == "correct":
                self.correct += 1
                self.covered += answerable
            else:
                setattr(self, row.outcome, getattr(self, row.outcome) + 1)
            self.answerable += answerable and row.outcome != "quarantined"

    @classmethod
    def total(cls, parts: Iterable["Counts"]) -> "Counts":
        return cls(*map(sum, zip(*map(msgspec.structs.astuple, parts), strict=True)))

    @property
    def n(self) -> int:
        return self.correct + self.wrong + self.declined + self.error

    @property
    def committed(self) -> int:
        return self.covered + self.wrong

    @property
    def coverage(self) -> float | None:
        return self.covered / self.answerable if self.answerable else None

    def as_json(self) -> dict[str, int]:
        counts = {name: getattr(self, name) for name in ("n", "correct", "wrong", "declined", "error")}
        return counts | {"quarantined": self.quarantined} if self.quarantined else counts


class Line(NamedTuple):
    """Where a row lies in its report."""

    number: int
    start: int
    stop: int


class Report:
    """A stored report. It decodes rows on demand, and a large one stays on disk."""

    def __init__(
        self, data: bytes | Spool, where: str = "the report", counts: dict[str, Counts] | None = None
    ) -> None:
        self._spool = data if isinstance(data, Spool) else Spool(data, secret=True)
        self._where = where
        self._counts = counts
        self.header = convert(stored_header(next(self.blocks(), b""), where), Header, where)

    @classmethod
    def read(cls, path: Path) -> "Report":
        return cls(Spool.of_file(path), display_path(path))

    def blocks(self) -> Iterator[bytes]:
        """Its bytes, a few lines at a time."""
        return map(as_written, self._spool.blocks())

    @property
    def data(self) -> bytes:
        return b"".join(self.blocks())

    @cached_property
    def sha256(self) -> str:
        return stored_digest(self._spool)

    @cached_property
    def pinned_form(self) -> "Report":
        """The report less the fields that the lane leaves out of its pin."""
        blanks = {
            name: UNSET if name == "answer" else None
            for name in UNPINNED_FIELDS.get(self.header.pin_mode, ())
        }
        if not blanks:
            return self
        rows, spool = self.rows(), Spool(secret=self._spool.secret)
        spool.append(next(self.blocks()).partition(b"\n")[0] + b"\n")
        while chunk := [msgspec.structs.replace(row, **blanks) for row in islice(rows, _CHUNK)]:
            spool.append(canonical.dump_lines(chunk))
        return Report(spool, self._where, self._counts)

    def rows(self) -> Iterator[Row]:
        """In order of split, then id."""
        for number, text in enumerate(self._texts(), 1):
            if number > 1:
                yield self._decode(number, text)

    def lines(self) -> Iterator[tuple[Line, bytes]]:
        """Each row undecoded, in the same order."""
        start = 0
        for number, text in enumerate(self._texts(), 1):
            if number > 1:
                yield Line(number, start, start + len(text)), text
            start += len(text)

    def row_at(self, line: Line) -> Row:
        return self.decode(line, self._spool.read(line.start, line.stop))

    def decode(self, line: Line, text: bytes) -> Row:
        return self._decode(line.number, text)

    def _texts(self) -> Iterator[bytes]:
        return chain.from_iterable(map(io.BytesIO, self._spool.blocks()))

    def _decode(self, number: int, text: bytes) -> Row:
        try:
            return _decode_row(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self._where}:{number}: this row is damaged: {error}") from None

    @property
    def by_split(self) -> dict[str, Counts]:
        if self._counts is None:
            counts: dict[str, Counts] = {}
            for row in self.rows():
                counts.setdefault(row.split, Counts()).add((row,))
            self._counts = counts
        return self._counts

    @property
    def counts(self) -> Counts:
        return Counts.total(self.by_split.values())


def as_written(data: bytes) -> bytes:
    """Canonical JSON holds no raw carriage return, so one that is there came from a checkout with CRLF."""
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data


def read_stored(path: Path) -> bytes:
    return as_written(read_bytes(path))


def stored_digest(spool: Spool) -> str:
    digest = hashlib.sha256()
    for block in spool.blocks():
        digest.update(as_written(block))
    return digest.hexdigest()


@dataclass(frozen=True)
class RiskPoint:
    """What a lane would score if it gave only the answers whose confidence is at least `threshold`."""

    threshold: float
    covered: int  # correct answers
    wrong: int
    answerable: int  # cases whose gold is an answer

    @property
    def committed(self) -> int:
        return self.covered + self.wrong

    @property
    def coverage(self) -> float:
        return self.covered / self.answerable if self.answerable else 0.0

    @property
    def wrong_rate(self) -> float:
        return self.wrong / self.committed


def risk_curve(rows: Iterable[Row]) -> list[RiskPoint]:
    """A point for each distinct confidence, highest first. It is empty when no answer has a confidence.

    Answers that the lane's own threshold withheld count as if they had been given.
    """
    counts = {"correct": Counter[float](), "wrong": Counter[float]()}
    answerable = 0
    for row in rows:
        answerable += row.decline is None and not row.quarantine
        outcome = row.withheld or (row.outcome if row.answer is not UNSET else None)
        # A quarantined case counts only against the decider.
        if row.confidence is not None and (
            outcome == "wrong" or (outcome == "correct" and not row.quarantine)
        ):
            counts[outcome][row.confidence] += 1
    curve, covered, wrong = [], 0, 0
    for threshold in sorted({*counts["correct"], *counts["wrong"]}, reverse=True):
        covered += counts["correct"][threshold]
        wrong += counts["wrong"][threshold]
        curve.append(RiskPoint(threshold, covered, wrong, answerable))
    return curve
