"""How much of each stuff goes into a mixture of a given strength or price."""

import re
from fractions import Fraction
from itertools import pairwise

from serving.word_problems.grammar.arithmetic import factor
from serving.word_problems.grammar.checks import only, place, require
from serving.word_problems.grammar.context import check_one_person, split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form, Misfit, deep_forms, deep_words, tagged
from serving.word_problems.grammar.lexicon import is_a, stem
from serving.word_problems.grammar.quantities import (
    common_unit,
    conversion,
    measured,
    money_unit,
    number,
    scale_of,
)
from serving.word_problems.grammar.topics import stuffs
from serving.word_problems.grammar.topics.stuffs import Stuff, content_words, name_words

MIXING = "mix|blend|combin|add|assort|mak|made|produc|creat|of each|together"
UNCLEAR = "cannot tell which of the things mixed this is"


def interpret(facts: list[Form]) -> Draft:
    opening, facts = split_opening(facts)
    for fact in opening:  # it may not bring in a further stuff
        place(fact, not any(is_a(verb, "MIX") or verb == "contain" for verb in fact.words("verb")))
    check_one_person(
        [fact for fact in facts if not (is_a(fact.form("who").head, "KEEPER") and len(fact.actor) == 1)]
    )
    if tagged(facts, "replace"):
        return _Mixture(facts).replacement()
    # A full tank that is added to is one more stuff of known amount.
    return _Mixture(
        [Form((("is", "source"), *fact)) if fact.tag == "filled" else fact for fact in facts]
    ).setup()


class _Mixture:
    def __init__(self, facts: list[Form]) -> None:
        self.facts = facts
        self.draft = Draft()
        self.draft.assume("amounts_add")
        prices = deep_forms(facts, "price")
        require(bool(prices) != bool(deep_forms(facts, "strength")), "it needs either strengths or prices")
        self.money = money_unit(prices) if prices else ""
        self._check_levels(prices)
        amounts = [q.word("unit") for q in deep_forms(facts, "q")]
        self.unit = common_unit(deep_words(prices, "per") or amounts or deep_words(facts, "in"))
        bulk = scale_of(self.unit).startswith(("weight", "volume", "cup"))
        require(bulk, "it does not measure by weight or volume")
        self.substance = set() if prices else stuffs.substance(facts)
        self.sources: list[Stuff] = []
        # Beside only one solution that is to be made stronger, "alcohol" can only be pure alcohol.
        levels = {number(strength) for strength in deep_forms(self._mentions(), "strength")}
        self.neat = len(levels) == 1 and any(
            re.search(r"\badd", said) for said in deep_words(tagged(facts, "ask"), "said")
        )

    def _check_levels(self, prices: list[Form]) -> None:
        """A price with no unit must recall one that has, or share it, as in "$6 and $8 a pound"."""
        rates = {number(price) for price in prices if price.word("per")}
        for fact in self.facts:
            beside = [one for one in tagged(self.facts, "source") if one.said == fact.said]
            packed = fact.form("q") or fact.word("held") or any(is_a(word, "PACK") for word in fact.nouns)
            shared = fact.tag == "source" and not packed and deep_words(beside, "per")
            for price in deep_forms([fact], "price"):
                require(number(price) in rates or shared, "its price is not by weight or volume", fact)

    def _level(self, fact: Form) -> Fraction | None:
        if fact.form("price"):
            return measured(self.draft, fact.form("price"), self.money)
        if fact.form("strength"):
            require(number(fact.form("strength")) <= 100, "a strength is over 100%", fact)
            return number(fact.form("strength")) / 100
        words = name_words(fact)
        if self.money or not words:
            return None
        # Beside salt water, "this water" is not pure, and beside 2% milk, neither is milk.
        salted = any(
            "water" in name_words(one) and one.form("strength") for one in tagged(self.facts, "source")
        )
        water = words == {"water"} and "water" not in self.substance and (fact.word("pure") or not salted)
        neat = words == self.substance and (
            fact.word("pure")
            or (self.neat and not any(is_a(word, "CARRIER") for word in words))
            or words <= {"water", "salt", "sugar"}
        )
        require(water or neat or not fact.word("pure"), "cannot tell how strong this is", fact)
        if not water and not neat:
            return None
        require(stuffs.is_substance(self.substance), "cannot tell how strong this is", fact)
        self.draft.assume("pure_substance")
        if water:
            return self.draft.cite("share of anything else in water", Fraction(0))
        return self.draft.cite("share of a substance in its pure form", Fraction(1))

    def _source(self, fact: Form) -> Stuff:
        level, words = self._level(fact), name_words(fact)
        if level is not None:
            meant = only((stuff for stuff in self.sources if stuff.level == level), UNCLEAR, fact)
        elif fact.word("pick"):
            meant = self.sources[int(fact.word("pick"))]
        elif fact.word("grade") and self.sources[0].mention.form(fact.word("by")):
            meant = sorted(self.sources, key=lambda stuff: stuff.level)[fact.word("grade") == "high"]
        else:  # a name alone may leave out only what both stuffs are called
            shared = self.sources[0].words & self.sources[1].words
            named = (one for one in self.sources if words and one.words - shared <= words <= one.words)
            meant = only(named, UNCLEAR, fact)
        paired = {word for pair in tagged(self.facts, "pair") for word in name_words(pair)}
        new = content_words(fact) - meant.words - paired - self.substance
        general = not content_words(meant.mention) and not self.money
        shared = {word for stuff in self.sources for word in stuff.words if not content_words(meant.mention)}
        require(general or new <= shared, UNCLEAR, fact)
        if words and words != meant.words:
            self.draft.identify(meant.name, Stuff(meant.level, fact).name)
        return meant

    def _mentions(self) -> list[Form]:
        found = []
        for fact in tagged(self.facts, "source", "ask", "compared"):
            found += fact.forms("a") + fact.forms("b") if fact.tag == "compared" else [fact]
        return found

    def _gather(self) -> None:
        for fact in self._mentions():
            if (level := self._level(fact)) is None:
                continue
            require(level not in self._levels(), "cannot tell the mixture from what goes into it", fact)
            if all(stuff.level != level for stuff in self.sources):
                self.sources.append(Stuff(level, fact))
            else:
                require(not fact.word("fresh"), "two of the things mixed are alike", fact)
        two = len(self.sources) == 2 and set(deep_words(self.facts, "count")) <= {"2"}
        require(two, "it does not mix exactly two things")
        self._check_names()
        particular = [fact for fact in self._mentions() if not fact.word("each") + fact.word("pick")]
        self.sources = list(dict.fromkeys([self._source(fact) for fact in particular]))
        for fact in tagged(self.facts, "source"):
            stuff = self._source(fact)
            place(fact, not fact.word("made") and not (fact.word("some") and stuff.amounts))
            stuff.amounts += [fact] if fact.form("q") else []

    def _check_names(self) -> None:
        """A phrase with no strength or price of its own must name what is mixed, or the mixture."""
        named = {word for stuff in self.sources for word in stuff.words}
        story = " ".join(deep_words(self.facts, "said")).lower()
        require(not self.money or re.search(MIXING, story), "it does not say that anything is mixed")
        targets = tagged(self.facts, "target")
        made = {word for fact in targets if fact.deep("n") for word in name_words(fact)}
        for earlier, fact in pairwise([Form(), *self.facts]):
            general = all(is_a(word, "STUFF", "BLEND") for word in fact.nouns)
            if fact.tag == "pair":
                place(fact, fact.word("sorts") or general or name_words(fact) & named)
            elif fact.word("each"):
                place(fact, general or content_words(fact) <= named | made | self.substance)
            elif fact.tag == "target":
                mixed = stem(fact.head) in named | self.substance or stuffs.is_mixture(fact.head)
                require(mixed or not fact.nouns, "this is not known to be a mixture", fact.head)
                blend = any(is_a(word, "BLEND") for word in fact.nouns[-1:])
                place(
                    fact, fact.deep("n") or fact.word("result") or blend or name_words(fact) <= named | made
                )
            elif earlier.tag == fact.tag == "source" and earlier.nouns and self._level(earlier) is None:
                # "Milk with 2% fat" is one stuff, not two that are mixed.
                joined = f"{earlier.words('w')[-1]} with" in fact.said.lower()
                place(fact, not (joined and fact.word("named") and not fact.form("q")))

    def _levels(self) -> list[Fraction]:
        return [level for fact in tagged(self.facts, "target") if (level := self._level(fact)) is not None]

    def _target(self) -> tuple[Fraction, str]:
        """The mixture's strength or price, and the sentence that gives it."""
        level = only(self._levels(), "it does not describe one mixture")
        return level, next(
            fact.said for fact in tagged(self.facts, "target") if self._level(fact) is not None
        )

    def replacement(self) -> Draft:
        """Some of a full tank is drawn off, and as much of another stuff is put in."""
        unclear = "it does not describe one replacement"
        tank, added, target, question = (
            only(tagged(self.facts, tag), unclear) for tag in ("filled", "source", "target", "replace")
        )
        require(len(self.facts) == 4 and tank.form("q") and not added.form("q"), unclear)
        drained = question.word("drained")
        place(
            question,
            not drained or is_a(drained, "BLEND") or stem(drained) in name_words(tank) - self.substance,
        )
        volume = measured(self.draft, tank.form("q"), self.unit)
        require(
            all(measured(self.draft, q, self.unit) == volume for q in target.forms("q")),
            "the volume changes",
            target,
        )
        old, new = self._level(tank), self._level(added)
        if old is None or new is None:
            raise Misfit("it does not give each strength")
        swapped = self.draft.unknown("amount replaced", self.unit, "amount", Stuff(new, added).name)
        level, said = self._target()
        content = (known(volume) - swapped) * old + swapped * new
        self.draft.equate(content, known(volume * level), said, *deep_words(self.facts, "said"))
        require(
            all(value <= volume for value in self.draft.values([swapped])), "it replaces more than there is"
        )
        self._ask(question, swapped, "amount replaced")
        return self.draft.finish("mixture")

    def _ask(self, question: Form, amount: Sum, label: str) -> None:
        unit = question.word("in") or self.unit
        if question.word("elided"):  # "How many liters of this, and how many of that?"
            unit = only(deep_words(self.facts, "in"), "it does not say in which unit to answer", question)
        self.draft.ask(amount * conversion(self.draft, self.unit, unit), label, unit, question.said)

    def _amount(self, facts: list[Form]) -> Sum:
        sizes = (measured(self.draft, fact.form("q"), self.unit) for fact in facts)
        return known(only(sizes, "it gives two amounts of one thing", facts[-1]))

    def setup(self) -> Draft:
        self._gather()
        amounts = {
            stuff: self.draft.unknown(stuff.label, self.unit, "amount", stuff.name) for stuff in self.sources
        }
        for stuff in (stuff for stuff in self.sources if stuff.amounts):
            self.draft.equate(amounts[stuff], self._amount(stuff.amounts), stuff.amounts[0].said)
        made = total(amounts.values())
        givens = [stuff.mention.said for stuff in self.sources]
        if sized := [fact for fact in tagged(self.facts, "target") if fact.forms("q")]:
            require(not any(stuff.amounts for stuff in self.sources), "cannot tell whether all of it is used")
            self.draft.equate(made, self._amount(sized), sized[0].said)
            made = self._amount(sized)
            givens.append(sized[0].said)
        for fact in tagged(self.facts, "compared"):
            first, second = (amounts[self._source(fact.form(side))] for side in "ab")
            gap = measured(self.draft, fact.form("gap"), self.unit) if fact.form("gap") else 0
            step = known(-gap if "less" in fact.deep("way") else gap)
            place(fact, first != second)
            self.draft.equate(first, second * factor(fact.form("k")) + step, fact.said)
        content = total(amounts[stuff] * stuff.level for stuff in self.sources)
        if pure := tagged(self.facts, "content"):
            place(pure[-1], len(pure) == 1 and not self._levels() and not self.money)
            self.draft.equate(content, self._amount(pure), pure[0].said, *givens)
        else:
            level, said = self._target()
            self.draft.equate(content, made * level, said, *givens)
        for fact in tagged(self.facts, "ask"):
            self._answer(fact, amounts)
        return self.draft.finish("mixture")

    def _answer(self, fact: Form, amounts: dict[Stuff, Sum]) -> None:
        said = fact.said
        for stuff in self.sources if fact.word("each") else [self._source(fact)]:
            # The mixture holds more water, or more acid, than was added in pure form.
            held = re.search(r"\b(is|are|be|was|were) (there|in)\b|contain$", said)
            place(fact, not stuff.amounts and (self.money or 0 < stuff.level < 1 or not held))
            self._ask(fact, amounts[stuff], stuff.label)
