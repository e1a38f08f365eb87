"""Mixtures: two ingredients and their mix, each with a strength or a price, and the amounts that are known."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.names import stems
from serving.word_problems.aligner.stories.ingredients import (
    LINK,
    PHRASE,
    require_only_mixing,
)
from serving.word_problems.aligner.stories.lots import Lot, Lots, lots_of
from serving.word_problems.aligner.stories.passage import FIND, Passage, prepared
from serving.word_problems.aligner.stories.relations import relations_in
from serving.word_problems.aligner.stories.screening import screen
from serving.word_problems.aligner.stories.strengths import role_of, with_strengths
from serving.word_problems.aligner.stories.target import target_among
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

CUE = "@percent|@weight|@volume|@in_weight|@in_volume"
_TRAIL = "(pure|for @det?)? <name: @label+>"
_OPENING = (
    f"how (many <unit: @unit>|much) (more|additional)?|({FIND}|what)? the? @whole?"
    " (number of <unit: @unit>|amount|amounts|quantity|quantities|volume|volumes|weight|weights)"
)
_EACH = "(each|both) one? (of @det? @n2?)? <noun: (@label|@kindword|of)*>|the @n2 <noun: @label+>"
_OF_THE_WHOLE = "(@blended|@outcome|they|together|@whole) (!(@percent|@money) _)* $"
_REPLACED = "(@draining (off|out)? and)? (replaced|replace)"
_ASIDES = "^ (!(@sell|@buy) _)* (&(@verb) (@mixing|@making|@draining|replace|replaced)|@blended)"
_IN_THE_MIX = "^ (does|will|should|must) the @outcome? @blended (contain|have|hold|include) $"
_GOING_IN = ("go", "take", "contain", "cost", "sell", "price", "value", "measure", "hold", "start", "begin")
_VERBS = ("blend", "gain", "offer", "sell", "buy")


class _Mixture:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.ledger = passage, passage.ledger
        self.is_priced = not passage.whole.tagged("percent")
        self.scale = Fraction(1) if self.is_priced else Fraction(1, 100)
        self.unit = self._unit()
        self.content = self._content_given()
        levels = lots_of(passage.open("money" if self.is_priced else "percent"))
        expect(
            len(levels) == (2 if self.content else 3), "the text does not give two ingredients and their mix"
        )
        self.mix = Lot(Fraction(0), []) if self.content else target_among(passage, levels)
        link = f"{LINK}|with &(a? @percent)"
        self.lots = Lots(passage, [lot for lot in levels if lot is not self.mix], link, _TRAIL)
        self.mix.words = set().union(*map(self.lots.name_of, self.mix.mentions))

    def _unit(self) -> str:
        whole = self.passage.whole
        units = {token.unit for token in whole.tagged("weight", "volume", "in_weight", "in_volume")}
        units |= {token.per for token in self.passage.quantities if token.per}
        expect(units, "no amount is given")
        require(len(units) == 1, "the units do not agree")
        return next(unit.name for unit in units if unit)

    def _content_given(self) -> Token | None:
        """What the whole mix holds of the substance. Every price must be that of one unit."""
        passage = self.passage
        if self.is_priced:
            passage.currency()
            prices = {token.value for token in passage.open("money") if token.per}
            for token in passage.open("money"):
                is_listed = passage.after(token).find("^ @label|^ and &(@rate) @money")
                expect(prices and (token.value in prices or is_listed), "the prices are not per unit")
        given = passage.open("content")
        if not given:
            return None
        expect(
            len(given) == 1 and passage.before(given[0]).find(_OF_THE_WHOLE),
            "it is unclear what the total is of",
        )
        passage.spend(given[0])
        return given[0]

    def _meant(self, phrase: Span) -> Lot | None:
        """The ingredient or the mix that a noun phrase speaks of."""
        named = self.lots.mentioned(phrase)
        if any(token in self.mix.mentions for token in phrase):
            return self.mix
        if phrase.tagged("q"):
            named = named if len(named) == 1 else self.lots.mentioned(phrase.tagged("q", "role"))
            return named[0] if len(named) == 1 else None
        blends = stems(phrase.tagged("blended"))
        if len(named) == 1 and blends <= named[0].words and not (self.mix.words >= stems(phrase)):
            return named[0]
        if phrase.tagged("outcome") or blends.difference(*(lot.words for lot in self.lots.all)):
            return self.mix
        own = self.mix.words.difference(*(lot.words for lot in self.lots.all))
        if len(named) == 1 and stems(phrase) == named[0].words != self.mix.words:
            return named[0]
        return self.mix if own & stems(t for t in phrase if not t.among("solute", "vague")) else None

    def _owner(self, amount: Token) -> Lot:
        passage = self.passage
        role, clause = role_of(passage, amount), passage.clause_of(amount)
        hit = passage.after(amount).find(f"^ (@vessel? of)? <phrase: {PHRASE}>")
        phrase = hit["phrase"] if hit else Span()
        owner = self._meant(phrase)
        if role == "made":
            require(owner in (None, self.mix) or not phrase.tagged("q"), "an ingredient is also the mix")
            return self.mix
        if owner is None and not phrase:
            subject = clause.before(amount).find(f"<phrase: {PHRASE}> (@be|~weigh|to|will|should|must)+ $")
            owner = self._meant(subject["phrase"]) if subject else None
        is_whole = role == "wanted" or clause.tagged("whole")
        if owner is None and is_whole and not self.lots.mentioned(clause.after(amount)[:3]):
            owner = self.mix
        if owner is None:
            raise self.ledger.refusal([amount], "it is unclear what this measures")
        return owner

    def _amounts(self) -> dict[Lot, Token]:
        amounts: dict[Lot, Token] = {}
        for amount in self.passage.open("weight", "volume"):
            if amounts.setdefault(self._owner(amount), amount).value != amount.value:
                raise self.ledger.refusal([amount])
            self.passage.spend(amount)
        require(len(amounts) < 2, "more amounts are given than a mixture needs")
        return amounts

    def _content(self) -> Form:
        return total(lot.form * (lot.level * self.scale) for lot in self.lots.all)

    def _read_replacement(self) -> None:
        """Some of what is there is drained, and as much of the other ingredient takes its place."""
        passage, ask = self.passage, self.passage.asks[0]
        hit = ask.find(f"^ ({_OPENING}) <old: _*?> {_REPLACED} it? (with|by) <new: {PHRASE}>")
        added = self._meant(hit["new"]) if hit else None
        amounts = passage.open("weight", "volume")
        if not hit or added not in self.lots.all or added is None or len(passage.asks) != 1:
            raise self.ledger.refusal(ask, "it is unclear what is replaced")
        require(len({token.value for token in amounts}) == 1, "the vessel has no one size")
        held = self.lots.other_than(added)
        require(
            added not in self.lots.mentioned(hit["old"]) and not hit["old"].find("^ of? @solute"),
            "something else is drained",
        )
        passage.forbid("(@have|~contain) some|can (hold|contain)|much more", "the vessel need not be full")
        require(not any(token in self.mix.mentions for token in hit["old"]), "something else is drained")
        require(
            passage.told.find("~contain|~hold|~fill|full|@have @q of|@q of"), "the vessel need not be full"
        )
        require(
            added not in self.lots.mentioned(passage.clause_of(amounts[0])[:12]), "it is unclear what is held"
        )
        volume = fixed(amounts[0].value)
        added.form = self.lots.declare(added, self.unit)
        held.form = volume - added.form
        self.ledger.state(self._content(), volume * (self.mix.level * self.scale), ask, passage.quantities)
        self.ledger.ask(added.form, ask, "amount replaced")
        self.ledger.claim(amounts)
        passage.claim(f"{_OPENING}|{_REPLACED}|full|capacity|current|original")

    def _read_blend(self) -> None:
        passage, relations = self.passage, relations_in(self.lots)
        amounts = self._amounts()
        for lot in self.lots.all:
            known = amounts.get(lot)
            lot.form = fixed(known.value) if known else self.lots.declare(lot, self.unit)
        volume = self.mix.form = total(lot.form for lot in self.lots.all)
        if mixed := amounts.get(self.mix):
            self.ledger.state(volume, fixed(mixed.value), passage.clause_of(mixed))
            volume = self.mix.form = fixed(mixed.value)
        source = self.content or self.mix.mentions[0]
        content = fixed(self.content.value) if self.content else volume * (self.mix.level * self.scale)
        givens = [*(lot.mentions[0] for lot in self.lots.all), *amounts.values()]
        self.ledger.state(self._content(), content, passage.sentence_of(source), givens)
        for relation in relations:
            measures_else = relation.offset and not relation.offset.among("weight", "volume")
            if measures_else or relation.clause.find(
                "@of_money !(@prep? @money)|(much|more|less) @solute|strong|concentration"
            ):
                raise self.ledger.refusal(relation.clause, "something other than an amount is compared")
            self.ledger.state(*relation.sides(relation.left.form, relation.right.form), relation.clause)
        for ask in passage.asks:
            for lot in self._asked(ask, has_stock=bool(amounts) and not mixed):
                self.ledger.ask(lot.form, ask, "amount of the mixture" if lot is self.mix else "")

    def _asked(self, ask: Span, *, has_stock: bool) -> list[Lot]:
        passage = self.passage
        opening = ask.find(f"^ ({_OPENING}|how many &(of)) each? of?")
        if opening is None or (opening.tokens.find("more|additional") and not has_stock):
            raise self.ledger.refusal(ask, "the amounts mixed do not answer")
        self.ledger.claim(opening.tokens)
        rest = Span(ask[opening.end :])
        if (source := rest.find("(from|of) &(each)")) and not self.lots.mentioned(rest[: source.start]):
            require(
                stems(rest[: source.start]) <= self.mix.words - stems(rest.tagged("solute")),
                "something else is asked about",
            )
            rest = Span(rest[source.end :])
        if each := rest.find(f"^ ({_EACH})"):
            require(
                not self.lots.mentioned(each["noun"]) or each["noun"].tagged("generic"),
                "one ingredient is not each",
            )
            require(
                not each["noun"].tagged("unit", "person")
                and stems(each["noun"].tagged("vessel")) <= stems(passage.told),
                "each of something else is meant",
            )
            require(not rest.find("^ each of @possessive"), "each of something else is meant")
            self.ledger.claim(each.tokens)
            lots, rest = self.lots.in_answer_order(), Span(rest[each.end :])
        elif has_stock and self._means_the_open_one(rest):
            lots = [lot for lot in self.lots.all if lot.form.terms]
        else:
            lots = []
            while hit := rest.find(f"^ {f'(and|,)+ ({_OPENING})? of?' if lots else ''} <phrase: {PHRASE}>"):
                if (lot := self._meant(hit["phrase"])) is None:
                    raise self.ledger.refusal(ask, "it is unclear which ingredient is asked about")
                self.ledger.claim(token for token in hit.tokens if token not in hit["phrase"])
                lots, rest = [*lots, lot], Span(rest[hit.end :])
        self._check_rest(ask, rest, lots)
        return lots

    def _means_the_open_one(self, rest: Span) -> bool:
        """With one amount known, "how much must be added" and "how much of it" speak of the other ingredient."""
        told = self.lots.mentioned(self.passage.whole.before(rest[0])) if rest else []
        is_pronoun = rest.find("^ (it|this) @aux") and len(told) == 1 and told[0].form.terms
        return bool(is_pronoun or rest.find("^ @aux (!(@q|of) _)* &(@verb) @mixing (in|to it)? $"))

    def _check_rest(self, ask: Span, rest: Span, lots: list[Lot]) -> None:
        """What follows the things asked about may only say that they go into the mix."""
        rest = rest.without(_IN_THE_MIX)
        purpose = rest.find("to &(@verb)|&(@verb) @mixing together? (with|to|into)")
        plain = Span(rest[: purpose.start]) if purpose else rest
        if plain.find(
            "!(combined) @whole|@be in @det @q @label* $|@sell !(for|at)|~contain !(@percent)|^ (from|in) @det @percent"
        ) and (self.mix not in lots and not any(token in self.mix.mentions for token in plain)):
            raise self.ledger.refusal(ask, "the amounts mixed do not answer")
        if set(self.lots.mentioned(plain)) - set(lots) and not plain.find("@mixing"):
            raise self.ledger.refusal(ask, "it is unclear which ingredient is asked about")
        is_stock = rest.find("(do|does|did) (!(to) _)+ @have ($|to !(@mixing|@use|@buy|~take))")
        if plain.find("^ @be @solute") or (is_stock and self.mix not in lots and not self.content):
            raise self.ledger.refusal(ask, "the amounts mixed do not answer")
        for verb in plain.tagged("verb"):
            if not verb.among("mixing", "making", "wanting", "use", "buy") and verb.stem not in _GOING_IN:
                raise self.ledger.refusal(ask, "the amounts mixed do not answer")
        self.passage.claim("respectively", rest)

    def read(self) -> None:
        passage = self.passage
        self.lots.claim_mentions()
        if passage.whole.find("replaced|replace"):
            self._read_replacement()
        else:
            self._read_blend()
            passage.forbid(
                "in (a|an) (@volume|@weight) @vessel !((that|which) (@sell|@price))",
                "a vessel need not be full",
            )
        require_only_mixing(self.lots, self.mix)
        passage.claim(
            f"~{self.unit}|@percent of? <it: pure>"
            "|(@mixing|@blended of|@have) <it: @n2> @adjective* @label+ !(of @det? @q)"
            "|(of|@mixing) the <it: @n2> !(@label)|(~bring|~raise|~dilute) _{0,4} <it: up|down> to"
            "|@prep <it: each> (@kindword|@vague)|the <it: rest|remainder> &(@be|of the @blended)"
        )
        self.ledger.assume("amounts_add")
        if passage.whole.tagged("implied"):
            self.ledger.assume("pure_substance")
        own = set().union(*(lot.words for lot in self.lots.all)) if self.is_priced else set()
        things, shared = self.lots.things(self.mix.words - own)
        screen(passage, _VERBS, _ASIDES, things, shared)


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    is_priced = not whole.tagged("percent")
    expect(not is_priced or len(whole.tagged("money")) > 1, "nothing has a strength")
    pers = (token.per.dimension for sentence in sentences for token in sentence if token.per)
    expect(not is_priced or not {"weight", "volume"}.isdisjoint(pers), "nothing has a price")
    plain = prepared(sentences, "mixture")
    expect(
        not is_priced or any(s.tagged("mixing", "blended", "making", "vessel") for s in plain),
        "nothing is mixed",
    )
    passage = Passage(plain if is_priced else with_strengths(plain), ledger)
    _Mixture(passage).read()
    return "mixture"
