import itertools
import json
import socket

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for

from sealane.base import patterns
from sealane.base.errors import InputError
from sealane.serve.input_schema import InputSchema
from sealane.serve.request import MAX_BYTES, MAX_DEPTH, CallFault, Screen, parse_call
from support.serving import lane_of

RESERVED = [
    "assigned_state",
    "status",
    "trace_hash",
    "authority_path",
    "evidence_ledger",
    "normative_clearance",
]
TICKET = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "required": ["status"],
    "properties": {
        "status": {"enum": ["open", "shut"]},
        "notes": {"type": "array", "items": {"$ref": "#/$defs/note"}},
        "labels": {"type": "object", "additionalProperties": {"type": "string"}},
    },
    "$defs": {"note": {"properties": {"text": {"type": "string"}, "reply": {"$ref": "#/$defs/note"}}}},
}


def screen(project, schema=None):
    project.write("lanes/demo/input.json", schema if isinstance(schema, str) else json.dumps(schema))
    declared = "" if schema is None else 'input_schema = "input.json"'
    return Screen(lane_of(project.lane(decider_table=f'python = "app:decide"\n{declared}')))


def places(screening):
    return [problem.partition(": ")[0] for problem in screening.problems]


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize("key", RESERVED)
def test_a_protected_key_is_listed_at_every_depth_and_its_value_is_dropped(project, key):
    call = {key: "SMUGGLED", "input": {"a": [{key: "SMUGGLED"}]}, "proposer": {"x": {key: ["SMUGGLED"]}}}
    closed = {"properties": {"a": {"items": {"type": "object"}}}}
    found = screen(project, closed).check(call)
    assert found.reason == "protected_key" and "SMUGGLED" not in json.dumps(found.call)
    assert set(places(found)) == {key, f"input.a[0].{key}", "proposer.x", f"proposer.x.{key}"}


@pytest.mark.parametrize(
    ("call", "reason", "listed"),
    [
        ({"input": 1, "answer": 2, "config": {}}, "protected_key", ["answer", "config"]),
        ({"input": 1, "proposer": {"proposed_answer": 2}}, "protected_key", ["proposer.proposed_answer"]),
        ({"input": 1, "verified_serving_enabled": True}, "unknown_key", ["verified_serving_enabled"]),
        (
            {"input": 1, "proposer": {"name": {"status": 1}}},
            "protected_key",
            ["proposer.name", "proposer.name.status"],
        ),
        ({"input": 1, "proposer": "me"}, "malformed_call", ["proposer"]),
        ({"input": {"answer": 2, "config": 3}, "proposer": {"model": "m"}}, None, []),
    ],
)
def test_the_call_is_closed(project, call, reason, listed):
    found = screen(project).check(call)
    assert (found.reason, places(found)) == (reason, listed)


def test_ignored_keys_are_recorded_and_never_read(project):
    check = screen(project).check
    one = check({"input": 1, "proposer": {"proposed_state": "verified", "trace_hash": "a", "name": "x"}})
    other = check({"input": 1, "proposer": {"proposed_state": {"status": 1}, "trace_hash": 5}})
    assert one == other and one.reason is None
    assert one.ignored == ["proposer.proposed_state", "proposer.trace_hash"]


@pytest.mark.parametrize(
    ("value", "listed"),
    [
        ({"status": "open", "notes": [{"text": "a", "reply": {"text": "b"}}], "labels": {"any": "c"}}, []),
        ({"status": "open", "x": 1, "notes": [{"reply": {"y": 1}}]}, ["input.notes[0].reply.y", "input.x"]),
        ({"status": "open", "notes": [{"status": "a"}]}, ["input.notes[0].status"]),
        ({"status": "verified"}, ["input.status"]),
        ("text", ["input"]),
    ],
)
def test_a_declared_schema_is_closed_and_may_name_a_status(project, value, listed):
    ticket = screen(project, TICKET)
    assert places(ticket.check({"input": value})) == listed
    assert Draft202012Validator(ticket.json_schema()).is_valid({"input": value}) == (not listed)


def test_an_open_map_takes_any_word_as_a_key(project):
    found = screen(project, TICKET).check({"input": {"status": "open", "labels": {"status": "a"}}})
    assert found.reason is None and found.call["input"]["labels"] == {"status": "a"}


def test_composed_schemas_are_closed_as_a_whole(project):
    a, b, c = ({"properties": {key: {"type": "integer"}}, "required": [key]} for key in "abc")
    composed = screen(project, {"allOf": [a, {"anyOf": [b, c]}]})
    assert composed.check({"input": {"a": 1, "b": 2}}).reason is None
    assert Draft202012Validator(composed.json_schema()).is_valid({"input": {"a": 1, "b": 2}})
    assert places(composed.check({"input": {"a": 1, "b": 2, "c": "x", "d": 4}})) == ["input.c", "input.d"]


def test_an_older_draft_is_read_by_its_own_rules(project):
    pair = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "items": [{"properties": {"a": {}}}, True],
    }
    assert places(screen(project, pair).check({"input": [{"a": 1, "b": 2}, {"c": 3}]})) == ["input[0].b"]


@pytest.mark.parametrize(
    ("schema", "takes_text"),
    [
        ({}, True),
        ({"anyOf": [{"type": "object"}, {"type": ["string", "null"]}]}, True),
        ({"enum": [1, 2]}, False),
        ({"$ref": "#/$defs/n", "$defs": {"n": {"type": "integer"}}}, False),
        (TICKET, False),
    ],
)
def test_it_knows_whether_a_schema_takes_text(project, schema, takes_text):
    assert screen(project, schema).schema.takes_text == takes_text


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("{", "not valid JSON"),
        ([], "must be an object"),
        ({"type": "strnig"}, r"not a JSON Schema, at \$.type"),
        ({"$ref": "#"}, "leads back to itself"),
        ({"items": {"$ref": "#/$defs/gone"}}, "not in this schema"),
        ({"items": {"$id": "other"}}, "only a plain"),
    ],
)
def test_a_bad_schema_is_explained(project, schema, message):
    with pytest.raises(InputError, match=f"input.json: .*{message}"):
        screen(project, schema)


def test_a_remote_reference_is_never_fetched(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(InputError, match="nothing is fetched"):
            screen(project, {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"})
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("x" * MAX_BYTES, "too_large"),
        (nested(MAX_DEPTH), "too_deep"),
        (float("nan"), "not_json"),
        ("\ud800", "not_json"),
    ],
    ids=["large", "deep", "nan", "surrogate"],
)
def test_the_limits_come_before_the_schema(project, value, reason):
    found = screen(project, TICKET).check({"input": value})
    assert (found.reason, found.call, found.consulted) == (reason, None, ["call_schema"])


def test_text_is_parsed_strictly_and_within_the_limits():
    assert parse_call(json.dumps({"input": nested(MAX_DEPTH - 1)}).encode()) == {
        "input": nested(MAX_DEPTH - 1)
    }
    assert parse_call(b'{"input": 1, "input": 2}') is CallFault.not_json
    assert parse_call(b"[" * 10**5) is CallFault.too_deep
    assert parse_call(b" " * 10**7) is CallFault.too_large


KEYS = st.sampled_from(
    ["input", "proposer", "status", "notes", "labels", "trace_hash", "name", "answer", "x"]
)
VALUES = st.recursive(
    st.sampled_from([None, 1, "open"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize(
    "schema", [None, TICKET, {"anyOf": [TICKET["$defs"]["note"] | {"properties": {}}, False]}]
)
def test_the_recorded_call_screens_as_the_call_did(project, schema):
    check = screen(project, schema).check

    @settings(
        derandomize=True,
        max_examples=150,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(VALUES | st.fixed_dictionaries({"input": VALUES}, optional={"proposer": VALUES}))
    def holds(call):
        found = check(call)
        assert check(found.call) == found

    holds()


SLOW = r"^(\w+\s?|\w)+=$"


@pytest.mark.parametrize(
    "schema",
    [
        {"pattern": SLOW},
        {"allOf": [{"$schema": "https://json-schema.org/draft/2020-12/schema", "pattern": SLOW}]},
        {"additionalProperties": False, "patternProperties": {SLOW: {"const": 1}}},
        {"not": {"not": {"unevaluatedProperties": False, "patternProperties": {SLOW: {"const": 1}}}}},
    ],
)
def test_a_pattern_that_backtracks_costs_one_call(project, monkeypatch, schema):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    checking, in_keys = screen(project, schema), "patternProperties" in str(schema)
    slow, good, bad = (
        checking.check({"input": {text: 1} if in_keys else text}) for text in ("a" * 3000 + "!=", "a=", "a")
    )
    assert slow.reason == "schema_violation" and "took too long" in slow.problems[0]
    assert good.reason is None and bad.reason


@pytest.mark.parametrize("rule", [False, {"const": 1}])
@pytest.mark.parametrize(
    "schema",
    [
        {"patternProperties": {"^a": {"const": 1}}, "properties": {"b": {}}},
        {"additionalProperties": {"const": 2}},
        {"$ref": "#/$defs/a", "$defs": {"a": {"patternProperties": {"^a": {}}}}},
        {"anyOf": [{"properties": {"a": {"const": 1}}}, {"properties": {"b": {"const": 1}}}]},
        {"allOf": [{"unevaluatedProperties": {"const": 2}}]},
        {"properties": {"a": {}}, "dependentSchemas": {"a": {"properties": {"b": {}}}}},
        {"if": {"properties": {"a": {"const": 2}}}, "then": {"properties": {"b": {}}}, "else": {}},
    ],
)
def test_unevaluated_keys_are_judged_as_the_library_judges_them(schema, rule):
    schema = schema | {"unevaluatedProperties": rule}
    ours, theirs = InputSchema(schema), Draft202012Validator(schema)
    for cells in itertools.product((None, 1, 2), repeat=3):
        value = {key: cell for key, cell in zip("abc", cells, strict=True) if cell}
        assert theirs.is_valid(value) != any(ours.violations(value)), value


def test_a_schema_of_another_draft_is_published_with_its_name(project):
    draft = "http://json-schema.org/draft-07/schema#"
    pair = {
        "$schema": draft,
        "type": "array",
        "items": [{"$ref": "#/definitions/n"}],
        "definitions": {"n": {"type": "integer"}},
    }
    published = screen(project, pair).json_schema()
    kind = validator_for(published)
    kind.check_schema(published)
    assert published["$schema"] == draft and "$schema" not in screen(project, TICKET).json_schema()
    assert [kind(published).is_valid({"input": [item]}) for item in (1, "1")] == [True, False]


@pytest.mark.parametrize(("call", "kind"), [("args", "array"), ("kwargs", "object"), ("value", None)])
def test_clients_are_told_the_type_of_an_input_that_is_spread(project, call, kind):
    project.lane(decider_table=f'python = "app:decide"\ncall = "{call}"')
    assert Screen(lane_of(project)).json_schema()["properties"]["input"].get("type") == kind
