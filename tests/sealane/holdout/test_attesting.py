import shutil

import msgspec
import pytest

from sealane import verify_lane
from sealane.holdout import demonstration
from sealane.holdout.keys import Key, parse_keys
from sealane.holdout.records import Ledger, signed
from support.holdout import WRONG_WHEN_SEALED
from support.project import CHECKOUT


def pinned(vault):
    vault.sealed().ok("pin", "--reason", "sealed")
    return vault


def verdicts(vault, *flags):
    """With no key: the state, then the exit codes of `verify` and `verify --release`."""
    with vault.monkeypatch.context() as patch:
        patch.delenv("SEALANE_KEY_FILE", raising=False)
        plain = vault.sealane("verify", "--json", *flags)
        return plain.lane["sealed"][0]["state"], plain.code, vault.sealane("verify", "--release", *flags).code


def receipts(vault):
    return sorted(vault.store().receipts_folder.iterdir())


def test_missing_and_stale_warn_and_fail_only_a_release(vault):
    assert verdicts(pinned(vault)) == ("missing", 0, 1)
    vault.ok("run", "--sealed")
    assert verdicts(vault) == ("attested", 0, 0)
    vault.refactor()
    assert verdicts(vault) == ("stale", 0, 1)
    assert "warning: sealed split held: stale: the serving code changed" in vault.sealane("verify").out


def test_a_failure_stands_when_its_receipt_is_deleted_or_swapped(vault):
    pinned(vault).look()
    passing = receipts(vault)[0]
    vault.write("app.py", WRONG_WHEN_SEALED)
    assert vault.sealane("run", "--sealed").code == 1
    assert verdicts(vault) == ("failed", 1, 1) and not verify_lane("demo")
    (failing,) = set(receipts(vault)) - {passing}
    shutil.copy(passing, failing)
    assert vault.state().state == "failed"
    failing.unlink()
    assert vault.state().state == "failed"


@pytest.mark.parametrize(
    ("old", "new"),
    [('"failed"', '"passed"'), ('"wrong": 1', '"wrong": 0'), ('"wrong"', '"note": 1, "wrong"'), ("{", "")],
)
def test_an_edited_receipt_is_invalid(vault, old, new):
    vault.lane(WRONG_WHEN_SEALED).sealed().look()
    vault.replace(receipts(vault)[0], old, new)
    assert vault.state().state == "invalid"


def test_a_receipt_or_a_whole_holdout_is_void_in_another_place(vault):
    vault.lane(name="twin").sealed().look()
    vault.seal(lane="twin", cases=[{"id": "t", "input": 900, "gold": 1800}])
    shutil.copytree(vault.store().receipts_folder, vault.store(lane="twin").receipts_folder)
    assert "does not record it" in vault.state("twin").reason
    shutil.copytree("holdout/demo", "holdout/twin", dirs_exist_ok=True)
    shutil.copy("lanes/demo/lane.toml", "lanes/twin/lane.toml")
    assert "another split" in vault.state("twin").reason


def test_another_commitment_is_invalid(vault):
    vault.sealed().look()
    vault.replace("lanes/demo/lane.toml", vault.store().seal().commitment, "0" * 64)
    assert vault.state().state == "invalid"


def forge_a_pass(vault, forger):
    """Re-chain and re-sign everything, as one could who has no holder's key."""
    store, receipt = vault.store(), vault.state().receipt
    seal = store.seal()
    look, result = store.ledger(seal, local=False).entries
    receipt = msgspec.structs.replace(
        receipt, result=msgspec.structs.replace(receipt.result, status="passed")
    )
    receipt = signed(receipt, forger.signing)
    result = msgspec.structs.replace(result, status="passed", receipt=receipt.digest)
    ledger = Ledger().with_entry(look, forger.signing).with_entry(result, forger.signing)
    store.save(msgspec.structs.replace(seal, signers=[forger.signer]), ledger, forger, receipt)
    shutil.rmtree(vault.root / ".sealane")


def test_signers_from_outside_replace_those_that_a_pull_request_adds(vault):
    pinned(vault.lane(WRONG_WHEN_SEALED)).look()
    forger = Key.generate()
    forge_a_pass(vault, forger)
    assert vault.state().state == "invalid" and vault.sealane("holdout", "rekey").code == 1
    vault.write("holdout/signers.txt", f"{vault.key.signer}\n{forger.signer}\n")
    assert vault.state().state == "attested"  # which is why CI takes its signers from outside
    (vault.outside / "trusted").write_text(f"# the release manager\n{vault.key.signer}\n")
    assert verdicts(vault, "--signers", vault.outside / "trusted") == ("invalid", 1, 1)
    vault.monkeypatch.setenv("SEALANE_SIGNERS", vault.key.signer)
    assert verdicts(vault) == ("invalid", 1, 1) and vault.look().code == 1


def test_outside_signers_need_no_list_in_the_checkout_and_may_not_be_empty(vault):
    pinned(vault).look()
    (vault.root / "holdout/signers.txt").unlink()
    vault.ok("verify", "--release", "--signers", f"{Key.generate().signer},{vault.key.signer}")
    vault.monkeypatch.setenv("SEALANE_SIGNERS", "")
    assert vault.sealane("verify").code == 2


def test_an_entry_that_a_stranger_appends_is_invalid(vault):
    vault.sealed().look()
    store = vault.store()
    ledger = store.ledger(store.seal(), local=False)
    store.ledger_path.write_bytes(ledger.with_entry(ledger.entries[-1], Key.generate().signing).as_bytes())
    assert "not trusted" in vault.state().reason


def test_a_release_needs_a_holdout_and_notices_one_that_was_dropped(vault):
    vault.lane(name="other").ok("pin", "--reason", "first")
    assert "needs a sealed split" in vault.sealane("verify", "--release").out
    assert vault.sealane("run", "--sealed").code == 2
    plain = vault.read("lanes/other/lane.toml")
    pinned(vault).look()
    assert "checked its pin alone" in vault.ok("verify", "--release").out
    assert vault.sealane("verify", "other", "--release").code == 1
    vault.seal(lane="other")
    vault.write("lanes/other/lane.toml", plain)
    assert "never retired" in vault.ok("verify").out and vault.sealane("verify", "--release").code == 1


def test_a_clone_elsewhere_with_windows_line_ends_is_attested(vault):
    pinned(vault).look()
    vault.write(".gitattributes", "reports/** -text\n*.age binary\n")
    vault.commit()
    vault.git("clone", "-q", "-c", "core.autocrlf=true", ".", "../clone")
    assert b"\r\n" in (vault.outside / "clone/holdout/demo/held.ledger.jsonl").read_bytes()
    vault.monkeypatch.chdir(vault.outside / "clone")
    assert verdicts(vault) == ("attested", 0, 0)


def test_the_stored_formats_still_open(vault):
    shutil.copytree(CHECKOUT / "tests/formats/v1/sealed_workspace", vault.root, dirs_exist_ok=True)
    assert (vault.state().state, vault.state().totals.n) == ("attested", 5)

    vault.monkeypatch.setenv("SEALANE_KEY_FILE", "sample-key.age")
    vault.monkeypatch.setenv("SEALANE_KEY_PASSPHRASE", "sample")
    assert "covers less" in vault.sealane("holdout", "status").out
    assert vault.look().code == 0 and vault.state().looks_taken == 1
    assert vault.state().receipt.format == 2 and "covers less" not in vault.sealane("holdout", "status").out
    vault.replace("holdout/demo/held.seal.json", '"format": 1', '"format": 2')
    assert "Upgrade sealane" in vault.state().reason


@pytest.fixture(scope="module")
def demonstration_key():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEALANE_KEY_PASSPHRASE", "demonstration only")
        return parse_keys((CHECKOUT / "holdout/demonstration-key.age").read_bytes(), "the key")[0]


@pytest.fixture
def shown(vault, demonstration_key):
    """A workspace with the demonstration split, and its key in use."""
    demonstration_key.save(vault.outside / "demonstration", None)
    vault.lane(name=demonstration.LANE).use("demonstration")
    assert vault.seal(lane=demonstration.LANE, split=demonstration.SPLIT).code == 0
    return vault


def test_the_demonstration_is_labelled_everywhere(shown, demonstration_key):
    assert (demonstration_key.recipient, demonstration_key.signer) == (
        demonstration.RECIPIENT,
        demonstration.SIGNER,
    )
    shown.ok("pin", "--reason", "first")
    for command in (["run", "--sealed"], ["verify", "--release"], ["holdout", "status"], ["holdout", "scan"]):
        assert demonstration.LABEL in shown.ok(*command).out
    assert shown.state(demonstration.LANE).receipt.demonstration


def test_the_demonstration_key_serves_no_other_split(shown, demonstration_key):
    assert shown.seal().code == 2 and shown.sealane("holdout", "keygen", "--existing").code == 2
    shown.write("holdout/recipients.txt", demonstration.RECIPIENT + "\n")
    shown.write("holdout/signers.txt", demonstration.SIGNER + "\n")
    store = shown.sealed().store()
    seal = store.seal()
    assert (seal.recipients, seal.signers) == ([shown.key.recipient], [shown.key.signer])
    assert shown.sealane("holdout", "rekey", "--add", demonstration.RECIPIENT).code == 2
    for marked in (False, True):
        forged = msgspec.structs.replace(seal, signers=[demonstration.SIGNER], demonstration=marked)
        store.save(forged, Ledger(), demonstration_key)
        assert (
            shown.state().state == shown.state(outside=frozenset([demonstration.SIGNER])).state == "invalid"
        )


def test_what_the_demonstration_wrote_may_be_discarded(shown):
    before = shown.holdout_files()
    shown.ok("run", demonstration.LANE, "--sealed")
    shown.restore(before)
    shown.ok("run", demonstration.LANE, "--sealed")


def test_a_users_own_key_passes_the_demonstration_by(shown):
    shown.sealed().ok("holdout", "rekey")
    assert "demonstration: not run (sealed)" in shown.ok("run", "--sealed").out
    assert shown.sealane("run", demonstration.LANE, "--sealed").code == 2
