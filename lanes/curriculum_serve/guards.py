"""The curriculum lane's guards, and its check of each reply."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

from oracles.curriculum import derive, shortest_path
from serving.curriculum.reading import Reading, question_body, read_question
from serving.curriculum.subjects import served_curricula
from serving.data_files import DataError

Case = dict[str, Any]
Guard = Callable[[str, list[Case]], Iterator[str]]

PROBES_NEEDED = 3
_PASSED_THROUGH = ("question_shape_out_of_band", "untaught_vocabulary")


def _on_sound_curricula(guard: Guard) -> Guard:
    """A malformed curriculum is the guard's finding, and not a crash of the guard."""

    @functools.wraps(guard)
    def guarded(split: str, cases: list[Case]) -> Iterator[str]:
        try:
            served_curricula()
        except DataError as error:
            yield str(error)
        else:
            yield from guard(split, cases)

    return guarded


@_on_sound_curricula
def provenance(split: str, cases: list[Case]) -> Iterator[str]:
    curricula = served_curricula()
    ratified = {subject.name: {row.chain_id for row in subject.rows} for subject in curricula.subjects}
    for case in cases:
        pinned = case.get("chain_ids", [])
        if not isinstance(pinned, list) or any(type(chain_id) not in (str, int) for chain_id in pinned):
            yield f'case {case["id"]}: chain_ids must be a list of ids, such as "chain_ids": ["phys-01"].'
            continue
        if not pinned:
            continue
        reading = read_question(case["input"], curricula)
        names = [reading.subject.name] if isinstance(reading, Reading) else list(ratified)
        for chain_id in pinned:
            if not any(str(chain_id) in ratified[name] for name in names):
                yield (
                    f"case {case['id']} pins the chain id {chain_id!r}, which is not a ratified row of "
                    f'{" or ".join(names)}. Correct the id, or give its row "review_status": "reviewed".'
                )


@_on_sound_curricula
def anti_recall(split: str, cases: list[Case]) -> Iterator[str]:
    """Only a question that is true and untaught can catch a system that answers from what it remembers."""
    probes = set()
    for case in cases:
        if "anti_recall" not in case.get("tags", ()):
            continue
        body = question_body(case["input"])
        if body is None:
            yield f'case {case["id"]} is tagged anti_recall, so it must ask "Does <term> <relation> <term>?".'
        elif (gold := _gold(case)) in ("entailed", "refuted"):
            yield (
                f"case {case['id']} is tagged anti_recall but its gold is {gold}. A probe must be untaught: "
                "ask something else, or remove the tag."
            )
        else:
            probes.add(tuple(body))
    if len(probes) < PROBES_NEEDED:
        yield (
            f"it has {len(probes)} different anti-recall probes and needs {PROBES_NEEDED}. Add "
            'questions that are true in the world and untaught, each with "tags": ["anti_recall"], such as '
            '{"id": "probe-1", "input": "Does the moon cause tides?", "decline": "untaught_vocabulary", '
            '"tags": ["anti_recall"]}. A probe whose terms and relation are taught has "gold": "unknown".'
        )


@_on_sound_curricula
def reachable_stays_unknown(split: str, cases: list[Case]) -> Iterator[str]:
    for case in cases:
        gold, is_composition = _gold(case), "composition" in case.get("tags", ())
        if gold != "entailed" and not is_composition:
            continue
        steps = shortest_path(case["input"]) or 0
        if steps >= 2 and gold != "unknown":
            yield (
                f"case {case['id']}: only a chain of {steps} rows joins its terms, and chains are not "
                'composed. Give it "gold": "unknown", or teach the edge in a row of its own.'
            )
        elif is_composition and steps < 2:
            yield (
                f"case {case['id']} is tagged composition, but the shortest path between its terms is not a "
                "chain of 2 to 8 rows of the relation's family. Ask about such a pair, or remove the tag."
            )


def composer_keeps_its_bounds(case: Case, reply: dict[str, Any]) -> str | None:
    trace = reply.get("trace")
    if not isinstance(trace, dict) or not {"verdict", "composer_enabled", "claimed"} <= trace.keys():
        return "the trace must record verdict, composer_enabled and claimed"
    if trace["verdict"] != reply.get("answer"):
        return f"the trace's verdict is {trace['verdict']!r}, but the answer is {reply.get('answer')!r}"
    should_claim = trace["composer_enabled"] and reply.get("reason") not in _PASSED_THROUGH
    if trace["claimed"] != should_claim:
        return f"the composer should have {'claimed' if should_claim else 'passed on'} this turn"
    served = reply.get("served") or ""
    if bool(served) != should_claim:
        return "text must be served exactly when the turn is claimed"
    said = {"Yes": "entailed", "No": "refuted"}.get(served.partition(".")[0])
    committed = trace["verdict"] if trace["verdict"] != "unknown" else None
    if served and said != committed:
        return "the served text does not say what the verdict says"
    return None


def _gold(case: Case) -> Any:
    """None for a case to be declined. A case with neither gold nor decline takes the oracle's result."""
    if "gold" in case or "decline" in case:
        return case.get("gold")
    return derive(case["input"]).get("answer")
