"""The result of `run`, `pin` and `verify`: the verdict, a row per lane, then each lane's details."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sealane.cli.terminal import say, say_json, say_table, say_verdict
from sealane.data.report import Counts
from sealane.data.runs import EXIT_CODES, Run, Status
from sealane.render.plain import run_lines
from sealane.stats import percent
from sealane.text import plural


@dataclass(frozen=True)
class Result:
    lane: str
    status: Status
    counts: Counts | None
    label: str  # the row's last cell: a digest, or the state of the pin
    reasons: list[str]
    details: Iterable[str]
    json: dict[str, Any]
    sealed_rows: Sequence[tuple[str, str, Counts | None, str]] = ()  # split, status, totals and last cell

    @classmethod
    def of(cls, run: Run) -> "Result":
        counts = run.report.counts if run.report else None
        label = (run.sidecar.sha256 or "-")[:12]
        return cls(run.lane, run.status, counts, label, run.reasons, run_lines(run), run.as_json())


def conclude(results: Sequence[Result], last_column: str, *, as_json: bool = False) -> int:
    """Print the results and give the exit code."""
    worst = max((result.status for result in results), key=EXIT_CODES.__getitem__)
    if as_json:
        say_json({"passed": worst == "passed", "lanes": [result.json for result in results]})
        return EXIT_CODES[worst]
    bad = [result.lane for result in results if result.status != "passed"]
    lanes = plural(len(results), "lane")
    say_verdict(
        worst, f"{len(bad)} of {lanes} did not pass ({', '.join(bad)})" if bad else f"{lanes}, wrong = 0"
    )
    say()
    heading = ("lane", "status", "n", "correct", "wrong", "declined", "error", "coverage", last_column)
    say_table(heading, [row for result in results for row in _rows(result)], right=range(2, 8))
    for result in sorted(results, key=lambda result: -EXIT_CODES[result.status]):
        say()
        say(result.lane + (": " + "; ".join(result.reasons) if result.reasons else ""), bold=True)
        for line in result.details:
            say(line, indent=2)
    return EXIT_CODES[worst]


def _rows(result: Result) -> Iterator[tuple[str, ...]]:
    yield result.lane, result.status, *_cells(result.counts), result.label
    for split, status, totals, label in result.sealed_rows:
        yield f"  {split}", status, *_cells(totals), label


def _cells(counts: Counts | None) -> list[str]:
    if counts is None:
        return ["-"] * 6
    numbers = (counts.n, counts.correct, counts.wrong, counts.declined, counts.error)
    return [
        *(f"{number:,}" for number in numbers),
        "-" if counts.coverage is None else percent(counts.coverage),
    ]
