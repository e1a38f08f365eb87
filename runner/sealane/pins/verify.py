"""Verifying a lane: it must pass again and give the pinned bytes."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from sealane.data.diff import Diff, diff_reports
from sealane.data.lane import load_lane
from sealane.data.registry import ATTACHMENTS, BrokenPin, pinned_attachment, pinned_report, read_pins
from sealane.data.report import Counts
from sealane.data.runs import Run, Status, save_latest
from sealane.data.workspace import Workspace
from sealane.engine.options import Options
from sealane.engine.run import evaluate
from sealane.files import locked, shown

PinState: TypeAlias = Literal["reproduced", "drifted", "not pinned", "edited", "no lane", "not checked"]


@dataclass(frozen=True)
class Verification:
    lane: str
    pin: PinState
    reasons: list[str]  # it passes only when there is none
    run: Run | None = None
    diff: Diff | None = None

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
        return ran | own | {"changes": changes}


def lanes_to_verify(workspace: Workspace, names: tuple[str, ...]) -> list[str]:
    """A pin whose lane is gone is verified too, and fails."""
    orphans = set(read_pins(workspace)) - set(workspace.lane_names())
    if names:
        return list(dict.fromkeys(name if name in orphans else workspace.select([name])[0] for name in names))
    return sorted(orphans.union(workspace.lane_names())) or workspace.select()


def verify(workspace: Workspace, name: str, options: Options) -> Verification:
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
    run = save_latest(workspace, evaluate(lane, options).run)
    if run.report is None:
        return Verification(name, "not checked", run.reasons, run)
    if run.report.sha256 == pin.sha256:
        return Verification(name, "reproduced", run.reasons, run)
    drift = f"the report drifted from its pin ({pin.sha256[:12]} -> {run.report.sha256[:12]})"
    return Verification(name, "drifted", [*run.reasons, drift], run, diff_reports(pinned, run.report))
