"""Whether a lane verifies, and whether it can be released: its problems, weighed as `verify` would weigh them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sealane.base.text import plural
from sealane.gate.status import LaneStatus
from sealane.model.problems import BASELINE_KINDS, RELEASE, VERIFY, Kind, Policy, Problem
from sealane.render import summary

# From the worst to the best.
_TONES = ("bad", "warn", "pinned", "good")
_NO_HOLDOUT = "it has no sealed split, so it can go only in a release of a whole workspace that has one"


@dataclass(frozen=True)
class Answer:
    """One of the two questions, answered."""

    is_yes: bool
    word: str
    tone: str
    why: str = ""  # what is missing, or what qualifies a yes

    @property
    def text(self) -> str:
        return f"{self.word}: {self.why}" if self.why else self.word


def verifies(status: LaneStatus) -> Answer:
    if blockers := _blockers(status, VERIFY):
        return Answer(False, "Does not verify", _tone_of(status), _labels(status, blockers))
    if any(map(status.has, BASELINE_KINDS)):
        return Answer(True, "Verifies", "warn", "as a baseline, with known failures")
    if status.lane is None:
        return Answer(True, "Verifies", "warn", "the lane is gone, so nothing of it is checked")
    return Answer(True, "Verifies", "good") if status.run else Answer(True, "Verified when pinned", "pinned")


def releases(status: LaneStatus) -> Answer:
    blockers = _blockers(status, RELEASE)
    if not blockers:
        if status.has(Kind.DEMONSTRATION):
            return Answer(True, "Can be released", "warn", "on a demonstration, which proves nothing")
        if status.run or status.lane is None:
            return Answer(True, "Can be released", verifies(status).tone)
        return Answer(True, "Can be released", "pinned", "if it still gives its pin")
    missing = ["it does not verify"] if _blockers(status, VERIFY) else []
    missing += (_lack(status, problem) for problem in blockers if not VERIFY.blocks(problem.kind))
    tone = "bad" if _failed_last(status) else "pinned" if _lacks_only_a_holdout(status) else _tone_of(status)
    return Answer(False, "Cannot be released", tone, "; ".join(dict.fromkeys(missing)))


def tone(status: LaneStatus) -> str:
    """Green is for a lane that can ship."""
    return min(verifies(status).tone, releases(status).tone, key=_TONES.index)


def heading(status: LaneStatus) -> str:
    """The verdict, with what would make a bare pass mislead."""
    verdict = summary.verdict(status)
    if status.ok and status.lane is None:
        return "Lane removed"
    if status.ok and _failed_last(status):
        return "Last holdout run failed"
    return f"{verdict}, but not pinned" if status.ok and status.has(Kind.NOT_PINNED) else verdict


def headline(statuses: Sequence[LaneStatus]) -> str:
    total, blocked = len(statuses), sum(not status.passed for status in statuses)
    verified = sum(verifies(status).is_yes for status in statuses)
    both = f"{verified:,} {'verifies' if verified == 1 else 'verify'}"
    both += f", {sum(releases(status).is_yes for status in statuses):,} can be released"
    if blocked:
        known = sum(status.ok and not status.passed for status in statuses)
        allowed = f" ({known:,} with only known failures)" if known else ""
        return f"{blocked:,} of {plural(total, 'lane')} did not pass{allowed}; {both}"
    when = "" if all(status.run for status in statuses) else ", as last run or pinned"
    return f"Of {plural(total, 'lane')}, {both}{when}"


def release_sentence(statuses: Sequence[LaneStatus]) -> str:
    """What `verify --release` would say of these lanes together."""
    bare = sum(map(_lacks_only_a_holdout, statuses))
    if held := sum(not releases(status).is_yes for status in statuses) - bare:
        besides = f" {bare:,} more would be checked by a pin alone." if bare else ""
        return f"A release is blocked by {plural(held, 'lane')}.{besides}"
    if bare == len(statuses):
        return "A release is blocked, since it needs a lane with a sealed split."
    if bare and summary.lanes_left_out(statuses):
        return f"A release of these lanes alone is blocked, since {plural(bare, 'lane')} would have no sealed split."
    if bare:
        return f"The whole workspace can be released, with {plural(bare, 'lane')} checked by a pin alone."
    return "Nothing here blocks a release."


def overall_tone(statuses: Sequence[LaneStatus]) -> str:
    return "bad" if any(not status.ok for status in statuses) else min(map(tone, statuses), key=_TONES.index)


def worst_first(statuses: Sequence[LaneStatus]) -> list[LaneStatus]:
    return sorted(statuses, key=lambda status: (status.ok, _TONES.index(tone(status))))


def _blockers(status: LaneStatus, policy: Policy) -> list[Problem]:
    blockers = (problem for problem in status.problems if policy.blocks(problem.kind))
    return sorted(blockers, key=lambda problem: problem.kind.value)


def _tone_of(status: LaneStatus) -> str:
    return "warn" if status.ok or status.blockers[0].kind in summary.OUT_OF_DATE else "bad"


def _labels(status: LaneStatus, problems: Sequence[Problem]) -> str:
    return "; ".join(dict.fromkeys(finding.label.lower() for finding in summary.findings(status, problems)))


def _lacks_only_a_holdout(status: LaneStatus) -> bool:
    return {problem.kind for problem in _blockers(status, RELEASE)} == {Kind.NO_HOLDOUT}


def _failed_last(status: LaneStatus) -> set[str]:
    """The sealed splits whose last run failed, on code that has changed since."""
    return {
        state.split
        for state in status.sealed
        if state.state in ("stale", "missing") and state.last_status in ("failed", "unsound")
    }


def _lack(status: LaneStatus, problem: Problem) -> str:
    if problem.kind is Kind.NO_HOLDOUT:
        return _NO_HOLDOUT
    if problem.kind in BASELINE_KINDS:
        return "it has known failures, which need --allow-baseline"
    if problem.split in _failed_last(status):
        return f"sealed split {problem.split} failed its last run, and today's code has not been run on it"
    return problem.reason
