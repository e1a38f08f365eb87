"""Pay that is a salary plus a share of sales, where the rate of commission is unknown."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import fixed
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.stories.passage import FIND, Passage, prepared
from serving.word_problems.aligner.stories.screening import SEASON, require_one_actor, screen
from serving.word_problems.aligner.tokens import Token, expect, require

_RATE = "(commission (rate|percent|percentage)|(rate|percent|percentage) of? commission)"
CUE = f"@wh _* {_RATE}"
_QUESTION = (
    f"^ ({FIND} (@det|@capital 's) (<salary: (base|weekly|monthly)? salary> and (@det|@capital 's)?)? {_RATE}"
    f"|what {_RATE} (does|did) (he|she|@capital) (get|earn|receive|make)) (in percent|as a percent)? $"
)
_SUMS = (
    "<salary: (base|weekly|monthly|annual|yearly)+ (salary|pay) (of|@be)|salary (of|@be)> @money"
    "|<sales: ~sell|sales (of|@be|@whole)> @money (worth (of @label+)?)?|(on|with) @money <sales: (in|of) sales>"
    "|(~earn|~make|~receive|@be paid|(pay|paycheck|earnings|income) @be) (a total of)? @money !(in|of|as|from)"
)
_SCHEME = "(salary|pay) (of @money)? (plus|and) (a|an)? (commission|(percent|percentage) of @det? sales)"
_PERIODS = "@in_time|weekly|monthly|annual|yearly"


def _sums(passage: Passage) -> dict[str, list[Token]]:
    sums: dict[str, list[Token]] = {"salary": [], "sales": [], "pay": []}
    for sentence in passage.sentences:
        for hit in sentence.find_all(_SUMS):
            sums["salary" if hit["salary"] else "sales" if hit["sales"] else "pay"] += hit.tokens.tagged(
                "money"
            )
            passage.ledger.claim(token for token in hit.tokens if "label" not in token)
    return sums


def _require_whole_pay(passage: Passage, sums: dict[str, list[Token]]) -> None:
    """The pay holds the salary as well as the commission, and the sales are the earner's own."""
    for pay in sums["pay"]:
        clause = passage.clause_of(pay)
        passage.forbid("commission|@money on @money", "this may be only a part of the pay:", clause)
        if any(salary in passage.sentence_of(pay) for salary in sums["salary"]):
            require(passage.after(pay).find("included|includes"), "the pay may not hold the salary")
    for sales in sums["sales"]:
        passage.forbid(
            "(@place|@generic) ('s|~sell)", "the sales may be another's in", passage.clause_of(sales)
        )


def _require_one_period(passage: Passage) -> None:
    words = [hit.tokens[0].stem for hit in passage.whole.find_all(_PERIODS)]
    spells = [token for token in passage.open("time") if token.value == 1 and not token.per]
    passage.ledger.claim(spells)
    words += [token.unit.name for token in spells if token.unit]
    words += [token.per.name for token in passage.quantities if token.per]
    periods = {word.removesuffix("ly").replace("annual", "year") for word in words}
    require(len(periods) < 2, "the sums are for different periods")
    passage.forbid(SEASON, "the sums are for different periods:")
    passage.claim("weekly|monthly|annual|yearly|(a|one|another|the next) @in_time")


def read(sentences: Sequence[Span], ledger: Ledger) -> None:
    passage = Passage(prepared(sentences, "fees"), ledger)
    sums, ask = _sums(passage), passage.asks[0].find(_QUESTION)
    shape = tuple(len(found) for found in sums.values())
    expect(shape in ((1, 1, 1), (0, 2, 2)), "the sums are not a salary, sales and pay")
    if ask is None or len(passage.asks) != 1 or (ask["salary"] and sums["salary"]):
        raise ledger.refusal(passage.asks[0], "the pay does not answer")
    _require_whole_pay(passage, sums)
    currency = passage.currency()
    salary = (
        fixed(sums["salary"][0].value) if sums["salary"] else ledger.unknown("salary", currency, "amount")
    )
    rate = ledger.unknown("commission rate", "percent", "amount")
    if not sums["salary"]:
        require(passage.told.find(_SCHEME), "the pay may not be a salary and a commission")
        first, second = (
            [sales.start, pay.start] for sales, pay in zip(sums["sales"], sums["pay"], strict=True)
        )
        require(max(first) < min(second), "the sales and the pay do not pair up")
        passage.claim("(in|for) <it: @date>")
    for sales, pay in zip(sums["sales"], sums["pay"], strict=True):
        ledger.state(salary + rate * (sales.value / 100), fixed(pay.value), [sales, pay])
    if ask["salary"]:
        ledger.ask(salary, "salary", currency)
    ledger.ask(rate, "commission rate", "percent")
    ledger.claim(ask.tokens)
    _require_one_period(passage)
    passage.claim(f"{_SCHEME}|(this|which) <it: included|includes>|(and|plus) a commission &(on)")
    passage.claim("^ @det? @label+ <it: ~sell> @plural", passage.sentences[0])
    names = {hit.tokens[0].stem for hit in passage.whole.find_all("&(@label) @capital ('s|@verb|@aux)")}
    require(len(names) < 2, "the text speaks of more than one person")
    require_one_actor(passage, "@income|~sell")
    screen(passage, ("gain",), _SCHEME)
