"""The hunt: which generated cases the decider fails, and the smallest case of each distinct failure."""

import contextlib
import re
import time
from collections.abc import Callable, Container, Hashable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from sealane.base import canonical
from sealane.base.text import plural
from sealane.engine.context import LaneContext
from sealane.engine.run import make_header
from sealane.engine.scoresheet import Scoresheet
from sealane.model.cases import Case, input_key
from sealane.model.replies import Failure
from sealane.model.report import Counts, Row
from sealane.splits.shrinking import Origin, Shrinker, StopShrinking
from sealane.workers.launch import Calling
from sealane.workers.pool import Pool

# Work is counted in nominal seconds and not by the clock, so that one seed gives one result on every machine.
_SECONDS_EACH, _SECONDS_IN_ALL = 15, 40
_GENERATOR_RUN, _GENERATED_CASE, _LOCAL_CALL, _CRASH, _PAID_CALL = 0.001, 0.00002, 0.002, 0.2, 0.2
_CLOCK_SECONDS = 180  # the backstop, for slow code
_MOST_TRACED = 1000  # of the right answers


class Symptom(NamedTuple):
    """How a case fails. Shrinking keeps it, so that one fault does not turn into another."""

    kind: str  # wrong, error, crash or timeout
    detail: str | tuple[type, ...]  # where an error arose, or the types of a wrong answer and its gold
    step: str = ""  # where the code of a wrong answer first left the paths of the right ones


@dataclass(frozen=True)
class Find:
    """A case that fails the lane."""

    case: Case
    row: Row
    note: str | None
    symptom: Symptom
    stands_for: int = 1

    @property
    def size(self) -> tuple[int, bytes]:
        text = canonical.dumps(self.case.input)
        return len(text), text

    @property
    def failure(self) -> Hashable:
        """Equal for one failure. Errors are told apart by where they arise, and wrong answers by their input's form."""
        return self.symptom, self.symptom.kind == "wrong" and re.sub(rb"[0-9]+", b"0", self.size[1])


@dataclass(frozen=True)
class Hunt:
    """How the decider did on the drawn cases."""

    finds: list[Find]
    counts: Counts
    right: list[Case]
    warnings: list[str] = field(default_factory=list)


class Hunter:
    """Scores cases as a run does. The lane's guards are not run, since they judge whole splits."""

    def __init__(self, context: LaneContext, split: str) -> None:
        self.context, self.split, self._header = context, split, make_header(context.lane)

    def hunt(self, cases: list[Case]) -> Hunt:
        context, split = self.context, self.split
        scored, sheet = list(map(context.contract.as_scored, cases)), Scoresheet(context, self._header)
        results = context.decide(split, scored)
        sheet.add(split, scored, [results])
        report, notes = sheet.report(), sheet.notes.get(split, {})
        rows = {row.id: row for row in report.rows()}
        finds = [
            Find(case, row, notes.get(row.id), _symptom(row, result))
            for case, result in zip(cases, results, strict=True)
            if (row := rows[case.id]).outcome in ("wrong", "error")
        ]
        return Hunt(finds, report.counts, [case for case in cases if rows[case.id].outcome == "correct"])


def _symptom(row: Row, result: Any) -> Symptom:
    if isinstance(result, Failure):
        return Symptom(result.kind, result.site)
    types = tuple(float if type(value) is int else type(value) for value in (row.gold, row.answer))
    return Symptom(row.outcome, types if row.outcome == "wrong" else "")


class Tracer:
    """Tells wrong answers apart by the lines that a Python decider runs for them, as errors are by their line."""

    def __init__(self, hunter: Hunter) -> None:
        context = hunter.context
        table = context.lane.spec.decider
        self._pool = None
        if table.python and not table.record:
            launch = context.launcher.decider()
            self._pool = Pool(replace(launch, target=".entries:first_stray_step", calling=Calling()), 1)
            config = context.lane.config(hunter.split)
            self._keywords = {"target": launch.target, "calling": asdict(launch.calling), "config": config}

    @property
    def is_open(self) -> bool:
        return self._pool is not None

    def step(self, case: Case, *, is_right: bool = False) -> str:
        if self._pool is None:
            return ""
        (step,) = self._pool.map([case.input], self._keywords | {"is_right": is_right})
        if isinstance(step, Failure):  # A new worker would not know the right answers' steps.
            self.close()
            return ""
        return str(step)

    def close(self) -> None:
        if self._pool:
            self._pool.close()
            self._pool = None


class Reducer:
    """Shrinks a hunt's finds. `label` makes a labelled case of a generated row, or None when that cannot be done."""

    def __init__(
        self,
        hunter: Hunter,
        pool: Pool,
        target: str,
        seed: int,
        label: Callable[[Any], Case | None],
        known: Container[Any],
    ) -> None:
        self._hunter, self._label, self._known = hunter, label, known
        self._shrinker = Shrinker(
            pool, target, seed, lambda n: self._spend(_GENERATOR_RUN + n * _GENERATED_CASE)
        )
        self._tracer = Tracer(hunter)
        self._tried: dict[Any, Find | None] = {}
        self._kept: dict[Hashable, Find] = {}
        self._spent = self._limit = 0.0
        self._deadline = time.monotonic() + _CLOCK_SECONDS

    def reduce(self, hunt: Hunt, origins: Mapping[str, Origin]) -> Hunt:
        with contextlib.closing(self._tracer):
            return self._reduce(hunt, origins)

    def _traced(self, hunt: Hunt) -> list[Find]:
        """Slow code is given a third of the time for this, and is otherwise not traced."""
        right = hunt.right[:_MOST_TRACED] if any(find.symptom.kind == "wrong" for find in hunt.finds) else []
        limit, finds = time.monotonic() + _CLOCK_SECONDS / 3, []
        for one in list[Case | Find]([*right, *hunt.finds]):
            if time.monotonic() > limit:
                self._tracer.close()
                return hunt.finds
            if isinstance(one, Find):
                finds.append(self._with_step(one))
            else:
                self._tracer.step(one, is_right=True)
        return finds if self._tracer.is_open else hunt.finds

    def _with_step(self, find: Find) -> Find:
        if find.symptom.kind != "wrong":
            return find
        return replace(find, symptom=find.symptom._replace(step=self._tracer.step(find.case)))

    def _reduce(self, hunt: Hunt, origins: Mapping[str, Origin]) -> Hunt:
        groups: dict[Symptom, list[Find]] = {}
        for find in sorted(self._traced(hunt), key=lambda find: find.size):
            groups.setdefault(find.symptom, []).append(find)
        # The smallest find of every symptom is shrunk, and then the others while the budget lasts.
        leaders = {
            symptom: self._keep(self._smallest(first, origins)) for symptom, (first, *_) in groups.items()
        }
        unshrunk = 0
        for find in [find for group in groups.values() for find in group[1:]]:
            if find.failure in self._kept:
                self._keep(find)
            elif self._spent < _SECONDS_IN_ALL and time.monotonic() < self._deadline:
                self._keep(self._smallest(find, origins))
            else:
                unshrunk += 1
                leader = self._kept[leaders[find.symptom]]
                self._kept[leader.failure] = replace(leader, stands_for=leader.stands_for + 1)
        warnings = []
        if not any(origins[find.case.id].choices for find in hunt.finds):
            warnings.append(
                "Nothing could be shrunk, since the generator draws no case from its `rng` as it yields it."
            )
        if unshrunk:
            warnings.append(
                f"Shrinking used up its budget, so {plural(unshrunk, 'find')} counted toward a case with the same "
                "symptom unshrunk. --no-shrink keeps every find."
            )
        if time.monotonic() > self._deadline:
            warnings.append(
                f"Shrinking stopped after {_CLOCK_SECONDS} seconds, so another run may give other cases."
            )
        return replace(hunt, finds=sorted(self._kept.values(), key=lambda find: find.size), warnings=warnings)

    def _keep(self, find: Find) -> Hashable:
        if other := self._kept.get(find.failure):
            find = replace(min(other, find, key=lambda one: one.size), stands_for=other.stands_for + 1)
        self._kept[find.failure] = find
        return find.failure

    def _smallest(self, find: Find, origins: Mapping[str, Origin]) -> Find:
        best = self._tried[input_key(find.case.input)] = find
        self._limit = self._spent + _SECONDS_EACH

        def fails(row: Any) -> bool:
            nonlocal best
            found = self._try(row)
            if found is None or found.symptom != find.symptom:
                return False
            if found.failure in self._kept:
                best = found
                raise StopShrinking
            best = min(best, found, key=lambda one: one.size)
            return True

        self._shrinker.shrink(find.case.input, origins[find.case.id], fails)
        return best

    def _try(self, row: Any) -> Find | None:
        if not isinstance(row, dict) or "input" not in row or (key := input_key(row["input"])) in self._known:
            return None
        if key not in self._tried:
            case = self._label(row)
            finds = self._hunter.hunt([case]).finds if case else []
            found = self._tried[key] = self._with_step(finds[0]) if finds else None
            self._spent += self._cost(found)
        return self._tried[key]

    def _cost(self, found: Find | None) -> float:
        context = self._hunter.context
        table = context.lane.spec.decider
        if found and found.symptom.kind == "timeout":
            return table.timeout
        if context.decider.traits.remote or table.record:
            return _PAID_CALL
        return _CRASH if found and found.symptom.kind == "crash" else _LOCAL_CALL

    def _spend(self, seconds: float) -> None:
        self._spent += seconds
        if self._spent > self._limit or time.monotonic() > self._deadline:
            raise StopShrinking
