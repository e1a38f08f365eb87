"""The envelope: what a pin audited, as digests. It holds no input and no answer, and nothing of a sealed split."""

import bisect
import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import UNSET

from sealane import canonical
from sealane.boundary.fingerprint import Fingerprint
from sealane.data.documents import Closed, convert
from sealane.data.lane import Lane
from sealane.data.replies import Reply
from sealane.data.report import Report, Row
from sealane.errors import InputError

FORMAT = 1
UNNAMED_FAMILY = ""
# Hex digits kept of each SHA-256. A proposer chooses inputs, so theirs is the longer.
_INPUT_DIGITS, _TRACE_DIGITS = 24, 16
_CHUNK = 5000


class Audit(Closed, frozen=True):
    """The cases that were scored under one config."""

    config: dict[str, Any]
    traces: list[str]  # sorted; each is an input's digest and then its trace's


class Envelope(Closed, frozen=True):
    format: int
    lane: str
    report: str  # the pin that it belongs to
    fingerprint: Fingerprint
    families: list[str]
    audits: list[Audit]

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


def trace_digests(lane: Lane, replies: Sequence[Reply] | Sequence[Row]) -> list[str]:
    """A trace digest covers all that a reply says. A remote model rewords itself, so there it covers the verdict."""
    is_local = bool(lane.spec.decider.target)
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
    audits: dict[bytes, Audit] = {}
    for split, rows in _scored(report):
        config = lane.config(split)
        audit = audits.setdefault(canonical.dumps(config), Audit(config, []))
        inputs = _digests([row.input for row in rows], _INPUT_DIGITS)
        audit.traces.extend(map(str.__add__, inputs, trace_digests(lane, rows)))
        families.update(family_of(row.trace) for row in rows if row.answer is not UNSET)
    for audit in audits.values():
        audit.traces.sort()
    in_order = [audit for _, audit in sorted(audits.items())]
    envelope = Envelope(FORMAT, lane.name, report.sha256, fingerprint, sorted(families), in_order)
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
