"""The fingerprint of a sealed split: one digest of all that its result depends on, which needs no key.

Format 1 covers a lane's imports, `data` and config. Format 2 adds a scope, which the ledger keeps.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from sealane.base import canonical
from sealane.holdout.records import FORMAT, Entry
from sealane.model.lane import Lane
from sealane.model.scope import Scope
from sealane.source.digests import data_files
from sealane.source.footprint import Footprint
from sealane.source.scopes import Scopes, leftovers
from sealane.source.snapshot import Snapshot


def sealed_snapshot(lane: Lane) -> Snapshot:
    """The scope covers any ignored file that is really used."""
    return Snapshot(lane, is_unwanted=leftovers(lane))


class Fingerprints:
    """Today's fingerprints of one split: that of format 1, and one under each scope."""

    def __init__(self, snapshot: Snapshot, split: str, scopes: Scopes | None = None) -> None:
        self.snapshot, self._split = snapshot, split
        self.scopes = scopes or Scopes(snapshot.code)

    def parts(self, scope: Scope | None) -> dict[str, str]:
        """A digest of each thing that counts, by its name for people. With no scope, those of format 1."""
        if scope is None:
            return receipt_parts(
                Snapshot(self.snapshot.lane, code=self.snapshot.code), self._split, follow_links=False
            )
        where = canonical.digest(msgspec.to_builtins(scope))
        return receipt_parts(self.snapshot, self._split) | self.scopes.parts(scope) | {"scope": where}

    def under(self, scope: Scope) -> str:
        return canonical.digest(self.parts(scope))

    @cached_property
    def imports(self) -> str:
        """A digest of the parts that need no scope."""
        return canonical.digest(receipt_parts(self.snapshot, self._split))

    def todays(self, entries: Sequence[Entry]) -> list[Entry]:
        """The entries that are about today's code, oldest first."""
        scopes = {e.fingerprint: e.scope for e in entries if e.scope and e.scope.imports == self.imports}
        matching = {known for known, scope in scopes.items() if known == self.under(scope)}
        if unscoped := [entry for entry in entries if entry.format == FORMAT]:
            old = canonical.digest(self.parts(None))
            has_failed = any(e.fingerprint == old and e.status in ("failed", "unsound") for e in unscoped)
            # Once a look has seen more of the same code, a pass that saw less no longer speaks for it.
            if has_failed or not scopes:
                matching.add(old)

        def was_widened(look: Entry, later: Sequence[Entry]) -> bool:
            narrow = scopes.get(look.fingerprint)
            results = (scopes.get(entry.fingerprint) for entry in later if entry.kind == "result")
            return bool(narrow) and any(wide and narrow and _widens(wide, narrow) for wide in results)

        # A look whose result needed a wider scope paid for that scope's fingerprint, and not for its own.
        return [
            entry
            for at, entry in enumerate(entries)
            if entry.fingerprint in matching
            and not (entry.kind == "look" and was_widened(entry, entries[at:]))
        ]


def _widens(wide: Scope, narrow: Scope) -> bool:
    as_narrow = msgspec.structs.replace(wide, extent=narrow.extent, all_packages=narrow.all_packages)
    return wide != narrow and as_narrow == narrow


def receipt_parts(snapshot: Snapshot, split: str, *, follow_links: bool = True) -> dict[str, str]:
    """The parts that need no scope. Format 1 did not follow linked folders in `data`."""
    lane, spec, data = snapshot.lane, snapshot.lane.spec, snapshot.files("data")
    if not follow_links:
        seen = data_files(lane, follow_links=False)
        data = {name: digest for name, digest in data.items() if lane.workspace.root / name in seen}
    outputs = {
        Path("lanes", lane.name, name).as_posix(): digest
        for name, digest in snapshot.files("outputs").items()
    }
    tables = msgspec.to_builtins([spec.decider, spec.oracle, spec.readers])
    parts = {
        "serving code": snapshot.files("decider", "readers"),
        "oracle": snapshot.files("oracle"),
        "lane functions": snapshot.files("functions"),
        "data": data | outputs,
        "package versions": snapshot.groups("packages"),
        "config": [split_policy(lane, split), [lane.name, split, spec.splits[split].sealed, tables]],
    }
    return {name: canonical.digest(part) for name, part in parts.items()}


def split_policy(lane: Lane, split: str) -> dict[str, Any]:
    """The rules that bear on this split. Its budget does not, and neither do other splits."""
    policy = lane.policy()
    own = {key: value for key, value in policy.pop("splits")[split].items() if key != "looks"}
    return policy | {"split": own, "guards": sorted(guard.python for guard in lane.spec.guards)}


def not_covered(lane: Lane, seen: Footprint, *, is_remote: bool, strayed: bool) -> list[str]:
    """What may have steered a run and is in no fingerprint. `strayed` is True if a sealed case left the scope."""
    table = lane.spec.decider
    gaps = {
        "environment variables": True,
        "the system's programs, libraries and settings": True,
        "caches and hidden files in the home folder": True,
        "what native code or another program reads outside the repository, or looks for in vain": True,
        "the remote model or service": is_remote,
        "whatever the decider gets over the network": table.network and bool(table.target),
        "what `write` grants": bool(table.write),
        "the history and reports that `read` grants, if any": bool(table.read),
        "files that git ignores, since this system could not watch them": not seen.is_complete,
        "what the decider would do with the gold files that it tried to read, and was denied": seen.was_denied,
        "files beyond the repository's own that only sealed cases use, which `data` can list": strayed,
    }
    return [gap for gap, applies in gaps.items() if applies]
