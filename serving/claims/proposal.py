"""What a proposer may submit. It has no field for a state, a verdict, or text offered as evidence."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import msgspec

from serving.claims.corpus import Closed, Name

MAX_REFERENCES = 32
MAX_RULES = 16
MAX_ATOMS = 12


class Claim(Closed, frozen=True):
    subject: Name
    predicate: Name


class Reference(Closed, frozen=True):
    id: Name
    sha256: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Inference(Closed, frozen=True):
    rules: tuple[Name, ...]


class Proposal(Closed, frozen=True):
    claim: Claim
    evidence: tuple[Reference, ...] = ()
    inference: Inference = Inference(rules=())


class Rejection(NamedTuple):
    reason: str
    problems: list[str]


def read_proposal(submitted: object) -> Proposal | Rejection:
    if unknown := sorted(_unknown_keys(submitted)):
        return Rejection("unknown_key", unknown)
    try:
        proposal = msgspec.convert(submitted, Proposal)
    except msgspec.ValidationError as error:
        # Only the place is kept: the library's wording would tie every pinned trace to its version.
        _, placed, place = str(error).rpartition(" - at ")
        return Rejection("malformed_proposal", [place.strip("`") if placed else "$"])
    if len(proposal.evidence) > MAX_REFERENCES:
        return too_large(f"more than {MAX_REFERENCES} references")
    if len(proposal.inference.rules) > MAX_RULES:
        return too_large(f"more than {MAX_RULES} rules")
    return proposal


def too_large(problem: str) -> Rejection:
    return Rejection("proposal_too_large", [problem])


def _unknown_keys(submitted: object) -> Iterator[str]:
    """Every one of them, where the schema's own check would stop at the first problem of any kind."""
    if not isinstance(submitted, dict):
        return
    places: list[tuple[str, object, type[Closed]]] = [
        ("$", submitted, Proposal),
        ("$.claim", submitted.get("claim"), Claim),
        ("$.inference", submitted.get("inference"), Inference),
    ]
    if isinstance(evidence := submitted.get("evidence"), list):
        places += [(f"$.evidence[{index}]", item, Reference) for index, item in enumerate(evidence)]
    for path, fields, shape in places:
        if isinstance(fields, dict):
            yield from (f"{path}.{key}" for key in fields if key not in shape.__struct_fields__)
