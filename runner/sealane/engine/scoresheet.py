"""Turning a split's results into the lines of a report."""

from typing import Any

import msgspec
from msgspec import UNSET

from sealane import canonical
from sealane.data.cases import Case
from sealane.data.compare import exact
from sealane.data.lane import Lane
from sealane.data.replies import Contract, Failure, Reply
from sealane.data.report import Counts, Header, Report, Row
from sealane.data.scoring import SEVERITY, score
from sealane.workers.lane_functions import LaneFunctions

# Rows are encoded a few thousand at a time and then dropped, which keeps memory flat.
_CHUNK = 5000
Scored = tuple[Row, str | None]


class Scoresheet:
    def __init__(self, lane: Lane, header: Header, functions: LaneFunctions) -> None:
        self.notes: dict[str, dict[str, str]] = {}
        self.varied: dict[str, list[str]] = {}
        self._contract = Contract(lane.spec)
        self._has_oracle = lane.spec.oracle.labels is None
        self._functions = functions
        self._counts: dict[str, Counts] = {}
        self._lines = [canonical.dumps(msgspec.to_builtins(header)) + b"\n"]

    def add(self, split: str, cases: list[Case], attempts: list[list[Any]]) -> None:
        """`attempts` holds one list of results for each repeat. A case counts by its worst."""
        counts = self._counts.setdefault(split, Counts())
        for start in range(0, len(cases), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            repeats = [self._score(split, cases[chunk], results[chunk]) for results in attempts]
            scored = repeats[0] if len(repeats) == 1 else list(map(self._worst, zip(*repeats, strict=True)))
            rows = [row for row, _ in scored]
            if notes := {row.id: note for row, note in scored if note}:
                self.notes.setdefault(split, {}).update(notes)
            counts.add(rows)
            self._lines.append(canonical.dump_lines(rows))

    def report(self) -> Report:
        self._lines = [b"".join(self._lines)]
        return Report(self._lines[0], counts=self._counts)

    def _score(self, split: str, cases: list[Case], results: list[Any]) -> list[Scored]:
        replies = list(map(self._contract.read_decider, results))
        matches = self._matches(cases, replies)
        objections = self._functions.check(cases, replies)
        return list(map(score, [split] * len(cases), cases, replies, matches, objections))

    def _matches(self, cases: list[Case], replies: list[Reply | Failure]) -> list[bool | Failure]:
        matches: list[bool | Failure] = [False] * len(cases)
        positions, pairs = [], []
        for position, (case, reply) in enumerate(zip(cases, replies, strict=True)):
            if isinstance(reply, Failure):
                continue
            answer = reply.withheld if reply.answer is UNSET else reply.answer
            if answer is UNSET:
                continue
            if case.quarantine and not self._has_oracle:
                matches[position] = True
                continue
            # A quarantined answer may side with the gold or with the oracle. Any third answer is wrong by both.
            for gold in (case.gold, case.disputed):
                if gold is not UNSET:
                    positions.append(position)
                    pairs.append((answer, gold))
        for position, verdict in zip(positions, self._functions.compare(pairs), strict=True):
            matches[position] = matches[position] or verdict
        return matches

    def _worst(self, repeats: tuple[Scored, ...]) -> Scored:
        first = repeats[0][0]
        if any(
            (row.outcome, row.status, row.reason) != (first.outcome, first.status, first.reason)
            or not exact(row.answer, first.answer)
            for row, _ in repeats
        ):
            self.varied.setdefault(first.split, []).append(first.id)
        return max(repeats, key=lambda scored: SEVERITY[scored[0].outcome])
