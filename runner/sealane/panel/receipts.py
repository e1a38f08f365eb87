"""The four receipts of a manifest, and the notes that say in words what took strength away."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sealane.panel.manifest import listed
from sealane.panel.signed import Measurement
from sealane.panel.standing import Standing, sharers, unmeasured
from sealane.panel.strength import Strength
from sealane.panel.subsets import members
from sealane.text import brief


@dataclass(frozen=True)
class Weighing:
    """Everything that was found about a panel, from which its manifest is written."""

    panel: list[Standing]
    conflicts: list[int]
    attested: Strength
    effective: Strength
    measurement: Measurement | None
    matrix_doubt: str | None

    def ids(self, subset: int) -> list[str]:
        return sorted(self.panel[at].verifier_id for at in members(subset))


def receipts(weighing: Weighing) -> dict[str, dict[str, Any]]:
    by_id = sorted(weighing.panel, key=lambda standing: standing.verifier_id)
    return {
        "independence": {
            "verifiers": [
                {"verifier_id": each.verifier_id, "attested": not each.unattested, "why_not": each.unattested}
                for each in by_id
            ],
            "shared": _shared(weighing),
        },
        "evidence_class": {
            "verifiers": [
                {
                    "verifier_id": each.verifier_id,
                    "evidence_class": each.evidence_class,
                    "confidence": each.confidence,
                    "confirms": each.confirms,
                    "weight": float(each.weight),
                    "why_nothing": each.discounted,
                }
                for each in by_id
            ]
        },
        "correlation_matrix": _correlation(weighing),
        "effective_strength": {
            "if_independent": float(sum(each.nominal_weight for each in by_id if each.confirms)),
            "attested": float(weighing.attested.value),
            "effective": float(weighing.effective.value),
            "strongest_subset": weighing.ids(weighing.effective.subset),
            "subset_meeting_policy": weighing.ids(weighing.effective.meeting_policy),
            "exact": weighing.effective.exact,
        },
    }


def notes(weighing: Weighing) -> list[str]:
    affected: dict[str, list[str]] = defaultdict(list)
    for each, is_missing in zip(
        weighing.panel, unmeasured(weighing.panel, weighing.measurement), strict=True
    ):
        if each.discounted:
            affected[f"counts nothing, as {each.discounted}"].append(each.verifier_id)
        if each.unattested:
            affected[f"independent of no other, as {each.unattested}"].append(each.verifier_id)
        if weighing.measurement and is_missing:
            affected["counts nothing, as the measured matrix does not cover it"].append(each.verifier_id)
    found = [f"{listed(sorted(ids))}: {effect}" for effect, ids in affected.items()]
    found += [
        f"{listed(shared['verifier_ids'])}: not independent, as their {shared['kind']} share "
        + brief(shared["name"])
        for shared in _shared(weighing)
    ]
    if weighing.matrix_doubt:
        found.append(
            f"no two verifiers count as independent, as the matrix is refused: {weighing.matrix_doubt}"
        )
    elif weighing.effective.value < weighing.attested.value:
        found.append(
            f"the measured matrix lowers the attested strength of {float(weighing.attested.value):.15g}"
        )
    if not weighing.effective.exact:
        found.append("the panel is too tangled to search in full, so its strength may be understated")
    return found


def _shared(weighing: Weighing) -> list[dict[str, Any]]:
    return [
        {"kind": kind, "name": name, "verifier_ids": weighing.ids(subset)}
        for (kind, name), subset in sorted(sharers(weighing.panel).items())
        if subset.bit_count() > 1
    ]


def _correlation(weighing: Weighing) -> dict[str, Any]:
    """The matrix in force: 1 for a pair that is not independent, and otherwise what was measured, or 0."""
    measurement = weighing.measurement
    measured: dict[str, dict[str, float]] = {}
    if measurement:
        for each, row in zip(measurement.verifier_ids, measurement.matrix, strict=True):
            measured[each] = dict(zip(measurement.verifier_ids, row, strict=True))
    order = sorted((standing.verifier_id, at) for at, standing in enumerate(weighing.panel))
    return {
        "verifier_ids": [each for each, _ in order],
        "matrix": [
            [
                1.0 if weighing.conflicts[row] >> column & 1 else measured[one][other] if measured else 0.0
                for other, column in order
            ]
            for one, row in order
        ],
        "measurement": measurement.to_dict() if measurement else None,
        "why_refused": weighing.matrix_doubt,
    }
