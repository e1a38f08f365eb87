"""Recording, reusing and replaying remote replies."""

import shutil
import sys

import pytest

from sealane.base.errors import InputError
from sealane.deciders.recording import ReplyCache, parse_recording, recording_bytes
from sealane.gate.pin import pin_lanes
from sealane.gate.verify import verify_lanes
from sealane.model.runs import RunOptions
from support.project import CHECKOUT, doubling
from support.remote import Response, all_files, completion, doubler, evaluated, lane_of, results, run

SAMPLES = CHECKOUT / "tests/formats/v1"
CACHE = ".sealane/replies/demo.jsonl"


def pin(lane, **options):
    (status,) = pin_lanes(lane.workspace, ["demo"], "why", RunOptions(**options))
    assert status.passed, status.reasons
    return status.run


def verify(lane, **options):
    return verify_lanes(lane.workspace, ("demo",), RunOptions(**options))[0]


def test_run_pin_and_verify_offline_from_the_command_line(project, server):
    lane_of(project, server.table("openai"))
    key = {"OPENAI_API_KEY": "sk-test-123456"}
    assert "28 prompt tokens" in project.sealane("run", env=key).out
    assert "Reused 4 recorded replies" in project.sealane("pin", "--reason", "first").out
    server.stop()
    shutil.rmtree(project.root / ".sealane")
    verified = project.sealane("verify")
    assert (verified.code, len(server.requests)) == (0, 4)
    assert "Replayed 4 recorded replies" in verified.out
    assert b"sk-test" not in all_files(project)


def test_a_model_that_never_repeats_itself_pins_and_live_shows_the_drift(project, server):
    server.reply = lambda request: completion(f"Try {len(server.requests)} gives 2")
    cases = [{"id": name, "input": 1, "gold": 2} for name in "ab"]
    lane = lane_of(project, server.table("openai", more="extract = '\\d+'"), cases, more="[splits.more]")
    project.split(cases, "more")
    pin(lane)
    assert len(server.requests) == 1
    assert verify(lane).pin_state == "reproduced"
    live = verify(lane, replies="live")
    assert (live.pin_state, len(live.diff.cases), len(server.requests)) == ("drifted", 4, 2)
    assert verify(lane).pin_state == "reproduced"


def test_replay_needs_no_key_and_no_client_library(project, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-test-123456")
    lane = lane_of(project, server.table("openai", 'api_key_env = "MY_KEY"'))
    pin(lane)
    monkeypatch.delenv("MY_KEY")
    for module in ("openai", "httpx", "sealane.deciders.remote.client"):
        monkeypatch.setitem(sys.modules, module, None)
    assert verify(lane).status == "passed"


@pytest.mark.parametrize(
    "change",
    [
        ('"small"', '"large"'),
        ('/v1"', '/v1/other"'),
        ('"small"', '"small", system = "Think."'),
        ('"small"', '"small", prompt = " {input}"'),
        ('"small"', '"small", temperature = 1'),
        ('"small"', '"small", headers = { X-Model = "b" }'),
        ("}\n", "}\nconfig = { seed = 1 }"),
    ],
)
def test_one_setup_never_answers_for_another(project, server, change):
    pin(lane_of(project, server.table("openai")))
    changed = lane_of(project, server.table("openai").replace(*change))
    missed = verify(changed)
    assert (missed.status, missed.run.counts.error, len(server.requests)) == ("failed", 4, 4)
    assert "sealane pin demo" in missed.run.sidecar.notes["dev"]["c0"]
    assert run(changed).sidecar.usage["requests"] == 4


def test_what_only_reads_or_fetches_replies_needs_no_new_call(project, server):
    pin(lane_of(project, server.table("openai")))
    shutil.rmtree(project.root / ".sealane")
    table = server.table("openai", "concurrency = 2, retries = 0", "extract = '\\d+'\ntimeout = 5")
    pin(lane_of(project, table, contract='compare = "text"'))
    assert len(server.requests) == 4


def test_a_recording_is_sorted_and_holds_only_this_run(project, server):
    pin(lane_of(project, server.table("http"), doubling(9)))
    lane = lane_of(project, server.table("http"), doubling(3))
    recording = evaluated(lane).recording
    assert recording == evaluated(lane, replies="live", reverse=True).recording
    assert sorted(entry.body["answer"] for entry in parse_recording(recording, lane).values()) == [0, 2, 4]


@pytest.mark.parametrize("bad", [Response(500), completion("2", "length"), completion("no number")])
def test_an_error_is_not_recorded_and_is_asked_again(project, server, bad):
    lane = lane_of(project, server.table("openai", "retries = 0", "extract = '\\d+'"))
    server.reply = lambda request: bad if b'"1"' in request.body else doubler(request)
    first = evaluated(lane)
    assert (first.run.counts.error, len(parse_recording(first.recording, lane))) == (1, 3)
    server.reply = doubler
    again = run(lane)
    assert (again.status, again.sidecar.usage["requests"]) == ("passed", 1)


def test_mending_extract_needs_no_new_call(project, server):
    assert run(lane_of(project, server.table("openai", more="extract = 'A: (.*)'"))).counts.error == 4
    assert run(lane_of(project, server.table("openai"))).status == "passed"
    assert len(server.requests) == 4


def test_a_wrong_answer_is_not_rolled_again(project, server):
    lane = lane_of(project, server.table("http"))
    server.reply = lambda request: {"answer": -1}
    run(lane)
    server.reply = doubler
    assert run(lane).counts.wrong == 4
    assert run(lane, replies="live").status == run(lane).status == "passed"


def test_a_newer_pin_wins_over_an_older_cache(project, server):
    lane = lane_of(project, server.table("http"))
    server.reply = lambda request: {"answer": -1}
    run(lane)
    stale = project.read(CACHE)
    server.reply = doubler
    pin(lane, replies="live")
    project.write(CACHE, stale)
    assert run(lane).status == "passed"


def test_an_edited_recording_is_neither_replayed_nor_reused(project, server):
    lane = lane_of(project, server.table("http"))
    pin(lane)
    shutil.rmtree(project.root / ".sealane")
    name = "reports/demo.recording.jsonl"
    project.write(name, project.read(name).replace('"answer":2', '"answer":3'))
    assert verify(lane).pin_state == "edited"
    assert run(lane).sidecar.usage["requests"] == 4


def test_repeats_are_asked_afresh(project, server):
    server.reply = lambda r: {"answer": -1} if (r.json["input"], r.tries) == (1, 3) else doubler(r)
    outcome = run(lane_of(project, server.table("http")), repeat=3)
    assert (outcome.counts.wrong, outcome.sidecar.varied, len(server.requests)) == (1, {"dev": ["c1"]}, 12)


def test_sealed_cases_are_never_stored_or_shown(project, server):
    replies = {
        "private-a": {"answer": "private"},
        "private-b": {"private": 1},
        "private-c": Response(400, b"private"),
    }
    server.reply = lambda request: replies[request.json["input"]]
    lane = lane_of(project, server.table("http"))
    before = all_files(project)
    answer, *failures = results(lane, list(replies), list("abc"), secret=True)
    assert answer == {"answer": "private"}
    assert [failure.message for failure in failures if "private" not in failure.message][
        1
    ] == "HTTP 400 Bad Request"
    assert all_files(project) == before
    server.reply = doubler
    assert evaluated(lane, secret=True).recording is None


def test_ask_is_always_live_and_stores_nothing(project, server):
    lane = lane_of(project, server.table("http"))
    assert results(lane, [1, 1], replies="live") == [{"answer": 2}] * 2
    assert len(server.requests) == 2
    assert not (project.root / CACHE).exists()


def test_a_torn_cache_loses_one_reply_and_a_swollen_one_shrinks(project, server):
    lane = lane_of(project, server.table("http"))
    run(lane)
    project.write(CACHE, project.read(CACHE)[:-9])
    assert run(lane).sidecar.usage["requests"] == 1
    project.write(CACHE, project.read(CACHE) * 300)
    assert (run(lane).status, len(server.requests)) == ("passed", 5)
    assert project.read(CACHE).count("\n") == 4


def test_the_first_formats_still_open_and_newer_ones_are_refused(project):
    """The samples' keys were made for this table, so this also holds the making of keys still."""
    lane = lane_of(project, 'http = { url = "http://127.0.0.1:8000/ask" }\nconfig = { a = 1 }', doubling(2))
    recording, cache = (
        (SAMPLES / "recording.jsonl").read_bytes(),
        (SAMPLES / "reply_cache.jsonl").read_bytes(),
    )
    assert run(lane, replies="replay", recording=recording).status == "passed"
    project.write(CACHE, cache)
    assert recording_bytes(lane, ReplyCache(lane).load().values()) == recording
    project.write(CACHE, cache.replace(b'"format":1', b'"format":2'))
    with pytest.raises(InputError, match="Upgrade sealane"):
        ReplyCache(lane).load()
    with pytest.raises(InputError, match="Upgrade sealane"):
        parse_recording(recording.replace(b'"format":1', b'"format":3'), lane)


def test_the_second_format_still_opens(project):
    """It holds bodies and a judge's verdicts, so this also holds their keys and the judge's prompt still."""
    judge = (
        'compare = { kind = "judge", openai = { base_url = "http://127.0.0.1:8000/v1", model = "small" } }'
    )
    lane = lane_of(project, 'http = { url = "http://127.0.0.1:8000/ask" }', doubling(2), judge)
    recording = (SAMPLES.parent / "v2/recording.jsonl").read_bytes()
    replayed = evaluated(lane, replies="replay", recording=recording)
    assert (replayed.run.status, replayed.recording) == ("passed", recording)
