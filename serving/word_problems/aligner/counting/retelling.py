"""Retells what a story of counting says indirectly: outcomes of games, echoes of a subject, and price tags."""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.counting.story import WORD
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.rewriting import joined
from serving.word_problems.aligner.tokens import Token

_OUTCOMES = {"won": "win", "win": "win", "wins": "win", "lost": "loss", "lose": "loss", "losses": "loss"}
_NO_TIES = (
    ",? ((^|and) there @be|^ @pronoun @have|and @have|with) no ties ($|&(,))|and never tied $"
    "|^ @pronoun did not tie any games? $"
)
_KNOWN = (
    f"^ <subject: (the (@price|@of_length|@of_weight|number|@label) of)? @det? {WORD}+> <verb: @have|@be|@verb> @q"
    f" <noun: {WORD}*> @degree? $"
)
_PRICE_TAG = "and <item: (a|an|one) @label+ (of @label+)?> (that|which) <tag: ~cost @money> $"


def _with_outcomes(sentence: Span) -> Span:
    """Makes "won" and "lost" the names of two kinds of game."""

    def outcome(hit: Hit) -> list[Token]:
        word = hit.tokens[0]
        name = replace(word, tags=frozenset({"label", "noun", "outcome"}), stem=_OUTCOMES[word.word])
        verb = Token("played", word.start, word.start, frozenset({"verb", "act"}), "play")
        return [name] if word.word in ("wins", "losses") else [verb, name]

    return sentence.rewrite("|".join(_OUTCOMES), outcome).without("@have $")


def with_subjects_repeated(sentences: Sequence[Span]) -> list[Span]:
    """After "Ed has 45 stamps", both "he has 9 fewer" and "this is 9 fewer" speak of Ed."""
    result: list[Span] = []
    for sentence in sentences:
        aside = sentence.find(", &(which @be @q)")
        parts = [Span(sentence[: aside.start]), Span(sentence[aside.end :])] if aside else [sentence]
        for part in parts if parts[0].find(_KNOWN) else [sentence]:
            known = result[-1].find(_KNOWN) if result else None
            link = part.find(
                "^ (<amount: (this|that|which) @be>|he|she|it) &((@have|@be|@verb)? @q _* (than|as|times))"
            )
            if not known or not link:
                result.append(part)
                continue
            said = [*known["subject"], *(known["verb"] if link["amount"] else ())]
            echo = [replace(token, start=part[0].start, end=part[0].end) for token in said]
            result.append(Span([*echo, *part[link.end :]]))
    return result


def with_outcomes(sentences: Sequence[Span], whole: Span) -> Sequence[Span]:
    if not (whole.find("games|matches") and whole.find("won|win|wins") and whole.find("lost|lose|losses")):
        return sentences
    return [_with_outcomes(rest) for sentence in sentences if (rest := sentence.without(_NO_TIES))]


def with_price_tag_apart(sentences: Sequence[Span]) -> Sequence[Span]:
    """In "3 mugs and a pen that cost $2", the price is the pen's, if the next sentence has the total."""
    if len(joined(sentences).tagged("money")) != 2:
        return sentences
    for at, sentence in enumerate(sentences[:-1]):
        if (hit := sentence.find(_PRICE_TAG)) and sentences[at + 1].tagged("money"):
            end = sentences[at + 1][-1].end
            tag = Span(replace(token, start=end, end=end) for token in (*hit["item"], *hit["tag"]))
            bought = Span([*sentence.before(hit["item"][0]), *hit["item"]])
            return [*sentences[:at], bought, sentences[at + 1], tag, *sentences[at + 2 :]]
    return sentences
