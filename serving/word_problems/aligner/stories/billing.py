"""Checks that a tariff, its bill and the question speak of one payer, one period and one thing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.stories.charges import PERIOD_WORDS, Charge, Use, direction_of
from serving.word_problems.aligner.stories.passage import Passage, stems
from serving.word_problems.aligner.stories.screening import require_one_actor
from serving.word_problems.aligner.tokens import require

_PERIOD = (
    "(last|this|that|the|a|an|per|each|every) <unit: @in_time>|<word: daily|weekly|monthly|yearly|annual>"
)
_JOINED = "^ (,|and|plus|with)"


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
        passage.claim("@time <it: week|month>" if units == {"hour"} else "^ $")
    return billed


def _is_occasion(thing: Span) -> bool:
    return "place" in thing[-1] or thing[-1].stem in ("ride", "trip", "repair", "rental", "job")


def _require_tariff(passage: Passage, fees: Sequence[Charge], rate: Charge, bill: Charge) -> None:
    """The fees and the rate belong together, and the bill stands apart from them."""
    tariff, clause = passage.sentence_of(rate.token), passage.clause_of(bill.token)
    for fee in fees:
        own = passage.clause_of(fee.token)
        is_fee = fee.token in tariff or own.find("@fee|salary|@have @money|base")
        if not is_fee or own.find("@whole|bill !(@money)") or fee.token in clause:
            raise passage.ledger.refusal(own, "it is unclear what the sum is in")
    is_listed = (bill.token in tariff and clause.find(f"{_JOINED} (a|an)? @money")) or rate.token in clause
    is_total = clause.find(
        "@whole|@billed|@income|@outlay|~come to|@have|@wh _+ (for|with|on) @money|^ (with|for) @money"
    )
    lone = [charge for charge in (*fees, bill) if charge.token in tariff] == [
        bill
    ] and bill.token not in passage.asked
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
    return cast | stems(earner["name"]) == stems(charger["name"])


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


def require_one_bill(
    passage: Passage, fees: Sequence[Charge], rate: Charge, bill: Charge, periods: Mapping[str, Fraction]
) -> None:
    _require_tariff(passage, fees, rate, bill)
    _require_one_way(passage, fees, rate, bill)
    ledger, clause, ask = passage.ledger, passage.clause_of(bill.token), passage.asks[0]
    units = {fee.unit for fee in fees if fee.unit}
    require(not bill.unit or bill.unit in units, "the bill is for a period, and the fee is not")
    if not periods and not bill.unit and units & {"hour", "day"}:
        require(passage.whole.find("(that|the|a) day|@date"), "the bill may cover several periods")
    tariff = passage.sentence_of(rate.token)
    known = stems(
        token
        for token in passage.whole
        if token not in clause and (token not in passage.asked or token in tariff)
    )
    things = clause.after(bill.token).find("^ (for|on) @det? <thing: @label+>") or clause.find(
        "^ @joint* @det @whole? <thing: @label+> (@be|~cost|~come)|@billed for <thing: @label+> !('s|@label)"
    )
    thing = things["thing"] if things else Span()
    for token in thing:
        if (
            token.stem not in known
            and not token.among("generic", "person", "place", "date", "epithet")
            and not _is_occasion(thing)
        ):
            raise ledger.refusal(clause, "the bill is for something else in")
    stranger = ask.find("@aux the <who: @label>")
    if stranger and "generic" not in stranger["who"][0] and subjects(tariff, "~charge"):
        require(stranger["who"][0].stem in stems(passage.told), "the question is about someone else")
    passage.forbid("~pay with @money|@money @fee", "this is no bill:", clause)
    require(
        len(subjects(passage.told, "~charge") - stems(clause)) < 2, "the fee and the rate are of two tariffs"
    )
    payee = clause.after(bill.token).find("^ to @det? <who: @label>") or clause.find(
        "(~pay|~owe) the <who: @label> @money"
    )
    if (payee and not stems(payee["who"]) <= known) or any(
        "plural" in t and t.stem not in known for t in thing
    ):
        raise ledger.refusal(clause, "the bill is for something else in")
    biller = clause.find("<who: @label> (charged|charges) !(@wh)")
    if (
        biller
        and bill.token.start > rate.token.start
        and not stems(biller["who"]) <= known
        and "generic" not in biller["who"][0]
    ):
        raise ledger.refusal(clause, "the bill is someone else's in")
    payer = clause.find("^ @joint* @det? <who: (@capital|@person)+> ('s|@aux* @verb|@have)")
    asked = ask.find("@aux @det? <who: (@capital|@person)+> !(@label)")
    if payer and asked and not stems(asked["who"]) & stems(payer["who"]):
        is_worker = ask.find("~work|~spend|~take") and stems(asked["who"]) <= stems(tariff)
        require(
            is_worker or (not asked["who"].tagged("capital") and "generic" in asked["who"][0]),
            "the question is about someone else",
        )
    passage.claim(
        "(this|which|that) (included|includes) &(@money|a|an)"
        "|<it: also> (@be|~charge|~earn|~receive|~get|~pay)|when @pronoun returned"
    )
    passage.claim("<it: until|before> @pronoun @have|~save <it: for>")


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


def require_one_deal(passage: Passage, use: Use) -> None:
    told, ask, ledger = passage.told, passage.asks[0], passage.ledger
    chargers = subjects(told, "~charge")
    if not passage.whole.find("breakeven|profit"):
        require(not chargers & subjects(told, "~pay|~spend|~save"), "the one who charges also pays")
    if ask.find("@in_time") or use.unit in ("hour", "minute"):
        # Time that is paid for is spent working or using, unless the text says what else is done.
        done = {token.stem for token in told} | {"work"}
        for token in (
            token for token in ask if ("verb" in token and token.among("act", "move")) or token.stem == "save"
        ):
            if token.stem not in done and any("person" in t and t.stem in chargers for t in told):
                raise ledger.refusal([token], "the question is about something else:")
    passage.forbid("@money (per @label)? at night", "the rate is qualified in")
    for token in ask:
        if token.stem in ("walk", "jog", "hike", "swim", "fly") and not told.find(f"~{token.stem}"):
            raise ledger.refusal([token], "the question is about something else:")
    if use.unit == "sales":
        passage.forbid("^ !(_* (@percent|no|@wh)) _* @money _* commission", "a commission has no rate in")
        passage.forbid(
            "@percent commission? (of|on) @det @whole? !(sales|@whole|@label* sales) @label",
            "a percentage is not of sales:",
        )
    for clause in passage.clauses:
        is_priced = clause.tagged("money", "percent") or not passage.sentence_of(clause[0]).tagged(
            "money", "percent"
        )
        if (
            not is_priced
            and passage.asked.isdisjoint(clause)
            and ledger.unclaimed(t for t in clause.tagged("fee") if "label" in t)
        ):
            require(passage.after(clause[-1]).find("^ , (which|of)"), "a fee has no price")
    known = (
        stems(t for t in told if not passage.before(t).find("(plus|and|with) (a|an|some|the)? $"))
        if told.find("plus|and|with")
        else set()
    )
    for sentence in passage.sentences:
        unpriced = sentence.find(
            "@money _* (plus|and|with) (a|an|some|the)? <thing: (@label|@fee)+> ($|plus|,|and)"
        )
        thing = unpriced["thing"] if unpriced else Span()
        is_new = thing and thing[0] not in passage.asked and not stems(thing) & known
        if is_new and not sentence.before(thing[0]).find("for @det? @label+ and $"):
            raise ledger.refusal(thing, "something has no price:")
