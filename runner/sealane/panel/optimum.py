"""S, the largest (w.d)^2 / (w'Cw) over w >= 0: the most that a weighted vote can get from some verifiers.

C has a unit diagonal and no negative entry. S is then also the largest 2 w.d - w'Cw, which an active-set
method climbs to. Clones make C singular, so the method never inverts more than the verifiers in use.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_TOLERANCE = 1e-10
_MOST_STARTS = 12


def best_separation(skill: ArrayLike, matrix: ArrayLike) -> float:
    """The ratio at the best weights found. Real weights reach it, so it can never overstate S."""
    d, c = np.asarray(skill, dtype=np.float64), np.asarray(matrix, dtype=np.float64)
    starts = [int(at) for at in np.argsort(-d, kind="stable") if d[at] > _TOLERANCE]
    if not starts:
        return 0.0
    # Clipping negative correlations can leave C indefinite, and only then is there more than one summit.
    is_convex = np.linalg.eigvalsh(c)[0] > -_TOLERANCE
    summits = (_climb(d, c, start) for start in starts[: 1 if is_convex else _MOST_STARTS])
    return max(float((w @ d) ** 2 / (w @ c @ w)) for w in summits)


def _climb(d: Floats, c: Floats, start: int) -> Floats:
    w = np.zeros_like(d)
    w[start] = d[start]
    in_use = [start]
    entering: int | None = None
    for _ in range(20 * len(d)):
        slope = d - c @ w
        slope[in_use] = 0
        if entering is None:
            entering = int(slope.argmax())
            if slope[entering] <= _TOLERANCE:
                break
        # As the entering weight grows, those in use give way at the rates that keep their slopes at zero.
        rates = np.linalg.solve(c[np.ix_(in_use, in_use)], c[in_use, entering])
        curvature = 1 - c[entering, in_use] @ rates
        to_summit = slope[entering] / curvature if curvature > _TOLERANCE else math.inf
        to_zero = np.divide(w[in_use], rates, out=np.full(len(in_use), math.inf), where=rates > _TOLERANCE)
        step = min(to_summit, to_zero.min(initial=math.inf))
        w[in_use] = np.maximum(w[in_use] - step * rates, 0)
        w[entering] += step
        if step == to_summit:
            in_use.append(entering)
            entering = None
        else:
            w[in_use.pop(int(to_zero.argmin()))] = 0
    return w
