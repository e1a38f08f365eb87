import pytest

from support.holdout import SEALED

REPEAT = {"id": "again", "input": 100, "gold": 200}
OPEN = {"id": "known", "input": 2, "gold": 4}


@pytest.mark.parametrize(
    ("extra", "message"), [(REPEAT, "cases.jsonl:6: it repeats"), (OPEN, "cases.jsonl:6: the open split dev")]
)
def test_a_duplicate_is_refused_unless_it_is_to_be_dropped(vault, extra, message):
    vault.keygen()
    outcome = vault.seal(cases=[*SEALED, extra])
    assert outcome.code == 2 and message in outcome.err and "--drop-duplicates" in outcome.err
    assert not (vault.root / "holdout/demo").exists()
    outcome = vault.seal("--drop-duplicates", cases=[*SEALED, extra])
    assert "Sealed 5 cases" in outcome.out and "Dropped 1 case" in outcome.err
    assert vault.look().code == 0 and vault.state().totals.n == 5


@pytest.mark.parametrize(
    ("cases", "message"), [([*SEALED, REPEAT | {"gold": 7}], "another gold"), ([OPEN], "every one")]
)
def test_dropping_never_picks_between_golds_or_leaves_nothing(vault, cases, message):
    vault.keygen()
    outcome = vault.seal("--drop-duplicates", cases=cases)
    assert outcome.code == 2 and message in outcome.err


def test_an_open_split_that_cannot_be_read_stops_the_sealing(vault):
    vault.keygen()
    vault.write("lanes/demo/splits/dev.jsonl", "{broken\n")
    assert "dev.jsonl:1" in vault.seal().err and not (vault.root / "holdout/demo").exists()
