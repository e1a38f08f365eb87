import hashlib
import json
import re
import secrets
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sealane import verify_lane
from sealane.base.errors import SealaneError
from sealane.serve.envelope import envelope_trouble
from support.project import CHECKOUT, Project, doubling
from support.serving import DECIDER, GATE, asking, gated_lane, lane_of, pin, verdict

ENVELOPE = "reports/demo.envelope.json"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return pin(gated_lane(Project(tmp_path_factory.mktemp("pinned"))))


@pytest.fixture
def pinned(original, project):
    shutil.copytree(original.root, project.root, dirs_exist_ok=True)
    return project


def assert_withheld(reply, reason):
    assert verdict(reply) == ("refused", reason)
    assert reply["answer"] is reply["served"] is reply["trace"] is None
    assert "doubler" not in reply["authority_path"] and "It is" not in json.dumps(reply)


def rewrite_envelope(project, **changes):
    """An edit that the registry agrees with."""
    old = project.read(ENVELOPE).encode()
    new = json.dumps(json.loads(old) | changes).encode()
    project.write(ENVELOPE, new)
    digests = (hashlib.sha256(data).hexdigest() for data in (old, new))
    project.write("lanes/registry.toml", project.read("lanes/registry.toml").replace(*digests))


def test_inside_the_envelope_the_reply_is_the_deciders(pinned):
    with asking(pinned) as ask:
        audited, new, declined = ask(2), ask(50), ask("x")
        assert ask(2) == audited
    assert [verdict(reply) for reply in (audited, new)] == [("verified", 4), ("verified", 100)]
    path = ["call_schema", "envelope", "decider", "doubler"]
    assert audited["authority_path"] == [*path, "audited_trace", "second_derivation"]
    assert new["authority_path"] == [*path, "second_derivation"]
    assert (declined["reason"], declined["authority_path"]) == ("not_a_number", path[:3])


@pytest.mark.parametrize("gate", [{}, *({"verified_serving_enabled": value} for value in (False, "true", 1))])
def test_the_envelope_grants_nothing(pinned, gate):
    with asking(pinned, gate) as ask:
        assert verdict(ask(2)) == ("answered", 4)
        pinned.write("switch.txt", "boast")
        assert_withheld(ask(2), "gate_closed")


@pytest.mark.parametrize(
    ("switch", "given", "reason"),
    [
        ("", 5000, "unaudited_family"),
        ("drift", 2, "differs_from_audit"),
        ("drift", 4, "differs_from_audit"),
        ("seed", 50, "not_reproduced"),
        ("memory", 50, "not_reproduced"),
        ("edit", 50, "code_changed"),
    ],
)
def test_a_right_answer_outside_the_envelope_is_refused(pinned, switch, given, reason):
    with asking(pinned) as ask:
        assert ask(1)["status"] == "verified"
        pinned.write("switch.txt", switch)
        assert_withheld(ask(given), reason)
        pinned.write("switch.txt", "")
        assert ask(1)["status"] == "verified"


def test_strict_mode_allows_audited_inputs_under_either_gate(pinned):
    for settings, status in ((GATE, "verified"), ({}, "answered")):
        with asking(pinned, settings, "strict") as ask:
            assert [verdict(ask(n)) for n in (2, 3, 4)] == [(status, 4), (status, 6), (status, 8)]
            assert_withheld(ask(50), "unaudited_input")
            assert ask(2.0)["authority_path"] == ["call_schema", "envelope"]


@pytest.mark.parametrize(
    ("settings", "mode", "expected"),
    [
        (GATE | {"offset": 0}, "strict", ("verified", 4)),
        (GATE | {"offset": 1}, "on", ("refused", "differs_from_audit")),
        (GATE | {"note": "x"}, "on", ("refused", "differs_from_audit")),
        ({"note": "x"}, "strict", ("answered", 4)),
        ({"offset": 1}, "strict", ("refused", "differs_from_audit")),
        ({"offset": 1}, "on", ("answered", 5)),
    ],
)
def test_settings_that_no_split_had(pinned, settings, mode, expected):
    with asking(pinned, settings, mode) as ask:
        assert verdict(ask(2)) == expected


@pytest.mark.parametrize(("name", "text"), [("app.py", DECIDER + "# edited\n"), ("tables/new.txt", "b")])
def test_an_edit_after_the_start_is_seen_and_a_new_pin_mends_it(pinned, name, text):
    with asking(pinned) as ask:
        assert ask(2)["status"] == "verified"
        pinned.write(name, text)
        assert_withheld(ask(2), "code_changed")
        pin(pinned)
        assert ask(2)["status"] == "verified"


def test_a_refactor_keeps_the_pin_and_makes_the_envelope_stale(pinned):
    pinned.write("app.py", DECIDER.replace("\n", "\r\n"))
    assert envelope_trouble(lane_of(pinned)) is None
    pinned.write("app.py", "# Refactored.\n" + DECIDER)
    assert verify_lane("demo", pinned.root)
    assert re.search(r"stale.*sealane pin demo.*app\.py", envelope_trouble(lane_of(pinned)))


def test_the_fingerprint_covers_the_entry_and_not_config_or_the_oracle(pinned):
    text = pinned.read("lanes/demo/lane.toml")
    pinned.write("lanes/demo/lane.toml", text.replace("[oracle]", "config = { offset = 0 }\n[oracle]"))
    pinned.write("oracles/demo.py", "# Another oracle.\n")
    assert envelope_trouble(lane_of(pinned)) is None
    pinned.write("lanes/demo/lane.toml", text.replace("app:decide", "app:calls.append"))
    assert "lane.toml names" in envelope_trouble(lane_of(pinned))


def test_a_worker_that_loaded_an_edit_is_not_reused_after_it_is_undone(project):
    project.write("late.py", "FACTOR = 2\n")
    lazy = """\
    import pathlib
    def decide(x):
        if x == 9:
            pathlib.Path("late.py").write_text("FACTOR = 3\\n")
        import late
        if x == 9:
            pathlib.Path("late.py").write_text("FACTOR = 2\\n")
        return late.FACTOR * x
    """
    with asking(pin(project.lane(lazy, None)), {}) as ask:
        assert verdict(ask(9)) == ("refused", "code_changed")
        assert verdict(ask(5)) == ("answered", 10)


def test_a_restarted_worker_may_not_load_code_outside_the_fingerprint(project):
    decider = "import colorsys, os\ndef decide(x):\n    return os._exit(1) if x == 9 else 2 * x\n"
    with asking(pin(project.lane(decider, None)), {}) as ask:
        assert verdict(ask(5)) == ("answered", 10)
        project.write("colorsys.py", "# It shadows the standard library's.\n")
        assert verdict(ask(9)) == ("error", "decider_failed")
        assert verdict(ask(5)) == ("refused", "code_changed")


@pytest.mark.parametrize(
    ("damage", "reason", "note"),
    [
        (
            lambda p: p.write(ENVELOPE, p.read(ENVELOPE).replace("small", "large")),
            "broken_envelope",
            "was edited",
        ),
        (lambda p: (p.root / ENVELOPE).unlink(), "broken_envelope", "pinned and missing"),
        (lambda p: rewrite_envelope(p, format=2), "broken_envelope", "Upgrade sealane"),
        (lambda p: rewrite_envelope(p, report="0" * 64), "broken_envelope", "another pin"),
        (lambda p: rewrite_envelope(p, audits=None), "broken_envelope", "audits"),
        (lambda p: (p.root / "lanes/registry.toml").unlink(), "no_envelope", "sealane pin demo"),
    ],
)
def test_a_damaged_envelope_fails_closed_even_after_the_start(pinned, damage, reason, note):
    with asking(pinned, {}) as ask:
        assert ask(2)["status"] == "answered"
        damage(pinned)
        reply = ask(2)
    assert_withheld(reply, reason)
    assert reply["authority_path"] == ["call_schema"] + ["envelope"] * (reason != "no_envelope")
    assert note in envelope_trouble(lane_of(pinned))


def test_the_envelope_holds_no_input_answer_or_sealed_split(project):
    cases = [{"id": "the-id", "input": "the-input", "gold": "THE-ANSWER"}]
    sealed = f'[splits.hidden]\nsealed = "{"ab" * 32}"\nconfig = {{ secret = "the-setting" }}'
    pin(project.lane("def decide(x):\n    return 'THE-ANSWER'\n", None, cases, more=sealed))
    assert not re.search("the-|THE-|hidden|abababab", project.read(ENVELOPE))


def test_replies_that_name_no_family_are_one_family_and_declines_audit_none(project):
    decider = """\
    def decide(x):
        if x < 0:
            return {"decline": "negative", "trace": {"family": "signed"}}
        return {"answer": 2 * x, "trace": {"family": "signed"}} if x == 77 else 2 * x
    """
    cases = [*doubling(), {"id": "negative", "input": -1, "decline": True}]
    with asking(pin(project.lane(decider, None, cases)), {}) as ask:
        assert [verdict(ask(n)) for n in (50, 77)] == [("answered", 100), ("refused", "unaudited_family")]


def test_a_proof_in_the_trace_must_be_gold_free(project):
    decider = """\
    def decide(x):
        digests = "source_problem primary_read independent_read derivation bound_slots back_substitution"
        proof = {f"{name}_digest": "d" for name in digests.split()} | {"limitation": None, "gold_free": x < 9}
        proof |= {"primary_reader_lineage": "a", "independent_reader_lineage": "b"}
        proof |= {"boundary_clear": True, "contradiction_clear": True}
        return {"answer": 2 * x, "status": "verified", "trace": {"proof": proof}}
    """
    with asking(pin(project.lane(decider, None))) as ask:
        assert [verdict(ask(n)) for n in (8, 9)] == [("verified", 16), ("refused", "unproven")]


def test_text_with_no_extracted_answer_is_not_served(project):
    table = 'python = "app:decide"\nextract = "= (\\\\d+)"\nno_match = "decline"'
    decider = "def decide(x):\n    return f'= {2 * x}' if x < 9 else 'Surely eighteen.'\n"
    project.lane(decider, None, decider_table=table, contract='compare = "number"')
    with asking(pin(project), {}) as ask:
        assert (ask(9)["reason"], ask(9)["served"], ask(8)["answer"]) == ("no_match", None, "16")


def test_where_imports_are_computed_an_ignored_file_counts_only_if_it_is_loaded(project):
    project.lane("def decide(x):\n    return x * __import__('generated').TWO\n")
    for name, text in {
        ".gitignore": "build\ngenerated.py",
        "generated.py": "TWO = 2",
        "build/app.py": "",
    }.items():
        project.write(name, text)
    project.commit()
    pin(project)
    shutil.rmtree(project.root / "build")
    assert envelope_trouble(lane_of(project)) is None
    project.write("generated.py", "TWO = 3")
    assert "generated.py" in envelope_trouble(lane_of(project))


def test_recorded_outputs_are_in_the_fingerprint(project):
    project.write("lanes/demo/out.jsonl", "".join(f'{{"input": {n}, "answer": {2 * n}}}\n' for n in range(5)))
    with asking(pin(project.lane(oracle=None, decider_table='recorded = "out.jsonl"')), {}) as ask:
        assert verdict(ask(4)) == ("answered", 8)
        project.write("lanes/demo/out.jsonl", '{"input": 4, "answer": 9}\n')
        assert verdict(ask(4)) == ("refused", "code_changed")


def test_a_command_is_served_and_its_script_is_in_the_fingerprint(project):
    script = (
        "import json, sys\nfor line in sys.stdin:\n    print(2 * json.loads(line)['input'], flush=True)\n"
    )
    project.write("tool.py", script)
    project.lane(oracle=None, decider_table=f"command = {json.dumps([sys.executable, 'tool.py'])}")
    with asking(pin(project), {}) as ask:
        assert [verdict(ask(n)) for n in (2, 50)] == [("answered", 4), ("answered", 100)]
        project.write("tool.py", script + "# edited\n")
        assert verdict(ask(2)) == ("refused", "code_changed")


class Rewording(BaseHTTPRequestHandler):
    def do_POST(self):
        given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        reply = {"answer": 2 * given, "served": secrets.token_hex()}
        body = json.dumps(reply | {"status": "verified"} if given == 9 else reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_a_remote_decider_may_reword_itself_and_is_never_verified(project):
    with HTTPServer(("127.0.0.1", 0), Rewording) as server, ThreadPoolExecutor(1) as thread:
        thread.submit(server.serve_forever, 0.02)
        try:
            project.lane(
                oracle=None, decider_table=f'http = {{ url = "http://127.0.0.1:{server.server_port}/" }}'
            )
            with asking(pin(project)) as ask:
                assert [verdict(ask(n)) for n in (2, 9)] == [("answered", 4), ("refused", "unproven")]
        finally:
            server.shutdown()


def test_calls_made_at_once_each_get_their_own_reply(pinned):
    with asking(pinned, {}) as ask, ThreadPoolExecutor(8) as threads:
        assert [reply["answer"] for reply in threads.map(ask, range(40))] == list(range(0, 80, 2))


def test_code_that_changes_while_it_is_pinned_is_not_pinned(project):
    restless = "open('app.py', 'a').write('#')\ndef decide(x):\n    return 2 * x\n"
    with pytest.raises(SealaneError, match=r"app\.py changed while"):
        pin(project.lane(restless, None))
    assert not (project.root / "lanes/registry.toml").exists()


def test_an_envelope_stored_in_format_1_still_serves(project):
    shutil.copytree(CHECKOUT / "tests/formats/v1/served", project.root, dirs_exist_ok=True)
    with asking(project, GATE, "strict") as ask:
        assert [verdict(ask(n)) for n in (2, 50)] == [("verified", 4), ("refused", "unaudited_input")]


@pytest.mark.parametrize("mode", ["answers", "outcomes"])
def test_what_the_pin_leaves_out_is_not_relied_on(project, mode):
    gated_lane(project).replace("lanes/demo/lane.toml", "[contract]", f'[contract]\npin = "{mode}"')
    pin(project)
    assert json.loads(project.read(ENVELOPE))["pin"] == mode
    with asking(project) as ask:
        assert_withheld(ask(2), "unproven")
    with asking(project, {}) as ask:
        assert ask(3)["answer"] == 6
    with asking(project, {"offset": 1}, "strict") as ask:
        assert_withheld(ask(3), "differs_from_audit")
    with asking(project, {"note": "x"}, "strict") as ask:
        assert ask(3)["answer"] == 6
