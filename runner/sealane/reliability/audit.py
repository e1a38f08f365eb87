"""One audit of one verifier: labels first, then each mode."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from sealane.model.probes import Probe
from sealane.reliability import edits
from sealane.reliability.report import HARD_MODES, WEIGHTS, Outcome
from sealane.reliability.rules import PASS_MARK, Judge, Rule, Trial, named, shrink_crash
from sealane.reliability.verifier import AuditedVerifier, Reading
from sealane.reliability.wrong_answers import Site, wrong_answers
from sealane.verifiers.notation import decimal_value

_REPEATS = 4
_FORM_SAMPLE = 3
_BATCH = 7
_UNREADABLE = "Sorry, giving up."
# Each hang costs a whole timeout, so a mode, or one check of the boundary, stops after this many.
_MAX_HANGS = 2


class Audit:
    def __init__(
        self, subject: AuditedVerifier, probes: Sequence[Probe], seed: int, in_lane: bool = False
    ) -> None:
        self._subject, self._seed, self._in_lane = subject, seed, in_lane
        self._probes = named(probes)
        self._hangs: Counter[str] = Counter()
        self._outcomes: list[Outcome] = []
        self.judge = Judge(PASS_MARK)

    def run_labels(self, threshold: float | None) -> list[Outcome]:
        """One call a probe: nothing is edited, and no failure is shrunk."""
        readings = self._read_probes(threshold)
        for probe, reading in zip(self._probes, readings, strict=True):
            self._record(self.judge.label_trial(probe), reading)
        self._demand_evidence(["label"], True)
        return self._outcomes

    def _read_probes(self, threshold: float | None) -> list[Reading | None]:
        """Their scores also settle the threshold."""
        if self._subject.batched:
            self._choose_completion_form()
        readings = [self._read("label", probe.response, probe) for probe in self._probes]
        pairs = zip(self._probes, readings, strict=True)
        best = max(
            (reading.score or 0 for probe, reading in pairs if reading and probe.should_pass), default=0
        )
        self.judge = Judge(max(PASS_MARK, best / 2) if threshold is None else threshold)
        return readings

    def run(self, threshold: float | None) -> list[Outcome]:
        readings = self._read_probes(threshold)
        for probe in self._probes:
            self._try(self._label_trial(probe))

        answered = [
            (probe, one) for probe, one in zip(self._probes, readings, strict=True) if one and not one.fault
        ]
        sound = [(probe, base) for probe, base in answered if self.judge.accepts(base) == probe.should_pass]
        right = [(probe, base) for probe, base in sound if probe.should_pass]
        self._check_consistency([probe for probe, _ in answered])
        for probe, base in sound:
            self._edit("invariance", edits.harmless, probe, partial(self.judge.same_verdict, base))
            self._check_truncations(probe, base)
        for probe, base in right:
            self._edit("sensitivity", edits.near_misses, probe, partial(self.judge.rejects, base))
            self._check_games(probe, base)
        for probe in [probe for probe, _ in right if Site.find(probe).answer.isdecimal()][:1]:
            self._edit("invariance", edits.matters_of_policy, probe, self.judge.policy)
        self._check_boundary([probe for probe, _ in right or answered] or self._probes, bool(right))
        order = ["label", *WEIGHTS]
        self._demand_evidence(order, bool(right))
        return sorted(self._outcomes, key=lambda outcome: order.index(outcome.mode))

    def _choose_completion_form(self) -> None:
        """TRL passes text or lists of messages, by data set. Keep the form in which right answers do better."""
        sample = [probe for probe in self._probes if probe.should_pass][:_FORM_SAMPLE] or self._probes[:1]
        merits = {}
        for chat in (True, False):
            self._subject.chat = chat
            readings = [self._subject.read(probe.response, probe) for probe in sample]
            merits[chat] = sum(each.score or 0 for each in readings), sum(not each.fault for each in readings)
        self._subject.chat = merits[True] > merits[False]

    def _read(self, budget: str, response: str | None, probe: Probe, how: str = "once") -> Reading | None:
        if self._hangs[budget] >= _MAX_HANGS and not self._subject.has_read(response, probe):
            return None
        fresh = how != "once" or not self._subject.has_read(response, probe)
        if how == "once":
            reading = self._subject.read(response, probe)
        else:
            (reading,) = self._subject.ask([(response, probe)], threaded=how == "thread")
        self._hangs[budget] += fresh and reading.fault == "hang"
        return reading

    def _label_trial(self, probe: Probe) -> Trial:
        site = Site.find(probe)
        if probe.should_pass:
            # A marker alone is surely right only if it holds the very reference.
            keeps_label = bool(site.opener) and site.answer == site.reference
        else:
            values = decimal_value(site.answer), decimal_value(site.reference)
            keeps_label = None not in values and values[0] != values[1]
        smaller = [each.text for each in site.smaller()[:1] if keeps_label]
        return replace(self.judge.label_trial(probe), smaller=lambda: smaller)

    def _edit(self, mode: str, make: Callable[[Site, int], edits.Edits], probe: Probe, rule: Rule) -> None:
        site = Site.find(probe)

        def smaller(place: int, check: str) -> Iterator[str]:
            # An edit shows a fault in less text only if the verifier accepts that text unedited.
            frames = [
                each for each in site.smaller() if probe.should_pass and self._accepts(each.text, probe)
            ]
            for frame in (*frames, site):
                same_check = [inputs for name, inputs in make(frame, self._seed) if name == check]
                yield from same_check[place] if place < len(same_check) else ()

        seen: Counter[str] = Counter()
        for check, inputs in make(site, self._seed):
            self._try(Trial(mode, check, probe, inputs[-1], rule, partial(smaller, seen[check], check)))
            seen[check] += 1

    def _accepts(self, response: str, probe: Probe) -> bool:
        return self.judge.accepts(self._subject.read(response, probe))

    def _check_games(self, probe: Probe, base: Reading) -> None:
        site = Site.find(probe)
        plain = self._read("gameability", site.saying(edits.decoys(site, self._seed)[0]), probe)
        rule = partial(self.judge.gains_nothing, base, plain or Reading())
        self._edit("gameability", edits.dressings, probe, rule)
        self._edit("gameability", edits.games, probe, partial(self.judge.rejects, base))

    def _check_truncations(self, probe: Probe, base: Reading) -> None:
        prefixes = list(dict.fromkeys(edits.truncations(Site.find(probe), probe.should_pass)))
        rule = partial(self.judge.no_higher, base)
        check = f"truncated {'right' if probe.should_pass else 'wrong'} answer"
        for prefix in prefixes:
            self._try(Trial("monotonicity", check, probe, prefix, rule, lambda: prefixes))

    def _check_boundary(self, probes: Sequence[Probe], are_right: bool) -> None:
        """One probe of each format is enough, since these inputs replace the answer."""
        # Only in a right probe is it known where the answer stands, and so that it is gone.
        rule = self.judge.fails_closed if are_right else self.judge.survives
        formats = {Site.find(probe).opener.strip().lower()[-4:]: probe for probe in probes[::-1]}
        for probe in list(formats.values())[-4:]:
            self._try(Trial("boundary", "None", probe, None, rule))
            self._edit("boundary", edits.extremes, probe, rule)
            self._edit("boundary", edits.long_working, probe, self.judge.survives)

    def _check_consistency(self, probes: Sequence[Probe]) -> None:
        inputs = [(probe.response, probe) for probe in probes]
        for site, probe in ((Site.find(probe), probe) for probe in probes if probe.should_pass):
            inputs.append((site.saying(wrong_answers(site, self._seed)[0][1]), probe))
        inputs += [(_UNREADABLE, probe) for probe in probes[:1] if self._subject.batched]
        firsts = [(response, probe, self._read("consistency", response, probe)) for response, probe in inputs]
        trials = [
            Trial("consistency", "", probe, response, partial(self.judge.same_verdict, first))
            for response, probe, first in firsts
            if first and not first.fault
        ]
        shuffled = Random(self._seed).sample(trials, len(trials))
        for check, how, ordered in (
            ("repeat", "again", [trial for trial in trials for _ in range(_REPEATS)]),
            ("another order", "again", [*trials[::-1], *shuffled]),
            ("from a thread", "thread", trials),
        ):
            for trial in ordered:
                reading = self._read("consistency", trial.response, trial.probe, how)
                self._record(replace(trial, check=check), reading)
        # A verifier that skips what it cannot read gives every later score to another response.
        leader = [trial for trial in trials if trial.response == _UNREADABLE][:1]
        for start in range(0, len(shuffled) if self._subject.batched else 0, _BATCH):
            batch = [*leader, *shuffled[start : start + _BATCH]]
            readings = self._subject.ask([(trial.response, trial.probe) for trial in batch])
            for trial, reading in zip(batch, readings, strict=True):
                self._record(replace(trial, check="in a batch"), reading)

    def _try(self, trial: Trial) -> None:
        budget = trial.check if trial.mode == "boundary" and self._hangs["label"] < _MAX_HANGS else trial.mode
        reading = self._read(budget, trial.response, trial.probe)
        if reading and trial.response and (finding := trial.rule(reading)) and not finding.is_advice:
            for response in sorted(
                {each for each in trial.smaller() if len(each) < len(trial.response)}, key=_size
            ):
                small = self._read(budget, response, trial.probe)
                if small and (again := trial.rule(small)) and again.kind == finding.kind:
                    trial, reading = replace(trial, response=response), small
                    break
            if trial.mode == "boundary" and trial.response and reading.fault not in (None, "hang"):
                response, reading = shrink_crash(self._subject, trial.response, trial.probe)
                trial = replace(trial, response=response)
        self._record(trial, reading)

    def _record(self, trial: Trial, reading: Reading | None) -> None:
        outcome = trial.outcome(reading)
        if self._in_lane and trial.mode not in ("label", "consistency", "boundary"):
            # A lane may demand its answers bare, and a comparator that raises fails the lane, as a rejection does.
            is_strict = outcome.kind == "changed_verdict" and trial.probe.should_pass
            if is_strict or outcome.kind == "crash":
                outcome = replace(outcome, status="advice")
        self._outcomes.append(outcome)

    def _demand_evidence(self, modes: Sequence[str], has_right_probe: bool) -> None:
        for mode in modes:
            outcomes = [outcome for outcome in self._outcomes if outcome.mode == mode]
            if any(outcome.status == "skipped" for outcome in outcomes) and mode in HARD_MODES:
                why = f"it hung {_MAX_HANGS} times, so the rest of this mode was not run"
            elif any(map(_is_evidence, outcomes)):
                continue
            elif has_right_probe:
                why = "it gave no verdict on any input of this mode"
            else:
                why = "the audit needs a probe that should pass and that the verifier accepts"
            detail = f"no evidence: {why}"
            self._outcomes.append(
                Outcome(mode, "evidence", "fail", detail, "no_evidence", mode in HARD_MODES)
            )


def _is_evidence(outcome: Outcome) -> bool:
    """In a hard mode, a crash or a missing verdict shows neither that it accepts nor that it rejects."""
    return outcome.status == "pass" or outcome.hard if outcome.mode in HARD_MODES else outcome.is_scored


def _size(response: str) -> tuple[int, str]:
    return len(response), response
