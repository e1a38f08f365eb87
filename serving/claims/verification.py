"""Two records from independent roots, set out as two independent reads of one claim."""

from sealane.verified import Disclosure, VerificationProof, disclosure_for_verification, evaluate_verification
from serving.claims.corpus import Corpus, Record, digest
from serving.claims.proposal import Claim


def disclose(claim: Claim, first: Record, second: Record, corpus: Corpus) -> Disclosure:
    """Each obligation is worked out afresh here, so that a slip in the caller cannot verify a claim."""
    claimed = digest([claim.subject, claim.predicate, True])
    reads = [digest([record.subject, record.predicate, record.holds]) for record in (first, second)]
    hashes = [corpus.content_hashes[record.id] for record in (first, second)]
    proof = VerificationProof(
        source_problem_digest=claimed,
        primary_reader_lineage=corpus.root_of[first.source],
        independent_reader_lineage=corpus.root_of[second.source],
        primary_read_digest=reads[0],
        independent_read_digest=reads[1],
        derivation_digest=digest([corpus.digest, *hashes]),
        bound_slots_digest=digest({"subject": first.subject, "predicate": first.predicate}),
        back_substitution_digest=digest([claimed, *reads]) if set(reads) == {claimed} else None,
        boundary_clear=claim.predicate in corpus.predicates,
        contradiction_clear=not corpus.denials(claim.subject, claim.predicate),
        limitation=None,
        gold_free=True,
    )
    return disclosure_for_verification(evaluate_verification(proof))
