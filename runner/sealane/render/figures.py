"""The headline figures of a lane and of a workspace, worded once for every format."""

from collections.abc import Sequence
from dataclasses import dataclass

from sealane.data.report import Counts
from sealane.render.review import Review
from sealane.stats import percent, upper_bound
from sealane.text import plural


@dataclass(frozen=True)
class Coverage:
    share: str
    floor: str  # such as "floor 80%", or which split misses its own
    is_short: bool


def coverage_text(counts: Counts) -> str:
    return "n/a" if counts.coverage is None else percent(counts.coverage)


def bound_text(counts: Counts) -> str:
    return f"≤ {percent(upper_bound(counts.wrong, counts.committed))}" if counts.committed else "unknown"


def coverage(review: Review) -> Coverage:
    """Floors hold split by split, so a good total never hides a split that misses its own."""
    report = review.report
    if report is None:
        return Coverage("n/a", "nothing scored", False)
    short = sorted(review.short_splits)
    floors = sorted({report.header.floor(split) for split in short or report.by_split})
    floor = " to ".join(dict.fromkeys(map(percent, floors[:1] + floors[-1:])))
    if not short:
        words = f"floor {floor}" if floors else "nothing scored"
    elif len(report.by_split) == 1:
        words = f"misses floor {floor}"
    else:
        words = f"{short[0] if len(short) == 1 else plural(len(short), 'split')}: misses floor {floor}"
    return Coverage(coverage_text(review.counts), words, bool(short))


def headline(reviews: Sequence[Review]) -> str:
    blocked, total = sum(not review.passed for review in reviews), len(reviews)
    if blocked:
        return f"{blocked:,} of {plural(total, 'lane')} did not pass"
    when = "" if all(review.run for review in reviews) else ", as last run or pinned"
    return f"{plural(total, 'lane')} passed{when}"


def lanes_left_out(reviews: Sequence[Review]) -> list[str]:
    return sorted(set(reviews[0].workspace.lane_names()) - {review.name for review in reviews})


def worst_first(reviews: Sequence[Review]) -> list[Review]:
    return sorted(reviews, key=lambda review: review.passed)
