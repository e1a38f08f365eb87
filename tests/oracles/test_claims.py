import hashlib
import itertools
import json
import random

import pytest

from oracles import claims
from oracles.claims import derive

FILLERS = [f"p{number}" for number in range(12)]


def record(name, predicate, source="diver", holds=True, subject="skiff"):
    return {"id": name, "subject": subject, "predicate": predicate, "holds": holds, "source": source}


def rule(name, if_all, then_any, status="reviewed"):
    return {"id": name, "if_all": if_all, "then_any": then_any, "review_status": status}


RECORDS = [
    record("leaks", "leaks") | {"text": "Voda v lodi – 3 cm."},
    record("leaks_again", "leaks"),
    record("leaks_retold", "leaks", "gossip"),
    record("leaks_seen", "leaks", "pilot"),
    record("barge_leaks", "leaks", "pilot", subject="barge"),
    record("unpumped", "pumped", holds=False),
    record("painted", "painted"),
    record("painted_seen", "painted", "pilot"),
    record("unpainted", "painted", "gossip", holds=False),
]
CORPUS = {
    "format": 1,
    "version": "harbour",
    "domains": {"boats": ["leaks", "pumped", "painted", "wet", "sinks", "dry"], "fillers": FILLERS},
    "sources": [
        {"id": "gossip", "derived_from": "gazette"},
        {"id": "gazette", "derived_from": "diver"},
        {"id": "diver"},
        {"id": "pilot"},
    ],
    "records": RECORDS,
    "rules": [
        rule("wets", {"leaks": True}, {"wet": True}),
        rule("draft", {"leaks": True}, {"wet": True}, "Reviewed"),
        rule("either", {"leaks": True}, {"pumped": True, "sinks": True}),
        rule("paint_wets", {"painted": True}, {"wet": True}),
        rule("dries", {"pumped": False}, {"dry": True}),
        rule("never_dries", {"pumped": False}, {"dry": False}),
        rule("eleven_atoms", dict.fromkeys(FILLERS[:10], True), {"wet": True}),
        rule("twelve_atoms", dict.fromkeys(FILLERS[:11], True), {"wet": True}),
    ],
}
CLAIM = {"subject": "skiff", "predicate": "leaks"}
STALE = {"id": "leaks", "sha256": "0" * 64}


def cite(entry):
    spelling = json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return {"id": entry["id"], "sha256": hashlib.sha256(spelling.encode()).hexdigest()}


def propose(predicate, evidence="", rules="", records=RECORDS):
    references = {entry["id"]: cite(entry) for entry in records}
    return {
        "claim": CLAIM | {"predicate": predicate},
        "evidence": [references[name] for name in evidence.split()],
        "inference": {"rules": rules.split()},
    }


@pytest.fixture(autouse=True)
def use_corpus(tmp_path, monkeypatch):
    numbers = itertools.count()

    def use(corpus):
        path = tmp_path / f"{next(numbers)}.json"
        path.write_text(json.dumps(corpus, ensure_ascii=False), encoding="utf-8")
        monkeypatch.setattr(claims, "CORPUS_PATH", path)

    use(CORPUS)
    return use


@pytest.mark.parametrize(
    ("predicate", "evidence", "rules", "state"),
    [
        ("Leaks", "leaks", "", "scope_boundary"),
        ("x" * 200, "", "", "scope_boundary"),
        ("pumped", "", "", "contradicted"),
        ("painted", "painted painted_seen", "", "contradicted"),
        ("leaks", "leaks leaks_seen", "", "verified"),
        ("leaks", "leaks leaks_again leaks_retold", "", "evidenced"),
        ("leaks", "leaks barge_leaks", "", "evidenced"),
        ("leaks", "leaks " * 32, "twelve_atoms " * 16, "evidenced"),
        ("leaks", "", "", "undetermined"),
        ("leaks", "", "wets", "undetermined"),
        ("wet", "leaks", "wets draft unheard_of", "inferred"),
        ("wet", "leaks", "draft unheard_of", "undetermined"),
        ("wet", "barge_leaks", "wets", "undetermined"),
        ("wet", "leaks", "either", "undetermined"),
        ("wet", "leaks", "wets eleven_atoms", "inferred"),
        ("sinks", "leaks unpumped", "either", "inferred"),
        ("sinks", "leaks", "either", "undetermined"),
        ("wet", "painted", "paint_wets", "undetermined"),
        ("wet", "leaks painted", "wets", "undetermined"),
        ("dry", "unpumped", "dries", "undetermined"),
        ("dry", "unpumped", "never_dries", "undetermined"),
    ],
)
def test_states(predicate, evidence, rules, state):
    assert derive(propose(predicate, evidence, rules), gate_on=True) == {"answer": state}


@pytest.mark.parametrize("fields", [{}, *({"gate_on": value} for value in (False, 1, "true", None))])
def test_only_true_opens_the_gate(fields):
    assert derive(propose("leaks", "leaks leaks_seen"), **fields) == {"answer": "evidenced"}


@pytest.mark.parametrize("reference", [STALE, cite(RECORDS[0]) | {"id": "leaks_seen"}])
def test_a_reference_needs_both_id_and_hash(reference):
    assert derive({"claim": CLAIM, "evidence": [reference]}) == {"answer": "undetermined"}


@pytest.mark.parametrize(
    ("reason", "proposal"),
    [
        ("unknown_key", {"state": "verified"}),
        ("unknown_key", {"claim": {"holds": True}}),
        ("unknown_key", {"claim": 1, "evidence": [None, {"root": "pilot"}]}),
        ("unknown_key", {"inference": {"steps": []}}),
        ("malformed_proposal", [{"state": "verified"}]),
        ("malformed_proposal", {}),
        ("malformed_proposal", {"claim": {"subject": "skiff"}}),
        *(("malformed_proposal", {"claim": CLAIM | {"subject": bad}}) for bad in ("", "x" * 201, 7)),
        *(
            ("malformed_proposal", {"claim": CLAIM, "evidence": bad})
            for bad in (None, {"root": 1}, [{"id": "leaks"}], [STALE | {"id": ""}], [None] * 33)
        ),
        *(
            ("malformed_proposal", {"claim": CLAIM, "evidence": [STALE | {"sha256": bad}]})
            for bad in ("A" * 64, "0" * 63, "0" * 64 + "\n", 0)
        ),
        *(
            ("malformed_proposal", {"claim": CLAIM, "inference": bad})
            for bad in (None, {}, {"rules": "wets"}, {"rules": [["wets"]]})
        ),
        ("proposal_too_large", propose("undeclared", "leaks " * 33)),
        ("proposal_too_large", propose("leaks", "", "wets " * 17)),
        ("proposal_too_large", propose("wet", "leaks", "wets twelve_atoms")),
    ],
)
def test_declines(reason, proposal):
    assert derive(proposal) == {"decline": reason}


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "utf-8"), *(("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be"))]
)
def test_the_corpus_is_read_once_in_any_allowed_encoding(mark, encoding):
    claims.CORPUS_PATH.write_text(mark + json.dumps(CORPUS, ensure_ascii=False), encoding=encoding)
    first = derive(propose("leaks", "leaks"))
    claims.CORPUS_PATH.unlink()
    assert first == derive(propose("leaks", "leaks")) == {"answer": "evidenced"}


def test_a_cycle_of_sources_is_an_error(use_corpus):
    use_corpus(CORPUS | {"sources": [{"id": "diver", "derived_from": "diver"}]})
    with pytest.raises(ValueError, match="has no root"):
        derive({"claim": CLAIM})


def test_inference_agrees_with_trying_each_assignment(use_corpus):
    rng = random.Random(0)
    atoms = FILLERS[:5]
    worlds = [dict(zip(atoms, row, strict=True)) for row in itertools.product([False, True], repeat=5)]

    def literals(pool):
        return {atom: rng.random() < 0.5 for atom in rng.sample(pool, rng.randint(1, 2))}

    seen = set()
    for _ in range(200):
        facts = literals(atoms[1:])
        clauses = {f"r{number}": (literals(atoms), literals(atoms)) for number in range(8)}
        records = [record(atom, atom, holds=value) for atom, value in facts.items()]
        use_corpus(CORPUS | {"records": records, "rules": [rule(key, *clauses[key]) for key in clauses]})
        models = [
            world
            for world in worlds
            if facts.items() <= world.items()
            and all(
                given.items() - world.items() or then.items() & world.items()
                for given, then in clauses.values()
            )
        ]
        state = "inferred" if models and all(world["p0"] for world in models) else "undetermined"
        assert derive(propose("p0", " ".join(facts), " ".join(clauses), records)) == {"answer": state}
        seen.add((state, bool(models)))
    assert len(seen) == 3
