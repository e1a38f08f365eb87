"""Check the guarantee of `calibrate --max-risk` on simulated models, whose true wrong rate is known.

Confidence c is uniform, and each model has its own chance of an error at c. Exits 1 if the guarantee or the
coverage falls short.

    python scripts/simulate_calibration.py [DRAWS]
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass

from sealane.model.report import RiskPoint
from sealane.model.risk import certify

CASES, MAX_RISK, SEED = 3000, 0.02, 1


@dataclass(frozen=True)
class Model:
    name: str
    error: Callable[[float], float]  # at a confidence
    risk: Callable[[float], float]  # the mean of `error` above a threshold
    least_coverage: float = 0


MODELS = [
    Model("0.3(1-c)^2", lambda c: 0.3 * (1 - c) ** 2, lambda t: 0.1 * (1 - t) ** 2, 0.3),
    Model("0.1(1-c)", lambda c: 0.1 * (1 - c), lambda t: 0.05 * (1 - t)),
    Model("0.005", lambda _: 0.005, lambda _: 0.005),
    Model("0.0201", lambda _: 0.0201, lambda _: 0.0201),  # Any certificate is false, by the least margin.
]


def draw(model: Model, chance: random.Random) -> list[RiskPoint]:
    curve, wrong = [], 0
    for answered, confidence in enumerate(sorted((chance.random() for _ in range(CASES)), reverse=True), 1):
        wrong += chance.random() < model.error(confidence)
        curve.append(RiskPoint(confidence, answered - wrong, wrong, CASES))
    return curve


def main(draws: int = 1000) -> int:
    print(f"{draws:,} draws of {CASES:,} cases, R = {MAX_RISK}")
    print(f"{'error chance':<14}{'true risk > R':>14}{'mean answered':>15}{'mean coverage':>15}")
    holds = True
    for model in MODELS:
        chance = random.Random(SEED)
        points = (certify(draw(model, chance), MAX_RISK) for _ in range(draws))
        thresholds = [point.threshold for point in points if point]
        exceeded = sum(model.risk(threshold) > MAX_RISK for threshold in thresholds) / draws
        answered = sum(1 - threshold for threshold in thresholds) / draws
        coverage = sum((1 - threshold) * (1 - model.risk(threshold)) for threshold in thresholds) / draws
        print(f"{model.name:<14}{exceeded:>14.1%}{answered:>15.1%}{coverage:>15.1%}")
        holds &= exceeded <= 0.05 and coverage >= model.least_coverage
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
