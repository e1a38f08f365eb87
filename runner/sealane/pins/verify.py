"""Verifying a lane: it must pass again and give the pinned bytes, and its sealed splits must be attested."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from sealane.boundary.standing import envelope_trouble
from sealane.data.diff import Diff, diff_reports
from sealane.data.lane import Lane, load_lane
from sealane.data.registry import ATTACHMENTS, BrokenPin, pinned_attachment, pinned_report, read_pins
from sealane.data.report import Counts
from sealane.data.runs import Run, Status
from sealane.data.workspace import Workspace
from sealane.engine.options import Options
from sealane.engine.run import run_and_store
from sealane.files import locked, shown

if TYPE_CHECKING:
    from sealane.holdout.attest import SealedState

PinState: TypeAlias = Literal["reproduced", "drifted", "not pinned", "edited", "no lane", "not checked"]


@dataclass(frozen=True)
class Verification:
    lane: str
    pin: PinState
    reasons: list[str]  # it passes only when there is none
    run: Run | None = None
    diff: Diff | None = None
    sealed: Sequence["SealedState"] = ()
    warnings: list[str] = field(default_factory=list)

    @property
    def status(self) -> Status:
        if self.run and self.run.status == "unsound":
            return "unsound"
        return "failed" if self.reasons else "passed"

    def as_json(self) -> dict[str, Any]:
        ran = (
            self.run.as_json() if self.run else {"sha256": None, "report": None, "counts": Counts().as_json()}
        )
        changes = [
            {
                "split": change.split,
                "id": change.id,
                "change": change.kind,
                "fields": [f.name for f in change.fields],
            }
            for change in (self.diff.cases if self.diff else ())
        ]
        own = {"lane": self.lane, "status": self.status, "pin": self.pin, "reasons": self.reasons}
        sealed = [state.as_json() for state in self.sealed]
        return ran | own | {"changes": changes, "sealed": sealed, "warnings": self.warnings}


def lanes_to_verify(workspace: Workspace, names: tuple[str, ...]) -> list[str]:
    """A pin whose lane is gone is verified too, and fails."""
    orphans = set(read_pins(workspace)) - set(workspace.lane_names())
    if names:
        return list(dict.fromkeys(name if name in orphans else workspace.select([name])[0] for name in names))
    return sorted(orphans.union(workspace.lane_names())) or workspace.select()


def verify(
    workspace: Workspace, name: str, options: Options, *, release: bool = False, signers: Sequence[str] = ()
) -> Verification:
    """For a release, each sealed split must be attested. `signers`, or SEALANE_SIGNERS, replace the checkout's."""
    if name not in workspace.lane_names():
        return _verify_pin(workspace, name, options)
    lane = load_lane(workspace, name)
    # Receipts are read first, since the code that an open run starts is free to write.
    states, warnings = _sealed(lane, signers)
    outcome = _verify_pin(workspace, name, options)
    reasons = [
        f"sealed split {state.split}: {state.state}"
        + ("" if state.is_failure else ", and a release needs it attested")
        for state in states
        if state.is_failure or (release and state.state != "attested")
    ]
    reasons += warnings if release else []
    if outcome.pin == "reproduced" and (trouble := envelope_trouble(lane)):
        warnings.append(f"MCP will serve nothing as verified: {trouble.rstrip('.')}")
    return dataclasses.replace(outcome, reasons=outcome.reasons + reasons, sealed=states, warnings=warnings)


def has_sealed_splits(workspace: Workspace) -> bool:
    return any(load_lane(workspace, name).sealed_splits for name in workspace.lane_names())


def note_no_holdout(outcome: Verification, *, fail: bool) -> Verification:
    """A release that rests on no sealed split must not look like one that passed its holdout."""
    if outcome.sealed:
        return outcome
    if not fail:
        warning = "it has no sealed split, so --release checked its pin alone"
        return dataclasses.replace(outcome, warnings=[*outcome.warnings, warning])
    why = "--release needs a sealed split, and it has none. Add one with `sealane holdout seal`."
    return dataclasses.replace(outcome, reasons=[*outcome.reasons, why])


def _sealed(lane: Lane, signers: Sequence[str]) -> tuple[list["SealedState"], list[str]]:
    if not (lane.sealed_splits or signers or (lane.workspace.holdout / lane.name).exists()):
        return [], []  # Most lanes are spared loading the cryptography.
    from sealane.holdout.attest import sealed_states, undeclared_splits
    from sealane.holdout.holders import outside_signers

    folder = shown(lane.workspace.holdout / lane.name)
    return sealed_states(lane, outside_signers(signers)), [
        f"{folder}/ holds the sealed split {split}, which lane.toml does not declare and which was never retired"
        for split in undeclared_splits(lane)
    ]


def _verify_pin(workspace: Workspace, name: str, options: Options) -> Verification:
    with locked(workspace.lanes):  # A pin that is being written is not an edited one.
        pin = read_pins(workspace).get(name)
        if pin and name not in workspace.lane_names():
            fix = f"Restore the lane, or remove its entry from {shown(workspace.registry)}."
            return Verification(name, "no lane", [f"it has a pin but no lane. {fix}"])
        lane = load_lane(workspace, name)
        if pin is None:
            return Verification(
                name, "not pinned", [f"it has no pin. Run `sealane pin {name} --reason TEXT`."]
            )
        try:
            pinned = pinned_report(workspace, name, pin)
            attached = {kind: pinned_attachment(workspace, name, pin, kind) for kind in ATTACHMENTS}
        except BrokenPin as error:
            return Verification(name, "edited", [str(error)])
    if options.recording != "live":
        options = dataclasses.replace(options, recording="replay", recorded=attached["recording"])
    run = run_and_store(lane, options).run
    if run.report is None:
        return Verification(name, "not checked", run.reasons, run)
    if run.report.sha256 == pin.sha256:
        return Verification(name, "reproduced", run.reasons, run)
    drift = f"the report drifted from its pin ({pin.sha256[:12]} -> {run.report.sha256[:12]})"
    return Verification(name, "drifted", [*run.reasons, drift], run, diff_reports(pinned, run.report))
