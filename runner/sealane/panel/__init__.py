"""The real strength of a panel of verifiers, of which any that share a source count as one."""

from sealane.base.errors import InputError
from sealane.base.signing import SigningKey, read_trust
from sealane.panel.files import read_panel
from sealane.panel.guard import VerificationDelegationGuard
from sealane.panel.manifest import Directive, Verdict, VerificationManifest
from sealane.panel.measuring import measure
from sealane.panel.model import (
    Attestation,
    EvidenceClass,
    Measurement,
    VerificationPolicy,
    VerificationSet,
    Verifier,
)

__all__ = [
    "Attestation",
    "Directive",
    "EvidenceClass",
    "InputError",
    "Measurement",
    "SigningKey",
    "Verdict",
    "VerificationDelegationGuard",
    "VerificationManifest",
    "VerificationPolicy",
    "VerificationSet",
    "Verifier",
    "measure",
    "read_panel",
    "read_trust",
]
