"""Balances the ledger of a story of rates, and checks that it keeps to one time and one cast."""

from collections.abc import Iterable, Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import DEEDS
from serving.word_problems.aligner.stories.labels import is_in_place
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.tokens import Token, require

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
_SPEAKERS = {"he": "he", "his": "he", "him": "he", "she": "she", "her": "she"}


def first_figure(passage: Passage) -> Token:
    figures = (token for token in passage.quantities if not token.among("n1", "n2"))
    return next(figures, passage.asks[0][0])


def _is_deed(token: Token) -> bool:
    return token.word in DEEDS and "parting" not in DEEDS[token.word][1]


def _is_anyone(question: Span, person: Token) -> bool:
    return "kin" not in person and bool(question.before(person).find("(a|an|@aux the) @label? $"))


def require_familiar(passage: Passage, span: Span, known: Iterable[str] = ()) -> None:
    """A question may bring in no thing of its own, and a person only if the text has named none."""
    seen = {token.stem for token in passage.told if token.among("label", "role", "verb")}.union(known)
    seen |= {
        token.stem
        for token in span
        if token.word.endswith("ed") and seen & {token.word[:-1], token.word[:-2]}
    }
    is_unnamed = not any(
        "capital" in token and "label" in token and not token.among("noun", "plural")
        for token in passage.told
    ) and not passage.told.tagged("person")
    # In "the two gyms", a noun only gathers what the text has named.
    gathered = {
        hit.tokens[-1] for hit in span.find_all("(@n2|both|either) @label* @plural|(each|either) @place")
    }
    gathered |= {hit.tokens[-1] for hit in span.find_all("@aux @pronoun @label") if _is_deed(hit.tokens[-1])}
    for token in (token for token in span.tagged("label") if token not in gathered):
        is_first_person = is_unnamed and token.among("capital", "person")
        head = next((t for t in (token, *span.after(token)[:1]) if "person" in t), None)
        is_first_person |= bool(head and not passage.told.tagged("person") and _is_anyone(span, head))
        if token.stem not in seen and "generic" not in token and not is_first_person:
            raise passage.ledger.refusal([token], "the question speaks of something new:")


def require_one_actor(passage: Passage, deeds: str, things: Iterable[str] = ()) -> None:
    """Whoever does these deeds must be one person. `things` are names that are no person's."""
    actors: list[set[str]] = []
    pattern = f"<who: (@capital|@person) @label*> ('s (@known|@whole)|@aux* ({deeds}))"
    start = passage.sentence_of(first_figure(passage))[0].start
    for sentence in passage.sentences:
        for hit in sentence.find_all(pattern) if sentence[0].start >= start else ():
            who = [
                token
                for token in hit["who"]
                if "person" in token or ("label" in token and "noun" not in token)
            ]
            who = [token for token in who if not passage.before(token).find("@n2 $")]
            if names := stems(who).difference(things):
                actors.append(names)
    introduced = stems(token for token in passage.whole if token.start < start)
    if len(actors) > 1 and not set.intersection(*actors):
        require(all(names & introduced for names in actors), "the text speaks of more than one person")
        require(
            passage.whole.find("@capital (is|,) (a|an) @label"), "the text speaks of more than one person"
        )
    speakers = {_SPEAKERS[token.word] for token in passage.whole if token.word in _SPEAKERS}
    require(len(speakers) < 2, "the text speaks of more than one person")
    passage.forbid(
        f"('s|@possessive) @kin (@aux* (@have|{deeds})|'s (@whole|@earning|@income))",
        "the text speaks of another person in",
    )


def _claim_one_occasion(passage: Passage) -> None:
    hits = [hit.tokens for hit in passage.whole.find_all(_OCCASION) if passage.ledger.unclaimed(hit.tokens)]
    named = [tokens for tokens in hits if tokens[0].word != "that"]
    times = {tuple(token.stem for token in tokens) for tokens in named}
    if len(times) > 1 or (named and named[0][0] in passage.asked):
        raise passage.ledger.refusal(named[-1], "the text speaks of another time:")
    for tokens in hits:
        passage.ledger.claim(tokens)


def _require_no_asides(passage: Passage, start: int, asides: str) -> None:
    """Once the figures have begun, a sentence without any could change what they mean."""
    for sentence in passage.sentences:
        is_silent = all("n2" in token for token in sentence.tagged("q")) and passage.asked.isdisjoint(
            sentence
        )
        if is_silent and sentence[0].start > start and not (asides and sentence.find(asides)):
            raise passage.ledger.refusal(sentence, "something else is said:")
    for clause in passage.clauses:
        deeds = [
            token
            for token in passage.ledger.unclaimed(clause.tagged("verb"))
            if not token.among("stative", "use")
        ]
        is_silent = not clause.tagged("q") and passage.asked.isdisjoint(clause)
        if deeds and is_silent and clause[0].start > start and not (asides and clause.find(asides)):
            raise passage.ledger.refusal(clause, "something else happens:")


def _is_plainly_a_noun(sentence: Span, at: int) -> bool:
    """A name that is the object of a verb, or a word that follows an article."""
    token, before = sentence[at], Span(sentence[:at])
    if "capital" in token and before.find("@verb $"):
        return True
    return not token.word.endswith(("ed", "ly")) and bool(
        before.find("!(that) (@det|@n2) $|(@verb|@prep) (a|an|the) @label $")
    )


def _is_idle_deed(sentence: Span, at: int, *, in_scene: bool) -> bool:
    """A verb of doing that only sets the scene or states a purpose, as in "to seal a driveway"."""
    is_purpose = at > 0 and sentence[at - 1].word == "to" and not Span(sentence[at + 1 : at + 3]).tagged("q")
    ends_question = Span(sentence[: at + 1]).find("@wh _+ @aux @pronoun _ $") and at + 1 == len(sentence)
    return _is_deed(sentence[at]) and bool(in_scene or is_purpose or ends_question)


def _recurs(passage: Passage, label: Token) -> bool:
    """Whether the same word names a thing somewhere else in the text."""
    for other in passage.whole:
        if other is not label and other.stem == label.stem and "label" in other:
            sentence = passage.sentence_of(other)
            if is_in_place(sentence, sentence.index(other)):
                return not label.word.endswith(("ed", "ly"))
    return False


def _is_in_a_name(sentence: Span, at: int) -> bool:
    """Whether the word is part of a proper name of several words, such as "Lucky Break Rentals"."""
    neighbours = (*sentence[max(at - 1, 1) : at], *sentence[at + 1 : at + 2])
    is_word = "capital" in sentence[at] and (at > 0 or sentence[at].among("label", "verb"))
    return (
        is_word
        and any("capital" in token and token.among("label", "unit") for token in neighbours)
        and "q" not in sentence[at]
    )


def screen(passage: Passage, verbs: Sequence[str], asides: str = "") -> None:
    """`verbs` are the common lexicon's groups that are harmless here. Others may only set the scene."""
    ledger, figure = passage.ledger, first_figure(passage)
    scene_end = passage.clause_of(figure)[0].start
    _require_no_asides(passage, figure.start, asides)
    _claim_one_occasion(passage)
    for sentence in passage.sentences:
        passage.claim("^ <it: some> &(@plural) @person", sentence)
        passage.claim("^ <it: after> (@det @label+ ,? (@pronoun|@det|@capital)|@mixing)", sentence)
    for idiom in passage.whole.find_all(_IDIOMS):
        if idiom.tokens[0] not in ledger.claimed or "q" in idiom.tokens[0]:
            raise ledger.refusal(idiom.tokens)
    for sentence in passage.sentences:
        for at, token in enumerate(sentence):
            if token in ledger.claimed or token.among("harmless", "known"):
                continue
            if (token.start < scene_end and "scenery" in token) or _is_in_a_name(sentence, at):
                continue
            if "label" in token:
                fits = (
                    is_in_place(sentence, at) or _is_plainly_a_noun(sentence, at) or _recurs(passage, token)
                )
                fits = fits or _is_idle_deed(sentence, at, in_scene=token.start < figure.start)
            else:
                allowed = (
                    token.among("stative", "use", "act", "scene", "attend", *verbs) or token.start < scene_end
                )
                allowed |= "scenery" in token and token.start < figure.start
                fits = "verb" in token and allowed and not token.among("hazard", "cue")
            if not fits:
                raise ledger.refusal([token])
