"""All that is stored about one lane, and the verdict that follows. Every format is rendered from this."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from sealane.data.diff import Diff, diff_reports
from sealane.data.lane import Lane, load_lane
from sealane.data.registry import ATTACHMENTS, Pin, pinned_attachment, pinned_report, read_pins
from sealane.data.report import Counts, Report, Row
from sealane.data.runs import GuardResult, Run, load_latest, why_stopped
from sealane.data.verdict import failure_reasons
from sealane.data.workspace import Workspace, check_name
from sealane.errors import InputError, SealaneError
from sealane.files import locked
from sealane.pins.verify import lanes_to_verify
from sealane.render.findings import Finding, sentence
from sealane.render.sealed import Sealed, sealed_splits
from sealane.render.staleness import changed_since
from sealane.text import plural

FAILED = "Failed"


@dataclass
class Review:
    name: str
    workspace: Workspace
    lane: Lane | None = None
    run: Run | None = None
    pin: Pin | None = None
    pinned: Report | None = None
    sealed: list[Sealed] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # since the result that is shown
    unreadable: list[Finding] = field(default_factory=list)
    pin_fault: Finding | None = None

    @property
    def report(self) -> Report | None:
        """An unsound run has no report, and the pin never stands in for it."""
        return self.run.report if self.run else self.pinned

    @property
    def counts(self) -> Counts:
        return self.report.counts if self.report else Counts()

    @cached_property
    def guards(self) -> list[GuardResult]:
        return [
            GuardResult(guard.name, guard.outcome, list(map(self.portable, guard.problems)), guard.evidence)
            for guard in (self.run.sidecar.guards if self.run else ())
        ]

    @property
    def remarks(self) -> list[str]:
        return list(map(self.portable, self.run.sidecar.remarks if self.run else ()))

    def portable(self, message: str) -> str:
        """Reports travel, so they name files from the workspace and not from this machine's root."""
        return message.replace(f"{self.workspace.root}/", "")

    @property
    def source(self) -> str:
        if self.run:
            return f"the latest run, {self.run.sidecar.started.replace('T', ' ').replace('Z', ' UTC')}"
        if self.pin and self.pinned:
            return f"the pin of {self.pin.history[-1].date}" if self.pin.history else "the pin"
        return "no readable result" if self.unreadable or self.pin_fault else "no run and no pin"

    @property
    def skipped(self) -> list[str]:
        """The open splits that the run left out."""
        not_run = self.run.sidecar.not_run if self.run else {}
        return [split for split, why in not_run.items() if why == "not selected"]

    @cached_property
    def secret(self) -> set[str]:
        """A split that was sealed after it ran is still in the stored report, and must not be shown."""
        if self.lane:
            return set(self.lane.sealed_splits)
        return set(self.pinned.header.sealed if self.pinned else ())

    def rows(self) -> Iterator[Row]:
        return (row for row in (self.report.rows() if self.report else ()) if row.split not in self.secret)

    def note(self, row: Row) -> str | None:
        return self.run.sidecar.notes.get(row.split, {}).get(row.id) if self.run else None

    @cached_property
    def short_splits(self) -> set[str]:
        """The splits that miss their coverage floor."""
        reasons = failure_reasons(self.report.header, self.report.by_split) if self.report else []
        return {text.split(":")[0].removeprefix("split ") for text in reasons if text.startswith("split ")}

    def is_failure(self, row: Row) -> bool:
        return row.outcome in ("wrong", "error") or (
            row.outcome == "declined" and row.split in self.short_splits
        )

    @cached_property
    def diff(self) -> Diff | None:
        """None where there are not two reports to compare."""
        if not (self.run and self.run.report and self.pinned):
            return None
        whole = diff_reports(self.pinned, self.run.report, self.skipped)
        return Diff(whole.header, [change for change in whole.cases if change.split not in self.secret])

    @property
    def pin_state(self) -> str:
        if self.pin_fault:
            return "broken"
        if self.pin is None:
            return "not pinned"
        if not (self.run and self.run.report):
            return "not checked"
        if self.skipped:
            return "drifted" if self.diff else "partly checked"
        return "reproduced" if self.run.report.sha256 == self.pin.sha256 else "drifted"

    @property
    def holdout_state(self) -> str:
        states = dict.fromkeys(split.state for split in self.sealed)
        return ", ".join(states) or ("none" if self.lane and not self.secret else "unknown")

    @property
    def passed(self) -> bool:
        return not self.blockers

    @property
    def verdict(self) -> str:
        return self.blockers[0].label if self.blockers else "Passed" if self.run else "Passed when pinned"

    @cached_property
    def blockers(self) -> list[Finding]:
        """Why the lane cannot ship, the gravest first. It passes only when there is none."""
        return list(self._blockers())

    @cached_property
    def cautions(self) -> list[Finding]:
        """What a reader must know beside the verdict, though it fails no gate."""
        return list(self._cautions())

    def _blockers(self) -> Iterator[Finding]:
        yield from self.unreadable
        rerun = f"Run `sealane run {self.name}`."
        if self.run and not self.run.report:
            why = "; ".join(self.run.reasons) or "a guard failed"
            yield Finding("Unsound", sentence(f"{why}, so no case was scored"))
        elif self.report and (reasons := failure_reasons(self.report.header, self.report.by_split)):
            yield Finding(FAILED, sentence("; ".join(reasons)))
        elif not (self.report or self.unreadable or self.pin_fault):
            yield Finding("Not run", f"This lane has neither a run nor a pin. {rerun}")
        if self.pin_fault:
            yield self.pin_fault
        yield from (split.finding for split in self.sealed if split.finding and split.blocks)
        if self.changed:
            more = f" and {len(self.changed) - 5:,} more" if len(self.changed) > 5 else ""
            result = "run" if self.run else "pin"
            names = ", ".join(self.changed[:5]) + more
            yield Finding(
                "Stale", f"Changed since this {result}: {names}. What is shown is out of date. {rerun}"
            )
        if self.skipped:
            yield Finding("Partial", f"This run left out split {', '.join(self.skipped)}. {rerun}")
        if self.pin_state == "drifted":
            yield self._drift()

    def _drift(self) -> Finding:
        cases = len(self.diff.cases) if self.diff else 0
        where = f"in {plural(cases, 'case')}" if cases else "in its policy or data"
        fix = f" If that is intended, run `sealane pin {self.name} --reason TEXT`."
        can_pin = self.run and self.run.status == "passed"
        return Finding("Drifted", f"The run differs from its pin {where}.{fix if can_pin else ''}")

    def _cautions(self) -> Iterator[Finding]:
        if count := self.counts.quarantined:
            yield Finding(
                f"{count:,} quarantined",
                f"{plural(count, 'case')} with disputed gold {'is' if count == 1 else 'are'} counted apart, "
                "and in no figure of coverage.",
            )
        if self.report and not self.run:
            yield Finding(
                "Pin only",
                "A pin holds no guard evidence, and nothing shows that the present code "
                f"still gives this result. Run `sealane verify {self.name}`.",
            )
        if self.report and self.pin_state == "not pinned":
            yield Finding("Not pinned", "`sealane verify` fails until this lane has a pin.")
        if unchecked := [guard.name for guard in self.guards if guard.outcome == "not applicable"]:
            yield Finding("Guards not applicable", f"Not checked: {', '.join(unchecked)}.")
        if self.run and (varied := sum(map(len, self.run.sidecar.varied.values()))):
            yield Finding("Answers vary", f"Replies differed between repeats in {plural(varied, 'case')}.")
        if self.run and self.run.sidecar.confinement == "none":
            yield Finding("Not confined", "Nothing kept the decider from reading gold or keys.")
        yield from (split.finding for split in self.sealed if split.finding and not split.blocks)


def review_lanes(workspace: Workspace, names: tuple[str, ...] = ()) -> list[Review]:
    """The named lanes, or all of them, with every pin whose lane is gone."""
    try:
        read_pins(workspace)
    except InputError:
        chosen = workspace.select(names)  # Each review then reports the registry's fault.
    else:
        chosen = lanes_to_verify(workspace, names)
    return [review_lane(workspace, name) for name in chosen]


def review_lane(workspace: Workspace, name: str) -> Review:
    """What cannot be read becomes part of the verdict, so that no older, greener page is left standing."""
    review = Review(name, workspace)
    with _noting_faults(review):
        check_name(name, "lane")
    if review.unreadable:
        return review
    with _noting_faults(review):
        if name not in workspace.lane_names():
            raise InputError(
                "It has a pin but no lane. Restore the lane, or remove its pin from the registry."
            )
        review.lane = load_lane(workspace, name)
    with _noting_faults(review):
        review.run = _with_readable_rows(load_latest(workspace, name))
        if why := why_stopped(workspace, name):
            raise InputError(f"The last attempt to run it stopped: {why}")
    _load_pin(review)
    if review.lane:
        with _noting_faults(review):
            review.sealed = sealed_splits(review.lane, review.portable)
        with _noting_faults(review):
            review.changed = changed_since(review.lane, review.run, review.report)
    return review


def _with_readable_rows(run: Run | None) -> Run | None:
    if run and run.report:
        _ = run.report.by_split
    return run


def _load_pin(review: Review) -> None:
    workspace, name = review.workspace, review.name
    try:
        with locked(workspace.lanes):  # A pin that is being written is not an edited one.
            review.pin = pin = read_pins(workspace).get(name)
            if pin is None:
                return
            pinned = pinned_report(workspace, name, pin)
            for kind in ATTACHMENTS:
                pinned_attachment(workspace, name, pin, kind)
        if pinned.header.lane != name:
            raise InputError(f"The pinned report is that of lane {pinned.header.lane}. Pin this lane again.")
        _ = pinned.by_split
        review.pinned = pinned
    except SealaneError as error:
        review.pin_fault = Finding("Pin broken", review.portable(str(error)))


@contextlib.contextmanager
def _noting_faults(review: Review) -> Iterator[None]:
    try:
        yield
    except SealaneError as error:
        review.unreadable.append(Finding("Broken", review.portable(str(error))))
