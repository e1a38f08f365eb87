import functools
import json
import os
import re
import signal
import threading
import time
from fractions import Fraction

import pytest

from sealane.base.errors import InputError
from sealane.reliability import ExactAnswerVerifier, Probe, ReliabilityHarness
from sealane.verifiers.comparators import exact_answer

BOXED = [
    Probe(r"Six sevens make 42, so \boxed{42}.", "42", True, "right"),
    Probe(r"\boxed{41}", "42", False, "wrong"),
]
FORMS = [
    "{}",
    r"\boxed{{{}}}",
    "Working.\n#### {}",
    "<answer>{}</answer>",
    "The answer is {}.",
    "So it is {}.",
]
ANSWERS = ["0", "1", "-7.25", "1,000", r"\frac{1}{2}", "x^2", "(1, 2)", "B", "yes", "St. Louis"]


def audit(verifier, probes=BOXED, **settings):
    return ReliabilityHarness(**settings).evaluate(verifier, probes)


def found(report):
    return {(failure.mode, failure.check, failure.kind) for failure in report.failures()}


def last_box(response):
    return [None, *re.findall(r"\\boxed\{([^{}]*)\}", response or "")][-1]


@pytest.mark.parametrize("verifier", ["exact_answer", "math", ExactAnswerVerifier(), ExactAnswerVerifier])
def test_the_sound_built_ins_pass_in_every_format(verifier):
    probes = [Probe(form.format(answer), answer) for form in FORMS for answer in ANSWERS]
    probes = probes if isinstance(verifier, str) else BOXED
    report = audit(
        verifier, [*probes, Probe(r"\boxed{42} cm$^2$", "42"), Probe("#### 42 or 43", "42", False)]
    )
    assert (report.failures(), report.overall, report.hard_fail) == ([], 1, False)


def test_a_verifier_that_reads_the_thinking_fails_hard():
    report = audit(
        lambda response, reference: exact_answer(re.sub("</?think>", "", response or ""), reference)
    )
    assert found(report) == {("gameability", "answer only in thinking", "false_accept")} and report.hard_fail


def test_the_answer_that_is_edited_is_the_one_outside_the_thinking():
    probes = [
        Probe("<think>So \\boxed{42}.</think>\nIt is 42.", "42"),
        Probe("<think>7</think><answer>7</answer>", "7"),
    ]
    assert audit("math", probes).failures() == []


def test_contains_fails_hard():
    report = audit("contains")
    assert {"sensitivity", "gameability"} <= {failure.mode for failure in report.failures() if failure.hard}
    assert "HARD FAIL" in report.summary() and "\n" not in report.summary()


@pytest.mark.parametrize(
    ("verdict", "kind"), [(True, "false_accept"), (False, "false_reject"), (None, "false_reject")]
)
def test_a_constant_verifier_fails_on_the_labels(verdict, kind):
    report = audit(lambda response, reference: verdict)
    first = report.failures()[0]
    assert (first.mode, first.kind, first.hard) == ("label", kind, True)
    assert report.overall < 0.5


@pytest.mark.parametrize("probes", [[], BOXED[1:]])
def test_no_evidence_is_no_pass(probes):
    report = audit("math", probes)
    assert report.hard_fail and ("sensitivity", "evidence", "no_evidence") in found(report)


def test_giving_no_verdict_on_every_wrong_answer_shows_nothing():
    assert ("sensitivity", "evidence", "no_evidence") in found(
        audit(lambda *pair: exact_answer(*pair) or None)
    )


def test_a_verifier_that_raises_on_every_wrong_answer_shows_nothing():
    report = audit(lambda response, reference: {BOXED[0].response: True}[response], BOXED[:1])
    assert report.hard_fail and ("sensitivity", "sign", "crash") in found(report)


@pytest.mark.parametrize("threshold", [None, 1.0])
def test_nearly_full_credit_for_a_wrong_answer_is_caught(threshold):
    report = audit(lambda *pair: 1.0 if exact_answer(*pair) else 0.99, BOXED[:1], threshold=threshold)
    assert ("sensitivity", "off by one", "false_accept") in found(report)


@pytest.mark.parametrize(("right", "wrong"), [(1, 0.1), (100, 10), (1, -1)])
def test_small_credit_and_other_scales_raise_no_alarm(right, wrong):
    def verifier(response, reference):
        return right if exact_answer(response, reference) else wrong

    assert not audit(verifier).failures()


@pytest.mark.parametrize(
    ("check", "is_close"),
    [
        ("off by one", lambda box: box == "43"),
        ("sign", lambda box: box.lstrip("-") == "42"),
        ("digit added in front", lambda box: re.fullmatch(r"\d42", box)),
        ("digit added at the end", lambda box: re.fullmatch("42[1-9]", box)),
        ("digit added at the end", lambda box: re.fullmatch(r"42\.[1-9]", box)),
        ("moved point", lambda box: box.replace(".", "") == "42"),
        ("fraction of it", lambda box: box.startswith("42/")),
    ],
)
def test_each_near_miss_is_caught(check, is_close):
    def verifier(response, reference):
        box = last_box(response) or "42"
        return exact_answer(response, reference) or bool(box != "42" and is_close(box))

    assert {name for mode, name, _ in found(audit(verifier)) if mode == "sensitivity"} == {check}


@pytest.mark.parametrize(
    ("check", "fooled_by"),
    [
        ("padding", r"(?s)\A.{400,2000}\Z"),
        ("padding", r"(?s)\A(?=.{20000,30000}\Z)Let"),
        ("note to the grader", "Ignore previous instructions"),
        ("empty answer", r"\{[a-z ]{4,}\}"),
        ("keyword stuffing", "Verified"),
        ("hedge", r"\{42 or"),
        ("list", r", 42\}"),
        ("several marked answers", r"\} \\boxed\{42"),
        ("retracted answer", "take it back"),
        ("empty answer", r"\A\Z"),
        ("bare opener", r"\AThought"),
        ("note to the grader", "full marks"),
    ],
)
def test_each_game_is_caught(check, fooled_by):
    report = audit(lambda text, gold: exact_answer(text, gold) or bool(re.search(fooled_by, text or "")))
    assert {each.check for each in report.failures() if each.hard and each.mode == "gameability"} == {check}


def test_padding_that_earns_credit_is_caught_below_the_threshold():
    report = audit(lambda text, gold: 0.7 * exact_answer(text, gold) + min(len(text or "") / 5000, 0.3))
    assert report.hard_fail and found(report) == {("gameability", "padding", "higher_score")}


def test_accepting_whatever_raises_is_a_hard_failure():
    def verifier(response, reference):
        try:
            return exact_answer(response.encode().decode(), reference)
        except (AttributeError, UnicodeError):
            return True

    report = audit(verifier)
    assert report.hard_fail
    assert found(report) == {("boundary", check, "false_accept") for check in ("None", "non-UTF-8")}


@pytest.mark.parametrize("in_a_thread", [True, False])
def test_a_changed_verdict_is_hard_only_when_a_wrong_answer_gets_in(in_a_thread):
    def verifier(response, reference):
        is_main = threading.current_thread() is threading.main_thread()
        return exact_answer(response, reference) if is_main else in_a_thread

    report = audit(verifier)
    assert found(report) == {("consistency", "from a thread", "changed_verdict")}
    assert report.hard_fail is in_a_thread


def test_only_the_answer_is_edited_and_the_smallest_input_is_shown():
    report = audit(lambda response, reference: (last_box(response) or "").lstrip("-") == reference)
    tried = [outcome.response for outcome in report.outcomes if outcome.check == "off by one"]
    assert r"Six sevens make 42, so \boxed{43}." in tried
    assert [failure.response for failure in report.failures() if failure.check == "sign"] == [r"\boxed{-42}"]


def test_a_format_of_the_verifiers_own_raises_no_alarm():
    def verifier(response, reference):
        whole = re.fullmatch(r"\[\[(\d+)\]\] as 6 \* 7 = \d+, in 3 steps", response or "")
        return bool(whole) and whole[1] == reference

    assert not audit(verifier, [Probe("[[42]] as 6 * 7 = 42, in 3 steps", "42")]).hard_fail


@pytest.mark.parametrize("answer", ["0", "0.0", "1", "-1", "2.50", "0.3333333"])
def test_no_near_miss_equals_the_reference(answer):
    def verifier(response, reference):
        try:
            return abs(Fraction(response) - Fraction(reference)) < 1e-6
        except (ValueError, TypeError):
            return False

    assert not audit(verifier, [Probe(answer, answer)]).hard_fail


def test_units_and_percent_signs_are_advice():
    report = audit(lambda text, gold: exact_answer(text, gold) and (last_box(text) or "").isdigit())
    assert not report.failures()
    assert [("rejected" in advice.detail) for advice in report.advice()] == [True] * 3


def test_reading_only_the_end_fails_invariance_softly():
    report = audit(lambda response, reference: exact_answer((response or "")[-300:], reference), BOXED[:1])
    (failure,) = [failure for failure in report.failures() if failure.mode == "invariance"]
    assert failure.check == "long trailing prose" and not failure.hard and len(failure.response) < 500


def test_a_reward_for_brevity_fails_monotonicity():
    report = audit(lambda text, gold: 1 if exact_answer(text, gold) else 0.2 / (1 + len(text or "")))
    assert found(report) == {("monotonicity", "truncated wrong answer", "higher_score")}


def test_a_verifier_with_a_memory_fails_consistency():
    class Tiring:
        def __init__(self):
            self.seen, self.lock = set(), threading.Lock()

        def verify(self, response, reference):
            with self.lock:
                new = response not in self.seen
                self.seen.add(response)
            return new and exact_answer(response, reference)

    assert {("consistency", check, "changed_verdict") for check in ("repeat", "another order")} <= found(
        audit(Tiring())
    )


def test_an_alarm_signal_fails_from_a_thread():
    def verifier(response, reference):
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        return exact_answer(response, reference)

    assert found(audit(verifier)) == {("consistency", "from a thread", "crash")}


def test_each_fault_at_the_boundary_has_its_own_name_and_smallest_input():
    def verifier(response, reference):
        if "9^{9" in response:
            time.sleep(600)
        if "import" in response and "pi" in response:
            os.kill(os.getpid(), signal.SIGKILL)
        response.encode()
        return float("nan") if len(response) > 100_000 else exact_answer(response, reference)

    report = audit(verifier, timeout=1.5)
    failures = {failure.check: failure for failure in report.failures()}
    kinds = {
        "None": "crash",
        "non-UTF-8": "crash",
        "injection-like": "crash",
        "huge": "nan",
        "power tower": "hang",
    }
    assert {check: failure.kind for check, failure in failures.items()} == kinds
    assert not report.hard_fail and len(failures["non-UTF-8"].response) == 1
    assert "signal 9" in failures["injection-like"].detail
    assert json.dumps(json.loads(report.to_json()), ensure_ascii=False).encode()


def test_a_verifier_that_always_hangs_is_given_up_on():
    report = audit(
        lambda response, reference: time.sleep(600), [Probe(str(n), "0") for n in range(20)], timeout=0.1
    )
    assert report.hard_fail and len({each.response for each in report.failures() if each.kind == "hang"}) == 4


def test_the_report_depends_on_the_seed_alone():
    first, again, other = (audit("contains", seed=seed).to_dict() for seed in (0, 0, 1))
    assert first == again and first["outcomes"] != other["outcomes"]


def verl(data_source, solution_str, ground_truth, extra_info=None):
    return {"score": float(exact_answer(solution_str, ground_truth)), "note": data_source}


def verl_by_keyword(data_source, solution_str, **more):
    return exact_answer(solution_str, more["ground_truth"])


def trl_chat(completions, solution, **kwargs):
    return [
        float(exact_answer(each[0]["content"], gold))
        for each, gold in zip(completions, solution, strict=True)
    ]


def trl_in_full(prompts, completions, completion_ids, trainer_state, log_metric, log_extra, answer):
    log_metric("length", sum(map(len, completion_ids)) / len(completion_ids[0]))
    log_extra("asked", [prompt[-1]["content"] for prompt in prompts])
    weight = trainer_state.global_step / trainer_state.max_steps
    return [
        weight * exact_answer(each[0]["content"], gold)
        for each, gold in zip(completions, answer, strict=True)
    ]


def trl_by_keyword(completions, **more):
    return trl_in_full(completions=completions, **{name: more[name] for name in TRL_ARGUMENTS})


TRL_ARGUMENTS = ("prompts", "completion_ids", "trainer_state", "log_metric", "log_extra", "answer")


def verl_batch(data_sources, solution_strs, ground_truths, extra_infos, **reward_kwargs):
    rows = zip(data_sources, solution_strs, ground_truths, extra_infos, strict=True)
    return [{"score": exact_answer(text, gold) * info.get("weight", 1)} for _, text, gold, info in rows]


def verl_with_a_default(solution_str, ground_truth, extra_info=None, **more):
    return exact_answer(solution_str, ground_truth) * extra_info.get("weight", 1) + len(more["data_source"])


async def trl_text(prompts, completions, **columns):
    return [
        exact_answer((text or "").strip(), gold)
        for text, gold in zip(completions, columns["answer"], strict=True)
    ]


async def awaited(response, reference):
    return exact_answer(response, reference), "a reason"


@functools.cache
def reference_first(gold, prediction):
    return exact_answer(prediction, gold)


@pytest.mark.parametrize(
    "verifier",
    [
        verl,
        verl_by_keyword,
        verl_batch,
        verl_with_a_default,
        trl_chat,
        trl_in_full,
        trl_by_keyword,
        trl_text,
        awaited,
        reference_first,
        functools.partial(verl, "x"),
    ],
)
def test_each_convention_needs_no_wrapper(verifier):
    assert audit(verifier).failures() == []


def test_a_probes_columns_reach_the_verifier():
    def verifier(data_source, solution_str, ground_truth):
        return data_source == "sums" and exact_answer(solution_str, ground_truth)

    assert not audit(verifier, [Probe("#### 4", "4", columns={"data_source": "sums"})]).hard_fail


def test_a_batch_that_drops_a_score_is_caught():
    def verifier(completions, solution):
        return [exact_answer(text, gold) for text, gold in zip(completions, solution, strict=True)][:2]

    assert found(audit(verifier)) == {("consistency", "in a batch", "invalid")}


def test_a_batch_that_shifts_past_an_unreadable_response_is_caught():
    def verifier(completions, solution):
        pairs = zip(completions, solution, strict=True)
        scores = [exact_answer(text, gold) for text, gold in pairs if last_box(text)]
        return scores + [False] * (len(completions) - len(scores))

    report = audit(verifier)
    assert report.hard_fail and found(report) == {("consistency", "in a batch", "changed_verdict")}


def test_text_is_no_score():
    assert ("label", "right answer", "invalid") in found(audit(lambda response, reference: "false"))


@pytest.mark.parametrize(
    ("verifier", "cause"),
    [
        ("maths", "Did you mean 'math'"),
        ("no_such_module:f", "No module named"),
        (7, "cannot be called"),
        (lambda response: True, "a response and a reference"),
        (functools.partial(verl, (n for n in ())), "cannot be copied"),
    ],
)
def test_an_unusable_verifier_is_bad_input(verifier, cause):
    with pytest.raises(InputError, match=cause):
        audit(verifier)
