"""Both remote kinds against servers that misbehave."""

import asyncio
import email.utils
import gzip
import json
import logging
import signal
import threading
import time

import httpx
import pytest

from sealane.base.errors import InputError
from sealane.deciders.remote import transport
from sealane.deciders.remote.faults import retry_after
from support.project import doubling, wait_until
from support.remote import (
    DRIP,
    RESET,
    STALL,
    Response,
    Server,
    all_files,
    completion,
    doubler,
    lane_of,
    results,
    run,
)

both_kinds = pytest.mark.parametrize("kind", ["http", "openai"])
SECRET = 'tok/en+"4821-secret'


def is_first(request):
    return request.json.get("input") == 0 or b'"0"' in request.body


@both_kinds
@pytest.mark.parametrize("fault", [Response(429), Response(500), Response(503), RESET])
def test_a_passing_fault_is_retried(project, server, kind, fault):
    server.reply = lambda request: fault if request.tries <= 2 else doubler(request)
    outcome = run(lane_of(project, server.table(kind)))
    assert outcome.status == "passed"
    assert outcome.sidecar.usage["requests"] == len(server.requests) == 12


@both_kinds
@pytest.mark.parametrize(
    ("fault", "requests", "cause"),
    [
        (Response(500, b"out of disk"), 3, "HTTP 500 Internal Server Error: out of disk"),
        (Response(429), 3, "HTTP 429"),
        (RESET, 3, "connection broke"),
        (Response(400, b"too long"), 1, "too long"),
        (Response(200, b'{"answer": '), 1, "not valid JSON"),
        (Response(200, b'{"answer": NaN}'), 1, "not valid JSON"),
        (Response(200, b'{"answer": 1, "answer": 0}'), 1, "twice"),
        (Response(200, b"[" * 5000), 1, "nested"),
        (Response(200, b"\xff\xfe"), 1, "not valid JSON"),
        (Response(204), 1, "not valid JSON"),
        (Response(200, b"junk", {"Content-Encoding": "gzip"}), 1, "request failed"),
        (Response(200, gzip.compress(b" " * 20_000), {"Content-Encoding": "gzip"}), 1, "larger than"),
    ],
)
def test_a_lasting_fault_is_one_error_after_bounded_retries(
    project, server, monkeypatch, kind, fault, requests, cause
):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 10_000)
    server.reply = lambda request: fault if is_first(request) else doubler(request)
    outcome = run(lane_of(project, server.table(kind, "retries = 2")))
    assert (outcome.counts.correct, outcome.counts.error) == (3, 1)
    assert cause in outcome.sidecar.notes["dev"]["c0"]
    assert sum(map(is_first, server.requests)) == requests


@both_kinds
@pytest.mark.parametrize("fault", [STALL, DRIP])
def test_the_timeout_covers_the_whole_reply(project, server, kind, fault):
    server.reply = lambda request: fault
    (result,) = results(lane_of(project, server.table(kind, "retries = 1", "timeout = 0.3")), [1])
    assert "timed out" in result.message


@both_kinds
def test_retry_after_holds_back_every_request(project, server, kind):
    slow = Response(429, headers={"Retry-After": "0.3"})
    server.reply = lambda request: slow if len(server.requests) == 1 else doubler(request)
    assert run(lane_of(project, server.table(kind, "retries = 0")), jobs=1).counts.correct == 3
    assert server.requests[1].time - server.requests[0].time >= 0.3


def test_cases_that_queue_behind_a_rate_limit_all_get_through(project, server):
    allowed = []

    def reply(request):
        with server.lock:
            if sum(request.time - earlier < 0.1 for earlier in allowed) >= 4:
                return Response(429, headers={"Retry-After": "0.1"})
            allowed.append(request.time)
        return doubler(request)

    server.reply = reply
    assert run(lane_of(project, server.table("http", "concurrency = 40"), doubling(48))).counts.correct == 48


def test_retry_after_is_seconds_or_a_date():
    def read(value):
        return retry_after(httpx.Headers({"retry-after": value}))

    assert [read(value) for value in ("2", "-1", "nan", "soon", "")] == [2, 0, None, None, None]
    assert 3000 < read(email.utils.formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert read("Sun Nov  6 08:49:37 1994") == 0


@both_kinds
@pytest.mark.parametrize(
    ("reply", "cause", "most"),
    [
        (Response(401, b"bad key tok/en***"), "refused the credential: HTTP 401", 2),
        (Response(403), "refused the credential", 2),
        (Response(429, headers={"Retry-After": "86400"}), "wait of 86,400 seconds", 2),
        (Response(503), "10 cases in a row", 48),
    ],
)
def test_a_fault_that_dooms_every_case_stops_the_run_early(project, server, kind, reply, cause, most):
    server.reply = lambda request: reply
    with pytest.raises(InputError, match=cause) as caught:
        run(lane_of(project, server.table(kind, "concurrency = 2"), doubling(200)))
    assert "tok/en" not in str(caught.value)
    assert len(server.requests) <= most


@both_kinds
def test_a_dead_endpoint_is_one_message(project, server, kind):
    lane = lane_of(project, server.table(kind), doubling(200))
    server.stop()
    with pytest.raises(InputError, match=rf"{server.url}\S+ cannot be reached: connection refused"):
        run(lane)


def test_cases_that_met_an_outage_are_asked_again_on_resume(project, server):
    lane = lane_of(project, server.table("http", "retries = 0, concurrency = 1"), doubling(80))
    server.reply = lambda request: doubler(request) if len(server.requests) <= 5 else Response(502)
    with pytest.raises(InputError, match="50 cases in a row"):
        run(lane, journal=True)
    server.reply = doubler
    assert run(lane, journal=True, resume=True).counts.correct == 80


@pytest.mark.parametrize(("keys", "jobs"), [("concurrency = 3", None), ("concurrency = 3", 9), ("", 3)])
def test_concurrency_is_reached_and_never_passed(project, server, keys, jobs):
    together, flying, peaks = threading.Barrier(3, timeout=60), [], []

    def reply(request):
        flying.append(request)
        together.wait()
        time.sleep(0.02)
        peaks.append(len(flying))
        flying.remove(request)
        return doubler(request)

    server.reply = reply
    assert run(lane_of(project, server.table("http", keys), doubling(12)), jobs=jobs).status == "passed"
    assert max(peaks) == 3


def test_the_rate_limit_spaces_requests_and_retries(project, server):
    server.reply = lambda request: Response(500) if request.tries == 1 else doubler(request)
    lane, start = lane_of(project, server.table("http", "requests_per_second = 20")), time.monotonic()
    assert run(lane).status == "passed"
    assert server.requests[7].time - start >= 7 / 20


@both_kinds
def test_a_redirect_is_followed_on_the_same_origin_only(project, server, kind):
    lane = lane_of(project, server.table(kind))
    server.reply = lambda r: (
        doubler(r) if r.path.endswith("/") else Response(307, headers={"Location": r.path + "/"})
    )
    assert run(lane).status == "passed"
    with Server() as elsewhere:
        server.reply = lambda request: Response(307, headers={"Location": elsewhere.url + "/?sig=abc"})
        with pytest.raises(InputError, match=f"points to {elsewhere.url}/\\. "):
            run(lane, replies="live")
        assert not elsewhere.requests


@both_kinds
def test_a_proxy_is_never_used_for_loopback(project, server, monkeypatch, kind):
    with Server() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert run(lane_of(project, server.table(kind))).status == "passed"
        assert not proxy.requests


def test_which_hosts_get_the_proxy(server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    monkeypatch.setenv("NO_PROXY", "inside.invalid")
    hosts = ["outside.invalid", "inside.invalid", "localhost", "a.localhost", "[::1]", "127.0.0.2"]
    assert [transport.proxy_for(httpx.URL(f"http://{host}/")) for host in hosts] == [server.url, *[None] * 5]


def test_cookies_do_not_link_cases(project, server):
    server.reply = lambda request: Response(200, b"1", {"Set-Cookie": "seen=1"})
    results(lane_of(project, server.table("http")), [1, 2], jobs=1)
    assert "cookie" not in server.requests[1].headers


@both_kinds
def test_an_echoed_secret_reaches_no_file_message_or_log(project, server, monkeypatch, caplog, kind):
    def echo(request):
        text = f"{request.headers['authorization']} {request.path}"
        whole = (
            completion(text) if kind == "openai" else {"answer": text, "trace": {SECRET: json.dumps(text)}}
        )
        faults = [
            Response(400, json.dumps(whole).encode()),
            Response(200, b"{" + text.encode()),
            {"x": "y" * 170 + SECRET},
        ]
        return [whole, *faults][len(server.requests) - 1]

    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("TOKEN", SECRET)
    server.reply = echo
    table = server.table(kind, 'headers = { Authorization = "Bearer ${TOKEN}" }')
    table = table.replace('/ask"', '/ask?k=${TOKEN}"').replace('/v1"', '/v1?k=${TOKEN}"')
    outcome = run(lane_of(project, table, contract=""), jobs=1, journal=True)
    assert server.requests[0].headers["authorization"] == f"Bearer {SECRET}"
    assert "4821" in server.requests[0].path
    assert (outcome.counts.wrong, outcome.counts.error) == (1, 3)
    everything = f"{outcome.report.data}{outcome.sidecar}{all_files(project)}{caplog.text}"
    assert "[redacted]" in everything
    assert "4821-secret" not in everything
    assert "tok/en" not in everything


def test_a_key_written_into_the_url_is_not_shown(project, server):
    server.reply = lambda request: Response(402, request.path.encode())
    with pytest.raises(InputError, match="402") as caught:
        run(lane_of(project, f'http = {{ url = "{server.url}/?api_key=written-out" }}'))
    assert "written-out" not in str(caught.value)


def test_a_credential_that_no_header_can_carry_is_refused_unseen(project, server, monkeypatch):
    monkeypatch.setenv("TOKEN", "first\nsecond")
    with pytest.raises(InputError, match="TOKEN holds a line break") as caught:
        run(lane_of(project, server.table("http", 'headers = { X-Key = "${TOKEN}" }')))
    assert "second" not in str(caught.value)


def test_it_works_inside_a_running_event_loop(project, server):
    async def ask():
        return results(lane_of(project, server.table("http")), [1])

    assert asyncio.run(ask()) == [{"answer": 2}]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_after_an_interruption_only_the_cases_in_flight_are_asked_again(project, server, ending):
    lane = lane_of(project, server.table("http", "concurrency = 2", "timeout = 600"), doubling(10))
    server.reply = lambda request: STALL if request.json["input"] >= 6 else doubler(request)
    process = project.start("run", "--live")
    wait_until(lambda: len(server.requests) >= 8 or process.poll() is not None)
    process.send_signal(ending)
    printed, _ = process.communicate(timeout=120)
    if ending == signal.SIGINT:
        assert (process.returncode, "--resume" in printed, "Traceback" in printed) == (130, True, False)
    server.reply = doubler
    resumed = run(lane, journal=True, resume=True, replies="live")
    assert len(server.requests) == 12
    assert resumed.report.data == run(lane, replies="live").report.data
