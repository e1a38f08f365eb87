"""What an `openai` decider sends as production does: chats and tools. And how it reads thinking, JSON and calls."""

import json
import math

import pytest

from sealane.base.errors import InputError
from sealane.model.replies import Failure
from sealane.verifiers.thinking import without_thinking
from support.remote import completion, lane_of, results, run

CHAT = [{"role": "system", "content": "One letter."}, {"role": "user", "content": "A or B? {input}"}]
TOOLS = [{"type": "function", "function": {"name": "weather", "description": "For {input}"}}]


def sent(project, server, keys, given, more=""):
    server.reply = lambda request: completion("B")
    (result,) = results(lane_of(project, server.table("openai", keys, more)), [given])
    return result if isinstance(result, Failure) else server.requests[-1].json


def test_messages_and_tools_come_from_the_case(project, server):
    keys = 'messages = "{input.chat}", tools = "{input.tools}", max_completion_tokens = 9'
    body = sent(project, server, keys, {"chat": CHAT, "tools": TOOLS})
    assert body == {"model": "small", "messages": CHAT, "tools": TOOLS, "max_completion_tokens": 9}
    assert "tools" not in sent(project, server, keys, {"chat": CHAT, "tools": []})
    assert "not a list of messages" in sent(project, server, keys, {"chat": "hi", "tools": []}).message
    assert "not a list" in sent(project, server, keys, {"chat": CHAT, "tools": "x"}).message


def test_messages_and_tools_come_from_the_lane(project, server):
    keys = (
        'messages = [{ role = "system", content = "Be {config.tone}." }, "{input.before}", '
        '{ role = "user", content = "{input.q}" }], '
        'tools = [{ type = "function", function = { name = "weather", description = "For {input}" } }]'
    )
    body = sent(project, server, keys, {"before": CHAT[1:], "q": 7}, 'config = { tone = "brief" }')
    messages = [{"role": "system", "content": "Be brief."}, CHAT[1], {"role": "user", "content": "7"}]
    assert body == {"model": "small", "messages": messages, "tools": TOOLS}
    parts = [{"type": "text", "text": "What is this?"}]
    body = sent(project, server, keys, {"before": [], "q": parts}, 'config = { tone = "brief" }')
    assert body["messages"][1:] == [{"role": "user", "content": parts}]


@pytest.mark.parametrize(("given", "path"), [(CHAT, "input"), ({"messages": CHAT}, "input.messages")])
def test_a_chat_that_is_flattened_gets_a_warning_that_names_the_key(project, server, given, path):
    server.reply = lambda request: completion("B")
    cases = [{"id": "a", "input": given, "gold": "B"}]
    (warning,) = run(lane_of(project, server.table("openai"), cases, "")).sidecar.warnings
    assert f'messages = "{{{path}}}"' in warning
    mended = lane_of(project, server.table("openai", f'messages = "{{{path}}}"'), cases, "")
    assert run(mended).sidecar.warnings == []


@pytest.mark.parametrize(
    ("keys", "more", "cause"),
    [
        ('messages = "{input}", system = "x"', "", "takes the place"),
        ('messages = "Say {input}"', "", "one placeholder"),
        ('messages = [{ content = "{input}" }]', "", "role"),
        ('messages = [{ role = "user", content = "hi" }]', "", "every case would be the same"),
        ('tools = "weather"', "", "list of tools"),
        ("max_tokens = 1, max_completion_tokens = 1", "", "not both"),
        ('answer = "json"', "extract = 'x'", "reads text"),
    ],
)
def test_a_mistake_names_its_line(project, server, keys, more, cause):
    with pytest.raises(InputError, match=rf"lane\.toml:4: .*{cause}"):
        sent(project, server, keys, 1, more)


def calling(arguments, finish="tool_calls", text=None):
    call = {"id": "call_1", "function": {"name": "weather", "arguments": arguments}}
    return completion(text, finish, tool_calls=[call])


@pytest.mark.parametrize(
    ("answer", "reply", "expected"),
    [
        ("tool_calls", calling('{"n": 1}'), {"answer": [{"name": "weather", "arguments": {"n": 1}}]}),
        ("tool_calls", calling("", "stop"), {"answer": [{"name": "weather", "arguments": {}}]}),
        ("tool_calls", completion("No tool fits."), {"answer": [], "served": "No tool fits."}),
        ("tool_calls", calling('{"n": '), "JSON object"),
        ("tool_calls", calling("{}", "length"), "truncated"),
        ("tool_calls", completion(None, "tool_calls"), "may not be whole"),
        ("tool_calls", completion("<think>weather?"), "never closes"),
        ("json", completion('{"decline": "x"}'), {"answer": {"decline": "x"}}),
        ("json", completion('<think>{"a": 1}</think>```json\n{"a": 2}\n```'), {"answer": {"a": 2}}),
        ("json", completion('{"tag": "<think>"}'), {"answer": {"tag": "<think>"}}),
        ("json", completion('Here: {"a": 1}'), "not valid JSON"),
        ("text", completion("<think>4</think>\n\nI cannot tell"), {"answer": "I cannot tell"}),
        ("text", completion("<think>4</think>"), "no answer"),
        ("text", completion("<think>It is 4"), "never closes"),
    ],
)
def test_reading_the_answer(project, server, answer, reply, expected):
    server.reply = lambda request: reply
    (result,) = results(lane_of(project, server.table("openai", f'answer = "{answer}"')), [1])
    assert expected in result.message if isinstance(expected, str) else result == expected


@pytest.mark.parametrize(
    ("text", "outside"),
    [
        (" plain ", " plain "),
        ("a<think>b</think>c<THINK>d</THINK>e", "a\nc\ne"),
        ("draft</think> final", "final"),
        ("<think>a</think>draft</think>final", "final"),
        ("<think>a</think>b<think>c", None),
    ],
)
def test_what_lies_outside_the_thinking(text, outside):
    assert without_thinking(text) == outside


@pytest.mark.parametrize(
    ("more", "contract"), [("extract = 'A: (\\d+)'", "number"), ("", "contains"), ("", "math")]
)
def test_a_draft_in_the_thinking_never_scores(project, server, more, contract):
    server.reply = lambda request: completion("<think>A: 2\n#### 2</think> I cannot tell.")
    cases = [{"id": "a", "input": 1, "gold": "2"}]
    lane = lane_of(project, server.table("openai", more=more), cases, f'compare = "{contract}"')
    assert run(lane).counts.correct == 0


def scored(tokens, content=None):
    reply = completion(content or "".join(text for text, _ in tokens))
    listed = [{"token": text, "logprob": math.log(chance)} for text, chance in tokens]
    reply["choices"][0]["logprobs"] = {"content": listed}
    return reply


MUSING = [(" hm", 0.5)] * 2500


@pytest.mark.parametrize(
    ("reply", "more"),
    [
        (
            scored([("<think>", 1), *MUSING, ("</", 1), ("think>", 1), ("\n", 0.1), ("4", 0.8), ("2", 0.5)]),
            "",
        ),
        (scored([*MUSING, ("d", 0.8), ("<|im_end|>", 0.5)], "d"), ""),
        (scored([*MUSING, (" A:", 0.1), (" 4", 0.8), ("2", 0.5), (". 4", 0.1)]), "extract = 'A: (\\d+)'"),
    ],
)
def test_confidence_covers_the_tokens_of_the_answer(project, server, reply, more):
    server.reply = lambda request: reply
    lane = lane_of(project, server.table("openai", 'confidence = "logprobs"', more))
    (fresh,) = results(lane, [1], ["a"])
    assert fresh["confidence"] == pytest.approx(0.4)
    assert results(lane, [1], ["a"]) == [fresh]
    assert len(server.requests) == 1


def test_the_confidences_of_long_answers_stay_above_zero_and_in_order(project, server):
    server.reply = lambda request: scored(MUSING * json.loads(request.json["messages"][0]["content"]))
    first, second = results(lane_of(project, server.table("openai", 'confidence = "logprobs"')), [1, 2])
    assert first["confidence"] > second["confidence"] > 0


@pytest.mark.parametrize(
    ("keys", "authorization", "has_account"),
    [
        ("", "Bearer ambient-key", True),
        ('headers = { api-key = "${OWN}" }', None, False),
        ('headers = { authorization = "Bearer ${OWN}" }', "Bearer own-secret", False),
        ('api_key_env = "OWN"', "Bearer own-secret", False),
        ('api_key_env = "OPENAI_API_KEY", headers = { Proxy-Auth = "${OWN}" }', "Bearer ambient-key", True),
        ('headers = { X-Title = "tests" }', "Bearer ambient-key", True),
    ],
)
def test_the_ambient_account_never_goes_beside_another_credential(
    project, server, monkeypatch, keys, authorization, has_account
):
    ambient = {"OPENAI_API_KEY": "ambient-key", "OPENAI_ORG_ID": "org-1", "OPENAI_PROJECT_ID": "proj-1"}
    for name, value in (ambient | {"OWN": "own-secret"}).items():
        monkeypatch.setenv(name, value)
    sent(project, server, keys, 1)
    headers = server.requests[0].headers
    assert headers.get("authorization") == authorization
    assert ("openai-organization" in headers, "openai-project" in headers) == (has_account, has_account)
