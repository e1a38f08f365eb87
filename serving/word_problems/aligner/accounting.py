"""The check that every reading goes through: no word is skipped, and nothing stated is idle."""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import is_listed, other_words
from serving.word_problems.aligner.tokens import Decline, Token

UNKNOWN_WORD = "this word is not known, and it may change the answer"


def is_unlisted(token: Token) -> bool:
    return "label" in token and not is_listed(token.word)


def is_unknown(token: Token) -> bool:
    """Whether no list holds the word, and no pattern spells it out."""
    return is_unlisted(token) and other_words().isdisjoint((token.word, token.stem))


def _require_words_named(whole: Span, ledger: Ledger) -> None:
    """An unknown word must stand in a name that the reading quotes."""
    for token in filter(is_unknown, whole):
        if not any(name.start <= token.start < name.end for name in ledger.named):
            raise ledger.refusal([token], UNKNOWN_WORD)


def _require_plain_figures(sentences: Sequence[Span], ledger: Ledger) -> None:
    """An unlisted word after a figure may be part of the number, unless its name also stands with no figure."""
    counted, free = [], []
    for sentence in sentences:
        for hit in sentence.find_all("<figure: !(one) @q>? <name: @label+>"):
            stems = [token.stem for token in hit["name"]]
            if not hit["figure"]:
                free += [stems[start:] for start in range(len(stems))]
            elif is_unknown(first := hit["name"][0]) or (
                is_unlisted(first) and len(stems) > 1 and "bare" in hit["figure"][0]
            ):
                counted += [] if hit["figure"][0].per else [(hit["name"], stems)]
    for name, stems in counted:
        if stems not in free and not ("capital" in name[0] and len(name) == 1 and ledger.text[1].islower()):
            raise ledger.refusal(name[:1], "this word follows a number, and it may change that number")


def _require_distinct_names(whole: Span, ledger: Ledger) -> None:
    """A name has no plural, so "Noah" and "Noahs" may be two people. In "Tonys age", only the apostrophe is missing."""
    common = {token.stem for token in whole if "capital" not in token or not is_unlisted(token)}
    spellings: dict[str, str] = {}
    for token in whole.without("@capital age").tagged("capital"):
        if token.stem not in common and spellings.setdefault(token.stem, token.word) != token.word:
            raise ledger.refusal([token], "two names are nearly alike")


def _require_figures_used(sentences: Sequence[Span], ledger: Ledger) -> None:
    """A sentence that no fact quotes may only count the things, or give a sum that a fact repeats."""
    sources = [quote for fact in ledger.constraints for quote in (fact.source, *fact.givens)]
    sources += [asked.source for asked in ledger.asked]
    quoted = [s for s in sentences if any(q in ledger.quote(s) or ledger.quote(s) in q for q in sources)]
    used = {token.value for sentence in quoted for token in sentence.tagged("q")}
    for sentence in (s for s in sentences if s not in quoted and any(map(str.isdigit, ledger.quote(s)))):
        figures = {token.value for token in sentence.tagged("q") if token.word != "one"}
        if not figures <= used | {1, 2, len(ledger.unknowns)}:
            raise ledger.refusal(sentence, "its number has no bearing on the answer")
        first = ledger.constraints[0]
        ledger.constraints[0] = replace(first, givens=(*first.givens, ledger.quote(sentence)))


def _require_no_idle_unknown(ledger: Ledger) -> None:
    asked = {name for wanted in ledger.asked for name in wanted.value.terms}
    for unknown in ledger.unknowns:
        facts = [c for c in ledger.constraints if unknown.name in {*c.left.terms, *c.right.terms}]
        if unknown.name not in asked and len(facts) < 2 and ledger.solution():
            raise Decline("it has no bearing on what is asked", facts[0].source)


def balance(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> None:
    _require_words_named(whole, ledger)
    _require_plain_figures(sentences, ledger)
    _require_distinct_names(whole, ledger)
    _require_figures_used(sentences, ledger)
    _require_no_idle_unknown(ledger)
