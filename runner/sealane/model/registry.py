"""lanes/registry.toml: each lane's pin, and the history of its pins."""

from typing import Annotated

import msgspec

from sealane.base import canonical
from sealane.base.documents import StrictStruct, read_toml
from sealane.base.errors import SealaneError
from sealane.base.files import display_path
from sealane.model.report import Counts, Report, read_stored
from sealane.model.workspace import Workspace

Digest = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
# What a pin may bind besides its report, and the ending of each file's name under reports/.
ATTACHMENTS = {"envelope": "envelope.json", "recording": "recording.jsonl"}


class BrokenPin(SealaneError):
    """A pinned file is missing or is not what was pinned."""


class PastPin(StrictStruct, frozen=True):
    sha256: Digest
    date: str
    reason: str
    counts: Counts


class Pin(StrictStruct, frozen=True):
    sha256: Digest
    envelope: Digest | None = None
    recording: Digest | None = None
    history: list[PastPin] = []  # oldest first; the last is this pin


class Registry(StrictStruct, frozen=True):
    format: int
    lanes: dict[str, Pin] = {}


def read_pins(workspace: Workspace) -> dict[str, Pin]:
    return read_toml(workspace.registry, Registry).lanes if workspace.registry.exists() else {}


def registry_bytes(pins: dict[str, Pin]) -> bytes:
    import tomlkit

    document = msgspec.to_builtins(Registry(1, dict(sorted(pins.items()))))
    for pin in document.get("lanes", {}).values():
        for past in pin.get("history", ()):
            counts, past["counts"] = past["counts"], tomlkit.inline_table()
            past["counts"].update(counts)
    heading = "# Written by `sealane pin`. Each sha256 is that of reports/LANE.jsonl.\n"
    return (heading + tomlkit.dumps(document)).encode()


def pinned_report(workspace: Workspace, lane: str, pin: Pin) -> Report:
    path = workspace.pinned_report(lane)
    return Report(_pinned_bytes(workspace, path.name, pin.sha256), display_path(path))


def pinned_attachment(workspace: Workspace, lane: str, pin: Pin, kind: str) -> bytes | None:
    """None when the pin has no attachment of that kind."""
    digest = getattr(pin, kind)
    return _pinned_bytes(workspace, f"{lane}.{ATTACHMENTS[kind]}", digest) if digest else None


def _pinned_bytes(workspace: Workspace, name: str, digest: str) -> bytes:
    path = workspace.reports / name
    if not path.is_file():
        raise BrokenPin(f"{display_path(path)} is pinned and missing. Restore it from version control.")
    data = read_stored(path)
    if canonical.sha256(data) != digest:
        raise BrokenPin(
            f"{display_path(path)} or its pin was edited: the file's SHA-256 is {canonical.sha256(data)[:12]}, and the "
            f"registry has {digest[:12]}. Restore them from version control."
        )
    return data
