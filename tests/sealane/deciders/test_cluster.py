"""`run --scheduler`, against a real scheduler and two workers on 127.0.0.1."""

import dataclasses
import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from sealane.base.errors import InputError
from sealane.deciders.cluster import BUILD, pack, run_shipped
from sealane.engine.context import LaneContext
from sealane.model.lane import load_lane
from sealane.model.runs import RunOptions
from sealane.model.workspace import Workspace
from support.environments import Environment
from support.project import DECIDER, ORACLE, doubling, wait_until

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    # With the dashboard off, Dask still serves health checks, by default on every interface.
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield SimpleNamespace(address=running.scheduler_address, workers=running.workers)


def lane_of(project):
    return load_lane(Workspace(project.root), "demo")


def test_a_cluster_gives_the_local_bytes_with_the_same_isolation(project, cluster):
    project.write("shop/factor.txt", "2")
    project.write(
        "shop/rules.py",
        "import pathlib\nFACTOR = int(pathlib.Path(__file__).with_name('factor.txt').read_text())",
    )
    decider = """
        import os, time
        from shop.rules import FACTOR

        def decide(x, note):
            if x == 3:
                os._exit(0)
            if x == 17:
                time.sleep(600)
            return {"answer": x * FACTOR, "trace": [note, hash("seeded")]}
    """
    project.lane(
        decider, cases=doubling(40), decider_table='python = "app:decide"\ntimeout = 2\nconfig = {note = "n"}'
    )
    outcome = project.sealane("run", "--scheduler", cluster.address, "--json")
    assert outcome.code == 1, outcome
    spread = outcome.lane
    assert (spread["counts"]["correct"], spread["counts"]["error"]) == (38, 2)
    assert spread["sha256"] == project.sealane("run", "--json").lane["sha256"]


def test_a_run_survives_a_killed_worker(project, cluster, tmp_path):
    decider = f"""
        import os, time

        def decide(x):
            if x == 20 and not os.path.exists("{tmp_path}/victim"):
                with open("{tmp_path}/new", "w") as file:
                    file.write(str(os.getppid()))
                os.rename("{tmp_path}/new", "{tmp_path}/victim")
                time.sleep(600)
            return 2 * x
    """
    running = project.lane(decider, cases=doubling(40)).start("run", "--scheduler", cluster.address)
    wait_until((tmp_path / "victim").exists)
    victim = int((tmp_path / "victim").read_text())
    assert victim in [nanny.pid for nanny in cluster.workers.values()]
    os.kill(victim, signal.SIGKILL)
    output = running.communicate()[0]
    assert running.returncode == 0 and len(project.rows()) == 40, output


def test_what_a_remote_worker_loads_is_held_to_the_independence_guard(project, cluster):
    project.write("helper.py", "N = 2\n")
    project.lane("def decide(x):\n    return x * __import__('hel' + 'per').N\n", "import helper\n" + ORACLE)
    outcome = project.sealane("run", "--scheduler", cluster.address)
    assert outcome.code == 3 and "helper (loaded at run time)" in outcome.out


def test_no_gold_is_shipped_even_when_data_names_it(project):
    project.lane(contract='data = ["lanes/**/*.jsonl", "reports"]').write("reports/old.jsonl", "gold")
    lane = lane_of(project)
    assert list(pack(lane, LaneContext(lane).launcher.decider()).files) == ["app.py"]


def test_a_worker_with_other_versions_is_refused(project):
    lane = lane_of(project.lane("import click\n" + DECIDER))
    shipment = pack(lane, LaneContext(lane).launcher.decider())
    assert run_shipped(shipment, b"[[1, 2], {}]").results == [2, 4]
    with pytest.raises(InputError, match="differs from this machine in: click"):
        run_shipped(
            dataclasses.replace(shipment, fingerprint=shipment.fingerprint | {"click": "0.1"}), b"[[1], {}]"
        )


def test_sealed_cases_are_refused(project, cluster):
    with pytest.raises(InputError, match="never leave this machine"):
        LaneContext(lane_of(project.lane()), RunOptions(scheduler=cluster.address), sealed=True).decide(
            "dev", []
        )


def test_a_bad_address_is_a_clear_error(project):
    outcome = project.lane().sealane("run", "--scheduler", "nonsense://127.0.0.1")
    assert outcome.code == 2 and "cannot reach the Dask scheduler" in outcome.err


@pytest.mark.parametrize("source", ["os.environ.get('FACTOR', 2)", "3 if os.path.exists('unlisted') else 2"])
def test_a_decider_that_is_wrong_only_here_does_not_pass_on_the_cluster(project, cluster, source):
    project.lane(f"import os\ndef decide(x):\n    return x * int({source})\n", cases=doubling(9)).write(
        "unlisted", ""
    )
    for resume in ([], ["--resume"]):
        outcome = project.sealane("run", "--scheduler", cluster.address, *resume, env={"FACTOR": "3"})
        assert outcome.code == 2 and "and this machine gave" in outcome.err


def test_a_file_that_was_not_shipped_is_not_taken_for_the_deciders_fault(project, cluster):
    project.lane("def decide(x):\n    return x * int(open('unlisted').read())\n").write("unlisted", "2")
    outcome = project.sealane("run", "--scheduler", cluster.address)
    assert outcome.code == 2 and "the cluster failed" in outcome.err and "`data`" in outcome.err


def test_an_empty_address_does_not_run_locally(project):
    outcome = project.lane().sealane("run", "--scheduler", "")
    assert outcome.code == 2 and "--scheduler is empty" in outcome.err


@pytest.mark.parametrize("is_editable", [False, True])
def test_the_projects_interpreter_and_folders_are_used_on_the_cluster(project, cluster, is_editable):
    environment = Environment(project.root / ".venv").install("two", "1", {"two.py": "TWO = 2"})
    project.write(
        "src/shop/rules.py",
        "from two import TWO\ndef decide(x):\n    return {'answer': x * TWO, 'trace': __file__}",
    )
    if is_editable:
        (environment.site / "shop.pth").write_text(str(project.root / "src"))
    table = 'python = "shop.rules:decide"\ninterpreter = ".venv/bin/python"\n' + 'path = ["src"]' * (
        not is_editable
    )
    project.lane(decider_table=table).ok("run", "--scheduler", cluster.address)
    assert "sealane-shipped-" in project.rows()["c1"]["trace"]


def test_another_build_on_the_cluster_is_named_before_any_case(project, cluster, monkeypatch):
    monkeypatch.setitem(BUILD, "sealane", "9.9")
    outcome = project.lane().sealane("run", "--scheduler", cluster.address)
    assert outcome.code == 2 and "differs from this machine in sealane" in outcome.err


def test_a_scheduler_that_is_killed_gives_a_hint_and_no_traceback(project, tmp_path):
    local, file = (
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
        tmp_path / "at",
    )

    def start(name, *flags):
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{name}",
            *local,
            "--scheduler-file",
            file,
            *flags,
        ]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path)

    with (
        start("scheduler", "--port", "0") as scheduler,
        start("worker", "--no-nanny", "--nthreads", "1") as worker,
    ):
        try:
            wait_until(lambda: file.exists() and file.read_text().endswith("}"))
            project.lane(
                f"import time\ndef decide(x):\n    open('{tmp_path}/busy', 'w')\n    time.sleep(600)\n"
            )
            running = project.start("run", "--scheduler", json.loads(file.read_text())["address"])
            wait_until((tmp_path / "busy").exists)
            scheduler.kill()
            output = running.communicate()[0]
        finally:
            scheduler.kill()
            worker.kill()
    assert running.returncode == 2 and "lost the Dask scheduler" in output and "Traceback" not in output, (
        output
    )
