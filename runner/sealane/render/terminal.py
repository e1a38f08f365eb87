"""Results as lines of plain text, and as the JSON that `--json` prints."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Any

import msgspec

from sealane.base.stats import percent
from sealane.base.text import abridged, brief, listing, more_lines, plural, printable, quoted_list, sentence
from sealane.gate.status import LaneStatus
from sealane.holdout import demonstration
from sealane.model.diff import CaseChange, Diff, FieldChange, pin_mode_hint
from sealane.model.problems import BASELINE_KINDS, PIN_KINDS, SCORE_KINDS, Kind
from sealane.model.report import Counts, Row
from sealane.model.runs import Run
from sealane.render import case_text, summary
from sealane.render.changes import Changes
from sealane.source.packages import version_changes

if TYPE_CHECKING:
    from sealane.holdout.status import SealedState

MOST_CASES = 10
TABLE_HEADING = ("lane", "status", "n", "correct", "wrong", "declined", "error", "coverage")


def verdict_detail(statuses: Sequence[LaneStatus]) -> str:
    bad, lanes = [status.name for status in statuses if not status.passed], plural(len(statuses), "lane")
    known = sum(status.known_count for status in statuses)
    allowed = f", with {plural(known, 'known failure')}" if known else ""
    return f"{len(bad)} of {lanes} did not pass ({', '.join(bad)}){allowed}" if bad else f"{lanes}, wrong = 0"


def weakening_lines(statuses: Sequence[LaneStatus]) -> Iterator[str]:
    """What became weaker, in every lane. It stands before all else."""
    lead, closing = summary.weakenings_lead(statuses), summary.approval_sentence(statuses)
    yield from ("", lead) if lead else ()
    for status in statuses:
        for weakening in status.weakenings:
            yield f"  {status.name}: {weakening.message}"
            if weakening.cases:
                yield f"    {abridged(list(map(_name, weakening.cases)), 8)}"
    yield from (closing,) if closing else ()


def table_rows(status: LaneStatus, last_cell: str) -> Iterator[tuple[str, ...]]:
    """The lane's row under TABLE_HEADING, then one for each of its sealed splits."""
    is_scored = status.report or any(look.totals for look in status.looks)
    yield status.name, status.status, *_cells(status.counts if is_scored else None), last_cell
    for state in status.sealed:
        yield (
            f"  {state.split}",
            state.state,
            *_cells(None if state.state == "stale" else state.totals),
            state.label,
        )
    for look in status.looks:
        yield f"  {look.state.split}", look.status, *_cells(look.totals), look.state.label


def _cells(counts: Counts | None) -> list[str]:
    if counts is None:
        return ["-"] * 6
    numbers = (counts.n, counts.correct, counts.wrong, counts.declined, counts.error)
    return [
        *(f"{number:,}" for number in numbers),
        "-" if counts.coverage is None else percent(counts.coverage),
    ]


def lane_heading(status: LaneStatus) -> str:
    reasons = ["it could not be run"] if status.error else status.reasons
    reasons += [problem.reason for problem in status.warnings if problem.kind in BASELINE_KINDS]
    return status.name + (": " + "; ".join(reason.rstrip(".") for reason in reasons) if reasons else "")


def lane_lines(status: LaneStatus) -> Iterator[str]:
    """All that follows a lane's heading: what broke, how far to trust the rest, and its pin and holdouts."""
    if status.error:
        yield from str(status.error).split("\n")
    if status.diff and status.has(Kind.FLAKY):
        yield from filter(None, [*diff_lines(status.diff, most=100), pin_mode_hint(status.diff)])
        return
    if status.run:
        yield from _run_lines(status, status.run)
    if status.diff:
        yield from ("Changes since the pin:", *(f"  {line}" for line in diff_lines(status.diff)))
        yield from _change_notes(status, status.diff)
    yield from (f"warning: {warning}." for warning in _warnings(status))
    for state in status.sealed:
        yield from state_lines(state)
    for look in status.looks:
        yield f"sealed split {look.state.split}: {look.status}{': ' if look.reasons else ''}{'; '.join(look.reasons)}"
        yield from _sealed_lines(
            look.state, look.totals, " This run cost one." if look.charged else " This run was free."
        )


def _warnings(status: LaneStatus) -> list[str]:
    """A declared sealed split has lines of its own, which say what it lacks."""
    return [
        problem.reason
        for problem in status.warnings
        if problem.split not in status.secret and problem.kind is not Kind.BASELINE
    ]


def lane_json(status: LaneStatus) -> dict[str, Any]:
    run = status.run
    document: dict[str, Any] = {
        "lane": status.name,
        "status": status.status,
        "sha256": run.digest if run else None,
        "report": str(run.path) if run and run.path else None,
        "counts": status.counts_json(),
        "reasons": status.reasons,
    }
    if run:
        document["guards"] = list(map(msgspec.structs.asdict, run.sidecar.guards))
        document |= {
            key: getattr(run.sidecar, key)
            for key in ("not_run", "varied", "usage", "confinement", "remarks", "warnings")
        }
        extras = {key: getattr(run.sidecar, key) for key in ("models", "latency", "tokens", "packages")}
        document |= {key: msgspec.to_builtins(value) for key, value in extras.items() if value}
        document |= {"judge": run.sidecar.judge.as_json()} if run.sidecar.judge else {}
    if status.policy.heeds(PIN_KINDS):
        changes = [
            {
                "split": change.split,
                "id": change.id,
                "change": change.kind,
                "fields": [f.name for f in change.fields],
            }
            for change in (status.diff.cases if status.diff else ())
        ]
        sealed = [state.as_json() for state in status.sealed]
        document |= {
            "pin": status.pin_state,
            "changes": changes,
            "sealed": sealed,
            "warnings": [*document.get("warnings", ()), *_warnings(status), *_package_changes(status)],
        }
    if status.review:
        document["weakenings"] = weakenings_json(status)
    if status.looks:
        document["sealed"] = [look.as_json() for look in status.looks]
    return document


def weakenings_json(status: LaneStatus) -> list[dict[str, Any]]:
    return [
        {"kind": found.kind, "message": found.message, "cases": found.cases} for found in status.weakenings
    ]


def _run_lines(status: LaneStatus, run: Run) -> Iterator[str]:
    for guard in run.sidecar.guards:
        if guard.outcome == "failed":
            yield f"guard {guard.name} failed:"
            yield from (f"  {line}" for line in listing(guard.problems).split("\n"))
        elif guard.outcome == "not applicable":
            yield f"guard {guard.name}: not applicable. {' '.join(guard.evidence)}"
        else:
            yield from (f"guard {guard.name}: {line}" for line in guard.gaps)
    if run.report is None:
        yield "No case was scored."
        return
    if any(map(status.has, SCORE_KINDS)):
        yield from _failing_cases(status)
    if run.counts.quarantined:
        yield f"{plural(run.counts.quarantined, 'case')} quarantined, and counted apart."
    yield from (
        f"{sentence(found.reason)} {found.detail}"
        for found in status.problems
        if found.kind is Kind.QUARANTINED_RIGHT
    )
    for split, ids in run.sidecar.varied.items():
        yield f"Answers vary between repeats in split {split}: {quoted_list(ids, 50)}"
    for split, why in run.sidecar.not_run.items():
        yield f"split {split}: not run ({why})"
    if run.sidecar.usage:
        yield "Used: " + ", ".join(
            plural(count, name.replace("_", " ").removesuffix("s"))
            for name, count in sorted(run.sidecar.usage.items(), key=_usage_order, reverse=True)
        )
    yield from run.sidecar.remarks
    yield from (f"warning: {warning}" for warning in run.sidecar.warnings)
    yield status.bound.sentence


def _usage_order(item: tuple[str, int]) -> tuple[bool, str]:
    return not item[0].startswith("judge"), item[0]


def _failing_cases(status: LaneStatus) -> Iterator[str]:
    assert status.report
    for row in case_text.worst(filter(status.is_failure, status.rows()), MOST_CASES):
        gold, answer = case_text.gold_and_answer(row, 200)
        yield f"{row.outcome}  {row.split}/{_name(row.id)}"
        yield f"  input:  {case_text.visible(brief(row.input, 400))}"
        yield f"  gold:   {_line(gold)}"
        if row.status:
            yield f"  answer: {_line(answer)}"
        if why := case_text.why(status, row):
            lines = [" ".join(line.split()) for line in why[:600].split("\n") if line.strip()]
            yield from (f"  {'' if at else 'why:':<8}{line}" for at, line in enumerate(lines))
    short = sum(status.report.by_split[split].declined for split in status.short_splits)
    total = status.counts.wrong + status.counts.error + short - status.known_count
    yield from more_lines(total, MOST_CASES, f"`sealane report {status.name}` shows them all.")


def _name(identifier: str) -> str:
    return brief(identifier, 80).removeprefix('"').removesuffix('"')


def _line(text: str) -> str:
    return text.replace("\n", "\\n")


def gold_and_answer(row: Row) -> str:
    return _line("gold {}, answer {}".format(*case_text.gold_and_answer(row, 200)))


def diff_heading(status: LaneStatus) -> str:
    assert status.run and status.diff is not None
    if status.has(Kind.DRIFTED):
        result = f"differs from the pin in {plural(len(status.diff.cases), 'case')}"
        result += ", and in its policy or data" if status.diff.header else ""
    else:
        result = "matches the pin" if status.ok else "gave the pinned report, but that no longer holds"
    return f"{status.name}: the run of {status.run.sidecar.started} {result}"


def diff_details(status: LaneStatus, *, everything: bool) -> Iterator[str]:
    assert status.diff is not None
    stale = [problem for problem in status.blockers if problem.kind is Kind.STALE]
    yield from (f"{finding.label}. {finding.text}" for finding in summary.findings(status, stale))
    if status.skipped:
        yield f"Not run, so not compared: {', '.join(status.skipped)}"
    yield from diff_lines(status.diff, None) if everything else diff_lines(status.diff)
    yield from _change_notes(status, status.diff)
    yield from (sentence(problem.reason) for problem in status.warnings if problem.kind is Kind.BASELINE)


def _package_changes(status: LaneStatus) -> Iterator[str]:
    if status.diff and status.pin and status.run:
        yield from filter(None, [version_changes(status.pin.packages, status.run.sidecar.packages)])


def _change_notes(status: LaneStatus, diff: Diff) -> Iterator[str]:
    moved = ((change.before, change.after) for change in diff.cases if "outcome" in change.names)
    fixed = sum(bool(was and now and status.is_known(was) and not now.has_failed) for was, now in moved)
    if fixed:
        yield f"{plural(fixed, 'known failure')} fixed. The next pin drops {'it' if fixed == 1 else 'them'} for good."
    if mended := summary.quarantined_now_right(status):
        yield f"{plural(mended, 'quarantined case')} became right."
    yield from _package_changes(status)
    if hint := pin_mode_hint(diff):
        yield hint


def diff_lines(diff: Diff, most: int | None = 2 * MOST_CASES) -> Iterator[str]:
    yield from map(_field_line, diff.header)
    for change in diff.cases if most is None else _telling(diff, most):
        yield from _case_lines(change)
    yield from more_lines(
        len(diff.cases), most or len(diff.cases), "`sealane diff LANE --all` shows them all."
    )


def _telling(diff: Diff, most: int) -> list[CaseChange]:
    """One of each group of like changes before a second of any, so that a rare change is not cut."""
    if len(diff.cases) <= most:
        return diff.cases
    turns = zip_longest(*(group.cases for group in Changes(diff).groups(most)))
    return list(islice(filter(None, chain.from_iterable(turns)), most))


def _case_lines(change: CaseChange) -> Iterator[str]:
    row, fields = change.after or change.before, change.fields
    assert row
    yield f"{change.kind}  {change.split}/{_name(change.id)}  {case_text.visible(brief(row.input, 100))}"
    if not fields:
        yield f"  {row.outcome}: {gold_and_answer(row)}"
    yield from (f"  {line}" for line in (*map(_field_line, fields[:8]), *more_lines(len(fields), 8)))


def _field_line(field: FieldChange) -> str:
    before, after = case_text.differing_parts(field, 140)
    return printable(f"{_name(field.name)}: {before} -> {after}")


def state_lines(state: "SealedState") -> Iterator[str]:
    warning = "warning: " if state.state in ("stale", "missing") else ""
    yield f"{warning}sealed split {state.split}: {state.state}: {state.reason}"
    yield from _sealed_lines(state, state.totals, "")


def _sealed_lines(state: "SealedState", totals: Counts | None, cost: str) -> Iterator[str]:
    lines = [demonstration.LABEL] if state.demonstration else []
    then = "Then: " if state.state == "stale" else ""
    if totals:
        lines.append(then + summary.totals_text(totals))
    if totals and totals == state.totals and state.bound is not None:
        lines.append(
            f"{then}{totals.wrong:,} wrong of {plural(totals.committed, 'committed answer')} allows a wrong rate "
            f"of up to {percent(state.bound)} ({summary.bound_method(state)})."
        )
    if state.budget is not None:
        lines.append(
            f"{state.looks_left} of {plural(state.budget, 'look')} left, {state.looks_taken} taken.{cost}"
        )
    yield from (f"  {line}" for line in (*lines, *state.remarks))
