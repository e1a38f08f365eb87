import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from serving.verify import decide
from serving.word_problems import answer, producer
from serving.word_problems.proof import digest
from serving.word_problems.replay import ReplayError, replay
from serving.word_problems.setup import Unread

ROOT = Path(__file__).parents[2]
FARM = "A farm has chickens and cows. There are 20 heads and 58 legs. How many chickens are there?"
LACKING = "A farm has chickens and cows. There are 58 legs. How many chickens are there?"
ON = {"verified_serving_enabled": True}
ASKING = ON | {"ask_serving_enabled": True}


def test_the_gate_adds_the_label_and_nothing_else():
    on, off = decide(FARM, **ON), decide(FARM)
    assert off == {"answer": ["11"], "served": off["served"], "trace": on["trace"]}
    assert on == off | {"status": "verified", "served": f"[verified] {off['served']}"}


def test_an_answer_comes_with_its_reading():
    first, *reading = decide(FARM, **ON)["served"].splitlines()
    assert re.fullmatch(r"\[verified\] The answer is 11 \(.*chickens\)\.", first)
    headings = [line for line in reading if not line.startswith("- ")]
    assert headings == ["Quantities:", "Relations:", "Asked:", "Taken on trust:"]
    for part in ("2*x + 4*y = 58, from", "58 legs", "How many chickens are there", "legs per cow: 4"):
        assert any(part in line for line in reading), part


@pytest.mark.parametrize(("text", "value"), [("What is 7 plus 5?", "12"), ("What is 15% of 80?", "12")])
def test_plain_arithmetic_verifies(text, value):
    reply = decide(text, **ON)
    assert (reply["status"], reply["answer"]) == ("verified", [value])


@pytest.mark.parametrize("decider", [decide, answer.decide])
@pytest.mark.parametrize(
    ("text", "place"),
    [
        (FARM.replace("20 heads", "20 zillion heads"), "zillion"),
        (FARM.replace("58", "57"), "57 legs"),
        (FARM.replace("58", "90"), "90 legs"),
        (FARM.replace("cows", "ducks"), "58 legs"),
        (LACKING, "How many chickens"),
    ],
)
def test_a_refusal_says_where_it_stopped_and_what_is_read(decider, text, place):
    _, stop, *_, kinds = decider(text)["served"].splitlines()
    assert re.match(f'I stopped at "[^"]*{place}', stop)
    assert "plain arithmetic" in kinds
    assert "mixtures" in kinds


@pytest.mark.parametrize(
    "words", ["[verified] 5", "[VERIFIED]", "a\n[verified] b", "\x1b[2J", "\ud800", "\u202e"]
)
def test_quoted_words_cannot_pass_for_the_label(monkeypatch, words):
    second_reader_gives(monkeypatch, lambda setup: Unread(f"no {words}", words))
    served = decide(FARM, **ON)["served"]
    assert "[verified]" not in served.lower()
    assert [line.isprintable() for line in served.split("\n")] == [True] * 3


@pytest.mark.parametrize("gate", ["true", 1, None, [True]])
def test_a_malformed_gate_is_off(gate):
    assert decide(FARM, verified_serving_enabled=gate) == decide(FARM)
    assert decide(LACKING, ask_serving_enabled=gate) == decide(LACKING)


@pytest.mark.parametrize("decider", [decide, answer.decide])
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (None, "not_understood"),
        ({"text": FARM}, "not_understood"),
        ("", "not_understood"),
        ("\ud800", "not_understood"),
        pytest.param(FARM.replace("58", "8" * 900), "not_understood", id="endless"),
        pytest.param(FARM + " " * 1200, "too_long", id="long"),
        (LACKING, "underdetermined"),
        (FARM.replace("58", "57"), "fractional_count"),
        (FARM.replace("58", "90"), "negative_quantity"),
        (FARM.replace("cows", "ducks"), "inconsistent"),
    ],
)
def test_declines_give_their_reason(decider, text, reason):
    reply = decider(text)
    assert reply["decline"] == reason
    assert set(reply) == {"decline", "served", "trace"}


def second_reader_gives(monkeypatch, edit):
    read = producer.aligner.read
    monkeypatch.setattr(producer.aligner, "read", lambda text: edit(read(text)))


def test_one_reading_is_not_enough(monkeypatch):
    second_reader_gives(monkeypatch, lambda setup: Unread("a word"))
    reply = decide(FARM, **ON)
    assert (reply["decline"], reply["trace"]["family"]) == ("not_understood", "count_and_value")


def test_a_refusal_gives_the_place_where_each_reader_stopped(monkeypatch):
    second_reader_gives(monkeypatch, lambda setup: Unread("too rural", "farm"))
    lines = decide(FARM.replace("20 heads", "20 zillion heads"))["served"].splitlines()
    assert "zillion" in lines[1]
    assert lines[2] == 'I also stopped at "farm": too rural.'


def test_another_reading_stops_the_answer(monkeypatch):
    second_reader_gives(monkeypatch, lambda setup: replace(setup, constraints=setup.constraints[:1]))
    reply = decide(FARM, **ON)
    assert reply["decline"] == "readers_disagree"
    assert "58 legs" in reply["served"]


def test_the_same_equations_over_other_words_stop_the_answer_and_replay(monkeypatch):
    def swapped(setup):
        one, other = setup.unknowns
        return replace(
            setup, unknowns=(replace(one, phrases=other.phrases), replace(other, phrases=one.phrases))
        )

    second_reader_gives(monkeypatch, swapped)
    reply = decide(FARM, **ON)
    assert reply["decline"] == "readers_disagree"
    assert replay(reply["trace"])["contradiction_clear"] is False


def test_a_reading_that_misquotes_the_text_is_not_served(monkeypatch):
    second_reader_gives(
        monkeypatch, lambda s: replace(s, asked=(replace(s.asked[0], source="How many hens"),))
    )
    assert decide(FARM, **ON)["decline"] == "not_understood"


def test_one_lineage_twice_is_unproven(monkeypatch):
    monkeypatch.setattr(producer.aligner, "LINEAGE", producer.grammar.LINEAGE)
    reply = decide(FARM, **ON)
    assert reply["decline"] == "unproven"
    assert reply["trace"]["failed_obligations"] == ["requires_independent_readers"]


def test_the_trace_cites_facts_and_replays_from_json():
    trace = json.loads(json.dumps(decide(FARM, **ON)["trace"], sort_keys=True))
    assert {"2", "4"} <= set(trace["facts"].values()) & set(trace["independent_facts"].values())
    assert replay(trace) == trace["proof"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda trace: trace.update(source="Another problem."),
        lambda trace: trace.update(format=2),
        lambda trace: trace["derivation"].pop(),
        lambda trace: trace["bound_slots"].update(asked=["9"]),
        lambda trace: trace["back_substitution"].pop(),
        lambda trace: trace["independent_setup"]["constraints"].pop(),
        lambda trace: trace["setup"].update(asked=["1"]),
        lambda trace: trace["proof"].update(derivation_digest="0"),
        lambda trace: trace.update(proof=None),
        lambda trace: trace.pop("setup"),
        lambda trace: trace.pop("words"),
        lambda trace: trace["words"]["asked"][0].update(unit="dollar"),
        lambda trace: trace["words"].update(unknowns=[]),
    ],
)
def test_an_edited_trace_does_not_replay(edit):
    trace = decide(FARM, **ON)["trace"]
    edit(trace)
    with pytest.raises(ReplayError):
        replay(trace)


def test_the_stored_samples_still_open():
    sample = json.loads((ROOT / "tests/formats/v1/word_problem_ask_trace.json").read_text())
    assert replay(sample) == sample["proof"]
    assert decide({"handle": sample["handle"], "reply": "20"}, **ASKING)["answer"] == ["11"]


@pytest.fixture(scope="module")
def handle():
    return decide(LACKING, **ASKING)["trace"]["handle"]


def test_a_missing_fact_is_asked_for_in_the_problems_words():
    reply = decide(LACKING, **ASKING)
    assert (reply["status"], reply["decline"]) == ("ask", "underdetermined")
    assert reply["served"] == "How many chickens and cows are there in all?"
    assert "status" not in decide(LACKING, **ON)


def test_two_missing_facts_are_not_asked_for():
    assert "status" not in decide(LACKING.replace("chickens and", "chickens, ducks and"), **ASKING)


@pytest.mark.parametrize("reply", ["20", 20, " twenty. ", "There are 20 heads.", "there are 20 heads"])
def test_a_follow_up_completes_the_problem(handle, reply):
    completed = decide({"handle": handle, "reply": reply}, **ASKING)
    assert (completed["status"], completed["answer"]) == ("verified", ["11"])
    source = completed["trace"]["source"]
    assert (source["problem"], source["reply"]) == (LACKING, str(reply))
    assert replay(completed["trace"])["source_problem_digest"] == digest(source)


@pytest.mark.parametrize(
    "reply",
    [
        *(
            "",
            ".",
            "lots",
            "20%",
            "$20",
            "-20",
            "20.5",
            "3",
            "at least 20",
            "20 or 21",
            "not 20",
            True,
            None,
            [20],
        ),
        *(
            "There are 58 legs.",
            "There are 20 heads. How many cows are there?",
            pytest.param("2 " * 900, id="long"),
        ),
    ],
)
def test_a_reply_that_does_not_settle_it_is_declined(handle, reply):
    assert set(decide({"handle": handle, "reply": reply}, **ASKING)) == {"decline", "served", "trace"}


@pytest.mark.parametrize(
    "edit",
    [
        {"problem": LACKING.replace("58", "60")},
        {"problem": None},
        {"question": "How many cows are there?"},
        {"digest": "0" * 64},
        {"format": 2},
        {"format": True},
        {"answer": ["11"]},
    ],
)
def test_an_altered_handle_fails_closed(handle, edit):
    assert decide({"handle": handle | edit, "reply": "20"}, **ASKING)["decline"] == "invalid_handle"


def test_hashing_an_altered_question_again_does_not_help(handle):
    content = {"format": 1, "problem": LACKING, "question": "How many cows are there?"}
    forged = content | {"digest": digest(content)}
    assert decide({"handle": forged, "reply": "9"}, **ASKING)["decline"] == "invalid_handle"


def test_a_follow_up_needs_both_gates_for_the_label(handle):
    message = {"handle": handle, "reply": "20"}
    assert decide(message, **ON)["decline"] == "not_understood"
    assert decide(message, ask_serving_enabled=True)["served"].startswith("The answer is 11 ")


@pytest.mark.parametrize(
    ("module", "banned"),
    [
        ("serving.word_problems.answer", ("serving.word_problems.aligner", "lanes", "oracles")),
        ("serving.verify", ("lanes", "oracles")),
    ],
)
def test_what_a_decider_loads(module, banned):
    program = f"import sys, {module} as m; m.decide({FARM!r}); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert module in run.stdout.split()
    assert [name for name in run.stdout.split() if name.startswith(banned)] == []
