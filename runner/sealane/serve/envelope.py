"""The envelope: what a pin audited, as digests. It holds no input and no answer, and nothing of a sealed split."""

import bisect
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.documents import StrictStruct, convert
from sealane.base.errors import InputError, SealaneError
from sealane.base.files import display_path, locked
from sealane.base.text import abridged
from sealane.deciders.base import traits_of
from sealane.model.lane import Lane
from sealane.model.looks import has_sealed_baseline, ledger_paths
from sealane.model.registry import ATTACHMENTS, pinned_attachment, read_pins
from sealane.model.replies import Reply
from sealane.model.report import Report, Row
from sealane.source.scopes import leftovers
from sealane.source.snapshot import SERVING, Snapshot, changed_names, stamps

FORMAT = 1
UNNAMED_FAMILY = ""
# Hex digits kept of each SHA-256. A proposer chooses inputs, so theirs is the longer.
_INPUT_DIGITS, _TRACE_DIGITS = 24, 16
_CHUNK = 5000
_HOW_IT_RUNS = ("interpreter", "path", "call", "returns", "decline_on", "decline_exit", "batch")


class Fingerprint(StrictStruct, frozen=True):
    """The code and data that serve a lane. Config and installed packages are no part of it."""

    entry: str  # a digest of which function, command or service the lane names
    files: dict[str, str]

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Fingerprint":
        table = snapshot.lane.spec.decider
        how = {key: value for key in _HOW_IT_RUNS if (value := getattr(table, key))}
        entry = canonical.digest(
            [table.kind, msgspec.to_builtins(getattr(table, table.kind)), *filter(None, [how])]
        )
        return cls(entry, snapshot.files(*SERVING))

    def changes_since(self, earlier: "Fingerprint") -> list[str]:
        names = sorted(changed_names(earlier.files, self.files))
        return names if self.entry == earlier.entry else ["the decider that lane.toml names", *names]


def serving_snapshot(lane: Lane, used: Iterable[str]) -> Snapshot:
    """Where a worker reports what it loads, the files that git ignores count only if they are `used`."""
    table = lane.spec.decider
    return Snapshot(
        lane, SERVING, is_unwanted=leftovers(lane, used) if table.python and not table.record else None
    )


class AuditedCases(StrictStruct, frozen=True):
    """The cases that were scored under one config."""

    config: dict[str, Any]
    traces: list[str]  # sorted; each is an input's digest and then its trace's


class Envelope(StrictStruct, frozen=True):
    """The stored file."""

    format: int
    lane: str
    report: str  # the pin that it belongs to
    fingerprint: Fingerprint
    families: list[str]
    audits: list[AuditedCases]
    pin: str = "all"  # `pin` under [contract] when it was made. What that leaves out, it does not know.

    def audits_of(self, given: Any) -> list[tuple[dict[str, Any], str]]:
        """Each config under which this input was scored, with the digest of its trace."""
        (wanted,) = _digests([given], _INPUT_DIGITS)
        found = []
        for audit in self.audits:
            start = bisect.bisect_left(audit.traces, wanted)
            end = bisect.bisect_left(audit.traces, wanted + "~", start)
            found += [(audit.config, entry[_INPUT_DIGITS:]) for entry in audit.traces[start:end]]
        return found


def family_of(trace: Any) -> str:
    family = trace.get("family") if isinstance(trace, dict) else None
    if family is None:
        return UNNAMED_FAMILY
    return family if isinstance(family, str) else canonical.dumps(family).decode()


def trace_digests(lane: Lane, replies: Sequence[Reply] | Sequence[Row], pin: str = "all") -> list[str]:
    """A trace digest covers all that is pinned of a reply. A remote model rewords itself, so there only its verdict."""
    if pin == "outcomes":
        return ["0" * _TRACE_DIGITS] * len(replies)
    is_local = traits_of(lane).confined and pin == "all"
    said = [
        (reply.status, reply.reason, () if reply.answer is UNSET else (reply.answer,))
        + ((reply.served, reply.trace) if is_local else ())
        for reply in replies
    ]
    return _digests(said, _TRACE_DIGITS)


def _digests(values: Sequence[Any], digits: int) -> list[str]:
    sha256 = hashlib.sha256
    return [sha256(line).hexdigest()[:digits] for line in canonical.dump_lines(values).split(b"\n")[:-1]]


def envelope_bytes(lane: Lane, report: Report, fingerprint: Fingerprint) -> bytes:
    """From a report that passed. A family counts once one of its cases has been answered correctly."""
    families: set[str] = set()
    pin = report.header.pin_mode
    audits: dict[bytes, AuditedCases] = {}
    for split, rows in _scored(report):
        config = lane.config(split)
        audit = audits.setdefault(canonical.dumps(config), AuditedCases(config, []))
        inputs = _digests([row.input for row in rows], _INPUT_DIGITS)
        audit.traces.extend(map(str.__add__, inputs, trace_digests(lane, rows, pin)))
        families.update(family_of(row.trace) for row in rows if row.answer is not UNSET)
    for audit in audits.values():
        audit.traces.sort()
    in_order = [audit for _, audit in sorted(audits.items())]
    envelope = Envelope(FORMAT, lane.name, report.sha256, fingerprint, sorted(families), in_order, pin)
    # One entry a line, so that `git diff` reads well.
    return msgspec.json.format(msgspec.json.encode(envelope, order="deterministic"), indent=1) + b"\n"


def _scored(report: Report) -> Iterator[tuple[str, list[Row]]]:
    """A quarantined case is in dispute, so it audits nothing."""
    scored = (row for row in report.rows() if row.outcome in ("correct", "declined"))
    for split, rows in groupby(scored, attrgetter("split")):
        while chunk := list(islice(rows, _CHUNK)):
            yield split, chunk


def parse_envelope(data: bytes, where: str) -> Envelope:
    try:
        return convert(msgspec.json.decode(data), Envelope, where)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: this is not an envelope: {error}") from None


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


class VerifiedEnvelope:
    """A pin's envelope, checked against the code that is there now. Making one raises Refusal if it does not hold."""

    def __init__(self, lane: Lane) -> None:
        workspace = lane.workspace
        self._path = workspace.reports / f"{lane.name}.{ATTACHMENTS['envelope']}"
        self._pinned = (workspace.registry, self._path, *ledger_paths(lane))
        with locked(workspace.lanes):  # A pin that is being written is not an edited one.
            self._stamps = stamps(self._pinned)
            self.contents = self._read(lane)
        try:
            self.snapshot = serving_snapshot(lane, self.contents.fingerprint.files)
        except SealaneError as error:
            raise Refusal("code_changed", str(error)) from None
        if changes := Fingerprint.of(self.snapshot).changes_since(self.contents.fingerprint):
            raise Refusal("code_changed", f"changed since the pin: {abridged(changes, 5)}")

    def _read(self, lane: Lane) -> Envelope:
        try:
            pin = read_pins(lane.workspace).get(lane.name)
            data = pinned_attachment(lane.workspace, lane.name, pin, "envelope") if pin else None
            # A sealed baseline is set at a look, which may have come after the pin.
            if (pin and pin.baseline) or has_sealed_baseline(lane):
                raise Refusal("no_envelope", "a baseline has none, so mend its failures first")
            if pin is None or data is None:
                raise Refusal("no_envelope")
            envelope = parse_envelope(data, display_path(self._path))
        except SealaneError as error:
            raise Refusal("broken_envelope", str(error)) from None
        if (envelope.lane, envelope.report) != (lane.name, pin.sha256):
            raise Refusal("broken_envelope", f"{display_path(self._path)} belongs to another pin.")
        return envelope

    @property
    def is_current(self) -> bool:
        return self._stamps == stamps(self._pinned) and not self.snapshot.was_touched()


def envelope_trouble(lane: Lane) -> str | None:
    """Why the envelope would refuse every call, with the fix. None when it would not."""
    try:
        VerifiedEnvelope(lane)
    except Refusal as refusal:
        return refusal.explanation(lane) + (f" ({refusal.note})" if refusal.note else "")
    return None
