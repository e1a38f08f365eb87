"""Balances the ledger of a story of rates, and checks that it keeps to one time and one cast."""

from collections.abc import Sequence

from serving.word_problems.aligner.names import Names, Thing
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.tokens import Token

# Phrases that change the answer although each of their words is harmless.
_IDIOMS = (
    "up to @q|out of @q|(should|would) have @verb|@label used to ~cost|how many @kindword|or so|or more"
    "|@q or @q !(plus)|as of|from @money !(@holding|@label)|so (much|many)|@q (or|and) up"
    "|(some|part|portion) of the (rest|remainder|remaining|others)"
)
_OCCASION = "(last|this|next|that) @in_time|(last|this|next|that)? @date+"
MONTH = "(january|february|march|april|may|june|july|august|september|october|november|december)"
WEEKDAY = "(monday|tuesday|wednesday|thursday|friday|saturday|sunday)"
SEASON = "(the|last|this|that|a|per|each) (~quarter|~semester|~season|term|summer|winter|spring|autumn|fall)"


def first_figure(passage: Passage) -> Token:
    figures = (token for token in passage.quantities if not token.among("n1", "n2"))
    return next(figures, passage.asks[0][0])


def _claim_one_occasion(passage: Passage) -> None:
    hits = [hit.tokens for hit in passage.whole.find_all(_OCCASION) if passage.ledger.unclaimed(hit.tokens)]
    named = [tokens for tokens in hits if tokens[0].word != "that"]
    times = {tuple(token.stem for token in tokens) for tokens in named}
    if len(times) > 1 or (named and named[0][0] in passage.asked):
        raise passage.ledger.refusal(named[-1], "the text speaks of another time")
    for tokens in hits:
        passage.ledger.claim(tokens)


def _require_no_asides(passage: Passage, start: int, asides: str) -> None:
    """Once the figures have begun, a sentence without any could change what they mean."""
    for sentence in passage.sentences:
        is_silent = all("n2" in token for token in sentence.tagged("q")) and passage.asked.isdisjoint(
            sentence
        )
        if is_silent and sentence[0].start > start and not (asides and sentence.find(asides)):
            raise passage.ledger.refusal(sentence, "something else is said")
    for clause in passage.clauses:
        deeds = [
            token
            for token in passage.ledger.unclaimed(clause.tagged("verb"))
            if not token.among("stative", "use")
        ]
        is_silent = not clause.tagged("q") and passage.asked.isdisjoint(clause)
        if deeds and is_silent and clause[0].start > start and not (asides and clause.find(asides)):
            raise passage.ledger.refusal(clause, "something else happens")


def _is_general(word: Token) -> bool:
    return word.among("generic", "solute", "earning", "blended", "outcome", "vessel")


def screen(
    passage: Passage, verbs: Sequence[str], asides: str, things: Sequence[Thing], shared: set[str]
) -> Names:
    """`verbs` are the common lexicon's groups that are harmless here. Others may only set the scene."""
    ledger, figure = passage.ledger, first_figure(passage)
    scene_end = passage.clause_of(figure)[0].start
    _require_no_asides(passage, figure.start, asides)
    _claim_one_occasion(passage)
    for sentence in passage.sentences:
        passage.claim("^ <it: some> &(@plural) @person", sentence)
    for idiom in passage.whole.find_all(_IDIOMS):
        if idiom.tokens[0] not in ledger.claimed or "q" in idiom.tokens[0]:
            raise ledger.refusal(idiom.tokens)
    for token in ledger.unclaimed(passage.whole):
        is_scene = token.start < scene_end and token.among("scenery", "verb")
        is_scene = is_scene or ("scene" in token and token.start < figure.start)
        is_verb = (
            "verb" in token and token.among("stative", "use", *verbs) and not token.among("hazard", "cue")
        )
        if not (token.among("harmless", "known", "label") or is_scene or is_verb):
            raise ledger.refusal([token])
    names = Names(passage.sentences, ledger, things, shared, _is_general)
    names.require_one_actor()
    return names
