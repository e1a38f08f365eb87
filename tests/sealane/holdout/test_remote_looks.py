import pytest

from support.remote import Response, Server, all_files, doubler, lane_of

CANARY = 739173917391
CASES = [{"id": "s", "input": CANARY, "gold": 2 * CANARY}]


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.mark.parametrize("kind", ["http", "openai"])
def test_every_run_is_asked_afresh_pays_a_look_and_records_nothing(vault, server, kind):
    lane_of(vault, server.table(kind))
    vault.sealed("--looks", "2", cases=CASES)
    assert [vault.sealane("run", "--sealed").code for _ in range(3)] == [0, 0, 1]
    assert sum(str(CANARY).encode() in request.body for request in server.requests) == 2
    vault.ok("pin", "--reason", "first")
    assert str(CANARY).encode() not in all_files(vault) and str(2 * CANARY).encode() not in all_files(vault)
    assert "decider is remote" in vault.ok("verify", "--release").out


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_the_latest_look_counts_and_no_error_is_quoted(vault, server, status):
    lane_of(vault, server.table("http", "retries = 0"))
    vault.sealed(cases=CASES).look()
    (path,) = vault.store().receipts_folder.iterdir()
    passing = path.read_bytes()
    server.reply = lambda request: Response(status, b"cannot do " + request.body)
    outcome = vault.look()
    assert outcome.code == 1 and str(CANARY) not in outcome.text
    path.write_bytes(passing)
    assert vault.state().state in ("failed", "missing")
    server.reply = doubler
    assert vault.look().code == 0
    assert (vault.state().state, vault.state().looks_taken) == ("attested", 3)
