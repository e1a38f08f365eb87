"""How much of each stuff goes into a mixture of a given strength or price."""

import re
from fractions import Fraction
from itertools import pairwise

from serving.word_problems.grammar.arithmetic import factor
from serving.word_problems.grammar.context import split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import (
    Form,
    Misfit,
    confirm,
    deep_forms,
    deep_words,
    only,
    place,
    require,
    tagged,
)
from serving.word_problems.grammar.lexicon import is_a, listed, stem
from serving.word_problems.grammar.quantities import (
    common_unit,
    conversion,
    is_money,
    measured,
    money_unit,
    number,
    scale_of,
    written,
)
from serving.word_problems.grammar.topics.blends import (
    Stuff,
    check_wording,
    content_words,
    is_bill,
    is_general,
    is_measured,
    is_stuff,
    name_words,
    names_the_whole,
    priced_by_unit,
    recalls_both,
    shares_unit,
    substance,
)
from serving.word_problems.grammar.topics.parties import check_one_person
from serving.word_problems.setup import Setup

MIXING = "mix|blend|combin|add|assort|mak|made|produc|creat|of each|together"
MIXES = {"mix", "combine", "blend", "add", "pour", "melt", "stir"}


def interpret(facts: list[Form]) -> Setup:
    opening, facts = split_opening(facts)
    require(
        not {*MIXES, "contain", "include"} & set(deep_words(opening, "verb")),
        "the opening may name what is mixed",
    )
    check_wording(facts)
    facts = [priced_by_unit(fact) for fact in facts if not recalls_both(fact, facts)]
    if tagged(facts, "replace"):
        return _Mixture(facts).replacement()
    # A full tank that is added to is one more stuff of known amount.
    mixture = _Mixture([Form((("is", "source"), *fact)) if fact.tag == "filled" else fact for fact in facts])
    if tagged(facts, "gauged"):
        return mixture.missing_level()
    return mixture.evaporation() if tagged(facts, "dried") else mixture.setup()


class _Mixture:
    def __init__(self, facts: list[Form]) -> None:
        self.facts = facts
        self.draft = Draft()
        prices = deep_forms(facts, "price")
        require(bool(prices) != bool(deep_forms(facts, "strength")), "it needs either strengths or prices")
        self.money = money_unit(prices) if prices else ""
        for fact in facts:
            if fact.form("water"):
                place(fact, number(fact.form("water")) + number(fact.form("strength")) == 100)
        pers = deep_words(prices, "per")
        # "The $9 coffee" may recall a price by the pound, but may not be the only word on it.
        rates = {number(price) for price in prices if price.word("per")}
        self.bills = [fact for fact in tagged(facts, "target") if is_bill(fact, rates)]
        prices = [price for price in prices if price not in deep_forms(self.bills, "price")]
        for fact in facts:  # "worth $6 and $8 a pound" gives the unit once for both
            shared = not fact.form("q") and shares_unit(fact, facts)
            for price in deep_forms([fact], "price"):
                by_unit = number(price) in rates or shared or price not in prices
                require(
                    by_unit and not (price in prices and deep_words([fact], "total")),
                    "a price is not by weight or volume",
                )
        written_units = pers or [q.word("unit") for q in deep_forms(facts, "q")] or deep_words(facts, "in")
        self.unit = common_unit(written_units)
        require(
            scale_of(self.unit).startswith(("weight", "volume", "cup", "barrel", "bushel", "cubic")),
            "it does not measure by weight or volume",
        )
        self.substance = set() if prices else substance(facts)
        self.sources: list[Stuff] = []
        # Beside only one solution that is to be made stronger, "alcohol" can only be pure alcohol.
        self.neat: set[str] = set()
        levels = {self._level(fact) for fact in self._mentions()} - {None}
        if len(levels) == 1 and re.search(
            r"\badd", " ".join(fact.word("said") for fact in tagged(facts, "ask"))
        ):
            self.neat = {word for word in self.substance if not is_a(word, "CARRIER")}

    def _level(self, fact: Form) -> Fraction | None:
        if fact in self.bills:
            if not fact.form("q"):
                return None
            size = measured(self.draft, fact.form("q"), self.unit)
            require(size, "the mixture is of nothing")
            return measured(self.draft, fact.form("price"), self.money) / size
        if fact.form("price"):
            return measured(self.draft, fact.form("price"), self.money)
        if fact.form("strength"):
            require(number(fact.form("strength")) <= 100, "a strength is over 100%")
            return number(fact.form("strength")) / 100
        words = name_words(fact)
        if self.money or not words:
            return None
        if words == {"water"} and "water" not in self.substance:
            return self.draft.cite("share of anything else in water", Fraction(0))
        if words <= self.substance and (
            fact.word("pure") or words == self.neat or words in ({"water"}, {"salt"}, {"sugar"})
        ):
            return self.draft.cite("share of a substance in its pure form", Fraction(1))
        require(not fact.word("pure"), f"cannot tell the strength of pure {' '.join(fact.words('w'))}")
        return None

    def _source(self, fact: Form) -> Stuff:
        level = self._level(fact)
        if level is None and (fact.word("grade") or fact.word("pick")):
            require(len(self.sources) == 2, "it does not mix exactly two stuffs")
            graded = sorted(self.sources, key=lambda stuff: stuff.level)[fact.word("grade") == "high"]
            meant = self.sources[int(fact.word("pick"))] if fact.word("pick") else graded
            paired = {word for pair in tagged(self.facts, "pair") for word in name_words(pair)}
            require(
                content_words(fact) <= meant.words | paired,
                f"cannot tell what '{' '.join(fact.words('w'))}' is",
            )
            return meant
        if level is None:
            named = [stuff for stuff in self.sources if name_words(fact) and name_words(fact) <= stuff.words]
            return only(named, f"cannot tell what '{' '.join(fact.words('w'))}' refers to")
        return only(
            (stuff for stuff in self.sources if stuff.level == level), "it names a stuff that is not mixed"
        )

    def _mentions(self) -> list[Form]:
        found = []
        for fact in tagged(self.facts, "source", "ask", "compared"):
            found += fact.forms("a") + fact.forms("b") if fact.tag == "compared" else [fact]
        return found

    def _gather(self) -> None:
        target = self._target_level() if self._levels() else None
        for fact in self._mentions():
            level = self._level(fact)
            if level is None:
                continue
            require(level != target, "cannot tell the mixture from what goes into it")
            if all(stuff.level != level for stuff in self.sources):
                mark = fact.form("price") or fact.form("strength")
                name = " ".join(fact.words("w")) or "mixture"
                self.sources.append(Stuff(level, f"{written(mark)} {name}" if mark else name))
            elif fact.word("fresh"):
                raise Misfit("two stuffs are alike")
            elif self.money:
                earlier = self._source(fact).words
                require(
                    not content_words(fact)
                    or earlier & content_words(fact)
                    or all(is_a(word, "BLEND") for word in earlier),
                    "two stuffs have one price",
                )
            self._source(fact).words |= name_words(fact)
        require(len(self.sources) == 2, "it does not mix exactly two stuffs")
        require(set(deep_words(self.facts, "count")) <= {"2"}, "it does not mix exactly two stuffs")
        self._check_names()
        self._check_neighbours()
        mentions = [fact for fact in self._mentions() if not is_general(fact)]
        self.sources = list(dict.fromkeys([self._source(fact) for fact in mentions]))
        for fact in tagged(self.facts, "source"):
            stuff = self._source(fact)
            place(fact, not fact.word("made") and not (fact.word("some") and stuff.amounts))
            stuff.amounts += [measured(self.draft, q, self.unit) for q in fact.forms("q")]

    def _check_names(self) -> None:
        """A phrase with no strength or price of its own must name what is mixed, or the mixture."""
        named = {word for stuff in self.sources for word in stuff.words}
        for fact in tagged(self.facts, "pair"):
            blends = any(is_a(word, "BLEND") for word in fact.words("w"))
            place(fact, fact.word("sorts") or blends or name_words(fact) & named or is_stuff(fact))
        targets = tagged(self.facts, "target")
        story = " ".join(fact.word("said") for fact in self.facts).lower()
        require(not self.money or re.search(MIXING, story), "it does not say that anything is mixed")
        for fact in targets:  # "the tank now holds" speaks of a tank that was named before
            place(fact, not fact.word("vat") or story.count(fact.word("vat")) > 1)
        for fact in self.bills:  # "$24 on 8 pounds of nuts" may be the nuts alone
            place(fact, names_the_whole(fact, self.sources))
        made = {word for fact in targets if is_measured(fact) for word in name_words(fact)}
        for index, fact in enumerate(targets):
            if fact.word("recalled"):  # "makes 9 liters of punch. The punch is 20% juice"
                recalls = any(name_words(fact) <= name_words(earlier) for earlier in targets[:index])
                place(fact, recalls and not name_words(fact) <= named)
            blend = any(is_a(word, "BLEND") for word in fact.words("w")[-1:])
            place(fact, is_measured(fact) or fact.word("result") or blend or name_words(fact) <= named | made)
        for fact in self.facts:
            place(
                fact,
                not fact.word("each")
                or is_stuff(fact)
                or content_words(fact) <= named | made | self.substance,
            )

    def _check_neighbours(self) -> None:
        for earlier, fact in pairwise([Form(), *self.facts]):
            place(fact, not fact.word("it") or earlier.tag == "target")
            if earlier.tag == fact.tag == "source" and earlier.words("w") and self._level(earlier) is None:
                # "Milk with 2% fat" is one stuff, not two that are mixed.
                joined = f"{earlier.words('w')[-1]} with" in fact.word("said").lower()
                place(fact, not (joined and fact.word("named") and not fact.form("q")))

    def _levels(self) -> list[Fraction]:
        return [level for fact in tagged(self.facts, "target") if (level := self._level(fact)) is not None]

    def _target_level(self) -> Fraction:
        return only(self._levels(), "it does not describe one mixture")

    def replacement(self) -> Setup:
        """Some of a full tank is drawn off, and as much of another stuff is put in."""
        tank, added, target, question = (
            only(tagged(self.facts, tag), "it does not describe one replacement")
            for tag in ("filled", "source", "target", "replace")
        )
        require(
            len(self.facts) == 4 and tank.form("q") and not added.form("q"),
            "it does not describe one replacement",
        )
        place(question, stem(question.word("drained")) not in self.substance)
        volume = measured(self.draft, tank.form("q"), self.unit)
        require(
            not target.form("q") or measured(self.draft, target.form("q"), self.unit) == volume,
            "the volume changes",
        )
        old, new = self._level(tank), self._level(added)
        if old is None or new is None:
            raise Misfit("it does not give each strength")
        swapped = self.draft.unknown("amount replaced", self.unit, "amount")
        content = (known(volume) - swapped) * old + swapped * new
        self.draft.equate(content, known(volume * self._target_level()), question.word("said"))
        require(
            all(value <= volume for value in self.draft.values([swapped])), "it replaces more than there is"
        )
        self._ask(question, swapped, "amount replaced")
        return self.draft.finish("mixture")

    def evaporation(self) -> Setup:
        """Water leaves, and all of the substance stays."""
        source, question = (
            only(tagged(self.facts, tag), "it does not describe one solution") for tag in ("source", "dried")
        )
        level = self._level(source)
        plain = len(self.facts) == 3 and len(deep_forms(self.facts, "q")) == 1 and source.form("q")
        if level is None or not plain or self.money or "water" in self.substance:
            raise Misfit("it does not describe one solution")
        volume = measured(self.draft, source.form("q"), self.unit)
        gone = self.draft.unknown("water evaporated", self.unit, "amount")
        rest = (known(volume) - gone) * self._target_level()
        self.draft.equate(known(volume * level), rest, question.word("said"))
        self._ask(question, gone, "water evaporated")
        return self.draft.finish("mixture")

    def missing_level(self) -> Setup:
        """Both amounts are known, and the question is the strength or the price of one stuff."""
        question = only(tagged(self.facts, "gauged"), "it does not ask one question")
        sources = tagged(self.facts, "source")
        others = len(self.facts) - len(sources) - len(tagged(self.facts, "target"))
        place(question, len(sources) == 2 and others == 1 and all(fact.form("q") for fact in sources))
        blank = only((fact for fact in sources if self._level(fact) is None), "it gives each strength")
        rated = sources[sources[0] is blank]
        told_apart = question.word("grade") or not name_words(question) <= name_words(rated)
        told_apart = told_apart or (question.word("latter") and blank is sources[1])
        place(question, name_words(question) <= name_words(blank) and told_apart)
        place(
            question,
            question.word("grade") == blank.word("grade") and question.word("per") in ("", self.unit),
        )
        place(question, (question.word("wanted") == "price") == bool(self.money))
        check_one_person(self.facts)
        sizes = [measured(self.draft, fact.form("q"), self.unit) for fact in (blank, rated)]
        stated = deep_forms(tagged(self.facts, "target"), "q")
        place(question, all(measured(self.draft, q, self.unit) == sum(sizes) for q in stated))
        label = f"{question.word('wanted')} of the {' '.join(blank.words('w'))}"
        level = self.draft.unknown(label, self.money or "percent", "amount")
        self.draft.ask(level, label, self.money or "percent")
        content = level * sizes[0] * Fraction(1, 1 if self.money else 100)
        content += known(sizes[1] * (self._level(rated) or 0))
        self.draft.equate(content, known(sum(sizes) * self._target_level()), question.word("said"))
        confirm(
            self.money or all(value <= 100 for value in self.draft.values([level])), "a strength is over 100%"
        )
        return self.draft.finish("mixture")

    def _ask(self, question: Form, amount: Sum, label: str) -> None:
        unit = question.word("in") or self.unit
        if question.word("elided"):  # "How many liters of this, and how many of that?"
            unit = only(deep_words(self.facts, "in"), "it does not say in which unit to answer")
        require(not is_money(unit), "it asks for money")
        self.draft.ask(amount * conversion(self.draft, self.unit, unit), label, unit)

    def _unknown_level(self, question: Form, made: Sum) -> Sum:
        """The strength or the price of what two known amounts make."""
        by_price = question.word("wanted") == "price"
        place(question, not made.terms and not self._levels() and by_price == bool(self.money))
        words = " ".join(fact.word("said") for fact in self.facts).lower().split()
        place(question, question.word("mixed") or any(listed(word).get("MIX") in MIXES for word in words))
        place(question, question.word("per") in ("", self.unit))
        label, unit = ("price", self.money) if by_price else ("strength", "percent")
        level = self.draft.unknown(f"{label} of the mixture", unit, "amount")
        self.draft.ask(level, f"{label} of the mixture", unit)
        return level * Fraction(1, 1 if by_price else 100)

    def _compare(self, fact: Form, amounts: dict[Stuff, Sum]) -> None:
        first, second = (self._source(fact.form(side)) for side in "ab")
        place(fact, first is not second)
        gap = fact.form("gap")
        step = measured(self.draft, gap, self.unit) if gap else Fraction(0)
        sign = -1 if "less" in deep_words([fact], "way") else 1
        self.draft.equate(
            amounts[first], amounts[second] * factor(fact.form("k")) + known(step * sign), fact.word("said")
        )

    def setup(self) -> Setup:
        self._gather()
        check_one_person(self.facts)
        amounts: dict[Stuff, Sum] = {}
        for stuff in self.sources:
            if stuff.amounts:
                amounts[stuff] = known(only(stuff.amounts, f"it gives two amounts of {stuff.label}"))
            else:
                amounts[stuff] = self.draft.unknown(stuff.label, self.unit, "amount")
        targets = tagged(self.facts, "target")
        made = total(amounts.values())
        if sizes := [measured(self.draft, q, self.unit) for fact in targets for q in fact.forms("q")]:
            require(
                not any(stuff.amounts for stuff in self.sources), "cannot tell whether all of a stuff is used"
            )
            size = known(only(sizes, "it gives two amounts of the mixture"))
            self.draft.equate(made, size, next(fact for fact in targets if fact.forms("q")).word("said"))
            made = size
        for fact in tagged(self.facts, "compared"):
            self._compare(fact, amounts)
        content = total(amounts[stuff] * stuff.level for stuff in self.sources)
        if wanted := tagged(self.facts, "level"):
            question = only(wanted, "it does not ask one question")
            self.draft.equate(content, made * self._unknown_level(question, made), question.word("said"))
        elif pure := tagged(self.facts, "content"):
            fact = only(pure, "it does not describe one mixture")
            place(fact, not self._levels() and not self.money)
            self.draft.equate(
                content, known(measured(self.draft, fact.form("q"), self.unit)), fact.word("said")
            )
        elif unsized := [bill for bill in self.bills if not bill.form("q")]:
            bill = only(unsized, "it does not describe one mixture")
            place(bill, not self._levels() and (sizes or tagged(self.facts, "compared")))
            paid = measured(self.draft, bill.form("price"), self.money)
            self.draft.equate(content, known(paid), bill.word("said"))
        else:
            self.draft.equate(content, made * self._target_level(), targets[0].word("said"))
        for fact in tagged(self.facts, "ask"):
            if fact.word("whole"):
                self._ask(fact, made, "mixture")
            elif fact.word("sole"):
                stuff = only((one for one in self.sources if not one.amounts), "it does not say of what")
                place(fact, re.search(r"(?i)how many \w+ (\w+ ){1,4}add(ed)?\b(?! it)", fact.word("said")))
                self._ask(fact, amounts[stuff], stuff.label)
            else:
                for stuff in self.sources if fact.word("each") else [self._source(fact)]:
                    # The mixture holds more water, or more acid, than was added in pure form.
                    held = re.search(r"\b(is|are|be|was|were) (there|in)\b|contain$", fact.word("said"))
                    place(fact, self.money or 0 < stuff.level < 1 or not held)
                    self._ask(fact, amounts[stuff], stuff.label)
        return self.draft.finish("mixture")
