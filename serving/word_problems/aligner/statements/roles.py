"""Things with no names of their own, told apart by order ("one", "the other") or by size ("the larger")."""

from collections.abc import Mapping, Sequence
from itertools import permutations

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, solve, variable
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import ORDINALS
from serving.word_problems.aligner.rewriting import joined
from serving.word_problems.aligner.statements.facts import Statement, statements_in
from serving.word_problems.aligner.statements.folding import fold_groups, operand
from serving.word_problems.aligner.tokens import Token, merged, require
from serving.word_problems.setup import Domain

_COUNT = "(@n2|@n3|@n4|@n5)"


class Roles:
    """Mentions by order are the variables `at0`, `at1`, ...; mentions by size are `rank0` (the least), ...

    `settle` aligns the two namings, by finding the one pairing under which the larger really is larger.
    """

    def __init__(self, ledger: Ledger, sentences: Sequence[Span], noun: str, adjectives: str) -> None:
        self._ledger = ledger
        self._noun = f"({adjectives}|,)* ({noun})"
        self._plural = f"({adjectives}|,)* &(@plural|numbers) ({noun})"
        self._told_apart: list[tuple[str, str]] = []
        self._introduced = self._ascending = self._numbered = False
        whole = joined(sentences)
        counts = {int(hit["n"][0].value) for hit in whole.find_all(f"<n: {_COUNT}> {self._noun}")}
        require(len(counts) < 2, "the text disagrees on how many things there are")
        several = whole.find(f"@role !(than)|{self._plural}")
        self.size = counts.pop() if counts else 3 if whole.find("third|middle") else 2 if several else 1
        if self.size == 3 and not whole.find(f"@n3 {self._noun}"):
            require(not whole.find("^ (!(third) _)* (their|they)"), "'their' may mean only two of the three")
        self.members = tuple(variable(f"at{place}") for place in range(self.size))
        self.ranked = tuple(variable(f"rank{place}") for place in range(self.size))

    def mark(self, sentence: Span) -> Span:
        """The sentence with every mention and quantity made an operand."""
        if self.size > 1:
            group = (
                f"((each|both|all) of?)? (the|these|those|their)? same? ({_COUNT} {self._noun}|{self._plural})"
                f"|each {self._noun}|((each|both) of)? them|they|each|both|the {_COUNT} &(@be|$)"
            )
            sentence = sentence.rewrite(group, self._group)
            sentence = sentence.rewrite(
                "find @group &(that|which|with|@have|add|in !(@unit))", _asked_and_described
            )
            # "What are the number" can only be a slip for the plural.
            sentence = sentence.rewrite(
                "<cue: what are|sum of> (the|their) number &($|@be)",
                lambda hit: [*hit["cue"], *self._group(hit)],
            )
        role = f"(the|a|an)? <role: @role|middle|last> !(than) ({self._noun}|one)? (of @group)?"
        sentence = sentence.rewrite(role, self._by_role)
        sentence = sentence.rewrite(
            f"<det: a|an|some|one|the|this|that|my> same? {self._noun}|itself", self._lone
        )
        return Span(map(operand, sentence))

    def _group(self, hit: Hit) -> list[Token]:
        return [
            merged(hit.tokens, {"group", "indefinite" if "q" in hit.tokens[0] else "definite"}, *self.members)
        ]

    def _by_role(self, hit: Hit) -> list[Token]:
        role = hit["role"][0]
        if role.among("high", "low") or role.word == "middle":
            require(role.word != "middle" or self.size % 2, "an even number of things has no middle one")
            require(self.size == 2 or not role.word.endswith("er"), f"more than one may be {role.word}")
            name = f"rank{0 if 'low' in role else self.size - 1 if 'high' in role else self.size // 2}"
        else:
            place = self.size - 1 if role.word == "last" else ORDINALS.index(role.stem)
            require(
                place < self.size and (self.size == 2 or role.word != "other"), f"'{role.word}' is unclear"
            )
            name = f"at{place}"
            self._numbered |= role.word in ORDINALS
        if role.word == "one":
            self._introduce()
        self._told_apart.append((name, role.word))
        return [merged(hit.tokens, {"x"}, variable(name))]

    def _introduce(self) -> None:
        require(not self._introduced, "two things are introduced alike, and may or may not be the same")
        self._introduced = True

    def _lone(self, hit: Hit) -> list[Token]:
        if hit["det"] and hit["det"][0].word in ("a", "an", "some", "one"):
            self._introduce()
            self._told_apart.insert(0, ("at0", "first"))
        elif self.size > 1:
            raise self._ledger.refusal(hit.tokens, "it is unclear which one is meant by this")
        return [merged(hit.tokens, {"x"}, self.members[0])]

    def statements(self, sentence: Span) -> list[Statement]:
        gap = self.ranked[1] - self.ranked[0] if self.size == 2 else None
        return statements_in(fold_groups(sentence, self.members, gap), self.members, self._ledger)

    def settle(
        self,
        statements: Sequence[Statement],
        noun: str,
        unit: str,
        domain: Domain,
        *,
        ascending: bool = False,
    ) -> list[Form]:
        """Enters the statements in the ledger, and returns the unknowns. `ascending` says that order is size."""
        self._ascending = ascending
        ranking = list(range(self.size)) if ascending else self._ranking(statements, domain)
        places = {f"at{place}": place for place in range(self.size)}
        places |= {f"rank{rank}": place for rank, place in enumerate(ranking)}
        unknowns = [
            self._ledger.unknown(self._label(place, places, noun), unit, domain) for place in range(self.size)
        ]
        meaning = {name: unknowns[place] for name, place in places.items()}
        questions = [statement for statement in statements if statement.targets]
        for statement in statements:
            # "Find two numbers whose ..." only sets the scene for any later, narrower question.
            if len(questions) > 1 and statement is questions[0] and "indefinite" in statement.targets[0]:
                continue
            if not statement.targets:
                left, right = statement.left.replace(meaning), statement.right.replace(meaning)
                self._ledger.state(left, right, statement.tokens)
            for target in statement.targets:
                if "group" not in target:
                    is_one = list(target.form.terms.values()) == [1] and not target.form.constant
                    size = self._ledger.quote([target]).lower().removeprefix("the ").split()[0]
                    is_ranked = min(target.form.terms, default="").startswith("rank")
                    label = (
                        (f"{size} {noun}" if is_ranked else "") if is_one else self._ledger.quote([target])
                    )
                    self._ledger.ask(target.form.replace(meaning), statement.tokens, label)
                    continue
                for place in self._listing(places, ranking, statement):
                    self._ledger.ask(unknowns[place], statement.tokens)
        return unknowns

    def _label(self, place: int, places: Mapping[str, int], noun: str) -> str:
        if self.size == 1:
            return noun
        for name, word in self._told_apart:
            if places[name] == place and name.startswith("rank"):
                return f"{word} {noun}"
        if self.size == 2 and not any(name.startswith("at") for name, _ in self._told_apart):
            return f"{'smaller' if places['rank0'] == place else 'larger'} {noun}"
        is_other = self.size == 2 and any(name.startswith("rank") for name, _ in self._told_apart)
        return f"{'other' if is_other else ORDINALS[place]} {noun}"

    def _listing(self, places: Mapping[str, int], ranking: list[int], question: Statement) -> list[int]:
        """The order of "the numbers": by their ordinals, as the text first tells them apart, or ascending."""
        if self._numbered:
            return list(range(self.size))
        told = [places[name] for name, _ in self._told_apart]
        require(told or ranking == sorted(ranking), "the order of the answers is unclear")
        if self._ascending and told == sorted(told):
            return ranking
        order = list(dict.fromkeys([*told, *ranking]))
        fully_told = len(set(told)) == self.size or self.size == 2
        if not fully_told and order != ranking:
            raise self._ledger.refusal(question.tokens, "the order of the answers is unclear")
        return order

    def _ranking(self, statements: Sequence[Statement], domain: Domain) -> list[int]:
        """For each rank, the place of the thing that has it."""
        facts = [statement.left - statement.right for statement in statements if not statement.targets]
        forms = [*facts, *(target.form for statement in statements for target in statement.targets)]
        by_size = any(name.startswith("rank") for form in forms for name in form.terms)
        lopsided = any(fact.terms.get("at0") != fact.terms.get("at1") for fact in facts)
        by_order = lopsided or any(name.startswith("at") for name, _ in self._told_apart)
        natural = list(range(self.size))
        if (not by_size and by_order) or self.size == 1:
            return natural
        require(self.size <= 3, "too many things are told apart by size")
        fitting = []
        for ranking in permutations(natural) if by_order else [tuple(natural)]:
            meaning = {f"rank{rank}": self.members[place] for rank, place in enumerate(ranking)}
            solution = solve([fact.replace(meaning) for fact in facts], (f"at{place}" for place in natural))
            if solution is None and not by_order:
                return natural
            values = [solution[f"at{place}"].constant for place in ranking] if solution else []
            if values and values == sorted(set(values)):
                fitting.append((list(ranking), values))
        # "One is twice the other" makes it the larger, unless nothing but negative numbers fits.
        if len(fitting) > 1:
            fitting = [
                (ranking, values)
                for ranking, values in fitting
                if values[0 if domain == "amount" else -1] > 0
            ]
        require(fitting, "the larger does not come out larger")
        require(len(fitting) == 1, "the text does not settle which is the larger")
        if by_order and not self._ascending:
            self._ledger.assume("order_of_size")
        return fitting[0][0]


def _asked_and_described(hit: Hit) -> list[Token]:
    """In "find two numbers that differ by 3", the numbers are both the question and the subject of a fact."""
    return [*hit.tokens, Token(";", hit.tokens[-1].end, hit.tokens[-1].end), hit.tokens[-1]]
