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
_CUES = "<earned: @earning>|@placing|@buy|@holding|@have|@receiving"
_RECEIVED = "@receiving (a|an)? (@holding of|@whole|of)* $"


def without_rates(span: Span) -> Span:
    """Drops the words that only say what rate something has, as in "an account earning 5% interest"."""
    return span.without(
        f"(&(@verb) @earning)? (a|an)? (({RATE_WORDS})* (rate|return|yield|dividend|interest) of)? @percent"
        f" (return|yield|rate|dividend|{RATE_WORDS})*|(earning|paying|yielding) interest? at @percent"
        "|(interest rate|interest rates|rate of interest)|simple interest &(@holding)"
    )


def _is_source(passage: Passage, money: Token, before: Span) -> bool:
    """Whether the first figure of the text is money that was come by, and is then invested."""
    is_first = not passage.whole.before(money).tagged("percent", "money")
    is_gained = before.find("@earning") and not before.find("interest|income|@placing")
    return bool(is_first and is_gained and passage.whole.find("@placing"))


def sense_of(passage: Passage, money: Token, *, is_least: bool) -> str:
    """Whether a sum is "earned", "placed" or only "had". Else it is ""."""
    after, clause = passage.after(money), passage.clause_of(money)
    if after.find(f"^ (in|of|as)? (simple|@whole|extra|{YEARLY})* (interest|income|dividends|earnings)"):
        return "" if clause.before(money).find("@placing $") else "earned"
    before = without_rates(clause.before(money))
    if not (
        before.without("a total of").tagged("verb", "aux", "earning", "holding")
        or after.find("^ @aux* @verb")
    ):
        before = without_rates(passage.before(money))
    cues = list(before.find_all(_CUES))
    # In "the interest on the money that she invested was $90", the subject decides.
    is_subject = before.find("(@be|@whole|to|of|~equal|~come|~amount) $") and not before.find("@holding of $")
    is_gift = not is_least and bool(before.find(_RECEIVED) or _is_source(passage, money, before))
    is_earned = any(cue["earned"] for cue in (cues if is_subject else cues[-1:]))
    if is_earned and not is_gift and not after.find("^ @holding"):
        return "earned"
    if after.find("^ ((@aux|to|that|@pronoun|@use)* @placing|(in|between|among) @n2)"):
        return "placed"
    if is_gift or before.find("(@have|@receiving) (!(@placing|@buy) _)* $"):
        return (
            "placed" if after.find("^ (@earning|at) @percent|^ (in|into) @det? @label* @holding") else "had"
        )
    return "placed" if (cues and not before.find("worth|balance")) or before.find("^ with $") else ""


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
    lends, borrows = (passage.whole.find(verbs) for verbs in ("~invest|~deposit|~put", "~borrow|~owe"))
    require(
        not (borrows and (lends or passage.whole.find("income|~earn|~receive"))),
        "the text mixes earning and borrowing",
    )
    if lends and not passage.whole.find("~loan"):
        passage.forbid("(and|,|he|she|i|you) ~pay|~charge|~cost|~spend", "the text mixes earning and paying")
    passage.forbid(
        "~fee|~sell _* @percent|each @person|@money each !(year)", "something else is paid or shared"
    )
    if passage.told.find("invested|put|deposited") and not passage.told.find("will|@use|to @placing"):
        passage.forbid("@wh _* will", "the question is about a later time")


def require_whole_interest(passage: Passage, money: Token) -> None:
    """The sum is interest alone, for the stated term, and of all the lots."""
    clause, sentence = passage.clause_of(money), passage.sentence_of(money)
    passage.forbid(SEASON, "the term is unclear", sentence)
    passage.forbid(f"(in|for|during|on) ({MONTH}|{WEEKDAY})", "the term is unclear", clause)
    passage.forbid("@money (in|of|as) (principal|capital)", "this is no interest", clause)
    if re.search(_LENDING, passage.ledger.text) and not clause.find("interest"):
        passage.forbid(
            "~pay (@pronoun|her|@det? @label)? (a total of)? @money", "this may repay a loan", clause
        )
    passage.forbid(
        "the (bank|company|business) @aux* &(@verb) @earning", "this may be another's interest", clause
    )
    earner = clause.find("^ _*? the <one: !(@plural) @holding> @aux* &(@verb) @earning")
    if earner:
        lot = f"(a|an|one|another) @label* ~{earner['one'][0].stem} (!(@q|@joint) _){{0,4}} @percent"
        passage.forbid(lot, "the interest may be that of one sum alone")
