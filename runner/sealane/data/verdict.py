"""Whether counts pass, and what a pass is worth."""

from decimal import Decimal

from sealane.data.report import Counts, Header
from sealane.stats import percent, upper_bound
from sealane.text import plural


def failure_reasons(header: Header, by_split: dict[str, Counts]) -> list[str]:
    """Why the lane fails. It passes only when there is no reason."""
    total = Counts.total(by_split.values())
    reasons = []
    if total.wrong:
        reasons.append(plural(total.wrong, "wrong answer"))
    if total.error:
        reasons.append(plural(total.error, "error"))
    for split, counts in by_split.items():
        if shortfall := _shortfall(counts, header.floor(split)):
            reasons.append(f"split {split}: {shortfall}")
    if not total.n:
        reasons.append("no case was scored")
    elif not total.covered and not reasons:
        reasons.append("no case was answered, and a decider that declines everything proves nothing")
    return reasons


def _shortfall(counts: Counts, floor: float) -> str | None:
    if not counts.n:
        return "every case is quarantined"
    if floor == 1:
        return f"{counts.declined:,} declined, and min_coverage is 100%" if counts.declined else None
    # In floats, 0.07 * 100 is above 7.
    if counts.covered < Decimal(repr(floor)) * counts.answerable:
        return f"coverage is {percent(counts.coverage or 0)}, below its floor of {percent(floor)}"
    return None


def bound_sentence(counts: Counts) -> str:
    if not counts.committed:
        return "Nothing was answered, so the wrong rate is unknown."
    bound = percent(upper_bound(counts.wrong, counts.committed))
    return (
        f"{counts.wrong:,} wrong of {plural(counts.committed, 'committed answer')} allows a wrong rate of up to "
        f"{bound} (95% upper bound, assuming independent cases)."
    )
