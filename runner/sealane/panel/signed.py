"""The two documents that a trusted key vouches for: an attestation, and a measured matrix."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

from sealane import signing
from sealane.errors import InputError
from sealane.panel import fields

MAX_MEASURED = 100
SOURCE_KINDS = ("data_sources", "methods", "infrastructure")


@dataclass(frozen=True, kw_only=True)
class _Signed:
    _purpose: ClassVar[str]

    key: str = ""
    signature: str = ""

    def __post_init__(self) -> None:
        fields.text(self.key, "key")
        fields.text(self.signature, "signature")

    def signed(self, key: signing.SigningKey) -> Self:
        """A copy that carries this key's signature."""
        return replace(self, key=key.public_key, signature=key.sign(self._purpose, self._content()))

    def doubt(self, trusted_keys: Iterable[str]) -> str | None:
        """Why this is not to be believed, or None if a trusted key signed it as it stands."""
        try:
            signing.verify(
                self._purpose, self._content(), key=self.key, signature=self.signature, trusted=trusted_keys
            )
        except signing.SignatureError as error:
            return str(error)
        return None

    def to_dict(self) -> dict[str, Any]:
        """The form that a panel's file holds, for `json.dumps`."""
        return self._content() | {"key": self.key, "signature": self.signature}

    def _content(self) -> dict[str, Any]:
        content = {"format": fields.FORMAT} | asdict(self)
        del content["key"], content["signature"]
        return content


@dataclass(frozen=True)
class Attestation(_Signed):
    """What one verifier rests on. The signature covers its id, so no other verifier can borrow it."""

    _purpose = "panel attestation"

    verifier_id: str = ""
    data_sources: Sequence[str] = ()
    methods: Sequence[str] = ()
    infrastructure: Sequence[str] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        fields.text(self.verifier_id, "verifier_id")
        fields.settle(self, **{kind: fields.names(getattr(self, kind), kind) for kind in SOURCE_KINDS})


@dataclass(frozen=True)
class Measurement(_Signed):
    """Verifiers' skills and error correlations on labelled items, kept in the order of their ids."""

    _purpose = "panel measurement"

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
        matrix = tuple(tuple(fields.number(rows[i][j], "a correlation", 1) for j in order) for i in order)
        if matrix != tuple(zip(*matrix, strict=True)) or any(matrix[i][i] != 1 for i in order):
            raise InputError("matrix must be symmetric, with 1 on its diagonal. Measure it again.")
        fields.settle(
            self,
            verifier_ids=tuple(ids[i] for i in order),
            skill=tuple(fields.number(skill[i], "a skill") for i in order),
            matrix=matrix,
            effective_count=fields.number(self.effective_count, "effective_count"),
            true_items=fields.count(self.true_items, "true_items"),
            false_items=fields.count(self.false_items, "false_items"),
        )


def measured_ids(given: object) -> list[str]:
    ids = [fields.name(each, "a verifier's id") for each in fields.items(given, "verifier_ids")]
    if not 1 <= len(ids) <= MAX_MEASURED:
        raise InputError(f"a measurement takes 1 to {MAX_MEASURED} verifiers, not {len(ids):,}")
    fields.refuse_repeated_ids(ids)
    return ids


def _one_each(value: object, field: str, size: int) -> tuple[Any, ...]:
    entries = fields.items(value, field)
    if len(entries) != size:
        raise InputError(f"{field} must have one entry for each of {size} verifiers, not {len(entries)}")
    return entries
