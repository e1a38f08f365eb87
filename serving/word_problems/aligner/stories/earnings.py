"""What a sum of money is in a story of interest, and for how long the interest runs."""

import re
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import UNITS
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.stories.screening import MONTH, SEASON, WEEKDAY
from serving.word_problems.aligner.tokens import Token, require

YEARLY = "annual|annually|yearly|(per|a|each|every) year"
RATE_WORDS = f"simple|interest|{YEARLY}"
_LENDING = r"(?i)\b(len[dt]|loan|borrow)"  # sought in the text, since lending is reworded as investing
_A_YEAR = "(the|that|a|an) (first|same|entire|whole|full)? year|year 's end"
_CUES = (
    "<balance: worth|(grown|grew|grows) to &(@money)|balance>|<earned: @earning>"
    "|<placed: @placing|@buy|@holding>|<had: @have|@receiving>"
)


def without_rates(span: Span) -> Span:
    """Drops the words that only say what rate something has, as in "an account earning 5% interest"."""
    return span.without(
        f"(&(@verb) @earning)? (a|an)? (({RATE_WORDS})* (rate|return|yield|dividend|interest) of)? @percent"
        f" (return|yield|rate|dividend|{RATE_WORDS})*|(earning|paying|yielding) interest? at @percent"
        "|(interest rate|interest rates|rate of interest)|simple interest &(@holding)"
    )


def sense_of(passage: Passage, money: Token, *, is_least: bool) -> str:
    """Whether a sum is "earned", "placed", only "had", or a "balance" with its interest. Else it is ""."""
    after, clause = passage.after(money), passage.clause_of(money)
    if after.find(f"^ (in|of|as)? (simple|@whole|extra|{YEARLY})* (interest|income|dividends|earnings)"):
        return "" if clause.before(money).find("@placing $") else "earned"
    is_principal = clause.before(money).find(
        f"@earning (a total of)? @money ({RATE_WORDS}|in)* (from|on) @det? $"
    )
    if not is_least and (
        is_principal or after.find("^ @label* @holding @be @placing ((in|into|between) @n2|,? @partition)")
    ):
        return "placed"
    before = without_rates(clause.before(money))
    if not before.without("a total of").tagged("verb", "aux", "earning", "holding") and not after.find(
        "^ @aux* @verb"
    ):
        before = without_rates(passage.before(money))
        if is_least and before.find("for a total of $") and passage.before(money).find("@earning @percent"):
            return "earned"
    cues = list(before.find_all(_CUES))
    earns = [cue for cue in cues if cue["earned"]]
    # In "the interest on the money that she invested was $90", the subject decides.
    is_subject = before.find("(@be|@whole|to|of|~equal|~come|~amount) $") and not before.find("@holding of $")
    is_gift = before.find("@receiving (a|an)? (@holding of|@whole|of)* $") and not (
        is_least and len(passage.whole.tagged("money")) > 1
    )
    is_source = not is_least and not passage.whole.before(money).tagged("percent", "money")
    if is_source and before.find(
        "@placing _* (earnings|income|profit|profits) of $|@earning @n2 @label* @holding"
    ):
        return "placed"
    if is_source and not before.find("interest|income|@placing") and passage.whole.find("@placing|@use"):
        is_gift = is_gift or bool(earns or before.find("~sell _+ for $|~raise|~pool"))
    if earns and not is_gift and (is_subject or cues[-1]["earned"]) and not after.find("^ @holding"):
        return "earned"
    if any(cue["balance"] for cue in cues):
        is_later = passage.sentence_of(money).find("after|end|later|now") or passage.whole.before(
            money
        ).tagged("money")
        return "balance" if is_later else "placed"
    if after.find("^ (@aux|to|that|@pronoun|@use)* @placing") or after.find("^ (in|between|among) @n2"):
        return "placed"
    if before.find("~finance @det $"):
        return "placed"
    if is_gift or (cues and cues[-1]["had"]):
        return (
            "placed" if after.find("^ (@earning|at) @percent|^ (in|into) @det? @label* @holding") else "had"
        )
    if cues:
        return (
            "had"
            if before.find("~inherit|inheritance|bonus|prize") and not before.find("~invest")
            else "placed"
        )
    return "placed" if before.find("^ with $|rest of") else ""


def term_of(passage: Passage) -> Fraction:
    """The years for which the interest runs: one, unless the text gives a term."""
    terms, year = passage.open("time"), UNITS["year"]
    lengths = {term.value * term.unit.size / year.size for term in terms if term.unit}
    require(len(lengths) < 2 and all(t.unit in (year, UNITS["month"]) for t in terms), "the term is unclear")
    years = lengths.pop() if lengths else Fraction(1)
    passage.ledger.claim(terms)
    passage.ledger.assume("simple_interest")
    if not terms and not passage.whole.find(f"{YEARLY}|year"):
        passage.ledger.assume("one_period")
    if years != 1:
        stated = without_rates(passage.whole).without(f"({YEARLY}) simple? interest? (rate|rates)")
        is_yearly = stated.find(f"{YEARLY}|{_A_YEAR}") or any(t.per for t in passage.whole.tagged("money"))
        require(not is_yearly, "the term is unclear")
        require(years < 1 or passage.whole.find("simple"), "interest over several years may be compound")
        shared = passage.clause_of(terms[0])
        require(
            len(terms) > 1 or len(shared.tagged("percent")) != 1 or len(passage.whole.tagged("percent")) == 1,
            "the term may be that of one sum alone",
        )
    passage.claim(
        f"<it: extra> income|a year later|{YEARLY}|{_A_YEAR}"
        f"|(after|over) &(@time|{_A_YEAR})|<it: @time> later|@time <it: later>"
    )
    return years


def require_one_side(passage: Passage) -> None:
    """Interest is either earned or owed, and nothing else is paid."""
    lends, borrows = (passage.whole.find(verbs) for verbs in ("~invest|~deposit", "~borrow|~owe"))
    require(not (lends and borrows), "the text mixes investing and borrowing")
    require(not (borrows and passage.whole.find("income")), "the text mixes earning and borrowing")
    if lends:
        passage.forbid("(and|,|he|she) ~pay @percent on", "the text mixes earning and paying in")
    if passage.whole.find("(~earn|~yield) @percent"):
        passage.forbid("(~cost|~charge) @percent", "the text mixes earning and paying in")
    passage.forbid(
        "~fee|~sell _* @percent|each @person|@money each !(year)", "something else is paid or shared in"
    )


def require_whole_interest(passage: Passage, money: Token, *, is_of_all: bool) -> None:
    """The sum is interest alone, for the stated term, and of all the lots if it is taken to be."""
    clause, sentence = passage.clause_of(money), passage.sentence_of(money)
    passage.forbid(SEASON, "the term is unclear in", sentence)
    passage.forbid(f"(in|for|during|on) ({MONTH}|{WEEKDAY})", "the term is unclear in", clause)
    firm = clause.find(
        "(^|@joint|later|year) the <who: !(@holding|@earning) @label> @aux* (~earn|~make|~receive|~collect)"
    )
    if firm and sum(token.stem == firm["who"][0].stem for token in passage.whole) == 1:
        require(not firm["who"].tagged("place"), "the interest may be someone else's")
    passage.forbid("@money (in|of|as) (principal|capital)", "this is no interest:", clause)
    if re.search(_LENDING, passage.ledger.text) and not clause.find("interest"):
        passage.forbid(
            "~pay (@pronoun|her|@det? @label)? (a total of)? @money", "a loan may be repaid in", clause
        )
    earner = clause.find("^ _*? the <one: !(@plural) @holding> @aux* &(@verb) @earning")
    if earner and is_of_all:
        lot = f"(a|an|one|another) @label* ~{earner['one'][0].stem} (!(@q|@joint) _){{0,4}} @percent"
        passage.forbid(lot, "the interest may be that of one sum alone:")
