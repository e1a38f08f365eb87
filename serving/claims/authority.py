"""The authority: it alone assigns a claim's state, by the steps of the lane's contract.

Served text quotes the corpus and never the proposer, whose words could otherwise pass for a label.
"""

from typing import Any

from sealane.verified import EpistemicState, verified_serving_enabled
from serving.claims.corpus import Corpus, Record, served_corpus
from serving.claims.evidence import Ledger, ledger_entry, resolve_records, resolve_rules
from serving.claims.inference import Argument
from serving.claims.proposal import MAX_ATOMS, Claim, Proposal, Rejection, read_proposal, too_large
from serving.claims.verification import disclose

Reply = dict[str, Any]


def decide_claim(proposal: object, verified_serving_enabled: object = False) -> Reply:
    """Raises DataError while the corpus is malformed."""
    return Hearing(served_corpus(), {"verified_serving_enabled": verified_serving_enabled}).decide(proposal)


class Hearing:
    """The decision on one proposal. It notes each thing as it consults it."""

    def __init__(self, corpus: Corpus, config: dict[str, object]) -> None:
        self._corpus = corpus
        self._config = config
        self._ledger: Ledger = []
        self._consulted: list[str] = []

    def decide(self, submitted: object) -> Reply:
        self._consulted.append("proposal_schema")
        proposal = read_proposal(submitted)
        if isinstance(proposal, Rejection):
            return self._decline(proposal)
        claim, corpus = proposal.claim, self._corpus

        self._consulted.append("declared_domains")
        if claim.predicate not in corpus.predicates:
            text = f"That claim is outside the declared domains: {', '.join(corpus.domains)}."
            return self._assign(EpistemicState.SCOPE_BOUNDARY, "scope", text)

        self._consulted.append("corpus_records")
        records = resolve_records(proposal.evidence, claim, corpus, self._ledger)
        if denials := corpus.denials(claim.subject, claim.predicate):
            uncited = [record for record in denials if record not in records]
            self._ledger += [ledger_entry(record, claim, corpus, cited=False) for record in uncited]
            text = f"The corpus denies {self._quoted(claim)} ({_ids(denials)})."
            return self._assign(EpistemicState.CONTRADICTED, "contradiction", text)

        stated = corpus.records_about(claim.subject, claim.predicate)
        if support := [record for record in stated if record in records]:
            return self._weigh(claim, support)
        return self._infer(proposal, records)

    def _weigh(self, claim: Claim, support: list[Record]) -> Reply:
        self._consulted.append("provenance_roots")
        first, *others = {self._corpus.root_of[record.source]: record for record in support}.values()
        roots = f"{len(others) + 1} independent sources" if others else "one source"
        text = f"The corpus records {self._quoted(claim)}, from {roots} ({_ids(support)})."
        if not others:
            return self._assign(EpistemicState.EVIDENCED, "single_root", text)
        self._consulted.append("verified_serving_gate")
        if verified_serving_enabled(self._config):
            self._consulted.append("disclosure_for_verification")
            disclosure = disclose(claim, first, others[0], self._corpus)
            if disclosure.is_verified:
                label = disclosure.claim.value
                reply = self._assign(disclosure.state, "independent_roots", f"[{label}] {text}")
                return {**reply, "status": label}
        return self._assign(EpistemicState.EVIDENCED, "independent_roots", text)

    def _infer(self, proposal: Proposal, records: list[Record]) -> Reply:
        claim, corpus = proposal.claim, self._corpus
        if proposal.inference.rules:
            self._consulted.append("ratified_rules")
        rules = resolve_rules(proposal.inference.rules, corpus, self._ledger)
        if not rules:
            return self._ask(claim, "no_support", ["ratified rules and facts that entail it"])
        argument = Argument.from_citations(claim, records, rules)
        if len(argument.atoms) > MAX_ATOMS:
            return self._decline(too_large(f"an inference over more than {MAX_ATOMS} predicates"))
        self._consulted.append("robdd")
        if argument.is_disputed(corpus):
            return self._ask(claim, "inference", ["premises on which the corpus is consistent"])
        if argument.is_valid():
            text = f"The cited facts and ratified rules entail {self._quoted(claim)}."
            return self._assign(EpistemicState.INFERRED, "inference", text)
        facts = [
            f"a record that {predicate} {'holds' if holds else 'does not hold'} of it"
            for predicate, holds in argument.missing_facts(corpus)
        ]
        return self._ask(claim, "inference", facts or ["further facts or ratified rules that entail it"])

    def _ask(self, claim: Claim, family: str, alternatives: list[str]) -> Reply:
        missing = ["a record of the claim, by id and content hash", *alternatives]
        text = f"Nothing cited settles {self._quoted(claim)}. Can you cite {', or '.join(missing)}?"
        return self._assign(EpistemicState.UNDETERMINED, family, text, missing=missing)

    def _assign(self, state: EpistemicState, family: str, served: str, **details: object) -> Reply:
        return {"answer": state.value, "served": served, "trace": self._trace(family, details)}

    def _decline(self, rejection: Rejection) -> Reply:
        return {
            "decline": rejection.reason,
            "trace": self._trace("rejected", {"problems": rejection.problems}),
        }

    def _trace(self, family: str, details: dict[str, object]) -> dict[str, object]:
        return {
            "family": family,
            "corpus_digest": self._corpus.digest,
            "corpus_version": self._corpus.version,
            "evidence_ledger": self._ledger,
            "authority_path": self._consulted,
            "normative_clearance": "unassessable",
            **details,
        }

    def _quoted(self, claim: Claim) -> str:
        subject = claim.subject if claim.subject in self._corpus.subjects else "this subject"
        return f'"{subject} {claim.predicate}"'


def _ids(records: list[Record]) -> str:
    return ", ".join(record.id for record in records)
