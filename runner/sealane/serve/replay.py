"""Checking saved replies: each must carry its own hash, and its call must give it again."""

from typing import Any

import msgspec

from sealane.base import canonical
from sealane.base.documents import StrictStruct, check_format
from sealane.model.lane import load_lane
from sealane.model.workspace import Workspace
from sealane.serve.gateway import Gateway
from sealane.serve.request import CallFault
from sealane.serve.response import FORMAT, EnvelopeMode, trace_hash
from sealane.serve.settings import Settings


class Request(StrictStruct, frozen=True):
    lane: str
    envelope: EnvelopeMode
    gates: dict[str, bool]
    config_digest: str
    call: Any


class Replayer:
    """Asks saved calls again. A saved reply can set booleans alone, and `given` adds to them or overrides them."""

    def __init__(self, workspace: Workspace, given: dict[str, Any]) -> None:
        self._workspace, self._given = workspace, given
        self._gateways: dict[bytes, Gateway] = {}

    def close(self) -> None:
        for gateway in self._gateways.values():
            gateway.close()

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
        unread = CallFault.__members__.get(str(saved.get("reason"))) if request.call is None else None
        outcome = gateway.call(gateway.admit(unread or request.call))
        return _difference(saved, outcome.reply, outcome.note)

    def _gateway(self, request: Request) -> Gateway:
        key = canonical.dumps([request.lane, request.envelope, request.gates])
        if key not in self._gateways:
            lane = load_lane(self._workspace, request.lane)
            settings = Settings.of(lane, request.gates | self._given)
            self._gateways[key] = Gateway(lane, settings, request.envelope)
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
