"""Checking saved replies: each must carry its own hash, and its call must give it again."""

import contextlib
from typing import Any

import msgspec

from sealane import canonical
from sealane.boundary.gateway import Gateway
from sealane.boundary.limits import Unreadable
from sealane.boundary.reply import FORMAT, Mode, trace_hash
from sealane.boundary.settings import Settings
from sealane.data.documents import Closed, check_format
from sealane.data.lane import load_lane
from sealane.data.workspace import Workspace


class Request(Closed, frozen=True):
    lane: str
    envelope: Mode
    gates: dict[str, bool]
    config_digest: str
    call: Any


class Replayer(contextlib.ExitStack):
    """A saved reply can set booleans alone. Other settings come from `given`, which also overrides it."""

    def __init__(self, workspace: Workspace, given: dict[str, Any]) -> None:
        super().__init__()
        self._workspace, self._given = workspace, given
        self._gateways: dict[bytes, Gateway] = {}

    def problem(self, saved: dict[str, Any], where: str) -> str | None:
        """None when the reply is exactly what its lane gives for its call."""
        if type(saved.get("format")) is int and saved["format"] > FORMAT:
            check_format(saved, where, FORMAT)
        if "trace_hash" not in saved:
            return "it has no trace_hash. Save the reply itself: from an MCP tool, that is the result's text"
        if saved["trace_hash"] != trace_hash(saved):
            return "its trace_hash is not the hash of the rest, so it was altered"
        try:
            request = msgspec.convert(saved.get("request"), Request)
        except msgspec.ValidationError as error:
            return f"its `request` is not one that sealane writes: {error}"
        if request.lane not in self._workspace.lane_names():
            return f"this workspace has no lane {request.lane!r}"
        gateway = self._gateway(request)
        # A call that was too large or too deep is not kept, and the reason stands for it.
        unread = Unreadable.__members__.get(str(saved.get("reason"))) if request.call is None else None
        outcome = gateway.call(gateway.admit(unread or request.call))
        return _difference(saved, outcome.reply, outcome.note)

    def _gateway(self, request: Request) -> Gateway:
        key = canonical.dumps([request.lane, request.envelope, request.gates])
        if key not in self._gateways:
            lane = load_lane(self._workspace, request.lane)
            settings = Settings.of(lane, request.gates | self._given)
            self._gateways[key] = self.enter_context(Gateway(lane, settings, request.envelope))
        return self._gateways[key]


def _difference(saved: dict[str, Any], again: dict[str, Any], note: str | None) -> str | None:
    if canonical.dumps(saved) == canonical.dumps(again):
        return None
    if saved["request"]["config_digest"] != again["request"]["config_digest"]:
        return "it names another config than this one. Give the --set that it was served with"
    keys = sorted(
        key
        for key in (saved.keys() | again.keys()) - {"trace_hash"}
        if key not in saved or key not in again or canonical.dumps(saved[key]) != canonical.dumps(again[key])
    )
    now = again["status"] + (f", {again['reason']}" if again["reason"] else "")
    return f"its call gives another reply ({now}), which differs in {', '.join(keys)}" + (
        f": {note}" if note else ""
    )
