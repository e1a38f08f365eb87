"""`batch` and `concurrency`."""

import pytest

from support.calls import labelled, not_correct, notes, warnings

PAIRS = [(n, 2 * n) for n in range(20)]
FAULTS = {
    "exception": "raise KeyError(x)",
    "exit": "sys.exit(0)",
    "segfault": "ctypes.string_at(0)",
    "blocking hang": "time.sleep(600)",
    "bad reply": "return object()",
}
ONE = "import asyncio, ctypes, sys, time\ndef one(x):\n    if x == 9:\n        {}\n    return 2 * x\n"
SHAPES = {
    "batch = 8": "def decide(xs):\n    return [one(x) for x in xs]\n",
    "concurrency = 4": "async def decide(x):\n    await asyncio.sleep(x % 3 / 100)\n    return one(x)\n",
    "concurrency = 3": "decide = one\n",
    "batch = 3\nconcurrency = 2": "async def decide(xs):\n    await asyncio.sleep(0)\n    return [*map(one, xs)]\n",
}


@pytest.mark.parametrize("keys", SHAPES)
@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_costs_exactly_its_own_case(project, keys, fault):
    labelled(project, ONE.format(fault) + SHAPES[keys], PAIRS, f"{keys}\ntimeout = 1").sealane("run")
    assert not_correct(project) == {"c09": "error"} and not warnings(project)


def test_a_late_reply_is_a_timeout_though_others_kept_the_worker_busy(project):
    code = "import asyncio\nasync def decide(x):\n    await asyncio.sleep(1.3 if x == 0 else 0.1)\n    return 2 * x\n"
    labelled(project, code, PAIRS, "concurrency = 2\ntimeout = 1").sealane("run")
    assert not_correct(project) == {"c00": "error"}
    assert "timed out" in notes(project)["c00"]


def test_exactly_that_many_calls_are_in_flight_whatever_the_jobs(project):
    code = """
    import asyncio
    now = most = 0
    async def decide(x):
        global now, most
        now += 1
        most = max(most, now)
        await asyncio.sleep(0.01)
        now -= 1
        return most
    """
    labelled(project, code, [(n, 5) for n in range(23)], "concurrency = 5").ok("run", "--jobs", "2")


def test_batches_are_fixed_and_take_the_config(project):
    code = "def decide(xs, scale):\n    return [len(xs) * scale] * len(xs)\n"
    pairs = [(n, 80 if n < 16 else 40) for n in range(20)]
    labelled(project, code, pairs, "batch = 8\nconfig = { scale = 10 }").ok("run", "--jobs", "2")


@pytest.mark.parametrize("returned", ["[0]", "None", "{x: x for x in xs}"])
def test_replies_that_cannot_be_matched_fail_the_whole_batch(project, returned):
    labelled(project, f"def decide(xs):\n    return {returned}\n", [(n, 0) for n in range(4)], "batch = 4")
    project.sealane("run")
    assert set(project.outcomes().values()) == {"error"}


def test_a_declining_exception_in_a_batch_declines_its_own_case(project):
    code = ONE.format("raise ValueError(x)") + SHAPES["batch = 8"]
    labelled(project, code, PAIRS, 'batch = 8\ndecline_on = ["ValueError"]').sealane("run")
    assert not_correct(project) == {"c09": "declined"} and not warnings(project)


def test_a_failure_that_only_a_whole_batch_shows_is_reported(project):
    code = "def decide(xs):\n    (x,) = xs\n    return [2 * x]\n"
    labelled(project, code, PAIRS, "batch = 8").sealane("run")
    assert "did not fail apart" in warnings(project) and "too many values" in warnings(project)


def test_a_first_call_that_times_out_suggests_loading_at_import(project):
    labelled(project, "import time\ndef decide(x):\n    time.sleep(600)\n", PAIRS[:1], "timeout = 0.3")
    assert "load it at import" in project.sealane("run").out
