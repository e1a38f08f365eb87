"""Slips that would waste a look or expose a key are met with a message that says what to do."""

import json

import pytest

from sealane.holdout.keys import Key
from support.holdout import SEALED


def test_a_setting_that_the_decider_does_not_take_is_refused_before_it_can_waste_a_look(vault):
    vault.write("app.py", "def decide(x, mode=None):\n    return x * 2\n")
    vault.keygen()
    outcome = vault.seal("--set", "mod=fast")
    assert outcome.code == 2 and "mode" in outcome.err and not vault.loaded().sealed_splits
    assert vault.seal("--set", "mode=fast").code == 0
    assert vault.loaded().config("held") == {"mode": "fast"}


def test_cases_can_be_piped_in(vault):
    vault.keygen()
    lines = "".join(json.dumps(case) + "\n" for case in SEALED)
    key = {"SEALANE_KEY_FILE": str(vault.outside / "first")}
    outcome = vault.sealane("holdout", "seal", "-", "--lane", "demo", "--split", "held", stdin=lines, env=key)
    assert outcome.code == 0 and "Sealed 5 cases" in outcome.out and "left as it is" not in outcome.out


@pytest.mark.parametrize(("name", "text"), [("a.csv", "input,gold\n1,2\n"), ("a.json", json.dumps(SEALED))])
def test_a_table_is_sent_to_the_command_that_converts_it(vault, name, text):
    vault.write(name, text)
    outcome = vault.sealane("holdout", "seal", name, "--lane", "demo", "--split", "held")
    assert outcome.code == 2 and f"split import {name} --lane demo --split held --seal" in outcome.err


def test_a_lane_with_no_open_split_is_told_that_it_cannot_be_pinned(vault):
    text = vault.read("lanes/demo/lane.toml")
    vault.write("lanes/demo/lane.toml", text[: text.index("[splits.dev]")])
    vault.keygen()
    assert "needs an open split" in vault.seal().err


def test_a_key_that_git_holds_is_warned_of(vault):
    vault.keygen()
    vault.commit()
    assert "key file" not in vault.seal().err
    vault.write("my.key", (vault.outside / "first").read_bytes())
    vault.commit()
    vault.monkeypatch.setenv("SEALANE_KEY_FILE", "my.key")
    for outcome in (
        vault.seal(split="more"),
        vault.sealane("holdout", "scan"),
        vault.sealane("holdout", "keygen", "--existing"),
    ):
        assert "the key file my.key is tracked by git" in outcome.err


def test_a_passphrase_that_went_unused_is_warned_of(vault):
    vault.monkeypatch.setenv("SEALANE_KEY_PASSPHRASE", "words")
    assert "only --passphrase" in vault.ok("holdout", "keygen", "--out", vault.outside / "key").err


def test_a_path_in_the_variable_for_text_is_recognised(vault):
    vault.sealed().monkeypatch.delenv("SEALANE_KEY_FILE")
    vault.monkeypatch.setenv("SEALANE_KEY", str(vault.outside / "first"))
    outcome = vault.look()
    assert outcome.code == 2 and "Put the path in SEALANE_KEY_FILE" in outcome.err


def test_rekey_says_when_a_holder_is_only_half_added_or_half_removed(vault):
    other = Key.generate()
    assert "cannot take a look" in vault.sealed().ok("holdout", "rekey", "--add", other.recipient).err
    assert not vault.ok("holdout", "rekey", "--add", other.signer).err
    assert "still trusted" in vault.ok("holdout", "rekey", "--remove", other.recipient).err


def test_a_signer_that_the_outside_list_lacks_is_not_blamed_on_the_checkout(vault):
    vault.sealed().monkeypatch.setenv("SEALANE_SIGNERS", Key.generate().signer)
    outcome = vault.sealane("holdout", "status")
    assert outcome.code == 1 and "SEALANE_SIGNERS" in outcome.out and "--remove" not in outcome.out
