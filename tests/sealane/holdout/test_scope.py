"""Whatever steers a sealed run is in its fingerprint. Each test changes one such thing after the look."""

import json
import shutil
import sys

import pytest

from sealane.holdout.fingerprint import Fingerprints
from support.environments import Environment
from support.holdout import WRONG_WHEN_SEALED
from support.project import CHECKOUT

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
OWN_PYTHON = 'python = "app:decide"\ninterpreter = ".venv/bin/python"'
LOOP = "import json, sys\nfor line in sys.stdin:\n    print(json.loads(line)['input'] * TWO, flush=True)\n"
PRELUDE = "import ctypes, os, pickle, platform, subprocess\n"
# Each gives 2 until its file changes.
READS = {
    "open": "int(open('conf/two').read())",
    "pickle": r"pickle.loads(b'cplugin\nTWO\n.')",
    "native": "ctypes.CDLL(None).open(b'conf/two', 0) * 0 + 2",
    "link": "int(open('current/two').read())",
    "script": "int(subprocess.check_output(['sh', 'conf/script']))",
    "asks the system": "int(open('conf/two').read()) + 0 * len(platform.processor())",
    "absent": "3 if os.path.exists('override') else 2",
    "listing": "len(os.listdir('conf'))",
}
CHANGES = {"pickle": "plugin.py", "script": "conf/script", "absent": "override", "listing": "conf/third"}


def with_factor(vault, expression, *, least=0, **wiring):
    for name, text in {
        "conf/two": "2",
        "conf/script": "echo 2",
        "plugin.py": "TWO = 2",
        "README.md": "",
    }.items():
        vault.write(name, text)
    (vault.root / "current").symlink_to("conf")
    return vault.lane(
        f"{PRELUDE}def decide(x):\n    return x * (({expression}) if x >= {least} else 2)\n", **wiring
    )


def attested(vault):
    outcome = vault.sealed().look()
    assert outcome.code == 0 and vault.state().state == "attested", outcome
    return outcome


@linux
@pytest.mark.parametrize("kind", READS)
def test_what_open_cases_use_is_covered(vault, kind):
    attested(with_factor(vault, READS[kind]))
    vault.write("README.md", "more")
    assert vault.state().state == ("stale" if kind == "script" else "attested")
    vault.write("README.md", "")
    vault.write(CHANGES.get(kind, "conf/two"), "3")
    assert vault.state().state == "stale"


@linux
@pytest.mark.parametrize("kind", READS)
def test_what_only_sealed_cases_use_is_covered_and_never_named(vault, kind):
    outcome = attested(with_factor(vault, READS[kind], least=100))
    stored = b"".join(data for path, data in vault.holdout_files().items() if path.suffix != ".age").decode()
    assert not any(name in stored + outcome.text for name in ("conf/", "plugin", "override", "current"))
    assert vault.look().code == 0 and vault.state().looks_taken == 1
    vault.write(CHANGES.get(kind, "conf/two"), "3")
    assert vault.state().state == "stale"
    vault.look()
    assert vault.state().looks_taken == 2


def test_a_builds_leftovers_do_not_count_where_imports_are_computed(vault):
    with_factor(vault, "__import__('plugin').TWO").write(".gitignore", "build\n")
    vault.write("build/lib/plugin.py", "")
    vault.commit()
    attested(vault)
    shutil.rmtree(vault.root / "build")
    assert vault.state().state == "attested"


def test_a_quiet_fallback_earns_no_receipt(vault):
    code = """
        def decide(x):
            try:
                return x * int(open("rare.txt").read()) if x >= 100 else 2 * x
            except OSError:
                return 2 * x
    """
    vault.lane(code).write("rare.txt", "3")
    assert vault.sealed().look().code == 1 and vault.state().state == "failed"
    shutil.rmtree(vault.store().receipts_folder)
    assert vault.state().state == "failed"


@linux
def test_a_link_that_is_pointed_elsewhere_is_seen(vault):
    attested(with_factor(vault, READS["native"].replace("conf", "current")))
    vault.write("other/two", "3")
    (vault.root / "current").unlink()
    (vault.root / "current").symlink_to("other")
    assert "file current/two" in vault.state().reason


def test_a_file_outside_the_repository_is_covered(vault):
    (vault.outside / "model").write_text("2")
    attested(with_factor(vault, "int(open('../model').read())"))
    (vault.outside / "model").write_text("3")
    assert "file ../model changed" in vault.state().reason


def test_what_cannot_be_covered_is_named(vault):
    (vault.outside / "model").write_text("2")
    attested(with_factor(vault, "int(open('../model').read())", least=100))
    vault.ok("pin", "--reason", "first")
    gaps = vault.state().receipt.not_covered
    assert "environment variables" in gaps and "only sealed cases" in gaps[-1]
    assert all(gap in " ".join(vault.ok("verify").out.split()) for gap in gaps)


@pytest.mark.parametrize("pattern", ["models", "models/**/*.bin"])
def test_a_linked_folder_in_data_is_covered_and_pinned(vault, pattern):
    (vault.outside / "store").mkdir()
    (vault.outside / "store/model.bin").write_text("2")
    (vault.outside / "store/loop").symlink_to(vault.outside)
    vault.lane(contract=f'data = ["{pattern}"]').write("models/small.bin", "")
    (vault.root / "models/big").symlink_to(vault.outside / "store")
    attested(vault)
    vault.ok("pin", "--reason", "first")
    (vault.outside / "store/model.bin").write_text("3")
    assert vault.state().state == "stale" and "drifted" in vault.sealane("verify").out


@pytest.mark.parametrize("local", [True, False])
def test_a_package_that_is_installed_again_under_its_version_is_seen(vault, local):
    how = {"local": True} if local else {"tag": "py3-none-any"}
    environment = Environment(vault.root / ".venv").install("shop", "1", {"shop.py": "TWO = 2"}, **how)
    attested(with_factor(vault, "__import__('shop').TWO", decider_table=OWN_PYTHON))
    environment.install("shop", "1", {"shop.py": "TWO = 3"}, **how)
    assert "package shop" in vault.state().reason


@pytest.mark.parametrize("least", [0, 100])
def test_compiled_packages_count_by_version_with_what_they_require_under_a_marker(vault, least):
    environment = Environment(vault.root / ".venv").install("beneath", "1", {"libbeneath.so": ""})
    environment.install(
        "fast_thing", "1", {"fast.py": "TWO = 2"}, requires=["beneath; python_version >= '3'"]
    )
    attested(with_factor(vault, r"pickle.loads(b'cfast\nTWO\n.')", least=least, decider_table=OWN_PYTHON))
    environment.install("beneath", "1", {"libbeneath.so": "another platform's"})
    assert vault.state().state == "attested"
    environment.install("beneath", "2", {"libbeneath.so": ""})
    assert vault.state().state == "stale"
    environment.install("beneath", "1", {"libbeneath.so": ""})
    (environment.site / "fast.py").write_text("TWO = 3")
    assert vault.state().state == "stale"


@pytest.mark.parametrize("least", [0, 100])
def test_an_optional_package_that_is_installed_after_the_look_is_seen(vault, least):
    environment = Environment(vault.root / ".venv")
    optional = "3 if __import__('importlib.util').util.find_spec('fast') else 2"
    attested(with_factor(vault, optional, least=least, decider_table=OWN_PYTHON))
    environment.install("fast", "1", {"fast/__init__.py": ""})
    assert vault.state().state == "stale"


def test_data_that_is_kept_in_the_environment_is_covered(vault):
    Environment(vault.root / ".venv")
    vault.write(".venv/nltk_data/two", "2")
    attested(with_factor(vault, "int(open('.venv/nltk_data/two').read())", decider_table=OWN_PYTHON))
    vault.write(".venv/nltk_data/two", "3")
    assert "nltk_data/two" in vault.state().reason


def test_an_ignored_file_that_only_sealed_cases_look_for_is_seen_when_it_appears(vault):
    with_factor(vault, READS["absent"], least=100).write(".gitignore", "override\n")
    vault.commit()
    attested(vault)
    vault.write("override", "")
    assert vault.state().state == "stale"


@linux
def test_what_a_command_imports_from_its_environment_is_covered_in_a_fresh_clone(vault):
    def environment(folder, version="1"):
        return Environment(folder / ".venv").install("rules", version, {"rules/__init__.py": "TWO = 2"})

    environment(vault.root).install("idle", "1", {"idle.py": ""})
    vault.lane(f"from rules import TWO\n{LOOP}", decider_table='command = [".venv/bin/python", "app.py"]')
    vault.write(".gitignore", ".venv\n*.log\n")
    vault.write("debug.log", "")
    vault.commit()
    assert "To narrow that" in attested(vault).out
    vault.ok("pin", "--reason", "first")
    vault.commit()
    vault.git("clone", "-q", ".", "../clone")
    vault.root = vault.outside / "clone"
    environment(vault.root)
    vault.ok("verify", "--release")
    environment(vault.root, "2")
    assert "package rules" in vault.sealane("verify", "--release").out


@linux
def test_a_receipt_for_a_console_script_holds_in_a_fresh_clone(vault):
    def environment(folder, two="2"):
        made = Environment(folder / ".venv").install("shop", "1", {"shop.py": f"TWO = {two}"}, local=True)
        made.console_script("shop", f"from shop import TWO\n{LOOP}")

    environment(vault.root)
    vault.lane(decider_table='command = [".venv/bin/shop"]').write(".gitignore", ".venv\n")
    vault.commit()
    attested(vault)
    vault.commit()
    vault.git("clone", "-q", ".", "../clone")
    vault.root = vault.outside / "clone"
    environment(vault.root)
    assert vault.state().state == "attested"
    environment(vault.root, "3")
    assert vault.state().state == "stale"


@linux
@pytest.mark.parametrize("least", [0, 100])
def test_ignored_files_that_a_command_opens_are_covered(vault, least):
    script = f"""while read line; do
        x=$(echo $line | tr -dc 0-9); TWO=2; [ $x -lt {least} ] || . node_modules/two/index; echo $((x * TWO))
    done"""
    vault.lane(decider_table='command = ["sh", "run.sh"]').write("run.sh", script)
    vault.write("node_modules/two/index", "TWO=2")
    vault.write(".gitignore", "node_modules\n")
    vault.commit()
    attested(vault)
    vault.write("node_modules/two/index", "TWO=3")
    assert vault.state().state == "stale"


@linux
def test_data_narrows_what_a_command_is_covered_by(vault):
    command = f"command = {json.dumps([sys.executable, 'app.py'])}"
    vault.lane(f"TWO = int(open('two').read())\n{LOOP}", decider_table=command, contract="data = []")
    for name in ("two", "README.md"):
        vault.write(name, "2")
    attested(vault)
    vault.write("README.md", "more")
    assert vault.state().state == "attested"
    vault.write("override", "")
    assert vault.state().state == "stale"
    (vault.root / "override").unlink()
    vault.write("two", "3")
    assert vault.state().state == "stale"


def test_where_files_cannot_be_watched_the_whole_repository_counts(vault):
    def refuse(*_):
        raise OSError

    vault.monkeypatch.setattr("sealane.source.monitor.call", refuse)
    attested(with_factor(vault, READS["native"]))
    vault.write("conf/two", "3")
    assert vault.state().state == "stale"


def test_a_pass_of_format_1_does_not_outlive_a_look_that_saw_more(vault):
    shutil.copytree(CHECKOUT / "tests/formats/v1/sealed_workspace", vault.root, dirs_exist_ok=True)
    vault.monkeypatch.setenv("SEALANE_KEY_FILE", "sample-key.age")
    vault.monkeypatch.setenv("SEALANE_KEY_PASSPHRASE", "sample")
    assert vault.look().code == 0
    vault.monkeypatch.setattr(Fingerprints, "under", lambda *_: "what a scope covers has changed")
    assert vault.state().state == "stale"


def test_the_bound_allows_for_the_whole_budget_even_if_it_is_lowered_later(vault):
    attested(vault)
    vault.replace("lanes/demo/lane.toml", "[splits.held]", "[splits.held]\nlooks = 1")
    assert vault.state().bound == pytest.approx(1 - 0.005 ** (1 / 5))


def test_a_baseline_accepts_a_failure_for_no_further_look(vault):
    assert vault.lane(WRONG_WHEN_SEALED).sealed().look().code == 1
    assert vault.look("--baseline").code == 0
    assert (vault.state().state, vault.state().known, vault.state().looks_taken) == ("baseline", 1, 1)
