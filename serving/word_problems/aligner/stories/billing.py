"""Checks that a tariff, its bill and the question speak of one payer, one period and one thing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.stories.charges import PERIOD_WORDS, Charge, Use, direction_of
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.stories.screening import require_one_actor
from serving.word_problems.aligner.tokens import require

_PERIOD = (
    "(last|this|that|the|a|an|per|each|every) <unit: @in_time>|<word: daily|weekly|monthly|yearly|annual>"
)
_JOINED = "^ (,|and|plus|with)"
_BILLED_THING = (
    "^ @joint* @det @whole? <thing: @label+> (@be|~cost|~come)|@billed for <thing: @label+> !('s|@label)"
)
_LISTED_THING = "@money _* (plus|and|with) (a|an|some|the)? <thing: (@label|@fee)+> ($|plus|,|and)"
_NOT_OF_SALES = "@percent commission? (of|on) @det? @whole? !(sales|@whole|@label* sales) @label"
_LINKING_WORDS = (
    "(this|which|that|bill) (included|includes) &(@money|a|an|@possessive)"
    "|<it: also> (@be|~charge|~earn|~receive|~get|~pay)"
    "|when @pronoun returned|<it: until|before> @pronoun @have"
)
_UNAIDED = ("walk", "jog", "hike", "swim", "fly")


def subjects(span: Span, verbs: str) -> set[str]:
    return {
        hit["who"][0].stem for hit in span.find_all(f"<who: @label> (do|does|did|will)? ({verbs}) !(@wh)")
    }


def periods_billed(passage: Passage, sums: Sequence[Charge], use: Use) -> dict[str, Fraction]:
    """How often each fee by the day or the month is owed. Without a stated time, all is about one such period."""
    units = {charge.unit for charge in sums if charge.unit}
    require(len(units) < 2, "the sums are for different periods")
    require(not units or use.unit not in ("day", "week", "month", "year"), "a fee recurs while the time runs")
    times = passage.open("time")
    is_one_time = len({(time.value, time.unit) for time in times}) == 1
    billed = {}
    for time in times:
        name = time.unit.name if time.unit else ""
        require(name != use.unit and not time.per and is_one_time, "the use is given")
        require(units == {name} or (time.value == 1 and not units), "the fee is for another period")
        require(time.value.denominator == 1, "a part of a period may be billed in full")
        billed[name] = passage.spend(time)
    mentions = list(passage.whole.find_all(_PERIOD))
    require(
        len({hit.tokens[0].word for hit in mentions} & {"last", "this"}) < 2, "the text speaks of two periods"
    )
    for hit in (hit for hit in mentions if passage.ledger.unclaimed(hit.tokens)):
        name = hit["unit"][0].stem if hit["unit"] else PERIOD_WORDS[hit["word"][0].word]
        if name == use.unit:
            continue
        is_named = name in units or (
            not units and hit.tokens[0] not in passage.asked and hit.tokens[0].word in ("last", "this")
        )
        is_wage = (
            billed
            and units == {"hour"}
            and passage.before(hit.tokens[-1]).find("@time (that|this|last|a|the)? $")
        )
        if not (is_named or is_wage) or billed.get(name, 1) != 1:
            raise passage.ledger.refusal(hit.tokens, "the fee is for another period than")
        passage.ledger.claim(hit.tokens)
    if any(count != 1 for count in billed.values()):
        require(not passage.whole.tagged("date"), "the bill may be for a part of the time")
    if units == {"hour"}:
        passage.claim("@time <it: week|month>")
    return billed


def _is_occasion(thing: Span) -> bool:
    return "place" in thing[-1] or thing[-1].stem in ("ride", "trip", "repair", "rental", "job")


def _require_tariff(passage: Passage, fees: Sequence[Charge], rate: Charge, bill: Charge) -> None:
    """The fees and the rate belong together, and the bill stands apart from them."""
    tariff, clause = passage.sentence_of(rate.token), passage.clause_of(bill.token)
    for fee in fees:
        own = passage.clause_of(fee.token)
        is_fee = fee.token in tariff or own.find(
            "@fee|salary|@have @money|base|@money to (reserve|join|enter|book|register|enroll)"
            "|^ @joint* (the (cost|charge) (of|for))? the? (parts|materials|supplies)"
        )
        if not is_fee or own.find("@whole|bill !(@money|includes|consists)") or fee.token in clause:
            raise passage.ledger.refusal(own, "it is unclear what the sum is in")
    is_listed = (bill.token in tariff and clause.find(f"{_JOINED} (a|an)? @money")) or rate.token in clause
    is_total = clause.find(
        "@whole|@billed|@income|@outlay|~come to|@have|@wh _+ (for|with|on) @money|^ (with|for) @money"
    )
    lone = (
        bill.token in tariff and bill.token not in passage.asked and all(f.token not in tariff for f in fees)
    )
    if (
        is_listed
        or not is_total
        or (lone and not clause.find("@whole|@billed|@use"))
        or clause.find("(flat|fixed|base|basic|initial|setup) @label* (@fee|salary)")
    ):
        raise passage.ledger.refusal(clause, "it is unclear what the bill is in")


def _is_earned_by_charger(passage: Passage, rate: Charge, bill: Charge) -> bool:
    """What someone charges is what they earn."""
    earner = passage.clause_of(bill.token).find(
        "(<name: @label>|he|she) (~earn|~make|~receive) (a total of)? @money"
    )
    charger = passage.before(rate.token).find("<name: @label> (~charge|'s (@label|@verb)* (rate|fee) @be)")
    if earner is None or charger is None:
        return False
    cast = stems(
        token
        for token in passage.told.tagged("person", "capital")
        if "person" in token or ("label" in token and "noun" not in token)
    )
    return cast | stems(earner["name"]) <= stems(charger["name"])


def _require_one_way(passage: Passage, fees: Sequence[Charge], rate: Charge, bill: Charge) -> None:
    """All is earned or all is owed. Money in hand may be what savings start from, or a budget."""
    way = "in" if rate.unit == "sales" else direction_of(passage, rate.token)
    fee_ways, end = {direction_of(passage, fee.token) for fee in fees}, direction_of(passage, bill.token)
    if rate.unit == "sales":
        is_paid = passage.clause_of(bill.token).find("@be paid|pay|paycheck") or passage.told.find(
            "~pay @possessive"
        )
        is_sound = (
            not passage.told.find("~charge|~cost|~fee|~save|and ~pay @percent") and "held" not in fee_ways
        )
        is_sound = is_sound and bool(end in ("in", "") or is_paid)
        passage.forbid(
            "commission|bonus", "the sum may be only a part of the pay:", passage.clause_of(bill.token)
        )
        require_one_actor(passage, "@income|~sell")
    elif way == "in":
        is_goal = passage.clause_of(bill.token).find("~cost|~need|to (buy|save)") and passage.told.find(
            "~save"
        )
        is_sound = fee_ways <= {"in", "held", ""} and bool(
            end in ("in", "held") or is_goal or (not end and "held" not in fee_ways)
        )
    else:
        affords = passage.asks[0].find("can|afford")
        is_sound = fee_ways <= {"out", ""} and bool(
            end in ("out", "") or (end == "held" and affords) or _is_earned_by_charger(passage, rate, bill)
        )
    require(is_sound, "earning and paying are mixed")


def _require_same_thing(passage: Passage, clause: Span, bill: Charge, known: set[str]) -> None:
    """The bill is for what the tariff prices, and is owed to whoever set it."""
    after = clause.after(bill.token)
    named = after.find("^ (for|on) @det? <thing: @label+>") or clause.without(
        "@label+ @be (charged|billed)"
    ).find(_BILLED_THING)
    thing = named["thing"] if named else Span()
    for token in (token for token in thing if token.stem not in known):
        is_vague = token.among("generic", "person", "place", "date", "epithet") or _is_occasion(thing)
        if "plural" in token or not is_vague:
            raise passage.ledger.refusal(clause, "the bill is for something else in")
    payee = after.find("^ to @det? <who: @label>") or clause.find("(~pay|~owe) @det? <who: @label> @money")
    require(not payee or stems(payee["who"]) <= known, "the bill is owed to someone else")


def _require_same_people(passage: Passage, rate: Charge, bill: Charge, known: set[str]) -> None:
    clause, tariff, ask = passage.clause_of(bill.token), passage.sentence_of(rate.token), passage.asks[0]
    chargers = subjects(passage.told, "~charge")
    require(len(chargers - stems(clause)) < 2, "the fee and the rate are of two tariffs")
    biller = clause.find("<who: !(@generic) @label> (charged|charges) !(@wh)")
    if biller and bill.token.start > rate.token.start:
        require(stems(biller["who"]) <= known, "the bill is someone else's")
    if chargers and (subject := ask.find("@aux the <who: !(@generic) @label>")):
        require(stems(subject["who"]) <= stems(passage.told), "the question is about someone else")
    payer = clause.find("^ @joint* @det? <who: (@capital|@person)+> ('s|@aux* @verb|@have)")
    asked = ask.find("@aux @det? <who: (@capital|@person)+> !(@label)")
    if payer and asked and not stems(asked["who"]) & stems(payer["who"]):
        is_worker = ask.find("~work|~spend|~take") and stems(asked["who"]) <= stems(tariff)
        is_anyone = not asked["who"].tagged("capital") and "generic" in asked["who"][0]
        require(is_worker or is_anyone, "the question is about someone else")


def require_one_bill(
    passage: Passage, fees: Sequence[Charge], rate: Charge, bill: Charge, periods: Mapping[str, Fraction]
) -> None:
    _require_tariff(passage, fees, rate, bill)
    _require_one_way(passage, fees, rate, bill)
    clause, tariff = passage.clause_of(bill.token), passage.sentence_of(rate.token)
    units = {fee.unit for fee in fees if fee.unit}
    require(not bill.unit or bill.unit in units, "the bill is for a period, and the fee is not")
    if not periods and not bill.unit and units & {"hour", "day"}:
        require(passage.whole.find("(that|the|a) day|@date"), "the bill may cover several periods")
    passage.forbid("~pay with @money|@money @fee", "this is no bill:", clause)
    known = stems(token for token in (*passage.told, *tariff) if token not in clause)
    _require_same_thing(passage, clause, bill, known)
    _require_same_people(passage, rate, bill, known)
    passage.claim(_LINKING_WORDS)


def require_outlays(passage: Passage, outlays: Sequence[Charge], income: Charge) -> None:
    """Beside a selling price, what a supplier charges is a cost."""
    sellers = subjects(
        passage.told, "~sell|~charge" if passage.clause_of(income.token).find("~charge") else "@aux? ~sell"
    )
    for outlay in outlays:
        sentence = passage.sentence_of(outlay.token)
        chargers = subjects(sentence, "~charge")
        is_cost = direction_of(passage, outlay.token) == "out" or passage.after(outlay.token).find(
            "^ (in|of)? @outlay"
        )
        is_cost = is_cost or passage.before(outlay.token).find(
            "(~produce|~manufacture|~build) (a|an|one|each) @label+ for $"
        )
        charged = passage.before(outlay.token).find("~charge (!(@outlay) _)* $")
        has_fee = any(other.per is None and other.token in sentence for other in outlays)
        if (
            not is_cost
            or passage.clause_of(outlay.token).before(outlay.token).find("~sell|revenue")
            or (charged and (not chargers or chargers & sellers or not has_fee))
        ):
            raise passage.ledger.refusal(passage.clause_of(outlay.token), "it is unclear what the sum is in")


def require_own_price(passage: Passage, income: Charge, use: Use) -> None:
    """What is sold must be what is counted."""
    sold = passage.before(income.token).find("@sell @det? <thing: @label+> (of @label+)? (for|at) $")
    if sold and not replace(income, per=sold["thing"]).is_per(use) and not income.per and not income.unit:
        is_venture = sold["thing"][-1].word == sold["thing"][-1].stem
        require(
            is_venture and sold["thing"][-1].stem in stems(passage.whole.before(sold.tokens[0])),
            "something else is sold",
        )


def _require_all_priced(passage: Passage) -> None:
    """A fee or a thing that is listed among the sums must have a sum of its own."""
    for clause in passage.clauses:
        stands_among_sums = passage.sentence_of(clause[0]).tagged("money", "percent")
        if stands_among_sums and not clause.tagged("money", "percent") and passage.asked.isdisjoint(clause):
            fees = passage.ledger.unclaimed(token for token in clause.tagged("fee") if "label" in token)
            require(not fees or passage.after(clause[-1]).find("^ , (which|of)"), "a fee has no price")
    for sentence in passage.sentences:
        listed = sentence.find(_LISTED_THING)
        if listed and listed["thing"][0] not in passage.asked:
            thing = listed["thing"]
            is_known = stems(thing) & stems(token for token in passage.told if token not in thing)
            if not is_known and not sentence.before(thing[0]).find("for @det? @label+ and $"):
                raise passage.ledger.refusal(thing, "something has no price:")


def _require_same_use(passage: Passage, use: Use, chargers: set[str]) -> None:
    """A tradesman's time is spent working, and a fare is not for walking, unless the text says so."""
    done = {token.stem for token in passage.told} | {"work"}
    is_timed = use.unit in ("hour", "minute") or passage.asks[0].tagged("in_time")
    is_labour = is_timed and chargers & stems(passage.told.tagged("person"))
    trades = [token.stem for token in passage.told.tagged("person")]
    for token in (token for token in passage.asks[0] if token.stem not in done):
        if "verb" in token and any(trade.startswith(token.stem) for trade in trades):
            continue
        is_deed = ("verb" in token and token.among("act", "move")) or token.stem == "save"
        if (is_labour and is_deed) or token.stem in _UNAIDED:
            raise passage.ledger.refusal([token], "the question is about something else:")


def require_one_deal(passage: Passage, use: Use) -> None:
    chargers = subjects(passage.told, "~charge")
    if not passage.whole.find("breakeven|profit"):
        require(not chargers & subjects(passage.told, "~pay|~spend|~save"), "the one who charges also pays")
        passage.forbid(
            "(a|an) @money @label* !(@fee|@income|@known) @label !(@label)", "a sum may be no fee:"
        )
    _require_same_use(passage, use, chargers)
    _require_all_priced(passage)
    passage.forbid("@money (per @label)? at night", "the rate is qualified in")
    if use.unit == "sales":
        passage.forbid("^ !(_* (@percent|no|@wh)) _* @money _* commission", "a commission has no rate in")
        passage.forbid(_NOT_OF_SALES, "a percentage is not of sales:")
