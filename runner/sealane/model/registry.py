"""lanes/registry.toml: each lane's pin, and the history of its pins."""

import functools
import re
from pathlib import Path
from typing import Annotated

import msgspec

from sealane.base.documents import MAX_TOML_BYTES, StrictStruct, check_format, parse_toml, validate
from sealane.base.errors import InputError, SealaneError
from sealane.base.files import display_path, read_text
from sealane.base.spool import Spool
from sealane.model.report import Counts, Report, as_written, stored_digest
from sealane.model.workspace import Workspace

FORMAT = 2  # A registry with no baseline is still written as format 1.
_CONFLICT = re.compile(
    r"^<{7}(?: .*)?\n(?P<ours>(?s:.*?))(?:^\|{7}(?s:.*?))?^={7}\n(?P<theirs>(?s:.*?))^>{7}(?: .*)?$\n?",
    re.MULTILINE,
)
Digest = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
# What a pin may bind besides its report, and the ending of each file's name under reports/.
ATTACHMENTS = {"envelope": "envelope.json", "recording": "recording.jsonl"}


class BrokenPin(SealaneError):
    """A pinned file is missing or is not what was pinned."""


class PastPin(StrictStruct, frozen=True):
    """An entry of a pin's history."""

    sha256: Digest
    date: str
    reason: str
    counts: Counts


class Pin(StrictStruct, frozen=True):
    """The digests of a lane's report and attachments."""

    sha256: Digest
    envelope: Digest | None = None
    recording: Digest | None = None
    baseline: bool = False  # the failures in its report are known ones
    packages: dict[str, str] = {}  # the versions that its run loaded, to explain a drift
    history: list[PastPin] = []  # oldest first; the last is this pin


class Registry(StrictStruct, frozen=True):
    format: int
    lanes: dict[str, Pin] = {}


def read_pins(workspace: Workspace) -> dict[str, Pin]:
    if not workspace.registry.exists():
        return {}
    text, where = read_text(workspace.registry, MAX_TOML_BYTES), display_path(workspace.registry)
    if _CONFLICT.search(text):
        raise InputError(f"{where} has a merge conflict. Settle it with `sealane pin --reason TEXT`.")
    return dict(_parse(text, where))


@functools.lru_cache(maxsize=2)  # Each lane of a workspace asks for its pin.
def _parse(text: str, where: str) -> dict[str, Pin]:
    document = parse_toml(text, where)
    check_format(document, where, FORMAT)
    return validate(document, Registry, where, text).lanes


def conflict_sides(text: str) -> list[str]:
    """Our version of a file that a merge left in conflict, and theirs."""
    return [_CONFLICT.sub(rf"\g<{side}>", text) for side in ("ours", "theirs")]


def merged_pins(workspace: Workspace) -> dict[str, Pin] | None:
    """For a registry in conflict, the pins of both sides with their histories joined. Otherwise None."""
    text = read_text(workspace.registry, MAX_TOML_BYTES) if workspace.registry.exists() else ""
    if not _CONFLICT.search(text):
        return None
    ours, theirs = (_parse(side, display_path(workspace.registry)) for side in conflict_sides(text))
    pins = theirs | ours
    for name in ours.keys() & theirs.keys():
        history = [
            *ours[name].history,
            *(past for past in theirs[name].history if past not in ours[name].history),
        ]
        pins[name] = msgspec.structs.replace(ours[name], history=sorted(history, key=lambda past: past.date))
    return pins


def registry_bytes(pins: dict[str, Pin]) -> bytes:
    import tomlkit

    version = FORMAT if any(pin.baseline or pin.packages for pin in pins.values()) else 1
    document = msgspec.to_builtins(Registry(version, dict(sorted(pins.items()))))
    for pin in document.get("lanes", {}).values():
        for past in pin.get("history", ()):
            counts, past["counts"] = past["counts"], tomlkit.inline_table()
            past["counts"].update(counts)
    heading = "# Written by `sealane pin`. Each sha256 is that of reports/LANE.jsonl.\n"
    return (heading + tomlkit.dumps(document)).encode()


def pinned_report(workspace: Workspace, lane: str, pin: Pin) -> Report:
    path = workspace.pinned_report(lane)
    report = Report(_pinned_file(path, pin.sha256), display_path(path))
    report.sha256 = pin.sha256  # It has just been checked.
    return report


def pinned_attachment(workspace: Workspace, lane: str, pin: Pin, kind: str) -> bytes | None:
    """None when the pin has no attachment of that kind."""
    if not (digest := getattr(pin, kind)):
        return None
    spool = _pinned_file(workspace.reports / f"{lane}.{ATTACHMENTS[kind]}", digest)
    return as_written(spool.read(0, spool.size))


def _pinned_file(path: Path, digest: str) -> Spool:
    if not path.is_file():
        raise BrokenPin(f"{display_path(path)} is pinned and missing. Restore it from version control.")
    spool = Spool.of_file(path)
    if (found := stored_digest(spool)) != digest:
        raise BrokenPin(
            f"{display_path(path)} or its pin was edited: the file's SHA-256 is {found[:12]}, and the "
            f"registry has {digest[:12]}. Restore them from version control."
        )
    return spool
