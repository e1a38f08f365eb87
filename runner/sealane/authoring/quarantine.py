"""Setting aside a case whose gold is disputed, and bringing it back."""

from collections.abc import Sequence

from sealane.authoring.consulting import confirmed, has_oracle, oracle_replies
from sealane.authoring.drafts import json_line, label
from sealane.data.cases import MAX_SPLIT_BYTES, Case
from sealane.data.lane import Lane
from sealane.data.replies import Failure
from sealane.engine.options import Options
from sealane.engine.run import load_splits
from sealane.errors import InputError
from sealane.files import locked, read_text, write_together
from sealane.guards.well_formed import place
from sealane.tables.json_rows import spelled_loads
from sealane.text import brief, nearest

Located = tuple[str, Case]


def set_quarantine(lane: Lane, split: str | None, ids: Sequence[str], reason: str | None) -> list[Located]:
    """Quarantine every one of the cases or none. A reason of None lifts it. Other lines stay as they are."""
    if reason is not None and not reason.strip():
        raise InputError("--reason must say why the gold is disputed.")
    with locked(lane.folder):
        splits = load_splits(lane, (split,) if split else ())
        found = [_find(lane, splits, identifier) for identifier in dict.fromkeys(ids)]
        for name, case in found:
            if reason is not None:
                _require_dispute(lane, name, case)
            elif not case.quarantine:
                raise InputError(f"{place(lane, name, case)} is not quarantined.")
        texts = {name: read_text(lane.split_path(name), MAX_SPLIT_BYTES).split("\n") for name in dict(found)}
        for name, case in found:
            row = spelled_loads(texts[name][case.line - 1].removeprefix("\ufeff"))
            row.pop("quarantine", None)
            try:
                line = json_line(row if reason is None else row | {"quarantine": reason})
            except ValueError as error:
                raise InputError(f"--reason cannot be stored: {error}.") from None
            texts[name][case.line - 1] = line.decode().removesuffix("\n")
        write_together(
            {lane.split_path(name).resolve(): "\n".join(lines).encode() for name, lines in texts.items()}
        )
    return found


def _find(lane: Lane, splits: dict[str, list[Case]], identifier: str) -> Located:
    found = [(name, case) for name, cases in splits.items() for case in cases if case.id == identifier]
    if not found:
        ids = [case.id for cases in splits.values() for case in cases[:5000]]
        hint = nearest(identifier, ids)
        raise InputError(
            f"lane {lane.name} has no open case {brief(identifier, 80)}. "
            + (hint if len(hint) < 200 else "`sealane split check` lists the disputed ones.")
        )
    if len(found) > 1:
        fix = "Choose one with --split." if len(dict(found)) > 1 else "Give each its own id."
        raise InputError(
            "\n".join([f"several cases have this id. {fix}", *(place(lane, *each) for each in found)])
        )
    return found[0]


def _require_dispute(lane: Lane, split: str, case: Case) -> None:
    where = place(lane, split, case)
    if not case.is_labelled:
        raise InputError(f"{where} has no gold of its own to dispute, so it cannot be quarantined.")
    if not has_oracle(lane):
        return
    [reply] = oracle_replies(lane, split, [case], Options(jobs=1))
    verdict = reply if isinstance(reply, Failure) else confirmed(lane, [(case, reply)])[0]
    if isinstance(verdict, Failure):
        raise InputError(
            f"{where}: the gold could not be checked, and a failure is no dispute: {verdict.message}"
        )
    if verdict:
        raise InputError(
            f"{where}: the oracle confirms its {label(case)}, so it cannot be quarantined. "
            "If the decider gets it wrong, correct the decider or make it decline."
        )
