"""The verdicts, findings and headline figures of a lane and of a workspace, worded once for every format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sealane.base.stats import percent
from sealane.base.text import plural, sentence
from sealane.gate.status import LaneStatus
from sealane.holdout import demonstration
from sealane.model.judging import is_unchecked
from sealane.model.problems import SCORE_KINDS, Bound, Kind, Problem
from sealane.model.report import Counts
from sealane.model.review import Review
from sealane.model.runs import GuardResult

if TYPE_CHECKING:
    from sealane.holdout.status import SealedState

# A word or two for each kind of problem, fit for a badge. Neighbours with one label are shown as one finding.
_LABELS = {
    Kind.CANNOT_RUN: "Broken",
    Kind.NO_LANE: "Broken",
    Kind.GUARD_FAILED: "Unsound",
    Kind.PIN_EDITED: "Pin broken",
    Kind.GUARDS_SKIPPED: "Guards not applicable",
    Kind.QUARANTINED_RIGHT: "Quarantined and right",
    Kind.APPROVED: "Weakened, with approval",
    Kind.SPELLED_OUT: "Inputs in the source",
    Kind.VARIED: "Answers vary",
    Kind.UNCONFINED: "Not confined",
    Kind.HOLDOUT_MISSING: "Holdout not attested",
    Kind.DEMONSTRATION: "Holdout demonstration",
} | dict.fromkeys(SCORE_KINDS, "Failed")
OUT_OF_DATE = (Kind.STALE, Kind.PARTIAL, Kind.DRIFTED, Kind.NOT_RUN)
_SEALED_STATES = {Kind.DEMONSTRATION: "demonstration", Kind.HOLDOUT_MISSING: "not attested"}


@dataclass(frozen=True)
class Finding:
    """A problem as it is shown: a label, and whole sentences that end with the fix if there is one."""

    label: str
    text: str


def findings(status: LaneStatus, problems: Sequence[Problem]) -> list[Finding]:
    found = []
    for label, group in groupby(problems, lambda problem: _label(status, problem)):
        alike = list(group)
        details = dict.fromkeys(problem.detail for problem in alike if problem.detail)
        text = " ".join([sentence("; ".join(problem.reason for problem in alike)), *details])
        found.append(Finding(label, portable(status, text)))
    return found


def _label(status: LaneStatus, problem: Problem) -> str:
    if problem.kind is Kind.BASELINE and not status.policy.blocks(problem.kind):
        return f"{status.known_count:,} known"
    if problem.kind is Kind.QUARANTINED:
        return f"{status.counts.quarantined:,} quarantined"
    return _LABELS.get(problem.kind) or problem.kind.name.replace("_", " ").capitalize()


def blockers(status: LaneStatus) -> list[Finding]:
    return findings(status, status.blockers)


def cautions(status: LaneStatus) -> list[Finding]:
    return findings(status, status.warnings)


def verdict(status: LaneStatus) -> str:
    if status.status == "baseline":
        return "Baseline"
    if status.passed:
        return "Passed" if status.run else "Passed when pinned"
    return _label(status, status.blockers[0])


def source(status: LaneStatus) -> str:
    if status.run:
        return f"the latest run, {status.run.sidecar.started.replace('T', ' ').replace('Z', ' UTC')}"
    if status.pin and status.report:
        return f"the pin of {status.pin.history[-1].date}" if status.pin.history else "the pin"
    return "no run and no pin" if status.has(Kind.NOT_RUN) else "no readable result"


def portable(status: LaneStatus, message: str) -> str:
    """Reports travel, so they name files from the workspace and not from this machine's root."""
    return message.replace(f"{status.workspace.root}/", "")


def guards(status: LaneStatus) -> list[GuardResult]:
    return [
        replace(guard, problems=[portable(status, problem) for problem in guard.problems])
        for guard in (status.run.sidecar.guards if status.run else ())
    ]


def remarks(status: LaneStatus) -> list[str]:
    return [portable(status, remark) for remark in (status.run.sidecar.remarks if status.run else ())]


@dataclass(frozen=True)
class SealedSplit:
    """What may be shown of a sealed split: its receipt, its released totals and its budget."""

    name: str
    state: str
    finding: Finding | None  # None only for a real holdout that today's code passed
    blocks: bool
    facts: list[tuple[str, str]]


def sealed_splits(status: LaneStatus) -> list[SealedSplit]:
    def shown(
        name: str, state: str, problem: Problem | None, facts: Iterable[tuple[str, str]]
    ) -> SealedSplit:
        if problem is None:
            return SealedSplit(name, state, None, False, list(facts))
        word, blocks = _SEALED_STATES.get(problem.kind, state), status.policy.blocks(problem.kind)
        return SealedSplit(name, word, findings(status, [problem])[0], blocks, list(facts))

    dropped = [problem for problem in status.problems if problem.kind is Kind.HOLDOUT_DROPPED]
    return [
        *(shown(state.split, state.state, state.problem, _sealed_facts(state)) for state in status.sealed),
        *(shown(str(problem.split), "dropped", problem, ()) for problem in dropped),
    ]


def holdout_state(status: LaneStatus) -> str:
    states = dict.fromkeys(split.state for split in sealed_splits(status))
    return ", ".join(states) or ("none" if status.lane and not status.secret else "unknown")


def totals_text(totals: Counts) -> str:
    coverage = "" if totals.coverage is None else f", coverage {percent(totals.coverage)}"
    return ", ".join(f"{name} = {count:,}" for name, count in totals.as_json().items()) + coverage


def bound_method(state: "SealedState") -> str:
    return f"95% upper bound, corrected for a budget of {plural(state.shares, 'look')}"


def _sealed_facts(state: "SealedState") -> Iterator[tuple[str, str]]:
    earlier = "earlier " if state.state == "stale" else ""
    if receipt := state.receipt:
        yield f"{earlier}receipt", f"{receipt.result.status}, {receipt.time}"
        yield "signer", receipt.signer
        yield "code fingerprint", receipt.fingerprint[:12]
        if receipt.result.failed_guards:
            yield "failed guards", ", ".join(receipt.result.failed_guards)
        if state.totals:
            yield f"{earlier}totals", totals_text(state.totals)
        else:
            yield "totals", "not released"
    if state.bound is not None:
        yield f"{earlier}wrong rate", f"≤ {percent(state.bound)} ({bound_method(state)})"
    if state.budget is not None:
        yield "budget", f"{state.looks_left} of {plural(state.budget, 'look')} left"
    labels = [demonstration.LABEL] if state.demonstration and state.state != "attested" else []
    yield from (("note", remark) for remark in (*labels, *state.remarks))


@dataclass(frozen=True)
class Coverage:
    """A lane's coverage against its floors."""

    share: str
    floor: str  # such as "floor 80%", or which split misses its own
    is_short: bool


def coverage_text(counts: Counts) -> str:
    return "n/a" if counts.coverage is None else percent(counts.coverage)


def bound_text(bound: Bound) -> str:
    return (
        "unknown"
        if bound.value is None
        else f"≤ {percent(bound.value)}{', judge unchecked' if is_unchecked(bound.judge) else ''}"
    )


def weakenings_lead(statuses: Sequence[LaneStatus]) -> str:
    """The sentence above the list of weakenings. Empty when there is none."""
    total, review = sum(len(status.weakenings) for status in statuses), _review(statuses)
    since = f"at {review.base} ({review.commit[:12]})" if review else "in the pin that this replaces"
    return f"The gate is weaker than {since} in {plural(total, 'way')}:" if total else ""


def approval_sentence(statuses: Sequence[LaneStatus]) -> str:
    review = _review(statuses)
    if review is None or review.approval is None:
        return ""
    if review.is_approved:
        return f"This list was approved: {review.approval}"
    void = "The approval that was given is for another list. " if review.given else ""
    return f"{void}A reviewer who accepts all of this can give --approve {review.approval}"


def _review(statuses: Sequence[LaneStatus]) -> Review | None:
    return next((status.review for status in statuses if status.weakenings), None)


def quarantined_now_right(status: LaneStatus) -> int:
    """How many quarantined cases match their gold now, and gave another answer in the pin."""
    right = {(row.split, row.id) for row in status.quarantined[0]}
    return sum(
        (change.split, change.id) in right and "answer" in change.names
        for change in (status.diff.cases if status.diff else ())
    )


def coverage(status: LaneStatus) -> Coverage:
    """Floors hold split by split, so a good total never hides a split that misses its own."""
    report = status.report
    if report is None:
        return Coverage("n/a", "nothing scored", False)
    short = sorted(status.short_splits)
    floors = sorted({report.header.floor(split) for split in short or report.by_split})
    floor = " to ".join(dict.fromkeys(map(percent, floors[:1] + floors[-1:])))
    if not short:
        words = f"floor {floor}" if floors else "nothing scored"
    elif len(report.by_split) == 1:
        words = f"misses floor {floor}"
    else:
        words = f"{short[0] if len(short) == 1 else plural(len(short), 'split')}: misses floor {floor}"
    return Coverage(coverage_text(status.counts), words, bool(short))


def lanes_left_out(statuses: Sequence[LaneStatus]) -> list[str]:
    return sorted(set(statuses[0].workspace.lane_names()) - {status.name for status in statuses})
