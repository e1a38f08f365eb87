"""Whether cited facts and rules entail a claim, and what they lack if they do not."""

from collections.abc import Iterable
from typing import NamedTuple

from serving.claims.corpus import Corpus, Record, Rule
from serving.claims.proposal import Claim
from serving.robdd import Clause, Entailment, Literal, atoms_of, entailment, fact


class Argument(NamedTuple):
    claim: Claim
    premises: set[Clause]

    @classmethod
    def from_citations(cls, claim: Claim, records: list[Record], rules: list[Rule]) -> "Argument":
        return cls(claim, _clauses((record for record in records if record.subject == claim.subject), rules))

    @property
    def atoms(self) -> set[str]:
        return atoms_of(self.premises) | {self.claim.predicate}

    def is_valid(self, *assumed: Clause) -> bool:
        return entailment({*self.premises, *assumed}, self.claim.predicate) is Entailment.ENTAILED

    def is_disputed(self, corpus: Corpus, *assumed: Clause) -> bool:
        """Uncited records and rules count here, so leaving out an awkward one gains nothing."""
        atoms = self.atoms
        context = _clauses(
            (record for atom in atoms for record in corpus.records_about(self.claim.subject, atom)),
            (rule for rule in corpus.ratified_rules.values() if rule.predicates <= atoms),
        )
        return entailment({*context, *assumed}, self.claim.predicate) is Entailment.INCONSISTENT

    def missing_facts(self, corpus: Corpus) -> list[Literal]:
        """Each single fact that would complete the argument, and that the corpus leaves possible."""
        return [
            (atom, holds)
            for atom in sorted(self.atoms - {self.claim.predicate})
            for holds in (True, False)
            if self.is_valid(fact(atom, holds)) and not self.is_disputed(corpus, fact(atom, holds))
        ]


def _clauses(records: Iterable[Record], rules: Iterable[Rule]) -> set[Clause]:
    return {fact(record.predicate, record.holds) for record in records} | {rule.clause for rule in rules}
