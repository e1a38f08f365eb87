"""Finding inputs that are nearly the same, in time and memory that grow linearly.

Similarity is the Jaccard index of two inputs' words and pairs of adjacent words, with case, spacing and
punctuation aside. MinHash proposes candidates and the index is then computed exactly, so a reported pair is
always similar. Inputs with the same words are always found, and a pair close to the threshold may be missed.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from sealane.base import canonical

if TYPE_CHECKING:
    from numpy.typing import NDArray

THRESHOLD = 0.7
_BANDS, _BAND_SIZE = 16, 4  # Four 16-bit hashes make one 64-bit key.
_CHUNK = 2000
# Operators count as words, since "2 + 3" and "2 - 3" differ. So does each character of a script without spaces.
_WORD = re.compile(
    r"[0-9]+(?:[.,][0-9]+)*|[^\W_0-9\u0e00-\u0e7f\u3040-\u9fff]+|[^\s_.,;:!?'\"`\u2018-\u201f\u3001\u3002]"
)


class Match(NamedTuple):
    position: int
    other: int
    similarity: float


def words(value: Any) -> list[str]:
    text = value if isinstance(value, str) else canonical.dumps(value).decode()
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def similarity(first: Any, second: Any) -> float:
    ours, theirs = _features(first), _features(second)
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs) - shared)


def near_duplicates(values: Sequence[Any], threshold: float = THRESHOLD) -> list[Match]:
    """For each JSON value that resembles an earlier one, the closest that was found, in order of position."""
    return list(_matches(values, threshold))


def _features(value: Any) -> set[str | tuple[str, str]]:
    found = words(value)
    return {*found, *pairwise(["", *found, ""])}


def _matches(values: Sequence[Any], threshold: float) -> Iterator[Match]:
    import numpy as np

    if len(values) < 2:
        return
    signatures = np.empty((len(values), _BANDS * _BAND_SIZE), np.uint16)
    wholes = np.empty(len(values), np.uint64)
    for start in range(0, len(values), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        signatures[chunk], wholes[chunk] = _sign(values[chunk])
    best, agreement = np.zeros(len(values), np.int64), np.zeros(len(values), np.int64)
    for keys in (wholes, *signatures.view(np.uint64).T):
        for positions, others in _neighbours(keys):
            agreed = (signatures[positions] == signatures[others]).sum(axis=1)
            better = agreed > agreement[positions]
            best[positions[better]], agreement[positions[better]] = others[better], agreed[better]
    # The share of hashes that agree estimates the index. The margin is about three standard errors.
    likely = np.flatnonzero(agreement > max(0, threshold - 0.17) * signatures.shape[1])
    for position, other in zip(likely.tolist(), best[likely].tolist(), strict=True):
        if (index := similarity(values[position], values[other])) >= threshold:
            yield Match(position, other, index)


def _sign(values: Sequence[Any]) -> tuple["NDArray[Any]", "NDArray[Any]"]:
    """Each value's MinHash signature, and a hash of all its words."""
    import numpy as np

    texts = [["", *words(value)] for value in values]
    codes = {word: zlib.crc32(word.encode(errors="replace")) for word in set(chain.from_iterable(texts))}
    singles = np.fromiter(map(codes.__getitem__, chain.from_iterable(texts)), np.uint64)
    # The empty word that opens each text also closes the one before it.
    pairs = _mix(singles << np.uint64(32) | np.roll(singles, -1))
    features = np.stack([np.where(singles == 0, pairs, _mix(~singles)), pairs], axis=1).ravel()
    starts = 2 * np.cumsum([0, *map(len, texts[:-1])])
    short = features.astype(np.uint32)
    multipliers = _mix(np.arange(1, _BANDS * _BAND_SIZE + 1, dtype=np.uint64)).astype(np.uint32) | 1
    least = np.stack([np.minimum.reduceat(short * each, starts) for each in multipliers], axis=1)
    return _mix(least.astype(np.uint64)).astype(np.uint16), np.add.reduceat(features, starts)


def _mix(numbers: "NDArray[Any]") -> "NDArray[Any]":
    """The finaliser of SplitMix64."""
    numbers = (numbers ^ numbers >> 30) * 0xBF58476D1CE4E5B9
    numbers = (numbers ^ numbers >> 27) * 0x94D049BB133111EB
    mixed: NDArray[Any] = numbers ^ numbers >> 31
    return mixed


def _neighbours(keys: "NDArray[Any]") -> Iterator[tuple["NDArray[Any]", "NDArray[Any]"]]:
    """Each position with the first and the latest before it that share its key.

    Text from a template puts most values under one key, so comparing every pair would be quadratic.
    """
    import numpy as np

    order = np.argsort(keys, kind="stable")
    ranks, ordered = np.arange(len(keys)), keys[order]
    first = np.maximum.accumulate(np.where(np.r_[True, ordered[1:] != ordered[:-1]], ranks, 0))
    latest, wanted = ranks - 1, first < ranks
    yield order[wanted], order[first[wanted]]
    wanted &= latest != first
    yield order[wanted], order[latest[wanted]]
