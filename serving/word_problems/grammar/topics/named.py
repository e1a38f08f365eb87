"""A measure of things that have names: the prices in two purchases, or what each of two people has."""

from serving.word_problems.grammar.arithmetic import factor
from serving.word_problems.grammar.context import gender, opening_words, setting_words
from serving.word_problems.grammar.draft import Draft, Sum, total
from serving.word_problems.grammar.forms import (
    Form,
    deep_forms,
    deep_parts,
    deep_words,
    only,
    place,
    require,
    tagged,
)
from serving.word_problems.grammar.lexicon import groups, is_a, is_plural, singular, stem
from serving.word_problems.grammar.quantities import number
from serving.word_problems.grammar.things import ANYTHING, ENTRY, Kind, Kinds, keys, phrase
from serving.word_problems.grammar.topics.gauge import Gauge
from serving.word_problems.setup import Setup

FOODS = frozenset(("food", "snack", "treat", "dessert", "pastry", "candy", "sandwich", "fruit"))


def _generation(noun: str) -> str:
    """Those who are called by these nouns can be each other's peers. Any other noun stands for itself."""
    peers = (
        "brother",
        "sister",
        "sibling",
        "cousin",
        "friend",
        "classmate",
        "neighbor",
        "boy",
        "girl",
        "child",
        "student",
    )
    return "peer" if noun in peers else stem(noun)


def _may_narrow(word: str) -> bool:
    """ "Bars" can be the candy bars of an earlier bill, but "pizzas" need not be its frozen ones."""
    return not any(is_a(word, name) for name in ("BLAND", "CATEGORY", "EVENT", "PLACE"))


class Named:
    def __init__(self, facts: list[Form], gauge: Gauge) -> None:
        self.facts, self.gauge = facts, gauge
        self.draft = Draft()
        self.kinds = Kinds(people=not gauge.is_property)
        self.pers: dict[Kind, str] = {}  # for what is bought by measure, the unit
        self.counted: set[Kind] = set()  # what comes in numbers other than one
        for item in deep_parts([fact for fact in facts if fact.tag != "ask"], "item"):
            kind = self.kinds.declare(item)
            if per := item.word("per"):
                require(self.pers.setdefault(kind, per) == per, "it mixes units")
            if item.word("n") not in ("", "1"):
                require(
                    gauge.is_property or gauge.aspect in ("have", "provide", "burn"),
                    f"cannot count {phrase(item)} here",
                )
                self.counted.add(kind)
        unit = gauge.unit or singular(gauge.noun)
        self.unknowns = {
            kind: self.draft.unknown(self._label(kind), unit, gauge.domain) for kind in self.kinds.all
        }
        self._check_kinds()

    def _label(self, kind: Kind) -> str:
        one = kind in self.counted and not kind.pack and kind not in self.pers
        return self.gauge.label(f"one {singular(kind.label)}" if one else kind.label)

    def _check_kinds(self) -> None:
        at_one_rate = (
            self.counted and self.gauge.aspect in ("price", "weight") and len(tagged(self.facts, "eq")) == 1
        )
        definite = "the" in deep_words(tagged(self.facts, "ask"), "det")
        if len(self.kinds.all) != 1 or not at_one_rate or definite or self.kinds.all[0].is_person:
            require(2 <= len(self.kinds.all) <= 5, "it does not name two to five things")
            self.kinds.check_distinct()
        for item in deep_parts(self.facts, "item") if not self.counted else []:
            marked = item.word("det") in ("a", "an", "the")
            require(marked or not is_a(item.words("w")[-1], "BENCHMARK"), "it compares with a benchmark")
        for item in deep_parts(self.facts, "item") if self.counted else []:
            # After "two brothers", "his brother" is not a typical one of them.
            particular = is_a(item.word("det"), "POSSESSIVE") and not is_plural(item.words("w")[-1])
            relative = is_a(singular(item.words("w")[-1]), "KIN") and not self.gauge.is_property
            require(not particular and not relative, f"cannot count {phrase(item)} here")
        if len(self.counted) == 1 and not self.pers and self.gauge.aspect != "price":
            for item in deep_parts(tagged(self.facts, "eq"), "item"):
                recalled = item.word("det") == "the" and self.kinds.find(item) in self.counted
                require(not recalled, f"cannot tell what '{phrase(item)}' refers to")
        nouns = {kind.head for kind in self.kinds.all}
        distinct = {frozenset(kind.words) for kind in self.kinds.all}
        loose = any(not kind.pack for kind in self.kinds.all)
        require(not loose or len(distinct) == len(self.kinds.all), "it counts a thing singly and in packs")
        unplaced = [fact for fact in self.facts if fact.tag != "angles"]
        require(
            not deep_words(unplaced, "fact") and not deep_words(unplaced, "cut_from"),
            "cannot place every word",
        )
        require(
            not nouns & {"complement", "supplement"} or self.gauge.unit != "degree", "cannot place the angles"
        )
        words = {word for kind in self.kinds.all for word in kind.words}
        require(not words & keys(self.gauge.noun.split()), "cannot tell the owners from the things")
        for index, fact in enumerate(self.facts):
            place(fact, not setting_words(fact) & words or fact.word("bought"))
            place(fact, not fact.word("triangle") and (fact.tag != "scene" or index == 0))
            place(fact, fact.tag != "same" or (self.counted and self.gauge.aspect == "have"))
            place(fact, fact.word("count") in ("", str(len(self.kinds.all))))
            if fact.tag == "scene" and not fact.form("l").tag:
                self._atom(fact.form("l"))
        if deep_words(self.facts, "holds") and any(gender(kind.spelled) for kind in self.kinds.all):
            alike = all(fact.word("holds") for fact in tagged(self.facts, "eq", "ask"))
            require(alike, "what people hold may not be all that they have")
        if self.pers:
            for fact in self.facts:
                meant = [self.kinds.find(item) for item in deep_parts([fact], "item")] or self.kinds.all
                rates = {per for part in fact.walk() if part.tag != "item" for per in part.words("per")}
                require(all(self.pers.get(kind) == per for per in rates for kind in meant), "it mixes units")
            alike = len(set(self.pers.values())) == 1
            compared = any(fact.form("r").tag != "const" for fact in tagged(self.facts, "eq"))
            require(alike or not compared, "it mixes units")
            require(self.gauge.aspect in ("price", "have"), "it mixes units")
        elif self.gauge.aspect == "price":
            require(not deep_words(self.facts, "per"), "it gives a rate and no quantity for it")
        else:
            self.gauge.check_period(self.facts)

    def check_opening(self, opening: list[Form], stock: list[Form]) -> None:
        """Bills count their own goods, so an opening may name them, though it must not add a kind to "each"."""
        words = {word for kind in self.kinds.all for word in kind.words}
        named = words & keys(opening_words(opening))
        grouped = "all" in deep_words(self.facts, "pick")
        require(
            not (named or stock) or (self.counted and not grouped),
            "the opening may name one of the things",
        )
        for fact in opening if grouped and not deep_words(self.facts, "count") else []:
            noun = fact.form("who").words("w")[-1:]
            stage = any(is_a(word, "PLACE") or is_a(word, "EVENT") for word in noun)
            require(stage, "'they' may take in whoever the opening names")
        if deep_words(self.facts, "every"):
            offered = deep_parts(stock, "item") + deep_forms(opening, "object") * bool(named)
            several = len(offered) > len(self.kinds.all)
            require(not several, "the opening may name more things than the facts do")

    def _atom(self, form: Form, each: bool = False) -> Sum:
        if form.word("pick") == "gap":
            return self._gap(form)
        if form.tag != "item":
            whole = form.word("pick") == "all" and (form.word("count") or "2") == str(len(self.kinds.all))
            named = all(map(self._are_all, form.words("member")))
            for noun in form.words("member"):
                require(not self._has_outsider(noun), "it may compare with someone outside the group")
            require(whole and named and not self.counted, "cannot tell which things are meant")
            return total(self.unknowns.values())
        kind = self._find(form)
        if form.word("n") or form.word("per") or form.word("det") in ("a", "an", "each"):
            require(form.word("per") == self.pers.get(kind, ""), "it mixes units")
        if form.word("n"):
            return self.unknowns[kind] * number(form)
        lot = form.word("det") not in ("", "a", "an", "each") and is_plural(form.words("w")[-1])
        require(
            not (lot and kind in self.counted and not each), f"'{phrase(form)}' may mean all that were bought"
        )
        return self.unknowns[kind]

    def _has_outsider(self, noun: str) -> bool:
        """After "two sisters", "her mother" is not the other one."""
        if stem(noun) in ("person", "candidate", "player", "partner"):
            return False
        return any(
            is_a(item.word("det"), "POSSESSIVE")
            and is_a(item.words("w")[-1], "KIN")
            and _generation(item.words("w")[-1]) != _generation(singular(noun))
            for item in deep_parts(self.facts, "item")
        )

    def _gap(self, form: Form) -> Sum:
        """A difference has a sign only where another fact makes one thing a multiple of the other."""
        multiples = [fact for fact in tagged(self.facts, "eq") if fact.form("r").tag == "times"]
        fact = only(multiples, "cannot tell which is the larger")
        left, right, times = fact.form("l"), fact.form("r").form("x"), factor(fact.form("r").form("k"))
        plain = left.tag == right.tag == "item" and not self.counted and len(self.kinds.all) == 2
        require(
            plain and times != 1 and all(map(self._are_all, form.words("member"))),
            "cannot tell which is the larger",
        )
        return (self._atom(left) - self._atom(right)) * (1 if times > 1 else -1)

    def _find(self, item: Form) -> Kind:
        kind, words = self.kinds.find(item), keys(item.words("w"))
        unclear = f"cannot tell what '{phrase(item)}' refers to"
        require(
            all(
                other is kind or other.words <= kind.words or not other.words <= words
                for other in self.kinds.all
            ),
            unclear,
        )
        # In "cheese and mushroom pizzas" the first kind may be a pizza too, so "each pizza" may be both.
        headless = any(
            other is not kind
            and not other.pack
            and other not in self.pers
            and not is_plural(other.spelled[-1])
            for other in self.kinds.all[: self.kinds.all.index(kind)]
            if len(other.spelled) < len(kind.spelled)
        )
        require(not (headless and words == {kind.head} and item.word("det") != "the"), unclear)
        # After "3 large pens", "the pen" is one of them, but "2 pens" may be of another size.
        dropped = any(is_a(word, "QUALITY") and stem(word) not in words for word in kind.spelled[:-1])
        asked = any(item in deep_parts([fact], "item") for fact in tagged(self.facts, "ask"))
        if item.word("n") and kind.head in words and self.gauge.is_property:
            dropped = dropped or any(
                _may_narrow(word) for word in kind.spelled[:-1] if stem(word) not in words
            )
        require(not dropped or item.word("det") == "the" or (asked and self.counted), unclear)
        person = is_a(singular(kind.spelled[-1]), "KIN") or kind.is_person
        if not self.counted and kind.head in words and (person or not item.word("det")):
            require(is_plural(item.words("w")[-1]) == is_plural(kind.spelled[-1]), unclear)
        return kind

    def _are_all(self, noun: str) -> bool:
        if singular(noun) == "purchase" and self.counted:  # that is a whole bill
            return False
        if self.kinds.are_all(Form((("w", noun),))):
            return True
        if stem(noun) in self.kinds.telling_words() and not self._is_mutual(noun):
            return False
        genders = {gender(kind.spelled) for kind in self.kinds.all} - {""}
        if is_a(singular(noun), "KIN") or is_a(noun, "PERSON") or is_a(noun, "ROLE"):
            wanted = gender([singular(noun)])
            return self.gauge.aspect not in ("price", "length") and (not wanted or genders <= {wanted})
        if self.gauge.aspect == "price":
            return is_a(noun, "CATEGORY") and not self._covers_some(noun) and not self._is_foreign(noun)
        if deep_words(self.facts, "occasions"):
            spell = singular(noun).upper()  # Monday is a DAY
            return all(is_a(kind.spelled[-1], spell) or kind.head == stem(noun) for kind in self.kinds.all)
        return not genders and (is_a(noun, "BEARER") or self._are_proper(noun))

    def _is_mutual(self, noun: str) -> bool:
        """Leo and "his brother" are two brothers."""
        items = [item for item in deep_parts(self.facts, "item") if stem(item.words("w")[-1]) == stem(noun)]
        mutual = singular(noun) in ("brother", "sister", "friend", "cousin", "sibling")
        return mutual and is_plural(noun) and all(item.word("det") in ("his", "her") for item in items)

    def _are_proper(self, noun: str) -> bool:
        """After "two rushers", Jackson and Moore can only be those."""
        counted = any(part.word("count") and part.word("member") == noun for part in self.facts[0].walk())
        said = " ".join(fact.word("said") for fact in self.facts)
        capitalised = all(f" {kind.spelled[-1].title()}" in said for kind in self.kinds.all)
        return (
            counted and capitalised and not any(kind.spelled[-1] in said.split() for kind in self.kinds.all)
        )

    def _is_foreign(self, noun: str) -> bool:
        """Pens are known to be no drinks."""
        heads = {kind.head for kind in self.kinds.all}
        sorts = {sort for sort, members in groups("covers").items() if heads & keys(list(members))}
        edible = singular(noun) in FOODS and sorts <= FOODS
        return singular(noun) in groups("covers") and bool(sorts) and not edible

    def _covers_some(self, noun: str) -> bool:
        """ "Each fruit" may mean only the apples, if the other things are pens."""
        return stem(noun) not in ANYTHING and any(kind.falls_under(stem(noun)) for kind in self.kinds.all)

    def setup(self) -> Setup:
        for fact in tagged(self.facts, "eq", "angles"):
            parts = fact.form("l").forms("add")
            place(fact, all(part.tag == "item" for part in parts))
            place(fact, len({self.kinds.find(part) for part in parts}) == len(parts))
            uncounted = {
                self.kinds.find(part) for part in parts if not part.word("n") and not part.word("det")
            }
            some = any(
                is_plural(kind.spelled[-1]) and not is_a(kind.spelled[-1], "PAIRED") for kind in uncounted
            )
            vague = some and self.gauge.is_property and len(uncounted) < len(parts)
            require(
                not (self.counted & uncounted or vague), f"it does not say how many in: {fact.word('said')}"
            )
            self.gauge.state(self.draft, fact, self._atom)
        for fact in tagged(self.facts, "ask"):
            for value, label in self._asked(fact):
                self.gauge.ask(self.draft, fact, value, label)
        require(self.draft.is_connected(), "it names a thing that has no bearing on the others")
        return self.draft.finish("two_purchases" if self.counted else "sum_and_difference")

    def _asked(self, fact: Form) -> list[tuple[Sum, str]]:
        unclear = "cannot tell whether it asks for each or for the total"
        if fact.word("every"):
            nouns = fact.words("all")
            one = fact.word("each") and fact.word("pays") == "sell"  # a seller charges by the piece
            require(one or not (fact.word("lot") and self.counted), "it may ask about all that were bought")
            if portion := fact.word("portion"):
                fits = (kind.pack == portion and stem(nouns[0]) in kind.words for kind in self.kinds.all)
                place(fact, all(fits))
            else:
                place(fact, all(map(self._are_all, nouns)))
            require(not fact.word("sum") and (fact.word("each") or not any(map(is_plural, nouns))), unclear)
            return [(value, self._label(kind)) for kind, value in self.unknowns.items()]
        parts = fact.form("x").forms("add") or [fact.form("x")]
        place(fact, all(part.tag == "item" for part in parts))
        for part in parts if fact.word("entry") else []:
            kind = self.kinds.find(part)
            place(fact, is_a(kind.spelled[-1], "PERSON") or kind.head in ENTRY | {"pass"})
        each = bool(fact.word("per") or "each" in fact.words("each"))
        values = [self._atom(part, each) for part in parts]
        if fact.word("lot") and self.counted and not each:
            lots = [
                part
                for part in parts
                if not part.word("n") and not part.word("per") and part.word("det") not in ("a", "an", "each")
            ]
            require(not lots, "it may ask about all that were bought")
        several = any(part.word("n") not in ("", "1") for part in parts)
        if fact.form("y"):
            return [(total(values) - self._atom(fact.form("y")), fact.word("said"))]
        if several or fact.word("sum"):
            bare = any(not part.word("n") and part.word("det") not in ("a", "an") for part in parts)
            require(not fact.word("each") and not (bare and self.counted), unclear)
            return [(total(values), fact.word("said"))]
        require(
            len(parts) == 1 or fact.word("each") or all(part.word("det") == "each" for part in parts), unclear
        )
        return [
            (value, self._label(self.kinds.find(part))) for value, part in zip(values, parts, strict=True)
        ]
