"""A panel, its policy and its signed documents. Each checks itself when it is made, from Python or a file."""

import math
import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import Any, Self

from sealane.base import signing
from sealane.base.errors import InputError
from sealane.base.text import brief, nearest

FORMAT = 1

_SEPARATORS = re.compile(r"[\s_\-\u2010-\u2015\u2212]+")
# "model 1 11" and "model 11 1" are different names, so a gap between digits stays.
_LOOSE_GAP = re.compile(r"(?<!\d) | (?!\d)")


def settle(frozen: object, **values: object) -> None:
    """Replace the fields of a frozen dataclass with their checked forms."""
    for field, value in values.items():
        object.__setattr__(frozen, field, value)


def comparable(spelling: str) -> str:
    """A source's name without what people vary: case, spacing, hyphens and invisible characters."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", spelling).casefold())
    visible = "".join(
        char for char in folded if char.isspace() or unicodedata.category(char) not in ("Cf", "Cc")
    )
    return _LOOSE_GAP.sub("", _SEPARATORS.sub(" ", visible))


def check_text(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{field} must be text, not {brief(value)}")
    if any(unicodedata.category(char) == "Cs" for char in value):
        raise InputError(f"{field} is not valid Unicode: {brief(value)}")
    return value


def check_label(value: object, field: str) -> str:
    checked = check_text(value, field)
    if not comparable(checked):
        raise InputError(f"{field} must not be blank")
    return checked


def check_items(value: object, field: str) -> tuple[Any, ...]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{field} must be a list, not {brief(value)}")
    return tuple(value)


def check_labels(value: object, field: str) -> tuple[str, ...]:
    return tuple(sorted({check_label(item, f"each of {field}") for item in check_items(value, field)}))


def check_number(value: object, field: str, most: float = math.inf) -> float:
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        try:
            converted = float(value)
        except (OverflowError, ValueError):
            converted = math.nan
        if math.isfinite(converted) and 0 <= converted <= most:
            return abs(converted)  # -0.0 has a spelling of its own
    span = "of 0 or more" if most == math.inf else f"from 0 to {most:g}"
    raise InputError(f"{field} must be a number {span}, not {brief(value)}")


def check_count(value: object, field: str) -> int:
    converted = check_number(value, field)
    if not converted.is_integer():
        raise InputError(f"{field} must be a whole number, not {brief(value)}")
    return int(converted)


def refuse_repeated_ids(ids: Iterable[str]) -> None:
    seen: set[str] = set()
    for verifier_id in ids:
        plain = " ".join(verifier_id.casefold().split())
        if plain in seen:
            raise InputError(f"duplicate verifier_id {brief(verifier_id)}. Give each verifier its own id.")
        seen.add(plain)


MAX_MEASURED = 100
SOURCE_KINDS = ("data_sources", "methods", "infrastructure")


@dataclass(frozen=True, kw_only=True)
class _Signed(signing.Signed):
    key: str = ""
    signature: str = ""

    def __post_init__(self) -> None:
        check_text(self.key, "key")
        check_text(self.signature, "signature")

    def signed_parts(self) -> tuple[Any, str, str]:
        return self._content(), self.key, self.signature

    def signed(self, key: signing.SigningKey) -> Self:
        """A copy that carries this key's signature."""
        return replace(self, key=key.public_key, signature=key.sign(self.purpose, self._content()))

    def doubt(self, trusted_keys: Iterable[str]) -> str | None:
        """Why this is not to be believed, or None if a trusted key signed it as it stands."""
        return self.signature_problem(frozenset(trusted_keys))

    def to_dict(self) -> dict[str, Any]:
        """The form that a panel's file holds, for `json.dumps`."""
        return self._content() | {"key": self.key, "signature": self.signature}

    def _content(self) -> dict[str, Any]:
        content = {"format": FORMAT} | asdict(self)
        del content["key"], content["signature"]
        return content


@dataclass(frozen=True)
class Attestation(_Signed):
    """What one verifier rests on. The signature covers its id, so no other verifier can borrow it."""

    purpose = "panel attestation"

    verifier_id: str = ""
    data_sources: Sequence[str] = ()
    methods: Sequence[str] = ()
    infrastructure: Sequence[str] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        check_text(self.verifier_id, "verifier_id")
        settle(self, **{kind: check_labels(getattr(self, kind), kind) for kind in SOURCE_KINDS})


@dataclass(frozen=True)
class Measurement(_Signed):
    """Verifiers' skills and error correlations on labelled items, kept in the order of their ids."""

    purpose = "panel measurement"

    verifier_ids: Sequence[str]
    skill: Sequence[float]
    matrix: Sequence[Sequence[float]]
    effective_count: float
    true_items: int
    false_items: int

    def __post_init__(self) -> None:
        super().__post_init__()
        ids = measured_ids(self.verifier_ids)
        skill = _one_each(self.skill, "skill", len(ids))
        rows = [
            _one_each(row, "a row of matrix", len(ids)) for row in _one_each(self.matrix, "matrix", len(ids))
        ]
        order = sorted(range(len(ids)), key=ids.__getitem__)
        matrix = tuple(tuple(check_number(rows[i][j], "a correlation", 1) for j in order) for i in order)
        if matrix != tuple(zip(*matrix, strict=True)) or any(matrix[i][i] != 1 for i in order):
            raise InputError("matrix must be symmetric, with 1 on its diagonal. Measure it again.")
        settle(
            self,
            verifier_ids=tuple(ids[i] for i in order),
            skill=tuple(check_number(skill[i], "a skill") for i in order),
            matrix=matrix,
            effective_count=check_number(self.effective_count, "effective_count"),
            true_items=check_count(self.true_items, "true_items"),
            false_items=check_count(self.false_items, "false_items"),
        )


def measured_ids(given: object) -> list[str]:
    ids = [check_label(each, "a verifier's id") for each in check_items(given, "verifier_ids")]
    if not 1 <= len(ids) <= MAX_MEASURED:
        raise InputError(f"a measurement takes 1 to {MAX_MEASURED} verifiers, not {len(ids):,}")
    refuse_repeated_ids(ids)
    return ids


def _one_each(value: object, field: str, size: int) -> tuple[Any, ...]:
    entries = check_items(value, field)
    if len(entries) != size:
        raise InputError(f"{field} must have one entry for each of {size} verifiers, not {len(entries)}")
    return entries


MAX_VERIFIERS = 1000


class EvidenceClass(StrEnum):
    PRIMARY = "PRIMARY"
    SECONDARY = "SECONDARY"
    INFERENCE = "INFERENCE"


CLASS_WEIGHTS = {"PRIMARY": Fraction(1), "SECONDARY": Fraction(1, 2), "INFERENCE": Fraction(1, 4)}


def as_written(value: float) -> Fraction:
    """The decimal that the user wrote, so that 0.7 and 0.1 reach 0.8 as they do on paper."""
    return Fraction(repr(value))


@dataclass(frozen=True)
class Verifier:
    """One verifier's word on a claim."""

    verifier_id: str
    evidence_class: EvidenceClass | str
    confidence: float
    confirms: bool
    attestation: Attestation | None = None

    def __post_init__(self) -> None:
        check_label(self.verifier_id, "verifier_id")
        given = check_text(self.evidence_class, "evidence_class")
        if given not in CLASS_WEIGHTS:
            raise InputError(
                f"unknown evidence_class {brief(given)}. {nearest(given.upper(), CLASS_WEIGHTS)}"
            )
        if not isinstance(self.confirms, bool):
            raise InputError(f"confirms must be true or false, not {brief(self.confirms)}")
        if not isinstance(self.attestation, Attestation | None):
            raise InputError(f"attestation must be an Attestation, not {brief(self.attestation)}")
        settle(
            self,
            evidence_class=EvidenceClass(given),
            confidence=check_number(self.confidence, "confidence", 1),
        )


@dataclass(frozen=True)
class VerificationPolicy:
    """The least that a panel must show."""

    min_effective_verifiers: float
    min_primary_verifiers: int

    def __post_init__(self) -> None:
        settle(
            self,
            min_effective_verifiers=check_number(self.min_effective_verifiers, "min_effective_verifiers"),
            min_primary_verifiers=check_count(self.min_primary_verifiers, "min_primary_verifiers"),
        )


@dataclass(frozen=True)
class VerificationSet:
    """A claim and its verifiers, kept in the order of their ids."""

    claim_id: str
    verifiers: Sequence[Verifier]
    claim_sources: Sequence[str] = ()
    correlation: Measurement | None = None

    def __post_init__(self) -> None:
        check_label(self.claim_id, "claim_id")
        verifiers = check_items(self.verifiers, "verifiers")
        if len(verifiers) > MAX_VERIFIERS:
            raise InputError(f"a panel takes at most {MAX_VERIFIERS:,} verifiers, not {len(verifiers):,}")
        if not all(isinstance(verifier, Verifier) for verifier in verifiers):
            raise InputError("each of verifiers must be a Verifier")
        if not isinstance(self.correlation, Measurement | None):
            raise InputError(f"correlation must be a Measurement, not {brief(self.correlation)}")
        refuse_repeated_ids(verifier.verifier_id for verifier in verifiers)
        settle(
            self,
            verifiers=tuple(sorted(verifiers, key=lambda verifier: verifier.verifier_id)),
            claim_sources=check_labels(self.claim_sources, "claim_sources"),
        )
