"""A lane's status: all that is known of it, as typed problems. Every command and every view starts from here."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

from msgspec import UNSET

from sealane.base.canonical import exact
from sealane.base.errors import InputError, SealaneError
from sealane.base.files import display_path, locked
from sealane.base.text import abridged, plural, quoted_list
from sealane.gate.baseline import Baseline, is_known, known_counts, read_baseline
from sealane.gate.masking import Mask
from sealane.model.diff import Diff, diff_reports, pin_mode_hint
from sealane.model.judging import judge_of
from sealane.model.lane import Lane, load_lane
from sealane.model.problems import (
    PIN_KINDS,
    RECEIPT_KINDS,
    SCORE_KINDS,
    Bound,
    Kind,
    Policy,
    Problem,
    Status,
    score_problems,
    status_of,
)
from sealane.model.registry import ATTACHMENTS, BrokenPin, Pin, pinned_attachment, pinned_report, read_pins
from sealane.model.report import Counts, Report, Row
from sealane.model.review import LaneReview, Review, Weakening
from sealane.model.runs import Run, load_latest, why_stopped
from sealane.model.workspace import Workspace, check_name
from sealane.source.packages import version_changes

if TYPE_CHECKING:
    from sealane.holdout.run import SealedRun
    from sealane.holdout.status import SealedState

PinState: TypeAlias = Literal[
    "reproduced", "drifted", "partly checked", "not checked", "not pinned", "edited", "no lane"
]
_PIN_FAULTS: dict[Kind, PinState] = {
    Kind.NO_LANE: "no lane",
    Kind.PIN_EDITED: "edited",
    Kind.NOT_PINNED: "not pinned",
    Kind.DRIFTED: "drifted",
}


@dataclass
class LaneStatus:
    """One lane's facts and problems, weighed by one command's policy. `lane_status` makes it."""

    name: str
    workspace: Workspace
    policy: Policy
    lane: Lane | None = None
    run: Run | None = None
    pin: Pin | None = None
    pinned: Report | None = None
    recording: bytes | None = None  # the pin's
    report: Report | None = None  # what is shown: the run's, or with no run stored, the pin's
    diff: Diff | None = None  # None where there are not two reports to compare
    sealed: Sequence["SealedState"] = ()
    looks: list["SealedRun"] = field(default_factory=list)
    baseline: Baseline = field(default_factory=dict)
    known: dict[str, Counts] = field(default_factory=dict)  # by split, the failures that the baseline lists
    review: Review | None = None
    weakenings: list[Weakening] = field(
        default_factory=list
    )  # against the base, or the pin that was replaced
    error: SealaneError | None = None  # the first that stopped it
    problems: list[Problem] = field(default_factory=list)

    @property
    def blockers(self) -> list[Problem]:
        """Why the lane does not pass, the gravest first."""
        return [problem for problem in self._ranked() if self.policy.blocks(problem.kind)]

    @property
    def warnings(self) -> list[Problem]:
        return [problem for problem in self._ranked() if problem.kind in self.policy.warns]

    def _ranked(self) -> list[Problem]:
        return sorted(self.problems, key=lambda problem: problem.kind.value)

    @property
    def status(self) -> Status:
        return status_of(self.problems, self.policy)

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def ok(self) -> bool:
        """Whether the command exits 0: the lane passed, or has only failures that are allowed as known."""
        return not self.blockers

    @property
    def reasons(self) -> list[str]:
        return [problem.reason for problem in self.blockers]

    def has(self, kind: Kind) -> bool:
        return any(problem.kind is kind for problem in self.problems)

    @property
    def pin_state(self) -> PinState:
        if fault := next((state for kind, state in _PIN_FAULTS.items() if self.has(kind)), None):
            return fault
        return "not checked" if self.diff is None else "partly checked" if self.skipped else "reproduced"

    @property
    def counts(self) -> Counts:
        """Those of the open splits, whose report the digest names, unless only sealed ones ran."""
        if self.report:
            return self.report.counts
        return Counts.total(look.totals for look in self.looks if look.totals)

    @property
    def known_count(self) -> int:
        return sum(counts.n for counts in self.known.values())

    def counts_json(self) -> dict[str, int]:
        return self.counts.as_json() | ({"known": self.known_count} if self.baseline else {})

    @cached_property
    def quarantined(self) -> tuple[list[Row], list[Row]]:
        """The quarantined cases that were answered: those that match their gold, and those that differ from it."""
        if not (self.report and self.counts.quarantined):
            return [], []
        listed = self.run.sidecar.quarantined_right if self.run else {}
        right = {(split, identifier) for split, ids in listed.items() for identifier in ids}
        groups: tuple[list[Row], list[Row]] = [], []
        for row in self.report.rows():
            # With no status, the pin left the answer out, and it may have been any.
            if row.outcome == "quarantined" and (row.answer is not UNSET or row.status is None):
                is_right = (row.split, row.id) in right or (
                    row.gold is not UNSET and exact(row.answer, row.gold)
                )
                groups[not is_right].append(row)
        return groups

    @cached_property
    def bound(self) -> Bound:
        judge = (
            judge_of(self.report.header, self.run.sidecar.judge if self.run else None)
            if self.report
            else None
        )
        return Bound.of(self.counts, len(self.quarantined[1]), judge)

    @property
    def skipped(self) -> list[str]:
        """The open splits that the run left out."""
        not_run = self.run.sidecar.not_run if self.run else {}
        return [split for split, why in not_run.items() if why == "not selected"]

    @property
    def secret(self) -> set[str]:
        """A split that was sealed after it ran is still in the stored reports, and must not be shown."""
        if self.lane:
            return set(self.lane.sealed_splits)
        return set(self.pinned.header.sealed if self.pinned else ())

    @cached_property
    def mask(self) -> Mask:
        return Mask(self.lane)

    def rows(self) -> Iterator[Row]:
        """The cases that may be shown."""
        return self.mask.rows(self.report) if self.report else iter(())

    def note(self, row: Row) -> str | None:
        return self.run.sidecar.notes.get(row.split, {}).get(row.id) if self.run else None

    @cached_property
    def short_splits(self) -> set[str]:
        """The splits that miss their coverage floor."""
        kinds = (Kind.BELOW_FLOOR, Kind.NOTHING_PROVED)
        return {problem.split for problem in self.problems if problem.kind in kinds and problem.split}

    def is_failure(self, row: Row) -> bool:
        """Whether this case is one of those that fail the lane."""
        if row.has_failed:
            return not self.is_known(row)
        return row.outcome == "declined" and row.split in self.short_splits

    def is_known(self, row: Row) -> bool:
        return is_known(self.baseline, row)

    def add_review(self, review: Review) -> None:
        """Take in this lane's part of a review against a base."""
        own = review.lanes.get(self.name, LaneReview())
        self.review, self.weakenings = review, own.weakenings
        self.problems += (Problem(Kind.SPELLED_OUT, warning) for warning in own.warnings)
        if own.weakenings:
            message = f"the gate is weaker than at {review.base} in {plural(len(own.weakenings), 'way')}"
            if review.is_approved:
                self.add(Kind.APPROVED, f"{message}, which was approved")
            else:
                self.add(
                    Kind.WEAKENED,
                    message,
                    f"A reviewer who accepts that can give --approve {review.approval}",
                )

    def add(self, kind: Kind, message: str, detail: str = "", split: str | None = None) -> None:
        self.problems.append(Problem(kind, message, detail, split))

    @contextlib.contextmanager
    def noting_errors(self, caught: type[SealaneError] = InputError) -> Iterator[None]:
        """What stops one lane is part of its status, so that it hides nothing that the others found."""
        try:
            yield
        except caught as error:
            self.error = self.error or error
            self.add(Kind.CANNOT_RUN, str(error))


Runner: TypeAlias = Callable[[Lane, LaneStatus], Run | None]


def lane_status(
    workspace: Workspace, name: str, policy: Policy, run: Runner | None = None, signers: Sequence[str] = ()
) -> LaneStatus:
    """Examine a lane, as far as the policy heeds. `run` makes a fresh run, and without it the stored one counts.

    `signers`, or else SEALANE_SIGNERS, replace those of the checkout.
    """
    status = LaneStatus(name, workspace, policy)
    caught = InputError if run else SealaneError
    with status.noting_errors(caught):
        check_name(name, "lane")
    if status.error:
        return status
    is_orphan = policy.heeds(PIN_KINDS) and not workspace.has_lane(name)
    with status.noting_errors(caught):
        status.lane = None if is_orphan else load_lane(workspace, name)
    # The pin and the receipts are read first, since the code that a run starts is free to write.
    if policy.heeds(PIN_KINDS):
        with status.noting_errors(caught):
            _read_pin(status, is_orphan=is_orphan)
    status.baseline = read_baseline(workspace, name)
    if status.lane and policy.heeds(RECEIPT_KINDS):
        with status.noting_errors(caught):
            _read_receipts(status, status.lane, signers)
    if run is None:
        _read_stored_result(status)
    elif status.lane and not status.error:
        with status.noting_errors():
            status.run = run(status.lane, status)
            status.report = status.run.report if status.run else None
    with status.noting_errors(caught):
        _judge_result(status)
    return status


def pinned_or_present(workspace: Workspace, names: tuple[str, ...]) -> list[str]:
    """The named lanes, or all of them. A pin whose lane is gone counts too, so that it fails."""
    orphans = {
        name for name in read_pins(workspace) if (not names or name in names) and not workspace.has_lane(name)
    }
    if names:
        return list(dict.fromkeys(name if name in orphans else workspace.select([name])[0] for name in names))
    return sorted(orphans.union(workspace.lane_names())) or workspace.select()


def _read_pin(status: LaneStatus, *, is_orphan: bool) -> None:
    workspace, name = status.workspace, status.name
    if is_orphan:
        fix = f"Restore the lane, or remove its entry from {display_path(workspace.registry)}."
        status.add(Kind.NO_LANE, f"it has a pin but no lane. {fix}")
    with locked(workspace.lanes):  # A pin that is being written is not an edited one.
        status.pin = pin = read_pins(workspace).get(name)
        if pin is None:
            status.add(Kind.NOT_PINNED, f"it has no pin. Run `sealane pin {name} --reason TEXT`.")
            return
        try:
            pinned = pinned_report(workspace, name, pin)
            attached = {kind: pinned_attachment(workspace, name, pin, kind) for kind in ATTACHMENTS}
            if pinned.header.lane != name:
                raise BrokenPin(
                    f"the pinned report is that of lane {pinned.header.lane}. Pin this lane again."
                )
        except BrokenPin as error:
            status.add(Kind.PIN_EDITED, str(error))
        else:
            status.pinned, status.recording = pinned, attached["recording"]


def _read_receipts(status: LaneStatus, lane: Lane, signers: Sequence[str]) -> None:
    if not lane.sealed_splits:
        only = "so --release checked its pin alone" if Kind.NO_HOLDOUT in status.policy.warns else None
        why = only or "and --release needs a sealed split. Add one with `sealane holdout seal`"
        status.add(Kind.NO_HOLDOUT, f"it has no sealed split, {why}")
    folder = lane.workspace.holdout / lane.name
    if not (lane.sealed_splits or signers or folder.exists()):
        return  # Most lanes are spared loading the cryptography.
    from sealane.holdout.holders import outside_signers
    from sealane.holdout.status import sealed_states, undeclared_splits

    status.sealed = sealed_states(lane, outside_signers(signers))
    status.problems += filter(None, (state.problem for state in status.sealed))
    for split in undeclared_splits(lane):
        why = f"{display_path(folder)}/ holds it, but lane.toml does not declare it and it was never retired"
        status.add(Kind.HOLDOUT_DROPPED, why, "Restore it, or retire it.", split)


def _read_stored_result(status: LaneStatus) -> None:
    """The latest run, or else the pin. An unsound run has no report, and the pin never stands in for it."""
    from sealane.gate.staleness import changed_since

    workspace, name = status.workspace, status.name
    with status.noting_errors(SealaneError):
        run = load_latest(workspace, name)
        if run and status.mask.hides(run):
            run = None
        report = run.report if run else status.pinned
        _ = report and report.by_split  # A damaged row is found here, and not halfway through a page.
        status.run, status.report = run, report
        if not (run or status.pin or status.error):
            status.add(Kind.NOT_RUN, "this lane has neither a run nor a pin", f"Run `sealane run {name}`.")
    if why := why_stopped(workspace, name):
        with status.noting_errors():
            raise InputError(f"the last attempt to run lane {name} stopped: {why}")
    with status.noting_errors(SealaneError):
        if status.lane and (changed := changed_since(status.lane, status.run, status.report)):
            status.add(
                Kind.STALE,
                f"changed since this {'run' if status.run else 'pin'}: {abridged(changed, 5)}",
                f"What is shown is out of date. Run `sealane run {name}`.",
            )


def _judge_result(status: LaneStatus) -> None:
    run, report, name = status.run, status.report, status.name
    if report:
        status.known = known_counts(status.baseline, report)
        status.problems += score_problems(report.header, report.by_split, status.known)
    if run:
        status.problems += [*(() if report else run.problems), *_notes(run)]
    elif report:
        status.add(
            Kind.PIN_ONLY,
            "a pin holds no guard evidence, and nothing shows that the present code still gives this result",
            f"Run `sealane verify {name}`.",
        )
    if count := status.counts.quarantined:
        verb = "is" if count == 1 else "are"
        status.add(
            Kind.QUARANTINED,
            f"{plural(count, 'case')} with disputed gold {verb} counted apart, and in no figure of coverage",
        )
    right = [f"{row.split}/{row.id}" for row in status.quarantined[0]]
    if right and report and not status.mask.covers(report):
        status.add(
            Kind.QUARANTINED_RIGHT,
            f"the answer matches the gold in {plural(len(right), 'quarantined case')}: {quoted_list(right, 10)}",
            "If that gold is right after all, lift the quarantine.",
        )
    if status.skipped:
        status.add(
            Kind.PARTIAL, f"this run left out split {', '.join(status.skipped)}", f"Run `sealane run {name}`."
        )
    if run and report and status.pinned:
        _compare_with_pin(status, report.pinned_form, status.pinned)


def _notes(run: Run) -> Iterator[Problem]:
    sidecar = run.sidecar
    yield from (Problem(Kind.WARNING, warning.rstrip(".")) for warning in sidecar.warnings)
    if unchecked := [guard.name for guard in sidecar.guards if guard.outcome == "not applicable"]:
        yield Problem(Kind.GUARDS_SKIPPED, f"not checked: {', '.join(unchecked)}")
    if varied := sum(map(len, sidecar.varied.values())):
        yield Problem(Kind.VARIED, f"replies differed between repeats in {plural(varied, 'case')}")
    if sidecar.confinement == "none":
        yield Problem(Kind.UNCONFINED, "nothing kept the decider from reading gold or keys")


def _compare_with_pin(status: LaneStatus, report: Report, pinned: Report) -> None:
    whole = diff_reports(pinned, report, status.skipped)
    status.diff = Diff(whole.header, status.mask.changes(pinned, whole.cases))
    if whole or not (status.skipped or report.sha256 == pinned.sha256):
        cases = len(status.diff.cases)
        detail = (
            f"The run differs from its pin in {plural(cases, 'case') if cases else 'its policy or data'}."
        )
        if not any(map(status.has, SCORE_KINDS)):
            detail += f" If that is intended, run `sealane pin {status.name} --reason TEXT`."
        drift = f"the report drifted from its pin ({pinned.sha256[:12]} -> {report.sha256[:12]})"
        assert status.pin
        assert status.run
        hints = (version_changes(status.pin.packages, status.run.sidecar.packages), pin_mode_hint(whole))
        status.add(Kind.DRIFTED, drift, " ".join(filter(None, (detail, *hints))))
