import os
import shutil

import pytest

from sealane.base.stats import upper_bound
from support.holdout import SEALED
from support.project import DECIDER


def spend(vault, looks):
    for _ in range(looks):
        vault.refactor()
        assert vault.look().code == 0


def test_each_fingerprint_costs_one_look_and_a_spent_budget_refuses(vault):
    spend(vault.sealed("--looks", "2"), 2)
    before, paid_for = vault.holdout_files(), vault.read("app.py")
    assert vault.look("--repeat", "2").code == 0 and vault.holdout_files() == before
    vault.refactor()
    outcome = vault.look()
    assert outcome.code == 1 and "spent" in outcome.err and vault.holdout_files() == before
    vault.write("app.py", paid_for)
    assert vault.look().code == 0


def test_status_shows_what_is_left_and_the_corrected_bound_without_the_key(vault):
    spend(vault.sealed(), 2)
    vault.monkeypatch.delenv("SEALANE_KEY_FILE")
    (split,) = vault.ok("holdout", "status", "--json").json["splits"]
    assert split["looks"] == {"budget": 10, "taken": 2, "left": 8}
    assert split["wrong_rate_bound"] == pytest.approx(1 - 0.005 ** (1 / 5))
    assert split["wrong_rate_bound"] > upper_bound(0, 5)
    assert "8 of 10 looks left" in vault.ok("holdout", "status").out


def test_lane_toml_can_lower_a_budget_and_never_raise_one(vault):
    vault.sealed("--looks", "3").replace("lanes/demo/lane.toml", "looks = 3", "looks = 1")
    spend(vault, 1)
    vault.replace("lanes/demo/lane.toml", "looks = 1", "looks = 99")
    vault.refactor()
    assert "spent" in vault.look().err and "cannot rise" in vault.ok("holdout", "status").out


@pytest.mark.parametrize(("name", "cases"), [("held", SEALED[1:]), ("other", SEALED[::-1])])
def test_sealing_again_does_not_reset_the_budget(vault, name, cases):
    plain = vault.read("lanes/demo/lane.toml")
    spend(vault.sealed("--looks", "1"), 1)
    vault.write("lanes/demo/lane.toml", plain)
    if name == "held":
        shutil.rmtree(vault.root / "holdout/demo")
    assert "still count" in vault.seal(split=name, cases=cases).err
    assert "spent" in vault.sealane("run", "--sealed").err


def test_fresh_cases_under_a_new_name_have_their_own_budget(vault):
    spend(vault.sealed("--looks", "1"), 1)
    vault.seal(split="fresh", cases=[{"id": "n", "input": 900}])
    vault.refactor()
    vault.ok("run", "--sealed", "--split", "fresh")


def test_the_look_is_charged_before_decrypting(vault):
    def killed(*_):
        raise KeyboardInterrupt

    vault.sealed()
    with vault.monkeypatch.context() as patch:
        patch.setattr("pyrage.decrypt", killed)
        assert vault.look().code == 130
    assert (vault.state().state, vault.state().looks_taken) == ("missing", 1)
    assert vault.look().code == 0 and vault.state().looks_taken == 1


def test_an_unsound_lane_spends_no_look(vault):
    vault.sealed().split([{"id": "a", "input": 1, "gold": 3}])
    assert vault.sealane("run", "--sealed").code == 3 and vault.state().looks_taken == 0


def test_a_repeat_that_differs_is_charged_and_a_pass_does_not_clear_a_failure(vault):
    vault.lane("import os\ndef decide(x):\n    return x * 2 + (x < int(os.environ['BELOW']))\n")
    vault.sealed("--looks", "2")
    for below in ("102", "0", "101"):
        vault.monkeypatch.setenv("BELOW", below)
        assert vault.look().code == 1
    assert (vault.state().state, vault.state().totals.wrong) == ("failed", 2)
    assert "spent" in vault.look().err


def test_runs_at_once_keep_the_ledger_whole_and_within_budget(vault):
    vault.sealed()
    key = {"SEALANE_KEY_FILE": os.environ["SEALANE_KEY_FILE"]}
    runs = [vault.start("run", "--sealed", env=key) for _ in range(3)]
    printed = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0, 0], printed
    assert (vault.state().state, vault.state().looks_taken) == ("attested", 1)


@pytest.mark.parametrize("damage", ["cut", "emptied", "deleted", "headless", "reordered", "edited", "padded"])
def test_a_damaged_ledger_fails_until_it_is_mended(vault, damage):
    spend(vault.sealed(), 2)
    path = vault.store().ledger_path
    lines = path.read_bytes().splitlines(keepends=True)
    damaged = {
        "cut": lines[:2],
        "emptied": [],
        "headless": lines[2:],
        "reordered": lines[2:] + lines[:2],
        "edited": [lines[0].replace(b'"budget":10', b'"budget":99'), *lines[1:]],
        "padded": [*lines, lines[-1]],
    }
    path.unlink()
    if damage in damaged:
        path.write_bytes(b"".join(damaged[damage]))
    assert vault.state().state == "invalid" and vault.look().code == 1
    assert vault.sealane("holdout", "rekey").code == 1 and vault.sealane("holdout", "status").code == 1
    vault.ok("holdout", "mend")
    assert (vault.state().state, vault.state().looks_taken) == ("attested", 2)


def test_mend_cannot_invent_what_is_lost(vault):
    spend(vault.sealed(), 1)
    vault.store().ledger_path.write_bytes(b"")
    shutil.rmtree(vault.root / ".sealane")
    assert vault.sealane("holdout", "mend").code == 1 and vault.state().state == "invalid"


def test_a_look_that_was_never_committed_is_remembered(vault):
    before = vault.sealed().holdout_files()
    spend(vault, 1)
    vault.restore(before)
    assert "rolled back" in vault.look().err
    vault.ok("holdout", "mend")
    assert vault.state().looks_taken == 1


def test_git_history_shows_a_rollback_to_someone_with_no_key(vault):
    spend(vault.sealed(), 1)
    before, code = vault.holdout_files(), vault.read("app.py")
    spend(vault, 1)
    vault.commit()
    vault.restore(before)
    vault.write("app.py", code)
    vault.commit()
    shutil.rmtree(vault.root / ".sealane")
    assert "rolled back" in vault.state().reason


def test_two_branches_merge_with_every_look_kept(vault):
    vault.sealed().commit()
    vault.git("branch", "side")
    spend(vault, 1)
    vault.commit()
    vault.git("switch", "-q", "side")
    shutil.rmtree(vault.root / ".sealane")
    vault.write("app.py", DECIDER + "# on the side\n")
    vault.look()
    vault.commit()
    vault.git("merge", "-q", "-s", "ours", "main")
    assert vault.state().state == "invalid"
    vault.ok("holdout", "mend")
    assert (vault.state().state, vault.state().looks_taken) == ("attested", 2)
