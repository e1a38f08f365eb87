"""The signed records under holdout/: seals, ledger entries and receipts."""

from typing import Annotated, Any, ClassVar, Literal, TypeVar

import msgspec
from msgspec import Meta

from sealane import canonical, signing
from sealane.data.documents import Closed, convert
from sealane.data.report import Counts
from sealane.data.runs import Status
from sealane.errors import InputError, SealaneError
from sealane.files import clean_text

FORMAT = 1
DEFAULT_LOOKS = 10
Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
Release = Literal["totals", "verdict"]


class Untrusted(SealaneError):
    """Something under holdout/ is lost, altered or forged."""


class Record(Closed, frozen=True, kw_only=True):
    """Each names its lane, split and commitment under its signature, so it is void anywhere else."""

    purpose: ClassVar[str]
    format: int
    lane: str
    split: str
    commitment: Digest
    signer: str = ""
    signature: str = ""

    @property
    def digest(self) -> str:
        return canonical.digest(msgspec.to_builtins(self))

    def body(self) -> dict[str, Any]:
        return {key: value for key, value in msgspec.to_builtins(self).items() if key != "signature"}

    def signature_problem(self, trusted: frozenset[str]) -> str | None:
        try:
            signing.verify(
                self.purpose, self.body(), key=self.signer, signature=self.signature, trusted=trusted
            )
        except signing.SignatureError as error:
            return str(error)
        return None

    def as_line(self) -> bytes:
        return canonical.dumps(msgspec.to_builtins(self)) + b"\n"

    def as_page(self) -> bytes:
        return msgspec.json.format(self.as_line(), indent=2) + b"\n"


class Seal(Record, frozen=True, kw_only=True):
    purpose = "holdout seal"
    ciphertexts: list[Digest]  # one; two while a rekey is under way
    recipients: list[str]
    signers: list[str]
    looks: int
    release: Release
    content: Digest  # a keyed digest of the inputs, by which sealing them again keeps their looks
    head: Digest | None = None  # the ledger's last entry, which is how a cut ledger shows
    salt: str | None = None  # published when the split is retired
    demonstration: bool = False


class Entry(Record, frozen=True, kw_only=True):
    """A look is charged before decrypting, and a result follows it."""

    purpose = "holdout ledger entry"
    kind: Literal["look", "result"]
    time: str
    fingerprint: Digest
    previous: Digest | None = None
    budget: int | None = None  # of a look: the budget that was in force
    status: Status | None = None  # of a result
    receipt: Digest | None = None  # of a result
    outcome: Digest | None = None  # of a result: a digest of what it released
    copy_of: Digest | None = None  # the entry that this one carries over, from a lost or earlier ledger

    @property
    def origin(self) -> str:
        return self.copy_of or self.digest


class Released(Closed, frozen=True):
    """All that ever leaves a sealed run. No part of it is text that a case or a worker could shape."""

    status: Status
    totals: Counts | None = None
    failed_guards: list[str] = []


class Receipt(Record, frozen=True, kw_only=True):
    purpose = "holdout receipt"
    time: str
    policy: dict[str, Any]
    fingerprint: Digest
    parts: dict[str, Digest]  # the fingerprint's, so that a stale receipt can say what changed
    result: Released
    confinement: str
    demonstration: bool = False


R = TypeVar("R", bound=Record)


def signed(record: R, key: signing.SigningKey) -> R:
    record = msgspec.structs.replace(record, signer=key.public_key)
    return msgspec.structs.replace(record, signature=key.sign(record.purpose, record.body()))


def parse(data: bytes, kind: type[R], where: str) -> R:
    try:
        document = canonical.loads(clean_text(data, where))
        record = convert(document, kind, where)
    except ValueError as error:
        raise Untrusted(f"{where} is not valid JSON: {error}") from None
    except InputError as error:
        raise Untrusted(str(error)) from None
    # Decoding drops what it does not know, and that would then stand unsigned in a signed file.
    if canonical.dumps(document) + b"\n" != record.as_line():
        raise Untrusted(f"{where} was edited.")
    return record
