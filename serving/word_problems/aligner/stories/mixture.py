"""Mixtures: two ingredients and their mix, each with a strength or a price, and the amounts that are known."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import UNITS
from serving.word_problems.aligner.stories import audit, evaporation, outcome, scope
from serving.word_problems.aligner.stories.comparisons import comparisons_in
from serving.word_problems.aligner.stories.kinds import Kind
from serving.word_problems.aligner.stories.pairs import counted_twice
from serving.word_problems.aligner.stories.questions import measuring, read_questions
from serving.word_problems.aligner.stories.rates import kinds_by_rate
from serving.word_problems.aligner.stories.rewording import joined, reworded
from serving.word_problems.aligner.stories.story import GOAL, Story, stems
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

CUE = "@blend|@mixture|@percent|@weight of @label+ worth &(@rate) @money"
_MADE = f"{GOAL}|~result|final|desired|eachother|(~dilute|increase|~raise|reduce|~bring) (!(@q|with) _)* to|so that"
_WANTED = "~need|~want|~require|~wish|~order|mixture|&(@label) (mix|blend)|into|@whole"
_SOURCE = "&(@verb) (~mix|~add|~combine|~blend|~melt|~use|~pour)|@have|with|from|by|replaced"
_HARMLESS = (
    "@price|final|resulting|desired|so that|pure|@measureword|each|some|both|when|but|by volume|by weight"
    "|only &(@label)|desired|<it: increase|reduce> the|available"
)
_VERBS = ("blend", "use", "gain", "offer", "sell", "buy")
_REPLACED = "(drained|removed|drawn|taken) (off|out)? and replaced|replaced"


def _with_pure_levels(sentence: Span) -> Span:
    """Pure acid is 100% acid, and water is 0%."""

    def level(hit: Hit) -> list[Token]:
        if hit["stated"]:
            return list(hit.tokens)
        value = Fraction(0 if hit["water"] else 100)
        tags = frozenset({"q", "percent", "implied"})
        return [Token("#", hit.tokens[0].start, hit.tokens[-1].end, tags, value=value, unit=UNITS["%"])]

    return sentence.rewrite(
        "<stated: @percent of? (pure|water)>|(pure|distilled|plain)* <water: water>|pure", level
    )


def _with_pure_additive(sentence: Span, whole: Span) -> Span:
    """Salt that is added to a 20% salt solution is pure salt."""
    solutes = {hit["name"][0].stem for hit in whole.find_all("@percent <name: @label> (solution|alloy)")}

    def level(hit: Hit) -> list[Token]:
        name = hit["name"][0]
        if name.stem not in solutes or len({token.value for token in whole.tagged("percent")}) != 2:
            return list(hit.tokens)
        return [*hit["ask"], Token("pure", name.start, name.end), name]

    added = "<ask: how (much|many @unit of)> <name: !(water) @label> &((@aux|~need|to)+ added to)"
    return sentence.rewrite(added, level)


def _with_unit_price(sentence: Span, whole: Span) -> Span:
    """A batch of 25 pounds that is worth $75, more than a pound of either ingredient, is worth $3 a pound."""

    def price(hit: Hit) -> list[Token]:
        amount, worth = hit.tokens[0], hit.tokens[-1]
        rates = [token.value for token in whole.tagged("rate")]
        if len(rates) != 2 or amount.value <= 1 or worth.value <= max(rates):
            return list(hit.tokens)
        each = replace(worth, value=worth.value / amount.value, per=amount.unit, tags=worth.tags | {"rate"})
        return [*hit.tokens[:-1], each]

    return sentence.rewrite("@weight (of @det? @mixture)? worth (a total of)? !(@rate) @money $", price)


class _Mixture:
    def __init__(self, story: Story) -> None:
        self.story, self.ledger = story, story.ledger
        expect(
            len(story.whole.tagged("percent")) > 2 or story.whole.find("&(@rate) @money"),
            "nothing has a strength",
        )
        self.comparisons = comparisons_in(story)
        self.mentions = self.ledger.unclaimed(story.whole.tagged("percent", "money"))
        levels = {token.value: token for token in reversed(self.mentions)}
        expect(len(levels) == 3, "the text does not give two ingredients and their mix")
        expect(len({token.unit for token in self.mentions}) == 1, "strengths and prices are mixed up")
        for price in story.told.tagged("money"):
            if not (price.per or story.noun_after(price)) and price in self.mentions:
                raise self.ledger.refusal([price], "no unit has the price")
        self.target = self._target(sorted(levels))
        self.mix = [token for token in self.mentions if token.value == self.target]
        rates = sorted(
            (token for token in levels.values() if token not in self.mix), key=lambda token: token.start
        )
        shared = self._substance() | stems(story.whole.tagged("mixture")) | counted_twice(story)
        self.kinds = kinds_by_rate(story, rates, shared)
        self.scale = Fraction(1, 100) if "percent" in rates[0] else Fraction(1)

    def _role(self, token: Token) -> str:
        """Whether the nearest cue before a quantity makes it the thing "made", one "wanted", or a "source"."""
        cues = list(self.story.before(token).find_all(f"<made: {_MADE}>|<wanted: {_WANTED}>|{_SOURCE}"))
        # In "to make 30 gallons of milk with 2% fat", "with" brings in no ingredient.
        if "percent" in token and self.story.before(token).find(f"{GOAL} @q of @label+ with a? $"):
            return "made"
        while len(cues) > 1 and cues[-1]["wanted"] and cues[-2]["made"]:
            cues.pop()
        if self.story.before(token).find("(resulting|final) @mixture (@be|to|will|~contain|has)* $"):
            return "made"
        if self.story.before(token).find("^ the @label+ (should|must|is to|needs to) (be|contain) $"):
            return "wanted"
        if self.story.before(token).find("^ the (resulting|final) @mixture (~weigh @q and @be)? ~weigh? $"):
            return "made"
        if not cues:
            return "wanted" if self.story.after(token).find("^ _{0,6} (is|are) (made|needed|wanted)") else ""
        return "made" if cues[-1]["made"] else "wanted" if cues[-1]["wanted"] else "source"

    def _target(self, levels: Sequence[Fraction]) -> Fraction:
        roles = [(token.value, self._role(token)) for token in self.mentions]
        made = {value for value, role in roles if role == "made"}
        if len(made) == 1:
            return made.pop()
        # In "an alloy that is 20% tin ... to form 9 ounces of the desired alloy", the mix was described first.
        described = self.mentions[0].value == levels[1] and self.story.whole.find(
            f"{GOAL} @q of the desired @mixture $"
        )
        require(
            not made and (described or (levels[1], "wanted") in roles),
            "it is unclear which strength or price the mix has",
        )
        return levels[1]

    def _substance(self) -> set[str]:
        """The words for what the percentages measure, which must be one thing."""
        names = [
            stems(hit["name"])
            for hit in self.story.whole.find_all("@percent pure? <name: (!(@mixture) @label)+>")
            if hit.tokens[0].value or "implied" not in hit.tokens[0]
        ]
        # In "wine with 9% alcohol" and "the 9% wine", the wine only carries the substance.
        carriers = stems(
            h.tokens[0] for h in self.story.told.find_all("@label (with|containing) a? @percent @label")
        )
        if len([name for name in names if name - carriers]) > 2:
            names = [name - carriers for name in names]
        longest = max(names, key=len, default=set())
        require(all(name <= longest for name in names), "the percentages are of different substances")
        require(
            "water" not in longest or not self.story.whole.tagged("implied"), "water is both part and solvent"
        )
        return longest

    def _owner(self, amount: Token) -> Kind | None:
        """The ingredient whose amount this is, or None for the mix."""
        link = "of|@det|@label|@adjective|that|which|@be|@price|@sell|~contain|for|at|@pronoun|can|will|to sell|with a"
        stretch = self.story.after(amount).find(f"^ ({link})* @q?")
        tokens = stretch.tokens if stretch else Span()
        is_listed = self.story.after(amount).find("^ of @det? @mixture of @label+ and @label")
        if is_listed and self._role(amount) == "made":
            return None
        if (tokens and tokens[-1] in self.mix) or self._role(amount) == "made":
            require(not self.kinds.mentioned(tokens[-1:]), "an ingredient is also the mix")
            return None
        if len(named := self.kinds.mentioned(tokens)) == 1:
            return named[0]
        if named or not (
            self._role(amount) == "wanted"
            or tokens.tagged("mixture")
            or self.story.chunk_of(amount).tagged("whole")
        ):
            raise self.ledger.refusal([amount], "it is unclear what is measured by")
        return None

    def _amounts(self) -> tuple[dict[Kind | None, Token], str]:
        amounts: dict[Kind | None, Token] = {}
        measured = self.ledger.unclaimed(self.story.whole.tagged("weight", "volume"))
        for amount in measured:
            if amounts.setdefault(self._owner(amount), amount).value != amount.value or amount.per:
                raise self.ledger.refusal([amount])
            self.story.spend(amount)
        units = {
            token.unit for token in self.story.whole.tagged("weight", "volume", "in_weight", "in_volume")
        }
        units |= {token.per for token in self.mentions if token.per}
        require(len(units) == 1, "the units do not agree" if units else "no amount is given")
        require(self.scale != 1 or any(token.per for token in self.mentions), "the prices are not per unit")
        if self.story.whole.find("replaced") and len({token.value for token in measured}) == 1 < len(amounts):
            amounts.pop(None, None)  # what is drained is made good, so the mix fills the same vessel
        require(len(amounts) < 2, "more amounts are given than a mixture needs")
        return amounts, next(unit.name for unit in units if unit)

    def _strength(self, kind: Kind) -> Fraction:
        return kind.rate.value * self.scale if kind.rate else Fraction(0)

    def _content(self) -> Form:
        return total(kind.form * self._strength(kind) for kind in self.kinds.all)

    def _read_replacement(self, amounts: dict[Kind | None, Token], unit: str) -> None:
        """Some of what is there is drained, and as much of the other ingredient takes its place."""
        held = [kind for kind in self.kinds.all if kind in amounts]
        ask = self.story.asks[0]
        opening = ask.find(f"^ ({measuring(unit).opening}) _* ({_REPLACED}) (with|by)")
        if (
            len(held) != 1
            or len(self.story.asks) != 1
            or not opening
            or held[0] in self.kinds.mentioned(ask[opening.end :])
        ):
            raise self.ledger.refusal(ask, "it is unclear what is replaced in")
        volume, swapped = (
            self.story.spend(amounts[held[0]]),
            self.ledger.unknown("amount replaced", unit, "amount"),
        )
        for kind in self.kinds.all:
            kind.form = volume - swapped if kind is held[0] else swapped
        self.ledger.state(self._content(), volume * (self.target * self.scale), self.story.whole)
        self.ledger.ask(swapped, "amount replaced", unit)
        self.story.claim(f"{measuring(unit).opening}|{_REPLACED}", ask)

    def _read_blend(self, amounts: dict[Kind | None, Token], unit: str) -> None:
        for kind in self.kinds.all:
            known = amounts.get(kind)
            kind.form = self.story.spend(known) if known else self.ledger.unknown(kind.label, unit, "amount")
        volume = total(kind.form for kind in self.kinds.all)
        if mixed := amounts.get(None):
            self.ledger.state(volume, self.story.spend(mixed), self.story.clause_of(mixed))
            volume = self.story.spend(mixed)
        self.ledger.state(
            self._content(), volume * (self.target * self.scale), self.story.clause_of(self.mix[0])
        )
        for comparison in self.comparisons:
            if comparison.clause.tagged("of_money") or (
                comparison.offset and not comparison.offset.among("weight", "volume")
            ):
                raise self.ledger.refusal(comparison.clause, "something other than an amount is compared in")
            left, right = comparison.kinds(self.kinds)
            self.ledger.state(*comparison.sides(left.form, right.form), comparison.clause)
        require(
            not any(token in ask for ask in self.story.asks for token in self.mix),
            "the mix itself is asked for",
        )
        for ask in self.story.asks:
            if ask.find("whole !(@mixture)|@be in @det @q|@sell !(for)|~contain !(@percent)"):
                raise self.ledger.refusal(ask, "the amounts mixed do not answer")
        measure = measuring(unit)
        read_questions(self.kinds, replace(measure, words=f"{measure.words}|@price &(@money)"))

    def _claim_ingredient_count(self) -> None:
        """In "a mixture of two teas" or "she has two alloys", the number only counts the ingredients."""
        self.story.claim("(@mixture of|&(@verb) @blend) <it: @n2> @adjective* @label+ !(of|@label)")
        opening = self.story.sentences[0]
        if len(opening.tagged("q")) == 1:
            self.story.claim("@have <it: @n2> @adjective* @label+ of @label* @mixture $", opening)
        if not any(kind.words for kind in self.kinds.all):
            self.story.claim("respectively", self.story.told)

    def read(self) -> None:
        self.kinds.claim_mentions()
        self.ledger.claim(self.mix)
        self._claim_ingredient_count()
        amounts, unit = self._amounts()
        if self.story.whole.find("replaced") and not self.comparisons:
            self._read_replacement(amounts, unit)
        else:
            self._read_blend(amounts, unit)
        for hit in self.story.whole.find_all("(and|with) some? <extra: @label+> (to|$|,)"):
            if len(self.kinds.foreign(hit["extra"])) == len(hit["extra"]) and not hit["extra"].tagged(
                "capital"
            ):
                raise self.ledger.refusal(hit["extra"], "a further ingredient appears:")
        if vessel := self.story.whole.find("in (a|an) (@volume|@weight) !(@mixture|@percent)"):
            raise self.ledger.refusal(vessel.tokens, "a vessel need not be full:")
        last_level = max(token.start for token in self.mentions)
        for clause in self.story.clauses:
            if not clause.tagged("q") and clause.tagged("blend") and self.kinds.foreign(clause[1:]):
                added = clause.after(clause.tagged("blend")[0])
                purpose = added.find("to|for")
                scope.require_no_strangers(
                    self.kinds, Span(added[: purpose.start]) if purpose else added, ["desired"]
                )
            if not clause.tagged("q") and clause.tagged("sell") and clause[0].start > last_level:
                raise self.ledger.refusal(clause, "something else happens:")
        for names in self.story.whole.find_all("@label+ ((,|and)+ @label+)+"):
            if (
                self.kinds.mentioned(names.tokens)
                and self.kinds.foreign(names.tokens)
                and not self.story.clause_of(names.tokens[-1]).tagged("q")
            ):
                raise self.ledger.refusal(names.tokens, "a further ingredient appears in")
        audit.audit(self.story, f"{_HARMLESS}|~{unit}", _VERBS, self.kinds)


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    expect(whole.tagged("percent", "rate"), "nothing has a strength")
    plain = reworded(sentences, "mixture")
    if whole.tagged("percent"):
        plain = [_with_pure_levels(_with_pure_additive(sentence, whole)) for sentence in plain]
    else:
        plain = [_with_unit_price(sentence, whole) for sentence in plain]
    if whole.find(evaporation.CUE):
        evaporation.read(sentences, ledger)
    elif joined(plain).find(outcome.CUE):
        outcome.read(Story(plain, ledger))
    else:
        _Mixture(Story(plain, ledger)).read()
    return "mixture"
