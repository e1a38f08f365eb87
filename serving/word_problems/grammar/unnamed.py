"""Things with no names of their own: "one number", "the other", "the larger piece", "the third angle"."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise, permutations

from serving.word_problems.grammar.checks import confirm, only, require
from serving.word_problems.grammar.draft import Draft, Sum, total
from serving.word_problems.grammar.forms import Form, deep_words, quotes
from serving.word_problems.setup import Domain

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
SIZES = ("smaller", "middle", "larger")
INDEFINITE = ("a", "one")


def how_many(facts: list[Form]) -> int:
    if stated := deep_words(facts, "count"):
        count = int(only(stated, "it counts the unknowns in two ways"))
        require(2 <= count <= len(ORDINALS), f"cannot read a problem about {count} unknowns")
        return count
    picks = deep_words(facts, "pick")
    last = max((ORDINALS.index(pick) + 1 for pick in picks if pick in ORDINALS), default=0)
    return max(last, 1 if set(picks) <= {"a", "one", "the"} else 2)


class Unnamed:
    """The unknowns, under one guess at how they rank by size."""

    def __init__(self, facts: list[Form], ranks: tuple[int, ...], in_a_row: bool) -> None:
        self.draft = Draft()
        self.members: list[Sum] = []
        self.labels: list[str] = []
        self._facts = facts
        self._ranks = ranks  # the members' places, from the smallest up
        self._in_a_row = in_a_row
        self._picks = deep_words(facts, "pick")
        self._told: list[int] = []  # in the order in which the text tells them apart
        self._recent: list[int] = []
        self._earlier: list[str] = []
        self._confuses = False  # whether the guess compares "one piece" with itself

    def declare(
        self,
        noun: str,
        unit: str,
        domain: Domain,
        label: Callable[[str], str] = str,
        words: Sequence[str] = (),
    ) -> None:
        count = len(self._ranks)
        by_size = count == 2 and not set(self._picks) & {*ORDINALS, *INDEFINITE}
        names = ("",) if count == 1 else ("smaller", "larger") if by_size else ORDINALS[:count]
        # A label says "larger" in the text's own word.
        spelt = {
            word: quote.lower() for word in reversed(self._picks) for quote in quotes([word]) if word in SIZES
        }
        ranked = {
            self._ranks[at]: spelt[size]
            for size, at in zip(SIZES, (0, 1, -1), strict=True)
            if size in spelt and count > 1
        }
        names = tuple(ranked.get(place, name) for place, name in enumerate(names))
        self.labels = [label(f"{name} {noun}".strip()) for name in names]
        self.members = [self.draft.unknown(name, unit, domain, words) for name in self.labels]

    def next_fact(self) -> None:
        self._recent = []

    def value(self, form: Form) -> Sum:
        pick = form.word("pick")
        if pick in ("all", "gap", "mean"):
            require(pick != "gap" or len(self.members) == 2, "a difference needs exactly two unknowns")
            if pick == "gap":
                return self.members[self._ranks[1]] - self.members[self._ranks[0]]
            return total(self.members) * (Fraction(1, len(self.members)) if pick == "mean" else 1)
        return self.members[self.place_of(form)]

    def place_of(self, form: Form) -> int:
        pick = form.word("pick")
        place = self._place(pick)
        if place in self._recent and (pick in INDEFINITE or self._earlier[-1] in INDEFINITE):
            self._confuses = self._confuses or len(self.members) > 1
        self._recent.append(place)
        self._earlier.append(pick)
        if place not in self._told and not form.word("implied"):
            self._told.append(place)
        return place

    def _place(self, pick: str) -> int:
        count = len(self.members)
        if count == 1:
            return 0
        if pick in ORDINALS:
            require(ORDINALS.index(pick) < count, f"there is no {pick} one")
            compared_with_one = self._recent and self._earlier[-1] in INDEFINITE
            require(pick != "first" or not compared_with_one, "cannot tell 'one' from 'the first'")
            return ORDINALS.index(pick)
        if pick in SIZES:
            require(pick != "middle" or count == 3, "there is no middle one")
            return self._ranks[{"smaller": 0, "middle": 1, "larger": -1}[pick]]
        if pick == "last":
            return count - 1
        require(count == 2 and pick in (*INDEFINITE, "other"), "cannot tell which unknown is meant")
        if pick in INDEFINITE:
            fresh = not set(self._earlier) - set(SIZES) and not self._recent and not self._in_a_row
            require(fresh, "cannot tell which unknown 'one' means")
            return 0
        return 1 - only(
            self._recent or [0 for p in self._earlier if p in INDEFINITE], "'the other' is unclear"
        )

    def each(self) -> list[int]:
        """The order for "the numbers": by their ordinals, or as the text tells them apart, or ascending."""
        everyone = list(range(len(self.members)))
        numbered = any(part.word("pick") in ORDINALS and not part.word("letter") for part in self._parts())
        if numbered:
            return everyone
        if self._in_a_row and self._told == sorted(self._told):
            return everyone
        if not self._told:
            values = self.draft.values(self.members)
            require(values == sorted(values), "cannot tell in which order to give the answers")
            return everyone
        require(len(self._told) >= len(everyone) - 1, "cannot tell in which order to give the answers")
        return self._told + [place for place in everyone if place not in self._told]

    def _parts(self) -> list[Form]:
        return [part for fact in self._facts for part in fact.walk() if not part.word("implied")]

    def is_ranked(self) -> bool:
        """Whether the solution, if there is one, bears out the guess."""
        values = self.draft.values([self.members[place] for place in self._ranks])
        ordered = not _speaks_of_size(self._facts) or all(low < high for low, high in pairwise(values))
        return ordered and not self._confuses


def _speaks_of_size(facts: list[Form]) -> bool:
    return bool(set(deep_words(facts, "pick")) & {*SIZES, "gap"})


def settle(facts: list[Form], state: Callable[[Unnamed], None], in_a_row: bool = False) -> Unnamed:
    """Tries each way to match "the larger" with "one" or "the first", and keeps the one that holds."""
    count = how_many(facts)
    placed = set(deep_words(facts, "pick")) & {*ORDINALS, *INDEFINITE, "last"}
    open_ranking = placed and _speaks_of_size(facts) and not in_a_row
    require(count <= 3 or not open_ranking, "too many unknowns to rank")
    guesses = []
    for ranks in permutations(range(count)) if open_ranking else [tuple(range(count))]:
        guesses.append(Unnamed(facts, ranks, in_a_row))
        state(guesses[-1])
    possible = [guess for guess in guesses if guess.draft.is_consistent()] or guesses[:1]
    possible = [guess for guess in possible if guess.is_ranked()]
    confirm(possible, "the one called larger comes out no larger")
    solutions = [guess.draft.values(guess.members) for guess in possible]
    if [] in solutions:
        return possible[solutions.index([])]
    if len(possible) > 1:
        # "One is 9 times the other" and a difference also fit a wholly negative pair, which nobody means.
        possible = [guess for guess, values in zip(possible, solutions, strict=True) if max(values) > 0]
    questions = [fact for fact in facts if fact.tag == "ask"]
    by_size = all(fact.forms("x") and {*fact.deep("pick")} <= {*SIZES} for fact in questions)
    if open_ranking:
        for guess in possible:
            guess.draft.assume("order_of_size")
    if possible and by_size and len({tuple(sorted(values)) for values in solutions}) == 1:
        return possible[0]  # the guesses differ only in which is called "one"
    confirm(len(possible) == 1, "cannot tell which is the larger")
    return possible[0]
