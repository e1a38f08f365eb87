"""One measure of each of a few things: a price, a weight, a length, or how many someone has."""

from collections.abc import Callable

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.context import (
    check_context,
    check_one_tense,
    opening_words,
    setting_words,
    split_opening,
)
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import (
    Form,
    deep_forms,
    deep_words,
    only,
    require,
    resolve_this,
    tagged,
)
from serving.word_problems.grammar.lexicon import is_a, is_plural, listed, numbers, stem
from serving.word_problems.grammar.quantities import common_unit, conversion, is_money, number, scale_of
from serving.word_problems.grammar.things import Kind, Kinds, phrase
from serving.word_problems.grammar.unnamed import Unnamed, settle
from serving.word_problems.setup import Domain, Family, Setup

SCALES = {"price": "money", "weight": "weight", "length": "length", "height": "length"}


def interpret(facts: list[Form]) -> Setup:
    opening, facts = split_opening(facts)
    facts = resolve_this(_join_payments(facts))
    named = {
        stem(word) for fact in facts for part in fact.walk() if part.tag == "item" for word in part.words("w")
    }
    require(not named & set(map(stem, opening_words(opening))), "cannot place the opening")
    measure = _Measure(facts)
    _check_settings(facts)
    if measure.aspect != "price":
        check_one_tense(facts)
    if named:
        return _Named(facts, measure).setup()
    return _unnamed(facts, measure)


def _join_payments(facts: list[Form]) -> list[Form]:
    """ "Ann bought 3 pens. She paid $6." is one fact."""
    joined: list[Form] = []
    for fact in facts:
        if fact.tag == "cut":
            require(joined and joined[-1].tag == "whole", f"cannot tell what is cut in: {fact.word('said')}")
            joined[-1] = Form((("is", "eq"), ("l", fact.form("l")), *joined[-1]))
            continue
        if fact.tag != "paid":
            joined.append(fact)
            continue
        require(
            joined and joined[-1].tag == "basket", f"cannot tell what is paid for in: {fact.word('said')}"
        )
        check_context([joined[-1], fact], [])
        said = " ".join(dict.fromkeys((joined[-1].word("said"), fact.word("said"))))
        joined[-1] = Form((("is", "eq"), ("said", said), ("r", fact.form("r")), *joined[-1]))
    require(not tagged(joined, "basket"), "it does not say what a purchase cost")
    require(not tagged(joined, "whole"), "it does not say what is cut")
    return joined


def _check_settings(facts: list[Form]) -> None:
    """Purchases may be by anyone on any day, but at one place. All else is at one time too."""
    kept = [
        Form(f for f in fact if f[0] != "who" and not (f[0] == "when" and fact.word("bought")))
        for fact in facts
    ]
    check_context([fact for fact in kept if fact.tag != "ask"], tagged(kept, "ask"))
    require("triangle" not in deep_words(deep_forms(facts, "at"), "w"), "a triangle is no mere place")
    dates = [word for when in deep_forms(facts, "when") for word in when.words("w")]
    require(not set(dates) & {"year", "month", "season"} or len(set(dates)) < 3, "prices may have changed")
    require(len(set(deep_words(facts, "deal"))) < 2, "things may be bought and sold at different prices")


class _Measure:
    """The one thing that the whole text measures."""

    def __init__(self, facts: list[Form]) -> None:
        statements = [fact for fact in facts if fact.tag != "ask"]
        aspects = set(deep_words(facts, "aspect"))
        if "extent" in aspects:
            aspects = aspects - {"extent"} if "height" in aspects else aspects - {"extent"} | {"length"}
        if "share" in aspects:
            aspects -= {"get", "receive"}
        require(len(aspects) < 2, f"it measures different things: {' and '.join(sorted(aspects))}")
        self.aspect = min(aspects, default="")
        constants = [part for fact in statements for part in fact.walk() if part.tag == "const"]
        written = deep_words(statements, "unit")
        bare = [""] if any(not part.word("unit") for part in constants) else []
        self.unit = common_unit([unit for unit in written if unit != "percent"] + bare)
        self.angles = bool(tagged(facts, "angles")) or "angle" in map(stem, deep_words(facts, "member"))
        self.unit = self.unit or ("degree" if self.angles else "dollar" if self.aspect == "price" else "")
        require(
            scale_of(self.unit).startswith(SCALES.get(self.aspect, "")),
            f"{self.unit or 'it'} is no {self.aspect}",
        )
        self.noun = self._noun(facts, statements)
        require(is_money(self.unit) or not deep_words(facts, "money"), "it asks for money, and gives none")
        for fact in tagged(facts, "eq") if self.noun else []:
            require(
                deep_words([fact], "aspect") or deep_forms([fact], "stuff"),
                f"cannot place: {fact.word('said')}",
            )
        require(self.aspect or self.angles or self.unit, "it does not say what is measured")
        require(self.noun or self.unit or self.aspect == "score", "it does not say what is counted")
        self.domain: Domain = "amount" if self.unit or stem(self.noun) == stem("calorie") else "count"

    def _noun(self, facts: list[Form], statements: list[Form]) -> str:
        named = [stuff.words("w") for stuff in deep_forms(facts, "stuff")]
        if not named:
            return ""
        require(deep_forms(statements, "stuff"), "it asks about something else")
        require(self.aspect and self.aspect not in SCALES and not is_money(self.unit), "it mixes measures")
        first = list(map(stem, named[0]))
        require(
            all(list(map(stem, words)) in (first, first[-1:]) for words in named),
            "it counts different things",
        )
        require(len({len(words) for words in named}) == 1 or first[-1] == "run", "it counts different things")
        counted = [p for fact in facts for p in fact.walk() if p.tag == "const" and p.forms("stuff")]
        require(not self.unit or all(part.word("unit") for part in counted), "it mixes measures")
        return " ".join(named[0])

    def label(self, thing: str) -> str:
        what = self.noun or (self.aspect if self.aspect in SCALES else "")
        return f"{what} of {thing}" if what else thing

    def ask(self, draft: Draft, fact: Form, value: Sum, label: str) -> None:
        unit = fact.word("in") or self.unit
        require(self.unit or not unit, "it asks in a unit that it does not measure in")
        require(fact.word("in") or not fact.forms("stuff") or not self.unit, "it counts what is measured")
        draft.ask(value * conversion(draft, self.unit, unit), label, unit or self.noun.removesuffix("s"))

    def state(self, draft: Draft, fact: Form, atom: Callable[[Form], Sum]) -> None:
        said = fact.word("said")
        if fact.tag == "angles":
            degrees = draft.cite(
                f"degrees in {fact.word('fact')} angles", numbers("degree")[fact.word("fact")]
            )
            require(
                self.unit == "degree" and fact.form("l").word("count") in ("", "2"), f"cannot place: {said}"
            )
            draft.equate(atom(fact.form("l")), known(degrees), said)
            return
        right = fact.form("r")
        require(
            right.tag not in ("item", "") or right.word("aspect") or fact.forms("by"), f"cannot place: {said}"
        )
        strays = [part for part in right.walk() if part.tag == "item" and part.word("n")]
        require(not strays or self.aspect in SCALES, f"cannot place: {said}")
        several = (
            fact.form("l").tag == "sum" or fact.form("l").word("pick") == "all" or fact.form("l").word("n")
        )
        require(not several or not deep_words([right], "each"), f"cannot tell what is for each in: {said}")
        require(not several or right.tag == "const" or self.aspect in SCALES, f"cannot place: {said}")
        Arithmetic(draft, atom, self.unit).state(fact)


def _unnamed(facts: list[Form], measure: _Measure) -> Setup:
    nouns = deep_words(facts, "member") + deep_words(facts, "all")
    noun = only(
        (stem(word) for word in nouns if stem(word) not in ("section", "length")),
        "it speaks of different things",
    )
    picks = deep_words([fact for fact in facts if fact.tag != "ask"], "pick")
    told = set(picks) - {"all"} or deep_words(tagged(facts, "ask"), "pick")
    require(told and (deep_words(facts, "count") or "other" in picks), "cannot tell the things apart")
    require(not deep_words(facts, "per"), "cannot place a rate")
    require(
        not {"one", "other"} & set(deep_words(tagged(facts, "ask"), "pick")), "cannot tell which is asked for"
    )
    spelled = min((word for word in nouns if stem(word) == noun), key=len)

    def state(things: Unnamed) -> None:
        things.declare(spelled, measure.unit, measure.domain)
        for fact in tagged(facts, "eq", "angles"):
            things.next_fact()
            measure.state(things.draft, fact, things.value)
        if deep_words(facts, "triangle"):
            degrees = things.draft.cite("degrees in a triangle", numbers("degree")["triangle"])
            require(len(things.members) == 3 and measure.unit == "degree", "a triangle has three angles")
            things.draft.equate(total(things.members), known(degrees), "the angles of a triangle")

    things = settle(facts, state)
    for fact in tagged(facts, "ask"):
        things.next_fact()
        require(not fact.form("y") and not fact.word("sum"), f"cannot place: {fact.word('said')}")
        places = things.each() if fact.word("every") else [things.members.index(things.value(fact.form("x")))]
        for place in places:
            measure.ask(things.draft, fact, things.members[place], things.labels[place])
    return things.draft.finish("perimeter" if noun == "side" else "sum_and_difference")


class _Named:
    def __init__(self, facts: list[Form], measure: _Measure) -> None:
        self.facts, self.measure = facts, measure
        self.draft = Draft()
        self.kinds = Kinds(people=measure.aspect not in SCALES)
        self.pers: dict[Kind, str] = {}
        self.counted: set[Kind] = set()
        for part in (
            part for fact in facts if fact.tag != "ask" for part in fact.walk() if part.tag == "item"
        ):
            kind = self.kinds.declare(part)
            if part.word("per"):
                require(self.pers.setdefault(kind, part.word("per")) == part.word("per"), "it mixes units")
            if part.word("n") and number(part) != 1:
                require(measure.aspect in (*SCALES, "have", "provide"), f"cannot count {phrase(part)} here")
                self.counted.add(kind)
        require(facts[0].tag == "scene" or not tagged(facts, "scene"), "a sentence may tell of a later event")
        require(2 <= len(self.kinds.all) <= 5, "it does not name two to five things")
        self._check_words()
        self.unknowns = {
            kind: self.draft.unknown(measure.label(kind.label), measure.unit or measure.noun, measure.domain)
            for kind in self.kinds.all
        }

    def _check_words(self) -> None:
        words = {word for kind in self.kinds.all for word in kind.words}
        require(
            not words & set(map(stem, self.measure.noun.split())), "cannot tell the owners from the things"
        )
        for fact in self.facts:
            require(
                not setting_words(fact) & words or fact.word("bought"), f"cannot place: {fact.word('said')}"
            )
        pers = set(deep_words(self.facts, "per"))
        require(not pers or (len(pers) == 1 and self.measure.aspect == "price"), "it mixes units")
        require(not deep_words(self.facts, "triangle"), "cannot place the triangle")
        self.kinds.check_distinct()

    def _atom(self, form: Form) -> Sum:
        if form.tag != "item":
            nouns = form.words("member")
            whole = form.word("pick") == "all" and form.word("count") in ("", str(len(self.kinds.all)))
            require(
                whole and len(self.kinds.all) == 2 and not self.counted, "cannot tell which things are meant"
            )
            require(not nouns or self._are_all(nouns[0]), f"cannot tell what '{' '.join(nouns)}' refers to")
            return total(self.unknowns.values())
        kind = self.kinds.find(form)
        lot = (
            is_plural(form.words("w")[-1])
            and not form.word("pack")
            and not form.word("per")
            and not form.word("n")
        )
        require(
            not (lot and kind in self.counted and form.word("det")), f"'{phrase(form)}' may mean all of them"
        )
        require(not form.word("n") or form.word("per") == self.pers.get(kind, ""), "it mixes units")
        require(form.word("per") in ("", self.pers.get(kind, form.word("per"))), "it mixes units")
        return self.unknowns[kind] * (number(form) if form.word("n") else 1)

    def _are_all(self, noun: str) -> bool:
        people = "KIN" in listed(stem(noun)) or is_a(noun, "PERSON")
        return self.kinds.are_all(Form((("w", noun),))) or (
            people and self.measure.aspect not in ("price", "length")
        )

    def setup(self) -> Setup:
        for fact in tagged(self.facts, "eq", "angles"):
            parts = fact.form("l").forms("add")
            kinds = [self.kinds.find(part) for part in parts]
            require(len(set(kinds)) == len(kinds), f"it lists a thing twice in: {fact.word('said')}")
            loose = [
                kind
                for part, kind in zip(parts, kinds, strict=True)
                if not part.word("n") and not part.word("det")
            ]
            require(not self.counted & set(loose), f"it does not say how many in: {fact.word('said')}")
            self.measure.state(self.draft, fact, self._atom)
        for fact in tagged(self.facts, "ask"):
            self._ask(fact)
        require(self.draft.binds_all(), "it names a thing and gives no fact about it")
        family: Family = "two_purchases" if self.counted else "sum_and_difference"
        return self.draft.finish(family)

    def _ask(self, fact: Form) -> None:
        sought = fact.form("x")
        require(not fact.word("per") or self.pers, "it asks for a rate that it does not give")
        if fact.word("every"):
            nouns = fact.words("all")
            require(
                all(map(self._are_all, nouns)) and not fact.word("sum"), f"cannot place: {fact.word('said')}"
            )
            require(
                not any(map(is_plural, nouns)) or fact.word("each"),
                "cannot tell whether it asks for each or for the total",
            )
            for kind, value in self.unknowns.items():
                self.measure.ask(self.draft, fact, value, self.measure.label(kind.label))
            return
        parts = sought.forms("add") or [sought]
        require(
            all(part.tag == "item" for part in parts), f"cannot tell what is asked in: {fact.word('said')}"
        )
        values = [self._atom(part) for part in parts]
        labels = [self.measure.label(phrase(part)) for part in parts]
        if fact.form("y"):
            gap = total(values) - self._atom(fact.form("y"))
            require(all(value > 0 for value in self.draft.values([gap])), "there turns out to be no more")
            self.measure.ask(self.draft, fact, gap, fact.word("said"))
        elif len(parts) > 1 and (fact.word("sum") or any(part.word("n") not in ("", "1") for part in parts)):
            self.measure.ask(self.draft, fact, total(values), " and ".join(labels))
        else:
            apart = len(parts) == 1 or fact.word("each") or all(part.word("det") == "each" for part in parts)
            require(apart, "cannot tell whether it asks for each or for the total")
            require(
                len(parts) > 1 or not fact.word("sum") or not self.counted or sought.word("n"),
                "cannot tell of how many",
            )
            for value, label in zip(values, labels, strict=True):
                self.measure.ask(self.draft, fact, value, label)
