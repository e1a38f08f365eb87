"""A fixed sum plus a rate times a use: one bill, two plans that cost the same, breaking even, or two bills.

Each sum is first folded, with the listed words that describe it, into a fee or a rate. Every sentence must then be
one of a few shapes from end to end, so no word can qualify a sum unnoticed.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from serving.word_problems.aligner.accounting import UNKNOWN_WORD, is_unlisted
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import GENDERS, PERIODS, SETS, any_of, singular
from serving.word_problems.aligner.names import is_buyer, is_proper
from serving.word_problems.aligner.rewriting import reworded
from serving.word_problems.aligner.tokens import Token, expect, merged, require
from serving.word_problems.setup import Family

CUE = "@money _* (plus|per|each|@rate|~fee|commission)|(plus|@rate|~fee) _* @money"

_KIND, _HIRED, _PLAN, _JOB = map(any_of, ("fee_kinds", "hired", "plans", "jobs"))
_CHARGE = "(fee|charge|cost|rate|price|salary)"
_PERIOD = "(daily|weekly|monthly|yearly|annual)"
_NAME = f"(!({_KIND} {_CHARGE}) (@label|{_PLAN}|{_HIRED}|{_JOB}|@capital) 's?){{1,3}}?"
_WHO = f"<who: @pronoun|(@det|one)? @role? {_NAME}|(the|a)? @role>"
_THING = f"(@det (rental|moving|basic|compact)? <thing: {_HIRED}>|its? <thing: {_HIRED}>|it)"
_SPELL = "for (a|the) (day|weekend)|for <spell: @time>"
_RATE = (
    f"((a|an) (hourly|mileage|{_KIND})* {_CHARGE} of)? (an? (additional|extra))? (&(@rate) <sum: @money>"
    f"|<sum: @money> (per|a|an|for (each|every)) <per: @unit|@label|{_JOB}>)"
    " (driven|traveled|used|worked|(for|of) (labor|work|use|service))?"
)
_SHARE = (
    "(a|an)? <sum: @percent> (commission? (of|on) all? of? @det? total? sales|commission)"
    "|a commission of <sum: @percent> (of|on) all? @det? sales"
)
_FEE = (
    f"(((a|an) ({_KIND}|<period: {_PERIOD}>)* {_CHARGE} of)|(a|an) &(@money _{{0,2}} {_CHARGE}))? <sum: @money>"
    f" (({_KIND}|<period: {_PERIOD}>)* {_CHARGE})?"
    f" (for (a|the)? {any_of('fee_purposes')}+|to join|to visit a job site)?"
    f"|no ({_KIND}|{_PERIOD})* (fee|charge)"
)
_CHARGING = "(~charge|~cost|@be|has|offers|~rent for|<earns: earns|receives|makes|is paid|pays>)"
_SUMS = (
    f"<sums: @part (,? (plus|and|but|with)? (it? {_CHARGING}|there also? @be also?)? @part)*>"
    f" (to rent {_THING}|for {_THING})?"
)
_TARIFF = (
    f"(there @be|(it costs|the cost of renting {_THING} is)|renting {_THING} costs"
    f"|{_WHO} (rents {_THING} (for|at)|{_CHARGING})) {_SUMS}"
)
_BILL = (
    f"(({_WHO})? ((paid|spent|was charged|was billed)|<earned: earned|made>) (a total of)?"
    f"|(@det|<who: @capital|@det @person> 's) total?"
    f" (bill|{_JOB}|cost|charge|total|invoice) ((for|of) @det {_JOB}|for <spell: @time>|to repair {_THING})?"
    " (@be|~cost|came to))"
    f" <bill: @fee> (in? total|inall)? (for @det <spell: @time>? {_JOB}|when @pronoun returned {_THING})?"
)
_USE = (
    "(for|after|in|at)? (how many <use: @unit|@label+?> (of (labor|work|use)|long)?"
    "|(what is|find) the number of <use: @unit>"
    "|how <span: far|long>|(what|how much) (amount of|in) <sales: sales>|how much &(_+ sell))"
)
_DOING = f"{any_of('using')} ({_THING}|on @det {_JOB})?"
_IN_UNIT = "(,? in <use: @unit>)?"
_ONE_USE = (
    f"{_USE} !(will) (@aux {_WHO} (need to|have to|need)? ({_DOING})?"
    f"|@aux ({_DOING}|there)|@aux {_THING} {_DOING}|attended)"
    f" (for <bill: @fee>|to <earned: earn|make> <bill: @fee>)? {_IN_UNIT}"
)
_BOTH = f"(the @n2?|both) ({_PLAN}|total? (~cost|~charge|pay|earnings|salaries|fares))"
_SAME_USE = (
    f"{_USE} (@aux {_WHO} (need to|have to)? {_DOING} (for|before|so that)|@aux {_DOING} for|@aux)"
    f" ({_BOTH} ((of|for|with) {_BOTH})?|they) to? (be|cost|charge|pay|are)? (the same (amount)?|equal)"
    f" ((for|with|at|under) {_BOTH})?|{_USE} (gives|results in) the same (pay|cost)"
)
_SAVING = (
    f"{_WHO} (has|have) <sums: @fee and (save|saves) @per>"
    f"|{_USE} will (they|each of (you|them)) have saved? the same amount (of money)?"
)
_SCENE = (
    f"{_WHO} (will|wants to|needs to)? ~rent {_THING} ({_SPELL})?"
    f"|{_WHO} (can choose (@q of|between)|has a choice (of|between)|offers|has) @n2 {_PLAN}"
    f"|@n2 {any_of('trades')}* {_PLAN} (have|charge|offer) different (rates|prices|plans)"
)
_MAKING = "(make|produce|manufacture|build|print)"
_VENTURE = (
    f"({_WHO} (has|have) fixed costs of|(the|its)? fixed (cost|costs) @be|{_WHO} (invest|invests|spends)"
    f" &(@fee (in|on) equipment)) <fixed: @fee> ((in|on) equipment (to {_MAKING} (a new? <ware: @label+>))?)?"
    f"|each <ware: @label+> costs <cost: @fee> to {_MAKING} and (sells|is sold) for <price: @fee>"
    f"|how many <use: @label+> must ({_WHO} ({_MAKING} and)? sell|be (made and)? sold)"
    " (to|before @det (business|company)) breakeven"
)
_BY_UNIT = {adjective: unit for unit, adjective in PERIODS.items()} | {"annual": "year", "mileage": "mile"}
_PART = f"(hourly|daily|mileage|flat|fixed|base) {_CHARGE}|{_CHARGE} (per|for each) @unit|fee"
_SCHEME = (
    f"{_WHO} charges a (<a: {_PART}>) (plus|and) (a|an) (<b: {_PART}>) ((for renting|to rent) {_THING})?"
    f"|{_WHO} (rented {_THING} (with|from) @capital+ and)? (was charged|paid) <bill: @fee> for"
    " <x: @time|@length> rental? (and <y: @time|@length> driven?)?"
    f"|(find|determine|what @be) the (<a: {_PART}>) (and (find|what is)? the (<b: {_PART}>))?"
    f" (for renting {_THING} ((with|from) @capital+)?)?"
)


def _as_rate(hit: Hit) -> list[Token]:
    money, noun = hit["sum"][0], hit["per"]
    if "percent" in money:
        return [replace(merged(hit.tokens, {"part", "per"}), stem="sales", value=money.value / 100)]
    per = money.per.name if money.per else singular(noun[0].word)
    return [replace(merged(hit.tokens, {"part", "per"}), stem=per, value=money.value)]


def _as_fee(hit: Hit) -> list[Token]:
    period = _BY_UNIT[hit["period"][0].word] if hit["period"] else ""
    is_bare = len(hit.tokens) == 1
    fee = merged(hit.tokens, {"part", "fee" if is_bare else "named_fee"})
    return [replace(fee, stem=period, value=hit["sum"][0].value if hit["sum"] else fee.value)]


class _Fees:
    def __init__(self, sentences: Sequence[Span], ledger: Ledger) -> None:
        self._ledger = ledger
        self._sentences = [
            sentence.rewrite(f"{_SHARE}|{_RATE}", _as_rate).rewrite(_FEE, _as_fee) for sentence in sentences
        ]
        self._hits: list[Hit] = []

    def _match(self, shapes: str) -> None:
        """Cuts the text into clauses of these shapes, which must leave nothing over."""
        for sentence in self._sentences:
            rest = sentence
            while rest:
                hit = rest.find(f"^ (if|suppose|,|;|and|while)* ({shapes}) &($|,|;|and|while|if)")
                if hit is None:
                    unlisted = [token for token in rest if is_unlisted(token) and "capital" not in token]
                    why = UNKNOWN_WORD if unlisted else "this is no fee, rate, bill or question about them"
                    raise self._ledger.refusal(unlisted[:1] or rest, why)
                self._hits.append(hit)
                rest = Span(rest[hit.end :])
        hired = {singular(token.word) for token in self._all("thing")}
        hired |= {token.stem for token in self._all("who")} & SETS["hired"] - SETS["plans"]
        require(len(hired) < 2, "the sums may be for different things")

    def _all(self, name: str) -> list[Token]:
        return [token for hit in self._hits for token in hit[name]]

    def _party(self, hit: Hit) -> frozenset[str]:
        """The words for who a clause speaks of. A pronoun, or a word for the job itself, has none."""
        name = hit["who"].without("^ (@det|one)|@pronoun|'s")
        words = name.without("@role")
        is_capitalised = words and not words.find("!(@capital) _")
        if is_capitalised and (is_proper(words) or len(words) > 1 or words[0].stem in GENDERS):
            self._ledger.assume("background", words)
            return frozenset(token.word for token in words)
        kinds = SETS["plans"] | SETS["hired"] | SETS["jobs"] | SETS["trades"]
        for word in words:
            is_kin = "kin" in word and not hit.tokens.find("~save")
            is_party = word.among("person", "place") and "plural" not in word and not is_kin
            if not is_party and singular(word.word) not in kinds:
                raise self._ledger.refusal([word], UNKNOWN_WORD)
        return frozenset(token.word for token in name if singular(token.word) not in SETS["jobs"])

    def _require_known_owner(self, bill: Hit, seller: frozenset[str]) -> None:
        owners = (hit["who"] for hit in bill.tokens.find_all("<who: (&(@capital) @label)+|_> 's"))
        require(self._party(bill) == seller or all(map(is_buyer, owners)), "the bill may be another seller's")

    def _use(self, question: Hit, rates: Sequence[Token]) -> Form:
        """The unknown that the question asks for, which must be what the rates are per."""
        units, use = {rate.stem for rate in rates}, question["use"]
        require(len(units) == 1, "the rates are for different things")
        unit = units.pop()
        spans = {"far": ("mile", "kilometer"), "long": ("minute", "hour", "day", "week", "month")}
        how = "".join(token.word for token in question["span"])
        asked = {token.stem for token in use} or spans.get(how, ("sales",))
        if unit not in asked or len(use) > 1:
            raise self._ledger.refusal(question.tokens, "the rate is not for what is asked")
        deeds = {token.word for token in question.tokens} & SETS["using"]
        billed = (token.word for hit in self._hits if hit["bill"] or hit is question for token in hit.tokens)
        deeds |= SETS["jobs"].intersection(billed) - {"rental"}
        fitting = SETS.get(f"by_{unit}", SETS["by_item"])
        require(deeds <= fitting, "the rate may not be for what is done")
        if unit == "sales":
            return self._ledger.unknown("amount of sales", "dollar", "amount", question["sales"])
        is_measure = question["span"] or use.tagged("unit")
        label = f"number of {self._ledger.quote(use) or f'{unit}s'}"
        return self._ledger.unknown(label, unit, "amount" if is_measure else "count", use)

    def _plans(self) -> tuple[list[Hit], list[list[Token]], list[Token]]:
        """The clauses that state a tariff, their sums, and the rates among those. Another sum may recur by period."""
        tariffs = [hit for hit in self._hits if hit["sums"]]
        plans = [list(hit["sums"].tagged("part")) for hit in tariffs]
        rated = [part for plan in plans for part in plan if "per" in part]
        is_period = len({part.stem for part in rated}) > 1
        rates = [part for part in rated if not (is_period and part.stem in ("day", "week", "month"))]
        periods = {part.stem for plan in plans for part in plan if part not in rates and part.stem}
        spells = self._all("spell")
        require(rates and len(periods) < 2, "the sums are for different periods")
        is_timed = rates[0].stem in ("day", "week", "month", "year")
        is_once = spells or len(plans) == 2 or periods <= {"month", "week"}
        is_longer = is_timed or any(hit.tokens.find("weekend") for hit in self._hits)
        require(not periods or (is_once and not is_longer), "the fee may be owed more than once")
        for spell in spells:
            is_one = spell.value == 1 and spell.unit and periods <= {spell.unit.name} != {rates[0].stem}
            require(is_one, "the fee may be owed more than once")
        if periods and not spells:
            self._ledger.assume("one_period")
        self._ledger.assume("whole_bill")
        return tariffs, plans, rates

    def _question(self) -> Hit:
        questions = [hit for hit in self._hits if hit.tokens.tagged("wh")]
        require(len(questions) == 1, "there is not one question")
        return questions[0]

    def read_bill(self) -> None:
        self._match(f"{_ONE_USE}|{_BILL}|{_TARIFF}|{_SCENE}")
        (tariffs, plans, rates), question = self._plans(), self._question()
        bills = [hit for hit in self._hits if hit["bill"]]
        require(len(tariffs) == len(bills) == len(rates) == 1 < len(plans[0]) < 4, "this is not one bill")
        tariff, bill = tariffs[0], bills[0]
        is_payer = tariff.tokens.find("^ (@capital|@pronoun|@det @person) pays")
        seller = frozenset() if is_payer else self._party(tariff)
        is_earned = bool(tariff["earns"]) and not is_payer
        require(is_earned == bool(bill["earned"]), "earning and paying are mixed")
        require(is_earned or rates[0].stem != "sales", "the percentage is no commission")
        others = {self._party(hit) for hit in self._hits} - {seller, frozenset()}
        told = {self._party(hit) for hit in self._hits if hit["bill"] or hit["thing"] or hit is tariff}
        require(len(others) < 2 - is_earned and others <= told, "the text speaks of more than one person")
        is_own = seller and self._party(bill) == seller and bill is not question
        require(is_earned or not is_own, "the one who charges also pays")
        self._require_known_owner(bill, seller)
        is_worker = question.tokens.find("work|worked") and self._party(question) in others
        require(not is_worker and not tariff.tokens.find("@person (has|is)"), "it is unclear who charges")
        use = self._use(question, rates)
        cost = total(use * part.value if part in rates else fixed(part.value) for part in plans[0])
        self._ledger.state(cost, fixed(bill["bill"][0].value), bill.tokens, plans[0])
        self._ledger.ask(use, question.tokens)

    def read_plans(self, shapes: str) -> None:
        self._match(shapes)
        (tariffs, plans, rates), question = self._plans(), self._question()
        parties = [self._party(hit) for hit in tariffs]
        require(len(plans) == 2 and parties[1] and parties[0] != parties[1], "the sums are not of two plans")
        require(bool(tariffs[0]["earns"]) == bool(tariffs[1]["earns"]), "earning and paying are mixed")
        pairs = (pair for plan in plans for pair in combinations(plan, 2))
        require(all((a in rates) != (b in rates) for a, b in pairs), "a plan has too many sums")
        is_on_top = [re.search("additional|extra", self._ledger.quote(plan).lower()) for plan in plans]
        require(is_on_top[0] or not is_on_top[1], "a rate may come on top of the other plan's")
        users = {self._party(hit) for hit in self._hits if hit not in tariffs} - {frozenset()}
        require(len(users) < 2, "the text speaks of more than one person")
        use = self._use(question, rates)
        left, right = (total(use * p.value if p in rates else fixed(p.value) for p in plan) for plan in plans)
        self._ledger.state(left, right, question.tokens, [*plans[0], *plans[1]])
        self._ledger.ask(use, question.tokens)

    def read_venture(self) -> None:
        self._match(_VENTURE)
        question, sums = self._question(), [self._all(name) for name in ("fixed", "cost", "price")]
        require([len(found) for found in sums] == [1, 1, 1], "the costs and the price are unclear")
        wares = {tuple(t.stem for t in hit["ware"] or hit["use"]) for hit in self._hits} - {()}
        require(len(wares) == 1, "the sums may be for different things")
        require(len(set(filter(None, map(self._party, self._hits)))) < 2, "there is more than one firm")
        (outlay,), (cost,), (price,) = sums
        ware = question["use"]
        sold = self._ledger.unknown(self._ledger.quote(ware), ware[-1].stem, "count", ware)
        self._ledger.named += self._all("ware")
        self._ledger.assume("whole_bill")
        costs = fixed(outlay.value) + sold * cost.value
        self._ledger.state(costs, sold * price.value, question.tokens, [outlay, cost, price])
        self._ledger.ask(sold, question.tokens)

    def read_scheme(self) -> None:
        """Two bills under a tariff whose two parts are unknown."""
        self._match(_SCHEME)
        ledger, scheme = self._ledger, self._hits[0]
        require(scheme["b"] and self._party(scheme), "the tariff is not stated first")
        forms = {}
        for part in (scheme["a"], scheme["b"]):
            unit = f"dollar per {_unit_of(part)}".removesuffix(" per ")
            forms[_unit_of(part)] = ledger.unknown(ledger.quote(part), unit, "amount", part)
        for hit in self._hits[1:]:
            self._require_known_owner(hit, self._party(scheme))
            firm = hit.tokens.find("(with|from) <firm: @capital+>")
            require(not firm or {t.word for t in firm["firm"]} == self._party(scheme), "this is another firm")
            ledger.named += firm.tokens if firm else ()
            uses = {use.unit.name: use.value for use in (*hit["x"], *hit["y"]) if use.unit and not use.per}
            if hit["bill"]:
                fits = uses.keys() == forms.keys() - {""} and len(forms) == 2
                require(fits and len(uses) == len(hit["x"]) + len(hit["y"]), "the bill is for something else")
                cost = total(form * uses.get(unit, 1) for unit, form in forms.items())
                ledger.state(cost, fixed(hit["bill"][0].value), hit.tokens)
            for part in filter(None, (hit["a"], hit["b"])):
                require(hit.tokens.tagged("wh") and _unit_of(part) in forms, "the tariff has no such part")
                ledger.ask(forms[_unit_of(part)], hit.tokens)
        ledger.assume("whole_bill")
        ledger.assume("same_prices")


def _unit_of(part: Span) -> str:
    """What a part of a tariff is charged per. A flat fee has no unit."""
    return part[-1].stem if "unit" in part[-1] else _BY_UNIT.get(part[0].word, "")


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    sums = whole.tagged("money")
    expect(
        whole.find("plus|to join|~fee|breakeven|commission|(same|equal) !(number)|~charge _* @rate"),
        "there is no fee",
    )
    expect(not any(token.value > 2 for token in whole.tagged("bare")), "things are counted")
    require(all(token.unit and token.unit.name == "dollar" for token in sums), "the sums are not in dollars")
    require(all(token.value >= 0 for token in whole.tagged("q")), "a sum is negative")
    fees = _Fees(reworded(sentences, "fees"), ledger)
    if whole.find("breakeven"):
        fees.read_venture()
    elif whole.find("@wh _* (same|equal)"):
        fees.read_plans(_SAVING if whole.find("~save") else f"{_SAME_USE}|{_TARIFF}|{_SCENE}")
    elif len(sums) == 2 and not whole.tagged("percent", "rate"):
        fees.read_scheme()
    else:
        fees.read_bill()
    return "fee_and_rate"
