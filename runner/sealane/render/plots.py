"""The geometry of the bars and plots. The templates draw them as inline SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sealane.base.stats import percent
from sealane.model.registry import PastPin
from sealane.model.report import Counts, RiskPoint

OUTCOMES = ("wrong", "error", "declined", "correct")
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 480, 230, 58, 456, 16, 186
# One wrong answer in 100,000 must still be seen.
_NARROWEST_SEGMENT = 2.0
_MOST_POINTS = 400
_AXIS_TOPS = (0.001, 0.002, 0.004, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
_QUARTERS = (0, 0.25, 0.5, 0.75, 1)


def bar_segments(counts: Counts) -> list[tuple[str, float, float]]:
    """Each outcome that occurs, with its start and width in percent."""
    shares = {
        outcome: max(100 * count / counts.n, _NARROWEST_SEGMENT)
        for outcome in OUTCOMES
        if (count := getattr(counts, outcome))
    }
    segments, start = [], 0.0
    for outcome, share in shares.items():
        width = 100 * share / sum(shares.values())
        segments.append((outcome, round(start, 2), round(width, 2)))
        start += width
    return segments


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    title: str = ""
    label: str = ""


@dataclass(frozen=True)
class Plot:
    description: str
    x_title: str
    y_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    line: list[Point]
    dots: list[Point]
    highlight: Point | None = None

    @property
    def bands(self) -> list[tuple[float, float, Point]]:
        """For each place along the line, the start and width of the upright strip that is nearest to it."""
        points = list({point.x: point for point in self.line}.values())
        edges = [LEFT, *(round((one.x + other.x) / 2, 1) for one, other in pairwise(points)), RIGHT]
        spans = zip(pairwise(edges), points, strict=False)
        return [(start, round(end - start, 1), point) for (start, end), point in spans]


def _x(share: float) -> float:
    return round(LEFT + share * (RIGHT - LEFT), 1)


def _y(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def _axis_label(share: float) -> str:
    return f"{100 * share:.3g}%"


def history_plot(history: Sequence[PastPin]) -> Plot:
    """The count of known failures over the pins, or the coverage of a lane that never had any."""

    def across(number: int) -> float:
        return _x((number - 0.5) / len(history))

    numbers = range(len(history), 0, -(1 + len(history) // 10))
    x_ticks = [(across(number), str(number)) for number in numbers]
    failures = [pin.counts.wrong + pin.counts.error for pin in history]
    if any(failures):
        top = -(-max(failures) // 4) * 4
        dots = [
            Point(across(number), _y(count / top), f"Pin {number}, {pin.date}: {count:,} known")
            for number, (pin, count) in enumerate(zip(history, failures, strict=True), 1)
        ]
        y_ticks = [(_y(share), f"{round(share * top):,}") for share in _QUARTERS]
        return Plot(
            "Known failures at each pin, oldest first.", "Pin", "Known failures", x_ticks, y_ticks, dots, dots
        )
    dots = [
        Point(across(number), _y(share), f"Pin {number}, {pin.date}: coverage {percent(share)}")
        for number, pin in enumerate(history, 1)
        if (share := pin.counts.coverage) is not None
    ]
    y_ticks = [(_y(share), _axis_label(share)) for share in _QUARTERS]
    return Plot("Coverage at each pin, oldest first.", "Pin", "Coverage", x_ticks, y_ticks, dots, dots)


def risk_plot(curve: Sequence[RiskPoint], min_confidence: float | None, reach: float = 0) -> Plot:
    """`curve` is not empty, and its axis takes in the wrong rate `reach`, so that plots can share one scale.

    The description names the adopted threshold, so that it does not rest on the picture.
    """
    worst = max(reach, *(point.wrong_rate for point in curve))
    top = next(top for top in _AXIS_TOPS if top >= worst) if worst else 0.1

    def mark(point: RiskPoint, label: str = "") -> Point:
        title = f"Confidence ≥ {point.threshold!r}: {_score(point)}"
        return Point(_x(point.coverage), _y(point.wrong_rate / top), title, label)

    if min_confidence is None:
        highlight, description = None, "The lane sets no min_confidence, so every answer is given"
        description += f": {_score(curve[-1])}."
    else:
        label = f"min_confidence {min_confidence!r}"
        given = [point for point in curve if point.threshold >= min_confidence]
        highlight = mark(given[-1], label) if given else Point(_x(0), _y(0), label, label)
        description = f"At the adopted {label}: {_score(given[-1]) if given else 'no answer is given'}."
    line = list(map(mark, thinned(curve)))
    return Plot(
        description,
        "Coverage",
        "Wrong rate",
        [(_x(share), _axis_label(share)) for share in _QUARTERS],
        [(_y(share), _axis_label(share * top)) for share in _QUARTERS],
        line,
        line if len(line) <= 40 else [],
        highlight,
    )


def _score(point: RiskPoint) -> str:
    return f"coverage {percent(point.coverage)}, {point.wrong:,} wrong of {point.committed:,}"


def thinned(curve: Sequence[RiskPoint]) -> list[RiskPoint]:
    """Each stretch keeps its ends and its riskiest point, so that thinning flattens no peak."""
    step = 1 + 3 * len(curve) // _MOST_POINTS
    stretches = (curve[start : start + step] for start in range(0, len(curve), step))
    kept = (
        point
        for stretch in stretches
        for point in (stretch[0], max(stretch, key=lambda point: point.wrong_rate), stretch[-1])
    )
    return list(dict.fromkeys(kept))
