"""Typed problems, the verdict that they add up to, and the policy by which each command weighs them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from typing import Literal, TypeAlias

from sealane.base.errors import BAD_INPUT, FAILED, PASSED, UNSOUND
from sealane.base.stats import Agreement, percent
from sealane.base.text import plural
from sealane.model.judging import judged_bound_sentence, wrong_rate_bound
from sealane.model.report import Counts, Header

Status: TypeAlias = Literal["passed", "baseline", "failed", "error", "unsound"]
# From the best to the worst.
EXIT_CODES: dict[Status, int] = {
    "passed": PASSED,
    "baseline": PASSED,
    "failed": FAILED,
    "error": BAD_INPUT,
    "unsound": UNSOUND,
}


class Kind(Enum):
    """What a problem is about. Problems are shown in this order, which is the gravest first."""

    CANNOT_RUN = auto()
    GUARD_FAILED = auto()
    WEAKENED = auto()
    WRONG_ANSWERS = auto()
    ERRORS = auto()
    BELOW_FLOOR = auto()
    NOTHING_PROVED = auto()
    FLAKY = auto()
    NOT_RUN = auto()
    NO_LANE = auto()
    PIN_EDITED = auto()
    LOOK_UNSOUND = auto()  # this and the next are of a sealed run that has just been made
    LOOK_FAILED = auto()
    HOLDOUT_FAILED = auto()
    HOLDOUT_INVALID = auto()
    STALE = auto()
    PARTIAL = auto()
    DRIFTED = auto()
    APPROVED = auto()  # weakenings that --approve names
    BASELINE = auto()
    HOLDOUT_BASELINE = auto()
    SPELLED_OUT = auto()
    QUARANTINED = auto()
    QUARANTINED_RIGHT = auto()
    PIN_ONLY = auto()
    NOT_PINNED = auto()
    GUARDS_SKIPPED = auto()
    VARIED = auto()
    UNCONFINED = auto()
    WARNING = auto()
    HOLDOUT_STALE = auto()
    HOLDOUT_MISSING = auto()
    HOLDOUT_DROPPED = auto()
    DEMONSTRATION = auto()
    NO_HOLDOUT = auto()
    ENVELOPE_STALE = auto()


@dataclass(frozen=True)
class Problem:
    """One fact against a lane. `message` is a clause, and `detail` is sentences that explain it or give the fix."""

    kind: Kind
    message: str
    detail: str = ""
    split: str | None = None

    @property
    def reason(self) -> str:
        """The message, with the split that it is about."""
        if self.split is None:
            return self.message
        is_sealed = self.kind in RECEIPT_KINDS or self.kind in (
            Kind.LOOK_UNSOUND,
            Kind.LOOK_FAILED,
            Kind.HOLDOUT_BASELINE,
        )
        return f"{'sealed ' if is_sealed else ''}split {self.split}: {self.message}"


@dataclass(frozen=True)
class Policy:
    """How a command weighs problems. A kind that it does not list blocks, so a new kind fails closed."""

    warns: frozenset[Kind] = frozenset()
    ignores: frozenset[Kind] = frozenset()

    def blocks(self, kind: Kind) -> bool:
        return kind not in self.warns and kind not in self.ignores

    def allowing(self, kinds: frozenset[Kind]) -> "Policy":
        return Policy(self.warns | kinds, self.ignores - kinds)

    def heeds(self, kinds: frozenset[Kind]) -> bool:
        return not kinds <= self.ignores


SCORE_KINDS = frozenset({Kind.WRONG_ANSWERS, Kind.ERRORS, Kind.BELOW_FLOOR, Kind.NOTHING_PROVED})
PIN_KINDS = frozenset({Kind.NO_LANE, Kind.PIN_EDITED, Kind.NOT_PINNED, Kind.DRIFTED})
_UNATTESTED = frozenset({Kind.HOLDOUT_STALE, Kind.HOLDOUT_MISSING, Kind.HOLDOUT_DROPPED})
RECEIPT_KINDS = _UNATTESTED | {Kind.HOLDOUT_FAILED, Kind.HOLDOUT_INVALID, Kind.DEMONSTRATION}
BASELINE_KINDS = frozenset({Kind.BASELINE, Kind.HOLDOUT_BASELINE})
# A run's own lines already say these.
_NOTES = frozenset(
    {Kind.QUARANTINED, Kind.QUARANTINED_RIGHT, Kind.PIN_ONLY, Kind.GUARDS_SKIPPED}
    | {Kind.VARIED, Kind.UNCONFINED, Kind.WARNING}
)
_ADVICE = frozenset({Kind.NO_HOLDOUT, Kind.ENVELOPE_STALE})
_REVIEWED = frozenset({Kind.APPROVED, Kind.SPELLED_OUT})

RUN = Policy(BASELINE_KINDS, PIN_KINDS | RECEIPT_KINDS | _NOTES | _ADVICE | {Kind.PARTIAL})
DIFF = Policy(BASELINE_KINDS | {Kind.PARTIAL}, RECEIPT_KINDS | _NOTES | _ADVICE)
RELEASE = Policy(_REVIEWED | {Kind.ENVELOPE_STALE, Kind.DEMONSTRATION}, _NOTES)
VERIFY = Policy(RELEASE.warns | _UNATTESTED | BASELINE_KINDS, _NOTES | {Kind.NO_HOLDOUT})
REPORT = Policy(
    _UNATTESTED | _NOTES | _REVIEWED | BASELINE_KINDS | {Kind.NOT_PINNED, Kind.DEMONSTRATION}, _ADVICE
)


def status_of(problems: Iterable[Problem], policy: Policy = Policy()) -> Status:
    """The one rule that turns problems into a verdict. A baseline may be allowed, but it is never a pass."""
    kinds = {problem.kind for problem in problems}
    blocking = set(filter(policy.blocks, kinds))
    if Kind.CANNOT_RUN in blocking:
        return "error"
    if blocking & {Kind.GUARD_FAILED, Kind.LOOK_UNSOUND}:
        return "unsound"
    return "failed" if blocking else "baseline" if kinds & BASELINE_KINDS else "passed"


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=list(EXIT_CODES).index)


def score_problems(
    header: Header, by_split: dict[str, Counts], known: dict[str, Counts] | None = None
) -> list[Problem]:
    """What a report's counts hold against it. `known` counts, by split, the failures that a baseline lists."""
    known = known or {}
    total, listed = Counts.total(by_split.values()), Counts.total(known.values())
    failures = (
        (Kind.WRONG_ANSWERS, total.wrong - listed.wrong, "wrong answer"),
        (Kind.ERRORS, total.error - listed.error, "error"),
    )
    beyond = " beyond the baseline" if listed.n else ""
    problems = [Problem(kind, plural(count, noun) + beyond) for kind, count, noun in failures if count]
    for split, counts in by_split.items():
        problems += _shortfalls(split, counts, header.floor(split), known.get(split, Counts()))
    if not total.n:
        problems.append(Problem(Kind.NOTHING_PROVED, "no case was scored"))
    elif not total.covered and not problems:
        why = "no case was answered, and a decider that declines everything proves nothing"
        problems.append(Problem(Kind.NOTHING_PROVED, "no answer was right" if listed.n else why))
    if listed.n:
        tally = f"{listed.wrong:,} wrong, {plural(listed.error, 'error')}"
        why = f"it has not passed: {plural(listed.n, 'known failure')} in its baseline ({tally})"
        problems.append(Problem(Kind.BASELINE, why, "A release needs wrong = 0, or --allow-baseline."))
    return problems


def _shortfalls(split: str, counts: Counts, floor: float, known: Counts) -> Iterator[Problem]:
    """A floor limits declines, so the failures that a baseline lists are not held against it again."""
    if not counts.n:
        yield Problem(Kind.NOTHING_PROVED, "every case is quarantined", split=split)
    elif floor == 1:
        if counts.declined:
            why = f"{counts.declined:,} declined, and min_coverage is 100%"
            yield Problem(Kind.BELOW_FLOOR, why, split=split)
    # In floats, 0.07 * 100 is above 7.
    elif counts.covered + known.answerable < Decimal(repr(floor)) * counts.answerable:
        why = f"coverage is {percent(counts.coverage or 0)}, below its floor of {percent(floor)}"
        yield Problem(Kind.BELOW_FLOOR, why, split=split)


@dataclass(frozen=True)
class Bound:
    """The 95% upper bound on the wrong rate. A quarantined answer that differs from its gold counts as wrong."""

    counts: Counts  # with those among the wrong
    disputed: int
    judge: Agreement | None  # None when no model judged the answers

    @classmethod
    def of(cls, counts: Counts, disputed: int | None = None, judge: Agreement | None = None) -> "Bound":
        """Where it is not known how many quarantined answers differ, all of them are taken to."""
        disputed = counts.quarantined if disputed is None else disputed
        return cls(Counts.total([counts, Counts(wrong=disputed)]), disputed, judge)

    @property
    def committed(self) -> int:
        return self.counts.committed

    @property
    def value(self) -> float | None:
        return wrong_rate_bound(self.counts, self.judge) if self.committed else None

    @property
    def sentence(self) -> str:
        if self.value is None:
            return "Nothing was answered, so the wrong rate is unknown."
        counting = (
            f" That counts {plural(self.disputed, 'quarantined answer')} as wrong." if self.disputed else ""
        )
        if self.judge is not None:
            return judged_bound_sentence(self.counts, self.judge) + counting
        return (
            f"{self.counts.wrong:,} wrong of {plural(self.committed, 'committed answer')} allows a wrong rate of up "
            f"to {percent(self.value)} (95% upper bound, assuming independent cases).{counting}"
        )
