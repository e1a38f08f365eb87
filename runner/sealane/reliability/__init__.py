"""Audit a verifier: does it accept wrong answers, reject right ones, crash or hang?"""

from sealane.model.probes import Probe, load_probes
from sealane.reliability.harness import ReliabilityHarness
from sealane.reliability.promotion import PromotionBlocked, gate_promotion
from sealane.reliability.report import Outcome, ReliabilityReport
from sealane.verifiers.comparators import ExactAnswerVerifier

__all__ = [
    "ExactAnswerVerifier",
    "Outcome",
    "Probe",
    "PromotionBlocked",
    "ReliabilityHarness",
    "ReliabilityReport",
    "gate_promotion",
    "load_probes",
]
