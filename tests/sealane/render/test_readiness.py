"""A page says whether a lane verifies and whether it can be released, as the commands would."""

import pytest

from sealane.render import readiness
from support.holdout import WRONG_WHEN_SEALED
from support.pages import Html, junit, pin, rendered, run, status_of_lane


def unpinned(vault):
    run(vault)


def no_holdout(vault):
    pin(vault)


def never_looked(vault):
    pin(vault.sealed())


def attested(vault):
    never_looked(vault)
    vault.look()


def edited_after_a_pass(vault):
    attested(vault)
    vault.refactor()
    run(vault)


def edited_after_a_failure(vault):
    attested(vault.lane(WRONG_WHEN_SEALED))
    for receipt in vault.store().receipts_folder.iterdir():
        receipt.unlink()
    vault.write("app.py", WRONG_WHEN_SEALED + "# harmless\n")
    run(vault)


def baseline(vault):
    vault.lane("def decide(x):\n    return x * 2 + (x == 1)\n").sealed()
    vault.ok("pin", "demo", "--baseline", "--reason", "known")
    vault.look()


@pytest.mark.parametrize(
    ("arrange", "tone", "words"),
    [
        (unpinned, "warn", "not pinned"),
        (no_holdout, "pinned", "no sealed split"),
        (never_looked, "warn", "held: missing"),
        (attested, "good", "Can be released"),
        (edited_after_a_pass, "warn", "held: stale"),
        (edited_after_a_failure, "bad", "held failed its last run"),
        (baseline, "warn", "--allow-baseline"),
    ],
)
def test_both_answers_are_those_of_the_commands(vault, arrange, tone, words):
    arrange(vault)
    status = status_of_lane(vault)
    for page in map(Html, rendered(vault, "html").values()):
        assert words in page.text
        assert ("section", {"id": "verdict", "class": f"verdict {tone}"}) in page.tags
    assert words in rendered(vault, "md")["demo.md"].decode()
    assert junit(vault).find(".//property[@name='release']").get("value") == readiness.releases(status).text
    verifies, releases = (vault.sealane("verify", *flags).code == 0 for flags in ((), ("--release",)))
    assert (readiness.verifies(status).is_yes, readiness.releases(status).is_yes) == (verifies, releases)
    banner = f"{'1 verifies' if verifies else '0 verify'}, {int(releases)} can be released"
    assert banner in Html(rendered(vault, "html")["index.html"]).text


def test_a_lane_with_no_holdout_goes_only_with_the_whole_workspace(vault):
    pin(vault.lane(name="bare"), name="bare")
    attested(vault)
    assert vault.sealane("verify", "bare", "--release").code == 1
    vault.ok("verify", "--release")
    assert (
        "The whole workspace can be released, with 1 lane" in Html(rendered(vault, "html")["index.html"]).text
    )
