"""Checks that each sum in a story of fees is what its place in the equation takes it for."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.stories.charges import PERIOD_WORDS, Charge, Use
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.stories.screening import MONTH, SEASON, WEEKDAY
from serving.word_problems.aligner.tokens import Token, require

_COST = "(~cost|~charge|~price|~fee|~expense|~payment|bill|bills|fare|fares)"
_ONE_COMPONENT = "(~fee|~salary|~commission|~deposit|~bonus|~surcharge|dues|~premium)"
_PART_OF_COST = f"labor {_COST}|service (charge|charges)|{_COST} (of|for) labor|the (trips|rides) to? @be"
_SORT_OF_USE = "^ ((per|for each|for every) @label+)? ((for|on) <sort: @label> @plural|to <sort: @capital>)"
_FEE_PURPOSE = "(shipping|delivery|postage|handling|setup|installation|registration|admission)"
_PERIODIC = (
    f"<period: {'|'.join(PERIOD_WORDS)}> (amount of)? (sales|profit|production|output|quantity|level|volume)"
)
_ON_TOP = "(extra|additional|another|further|surcharge of) <sum: @q>"
_ABOUT_TARIFFS = "~compare|~check|@n2|plus|and (a|an)|following|~choose|~offer"
_CONDITION = "^ (before|until|after (@date|midnight|dark|hours|@q)|when it @be|for &(@plural) @person ,)"
_PARTS = "~part|~material|~supply|@fee|call|plus|~charge|(a|an) @label+ ~cost|for @det? @label"


def _recurs(passage: Passage, word: Token) -> bool:
    return any(token.stem == word.stem and token is not word for token in passage.whole)


def marked_as_extra(original: Span) -> set[int]:
    """Where the quantities start that are said to come on top of something."""
    return {hit["sum"][0].start for hit in original.find_all(_ON_TOP)}


def require_one_period(passage: Passage, original: Span, sums: Sequence[Charge]) -> None:
    """Sales, a profit or a bill are for the period of the fee."""
    if units := {charge.unit for charge in sums if charge.unit}:
        named = {PERIOD_WORDS[hit["period"][0].word] for hit in original.find_all(_PERIODIC)}
        require(named <= units, "the fee is for another period")
        if units != {"month"}:
            passage.forbid(
                f"@billed (for|in) {MONTH}|{MONTH} 's? @billed", "the fee is for another period than"
            )
        if not units <= {"day", "hour"}:
            passage.forbid(f"@billed for {WEEKDAY}", "the fee is for another period than")
        passage.forbid(SEASON, "the fee is for another period than")


def require_plain_terms(passage: Passage, rates: Sequence[Charge]) -> None:
    """The fee is always owed, and the rate is for all of the use."""
    sorts = [hit["sort"][0] for hit in passage.asks[0].find_all("many <sort: @label> @plural")]
    for rate in rates:
        sort = passage.after(rate.token).find(_SORT_OF_USE)
        sorts += sort["sort"] if sort else ()
    for word in sorts:
        if not _recurs(passage, word) and ("known" not in word or "epithet" in word):
            raise passage.ledger.refusal([word], "only some of the use may be meant by")
    for rate in rates:
        is_only_kind = passage.after(rate.token).find("^ (for|on) (each|every) @label+ @pronoun? @sell")
        for word in rate.per[:-1] if rate.per and not rate.unit else ():
            is_noun = word.among("known", "place") and "epithet" not in word
            if not is_noun and not _recurs(passage, word) and not is_only_kind:
                raise passage.ledger.refusal([word], "the rate may be only for what is")
    for hit in passage.whole.find_all(
        "(@money|@det) @label* <kind: @label> &(@label) (fee|charge) !(@prep? @det)"
    ):
        kind = hit["kind"][0]
        if not kind.among("known", "place", "person", "capital") and not _recurs(passage, kind):
            raise passage.ledger.refusal(hit.tokens, "this may not always be owed:")
    for hit in passage.whole.find_all("@percent commission? (of|on) @det? @whole? <kind: @label> sales"):
        require(_recurs(passage, hit["kind"][0]), "a percentage is of only some sales")
    passage.forbid(_CONDITION, "the tariff may hold only", passage.sentence_of(rates[0].token))
    passage.forbid("(@label|and|@pronoun) used to (@sell|~cost|~charge|be)", "this is no longer so:")
    for sentence in passage.sentences:
        if not sentence.tagged("money", "percent", "wh") and not sentence.find(_ABOUT_TARIFFS):
            passage.forbid("~price|~rate|~fare", "something else is said of", sentence)


def require_totals_compared(passage: Passage, original: Span, plans: Sequence[Sequence[Charge]]) -> None:
    """What is to be the same is all that each plan costs or pays."""
    question = Span(
        token
        for token in passage.sentence_of(passage.asks[0][0])
        if token in passage.asked or not passage.clause_of(token).tagged("money", "percent")
    ).without("@whole @label? @label|@capital")
    why = "the totals are not compared in"
    passage.forbid(f"&(@label) {_ONE_COMPONENT} !(@label)", why, question)
    passage.forbid(_PART_OF_COST, why, question)
    for hit in question.find_all(f"the <kind: @label|@verb> {_COST} (of|for|to|be|@be|will|would|equal)"):
        kind = hit["kind"][0]
        if not kind.among("generic", "place", "person") and kind.stem not in ("phone", "cell", "car"):
            raise passage.ledger.refusal(hit.tokens, why)
    if any(charge.unit == "year" for plan in plans for charge in plan) or original.find("to (install|buy)"):
        passage.forbid("~price", why, question)
    if any(charge.per is None and not charge.unit for plan in plans for charge in plan):
        passage.forbid("the @n2? (rate|rates) (to|will|would)? @be", why, question)
    if not passage.told.find("~save|~saving|@have @money"):
        passage.forbid("savings", why, passage.sentence_of(passage.asks[0][0]))
    heads = stems(
        hit.tokens[-1] for hit in passage.whole.find_all("@label+") if hit.tokens[0] not in question
    )
    for hit in question.find_all("the <what: @label> (to|will|would)? @be"):
        what = hit["what"][0]
        if what.stem not in heads and not what.among("generic", "outlay", "income"):
            raise passage.ledger.refusal(hit.tokens, why)
    extras = marked_as_extra(original)
    first, second = (any(charge.token.start in extras for charge in plan) for plan in plans)
    require(first or not second, "a rate may come on top of the other plan's")


def _require_one_payer(passage: Passage, clause: Span, tariff: Span, known: set[str]) -> None:
    stranger = clause.find("@possessive <who: @person|@label> ('s|@aux* (~pay|~spend|@income|~owe))")
    if stranger and stranger["who"][0].stem not in known and not stranger["who"].tagged("generic", "place"):
        is_thing = stranger.tokens[-1].among("label") and not stranger["who"].tagged("person")
        require(is_thing, "the bill is someone else's")
    payers = [span.find("^ @joint* <who: !(@noun) @capital> ('s|~pay|~spend)") for span in (tariff, clause)]
    if payers[0] and payers[1] and payers[0].tokens[-1].stem == "pay":
        require(stems(payers[0]["who"]) == stems(payers[1]["who"]), "the bill is someone else's")
    earner = clause.find("<who: @person> 's @whole? (pay|@income)")
    require(not earner or stems(earner["who"]) <= known, "the bill is someone else's")
    passage.forbid(
        "(@capital|@person) and @det? (@capital|@person) @aux* @verb", "several may pay in", clause
    )
    for hit in passage.whole.find_all("(several|both|some|few) <things: @plural>"):
        if (
            tariff.find(f"(a|an|one|each|the) @label? ~{hit['things'][0].stem}")
            and hit.tokens[0] not in tariff
        ):
            raise passage.ledger.refusal(hit.tokens, "the fee may be owed more than once for")


def require_whole_bill(passage: Passage, fees: Sequence[Charge], rate: Charge, bill: Charge) -> None:
    """The bill is one payer's, and holds just the fees and the use."""
    clause, tariff = passage.clause_of(bill.token), passage.sentence_of(rate.token)
    known = stems(token for token in (*passage.told, *tariff) if token not in clause)
    _require_one_payer(passage, clause, tariff, known)
    why, metered = "the bill may be for a part or for something else in", stems(rate.per or ()) | {"labor"}
    metered |= stems(hit.tokens[-1] for hit in passage.asks[0].find_all("many @plural"))
    subject = clause.find("^ @joint* @det <what: @label> (~cost|@be|~come)")
    if subject and subject["what"][0].stem in metered | ({"rent"} - known):
        raise passage.ledger.refusal(clause, why)
    owned = clause.find("^ @joint* (@det? @label+ 's|@possessive) <what: @label> (~cost|@be|~come)")
    if owned and not owned["what"].tagged("generic") and owned["what"][0].stem not in known - metered:
        raise passage.ledger.refusal(clause, why)
    passage.forbid(f"(@det|'s) {_FEE_PURPOSE} {_COST}? (~cost|@be|~come)", why, clause)
    spent = clause.after(bill.token).find("^ (on|for|in) the? <on: @label+> !(@label|and|'s)")
    if spent and (spent["on"][-1].stem in metered or spent["on"].find("(~fee|~charge) $")):
        raise passage.ledger.refusal(clause, why)
    for hit in clause.find_all(f"(@det|'s) @whole? <kind: @label> &(@label) {_COST}"):
        kind = hit["kind"][0]
        is_part = kind.stem in metered and hit.tokens[-1].stem != "bill"
        if is_part or not (kind.stem in known or kind.among("known", "capital")):
            raise passage.ledger.refusal(clause, why)
    for own in (passage.clause_of(fee.token) for fee in fees):
        if rate.unit == "sales":
            passage.forbid("&(@label) @outlay", "this is no pay:", own)
        elif passage.clause_of(rate.token).find("^ @joint* the? (labor|labour)"):
            is_parts = own.find(_PARTS) and not own.find("labor|labour")
            require(is_parts, "it is unclear what the sum beside the labor is")
        if passage.whole.find("delivery|shipping|~deliver|@money for service"):
            is_fetched = "pick" in passage.ledger.quote(passage.asks[0]).lower().split()
            require(not is_fetched and not passage.asks[0].find("(in|at) the @place"), "nothing is delivered")
    if not passage.told.find("~receive|@income"):
        passage.forbid("~receive", "the question is about something else:", passage.asks[0])


def require_fixed_costs(passage: Passage, sums: Sequence[Charge]) -> None:
    passage.forbid("(each|every) @person ~pay @money for @label", "this may be no cost of the venture:")
    passage.forbid(
        "~cost @det (~customer|~buyer|~client|~shopper) @money", "this may be no cost of the venture:"
    )
    for charge in sums:
        is_not_fixed = passage.before(charge.token).find("(@whole|variable) (~cost|~expense) (of|@be) $")
        require(not is_not_fixed or passage.after(charge.token).find("^ ,? plus"), "a cost may not be fixed")


def require_priced_as_counted(passage: Passage, income: Charge, use: Use) -> None:
    before = passage.before(income.token)
    pack = before.find("@sell @det? <pack: (@label|@verb)+> of <thing: @label+> (for|at) $")
    pack = pack or before.find("(a|an|each|one) <pack: @label+> of <thing: @label+> @aux* @sell (for|at) $")
    if pack and stems(pack["thing"]) & use.nouns and pack["pack"][-1].stem not in use.nouns:
        require(pack["pack"][-1].stem in ("copy", "unit", "pair"), "the price is not for one thing")
    wares, made = (
        before.find("@sell <thing: @plural> (for|at) $"),
        passage.told.find("@making <thing: @plural>"),
    )
    if wares and made and stems(wares["thing"]) != stems(made["thing"]):
        require(stems(wares["thing"]) <= use.nouns, "something else is sold")
    sold = before.find("(^|@joint|@det) <thing: @label+> @aux* (&(@verb) @sell|priced) (for|at) $")
    if sold and not sold["thing"].tagged("generic", "person", "capital", "place") and "unit" not in use.nouns:
        thing = sold["thing"][-1]
        is_named = use.nouns - {thing.stem} or passage.whole.find("(per|each) @label")
        is_alike = any(t.stem.endswith(thing.stem) for t in passage.whole.tagged("label") if t is not thing)
        require(
            is_alike or thing.stem in ("item", "unit", "copy", "product") or not is_named,
            "something else is sold",
        )
