"""Typed problems, the verdict that they add up to, and the policy by which each command weighs them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from typing import Literal, TypeAlias

from sealane.base.errors import BAD_INPUT, FAILED, PASSED, UNSOUND
from sealane.base.stats import percent, upper_bound
from sealane.base.text import plural
from sealane.model.report import Counts, Header

Status: TypeAlias = Literal["passed", "failed", "error", "unsound"]
EXIT_CODES: dict[Status, int] = {"passed": PASSED, "failed": FAILED, "error": BAD_INPUT, "unsound": UNSOUND}


class Kind(Enum):
    """What a problem is about. Problems are shown in this order, which is the gravest first."""

    CANNOT_RUN = auto()
    GUARD_FAILED = auto()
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
    QUARANTINED = auto()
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
        is_sealed = self.kind in RECEIPT_KINDS or self.kind in (Kind.LOOK_UNSOUND, Kind.LOOK_FAILED)
        return f"{'sealed ' if is_sealed else ''}split {self.split}: {self.message}"


@dataclass(frozen=True)
class Policy:
    """How a command weighs problems. A kind that it does not list blocks, so a new kind fails closed."""

    warns: frozenset[Kind] = frozenset()
    ignores: frozenset[Kind] = frozenset()

    def blocks(self, kind: Kind) -> bool:
        return kind not in self.warns and kind not in self.ignores

    def heeds(self, kinds: frozenset[Kind]) -> bool:
        return not kinds <= self.ignores


SCORE_KINDS = frozenset({Kind.WRONG_ANSWERS, Kind.ERRORS, Kind.BELOW_FLOOR, Kind.NOTHING_PROVED})
PIN_KINDS = frozenset({Kind.NO_LANE, Kind.PIN_EDITED, Kind.NOT_PINNED, Kind.DRIFTED})
_UNATTESTED = frozenset({Kind.HOLDOUT_STALE, Kind.HOLDOUT_MISSING, Kind.HOLDOUT_DROPPED})
RECEIPT_KINDS = _UNATTESTED | {Kind.HOLDOUT_FAILED, Kind.HOLDOUT_INVALID, Kind.DEMONSTRATION}
# A run's own lines already say these.
_NOTES = frozenset(
    {Kind.QUARANTINED, Kind.PIN_ONLY, Kind.GUARDS_SKIPPED, Kind.VARIED, Kind.UNCONFINED, Kind.WARNING}
)
_ADVICE = frozenset({Kind.NO_HOLDOUT, Kind.ENVELOPE_STALE})

RUN = Policy(ignores=PIN_KINDS | RECEIPT_KINDS | _NOTES | _ADVICE | {Kind.PARTIAL})
DIFF = Policy(frozenset({Kind.PARTIAL}), RECEIPT_KINDS | _NOTES | _ADVICE)
VERIFY = Policy(_UNATTESTED | {Kind.ENVELOPE_STALE, Kind.DEMONSTRATION}, _NOTES | {Kind.NO_HOLDOUT})
RELEASE = Policy(frozenset({Kind.ENVELOPE_STALE, Kind.DEMONSTRATION}), _NOTES)
# A release of a whole workspace may include lanes with no holdout, provided that some lane has one.
RELEASE_BESIDE_HOLDOUT = Policy(RELEASE.warns | {Kind.NO_HOLDOUT}, _NOTES)
REPORT = Policy(_UNATTESTED | _NOTES | {Kind.NOT_PINNED, Kind.DEMONSTRATION}, _ADVICE)


def status_of(blockers: Iterable[Problem]) -> Status:
    """The one rule that turns problems into a verdict."""
    kinds = {problem.kind for problem in blockers}
    if Kind.CANNOT_RUN in kinds:
        return "error"
    if Kind.GUARD_FAILED in kinds or Kind.LOOK_UNSOUND in kinds:
        return "unsound"
    return "failed" if kinds else "passed"


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=EXIT_CODES.__getitem__)


def score_problems(header: Header, by_split: dict[str, Counts]) -> list[Problem]:
    """What a report's counts hold against it."""
    total = Counts.total(by_split.values())
    problems = [
        Problem(kind, plural(count, noun))
        for kind, count, noun in (
            (Kind.WRONG_ANSWERS, total.wrong, "wrong answer"),
            (Kind.ERRORS, total.error, "error"),
        )
        if count
    ]
    for split, counts in by_split.items():
        problems += _shortfalls(split, counts, header.floor(split))
    if not total.n:
        problems.append(Problem(Kind.NOTHING_PROVED, "no case was scored"))
    elif not total.covered and not problems:
        why = "no case was answered, and a decider that declines everything proves nothing"
        problems.append(Problem(Kind.NOTHING_PROVED, why))
    return problems


def _shortfalls(split: str, counts: Counts, floor: float) -> Iterator[Problem]:
    if not counts.n:
        yield Problem(Kind.NOTHING_PROVED, "every case is quarantined", split=split)
    elif floor == 1:
        if counts.declined:
            why = f"{counts.declined:,} declined, and min_coverage is 100%"
            yield Problem(Kind.BELOW_FLOOR, why, split=split)
    elif counts.covered < Decimal(repr(floor)) * counts.answerable:  # In floats, 0.07 * 100 is above 7.
        why = f"coverage is {percent(counts.coverage or 0)}, below its floor of {percent(floor)}"
        yield Problem(Kind.BELOW_FLOOR, why, split=split)


def bound_sentence(counts: Counts) -> str:
    if not counts.committed:
        return "Nothing was answered, so the wrong rate is unknown."
    bound = percent(upper_bound(counts.wrong, counts.committed))
    return (
        f"{counts.wrong:,} wrong of {plural(counts.committed, 'committed answer')} allows a wrong rate of up to "
        f"{bound} (95% upper bound, assuming independent cases)."
    )
