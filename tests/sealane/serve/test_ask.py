import json
import shutil

import pytest

from sealane.base.errors import InputError
from sealane.serve.settings import Settings, parse_settings, unused_settings
from support.serving import gated_lane, lane_of, rehashed, verdict

ECHO = "def decide(x, **config):\n    return {'answer': [x, config], 'served': x if isinstance(x, str) else None}\n"


def replies(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


def test_it_needs_no_pin_oracle_or_split_and_a_decline_is_no_failure(project):
    project.lane("def decide(x):\n    return None\n", "this is not Python")
    shutil.rmtree(project.root / "lanes/demo/splits")
    outcome = project.sealane("ask", "demo", "x", "--json")
    assert outcome.code == 0 and outcome.json == rehashed(outcome.json)
    assert {"status", "answer", "reason", "served", "trace_hash", "authority_path"} <= set(outcome.json)
    assert verdict(outcome.json) == ("refused", None)
    assert outcome.json["authority_path"] == ["call_schema", "decider"]
    assert project.sealane("ask", "demo", "x", "--envelope", "--json").json["reason"] == "no_envelope"


def test_a_crash_is_no_decline_and_loses_no_other_line(project):
    calls = "".join(json.dumps({"input": given}) + "\n" for given in (1, "crash", "raise", "x", 2))
    outcome = gated_lane(project).sealane("ask", "demo", "--file", "-", "--json", stdin=calls)
    assert [reply["status"] for reply in replies(outcome)] == [
        "answered",
        "error",
        "error",
        "refused",
        "answered",
    ]
    assert outcome.code == 1 and "<stdin>:3: ValueError: the secret is 4242" in outcome.err
    assert "the secret" not in outcome.out


def test_a_row_is_checked_like_a_tool_call_and_an_invalid_one_runs_nothing(project):
    project.lane("open('ran.txt', 'w')\ndef decide(x):\n    return x\n")
    outcome = project.sealane(
        "ask", "demo", "--file", "-", "--json", stdin='{"input": 1, "status": "verified"}'
    )
    assert (outcome.code, *verdict(outcome.json)) == (0, "invalid", "protected_key")
    assert not (project.root / "ran.txt").exists()


def test_a_file_with_a_mark_and_bad_lines_gives_a_reply_for_each(project):
    text = '{"input": 1}\r\n\r\n{"input": \r\n[2]\r\n{"input": 3}'
    project.lane().write("calls.jsonl", text.encode("utf-16"))
    outcome = project.sealane("ask", "demo", "--file", "calls.jsonl", "--json")
    expected = [("answered", 2), ("invalid", "not_json"), ("invalid", "malformed_call"), ("answered", 6)]
    assert list(map(verdict, replies(outcome))) == expected
    assert outcome.code == 2 and "calls.jsonl:3: " in outcome.err and "calls.jsonl:4: " in outcome.err


def test_text_stays_text_unless_json_is_asked_for_or_the_schema_takes_none(project):
    def given(*arguments):
        return project.sealane("ask", "demo", *arguments, "--json").json["answer"][0]

    project.lane(ECHO)
    assert (given("42"), given("42", "--json-input"), given("")) == ("42", 42, "")
    project.lane(ECHO, decider_table='python = "app:decide"\ninput_schema = { type = "integer" }')
    assert given("42") == 42
    outcome = project.sealane("ask", "demo", "forty")
    assert outcome.code == 2 and "takes no text" in outcome.err


def test_users_text_cannot_drive_the_terminal_or_break_a_line(project):
    text = "a\x1b[2J\x9b\u2028b"
    assert project.lane(ECHO).sealane("ask", "demo", text).out.isascii()
    as_json = project.sealane("ask", "demo", text, "--json")
    assert as_json.out.isascii() and as_json.json["served"] == text


def test_the_contract_reads_the_reply_as_in_a_run(project):
    unsure = "def decide(x):\n    return {'answer': 'SECRET', 'served': 'SECRET', 'confidence': 0.2}\n"
    outcome = project.lane(unsure, contract="min_confidence = 0.5").sealane("ask", "demo", "x", "--json")
    assert verdict(outcome.json) == ("refused", "low_confidence") and "SECRET" not in outcome.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one INPUT"),
        (["x", "--file", "a"], "give one INPUT"),
        (["--file", "-"], "is empty"),
        (["x", "--set", "ofset=1"], "Did you mean 'offset'?"),
    ],
)
def test_bad_usage_is_explained(project, arguments, message):
    outcome = gated_lane(project).sealane("ask", "demo", *arguments)
    assert outcome.code == 2 and message in outcome.err and not outcome.out


def test_settings_are_toml_values():
    given = ["a=true", 'b="true"', "c=1", "d = fast-1.x", "e=[1, {f = 2.5}]", "c=2"]
    assert parse_settings(given) == {"a": True, "b": "true", "c": 2, "d": "fast-1.x", "e": [1, {"f": 2.5}]}


@pytest.mark.parametrize(
    "text", ["a", "=1", "a=", "a=True", "a=nan", "a=2020-01-02", "a=two words", "a=1\nb=2"]
)
def test_a_setting_that_could_be_misread_is_refused(text):
    with pytest.raises(InputError, match="--set"):
        parse_settings([text])


def test_each_lane_gets_only_the_settings_that_its_decider_takes(project):
    project.write("others.py", ECHO + "def plain(x):\n    return x\n")
    for name, target in (("anything", "others:decide"), ("nothing", "others:plain")):
        project.lane(name=name, decider_table=f'python = "{target}"')
    gated_lane(project)
    given = {"offset": 1, "ask_serving_enabled": True}
    anything, demo, nothing = (
        Settings.of(lane_of(project, name), given) for name in ("anything", "demo", "nothing")
    )
    assert (anything.config, demo.config, nothing.config) == (given, {"offset": 1}, {})
    assert unused_settings(given, [anything, nothing]) == []
    assert "ask_serving_enabled" in unused_settings(given, [demo, nothing])[0]
    with pytest.raises(InputError, match="offset"):
        unused_settings(given, [nothing])


def test_a_decider_cannot_claim_the_steps_of_the_boundary(project):
    path = ["envelope", "my_rules", "second_derivation"]
    project.lane(f"def decide(x):\n    return {{'answer': 1, 'trace': {{'authority_path': {path}}}}}\n")
    reply = project.sealane("ask", "demo", "x", "--json").json
    assert reply["authority_path"] == ["call_schema", "decider", "my_rules"]


def test_an_input_that_is_spread_is_read_as_json(project):
    table = 'python = "app:decide"\ncall = "kwargs"'
    project.lane("def decide(order, status):\n    return [order, status]\n", decider_table=table)
    outcome = project.sealane("ask", "demo", '{"order": 17, "status": "shipped"}', "--json")
    assert verdict(outcome.json) == ("answered", [17, "shipped"])
