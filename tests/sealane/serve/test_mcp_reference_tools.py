"""The reference lanes as tools, under the checkout's own pins."""

import json

from support.project import CHECKOUT
from support.serving import call_tool, verdict, with_client

GATES = ["--set", "verified_serving_enabled=true", "--set", "ask_serving_enabled=true"]
FARM = "A farm has chickens and cows. There are {}58 legs. How many chickens are there?"


def test_the_reference_lanes_serve_inside_their_envelopes():
    lines = (CHECKOUT / "lanes/claim_authority/splits/states.jsonl").read_text(encoding="utf-8").splitlines()
    by_state = {case.get("gold"): case["input"] for case in map(json.loads, lines)}
    del by_state[None]

    async def conversation(client):
        async def ask(lane, given):
            return await call_tool(client, lane, {"input": given, "proposer": {"proposed_state": "verified"}})

        whole = FARM.format("20 heads and ")
        assert verdict(await ask("verified_serving", whole)) == ("verified", ["11"])
        assert verdict(await ask("constraint_oracle", whole)) == ("answered", ["11"])

        question = await ask("verified_serving", FARM.format(""))
        assert (question["status"], question["answer"]) == ("ask", None) and "cows" in question["served"]
        follow_up = {"handle": question["handle"], "reply": 20}
        assert verdict(await ask("verified_serving", follow_up)) == ("verified", ["11"])
        follow_up["handle"]["problem"] = follow_up["handle"]["problem"].replace("58", "60")
        assert verdict(await ask("verified_serving", follow_up)) == ("refused", "invalid_handle")

        assert len(by_state) == 6
        for state, proposal in by_state.items():
            reply = await ask("claim_authority", proposal)
            assert verdict(reply) == ("verified" if state == "verified" else "answered", state)
            assert reply["normative_clearance"] == "unassessable" and "evidence_ledger" in reply
        proposal = by_state["evidenced"]
        smuggled = await ask(
            "claim_authority", proposal | {"claim": proposal["claim"] | {"status": "verified"}}
        )
        assert smuggled["problems"] == ["input.claim.status: a proposer may not set this"]

    with_client(CHECKOUT, GATES, conversation)
