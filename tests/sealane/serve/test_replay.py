import contextlib
import json
import shutil

import pytest

from sealane.base import canonical
from sealane.model.workspace import Workspace
from sealane.serve.replay import Replayer
from sealane.serve.response import reply_text
from support.project import CHECKOUT, Project
from support.serving import GATE, asking, gated_lane, pin, rehashed


@pytest.fixture(scope="module")
def pinned(tmp_path_factory):
    return pin(gated_lane(Project(tmp_path_factory.mktemp("pinned"))))


@pytest.fixture(scope="module")
def saved(pinned):
    with asking(pinned) as ask:
        return {
            "verified": ask(2, proposer={"proposed_state": "refused"}),
            "withheld": ask(5000),
            "invalid": ask(2, status="verified"),
            "too large": ask("x" * 10**6),
            "declined": ask("é\u2028"),
        }


@pytest.fixture(scope="module")
def problem(pinned):
    with contextlib.closing(Replayer(Workspace.find(pinned.root), {})) as replayer:
        yield lambda reply: replayer.problem(reply, "reply.json")


def test_every_kind_of_reply_replays(pinned, saved):
    pinned.write("all.jsonl", "".join(reply_text(reply) + "\n" for reply in saved.values()))
    outcome = pinned.sealane("replay", "all.jsonl")
    assert outcome.code == 0 and "5 of 5" in outcome.out and "verified_serving_enabled=true" in outcome.out
    indented = pinned.sealane("replay", "-", "--json", stdin=json.dumps(saved["verified"], indent=2))
    assert indented.code == 0 and indented.json["passed"]


def test_no_altered_byte_passes(saved, problem):
    text = reply_text(saved["verified"]).encode()
    readable = 0
    for at in range(len(text)):
        try:
            altered = canonical.loads(text[:at] + bytes([text[at] ^ 1]) + text[at + 1 :])
        except ValueError:
            continue
        readable += 1
        assert problem(altered), at
    assert readable > len(text) / 2


@pytest.mark.parametrize(
    ("kind", "changes", "request_changes"),
    [
        ("verified", {"answer": 5}, {}),
        ("verified", {"answer": 4.0}, {}),
        ("verified", {"served": "It is 4!"}, {}),
        ("verified", {"authority_path": ["oracle"]}, {}),
        ("verified", {"approved": None}, {}),
        ("verified", {"ignored": []}, {}),
        ("verified", {"request": None}, {}),
        ("verified", {}, {"call": {"input": 3}}),
        ("verified", {}, {"gates": {}}),
        ("verified", {}, {"gates": GATE | {"unheard_of": True}}),
        ("verified", {}, {"gates": GATE | {"note": "text"}}),
        ("verified", {}, {"envelope": "off"}),
        ("verified", {}, {"lane": "../demo"}),
        ("withheld", {"status": "verified", "answer": 10000, "reason": None}, {}),
        ("invalid", {"problems": []}, {}),
        ("too large", {"status": "verified"}, {}),
    ],
)
def test_a_forgery_with_a_recomputed_hash_fails(saved, problem, kind, changes, request_changes):
    reply = saved[kind] | {"request": saved[kind]["request"] | request_changes} | changes
    assert problem(rehashed(saved[kind])) is None and problem(rehashed(reply))


def test_a_setting_that_is_no_gate_is_kept_out_of_the_reply_and_must_be_given(pinned):
    with asking(pinned, {"offset": 987654}, "off") as ask:
        text = reply_text(ask("x"))
    assert "987654" not in text
    without = pinned.sealane("replay", "-", stdin=text)
    assert without.code == 1 and "Give the --set" in without.out
    assert pinned.sealane("replay", "-", "--set", "offset=987654", stdin=text).code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no reply here"), ("{}\n{oops\n", "<stdin>:2"), ('{"format": 2}', "Upgrade sealane")],
)
def test_a_file_without_replies_does_not_pass(pinned, text, message):
    outcome = pinned.sealane("replay", "-", stdin=text)
    assert outcome.code == 2 and message in outcome.err


def test_replies_stored_in_format_1_still_replay(project):
    shutil.copytree(CHECKOUT / "tests/formats/v1/served", project.root, dirs_exist_ok=True)
    outcome = project.sealane("replay", "replies.jsonl")
    assert outcome.code == 0 and "4 of 4" in outcome.out


def test_a_saved_tool_result_is_told_from_an_altered_reply(project):
    project.lane().write("result.json", '{"content": [], "isError": false}')
    outcome = project.sealane("replay", "result.json")
    assert outcome.code == 1 and "Save the reply itself" in outcome.out
