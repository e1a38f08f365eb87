import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import msgspec
import pyrage
import pytest

from sealane.base.errors import UnsoundError
from sealane.holdout.keys import Key
from sealane.holdout.seal import seal_cases
from sealane.holdout.store import encrypt, make_payload
from sealane.model.cases import make_case
from support.holdout import SEALED

needs_age = pytest.mark.skipif(not shutil.which("age"), reason="the age tool is not installed")


def test_keygen_writes_a_private_file_and_lists_its_public_halves(vault):
    key = vault.keygen()
    assert (vault.outside / "first").stat().st_mode & 0o777 == 0o600
    assert key.recipient in vault.read("holdout/recipients.txt")
    assert key.signer in vault.read("holdout/signers.txt")
    again = vault.sealane("holdout", "keygen", "--out", vault.outside / "first")
    assert again.code == 2 and vault.use("first").recipient == key.recipient


def test_keygen_refuses_a_place_that_git_would_track(vault):
    vault.write(".gitignore", "private/\n")
    vault.commit()
    (vault.outside / "link").symlink_to(vault.root)
    for place in ("my.key", "new/folder/my.key", vault.outside / "link/my.key"):
        outcome = vault.sealane("holdout", "keygen", "--out", place)
        assert outcome.code == 2 and "git would track" in outcome.err
        assert not Path(place).exists()
    vault.ok("holdout", "keygen", "--out", "private/my.key")


@needs_age
def test_age_opens_the_file_and_its_digest_is_the_commitment(vault):
    vault.sealed()
    command = ["age", "-d", "-i", vault.outside / "first", "holdout/demo/held.age"]
    plaintext = subprocess.run(command, capture_output=True, check=True).stdout
    assert [json.loads(line) for line in plaintext.splitlines()[1:]] == SEALED
    assert hashlib.sha256(plaintext).hexdigest() == vault.loaded().spec.splits["held"].sealed


@needs_age
def test_a_key_from_age_keygen_seals_and_signs(vault):
    subprocess.run(["age-keygen", "-o", vault.outside / "own"], capture_output=True, check=True)
    vault.use("own")
    assert vault.seal().code == 0 and vault.look().code == 0
    assert vault.state().state == "attested"


def test_a_key_may_come_as_text_with_windows_line_ends(vault):
    vault.sealed()
    vault.monkeypatch.setenv("SEALANE_KEY_FILE", "")
    vault.monkeypatch.setenv("SEALANE_KEY", (vault.outside / "first").read_text().replace("\n", "\r\n"))
    assert vault.look().code == 0


def test_a_protected_key_needs_its_passphrase(vault):
    place = vault.outside / "locked"
    assert vault.sealane("holdout", "keygen", "--out", place, "--passphrase").code == 2 and not place.exists()
    vault.monkeypatch.setenv("SEALANE_KEY_PASSPHRASE", "open sesame")
    vault.ok("holdout", "keygen", "--out", place, "--passphrase")
    assert b"AGE-SECRET-KEY" not in place.read_bytes()
    vault.monkeypatch.setenv("SEALANE_KEY", place.read_text())
    assert vault.seal().code == 0
    vault.monkeypatch.setenv("SEALANE_KEY_PASSPHRASE", "open barley")
    assert "passphrase is wrong" in vault.look().err
    vault.monkeypatch.delenv("SEALANE_KEY_PASSPHRASE")
    assert "SEALANE_KEY_PASSPHRASE" in vault.look().err


@pytest.mark.parametrize("variable", ["SEALANE_KEY", "SEALANE_KEY_FILE", "SEALANE_SIGNERS"])
def test_a_damaged_or_misplaced_secret_is_never_quoted(vault, variable):
    secret = str(vault.sealed().key.identity)[:-1]
    vault.monkeypatch.delenv("SEALANE_KEY_FILE")
    vault.monkeypatch.setenv(variable, secret)
    outcome = vault.look()
    assert outcome.code == 2 and variable in outcome.err and secret[20:] not in outcome.text


@pytest.mark.parametrize(
    ("cases", "code", "message"),
    [
        ([{"id": "a", "input": 7, "gold": 15}], 3, "cases.jsonl:1"),
        ([{"id": "a", "input": 7}, {"id": "a", "input": 8}], 3, "duplicate id"),
        ([{"id": "a"}], 2, "cases.jsonl:1"),
        ([], 3, "empty"),
    ],
)
def test_bad_cases_are_refused_and_nothing_is_written(vault, cases, code, message):
    vault.keygen()
    before = vault.read("lanes/demo/lane.toml")
    outcome = vault.seal(cases=cases)
    assert outcome.code == code and message in outcome.err
    assert vault.read("lanes/demo/lane.toml") == before and not (vault.root / "holdout/demo").exists()


def test_cases_from_memory_are_never_quoted(vault):
    vault.keygen()
    with pytest.raises(UnsoundError) as raised:
        seal_cases(vault.loaded(), "held", [make_case({"id": "CANARY", "input": 7, "gold": 15})])
    assert "CANARY" not in str(raised.value)


def test_a_taken_name_is_refused(vault):
    vault.sealed()
    assert "already sealed" in vault.seal().err
    assert "open split" in vault.seal(split="dev").err


def test_the_source_is_kept_and_a_warning_says_that_git_has_it(vault):
    vault.keygen()
    vault.write("copy.jsonl", vault.source().read_bytes())
    vault.commit()
    tracked = vault.ok("holdout", "seal", "copy.jsonl", "--lane", "demo", "--split", "one")
    assert "tracked by git" in tracked.err and (vault.root / "copy.jsonl").exists()
    vault.git("rm", "-q", "copy.jsonl")
    vault.commit()
    assert "in git history" in vault.seal(split="two").err


def test_the_salt_makes_each_commitment_new(vault):
    vault.sealed().seal(split="again")
    splits = vault.loaded().spec.splits
    assert splits["held"].sealed != splits["again"].sealed


def test_a_split_keeps_its_config_and_floor(vault):
    vault.lane("def decide(x, on=False):\n    return 2 * x if x < 100 or (on and x > 100) else None\n")
    vault.sealed("--set", "on=true", "--min-coverage", "0.8")
    assert vault.look().code == 0
    vault.replace("lanes/demo/lane.toml", "0.8", "0.9")
    assert "below its floor" in vault.look().out


def test_an_open_run_lists_it_as_not_run_and_a_sealed_one_needs_the_key(vault):
    vault.sealed().monkeypatch.delenv("SEALANE_KEY_FILE")
    assert "held: not run (sealed)" in vault.ok("run").out
    outcome = vault.sealane("run", "--sealed")
    assert outcome.code == 2 and "SEALANE_KEY_FILE" in outcome.err


def test_a_wrong_key_is_refused_at_no_cost(vault):
    vault.sealed().keygen("second")
    outcome = vault.look()
    assert outcome.code == 2 and "wrong key" in outcome.err and vault.state().looks_taken == 0


@pytest.mark.parametrize("damage", ["cut", "flipped", "swapped", "plain", "deleted"])
def test_a_damaged_file_fails_closed(vault, damage):
    path = vault.sealed().store().cipher_path
    data, easy = path.read_bytes(), make_payload(b'{"id":"a","input":1}\n')
    vault.split(SEALED, "held")  # There is no falling back to this.
    path.unlink()
    damaged = {
        "cut": data[:-9],
        "flipped": data[:-1] + bytes([data[-1] ^ 1]),
        "swapped": encrypt(easy, [vault.key.recipient]),
        "plain": easy,
    }
    if damage in damaged:
        path.write_bytes(damaged[damage])
    assert vault.look().code == 1 and vault.state().state == "invalid"


def test_a_signed_file_must_still_match_its_commitment(vault):

    store = vault.sealed().store()
    seal, other = (
        store.seal(),
        encrypt(make_payload(b'{"id":"a","input":1}\n'), [vault.key.recipient]),
    )
    store.cipher_path.write_bytes(other)
    swapped = msgspec.structs.replace(seal, ciphertexts=[hashlib.sha256(other).hexdigest()])
    store.save(swapped, store.ledger(seal, local=True), vault.key)
    assert "commitment" in vault.look().err


def test_rekey_adds_and_removes_holders_and_keeps_pin_and_looks(vault):
    first = vault.sealed().key
    vault.ok("pin", "--reason", "sealed")
    vault.look()
    second = vault.keygen("second")
    vault.use("first")
    vault.ok("holdout", "rekey")
    vault.ok("verify", "--release")
    vault.use("second")
    assert "git history" in vault.ok("holdout", "rekey", "--remove", first.recipient).err
    assert first.signer not in vault.read("holdout/signers.txt")
    with pytest.raises(pyrage.DecryptError):
        pyrage.decrypt(vault.store().cipher_path.read_bytes(), [first.identity])
    assert vault.state().state == "stale"
    assert vault.look().code == 0
    state = vault.state()
    assert (state.state, state.looks_taken, state.receipt.signer) == ("attested", 1, second.signer)


def test_rekey_never_leaves_a_split_with_no_recipient(vault):
    before = vault.sealed().holdout_files()
    for key in (vault.key.recipient, Key.generate().recipient, "nonsense"):
        assert vault.sealane("holdout", "rekey", "--remove", key).code == 2
    assert vault.holdout_files() == before


def test_a_recipient_who_is_no_signer_cannot_take_a_look(vault):
    other = Key.generate()
    other.save(vault.outside / "other", None)
    vault.sealed().ok("holdout", "rekey", "--add", other.recipient)
    vault.use("other")
    outcome = vault.look()
    assert outcome.code == 2 and other.signer in outcome.err


def interrupt_at(vault, step, action):
    """Whether the command got as far as putting its nth file in place."""
    real, calls = Path.replace, []

    def replace(path, target):
        calls.append(target)
        if len(calls) == step:
            raise KeyboardInterrupt
        return real(path, target)

    with vault.monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        return action().code == 130


def test_a_seal_that_is_interrupted_at_any_step_loses_nothing(vault):
    vault.keygen()
    step = 1
    while interrupt_at(vault, step, vault.seal):
        assert vault.loaded().sealed_splits == [] and (vault.outside / "cases.jsonl").exists()
        step += 1
    assert step > 4 and vault.look().code == 0


def test_a_rekey_that_is_interrupted_at_any_step_leaves_a_split_that_opens(vault):
    first = vault.sealed().key
    second = vault.keygen("second")
    vault.use("first")
    vault.ok("holdout", "rekey")
    vault.use("second")
    before, step = vault.holdout_files(), 1
    while interrupt_at(vault, step, lambda: vault.sealane("holdout", "rekey", "--remove", first.recipient)):
        assert b"s100" in vault.store().decrypt(vault.store().seal(), second)
        vault.restore(before)
        step += 1
    assert step > 6 and vault.store().seal().recipients == [second.recipient]


def test_retire_opens_the_split_and_shows_a_check_that_anyone_can_run(vault):
    commitment = vault.sealed("--looks", "1").loaded().spec.splits["held"].sealed
    vault.look()
    outcome = vault.ok("holdout", "retire", "--lane", "demo", "--split", "held")
    first = next(line for line in outcome.out.splitlines() if "sha256sum" in line).split("'")[1]
    opened = vault.read("lanes/demo/splits/held.jsonl")
    assert hashlib.sha256(f"{first}\n{opened}".encode()).hexdigest() == commitment
    assert vault.ok("run", "--json").lane["counts"]["n"] == 9
    vault.ok("pin", "--reason", "retired")
    assert vault.ok("verify", "--json").lane["warnings"] == []


def test_a_retired_split_cannot_be_declared_sealed_again(vault):
    declared = vault.sealed().read("lanes/demo/lane.toml")
    vault.look()
    before = vault.holdout_files()
    vault.ok("holdout", "retire", "--lane", "demo", "--split", "held")
    vault.commit()
    vault.write("lanes/demo/lane.toml", declared)
    assert vault.look().code == 1 and vault.state().state == "invalid"
    vault.restore(before)
    assert "was retired" in vault.state().reason


def test_retire_overwrites_nothing(vault):
    vault.sealed().write("lanes/demo/splits/held.jsonl", "mine\n")
    assert vault.sealane("holdout", "retire", "--lane", "demo", "--split", "held").code == 2
    assert vault.read("lanes/demo/splits/held.jsonl") == "mine\n" and vault.look().code == 0
