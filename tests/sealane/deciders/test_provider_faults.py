"""Errors as hosted providers report them, and the reply of an Anthropic-style service."""

import json
import shutil

import httpx
import pytest

from sealane.base.errors import InputError
from sealane.deciders.remote.transport import proxy_for
from support.project import doubling
from support.remote import Response, completion, doubler, lane_of, results, run

both_kinds = pytest.mark.parametrize("kind", ["http", "openai"])


def error(status=200, headers=None, **fields):
    return Response(status, json.dumps({"error": {"message": "sorry", **fields}}).encode(), headers or {})


def is_first(request):
    return request.json.get("input") == 0 or b'"0"' in request.body


@both_kinds
@pytest.mark.parametrize(
    "fault",
    [
        error(code=502),
        error(code="429"),
        error(type="overloaded_error"),
        {"choices": [{"message": {"content": "7"}, "finish_reason": "stop", "error": {"code": 502}}]},
        error(402, {"Retry-After": "0"}, code=402),
    ],
)
def test_a_passing_error_is_retried(project, server, kind, fault):
    server.reply = lambda request: fault if request.tries == 1 else doubler(request)
    assert run(lane_of(project, server.table(kind))).status == "passed"
    assert len(server.requests) == 8


@both_kinds
@pytest.mark.parametrize(
    ("reply", "cause", "most"),
    [
        (error(429, code="insufficient_quota"), "no credit or quota", 1),
        (error(429, {"Retry-After": "1"}, type="insufficient_quota", code="other"), "no credit or quota", 1),
        (error(type="insufficient_quota"), "no credit or quota", 1),
        (error(429, code="credit_balance_exhausted"), "no credit or quota", 1),
        (error(429, code="project_spend_limit_exceeded"), "no credit or quota", 1),
        (error(code=402), "no credit or quota", 1),
        (error(code=401), "refused the credential", 1),
        (error(code=503), "10 cases in a row", 40),
    ],
)
def test_an_error_that_dooms_every_case_stops_the_run(project, server, kind, reply, cause, most):
    server.reply = lambda request: reply
    with pytest.raises(InputError, match=cause):
        run(lane_of(project, server.table(kind), doubling(99)), jobs=1)
    assert len(server.requests) == most


@both_kinds
@pytest.mark.parametrize(
    "fault", [error(403, metadata={"flagged_input": "0"}), Response(403), error(code=400)]
)
def test_one_input_that_is_turned_away_costs_that_case_even_when_it_is_first(project, server, kind, fault):
    server.reply = lambda request: fault if is_first(request) else doubler(request)
    lane = lane_of(project, server.table(kind))
    for outcome in (run(lane, jobs=1), run(lane)):
        assert (outcome.counts.correct, outcome.counts.error) == (3, 1)


def test_many_flagged_inputs_do_not_stop_the_run(project, server):
    server.reply = lambda request: error(403, metadata={"flagged_input": "x"})
    assert run(lane_of(project, server.table("openai"), doubling(30))).counts.error == 30


def test_an_outage_inside_a_200_is_no_decline_while_a_service_may_decline_with_an_error(project, server):
    lane = lane_of(project, server.table("http", 'answer = "a", missing = "decline", retries = 0'))
    server.reply = lambda request: error(code=request.json["input"])
    outage, not_found = results(lane, [503, 404])
    assert ("HTTP 503" in outage.message, not_found) == (True, {"decline": True})


def test_no_proxy_takes_ranges(server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    monkeypatch.setenv("NO_PROXY", "a.invalid, 192.0.2.0/25,2001:db8::/48,junk/9")
    hosts = ["192.0.2.5:8000", "[2001:db8::1]", "192.0.2.200", "b.invalid"]
    assert [proxy_for(httpx.URL(f"http://{host}/")) for host in hosts] == [None, None, server.url, server.url]


MESSAGES = (
    'answer = "content[type=text].text", finish_reason = "stop_reason", '
    'prompt_tokens = "usage.input_tokens", completion_tokens = "usage.output_tokens"'
)


def message(*texts, stop="end_turn"):
    content = [{"type": "thinking", "thinking": "9"}, *({"type": "text", "text": text} for text in texts)]
    usage = {"input_tokens": 5, "output_tokens": 1}
    return {"model": "big-1", "content": content, "stop_reason": stop, "usage": usage}


def test_an_anthropic_style_reply(project, server):
    server.reply = lambda request: message(str(2 * request.json["input"]))
    outcome = run(lane_of(project, server.table("http", MESSAGES)))
    assert (outcome.status, outcome.sidecar.models) == ("passed", ["big-1"])
    assert outcome.sidecar.usage == {"requests": 4, "prompt_tokens": 20, "completion_tokens": 4}


@pytest.mark.parametrize(
    ("keys", "reply", "expected"),
    [
        (MESSAGES, message("2", stop="max_tokens"), "cut off"),
        (MESSAGES, {"content": [{"type": "text", "text": "2"}]}, "stop_reason is missing"),
        (MESSAGES, message(), "missing"),
        (MESSAGES, message("2", "no, 3"), "picks 2 items"),
        ("answer = \"content[type='text'][-1].text\"", message("2", "3"), {"answer": "3"}),
        ('answer = "[ok=true].a"', [{"ok": False, "a": 1}, {"ok": True, "a": 2}], {"answer": 2}),
        ('finish_reason = "cut", finished = [false]', {"answer": 1, "cut": True}, "cut off"),
        ('answer = "a", finish_reason = "cut", finished = [false]', {"a": 1, "cut": False}, {"answer": 1}),
        ("", {"answer": "<think>2</think> 3"}, {"answer": "3"}),
    ],
)
def test_a_reply_that_may_be_partial_is_an_error(project, server, keys, reply, expected):
    server.reply = lambda request: reply
    (result,) = results(lane_of(project, server.table("http", keys)), [1])
    assert expected in result.message if isinstance(expected, str) else result == expected


def test_changing_a_path_needs_no_new_call(project, server):
    server.reply = lambda request: {"a": 2 * request.json["input"], "b": 2 * request.json["input"], "p": 0.5}
    assert run(lane_of(project, server.table("http", 'answer = "typo"'))).counts.error == 4
    lane_of(project, server.table("http", 'answer = "a"'))
    project.ok("pin", "--reason", "first")
    shutil.rmtree(project.root / ".sealane")
    assert run(lane_of(project, server.table("http", 'answer = "b", confidence = "p"'))).status == "passed"
    assert len(server.requests) == 4


def test_the_model_is_shown_and_a_change_of_it_is_reported(project, server):
    def named(model):
        server.reply = lambda request: doubler(request) | {"model": model}

    lane_of(project, server.table("openai"))
    named("small-01")
    project.ok("pin", "--reason", "first")
    named("small-02")
    assert '"small-01"' in project.ok("verify").out
    assert 'changed since the pin, from "small-01" to "small-02"' in project.ok("verify", "--live").out
    named("small-03")
    project.split(doubling(5))
    assert 'several models: "small-02", "small-03"' in project.ok("run").out


def test_latency_is_cached_and_never_pinned(project, server):
    server.reply = lambda request: completion("0")
    lane = lane_of(project, server.table("openai"), doubling(1))
    project.ok("pin", "--reason", "first")
    pinned = project.read("reports/demo.recording.jsonl")
    reused = run(lane).sidecar
    assert (reused.latency.calls, reused.usage, reused.tokens["prompt_tokens"]) == (1, {}, 7)
    project.ok("pin", "--live", "--reason", "first")
    assert project.read("reports/demo.recording.jsonl") == pinned
    assert run(lane, replies="replay", recording=pinned.encode()).sidecar.latency is None
