"""The sandbox of a sealed run, and the trial that keeps it from costing a look."""

import socket
from pathlib import Path

import pytest

from sealane.workers.confinement import accelerators, landlock_version
from sealane.workers.kernel import NETWORK_VERSION
from sealane.workers.mounts import can_mount
from support.project import DECIDER

pytestmark = pytest.mark.skipif(not landlock_version(), reason="needs Landlock")
needs_mounts = pytest.mark.skipif(not (landlock_version() and can_mount()), reason="needs a mount namespace")
WRITERS = {
    "at import": ("open('cache', 'w').close()\ndef decide(x):\n    return 2 * x\n", "Permission denied"),
    "in a case": ("def decide(x):\n    open('log', 'w').close()\n    return 2 * x\n", "Permission denied"),
    "quietly": (
        """
        def decide(x):
            try:
                open("log", "w").close()
            except OSError:
                return {"decline": "busy"}
            return 2 * x
        """,
        "declined (busy)",
    ),
}


@pytest.mark.parametrize("how", WRITERS)
@pytest.mark.parametrize("flags", [[], ["--split", "held"]])
def test_code_that_behaves_differently_in_the_sandbox_costs_no_look(vault, how, flags):
    code, cause = WRITERS[how]
    before = vault.lane(code).sealed().holdout_files()
    outcome = vault.sealane("run", "--sealed", *flags)
    assert outcome.code == 2 and cause in outcome.text and vault.holdout_files() == before


QUIETLY = "import contextlib\nwith contextlib.suppress(OSError):\n    open('{}').close()\n" + DECIDER


def test_a_receipt_says_that_its_decider_was_denied_gold(vault):
    assert vault.lane(QUIETLY.format("lanes/demo/splits/dev.jsonl")).sealed().look().code == 0
    assert "tried to read, and was denied" in vault.state().receipt.not_covered[-1]


@pytest.mark.parametrize("name", ["../cases.jsonl", "reports/sales.txt"])
def test_a_decider_that_quietly_does_without_a_hidden_file_costs_no_look(vault, name):
    vault.write("reports/sales.txt", "")
    outcome = vault.lane(QUIETLY.format(name)).sealed().look()
    assert outcome.code == 2 and "tries to read" in outcome.text and vault.state().looks_taken == 0


@needs_mounts
@pytest.mark.parametrize(
    "pool",
    [
        "multiprocessing.pool.ThreadPool(2)",
        "multiprocessing.Pool(2)",
        "multiprocessing.get_context('spawn').Pool(1)",
    ],
)
def test_pools_work(vault, pool):
    code = f"""
        import functools, multiprocessing.pool
        pool = functools.cache(lambda: {pool})
        def double(x):
            return 2 * x
        def decide(x):
            return pool().apply(double, (x,))
    """
    assert vault.lane(code).sealed().look().code == 0


@needs_mounts
def test_shared_memory_and_model_caches_can_be_written_and_keep_nothing(vault):
    cache, shared = vault.outside / "models", Path("/dev/shm", f"left-by-{vault.outside.name}")
    cache.mkdir()
    (cache / "weights").write_text("2")
    vault.monkeypatch.setenv("HF_HOME", str(cache))
    code = f"""
        def decide(x):
            for name in ["{cache}/lock", *["{shared}"] * (x >= 100)]:
                with open(name, "a") as file:
                    file.write(f"{{x}} ")
            return x * int(open("{cache}/weights").read())
    """
    assert vault.lane(code).sealed().look().code == 0
    assert not shared.exists() and "100" not in (cache / "lock").read_text()


def test_only_devices_count_as_accelerators(tmp_path):
    (tmp_path / "dri").mkdir()
    (tmp_path / "nvidia-notes").write_text("")
    for name in ("nvidia0", "dri/renderD128", "tty"):
        (tmp_path / name).symlink_to("/dev/null")
    assert accelerators(tmp_path) == [tmp_path / "nvidia0", tmp_path / "dri/renderD128"]


@pytest.mark.skipif(landlock_version() < NETWORK_VERSION, reason="needs Landlock's network rules")
def test_network_false_denies_tcp_and_is_in_the_receipt(vault):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"""
            import socket
            def decide(x):
                with socket.socket() as client:
                    return 2 * x if client.connect_ex({server.getsockname()}) else -1
        """
        assert vault.lane(code).sealane("run").code == 1
        vault.lane(code, decider_table='python = "app:decide"\nnetwork = false').sealed().ok(
            "run", "--sealed"
        )
    assert vault.state().receipt.network is False


def test_network_false_fails_where_it_cannot_be_enforced(vault):
    vault.monkeypatch.setattr("sealane.workers.confinement.landlock_version", lambda: 3)
    outcome = vault.lane(decider_table='python = "app:decide"\nnetwork = false').sealane("run")
    assert outcome.code == 2 and "cannot deny TCP" in outcome.text
