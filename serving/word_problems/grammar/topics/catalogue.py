"""The kinds in a counting problem, and what one of each is worth."""

from fractions import Fraction

from serving.word_problems.grammar.checks import require
from serving.word_problems.grammar.draft import Draft
from serving.word_problems.grammar.forms import Form, deep_words, tagged
from serving.word_problems.grammar.lexicon import is_a, is_ordinary, is_plural, numbers, singular, stem, units
from serving.word_problems.grammar.quantities import number, scale_of, written
from serving.word_problems.grammar.things import Kind, Kinds, keys, phrase

COMMON_RATES = {"money": "dollar", "leg": "leg", "wheel": "wheel"}  # by dimension, the table of facts


def dimension(quantity: Form) -> str:
    """What a quantity measures: a scale of units, or a counted noun. A bare number is money."""
    if noun := quantity.word("noun"):
        return "person" if is_a(noun, "PERSON") else stem(noun)
    return scale_of(quantity.word("unit") or "dollar")


def size(quantity: Form) -> Fraction:
    unit = quantity.word("unit")
    return number(quantity) * (units()[unit][1] if unit in units() else 1)


def items(fact: Form) -> list[Form]:
    """A fact's things. In "red and blue pens" or "$1 and $2 coins" the last noun serves them all."""
    things = fact.forms("item")
    if len(things) < 2:
        return things
    if face := things[0].word("face"):  # in "5 and 10 dollar bills" the 5 is dollars too
        measure = [part for part in things[-1].form("tag") if part[0] != "n"]
        things[0] = Form((("tag", Form((("n", face), *measure))),))
    if things[0].word("pack") and not things[-1].word("pack") and not is_plural(things[-1].head):
        things[-1] = Form((*things[-1], ("pack", things[0].word("pack"))))  # "bags of mulch and soil"
    last = things[-1].nouns
    if not last or not is_plural(last[-1]) or not (len(last) > 1 or things[-1].form("tag")):
        return things
    if all(item.form("tag") and not item.nouns for item in things[:-1]):
        return [*(Form((*item, *(("w", word) for word in last))) for item in things[:-1]), things[-1]]
    return [
        item if any(map(is_plural, item.nouns)) or item.word("det") else Form((*item, ("w", last[-1])))
        for item in things
    ]


def with_bills(form: Form) -> Form:
    """Where a text speaks of "$5 bills", its "fives" are those."""
    value = numbers("dollar").get(" ".join(form.nouns), 0)
    if value >= 1 and not form.forms("tag"):
        return Form((("tag", Form((("n", str(value)), ("unit", "dollar")))), ("w", "bills")))
    return Form((name, with_bills(part) if isinstance(part, Form) else part) for name, part in form)


class Catalogue(Kinds):
    def __init__(self, draft: Draft, facts: list[Form]) -> None:
        super().__init__(draft)
        self.pers: set[str] = set()  # the units that prices are given per
        self.lots: list[Form] = []  # "the pens cost $6" may be the price of them all
        statements = [fact for fact in facts if fact.tag != "ask"]
        # For the labels of kinds that have only a price.
        self._whole = next((item for fact in tagged(facts, "count") for item in items(fact)), Form())
        self._counted = keys(
            [word for fact in tagged(facts, "count") for word in fact.forms("item")[0].nouns[-1:]]
        )
        self._take_in_all(statements)
        if not self.all:
            for item in (item for fact in tagged(facts, "ask") for item in items(fact)):
                self._declare(item)
        require(2 <= len(self.all) <= 4, "it does not name two to four kinds of thing")
        self.check_distinct()
        for noun in (word for kind in self.all for word in kind.spelled[-1:]):
            total = (
                is_a(noun, "FEATURE") or stem(noun) == "head" or (is_plural(noun) and is_a(noun, "TAKINGS"))
            )
            require(not total, "this is a total, and no kind of thing", noun)
        self.priced = {name for kind in self.all for name in kind.rates}
        self._note_general_nouns(statements)
        first = next((fact for fact in statements if fact.forms("item")), Form())
        if first.tag in ("count", "scene") and len(items(first)) == 1 and items(first)[0].nouns:
            self.take_as_general(items(first)[0])

    def _take_in_all(self, statements: list[Form]) -> None:
        """After "9 beads, some red and some blue", "red beads" are no new kind."""
        divided = any(fact.word("whole") or fact.tag == "part" for fact in statements)
        counted = [item for fact in tagged(statements, "count")[:1] for item in fact.forms("item")]
        lent = keys(counted[0].nouns[-1:]) if divided and len(counted) == 1 else set()
        for fact in statements:
            own, self.general = self.general, self.general | lent
            self._take_in(fact)
            self.general -= lent - own - keys(fact.form("about").nouns)

    def _take_in(self, fact: Form) -> None:
        things = items(fact)
        if fact.tag == "rate":
            about = fact.form("about").nouns
            for item, price in zip(things, fact.forms("q"), strict=True):
                self._set_rate(self._priced_kind(item, price, about), price)
        elif fact.tag == "part":
            for item in things:
                if not item.word("pick"):
                    self._declare(item)
        elif len(things) > 1 or (things and things[0].form("tag")):
            require(len({self._declare(item) for item in things}) == len(things), "it lists a kind twice")
        for part in fact.walk() if fact.tag not in ("rate", "count", "value") else []:
            for item in part.forms("a") + part.forms("b") + (items(part) if part.tag == "number" else []):
                self._declare(item)

    def _priced_kind(self, item: Form, price: Form, about: list[str]) -> Kind:
        by, head = price.word("by"), Kind(item.nouns, "")
        if (
            is_a(by, "PACK")
            and item.nouns
            and not (item.word("pack") or head.is_person or head.falls_under(stem(by)))
        ):
            item = Form((*item, ("pack", singular(by))))  # mulch at $4 a bag is counted in bags
        if item.word("again"):  # after "a small pizza", "a large one" is a pizza
            require(self.all and self.all[-1].spelled[1:], "cannot tell what 'one' refers to")
            item = Form((*item, ("w", self.all[-1].spelled[-1])))
        if item.word("pick"):
            self.general.update(map(stem, about + item.nouns))
            kind = self.add(Form(), f"{written(price)} {' '.join(about) or phrase(self._whole) or 'items'}")
            kind.name = [*(about or item.nouns or self._whole.name()), *price.figure()]
            return kind
        lot = item.word("det") not in ("", "a", "an") and is_plural(item.word("w") and item.head)
        if lot and not price.word("each"):
            self.lots.append(item)
        # Beside "adult tickets", "student tickets" are a kind, and not what all the prices are about.
        sibling = about[1:] and any(one.spelled[1:] and one.head == stem(about[-1]) for one in self.all)
        require(not sibling or keys(about) <= self.general, "cannot tell what its price is for", item)
        for noun in about[-1:]:  # a price for adults is for getting in, or for what is counted
            goods = is_a(singular(noun), "GOODS") and "ticket" not in self._counted
            admits = is_a(singular(noun), "ADMISSION", "ADMITS")
            require(
                goods or admits or stem(noun) in self._counted, "cannot tell what this price is for", noun
            )
        kind = self._declare(item)
        if about and not is_a(about[-1], "EVENT", "PLACE"):
            self.general.update(map(stem, about))
            kind.name += [word for word in about if not is_ordinary(word)]
        return kind

    def _declare(self, item: Form) -> Kind:
        tag = item.form("tag")
        if not tag:
            require(item.nouns, "cannot tell which kind is meant")
            return self.declare(item)
        found = self._tagged(tag)
        if found and (not found[0].spelled or keys(item.nouns) & found[0].words):
            return self.one(item)
        # Kinds that only a price tells apart share their noun.
        others = [kind for kind in self.all if kind.words == set(map(stem, item.nouns))]
        named = self.matching(item) if not any(kind.rates for kind in others) else []
        kind = (
            self.find(item) if len(named) == 1 else self.add(item, f"{written(tag)} {phrase(item)}".strip())
        )
        kind.name += tag.figure()
        self._set_rate(kind, tag)
        return kind

    def _set_rate(self, kind: Kind, price: Form) -> None:
        require(
            kind.rates.setdefault(dimension(price), size(price)) == size(price), f"{kind.label} has two rates"
        )
        self.pers.add(price.word("per"))
        if by := price.word("by"):
            own = bool(kind.spelled) and kind.falls_under(stem(by))
            shared = stem(by) in self._counted | self.general and (kind.is_person or not kind.spelled)
            require(own or shared, "a price by this may not be the price of one", by)
            self.general |= set() if own else {stem(by)}

    def _tagged(self, tag: Form) -> list[Kind]:
        return [kind for kind in self.all if kind.rates.get(dimension(tag)) == size(tag)]

    def take_as_general(self, first: Form) -> None:
        """Once a text starts with "baseball cards", that is a name for all its kinds of card."""
        spelled = first.nouns
        whole = Form((("w", spelled[-1]), *(("pack", pack) for pack in first.words("pack"))))
        picks = keys(spelled) & self.telling_words() or not all(
            is_a(word, "SUBJECT", "BLAND", "EVENT") for word in spelled[:-1]
        )
        if "money" in self.priced and not picks and self.are_all(whole):
            self.general |= keys(spelled[:-1])

    def _note_general_nouns(self, statements: list[Form]) -> None:
        """ "20 animals; some are ..." says that the kinds are animals, whatever the word lists know."""
        counted = [
            fact.form("item").nouns
            for fact in tagged(statements, "count")
            if len(fact.forms("item")) == 1 and not self.counted_dimension(fact)
        ]
        wholes = [fact for fact in statements if fact.word("whole")]
        require(all(len(items(fact)) == len(self.all) for fact in wholes), "it names a further kind")
        divided = wholes or tagged(statements, "part")
        if counted[:1] and (
            divided or all(is_a(word, "QUALITY") for kind in self.all for word in kind.spelled)
        ):
            nouns = set(map(stem, counted[0]))
            packs = set(deep_words(tagged(statements, "count")[:1], "pack"))
            related = not self.general or (nouns | packs) & self.general or self.general & {"ticket", "seat"}
            coins = all(kind.falls_under("coin") or kind.head == "bill" for kind in self.all)
            animals = all(kind.falls_under("animal") for kind in self.all)
            # Coins and animals are known, so a listed noun that does not cover them is something else.
            foreign = coins or (animals and is_ordinary(counted[0][-1]))
            if related and not foreign and not nouns & self.telling_words():
                self.general |= nouns | packs

    def counted_dimension(self, fact: Form) -> str:
        """The dimension, if a count such as "58 legs" is a total of what the kinds have."""
        things = fact.forms("item")
        if len(things) != 1 or len(things[0].name()) != 1 or fact.word("unit") or things[0].form("tag"):
            return ""
        name = dimension(Form((("noun", things[0].word("w")),)))
        return name if name in self.priced or name in COMMON_RATES else ""

    def meant(self, fact: Form) -> list[Kind]:
        """The kinds that a fact's things stand for: all of them if it names none."""
        things = [item for item in items(fact) if not item.word("pick")]
        if not things or (len(things) == 1 and not things[0].form("tag") and self.are_all(things[0])):
            return self.all
        return [self.one(item) for item in things]

    def one(self, item: Form) -> Kind:
        if not item.form("tag"):
            return self.find(item)
        found = self._tagged(item.form("tag"))
        require(len(found) == 1, f"cannot tell which kind is at {written(item.form('tag'))}")
        fits = all(stem(word) in self.general or found[0].falls_under(stem(word)) for word in item.nouns)
        require(fits, "cannot tell which of the things this is", item)
        return found[0]

    def rate(self, kind: Kind, name: str) -> Fraction:
        table = COMMON_RATES.get(name, "")
        plain = not kind.pack and len(kind.words - {"coin"}) == 1
        common = (
            [(w, v) for w, v in numbers(table).items() if stem(w) in kind.words] if table and plain else []
        )
        if name in kind.rates:
            agrees = all(value == kind.rates[name] for _, value in common)
            require(agrees, f"{kind.label} are given a value that is not theirs")
            return kind.rates[name]
        require(common, f"it does not say what each of the {kind.label} adds to the total")
        return self.draft.cite(f"{table}s per {common[0][0]}", common[0][1])
