import json

import pytest

from sealane.reliability import Probe, PromotionBlocked, ReliabilityHarness, gate_promotion
from support.remote import Server, completion

# Eight right responses, of which it rejects two, and four wrong ones, of which it accepts one.
SAID = [("yes", True)] * 6 + [("no", True)] * 2 + [("yes", False)] + [("no", False)] * 3
COUNTING = """
def agrees(answer, gold):
    with open("calls.txt", "a") as file:
        file.write("x")
    return answer.startswith("yes")
"""


@pytest.mark.parametrize("subject", [("--verifier", "counting:agrees"), ("--lane", "demo")])
def test_the_rates_and_kappa_cost_one_call_a_probe(project, subject):
    rows = [
        {"response": f"{word} {n}", "reference": "r", "should_pass": label}
        for n, (word, label) in enumerate(SAID)
    ]
    project.lane(contract='compare = "counting:agrees"').write("counting.py", COUNTING)
    project.write("probes.jsonl", "\n".join(map(json.dumps, rows)))
    command = ("verify-reliability", *subject, "--probes", "probes.jsonl", "--labels-only")
    said = project.sealane(*command, "--json", "--html", "audit.html")
    found = json.loads(said.out)["agreement"]
    assert said.code == 1 and len(project.read("calls.txt")) == len(SAID)
    assert (found["false_accept"]["rate"], found["false_reject"]["rate"]) == (0.25, 0.25)
    assert found["false_accept"]["interval"] == pytest.approx([0.0063, 0.8059], abs=1e-4)
    assert found["kappa"] == pytest.approx(8 / 17)
    said = project.sealane(*command, "--stage", "staging")
    assert said.code == 0 and "false-accept rate 25" in said.out and "kappa 0.47" in said.out


def test_labels_alone_allow_no_promotion():
    report = ReliabilityHarness().evaluate(
        "contains", [Probe("4", "4"), Probe("5", "4", False)], labels_only=True
    )
    assert report.overall == 1 and not report.hard_fail
    with pytest.raises(PromotionBlocked, match="only its labels"):
        gate_promotion(report)


def test_a_lane_needs_probes_and_a_judge_a_lane(project):
    assert "--probes" in project.lane().sealane("verify-reliability", "--lane", "demo", "--labels-only").text
    project.write("probes.jsonl", '{"response": "4", "reference": "4", "should_pass": true}')
    assert (
        "--lane"
        in project.sealane("verify-reliability", "--verifier", "judge", "--probes", "probes.jsonl").text
    )


def test_a_lanes_judge_is_measured_on_its_own_probes(project):
    rows = [
        {"response": f"{word}-{n}", "reference": "r", "should_pass": label, "input": "Why?"}
        for n, (word, label) in enumerate(SAID)
    ]
    with Server() as server:
        server.reply = lambda request: completion("yes" if "yes-" in json.dumps(request.json) else "no")
        judge = (
            f'kind = "judge", probes = "p.jsonl", openai = {{ base_url = "{server.url}/v1", model = "m" }}'
        )
        project.lane(contract=f"compare = {{ {judge} }}").write(
            "lanes/demo/p.jsonl", "\n".join(map(json.dumps, rows))
        )
        said = project.sealane("verify-reliability", "--lane", "demo", "--labels-only")
    assert "kappa 0.47" in said.out and len(server.requests) == len(SAID)
    assert "Why?" in json.dumps(server.requests[0].json)
