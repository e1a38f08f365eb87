"""The sums in a story of fees: what each is charged per, and whether it comes in or goes out."""

from dataclasses import dataclass
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.passage import FIND, Passage
from serving.word_problems.aligner.tokens import Misfit, Token, require
from serving.word_problems.setup import Domain

FURTHER = "(additional|extra)"
_NOUN = "(@unit|@label* @plural|@label+)"
_USE = (
    f"how many <further: {FURTHER}>? <noun: {_NOUN}>|(what|the) number of <noun: {_NOUN}>|<far: how far>"
    "|<long: how long|how much time>|<sales: (what|the) amount of @det? sales|how much (in|of)? sales"
    "|how much (money|@label)? &(@aux _{1,3} sell)>|<some: how many &(@aux)|breakeven (point|quantity)>"
)
_PER = f"(per|a|an|(for|on|to @verb)? (each|every)) <further: {FURTHER}>? <noun: @unit|@label+>"
PERIOD_WORDS = {
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "yearly": "year",
    "annual": "year",
}
_ANYTHING = frozenset({"unit", "item", "copy", "one", "piece", "product", ""})
# In "$9,000 to prepare a book" that sells for $12, the book is the venture and no single copy.
_DWARFING = 20
_IS_COST = "^ @joint* @det? @label* @costly (@prep (!(@verb) _)+)? @be @money"
_ANYONE = frozenset({"person", "head", "guest"})


@dataclass(frozen=True)
class Use:
    """What the question asks for: the nouns that name it, of which `unit` is the chief."""

    unit: str
    nouns: frozenset[str]
    domain: Domain
    is_further: bool = False
    is_people: bool = False


@dataclass(frozen=True)
class Charge:
    token: Token
    value: Fraction
    per: Span | None = None  # the words that name what it is per: none in "$4 each"
    unit: str = ""
    is_further: bool = False

    def is_per(self, use: Use) -> bool:
        if self.unit or use.domain == "amount":
            return self.unit == use.unit
        if self.per is None:
            return False
        nouns = stems(self.per)
        if not nouns or not use.nouns or nouns & use.nouns or (nouns | use.nouns) & _ANYTHING:
            return True
        if "ticket" in use.nouns and nouns <= _ANYONE:
            return True
        if use.is_people and self.per.tagged("person"):
            return bool((nouns | use.nouns) & _ANYONE)
        return any(
            a.endswith(b) or b.endswith(a) for a in nouns for b in use.nouns if min(len(a), len(b)) > 3
        )


def _unit_named(token: Token) -> str:
    return token.stem if token.among("unit", "metered") else ""


def _charge(passage: Passage, money: Token) -> Charge:
    if "percent" in money:
        return Charge(money, money.value / 100, unit="sales")
    if money.per:
        later = passage.after(money).find("^ thereafter")
        passage.ledger.claim(later.tokens if later else ())
        return Charge(money, money.value, unit=money.per.name, is_further=bool(later))
    after, clause = passage.after(money), passage.clause_of(money)
    hit = after.find(
        f"^ (@fee|more)* {_PER}|^ (each|apiece) <noun: @label*> !(@unit)"
        "|^ to @making (a|an|one) <noun: @label+> ($|that|which|and|,)"
    )
    others = [token.value for token in passage.whole.tagged("money") if token is not money]
    if hit and hit.tokens.find("^ to @making (a|an)") and money.value > _DWARFING * max(others, default=0):
        return Charge(money, money.value)
    if hit is None:
        lead = Span(token for token in passage.before(money) if token in clause or not clause.tagged("label"))
        hit = lead.find(
            f"(each|every|per) <further: {FURTHER}>? <noun: @unit|@label+>"
            " (!(@money|plus|fixed|overhead|fee) _|@money (to @verb)? and)* $"
        )
        if (
            hit
            and "unit" in hit["noun"][0]
            and hit["noun"][0].stem in ("day", "week", "month", "year")
            and hit.tokens[0] is lead[0]
            and not after.find("(plus|and) @money (per|for each|for every)|^ plus|and &(@rate) @money")
        ):
            hit = None
    if hit:
        passage.claim(
            f"per|each|every|apiece|one|{FURTHER}|@unit",
            Span(t for t in hit.tokens if t.start <= (hit["noun"] or hit.tokens)[-1].start),
        )
        unit = _unit_named(hit["noun"][0]) if hit["noun"] else ""
        return Charge(money, money.value, hit["noun"], unit, bool(hit["further"]))
    words = [*clause.before(money)[-5:], *clause.after(money)[:2]]
    if period := next((token for token in words if token.word in PERIOD_WORDS), None):
        passage.ledger.claim([period])
        return Charge(money, money.value, unit=PERIOD_WORDS[period.word])
    return Charge(money, money.value)


def charges_in(passage: Passage) -> list[Charge]:
    return [_charge(passage, token) for token in passage.open("money", "percent")]


def use_in(passage: Passage, charges: list[Charge]) -> Use:
    hit = passage.sentence_of(passage.asks[0][0]).find(_USE)
    if hit is None:
        raise Misfit("the question is about no amount of use")
    passage.ledger.claim([passage.asks[0][0], *(t for t in hit.tokens if "label" not in t)])
    passage.claim(f"^ {FIND}|in (dollars|sales)", passage.asks[0])
    noun, is_further = hit["noun"], bool(hit["further"])
    if hit["sales"]:
        return Use("sales", frozenset(), "amount")
    if noun and (unit := _unit_named(noun[-1])):
        return Use(unit, frozenset({unit}), "amount", is_further)
    if noun or hit["some"]:
        named = noun or next((charge.per for charge in charges if charge.per), Span())
        priced = passage.whole.find(
            "<noun: @plural> @be? (priced|@sell) (at|for) @money|@sell <noun: @plural> (at|for) @money"
        )
        named = named or (priced["noun"] if priced else Span())
        require(named or any(charge.per is not None for charge in charges), "it is unclear what is counted")
        if named and (unit := _unit_named(named[0])) and not noun:
            return Use(unit, frozenset({unit}), "amount")
        unit = named[-1].stem if named else "item"
        return Use(unit, frozenset(stems(named)), "count", is_further, bool(named.tagged("person")))
    dimension = "length" if hit["far"] else "time"
    units = {c.token.per or (c.per and c.per[0].unit) or None for c in charges}
    names = {unit.name for unit in units if unit and unit.dimension == dimension}
    require(len(names) == 1, "the unit of the answer is unclear")
    unit = names.pop()
    passage.claim(f"in ~{unit}", passage.asks[0])
    return Use(unit, frozenset({unit}), "amount")


def direction_of(passage: Passage, money: Token) -> str:
    """Gives "in" for what is earned or saved, "out" for what is owed, "held" for money in hand, else ""."""
    if passage.after(money).find("^ (to (spend|@buy)|@fee)"):
        return "out"
    if passage.after(money).find("^ in? @label? &(@label) @income|^ in? @income"):
        return "in"
    pattern = (
        "<in: @income !((a|an|the|each) @label+ (for|at)|(them|@plural) (for|at))>"
        "|<held: @have &((only|a total of)? @money)>"
        "|@outlay|@fee"
    )
    cues = list(Span([*passage.before(money), money]).find_all(pattern))
    if not cues:
        return "out" if passage.clause_of(money).find(_IS_COST) else ""
    return "in" if cues[-1]["in"] else "held" if cues[-1]["held"] else "out"
