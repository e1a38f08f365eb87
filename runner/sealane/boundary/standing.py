"""Whether a lane's envelope is sound, and describes the code that is there now."""

from sealane.boundary.envelope import Envelope, parse_envelope
from sealane.boundary.fingerprint import ServingFiles, stamps
from sealane.data.lane import Lane
from sealane.data.registry import ATTACHMENTS, pinned_attachment, read_pins
from sealane.errors import SealaneError
from sealane.files import locked, shown

_PIN_AGAIN = "The operator must run `sealane pin {lane} --reason TEXT`."
# A proposer sees these sentences, so none depends on the reply that was withheld.
_REFUSALS = {
    "no_envelope": f"The lane has no pinned envelope. {_PIN_AGAIN}",
    "broken_envelope": "The envelope cannot be trusted: it is missing, edited, or from a newer sealane.",
    "code_changed": f"The envelope is stale: the serving code or data is not what was pinned. {_PIN_AGAIN}",
    "unaudited_input": "Strict mode allows only the inputs that the pin audited.",
    "unaudited_family": "The pin audited no answer in this family of problems.",
    "differs_from_audit": "This input was audited, and its trace is not the audited one.",
    "not_reproduced": "A second derivation, in another worker, did not give the same trace.",
    "gate_closed": "The decider made a claim that needs the operator's gate, which is closed.",
    "unproven": "The decider made a claim that its proof does not support, or whose code cannot be seen.",
}


class Refusal(Exception):
    """The call is outside the envelope. `note` is for the operator alone."""

    def __init__(self, reason: str, note: str | None = None) -> None:
        super().__init__(reason)
        self.reason, self.note = reason, note

    def explanation(self, lane: Lane) -> str:
        return _REFUSALS[self.reason].format(lane=lane.name)


class Standing:
    """An envelope that held when this was made. Raises Refusal when there is none that does."""

    def __init__(self, lane: Lane) -> None:
        workspace = lane.workspace
        self._path = workspace.reports / f"{lane.name}.{ATTACHMENTS['envelope']}"
        self._pinned = (workspace.registry, self._path)
        with locked(workspace.lanes):  # A pin that is being written is not an edited one.
            self._stamps = stamps(self._pinned)
            self.envelope = self._read(lane)
        try:
            self.files = ServingFiles(lane)
        except SealaneError as error:
            raise Refusal("code_changed", str(error)) from None
        if changes := self.files.fingerprint.changes_since(self.envelope.fingerprint):
            more = f" and {len(changes) - 5:,} more" if len(changes) > 5 else ""
            raise Refusal("code_changed", f"changed since the pin: {', '.join(changes[:5])}{more}")

    def _read(self, lane: Lane) -> Envelope:
        try:
            pin = read_pins(lane.workspace).get(lane.name)
            data = pinned_attachment(lane.workspace, lane.name, pin, "envelope") if pin else None
            if pin is None or data is None:
                raise Refusal("no_envelope")
            envelope = parse_envelope(data, shown(self._path))
        except SealaneError as error:
            raise Refusal("broken_envelope", str(error)) from None
        if (envelope.lane, envelope.report) != (lane.name, pin.sha256):
            raise Refusal("broken_envelope", f"{shown(self._path)} belongs to another pin.")
        return envelope

    @property
    def is_current(self) -> bool:
        return self._stamps == stamps(self._pinned) and self.files.untouched


def envelope_trouble(lane: Lane) -> str | None:
    """Why the envelope would refuse every call, with the fix. None when it would not."""
    try:
        Standing(lane)
    except Refusal as refusal:
        return refusal.explanation(lane) + (f" ({refusal.note})" if refusal.note else "")
    return None
