"""What may be shown of a lane's sealed splits: the receipt, the released totals and the budget."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from sealane.data.lane import Lane
from sealane.holdout.attest import SealedState, sealed_states, undeclared_splits
from sealane.holdout.demonstration import LABEL
from sealane.holdout.holders import outside_signers
from sealane.render.findings import Finding, sentence
from sealane.stats import percent
from sealane.text import plural


@dataclass(frozen=True)
class Sealed:
    name: str
    state: str
    finding: Finding | None  # None only for a real holdout that today's code passed
    blocks: bool
    facts: list[tuple[str, str]]


def sealed_splits(lane: Lane, reword: Callable[[str], str]) -> list[Sealed]:
    """Like `sealane verify`, it believes the signers in SEALANE_SIGNERS where that is set."""
    states = sealed_states(lane, outside_signers()) if lane.sealed_splits else []
    shown = [_sealed(replace(state, reason=reword(state.reason))) for state in states]
    return [*shown, *map(_dropped, undeclared_splits(lane))]


def _sealed(state: SealedState) -> Sealed:
    word, text = str(state.state), f"Sealed split {state.split}: {state.reason}"
    if word == "attested" and state.demonstration:
        word, text = "demonstration", f"Sealed split {state.split}: {LABEL}"
    elif word == "missing":
        word = "not attested"
    finding = None if word == "attested" else Finding(f"Holdout {word}", sentence(text))
    return Sealed(state.split, word, finding, state.is_failure, list(_facts(state)))


def _dropped(split: str) -> Sealed:
    text = f"Sealed split {split} is gone from lane.toml and was never retired. Restore it, or retire it."
    return Sealed(split, "dropped", Finding("Holdout dropped", text), False, [])


def _facts(state: SealedState) -> Iterator[tuple[str, str]]:
    earlier = "earlier " if state.state == "stale" else ""
    if receipt := state.receipt:
        yield f"{earlier}receipt", f"{receipt.result.status}, {receipt.time}"
        yield "signer", receipt.signer
        yield "code fingerprint", receipt.fingerprint[:12]
        if receipt.result.failed_guards:
            yield "failed guards", ", ".join(receipt.result.failed_guards)
        if totals := state.totals:
            coverage = "" if totals.coverage is None else f", coverage {percent(totals.coverage)}"
            counts = ", ".join(f"{name} = {count:,}" for name, count in totals.as_json().items())
            yield f"{earlier}totals", counts + coverage
        else:
            yield "totals", "not released"
    if state.bound is not None:
        looks = plural(state.looks_taken or 1, "look")
        yield f"{earlier}wrong rate", f"≤ {percent(state.bound)} (95% upper bound, corrected for {looks})"
    if state.budget is not None:
        yield "budget", f"{state.looks_left} of {plural(state.budget, 'look')} left"
    labels = [LABEL] if state.demonstration and state.state != "attested" else []
    yield from (("note", remark) for remark in (*labels, *state.remarks))
