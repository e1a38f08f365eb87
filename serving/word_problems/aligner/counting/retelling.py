"""Retells what a story of counting says indirectly: outcomes of games, and echoes of a subject."""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.counting.story import WORD
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.rewriting import joined, reworded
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
_FILLED = "(if|when|and|^) all (of? the)? (seats|rooms) @be (filled|sold|taken|occupied|rented) ($|,|&(and))"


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


def with_seats_sold(sentences: Sequence[Span], ledger: Ledger) -> Sequence[Span]:
    """Where all the seats or rooms were filled, as many were sold as there are."""
    filled = joined(sentences).find(_FILLED)
    if not filled or not joined(sentences).find(
        "@bare " + ("rooms" if filled.tokens.find("rooms") else "~seat")
    ):
        return sentences
    ledger.assume("full")
    return reworded([sentence.without(_FILLED) for sentence in sentences], "filled")
