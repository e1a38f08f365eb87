"""What a sealed split's ledger says of its baseline. `sealane.holdout` checks the signatures, and this does not."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import msgspec

from sealane.base.files import read_bytes
from sealane.base.jsonl import logged_rows
from sealane.model.lane import Lane

LEDGER_SUFFIX = ".ledger.jsonl"


class Result(Protocol):
    """A line of a ledger, as far as a baseline needs it."""

    @property
    def status(self) -> str | None: ...
    @property
    def baseline(self) -> int | None: ...


class _Line(msgspec.Struct):
    status: str | None = None
    baseline: int | None = None


def allowed_failures(entries: Sequence[Result]) -> int:
    """The count at the latest look that did not fail. Each such look lowers it, or was given --baseline."""
    accepted = (entry for entry in reversed(entries) if entry.status in ("passed", "baseline"))
    return next((entry.baseline or 0 for entry in accepted), 0)


def ledger_paths(lane: Lane) -> list[Path]:
    return [lane.workspace.holdout / lane.name / f"{split}{LEDGER_SUFFIX}" for split in lane.sealed_splits]


def has_sealed_baseline(lane: Lane) -> bool:
    ledgers = (path for path in ledger_paths(lane) if path.exists())
    return any(allowed_failures(list(logged_rows(read_bytes(path), _Line))) for path in ledgers)
