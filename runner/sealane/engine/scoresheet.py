"""Scoring: the outcome of each case, and the lines of the report."""

from operator import attrgetter
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.canonical import exact
from sealane.base.spool import Spool
from sealane.base.text import brief
from sealane.compare.base import Mismatch, Verdict
from sealane.engine.context import LaneContext
from sealane.model.cases import Case
from sealane.model.replies import Failure, Reply
from sealane.model.report import SEVERITY, Counts, Header, Outcome, Report, Row

# Rows are encoded a few thousand at a time and then dropped, which keeps memory flat.
_CHUNK = 5000
Scored = tuple[Row, str | None]


class Scoresheet:
    """Scores cases a batch at a time, and gathers their rows into a report."""

    def __init__(self, context: LaneContext, header: Header) -> None:
        self.notes: dict[str, dict[str, str]] = {}
        self.quarantined_right: dict[str, list[str]] = {}
        self.varied: dict[str, list[str]] = {}
        self._context, self._contract = context, context.contract
        rules = context.lane.spec.contract
        self._asks_only_equality = (
            self._contract.is_plain
            and rules.compare in (None, "exact")
            and rules.min_confidence is None
            and not rules.check
        )
        self._has_oracle = context.lane.has_oracle
        self._counts: dict[str, Counts] = {}
        self._spool = Spool(secret=context.sealed)
        self._spool.append(canonical.dumps(msgspec.to_builtins(header)) + b"\n")

    def add(self, split: str, cases: list[Case], attempts: list[list[Any]]) -> None:
        """`attempts` holds one list of results for each repeat. A case counts by its worst."""
        counts = self._counts.setdefault(split, Counts())
        for start in range(0, len(cases), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            some, replies = cases[chunk], [results[chunk] for results in attempts]
            if self._asks_only_equality and all(all(map(_is_plainly_right, some, one)) for one in replies):
                rows = _right_rows(split, some, replies[0], counts)
            else:
                rows = self._rows(split, some, replies, counts)
            self._spool.append(canonical.dump_lines(rows))

    def _rows(self, split: str, cases: list[Case], attempts: list[list[Any]], counts: Counts) -> list[Row]:
        repeats = [self._score(split, cases, results) for results in attempts]
        scored = repeats[0] if len(repeats) == 1 else list(map(self._worst, zip(*repeats, strict=True)))
        rows = [row for row, _ in scored]
        if notes := {row.id: note for row, note in scored if note}:
            self.notes.setdefault(split, {}).update(notes)
        before = counts.quarantined
        counts.add(rows)
        if counts.quarantined > before:
            self._note_right([row for row in rows if row.outcome == "quarantined"])
        return rows

    def report(self) -> Report:
        return Report(self._spool, counts=self._counts)

    def _score(self, split: str, cases: list[Case], results: list[Any]) -> list[Scored]:
        replies = list(map(self._contract.read_decider, results, map(attrgetter("input"), cases)))
        matches = self._matches(cases, replies)
        objections = self._context.objections(cases, replies)
        return list(map(score, [split] * len(cases), cases, replies, matches, objections))

    def _matches(self, cases: list[Case], replies: list[Reply | Failure]) -> list[Verdict]:
        matches: list[Verdict] = [False] * len(cases)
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
                    pairs.append((answer, gold, case.input))
        for position, verdict in zip(positions, self._contract.compare(pairs), strict=True):
            matches[position] = matches[position] or verdict
        return matches

    def _note_right(self, quarantined: list[Row]) -> None:
        """A quarantined case is not scored by its gold, but a bound must know whether it would have been wrong."""
        answered = [row for row in quarantined if UNSET not in (row.answer, row.gold)]
        verdicts = self._contract.compare([(row.answer, row.gold, row.input) for row in answered])
        for row, verdict in zip(answered, verdicts, strict=True):
            if verdict is True:
                self.quarantined_right.setdefault(row.split, []).append(row.id)

    def _worst(self, repeats: tuple[Scored, ...]) -> Scored:
        first = repeats[0][0]
        if any(
            (row.outcome, row.status, row.reason) != (first.outcome, first.status, first.reason)
            or not exact(row.answer, first.answer)
            for row, _ in repeats
        ):
            self.varied.setdefault(first.split, []).append(first.id)
        return max(repeats, key=lambda scored: SEVERITY[scored[0].outcome])


def _is_plainly_right(case: Case, result: Any) -> bool:
    kind = type(result)
    is_equal = (kind is str or kind is int) and kind is type(case.gold) and result == case.gold
    return is_equal and case.expect is None and case.quarantine is None


def _right_rows(split: str, cases: list[Case], answers: list[Any], counts: Counts) -> list[Row]:
    """The rows that `score` would give. Most of a large passing run comes this way, in a third of the time."""
    counts.correct += len(cases)
    counts.covered += len(cases)
    counts.answerable += len(cases)
    return [
        Row(split, one.id, one.input, "correct", one.gold, None, one.tags, "answered", answer)
        for one, answer in zip(cases, answers, strict=True)
    ]


def score(
    split: str, case: Case, reply: Reply | Failure, matches: Verdict, objection: str | Failure | None
) -> tuple[Row, str | None]:
    """The row, and a note for people that stays out of the pin.

    `matches` is the comparator's verdict on the answer, and `objection` is what the lane's check found.
    """
    row = Row(split, case.id, case.input, "error", case.gold, case.decline, case.tags)
    row.expect, row.quarantine = case.expect, case.quarantine
    if isinstance(reply, Failure):
        return row, reply.message
    row.status, row.answer, row.reason = reply.status, reply.answer, reply.reason
    row.served, row.trace = reply.served, reply.trace
    if reply.confidence is not None:
        row.confidence = reply.confidence
    if isinstance(matches, Failure):
        return row, f"the comparator failed: {matches.message}"
    if reply.withheld is not UNSET:
        row.withheld = "correct" if matches else "wrong"
    row.outcome = _against_gold(case, reply, matches is True)
    if row.outcome == "wrong":
        return row, matches.reason if isinstance(matches, Mismatch) else None
    if isinstance(objection, Failure):
        row.outcome = "error"
        return row, f"the lane's check failed: {objection.message}"
    # A decline of an answerable case is a coverage miss, whatever was expected of the answer.
    if objection is None and case.expect and (reply.answer is not UNSET or case.decline):
        objection = _unmet(case.expect, reply.as_dict(), "")
    if objection is not None:
        row.outcome = "wrong"
    elif case.quarantine:
        row.outcome = "quarantined"
    return row, objection


def _against_gold(case: Case, reply: Reply, matches: bool) -> Outcome:
    if reply.answer is not UNSET:
        return "correct" if matches else "wrong"
    return (
        "correct" if case.decline is True or (case.decline and case.decline == reply.reason) else "declined"
    )


def _unmet(expected: dict[str, Any], actual: dict[str, Any], prefix: str) -> str | None:
    """Objects match by subset, so that a case can fix one field of a trace."""
    for key, wanted in sorted(expected.items()):
        found = actual.get(key)
        if isinstance(wanted, dict) and isinstance(found, dict):
            if problem := _unmet(wanted, found, f"{prefix}{key}."):
                return problem
        elif not exact(found, wanted):
            return f"expected {prefix}{key} {brief(wanted)}, got {brief(found)}"
    return None
