"""A measure of things that have names: the prices in two purchases, or what each of two people has."""

from itertools import pairwise

from serving.word_problems.grammar.accounting import is_proper
from serving.word_problems.grammar.checks import confirm, place, require
from serving.word_problems.grammar.context import gender, setting_words
from serving.word_problems.grammar.draft import Draft, Sum, total
from serving.word_problems.grammar.forms import Form, deep_parts, deep_words, quotes, tagged
from serving.word_problems.grammar.lexicon import is_a, is_ordinary, is_plural, singular, stem
from serving.word_problems.grammar.quantities import number
from serving.word_problems.grammar.things import ENTRY, Kind, Kinds, keys
from serving.word_problems.grammar.topics.gauge import Gauge

ROLES = ({"loser", "losing"}, {"winner", "winning"})
SINGLE = ("a", "an", "each")
EACH_OR_ALL = "cannot tell whether it asks for each or for the total"


class Named:
    def __init__(self, facts: list[Form], gauge: Gauge) -> None:
        self.facts, self.gauge = facts, gauge
        self.draft = Draft()
        self.kinds = Kinds(self.draft, objects=not any(item.word("n") for item in deep_parts(facts, "item")))
        self.pers: dict[Kind, str] = {}  # for what is bought by measure, the unit
        self.counted: set[Kind] = set()  # what comes in numbers other than one
        for item in deep_parts([fact for fact in facts if fact.tag != "ask"], "item"):
            kind = self.kinds.declare(item)
            if per := item.word("per"):
                require(self.pers.setdefault(kind, per) == per, "it mixes units")
            if item.word("n") not in ("", "1"):
                countable = gauge.is_property or gauge.aspect in ("have", "provide", "burn")
                require(countable, "cannot tell how many of these there are", item)
                self.counted.add(kind)
        unit = gauge.unit or singular(gauge.noun)
        self.unknowns = {
            kind: self.draft.unknown(
                self._label(kind),
                f"{unit} per {self.pers[kind]}" if kind in self.pers else unit,
                gauge.domain,
                kind.name + gauge.stuff,
            )
            for kind in self.kinds.all
        }
        self._check_kinds()
        self._check_mentions()
        self._check_facts()
        self._check_units()

    def _label(self, kind: Kind) -> str:
        if kind in self.pers:
            return self.gauge.label(f"one {self.pers[kind]} of {kind.label}")
        if kind.pack and self.counted:
            return self.gauge.label(f"one {kind.pack} of {' '.join(kind.spelled)}")
        if self.counted and not is_a(kind.spelled[-1], "PAIRED"):
            return self.gauge.label(f"one {singular(kind.label)}")
        proper = not self._first(kind).word("det") and not is_plural(kind.spelled[-1])
        return self.gauge.label(kind.label if proper else f"the {kind.label}")

    def _first(self, kind: Kind) -> Form:
        return next(item for item in deep_parts(self.facts, "item") if item.nouns == kind.spelled)

    def _check_kinds(self) -> None:
        kinds = self.kinds.all
        at_one_rate = (
            self.counted and self.gauge.aspect in ("price", "weight") and len(tagged(self.facts, "eq")) == 1
        )
        definite = "the" in deep_words(tagged(self.facts, "ask"), "det")
        if len(kinds) != 1 or not at_one_rate or definite or kinds[0].is_person:
            require(2 <= len(kinds) <= 5, "it does not name two to five things")
            self.kinds.check_distinct()
        packed = all(kind.pack for kind in kinds)
        require(
            packed or len({frozenset(kind.words) for kind in kinds}) == len(kinds),
            "it counts a thing singly and in packs",
        )
        partners = {kind.head for kind in kinds} & {"complement", "supplement"}
        require(not partners or self.gauge.unit != "degree", "cannot tell which angle is meant")

    def _check_mentions(self) -> None:
        for item in deep_parts(self.facts, "item"):
            noun = item.head
            if self.counted:  # after "two brothers", "his brother" is not a typical one of them
                particular = is_a(item.word("det"), "POSSESSIVE") and not is_plural(noun)
                relative = is_a(singular(noun), "KIN") and not self.gauge.is_property
                require(not particular and not relative, "cannot tell how many of these there are", item)
            elif item.word("det") not in ("a", "an", "the") or not self.gauge.is_property:
                # "More than usual" and "more than the record" name no second owner.
                listed = any(noun in deep_words(fact.form("l").forms("add")) for fact in self.facts)
                known = is_proper(noun) or is_ordinary(noun) or len(noun) == 1 or noun == "you" or listed
                require(known, "cannot tell who or what this is", item)
        if len(self.counted) == 1 and not self.pers and self.gauge.aspect != "price":
            for item in deep_parts(tagged(self.facts, "eq"), "item"):
                recalled = item.word("det") == "the" and self.kinds.find(item) in self.counted
                require(not recalled, "cannot tell which of the things this is", item)

    def _check_facts(self) -> None:
        words = {word for kind in self.kinds.all for word in kind.words}
        require(not words & keys(self.gauge.stuff), "cannot tell the owners from the things")
        for index, fact in enumerate(self.facts):
            place(fact, fact.tag == "angles" or not fact.deep("fact") + fact.deep("cut_from"))
            place(fact, not setting_words(fact) & words or fact.word("bought"))
            place(fact, not fact.word("triangle") and (fact.tag != "scene" or index == 0))
            place(fact, fact.word("count") in ("", str(len(self.kinds.all))))
            if fact.tag == "scene" and not fact.form("l").tag:
                self._atom(fact.form("l"))
        if deep_words(self.facts, "holds") and any(gender(kind.spelled) for kind in self.kinds.all):
            alike = all(fact.word("holds") for fact in tagged(self.facts, "eq", "ask"))
            require(alike, "what people hold may not be all that they have")

    def _check_units(self) -> None:
        if self.pers:
            for fact in self.facts:
                meant = [self.kinds.find(item) for item in deep_parts([fact], "item")] or self.kinds.all
                rates = {per for part in fact.walk() if part.tag != "item" for per in part.words("per")}
                require(
                    all(self.pers.get(kind) == per for per in rates for kind in meant), "it mixes units", fact
                )
            compared = any(fact.form("r").tag != "const" for fact in tagged(self.facts, "eq"))
            require(len(set(self.pers.values())) == 1 or not compared, "it mixes units")
            require(self.gauge.aspect in ("price", "have"), "it mixes units")
        elif self.gauge.aspect == "price":
            require(not deep_words(self.facts, "per"), "it gives a rate and no quantity for it")
        else:
            self.gauge.check_period(self.facts)

    def check_opening(self, opening: list[Form]) -> None:
        """Bills count their own goods, so an opening may name them, though it must not add a kind to "each"."""
        for fact in (fact for fact in opening if fact.forms("stock")):
            place(fact, self.counted and list(map(self.kinds.find, fact.forms("stock"))) == self.kinds.all)
        opening = [fact for fact in opening if not fact.forms("stock")]
        named = any(kind.words & keys(deep_words(opening)) for kind in self.kinds.all)
        grouped = "all" in deep_words(self.facts, "pick")
        counted = self.counted and not grouped and not deep_words(self.facts, "every")
        require(not named or counted, "the opening may name more things than the facts do")
        for fact in opening if grouped and not deep_words(self.facts, "count") else []:
            require(
                is_a(fact.form("who").head, "PLACE", "EVENT"), "'they' may take in whoever it names", fact
            )

    def _atom(self, form: Form, each: bool = False) -> Sum:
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
        lot = form.word("det") not in ("", "a", "an", "each") and is_plural(form.head)
        require(not (lot and kind in self.counted and not each), "this may mean all that were bought", form)
        return self.unknowns[kind]

    def _has_outsider(self, noun: str) -> bool:
        """After "two sisters", "her mother" is not the other one."""
        if stem(noun) in ("person", "candidate", "player", "partner"):
            return False
        return any(
            is_a(item.word("det"), "POSSESSIVE")
            and is_a(item.head, "KIN")
            and stem(item.head) != stem(noun)
            and not (is_a(item.head, "PEER") and is_a(singular(noun), "PEER"))
            for item in deep_parts(self.facts, "item")
        )

    def _find(self, item: Form) -> Kind:
        """One brother is not the brothers."""
        kind = self.kinds.find(item)
        person = is_a(singular(kind.spelled[-1]), "KIN") or kind.is_person
        if not self.counted and kind.head in keys(item.nouns) and (person or not item.word("det")):
            alike = is_plural(item.head) == is_plural(kind.spelled[-1])
            require(alike, "cannot tell which of the things this is", item)
        return kind

    def _are_all(self, noun: str) -> bool:
        if singular(noun) == "purchase" and self.counted:  # that is a whole bill
            return False
        if self.kinds.are_all(Form((("w", noun),))):
            return True
        if stem(noun) in self.kinds.telling_words() and not self._is_mutual(noun):
            return False
        genders = {gender(kind.spelled) for kind in self.kinds.all} - {""}
        if is_a(singular(noun), "KIN") or is_a(noun, "PERSON", "ROLE"):
            wanted = gender([singular(noun)])
            return self.gauge.aspect not in ("price", "length") and (not wanted or genders <= {wanted})
        return not genders and self.gauge.aspect != "price" and is_a(noun, "BEARER")

    def _is_mutual(self, noun: str) -> bool:
        """Leo and "his brother" are two brothers."""
        items = [item for item in deep_parts(self.facts, "item") if stem(item.head) == stem(noun)]
        mutual = singular(noun) in ("brother", "sister", "friend", "cousin", "sibling")
        return mutual and is_plural(noun) and all(item.word("det") in ("his", "her") for item in items)

    def setup(self) -> Draft:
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
            require(not (self.counted & uncounted or vague), "it does not say how many", fact)
            self.gauge.state(self.draft, fact, self._atom)
            if len(parts) > 1 and self.gauge.aspect == "price" and not fact.deep("joined"):
                self.draft.assume("price_together")
        if self.counted and self.gauge.aspect == "price" and len(tagged(self.facts, "eq")) > 1:
            self.draft.assume("same_prices")
        for fact in tagged(self.facts, "ask"):
            for kind in self._every(fact) if fact.word("every") else self._ask(fact):
                self.gauge.ask(
                    self.draft, fact, self.unknowns[kind], self._label(kind), self.pers.get(kind, "")
                )
        ranked = [self.unknowns[kind] for role in ROLES for kind in self.kinds.all if kind.words & role]
        confirm(
            all(low < high for low, high in pairwise(self.draft.values(ranked))),
            "the winner comes out behind",
        )
        require(self.draft.binds_all(), "it names a thing and gives no fact about it")
        return self.draft.finish("two_purchases" if self.counted else "sum_and_difference")

    def _every(self, fact: Form) -> list[Kind]:
        nouns = fact.words("all")
        one = fact.word("each") and fact.word("pays") == "sell"  # a seller charges by the piece
        require(one or not (fact.word("lot") and self.counted), "it may ask about all that were bought", fact)
        place(fact, all(map(self._are_all, nouns)))
        require(
            not fact.word("sum") and (fact.word("each") or not any(map(is_plural, nouns))), EACH_OR_ALL, fact
        )
        return self.kinds.all

    def _ask(self, fact: Form) -> list[Kind]:
        """Asks for a total or a difference, or else gives the kinds that are asked for one by one."""
        parts = fact.form("x").forms("add") or [fact.form("x")]
        place(fact, all(part.tag == "item" for part in parts + fact.forms("y")))
        kinds = [self.kinds.find(part) for part in parts]
        admitted = all(is_a(kind.spelled[-1], "PERSON") or kind.head in ENTRY | {"pass"} for kind in kinds)
        place(fact, admitted or not fact.word("entry"))
        each = bool(fact.word("per") or "each" in fact.words("each"))
        value = total(self._atom(part, each) for part in parts)
        uncounted = self.counted and any(
            not part.word("n") and part.word("det") not in SINGLE for part in parts
        )
        require(each or not (fact.word("lot") and uncounted), "it may ask about all that were bought", fact)
        if fact.form("y"):
            label = f"excess of {self._label(kinds[0])} over {self._label(self.kinds.find(fact.form('y')))}"
            self.gauge.ask(self.draft, fact, value - self._atom(fact.form("y")), label)
        elif fact.word("sum") or any(part.word("n") not in ("", "1") for part in parts):
            require(not fact.word("each") and not uncounted, EACH_OR_ALL, fact)
            things = " and ".join(
                " ".join(quotes(part.words("n") + part.words("per") + part.name())) for part in parts
            )
            self.gauge.ask(self.draft, fact, value, f"{self.gauge.label(things)} in all")
        else:
            singly = fact.word("each") or all(part.word("det") == "each" for part in parts)
            require(len(parts) == 1 or singly, EACH_OR_ALL, fact)
            return kinds
        return []
