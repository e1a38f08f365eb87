"""A sealed split's baseline: a signed count of failures that only shrinks."""

import subprocess


def fail_on(vault, *inputs):
    vault.write("app.py", f"def decide(x):\n    return x * 2 + (x in {list(inputs)})\n")


def commit(vault):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "base"]):
        subprocess.run(["git", *identity, *words], cwd=vault.root, check=True)


def test_a_lane_with_a_sealed_baseline_is_not_served(vault):
    fail_on(vault.sealed(), 101)
    vault.ok("pin", "--reason", "before the look")
    ask = ("ask", "demo", "2", "--json-input", "--envelope")
    vault.ok(*ask)
    vault.look("--baseline")
    assert "no_envelope" in vault.sealane(*ask).text
    vault.ok("pin", "--reason", "after it")
    assert not (vault.root / "reports/demo.envelope.json").exists()
    fail_on(vault)
    vault.look()
    vault.ok("pin", "--reason", "mended")
    vault.ok(*ask)


def test_the_count_is_set_at_a_look_and_then_only_shrinks(vault):
    vault.sealed()
    fail_on(vault, 101, 102)
    assert vault.look().code == 1
    accepted = vault.look("--baseline")
    assert (accepted.code, vault.state().state, vault.state().known) == (0, "baseline", 2)
    assert "PASSED" not in accepted.text
    fail_on(vault, 101)
    assert (vault.look().code, vault.state().known) == (0, 1)
    fail_on(vault, 101, 103)
    assert (vault.look().code, vault.state().state) == (1, "failed")


def test_code_from_before_it_shrank_is_not_within_it(vault):
    vault.sealed()
    fail_on(vault, 101, 102)
    vault.look("--baseline")
    fail_on(vault, 101)
    vault.look()
    fail_on(vault, 101, 102)
    assert vault.state().state not in ("baseline", "attested")


def test_a_release_must_allow_it(vault):
    vault.sealed()
    fail_on(vault, 101)
    vault.ok("pin", "--reason", "first")
    vault.look("--baseline")
    assert vault.sealane("verify").code == 0
    assert vault.sealane("verify", "--release").code == 1
    assert vault.sealane("verify", "--release", "--allow-baseline").code == 0


def test_to_accept_a_failure_afterwards_is_a_weakening(vault):
    vault.sealed()
    vault.ok("pin", "--reason", "first")
    assert vault.look().code == 0
    commit(vault)
    fail_on(vault, 101)
    assert vault.look().code == 1
    assert vault.look("--baseline").code == 0
    vault.ok("pin", "--reason", "again")
    review = vault.sealane("verify", "--base", "main")
    assert review.code == 1
    assert "baseline" in review.text.partition("weaker")[2]
