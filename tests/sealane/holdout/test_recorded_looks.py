"""Sealed runs of lanes whose judge or whose Python decider is recorded on open splits."""

from support.remote import Server, all_files, completion

CANARY = 739173917391
CASES = [{"id": "s", "input": CANARY, "gold": 2 * CANARY}]


def test_a_judged_run_pays_a_look_each_time_and_records_nothing(vault):
    with Server() as server:
        server.reply = lambda request: completion(f"Yes. {request.json['messages'][-1]['content']}")
        endpoint = f'{{ base_url = "{server.url}/v1", model = "small" }}'
        vault.lane(contract=f'compare = {{ kind = "judge", openai = {endpoint} }}')
        vault.sealed("--looks", "2", cases=CASES)
        assert [vault.sealane("run", "--sealed").code for _ in range(3)] == [0, 0, 1]
        assert sum(str(CANARY).encode() in request.body for request in server.requests) == 2
    assert str(CANARY).encode() not in all_files(vault)


def test_a_receipt_widens_its_bound_by_what_the_judge_may_miss(vault):
    with Server() as server:
        server.reply = lambda request: completion("No" if b"caught" in request.body else "Yes")
        endpoint = f'{{ base_url = "{server.url}/v1", model = "small" }}'
        vault.lane(contract=f'compare = {{ kind = "judge", openai = {endpoint}, probes = "p.jsonl" }}')
        probe = '{{"input": 1, "response": "{}", "reference": "2", "should_pass": false}}\n'
        vault.write("lanes/demo/p.jsonl", probe.format("caught") * 90 + probe.format("missed") * 10)
        cases = [{"id": f"s{n}", "input": n, "gold": 2 * n} for n in range(100, 130)]
        vault.sealed("--looks", "1", cases=cases)
        vault.ok("run", "--sealed")
    shown = vault.ok("holdout", "status").out
    assert ("up to 14.0%" in shown, "widened" in shown) == (True, True)  # 9.5% with no judge


def test_a_recorded_function_pays_a_look_each_time_and_records_nothing(vault):
    vault.lane(decider_table='python = "app:decide"\nrecord = true')
    vault.sealed("--looks", "2", cases=CASES)
    assert [vault.sealane("run", "--sealed").code for _ in range(3)] == [0, 0, 1]
    assert str(2 * CANARY).encode() not in all_files(vault)
