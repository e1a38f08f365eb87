"""Outcomes and verdicts, with a decider that returns whatever its input tells it to."""

import pytest

from sealane import run_lane

ECHO = "def decide(x):\n    return x\n"


def run(project, cases, **lane):
    rows = [{"id": f"c{n:03}", **case} for n, case in enumerate(cases)]
    return run_lane("demo", project.lane(ECHO, None, rows, **lane).root)


def outcomes(project, table, **lane):
    result = run(project, [case for case, _ in table], **lane)
    assert [row["outcome"] for row in result.cases()] == [outcome for _, outcome in table]
    return result


def test_each_form_of_reply_has_its_outcome(project):
    result = outcomes(
        project,
        [
            ({"input": 1, "gold": 1}, "correct"),
            ({"input": {"answer": None}, "gold": None}, "correct"),
            ({"input": {"x": 1}, "gold": {"x": 1}}, "correct"),
            ({"input": {"answer": 1, "explanation": "so"}, "gold": 1}, "correct"),
            ({"input": None, "decline": True}, "correct"),
            ({"input": {"decline": "far"}, "decline": "far"}, "correct"),
            ({"input": 2, "gold": 1}, "wrong"),
            ({"input": True, "gold": 1}, "wrong"),
            ({"input": False, "decline": True}, "wrong"),
            ({"input": "", "decline": "far"}, "wrong"),
            ({"input": None, "gold": 1}, "declined"),
            ({"input": None, "gold": None}, "declined"),
            ({"input": {"decline": "near"}, "decline": "far"}, "declined"),
            ({"input": None, "decline": "far"}, "declined"),
            ({"input": {"answer": 1, "decline": "far"}, "gold": 1}, "error"),
            ({"input": {"decline": False}, "decline": True}, "error"),
            ({"input": {"decline": "far", "status": "verified"}, "decline": True}, "error"),
            ({"input": {"answer": 1, "status": ["sure"]}, "gold": 1}, "error"),
            ({"input": {"answer": 1, "served": 1}, "gold": 1}, "error"),
            ({"input": {"answer": 1, "confidence": "high"}, "gold": 1}, "error"),
        ],
    )
    assert result.counts == {"n": 20, "correct": 6, "wrong": 4, "declined": 4, "error": 6}


def test_expect_fixes_further_fields(project):
    verified = {"answer": 1, "status": "verified", "trace": {"a": 1, "b": 2}}
    outcomes(
        project,
        [
            ({"input": verified, "gold": 1, "expect": {"status": "verified", "trace": {"a": 1}}}, "correct"),
            ({"input": verified, "gold": 1, "expect": {"status": "answered"}}, "wrong"),
            ({"input": verified, "gold": 1, "expect": {"trace": {"a": True}}}, "wrong"),
            ({"input": 1, "gold": 1, "expect": {"served": "one"}}, "wrong"),
            ({"input": None, "decline": True, "expect": {"status": "ask"}}, "wrong"),
            ({"input": None, "gold": 1, "expect": {"status": "verified"}}, "declined"),
        ],
    )


def test_vocabularies_are_closed(project):
    outcomes(
        project,
        [
            ({"input": " YES", "gold": "yes"}, "correct"),
            ({"input": "Pass", "gold": "pass"}, "correct"),
            ({"input": "pass", "gold": "no"}, "declined"),
            ({"input": "no", "gold": "pass"}, "wrong"),
            ({"input": "maybe", "gold": "no"}, "error"),
            ({"input": {"decline": "bored"}, "decline": True}, "error"),
        ],
        contract='compare = "text"\nanswers = ["yes", "no"]\nreasons = ["far"]\ndecline_words = ["pass"]',
    )


@pytest.mark.parametrize(("setting", "missed"), [("", "error"), ('no_match = "decline"', "declined")])
def test_extraction_takes_the_last_match(project, setting, missed):
    result = outcomes(
        project,
        [
            ({"input": "A: 1, or rather A: 2", "gold": "2"}, "correct"),
            ({"input": "hmm", "gold": "2"}, missed),
        ],
        decider_table=f"python = \"app:decide\"\nextract = 'A: (\\d+)'\n{setting}",
    )
    assert result.cases()[0]["served"] == "A: 1, or rather A: 2"


def test_the_threshold_withholds_unsure_answers(project):
    result = outcomes(
        project,
        [
            ({"input": {"answer": 1, "confidence": 0.8}, "gold": 1}, "correct"),
            ({"input": {"answer": 2, "confidence": 0.79, "served": "2"}, "gold": 1}, "declined"),
            ({"input": {"answer": 2, "confidence": 0.9}, "gold": 1}, "wrong"),
            ({"input": 1, "gold": 1}, "error"),
        ],
        contract="min_confidence = 0.8",
    )
    held = result.cases()[1]
    assert held["withheld"] == "wrong" and not {"answer", "served"} & set(held)


def test_a_lanes_own_comparator_and_check_fail_closed(project):
    project.write(
        "lanes/demo/guards.py",
        """
        def close(answer, gold):
            return "yes" if answer == 7 else abs(answer - gold) < 1

        def audit(case, reply):
            return {"object": "misread", "odd": True}.get(case.get("plan")) if 1 / reply["answer"] else None
        """,
    )
    outcomes(
        project,
        [
            ({"input": 1.5, "gold": 1}, "correct"),
            ({"input": 3, "gold": 1}, "wrong"),
            ({"input": 7, "gold": 7}, "error"),
            ({"input": "x", "gold": 1}, "error"),
            ({"input": 1, "gold": 1, "plan": "object"}, "wrong"),
            ({"input": 1, "gold": 1, "plan": "odd"}, "error"),
            ({"input": 0, "gold": 0}, "error"),
        ],
        contract='compare = "guards:close"\ncheck = "guards:audit"',
    )


@pytest.mark.parametrize(("answered", "passes"), [(7, True), (6, False)])
def test_the_coverage_floor_is_exact_and_counts_answerable_cases_alone(project, answered, passes):
    cases = [{"input": 1 if n < answered else None, "gold": 1} for n in range(100)]
    assert (
        run(project, cases + [{"input": None, "decline": True}] * 50, contract="min_coverage = 0.07").passed
        is passes
    )


def test_full_coverage_also_needs_the_right_reason(project):
    assert not run(project, [{"input": 1, "gold": 1}, {"input": None, "decline": "far"}])


@pytest.mark.parametrize("gold", [{"gold": 1}, {"decline": True}])
def test_a_decider_that_declines_everything_never_passes(project, gold):
    result = run(project, [{"input": None, **gold}], contract="min_coverage = 0")
    assert result.status == "failed" and "declines everything" in result.reasons[0]


def test_each_split_has_its_own_config_and_floor(project):
    decider = "def decide(x, times, shy=False):\n    return None if shy and x else x * times\n"
    more = "[splits.hard]\nconfig = {shy = true}\nmin_coverage = 0.5"
    project.lane(decider, decider_table='python = "app:decide"\nconfig = {times = 2}', more=more)
    project.split([{"id": "a", "input": 0}, {"id": "b", "input": 1}], "hard")
    assert run_lane("demo", project.root).counts["declined"] == 1 and run_lane("demo", project.root)
    project.split([{"id": "a", "input": 0}, {"id": "b", "input": 1}, {"id": "c", "input": 2}], "hard")
    assert run_lane("demo", project.root).reasons == [
        "split hard: coverage is 33.3%, below its floor of 50.0%"
    ]
    assert run_lane("demo", project.root, splits=["dev"])


def test_quarantine_is_no_way_around_a_wrong_answer(project):
    disputed = [
        {"id": "a", "input": 1, "gold": 2},
        {"id": "q", "input": 5, "gold": 11, "quarantine": "typo?"},
    ]
    result = run_lane("demo", project.lane(cases=disputed).root)
    assert result and (result.counts["n"], result.counts["quarantined"]) == (1, 1)
    project.write("app.py", "def decide(x):\n    return 99 if x == 5 else 2 * x\n")
    assert run_lane("demo", project.root).counts["wrong"] == 1
    project.split([disputed[0], disputed[1] | {"gold": 10}])
    assert "the oracle confirms its gold" in repr(run_lane("demo", project.root))
