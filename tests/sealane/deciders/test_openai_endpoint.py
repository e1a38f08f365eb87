"""The `openai` decider, through the real SDK."""

import math
import sys

import pytest

from sealane.base.errors import InputError
from support.remote import Response, completion, lane_of, results, run


def test_it_needs_only_a_base_url_and_a_model_and_counts_tokens(project, server):
    outcome = run(lane_of(project, server.table("openai")), jobs=1)
    assert outcome.status == "passed"
    assert outcome.sidecar.usage == {"requests": 4, "prompt_tokens": 28, "completion_tokens": 8}
    assert server.requests[0].path == "/v1/chat/completions"
    assert server.requests[0].json == {"model": "small", "messages": [{"role": "user", "content": "0"}]}
    assert "OpenAI" in server.requests[0].headers["user-agent"]


def test_the_prompt_the_parameters_and_the_key(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-default-key")
    monkeypatch.setenv("OTHER_KEY", "the-named-key\n")
    server.reply = lambda request: completion("x")
    keys = (
        """system = "Be {config.tone}.", prompt = 'As {"a": 1}: {input.q}', temperature = 0, max_tokens = 5"""
    )
    config = 'config = { tone = "brief", top_k = 3 }'
    results(lane_of(project, server.table("openai", keys, config)), [{"q": "{input}"}])
    results(lane_of(project, server.table("openai", 'api_key_env = "OTHER_KEY"')), [1])
    first, second = server.requests
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": 'As {"a": 1}: {input}'},
    ]
    assert first.json == {
        "model": "small",
        "messages": messages,
        "temperature": 0,
        "max_tokens": 5,
        "top_k": 3,
    }
    assert first.headers["authorization"] == "Bearer the-default-key"
    assert second.headers["authorization"] == "Bearer the-named-key"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("I cannot", "length"), "truncated"),
        (completion("I cannot", "content_filter"), "filtered"),
        (completion("I cannot", None), "may not be whole"),
        (completion(" \n"), "empty"),
        (completion(None), "empty"),
        (completion(None, refusal="No."), "refused"),
        (completion(None, "tool_calls", tool_calls=[{"id": "1"}]), "tool"),
        (completion("Let me look", tool_calls=[{"id": "1"}]), "tool"),
        ({"choices": []}, "not a chat completion"),
        ({"choices": ['{"message": {}}']}, "not a chat completion"),
        ([], "not a chat completion"),
    ],
)
def test_an_unfinished_completion_is_an_error_even_where_a_decline_is_right(project, server, reply, cause):
    server.reply = lambda request: reply
    table = server.table("openai", more="extract = '\\d+'\nno_match = 'decline'")
    outcome = run(lane_of(project, table, [{"id": "a", "input": 1, "decline": True}]))
    assert outcome.counts.error == 1
    assert cause in outcome.sidecar.notes["dev"]["a"]


def test_a_lane_may_count_a_refusal_as_a_decline(project, server):
    server.reply = lambda request: completion(None, refusal="No.")
    lane = lane_of(project, server.table("openai", 'refusal = "decline"'))
    assert results(lane, [1]) == [{"decline": "refusal", "served": "No."}]


def test_content_in_parts_leaves_out_the_reasoning(project, server):
    server.reply = lambda request: completion(
        [{"type": "thinking", "text": "9"}, {"type": "text", "text": "2"}]
    )
    assert results(lane_of(project, server.table("openai")), [1]) == [{"answer": "2"}]


def test_confidence_comes_from_logprobs(project, server):
    lane = lane_of(project, server.table("openai", 'confidence = "logprobs"'))
    assert "sent none" in results(lane, [1])[0].message
    reply = completion("2")
    reply["choices"][0]["logprobs"] = {"content": [{"logprob": math.log(0.5)}, {"logprob": math.log(0.8)}]}
    server.reply = lambda request: reply
    assert results(lane, [1]) == [{"answer": "2", "confidence": pytest.approx(0.4)}]
    assert server.requests[-1].json["logprobs"] is True


def test_an_unknown_model_stops_the_run(project, server):
    server.reply = lambda request: Response(404, b'{"error": {"message": "no model named small"}}')
    with pytest.raises(InputError, match="no model named small"):
        run(lane_of(project, server.table("openai")), jobs=1)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("keys", "more", "cause"),
    [
        ('prompt = "Answer: {question}"', "", "no {input}"),
        ('api_key_env = "sk-abc-123456"', "", "never the key"),
        ('api_key_env = "NO_SUCH_VARIABLE"', "", "NO_SUCH_VARIABLE, which is not set"),
        ("", "config = { stream = true }", "cannot set `stream`"),
    ],
)
def test_mistakes_are_named_before_any_request(project, server, keys, more, cause):
    with pytest.raises(InputError, match=cause) as caught:
        run(lane_of(project, server.table("openai", keys, more)))
    assert "sk-abc" not in str(caught.value)
    assert not server.requests


def test_without_the_sdk_it_names_the_extra(project, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match="`openai` extra"):
        run(lane_of(project, server.table("openai")))
