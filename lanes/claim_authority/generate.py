"""Arguments built from the corpus in use: sound ones, and ones with a premise dropped or forged."""

import random
from collections.abc import Iterator
from typing import Any

from serving.claims.corpus import Corpus, Rule, served_corpus


def cases(rng: random.Random) -> Iterator[dict[str, Any]]:
    """They carry no `gate_on`, so they belong in a split that leaves the gate off."""
    corpus = served_corpus()
    subjects, predicates = sorted(corpus.subjects), sorted(corpus.predicates)
    while subjects:
        subject = rng.choice(subjects)
        known = [predicate for predicate in predicates if corpus.records_about(subject, predicate)]
        start = rng.choice(known)
        rules = _linked_rules(rng, corpus, start)
        atoms = sorted({start}.union(*(rule.predicates for rule in rules)))
        # A claim that a record already settles never reaches the inference.
        unrecorded = [atom for atom in atoms if atom not in known]
        claimed = rng.choice(unrecorded if unrecorded and rng.random() < 0.9 else atoms)
        records = [record for atom in atoms for record in corpus.records_about(subject, atom)]
        proposal = {
            "claim": {"subject": subject, "predicate": claimed},
            "evidence": [
                {
                    "id": record.id,
                    "sha256": corpus.content_hashes[record.id] if rng.random() < 0.95 else "0" * 64,
                }
                for record in records
                if rng.random() < 0.9
            ],
            "inference": {"rules": [rule.id if rng.random() < 0.95 else "unwritten" for rule in rules]},
        }
        yield {"input": proposal, "tags": ["generated"]}


def _linked_rules(rng: random.Random, corpus: Corpus, start: str) -> list[Rule]:
    reached = {start}
    chosen: list[Rule] = []
    for _ in range(rng.randint(1, 6)):
        nearby = [rule for rule in corpus.ratified_rules.values() if rule.predicates & reached]
        if unused := [rule for rule in nearby if rule not in chosen]:
            chosen.append(rng.choice(unused))
            reached |= chosen[-1].predicates
    return chosen
