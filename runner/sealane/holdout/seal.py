"""Sealing cases: check them, encrypt them, sign the commitment, and declare the split."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sealane.base import canonical
from sealane.base.errors import InputError, UnsoundError
from sealane.base.files import display_path, locked, read_bytes, write_atomic
from sealane.base.git import exposure
from sealane.base.text import brief, listing, plural
from sealane.engine.context import LaneContext
from sealane.holdout import demonstration
from sealane.holdout.duplicates import distinct_cases
from sealane.holdout.history import SEAL_SUFFIX
from sealane.holdout.holders import Holders, edit_holders, read_holders
from sealane.holdout.keys import Key, key_exposures, load_keys
from sealane.holdout.purge import purge_results
from sealane.holdout.records import DEFAULT_LOOKS, FORMAT, Entry, Ledger, Seal, salvage, signed_seals
from sealane.holdout.store import Store, case_lines, encrypt, make_payload
from sealane.model.cases import Case, parse_cases
from sealane.model.lane import Lane, edited_lane_file, load_lane, load_lanes, parse_lane
from sealane.model.looks import LEDGER_SUFFIX
from sealane.model.sources import note_source
from sealane.model.workspace import check_name


@dataclass(frozen=True)
class Sealing:
    """What sealing wrote."""

    path: Path
    cases: int
    commitment: str
    recipients: list[str]
    warnings: list[str]


def seal_cases(
    lane: Lane,
    split: str,
    cases: Sequence[Case],
    *,
    settings: dict[str, Any] | None = None,
    sources: Sequence[Path] = (),
    place: Callable[[Case], str] | None = None,
    source: Path | None = None,
    drop_duplicates: bool = False,
) -> Sealing:
    """Seal with the key in the environment. No plaintext reaches the disk.

    `settings` are further keys of the split's table. The cases come from the file `source`, or from several
    `sources`, and then `place` gives a case's file and line. A guard's problems are quoted only for cases from
    files, which the user can read anyway.
    """
    if source:
        sources, place = [source], lambda case: f"{display_path(source)}:{case.line}"
    check_free(lane, check_name(split, "split"))
    key = _sealing_key(lane, split)
    cases, warnings = distinct_cases(lane, cases, place or _numbered, drop=drop_duplicates)
    lines = case_lines(cases)
    plaintext = make_payload(lines)
    table = {"path": None, "sealed": canonical.sha256(plaintext), **(settings or {})}
    declared = parse_lane(
        lane.workspace, lane.name, edited_lane_file(lane, ("splits", split), table).decode()
    )
    _check_cases(declared, split, lines, cases, place)
    warnings += [*_exposures(lane, sources), *key_exposures(lane.workspace.root)]
    if not declared.open_splits:
        warnings.append(
            f"Lane {lane.name} needs an open split too, since `pin` and `verify` score those alone."
        )

    for path in sources:
        note_source(lane, path, sealed=True)
    holders = _enrol(lane, key)
    recipients = sorted(holders.recipients)
    ciphertext = encrypt(plaintext, recipients)
    store, terms = Store(declared, split), declared.spec.splits[split]
    seal = Seal(
        format=FORMAT,
        lane=lane.name,
        split=split,
        commitment=canonical.sha256(plaintext),
        ciphertexts=[canonical.sha256(ciphertext)],
        recipients=recipients,
        signers=sorted(holders.signers),
        looks=terms.looks or DEFAULT_LOOKS,
        release=terms.release or "totals",
        content=key.tag(b"\n".join(sorted({canonical.dumps(case.input) for case in cases}))),
        demonstration=key.is_demonstration,
    )
    with locked(lane.folder), locked(store.folder):
        lane = load_lane(lane.workspace, lane.name)
        check_free(lane, split)
        ledger = Ledger().with_copies(_earlier_looks(store, seal), seal, key.signing)
        if ledger.looks:
            warnings.append(
                f"These cases, or this name, were sealed before. The {plural(len(ledger.looks), 'look')} "
                "taken then still count. Fresh cases under a new name get a fresh budget."
            )
        warnings += [*purge_results(lane, cases), *_set_aside(store)]
        write_atomic(store.cipher_path, ciphertext)
        store.save(seal, ledger, key)
        # The declaration comes last, so that an interrupted seal leaves the lane as it was.
        write_atomic(lane.file, edited_lane_file(lane, ("splits", split), table))
    if key.is_demonstration:
        warnings.append(demonstration.LABEL)
    return Sealing(store.cipher_path, len(cases), seal.commitment, recipients, warnings)


def check_free(lane: Lane, split: str) -> None:
    if split in lane.sealed_splits:
        raise InputError(
            f"split {split} of lane {lane.name} is already sealed. Choose another name, or retire it first."
        )
    if split in lane.open_splits and lane.split_path(split).exists():
        raise InputError(f"lane {lane.name} already has an open split {split}. Choose another name.")


def _sealing_key(lane: Lane, split: str) -> Key:
    keys = load_keys()
    allowed = [
        key for key in keys if not key.is_demonstration or demonstration.is_its_split(lane.name, split)
    ]
    if not allowed:
        raise InputError(f"{demonstration.REFUSAL} Make your own with `sealane holdout keygen`.")
    listed = read_holders(lane.workspace).recipients
    return next((key for key in allowed if key.recipient in listed), allowed[0])


def _enrol(lane: Lane, key: Key) -> Holders:
    if key.is_demonstration:
        return Holders(frozenset([key.recipient]), frozenset([key.signer]))
    edit_holders(lane.workspace, add=[key.recipient, key.signer])
    return read_holders(lane.workspace)


def _numbered(case: Case) -> str:
    return f"case {case.line}"


class _SourceContext(LaneContext):
    """A sealed context whose guards name a case by where it stands in its source."""

    def __init__(self, lane: Lane, place: Callable[[Case], str]) -> None:
        super().__init__(lane, sealed=True)
        self._place = place

    def place(self, split: str, case: Case) -> str:
        return f"{self._place(case)}: case {brief(case.id, 80)}"


def _check_cases(
    lane: Lane, split: str, lines: bytes, given: Sequence[Case], place: Callable[[Case], str] | None
) -> None:
    # The guards get the cases as a run will read them back.
    cases, unreadable = parse_cases(lines, "case")
    if unreadable:
        raise InputError(f"{plural(len(unreadable), 'case')} would not read back, so nothing was sealed.")
    for case, original in zip(cases, given, strict=True):
        case.line = original.line or case.line
    with _SourceContext(lane, place or _numbered) as context:
        failed = next(
            (result for result in context.prepare({split: cases}) if result.outcome == "failed"), None
        )
    if failed:
        problems = f"\n{listing(failed.problems)}" if place else ""
        raise UnsoundError(f"guard {failed.name} failed, so nothing was sealed.{problems}")


def _exposures(lane: Lane, sources: Sequence[Path]) -> Iterator[str]:
    for source in sources:
        if how := exposure(source, lane.workspace.root):
            yield f"{display_path(source)} {how}, and there anyone can read these cases."
        elif source.resolve().is_relative_to(lane.workspace.root):
            yield f"{display_path(source)} is inside the workspace, where whoever works on the decider can read it."


def _earlier_looks(store: Store, seal: Seal) -> list[Entry]:
    """The looks at the same inputs under any name, and at whatever had this name and was not retired.

    Results come too from a split that no lane declares any longer, so that a new name clears no failure.
    """
    history, folder = store.history, store.lane.workspace.holdout
    written = [*history.written_in_checkout(), *history.written_in_clone()]

    def versions(suffix: str) -> list[bytes]:
        return [*history.committed(suffix), *map(read_bytes, sorted(folder.glob(f"*/*{suffix}")))]

    seals = list(signed_seals([*versions(SEAL_SUFFIX), *b"".join(written).splitlines()]))
    same = {earlier.commitment for earlier in seals if earlier.content == seal.content}
    retired = {earlier.commitment for earlier in seals if earlier.salt}
    files = (store.ledger_path, history.checkout_file(seal.lane, seal.split))
    namesakes = [*history.committed_at(store.ledger_path), *(read_bytes(f) for f in files if f.is_file())]
    entries = [
        *(entry for entry in salvage([*versions(LEDGER_SUFFIX), *written]) if entry.commitment in same),
        *(entry for entry in salvage(namesakes) if entry.commitment not in retired),
    ]
    lanes, _ = load_lanes(store.lane.workspace, ())
    dropped = same - {split.sealed for lane in lanes for split in lane.spec.splits.values()}
    return [
        entry
        for entry in entries
        if (entry.kind == "look" or entry.commitment in dropped) and not entry.signature_problem()
    ]


def _set_aside(store: Store) -> list[str]:
    """An undeclared file of this name may be the only copy of other cases."""
    if not store.cipher_path.exists():
        return []
    kept = store.folder / f"{store.split}.replaced-{canonical.sha256(read_bytes(store.cipher_path))[:8]}"
    for path, suffix in ((store.receipts_folder, "receipts"), (store.cipher_path, "age")):
        if path.exists():
            path.rename(f"{kept}.{suffix}")
    return [f"An earlier file of this name was kept as {display_path(kept)}.age."]
