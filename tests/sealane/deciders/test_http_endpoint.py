"""What an `http` decider sends, and how it reads the reply."""

import json
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from sealane.base.errors import InputError
from sealane.model.replies import Failure
from support.remote import Response, lane_of, results

HOSTILE = '", "x": {input} ${HOME} {config.a} \\ \n & / ? # é'


def test_by_default_it_sends_what_a_command_gets(project, server):
    assert results(lane_of(project, server.table("http")), [4]) == [{"answer": 8}]
    results(lane_of(project, server.table("http", more="config = { a = 1 }")), [4])
    assert [request.json for request in server.requests] == [{"input": 4}, {"input": 4, "config": {"a": 1}}]
    assert server.requests[0].headers["content-type"] == "application/json"


def test_a_body_keeps_types_and_takes_inputs_as_data(project, server):
    server.reply = lambda request: "ok"
    body = (
        'body = { all = "{input}", say = ["Q: {input.q} {other} {{ config.a }}"], n = "{input.n[0]}", k = 2 }'
    )
    value = {"q": HOSTILE, "n": [5]}
    results(lane_of(project, server.table("http", body, "config = { a = true }")), [value])
    assert server.requests[0].json == {"all": value, "say": [f"Q: {HOSTILE} {{other}} true"], "n": 5, "k": 2}


def test_a_body_written_as_json_text_is_filled_as_a_structure(project, server):
    server.reply = lambda request: "ok"
    results(lane_of(project, server.table("http", """body = '{"q": "{input}"}'""")), [HOSTILE])
    assert server.requests[0].json == {"q": HOSTILE}


@pytest.mark.parametrize(
    ("kind", "sent"),
    [
        ("text/plain", b"q=<a&b>"),
        ("application/x-www-form-urlencoded", b"q=%3Ca%26b%3E"),
        ("text/xml", b"q=&lt;a&amp;b&gt;"),
    ],
)
def test_a_text_body_is_escaped_for_its_type(project, server, kind, sent):
    server.reply = lambda request: Response(body=" ja, schön\n".encode())
    keys = f'body = "q={{input}}", headers = {{ Content-Type = "{kind}" }}, reply = "text"'
    assert results(lane_of(project, server.table("http", keys)), ["<a&b>"]) == [{"answer": "ja, schön"}]
    assert server.requests[0].body == sent


@pytest.mark.parametrize(
    ("charset", "sent_as"), [("latin-1", "latin-1"), ("hex", "utf-8"), ("nonsense", "utf-8")]
)
def test_a_declared_charset_is_used_if_it_can_be(project, server, charset, sent_as):
    headers = {"Content-Type": f"application/json; charset={charset}"}
    server.reply = lambda request: Response(200, '"é"'.encode(sent_as), headers)
    assert results(lane_of(project, server.table("http")), [1]) == [{"answer": "é"}]


@pytest.mark.parametrize("value", [HOSTILE, "..", "../admin"])
def test_an_input_stays_in_its_place_in_a_url(project, server, value):
    server.reply = lambda request: "ok"
    results(lane_of(project, f'http = {{ url = "{server.url}/a/{{input}}/b?q={{input}}" }}'), [value])
    (request,) = server.requests
    url = urlsplit(request.path)
    assert request.method == "GET"
    assert [unquote(part) for part in url.path.split("/")] == ["", "a", value, "b"]
    assert parse_qs(url.query) == {"q": [value]}


def test_an_input_without_the_field_is_an_error_and_no_request(project, server):
    (result,) = results(lane_of(project, server.table("http", 'body = { q = "{input.q}" }')), ["text"])
    assert "{input.q}" in result.message
    assert not server.requests


@pytest.mark.parametrize(
    ("keys", "document", "expected"),
    [
        ('answer = "a.b.0"', {"a": {"b": [0]}}, {"answer": 0}),
        ('answer = "$.a[-1]"', {"a": [1, False]}, {"answer": False}),
        ('answer = "[0].label"', [{"label": "x"}], {"answer": "x"}),
        ('answer = "."', {"decline": "x"}, {"answer": {"decline": "x"}}),
        (
            'answer = "a", confidence = "p", served = "s"',
            {"a": 1, "p": 0, "s": "One"},
            {"answer": 1, "confidence": 0, "served": "One"},
        ),
        ('answer = "a", decline = "why"', {"a": 1, "why": None}, {"answer": 1}),
        ('answer = "a", decline = "why"', {"a": 1, "why": True}, {"decline": True}),
        ('answer = "a", decline = "why", confidence = "p"', {"why": "unsure"}, {"decline": "unsure"}),
        ('answer = "a", null = "decline"', {"a": None}, {"decline": True}),
        ('answer = "a", missing = "decline"', {}, {"decline": True}),
        ("", {"decline": "unsure", "status": "ask"}, {"decline": "unsure", "status": "ask"}),
        ("", {"answer": 1, "decline": None, "confidence": 0.5}, {"answer": 1, "confidence": 0.5}),
        ("", [1, 2], {"answer": [1, 2]}),
        ('answer = "a.b"', {"a": {}}, "missing"),
        ('answer = "a", null = "decline"', {"error": "oops"}, "missing"),
        ('answer = "a", missing = "decline"', {"a": None}, "null or empty"),
        ('answer = "a"', {"a": " "}, "null or empty"),
        ('answer = "a", confidence = "p"', {"a": 1}, "no number for its confidence"),
        ("", None, "null or empty"),
        ("", {"answer": None}, "null or empty"),
        ("", {"error": "oops"}, 'no "answer"'),
        ("", {"answer": 1, "decline": "x"}, "both"),
    ],
)
def test_reading_a_reply(project, server, keys, document, expected):
    server.reply = lambda request: Response(body=json.dumps(document).encode())
    (result,) = results(lane_of(project, server.table("http", keys)), [1])
    if isinstance(expected, str):
        assert isinstance(result, Failure)
        assert expected in result.message
    else:
        assert result == expected


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('url = "127.0.0.1:PORT/ask"', "not a web address"),
        ('url = "http://127.0.0.1:x/"', "not a web address"),
        ('url = "${SERVICE}/ask"', "Write the address out"),
        ('url = "http://{input}/ask"', "host is written out"),
        ('url = "http://me:hunter2@127.0.0.1:PORT/"', "password"),
        ('url = "URL", body = { q = "{question}" }', "same request"),
        ('url = "URL", method = "GET"', "same request"),
        ('url = "URL", body = "q={input}"', "not valid JSON"),
        ('url = "URL", body = { q = "{input}", m = "${MODEL}" }', "only in a header"),
        ('url = "URL", headers = { A = "Bearer $TOKEN" }', "braces"),
        ('url = "URL", headers = { A = "{input}" }', "no input"),
        ('url = "URL", headers = { "A B" = "c" }', "ASCII"),
        ('url = "URL", reply = "text", answer = "a"', "no fields"),
        ('url = "URL", concurency = 2', "concurrency"),
    ],
)
def test_a_mistake_in_the_table_names_its_line(project, server, table, cause):
    table = table.replace("URL", server.url).replace("PORT", str(server.server_port))
    with pytest.raises(InputError, match=rf"lane\.toml:4: .*{cause}") as caught:
        results(lane_of(project, f"http = {{ {table} }}"), [1])
    assert "hunter2" not in str(caught.value)
    assert not server.requests
