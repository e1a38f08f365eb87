"""The comparators' options, their reasons, and the warnings about what a lane compares."""

import itertools
import json
import random

import pytest

from sealane.compare.table import make_comparator
from support.calls import labelled, not_correct, notes, warnings

ECHO = "def decide(x):\n    return x\n"
LOOSE = {"kind": "text", "ignore": ["articles", "punctuation"]}
NEAR = {"kind": "number", "tolerance": 0.01}
RELATIVE = {"kind": "number", "relative_tolerance": 0.001}
JSON = {"kind": "json"}


@pytest.mark.parametrize(
    ("setting", "answer", "gold", "matches"),
    [
        (LOOSE, "“The Beatles!”", "beatles", True),
        (LOOSE, "U.S.A.", "usa", True),
        (LOOSE, "1,000.", 1000, True),
        (LOOSE, "1990–91", "1990-91", True),
        (LOOSE, "theatre", "atre", False),
        (LOOSE, "the", "a.", False),
        (LOOSE, "", "", False),
        *((LOOSE, answer, "15", False) for answer in ("1.5", "-15", "1/5", ".15", "1,5")),
        ({"kind": "text"}, "", " ", True),
        (NEAR, 1.01, 1, True),
        (NEAR, "0.99", "1", True),
        (NEAR, 1.011, 1, False),
        (NEAR, True, 1, False),
        (NEAR, [1.001, 2], [1, 2], True),
        (NEAR, [1], [1, 2], False),
        (RELATIVE, 10**400 + 1, 10**400, True),
        (RELATIVE, 1e-9, 0, False),
        (JSON, 'Here:\n```json\n{"a": 1.0}\n```\nDone.', {"a": 1}, True),
        (JSON, "```\n[1]\n```", "[ 1 ]", True),
        (JSON, "```\ntrue\n```", True, True),
        (JSON, '```json\n{"a": "```x```"}\n```', {"a": "```x```"}, True),
        (JSON, "```json\n[1]\n``` or ```json\n[2]\n```", [1], False),
        (JSON, "```json\n[1]", [1], False),
        (JSON, '```json\n{"a": 1}\n```\nNo, wait: {"a": 2}', {"a": 1}, False),
        (JSON, '{"a": 2, "a": 1}', {"a": 1}, False),
        (JSON, {"a": True}, {"a": 1}, False),
        (JSON, {"a": None}, {}, False),
        (JSON | {"ignore": ["meta.id"]}, {"meta": {"id": 1, "n": 2}}, {"meta": {"n": 2}}, True),
        (JSON | {"ignore": ["meta.id"]}, {"id": 1}, {"id": 2}, False),
        *(
            (JSON | {"ignore": [path]}, {"rows": [{"id": 1, "n": 2}]}, {"rows": [{"id": 3, "n": 2}]}, True)
            for path in ("rows.id", "rows.*.id", "$.rows[*].id", "rows.0.id")
        ),
        (JSON | {"unordered": True}, [[2, 1], {"a": [4, 3]}], [{"a": [3, 4]}, [1, 2]], True),
        (JSON | {"unordered": True}, [1, 1, 2], [1, 2, 2], False),
        (JSON | {"tolerance": 0.1}, {"a": [1.1]}, {"a": [1]}, True),
    ],
)
def test_options(setting, answer, gold, matches):
    assert (make_comparator(setting).matches(answer, gold) is True) is matches


def test_unordered_lists_with_a_tolerance_match_when_any_order_does():
    rng = random.Random(1)
    loose, ordered = (make_comparator(JSON | {"tolerance": 1, "unordered": way}) for way in (True, False))
    seen = set()
    for _ in range(400):
        answer, gold = ([{"x": rng.randrange(4), "y": rng.randrange(4)} for _ in range(4)] for _ in "ab")
        expected = any(ordered.matches(list(order), gold) for order in itertools.permutations(answer))
        assert bool(loose.matches(answer, gold)) is expected
        seen.add(expected)
    assert seen == {True, False}


@pytest.mark.parametrize("name", ["exact", "json", "text"])
def test_a_wrong_structure_shows_the_place(project, name):
    gold = {f"field_{n:02}": [f"value number {n}"] for n in range(30)}
    labelled(project, ECHO, [(gold | {"field_21": ["other"]}, gold)], contract=f'compare = "{name}"')
    assert 'at field_21[0]: expected "value number 21", got "other"' in project.sealane("run").out


@pytest.mark.parametrize("kind", ["exact", "text", "number", "json", "math", "app:same"])
def test_any_of_serves_every_kind(project, kind):
    pairs = [("2", ["1", "2"]), ("3", ["1", "2"])]
    code = ECHO + "def same(answer, gold):\n    return answer == gold\n"
    labelled(project, code, pairs, contract=f'compare = {{ kind = "{kind}", any_of = true }}').sealane("run")
    assert not_correct(project) == {"c1": "wrong"} and not warnings(project)


def test_any_of_needs_lists_and_lists_without_it_get_a_warning(project):
    labelled(project, ECHO, [("a", ["a", "b"])]).sealane("run")
    assert "any_of = true" in warnings(project)
    labelled(project, ECHO, [("a", ["a"]), (["b"], ["b"])]).sealane("run")
    assert not warnings(project)
    outcome = labelled(project, ECHO, [("a", "a")], contract="compare = { any_of = true }").sealane("run")
    assert outcome.code == 3 and "not a list" in outcome.text


@pytest.mark.parametrize(("derived", "code"), [("'b'", 0), ("['b', 'c', 'a']", 0), ("['a']", 3), ("'c'", 3)])
def test_an_oracle_confirms_a_list_of_golds(project, derived, code):
    cases = [{"id": "a", "input": "a", "gold": ["a", "b"]}]
    project.lane(
        ECHO, f"def derive(x):\n    return {derived}\n", cases, contract="compare = { any_of = true }"
    )
    assert project.sealane("run").code == code


@pytest.mark.parametrize("wrong", ["f'{input} is off'", "(False, f'{input} is off')"])
def test_a_users_comparator_takes_options_and_the_input_and_gives_a_reason(project, wrong):
    code = (
        ECHO
        + f"def near(answer, gold, input, *, within):\n    return abs(answer - gold) <= within or {wrong}\n"
    )
    labelled(project, code, [(1, 2), (5, 2)], contract='compare = { kind = "app:near", within = 1 }')
    project.sealane("run")
    assert not_correct(project) == {"c1": "wrong"} and notes(project) == {"c1": "5 is off"}


def test_options_are_pinned(project):
    labelled(project, ECHO, [(1, 1)], contract='compare = { kind = "number", tolerance = 0.1 }')
    project.ok("pin", "demo", "--reason", "first")
    project.replace("lanes/demo/lane.toml", "0.1", "0.2")
    assert project.sealane("verify").code == 1


@pytest.mark.parametrize(
    ("keys", "case", "warns"),
    [("", {}, True), ("", {"expect": {"port": 1}}, False), ('returns = "reply"', {}, False)],
)
def test_a_key_on_which_both_sides_differ_unseen_gets_a_warning(project, keys, case, warns):
    project.lane(
        "def decide(x):\n    return {'answer': x, 'port': 1}\n",
        "def derive(y):\n    return dict(answer=y, port=2)\n",
        [{"id": "a", "input": 1} | case],
        decider_table=f'python = "app:decide"\n{keys}',
        oracle_table=f'python = "oracles.demo:derive"\n{keys}',
    )
    assert ('returns = "value"' in project.ok("run").text) is warns


@pytest.mark.parametrize(("odd", "warns"), [({"answer": 1, "b": 2}, True), ({"decline": "no"}, False)])
def test_a_few_replies_among_plain_objects_get_a_warning(project, odd, warns):
    labelled(project, ECHO, [(odd, 1), *(({"a": n}, {"a": n}) for n in range(3))]).sealane("run")
    assert ('returns = "value"' in warnings(project)) is warns


def test_extract_passes_over_thinking_and_a_slow_pattern_costs_one_case(project):
    texts = ["<think>a=1</think>b=2", "<think>a=2</think>I cannot tell", "<think>a=2", "x" * 5000 + "!"]
    keys = f"no_match = 'decline'\nextract = {json.dumps('(?:x+x+)+y|=(.)')}"
    labelled(project, ECHO, [(text, "2") for text in texts], keys).sealane("run")
    assert not_correct(project) == {"c1": "declined", "c2": "error", "c3": "error"}
    assert "backtracks" in notes(project)["c3"]


@pytest.mark.parametrize("kind", ["contains", "math", "json"])
def test_text_inside_think_is_never_the_answer(project, kind):
    texts = ["<think>8</think>7", "<think>```\n7\n```</think> I cannot tell", "<think>7"]
    labelled(project, ECHO, [(text, "7") for text in texts], contract=f'compare = "{kind}"').sealane("run")
    assert not_correct(project) == {"c1": "wrong", "c2": "error"}
