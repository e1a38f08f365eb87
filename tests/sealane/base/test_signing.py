import pytest

from sealane.base.errors import InputError
from sealane.base.signing import Signed, SigningKey, read_trust

KEY, OTHER = SigningKey(bytes(range(32))), SigningKey(bytes(range(1, 33)))
VALUE = {"b": [1, "é"], "a": None}


def check(**changes):
    given = {
        "purpose": "test",
        "value": VALUE,
        "key": KEY.public_key,
        "signature": KEY.sign("test", VALUE),
        "trusted": [KEY.public_key],
    }
    given |= changes

    class Document(Signed):
        purpose = given["purpose"]

        def signed_parts(self):
            return given["value"], given["key"], given["signature"]

    return Document().signature_problem(given["trusted"])


def test_a_signature_holds_whatever_the_order_of_keys():
    assert KEY.sign("test", {"a": None, "b": [1, "é"]}) == KEY.sign("test", VALUE)
    assert check() is None


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"purpose": "other"}, "altered or forged"),
        ({"value": VALUE | {"a": 0}}, "altered or forged"),
        ({"signature": OTHER.sign("test", VALUE)}, "altered or forged"),
        ({"key": OTHER.public_key, "signature": OTHER.sign("test", VALUE)}, "not trusted"),
        ({"trusted": []}, "not trusted"),
        ({"signature": ""}, "not signed"),
        ({"signature": "zz"}, "malformed"),
        ({"key": "ed25519:", "trusted": ["ed25519:"]}, "malformed"),
    ],
)
def test_a_bad_signature_is_refused_with_its_cause(changes, why):
    assert why in check(**changes)


def test_a_key_file_is_private_and_never_replaced(tmp_path):
    path = tmp_path / "signer.key"
    KEY.save(path)
    with pytest.raises(InputError, match="exists"):
        OTHER.save(path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert SigningKey.load(path).public_key == KEY.public_key
    assert list(tmp_path.iterdir()) == [path]


def test_a_key_file_of_format_1_opens(tmp_path):
    # Written out here, so that no file in the repository looks like a leaked key.
    (tmp_path / "key").write_text(f"# comment\r\nSEALANE-SIGNING-KEY-1:{bytes(range(32)).hex()}\r\n")
    assert SigningKey.load(tmp_path / "key").public_key == KEY.public_key


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "not a private signing key"),
        (KEY.public_key, "not a private signing key"),
        ("SEALANE-SIGNING-KEY-1:abc", "not a private signing key"),
        ("SEALANE-SIGNING-KEY-2:abc", "Upgrade"),
    ],
)
def test_a_bad_key_file_is_refused(tmp_path, text, why):
    (tmp_path / "key").write_text(text)
    with pytest.raises(InputError, match=why):
        SigningKey.load(tmp_path / "key")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_trust_file_may_have_comments_and_come_from_windows(tmp_path, encoding):
    revoked = SigningKey.generate().public_key
    text = f"# keys\r\n\r\n  {KEY.public_key}  # CI\r\n#{revoked}\r\n{OTHER.public_key.upper()}"
    (tmp_path / "trust").write_bytes(text.encode(encoding))
    assert read_trust(tmp_path / "trust") == {KEY.public_key, OTHER.public_key}


def test_a_bad_line_of_a_trust_file_is_named(tmp_path):
    (tmp_path / "trust").write_text(f"{KEY.public_key}\n{OTHER.public_key[:-1]}\n")
    with pytest.raises(InputError, match="trust:2: this is not a public key"):
        read_trust(tmp_path / "trust")


def test_a_private_key_given_as_a_trust_file_is_not_echoed(tmp_path):
    KEY.save(tmp_path / "key")
    with pytest.raises(InputError, match="private key") as refusal:
        read_trust(tmp_path / "key")
    assert bytes(range(32)).hex() not in str(refusal.value)
