"""The real strength of a panel of verifiers, of which any that share a source count as one."""

from sealane.errors import InputError
from sealane.panel.guard import VerificationDelegationGuard
from sealane.panel.manifest import Directive, Verdict, VerificationManifest
from sealane.panel.measuring import measure
from sealane.panel.model import EvidenceClass, VerificationPolicy, VerificationSet, Verifier
from sealane.panel.panel_file import read_panel
from sealane.panel.signed import Attestation, Measurement
from sealane.signing import SigningKey, read_trust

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
