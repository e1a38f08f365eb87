import re

import pyrage
import pytest

from sealane.base.errors import InputError
from sealane.base.signing import SigningKey
from sealane.holdout.keys import Key, parse_keys
from support.project import CHECKOUT

OTHER_KINDS = {"AGE-PLUGIN-YUBIKEY-1QQQQ": "a plugin's", "AGE-SECRET-KEY-PQ-1QQQQ": "a post-quantum"}


@pytest.mark.parametrize(("line", "kind"), OTHER_KINDS.items())
def test_another_kind_of_identity_is_named_or_passed_over(tmp_path, line, kind):
    with pytest.raises(InputError, match=f"key:2: this is {kind} age identity") as raised:
        parse_keys(f"# mine\n{line}\n".encode(), "key")
    assert "QQQQ" not in str(raised.value)
    key = Key.generate()
    (tmp_path / "key").write_text(f"{line}\n{key.identity}\n")
    assert [each.signer for each in parse_keys((tmp_path / "key").read_bytes(), "key")] == [key.signer]
    assert SigningKey.load(tmp_path / "key").public_key == key.signer


def test_another_kind_of_recipient_is_named(vault):
    assert (
        "post-quantum age recipient" in vault.sealed().sealane("holdout", "rekey", "--add", "age1pq1qqqq").err
    )


def test_a_busy_machine_does_not_make_a_passphrase_wrong(monkeypatch):
    protected = (CHECKOUT / "holdout/demonstration-key.age").read_bytes()
    costly = re.sub(rb" \d+\n", b" 40\n", pyrage.passphrase.encrypt(b"", "any"), count=1)
    monkeypatch.setenv("SEALANE_KEY_PASSPHRASE", "demonstration only")
    monkeypatch.setattr("sealane.base.keys._BUSY_PAUSE", 0)
    with pytest.raises(InputError, match="very busy") as raised:
        parse_keys(costly, "key")
    assert "wrong" not in str(raised.value)

    decrypt, refused = pyrage.passphrase.decrypt, [costly] * 3
    monkeypatch.setattr(
        pyrage.passphrase, "decrypt", lambda data, words: decrypt(refused.pop() if refused else data, words)
    )
    assert parse_keys(protected, "key")[0].is_demonstration and not refused
