"""How many there are of each kind, from a total count, a total value or a comparison."""

from fractions import Fraction
from itertools import product

from serving.word_problems.grammar.arithmetic import Arithmetic, in_ratio
from serving.word_problems.grammar.checks import only, place, require
from serving.word_problems.grammar.context import span, split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, tagged
from serving.word_problems.grammar.lexicon import is_plural, plural, units
from serving.word_problems.grammar.quantities import conversion, number
from serving.word_problems.grammar.things import Kind, keys
from serving.word_problems.grammar.topics.catalogue import Catalogue, dimension, items, size, with_bills
from serving.word_problems.grammar.topics.deeds import check_deeds
from serving.word_problems.grammar.topics.scope import check_scope, placed
from serving.word_problems.grammar.unnamed import ORDINALS

CURRENCY = keys(["coin", "bill", "piece", "note"])


def interpret(facts: list[Form]) -> Draft:
    return _Counts(facts).setup()


class _Counts:
    def __init__(self, facts: list[Form]) -> None:
        self.opening, facts = split_opening(facts)
        facts = list(map(with_bills, facts)) if deep_forms(facts, "tag") else facts
        self.draft = Draft()
        self.kinds = Catalogue(self.draft, facts)
        for prop in deep_forms(self.opening, "object"):
            self.kinds.take_as_general(prop)
        self.facts = [placed(fact, self.kinds) for fact in facts]
        self.arithmetic = Arithmetic(self.draft, self._count)
        counts = tagged(facts, "count")
        self.unit = only(
            [*self.kinds.pers, *(fact.word("unit") for fact in counts)] or [""], "it mixes units"
        )
        self.unknowns = {
            kind: self.draft.unknown(
                self._label(kind), self.unit or kind.unit, "amount" if self.unit else "count", kind.name
            )
            for kind in self.kinds.all
        }
        self.totals: list[tuple[str, int]] = []  # each total's dimension, and how many kinds it takes in
        self.valued: list[tuple[str, Form]] = []
        self.amounts: list[tuple[str, Fraction]] = []

    def _label(self, kind: Kind) -> str:
        """A plural noun phrase, even where the text says "each bus"."""
        if self.unit:
            return f"{plural(self.unit)} of {kind.label}"
        if kind.spelled and kind.falls_under("game"):
            return " ".join(kind.spelled)
        counted = not kind.spelled or kind.pack or any(map(is_plural, kind.spelled))
        return kind.label if counted else plural(kind.label)

    def _count(self, fact: Form) -> Sum:
        return total(self.unknowns[kind] for kind in self.kinds.meant(fact))

    def _check_quantities(self) -> None:
        quantities = deep_forms(self.facts, "q") + deep_forms(self.facts, "tag")
        written = {quantity.word("unit") for quantity in quantities}
        coins = "money" not in self.kinds.priced
        bare = [q for q in quantities if not q.word("noun") and not q.word("unit")]
        whens = deep_forms(self.facts, "when")
        require(len(set(map(span, whens)) - {""}) < 2, "it speaks of different times")
        one_night = whens and all(span(when) in ("day", "night", "evening") for when in whens)
        require(one_night or not deep_words(self.facts, "nightly"), "it does not say for how many nights")
        require(not bare or "cent" not in written, "a number has no unit")
        require(not coins or all(number(q).denominator > 1 for q in bare), "a number has no unit")
        for quantity in quantities:
            require(not quantity.nouns or len(self.kinds.priced) == 1, "it measures several things")
        require(len({tuple(q.nouns) for q in quantities} - {()}) < 2, "it measures several things")

    def setup(self) -> Draft:
        self._check_quantities()
        for fact in self.facts:
            self._state(fact)
        require(len(set(self.totals)) == len(self.totals), "it gives two totals of one sort")
        for name, kind in product(sorted(self.kinds.priced), self.kinds.all):  # else a stray number is a rate
            self.kinds.rate(kind, name)
        self._check_rates()
        require(
            set(deep_words(self.facts, "count")) <= {str(len(self.kinds.all))},
            "it counts the kinds in two ways",
        )
        check_scope(self.opening, self.facts, self.kinds)
        nouns = keys(deep_words(deep_forms(tagged(self.facts, "count"), "item")))
        money = bool(nouns) and nouns <= keys(["coin", "bill"])
        currency = all(kind.head in CURRENCY or (money and not kind.spelled) for kind in self.kinds.all)
        check_deeds(self.facts, self.valued, self.kinds.priced, currency)
        self._assume()
        for fact in tagged(self.facts, "ask"):
            self._ask(fact)
        require(self.draft.binds_all(), "it names a kind and gives no fact about it")
        return self.draft.finish(
            "count_and_value" if self.valued or self.kinds.priced else "sum_and_difference"
        )

    def _assume(self) -> None:
        kinds, prices = self.kinds, deep_forms(tagged(self.facts, "rate"), "q")
        self.draft.divided = not kinds.priced and not all(
            kind.falls_under("game") or kind.falls_under("coin") for kind in kinds.all
        )
        if any(count > 1 for _, count in self.totals):
            self.draft.assume("only_these_kinds")
        if "money" in kinds.priced and any(kind.is_person for kind in kinds.all):
            self.draft.assume("one_each")
        if any(dimension(price) == "money" and not price.word("each") for price in prices):
            self.draft.assume("price_of_each")
        if "person" in kinds.priced:
            self.draft.assume("full")
        if "money" in kinds.priced and any(fact.does("TAKE") for _, fact in self.valued):
            self.draft.assume("same_seller")

    def _state(self, fact: Form) -> None:
        said = fact.said
        if fact.tag == "count" and (name := self.kinds.counted_dimension(fact)):
            self._value(fact, name, known(number(fact)), Form())
        elif fact.tag == "value":
            self._value(fact, dimension(fact.form("q")), known(size(fact.form("q"))), fact)
        elif fact.tag == "count":
            place(fact, number(fact) != 1 or self.unit)
            self.totals.append(("", len(self.kinds.meant(fact))))
            self.draft.equate(self._count(fact), known(number(fact)), said)
        elif fact.tag == "compare":
            first, second = (self.unknowns[self.kinds.one(fact.form(key))] for key in "ab")
            require(first != second and self.unit == fact.word("unit"), "cannot compare the things", said)
            if fact.word("first"):
                self.draft.equate(*in_ratio(fact, first, second), said)
            else:
                self.draft.equate(first, self.arithmetic.compared(fact, second), said)
        elif fact.tag == "eq":
            self.arithmetic.state(fact)
        elif fact.tag == "scene":
            self._check_scene(fact)
        elif fact.tag == "untied":
            place(fact, {kind.head for kind in self.kinds.all} == keys(["wins", "losses"]))

    def _value(self, fact: Form, name: str, amount: Sum, things: Form) -> None:
        kinds = self.kinds.meant(things)
        require(len(kinds) > 1, "cannot tell whether this is for one or for all", fact)
        worth = total(self.unknowns[kind] * self.kinds.rate(kind, name) for kind in kinds)
        per_unit = 1 / self._unit_size(name)
        rated = [
            one for one in self.facts if one.tag == "rate" or (one.tag != "ask" and deep_forms([one], "tag"))
        ]
        self.draft.equate(worth * per_unit, amount * per_unit, fact.said, *deep_words(rated, "said"))
        self._check_total(fact)
        self.totals.append((name, len(kinds)))
        self.valued.append((name, fact))
        self.amounts.append((name, amount.constant))

    def _check_total(self, fact: Form) -> None:
        """A bag that is worth $3 must have been named."""
        before = [other.said.lower() for other in self.opening + self.facts[: self.facts.index(fact)]]
        place(fact, not fact.word("heap") or any(fact.word("heap") in said for said in before))
        beside = [other for other in tagged(self.facts, "count") if other.said == fact.said]
        counted = {
            kind
            for other in beside
            if not self.kinds.counted_dimension(other)
            for kind in self.kinds.meant(other)
        }
        # "5 pens for $9" is no total for pads too.
        place(fact, len(counted) in (0, len(self.kinds.all)) or fact.word("sum"))
        place(fact, not fact.does("PAY") or not fact.deep("purpose"))  # "$5 on a lesson"

    def _unit_size(self, name: str) -> Fraction:
        """The size of the largest unit written in a dimension. Conversions to it are cited."""
        quantities = deep_forms(self.facts, "q") + deep_forms(self.facts, "tag")
        written = [q.word("unit") for q in quantities if q.word("unit") in units() and dimension(q) == name]
        if not written:
            return Fraction(1)
        largest = "dollar" if name == "money" else max(written, key=lambda unit: units()[unit][1])
        for unit in written:
            conversion(self.draft, unit, largest)
        return units()[largest][1]

    def _check_rates(self) -> None:
        """A rate must not be a total in disguise, as in "the farm has 58 legs" or "the pens cost $6"."""
        totalled = {name for name, _ in self.valued}
        require(self.kinds.priced & {"leg", "wheel"} <= totalled, "it gives legs or wheels but no total")
        require(totalled <= self.kinds.priced or self.kinds.priced <= totalled, "it measures several things")
        if not self.kinds.lots:
            return
        rates = tagged(self.facts, "rate")
        alike = len(self.kinds.lots) == len(rates) or len({fact.said for fact in rates}) == 1
        prices = deep_forms(rates, "q")
        measure = only(map(dimension, prices), "it measures several things")
        paid = [amount for name, amount in self.amounts if name == measure]
        unit_prices = len(prices) == len(self.kinds.all) and paid and paid[0] > sum(map(size, prices))
        require(
            alike and unit_prices and not deep_words(prices, "each"),
            "cannot tell whether its price is for each",
            self.kinds.lots[0],
        )

    def _check_scene(self, fact: Form) -> None:
        """A sentence with no numbers may set the stage, but not bring in another kind or a later event."""
        said = fact.said
        first = next((other for other in self.facts if other.tag != "scene"), fact)
        place(fact, self.facts.index(fact) < self.facts.index(first) or first.said == said)
        if fact.forms("item"):
            meant = self.kinds.meant(fact)
            place(fact, len(meant) > 1 or not fact.form("item").word("det"))

    def _ask(self, fact: Form) -> None:
        kinds = self.kinds.meant(fact)
        require(all(map(self.kinds.are_all, fact.forms("noun"))), "it asks about something else", fact)
        unit = fact.word("per") or self.unit
        scale = conversion(self.draft, self.unit, unit)
        require(
            fact.word("per") or fact.word("each") or not self.unit, "it asks for a count of what is measured"
        )
        counted = ("", len(self.kinds.all)) in self.totals
        if all(kind.words & set(ORDINALS) for kind in kinds) and fact.word("each"):
            kinds = sorted(kinds, key=lambda kind: min(map(ORDINALS.index, kind.words & set(ORDINALS))))
        said, labels = fact.said, [self._label(kind) for kind in kinds]
        # "How many sheep in all?" may take in the lambs that they were compared with.
        place(fact, len(kinds) > 1 or not fact.word("sum") or counted or self.valued)
        if fact.word("gap"):
            gap = (self.unknowns[kinds[0]] - self.unknowns[kinds[1]]) * int(fact.word("gap"))
            more, fewer = labels[:: int(fact.word("gap"))]
            self.draft.ask_excess(gap * scale, f"excess of {more} over {fewer}", unit, said)
        elif (
            len(kinds) == 1
            or fact.word("each")
            or (counted and fact.word("joined") == "and" and not fact.word("sum"))
        ):
            for kind in kinds:
                self.draft.ask(self.unknowns[kind] * scale, self._label(kind), unit or kind.unit, said)
        else:
            summed = fact.word("sum") or len(items(fact)) == 1
            require(summed and not counted, "cannot tell whether it asks for each kind or for their total")
            self.draft.ask(self._count(fact) * scale, " and ".join(labels) + " in all", unit, said)
