"""The report: a header line, then one canonical line a case. Its SHA-256 is the pin."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import UNSET

from sealane import canonical
from sealane.data.documents import Closed, convert
from sealane.errors import InputError
from sealane.files import read_bytes, shown

FORMAT = 1
Outcome: TypeAlias = Literal["correct", "wrong", "declined", "error", "quarantined"]


class Header(Closed, frozen=True):
    format: int
    lane: str
    policy: dict[str, Any]
    guards: list[str]  # the lane's own
    data: dict[str, str]  # each data file's digest
    sealed: dict[str, str]  # each sealed split's commitment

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


class Counts(msgspec.Struct):
    """A quarantined case is counted beside `n`, not in it."""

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


class Report:
    """Holds the bytes alone and decodes rows on demand, so that a million cases fit in memory."""

    def __init__(
        self, data: bytes, where: str = "the report", counts: dict[str, Counts] | None = None
    ) -> None:
        self.data = data
        self._where = where
        self._counts = counts
        try:
            first = canonical.loads(data[: max(data.find(b"\n"), 0)])
        except ValueError as error:
            raise InputError(f"{where}:1: this is not a sealane report: {error}") from None
        self.header = convert(first, Header, where)

    @classmethod
    def read(cls, path: Path) -> "Report":
        return cls(read_stored(path), shown(path))

    @cached_property
    def sha256(self) -> str:
        return canonical.sha256(self.data)

    def rows(self) -> Iterator[Row]:
        """In order of split, then id."""
        decode = msgspec.json.Decoder(Row).decode
        start, number = self.data.find(b"\n") + 1, 2
        while start < len(self.data):
            end = self.data.find(b"\n", start) + 1 or len(self.data)
            try:
                yield decode(self.data[start:end])
            except (ValueError, RecursionError) as error:
                raise InputError(f"{self._where}:{number}: this is not a report's row: {error}") from None
            start, number = end, number + 1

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


def read_stored(path: Path) -> bytes:
    """Canonical JSON holds no raw carriage return, so one that is there came from a checkout with CRLF."""
    return read_bytes(path).replace(b"\r\n", b"\n")
