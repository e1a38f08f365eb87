"""Resolving what a proposer cites, with a ledger entry for each citation."""

from typing import Any

from serving.claims.corpus import Corpus, Record, Rule
from serving.claims.proposal import Claim, Reference

Ledger = list[dict[str, Any]]


def resolve_records(
    references: tuple[Reference, ...], claim: Claim, corpus: Corpus, ledger: Ledger
) -> list[Record]:
    """The cited records whose id and content hash both match, each once."""
    records = []
    for reference in dict.fromkeys(references):
        record = corpus.records.get(reference.id)
        if record is None or corpus.content_hashes[record.id] != reference.sha256:
            finding = "unknown_id" if record is None else "hash_mismatch"
            ledger.append({"record": reference.id, "cited": True, "finding": finding})
        else:
            records.append(record)
            ledger.append(ledger_entry(record, claim, corpus, cited=True))
    return records


def resolve_rules(ids: tuple[str, ...], corpus: Corpus, ledger: Ledger) -> list[Rule]:
    for rule_id in dict.fromkeys(ids):
        finding = "ratified" if rule_id in corpus.ratified_rules else "not_ratified"
        ledger.append({"rule": rule_id, "cited": True, "finding": finding})
    return [corpus.ratified_rules[each] for each in dict.fromkeys(ids) if each in corpus.ratified_rules]


def ledger_entry(record: Record, claim: Claim, corpus: Corpus, *, cited: bool) -> dict[str, Any]:
    if record.subject != claim.subject:
        finding = "other_subject"
    elif record.predicate != claim.predicate:
        finding = "other_predicate"
    else:
        finding = "supports" if record.holds else "denies"
    return {
        "record": record.id,
        "cited": cited,
        "finding": finding,
        "sha256": corpus.content_hashes[record.id],
        "root": corpus.root_of[record.source],
    }
