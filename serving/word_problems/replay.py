"""Recomputes a trace's proof from its source and its two readings, with no reader at hand."""

from collections.abc import Mapping
from typing import Any

from serving.word_problems.notation import from_json, with_words
from serving.word_problems.proof import TRACE_FORMAT, digest, prove
from serving.word_problems.reading import Reading


class ReplayError(ValueError):
    """The trace cannot be replayed, or does not replay to what it records."""


def replay(trace: Mapping[str, Any]) -> dict[str, Any]:
    """The proof's fields, computed afresh. They and the recorded work must be identical to the trace's."""
    try:
        if trace["format"] != TRACE_FORMAT:
            raise ValueError(f"its format is {trace['format']!r}, and this version reads {TRACE_FORMAT}")
        proof = trace["proof"]
        fresh = prove(
            trace["source"],
            _reading(trace, "", proof["primary_reader_lineage"]),
            _reading(trace, "independent_", proof["independent_reader_lineage"]),
            gold_free=proof["gold_free"],
        ).trace
    except KeyError as error:
        raise ReplayError(f"the trace has no {error}: only a trace with a proof replays") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise ReplayError(f"the trace cannot be replayed: {error}") from error
    parts = ("derivation", "bound_slots", "back_substitution", "proof")
    if differing := [part for part in parts if digest(trace.get(part)) != digest(fresh.get(part))]:
        raise ReplayError(f"the trace does not replay: it differs in {', '.join(differing)}")
    return dict(fresh["proof"])


def _reading(trace: Mapping[str, Any], prefix: str, lineage: str) -> Reading:
    setup = from_json(trace[f"{prefix}setup"])
    # A trace from the first release holds no words.
    has_words = "words" in trace or "independent_words" in trace
    return Reading(lineage, with_words(setup, trace[f"{prefix}words"]) if has_words else setup)
