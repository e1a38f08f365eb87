from importlib import metadata

import pytest

from sealane.engine.run import evaluate
from sealane.holdout.fingerprint import receipt_parts
from sealane.source.snapshot import Snapshot

LANE = "lanes/demo/lane.toml"
WIRING = """
[readers]
python = ["first:read", "second:read"]
[[guards]]
python = "guards:own"
[splits.held]
sealed = "%s"
""" % ("a" * 64)


def install(vault, name, version, requires=""):
    site = vault.outside / "site-packages"
    (site / f"{name}.dist-info").mkdir(parents=True, exist_ok=True)
    (site / f"{name}.py").write_text("")
    (site / f"{name}.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}\n{requires}")
    (site / f"{name}.dist-info/top_level.txt").write_text(name)
    vault.monkeypatch.setenv("PYTHONPATH", str(site))
    vault.monkeypatch.syspath_prepend(site)


@pytest.fixture
def rich(vault):
    vault.lane("import helper\n", contract='data = ["facts.txt"]\ncheck = "checks:own"', more=WIRING)
    for name in (
        "first.py",
        "second.py",
        "unrelated.py",
        "facts.txt",
        "lanes/demo/guards.py",
        "lanes/demo/checks.py",
    ):
        vault.write(name, "x = 1\n")
    vault.write("helper.py", "def later():\n    import used\n")
    install(vault, "used", "1", "Requires-Dist: beneath>=1\nRequires-Dist: unused; python_version < '3.12'\n")
    install(vault, "beneath", "1")
    install(vault, "unused", "1")
    providers = metadata.packages_distributions()  # Reading it for each snapshot would be slow.
    vault.monkeypatch.setattr(metadata, "packages_distributions", lambda: providers)
    return vault


def changed_by(vault, change):
    before = receipt_parts(Snapshot(vault.loaded()), "held")
    change()
    return [
        name
        for name, digest in receipt_parts(Snapshot(vault.loaded()), "held").items()
        if before[name] != digest
    ]


def test_every_file_that_matters_is_covered_and_no_other(rich):
    parts = {
        "app.py": ["serving code"],
        "helper.py": ["serving code"],
        "second.py": ["serving code"],
        "oracles/demo.py": ["oracle"],
        "lanes/demo/guards.py": ["lane functions"],
        "lanes/demo/checks.py": ["lane functions"],
        "facts.txt": ["data"],
        "unrelated.py": [],
        "lanes/demo/splits/dev.jsonl": [],
        LANE: [],
    }
    for name, expected in parts.items():
        assert (
            changed_by(rich, lambda name=name: rich.write(name, rich.read(name) + "\n# more\n")) == expected
        )


def test_the_splits_own_rules_are_covered_and_its_neighbours_are_not(rich):
    for old, new, expected in [
        ("[splits.held]", "[splits.held]\nmin_coverage = 0.5", ["config"]),
        ("[splits.held]", "[splits.held]\nconfig = { on = true }", ["config"]),
        ("app:decide", "app:other", ["config"]),
        ("[decider]", "[decider]\nwrite = ['.']", ["config"]),
        ("[contract]", "[contract]\ncompare = 'text'", ["config"]),
        ("a" * 64, "b" * 64, ["config"]),
        ("[splits.held]", "[splits.held]\nlooks = 4", []),
        ("[splits.dev]", "[splits.dev]\nmin_coverage = 0.5", []),
    ]:
        assert changed_by(rich, lambda old=old, new=new: rich.replace(LANE, old, new)) == expected, new


def test_imported_packages_and_their_requirements_are_covered(rich):
    assert changed_by(rich, lambda: install(rich, "unused", "2")) == []
    assert changed_by(rich, lambda: install(rich, "beneath", "2")) == ["package versions"]
    assert changed_by(rich, lambda: install(rich, "used", "2")) == ["package versions"]


def test_recorded_outputs_are_covered(rich):
    rich.write("lanes/demo/out.jsonl", "1\n")
    rich.replace(LANE, 'python = "app:decide"', 'recorded = "out.jsonl"')
    assert changed_by(rich, lambda: rich.write("lanes/demo/out.jsonl", "2\n")) == ["data"]


def test_a_module_imported_by_a_computed_name_is_covered(vault):
    vault.lane(
        "import importlib\ndef decide(x):\n    return importlib.import_module('pl' + 'ugin').TWO * x\n"
    )
    vault.write("plugin.py", "TWO = 2\n")
    assert vault.sealed().look().code == 0
    vault.write("plugin.py", "TWO = 3\n")
    assert vault.state().state == "stale"


@pytest.mark.parametrize("is_undone", [False, True])
@pytest.mark.parametrize("name", ["app.py", "factor.txt"])
def test_what_changes_during_the_run_gets_no_receipt(vault, is_undone, name):

    def meanwhile(context, splits):
        if not context.sealed:
            return evaluate(context, splits)
        code = vault.read(name)
        vault.write(name, f"{code}\n")
        evaluation = evaluate(context, splits)
        if is_undone:
            vault.write(name, code)
        return evaluation

    vault.lane("def decide(x):\n    return x * int(open('factor.txt').read())\n").write("factor.txt", "2")
    vault.sealed().monkeypatch.setattr("sealane.holdout.trial.evaluate", meanwhile)
    outcome = vault.look()
    assert outcome.code == 1 and "changed during the run" in outcome.out and vault.state().receipt is None
