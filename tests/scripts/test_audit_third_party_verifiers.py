from scripts.audit_third_party_verifiers import Verifier, table_row


def lenient(response, reference):
    return reference in (response or "")


def test_a_false_accept_is_confirmed_by_a_direct_call():
    row, confirmed = table_row(Verifier("lenient", "pytest", lenient, "{answer}"), timeout=5)
    assert confirmed and "`-42` for `42` scores 1" in row


def test_a_finding_that_the_direct_call_denies_is_left_out():
    row, confirmed = table_row(
        Verifier("strict", "pytest", str.__eq__, "{answer}", audited="contains"), timeout=5
    )
    assert not confirmed and "| 0 of " in row and "scores" not in row
