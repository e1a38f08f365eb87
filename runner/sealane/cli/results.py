"""The result of `run`, `pin` and `verify`: the verdict, a row per lane, then each lane's details."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sealane.cli.terminal import say, say_json, say_table, say_verdict
from sealane.data.report import Counts
from sealane.data.runs import EXIT_CODES, Run, Status
from sealane.errors import BAD_INPUT, InputError
from sealane.render.plain import run_lines
from sealane.stats import percent
from sealane.text import plural

CODES: dict[str, int] = {**{str(status): code for status, code in EXIT_CODES.items()}, "error": BAD_INPUT}


@dataclass(frozen=True)
class Result:
    lane: str
    status: Status | Literal["error"]  # "error" is bad input, met while other lanes could still run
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


def for_each_lane(names: Sequence[str], work: Callable[[str], Result]) -> list[Result]:
    """One lane that cannot run must not hide what the others found."""
    results = []
    for name in names:
        try:
            results.append(work(name))
        except InputError as error:
            if len(names) == 1:
                raise
            say(f"error: lane {name}: {error}", err=True)
            unscored = {"sha256": None, "report": None, "counts": Counts().as_json(), "reasons": [str(error)]}
            json = {"lane": name, "status": "error", **unscored}
            results.append(
                Result(name, "error", None, "-", ["it could not be run"], str(error).split("\n"), json)
            )
    return results


def conclude(results: Sequence[Result], last_column: str, *, as_json: bool = False) -> int:
    """Print the results and give the exit code."""
    worst = max((result.status for result in results), key=CODES.__getitem__)
    if as_json:
        say_json({"passed": worst == "passed", "lanes": [result.json for result in results]})
        return CODES[worst]
    bad = [result.lane for result in results if result.status != "passed"]
    lanes = plural(len(results), "lane")
    say_verdict(
        worst, f"{len(bad)} of {lanes} did not pass ({', '.join(bad)})" if bad else f"{lanes}, wrong = 0"
    )
    say()
    heading = ("lane", "status", "n", "correct", "wrong", "declined", "error", "coverage", last_column)
    say_table(heading, [row for result in results for row in _rows(result)], right=range(2, 8))
    for result in sorted(results, key=lambda result: -CODES[result.status]):
        say()
        say(
            result.lane
            + (": " + "; ".join(reason.rstrip(".") for reason in result.reasons) if result.reasons else ""),
            bold=True,
        )
        for line in result.details:
            say(line, indent=2)
    return CODES[worst]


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
