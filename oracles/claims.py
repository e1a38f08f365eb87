"""The oracle of the claim_authority lane, written from the lane's contract and nothing else.

Entailment is decided by writing out the whole truth table, a method that the serving code does not use.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

CORPUS_PATH = Path(__file__).resolve().parent.parent / "serving" / "claims" / "corpus.json"

MAX_NAME_LENGTH = 200
MAX_REFERENCES = 32
MAX_CITED_RULES = 16
MAX_ATOMS = 12

_CLAIM_KEYS = {"subject", "predicate"}
_REFERENCE_KEYS = {"id", "sha256"}
_INFERENCE_KEYS = {"rules"}
_SHA256 = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class _Record:
    subject: str
    predicate: str
    holds: bool
    root: str


@dataclass(frozen=True)
class _Rule:
    if_all: Mapping[str, bool]
    then_any: Mapping[str, bool]

    @property
    def predicates(self) -> set[str]:
        return {*self.if_all, *self.then_any}


@dataclass(frozen=True)
class _Corpus:
    declared: set[str]
    by_id_and_hash: Mapping[tuple[str, str], _Record]
    by_subject: Mapping[str, list[_Record]]
    ratified: Mapping[str, _Rule]


class _TruthTable:
    """Every assignment to some atoms. A set of rows is an integer whose bit r stands for row r."""

    def __init__(self, atoms: Iterable[str]) -> None:
        self._true_in: dict[str, int] = {}
        height = 1
        for atom in atoms:
            # Each atom doubles the table: it is false in the rows so far, and true in a copy of them.
            self._true_in = {known: rows | rows << height for known, rows in self._true_in.items()}
            self._true_in[atom] = ((1 << height) - 1) << height
            height *= 2
        self._all_rows = (1 << height) - 1

    def rows_where(self, atom: str, value: bool) -> int:
        return self._true_in[atom] if value else self._all_rows ^ self._true_in[atom]

    def rows_satisfying(self, records: Iterable[_Record], rules: Iterable[_Rule]) -> int:
        rows = self._all_rows
        for record in records:
            rows &= self.rows_where(record.predicate, record.holds)
        for rule in rules:
            # A rule is broken where all of its conditions hold and none of its conclusions does.
            broken = self._all_rows
            for atom, value in rule.if_all.items():
                broken &= self.rows_where(atom, value)
            for atom, value in rule.then_any.items():
                broken &= self.rows_where(atom, not value)
            rows &= ~broken
        return rows


def derive(proposal: Any, gate_on: object = False) -> dict[str, str]:
    """Return `{"answer": state}` or `{"decline": reason}`. Only the boolean True turns the gate on."""
    if _has_unknown_key(proposal):
        return {"decline": "unknown_key"}
    if not _is_well_formed(proposal):
        return {"decline": "malformed_proposal"}
    references = proposal.get("evidence", [])
    rule_ids = proposal["inference"]["rules"] if "inference" in proposal else []
    if len(references) > MAX_REFERENCES or len(rule_ids) > MAX_CITED_RULES:
        return {"decline": "proposal_too_large"}

    corpus = _load_corpus(CORPUS_PATH)
    subject, predicate = proposal["claim"]["subject"], proposal["claim"]["predicate"]
    if predicate not in corpus.declared:
        return {"answer": "scope_boundary"}
    on_file = corpus.by_subject.get(subject, [])
    if any(record.predicate == predicate and not record.holds for record in on_file):
        return {"answer": "contradicted"}

    resolved = (corpus.by_id_and_hash.get((item["id"], item["sha256"])) for item in references)
    facts = [record for record in resolved if record is not None and record.subject == subject]
    roots = {fact.root for fact in facts if fact.predicate == predicate}
    if roots:
        return {"answer": "verified" if len(roots) >= 2 and gate_on is True else "evidenced"}

    cited = [corpus.ratified[rule_id] for rule_id in rule_ids if rule_id in corpus.ratified]
    if not cited:
        return {"answer": "undetermined"}
    return _infer(predicate, facts, cited, on_file, corpus.ratified.values())


def _infer(
    predicate: str,
    facts: list[_Record],
    cited: list[_Rule],
    on_file: list[_Record],
    ratified: Iterable[_Rule],
) -> dict[str, str]:
    atoms = {predicate}.union((fact.predicate for fact in facts), *(rule.predicates for rule in cited))
    if len(atoms) > MAX_ATOMS:
        return {"decline": "proposal_too_large"}
    table = _TruthTable(atoms)
    context_rows = table.rows_satisfying(
        (record for record in on_file if record.predicate in atoms),
        (rule for rule in ratified if rule.predicates <= atoms),
    )
    counterexamples = table.rows_satisfying(facts, cited) & table.rows_where(predicate, False)
    return {"answer": "inferred" if context_rows and not counterexamples else "undetermined"}


def _has_unknown_key(proposal: object) -> bool:
    if not isinstance(proposal, dict):
        return False
    places: list[tuple[object, set[str]]] = [
        (proposal, {"claim", "evidence", "inference"}),
        (proposal.get("claim"), _CLAIM_KEYS),
        (proposal.get("inference"), _INFERENCE_KEYS),
    ]
    if isinstance(proposal.get("evidence"), list):
        places += [(item, _REFERENCE_KEYS) for item in proposal["evidence"]]
    return any(isinstance(value, dict) and not value.keys() <= known for value, known in places)


def _is_well_formed(proposal: object) -> bool:
    if not isinstance(proposal, dict):
        return False
    claim = proposal.get("claim")
    evidence = proposal.get("evidence", [])
    inference = proposal.get("inference", {"rules": []})
    return (
        isinstance(claim, dict)
        and all(_is_name(claim.get(key)) for key in _CLAIM_KEYS)
        and isinstance(evidence, list)
        and all(map(_is_reference, evidence))
        and isinstance(inference, dict)
        and isinstance(inference.get("rules"), list)
        and all(map(_is_name, inference["rules"]))
    )


def _is_reference(item: object) -> bool:
    return (
        isinstance(item, dict)
        and _is_name(item.get("id"))
        and isinstance(item.get("sha256"), str)
        and _SHA256.fullmatch(item["sha256"]) is not None
    )


def _is_name(value: object) -> bool:
    return isinstance(value, str) and 1 <= len(value) <= MAX_NAME_LENGTH


@cache
def _load_corpus(path: Path) -> _Corpus:
    """Index a corpus that the lane's guard has already found well formed."""
    # Given bytes, json tells UTF-8 from UTF-16 and drops a byte order mark.
    document = json.loads(path.read_bytes())
    parents = {source["id"]: source.get("derived_from") for source in document["sources"]}
    by_id_and_hash = {}
    by_subject: dict[str, list[_Record]] = {}
    for entry in document["records"]:
        root = _root_of(entry["source"], parents)
        record = _Record(entry["subject"], entry["predicate"], entry["holds"], root)
        spelling = json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        by_id_and_hash[entry["id"], hashlib.sha256(spelling.encode("utf-8")).hexdigest()] = record
        by_subject.setdefault(record.subject, []).append(record)
    return _Corpus(
        declared={predicate for listed in document["domains"].values() for predicate in listed},
        by_id_and_hash=by_id_and_hash,
        by_subject=by_subject,
        ratified={
            rule["id"]: _Rule(rule["if_all"], rule["then_any"])
            for rule in document["rules"]
            if rule["review_status"] == "reviewed"
        },
    )


def _root_of(source: str, parents: Mapping[str, str | None]) -> str:
    # Bounded, so that a cycle is an error and not a hang when the oracle runs without the guard.
    for _ in parents:
        parent = parents[source]
        if parent is None:
            return source
        source = parent
    raise ValueError(f"source {source!r} of the claims corpus has no root: check its derived_from chain")
