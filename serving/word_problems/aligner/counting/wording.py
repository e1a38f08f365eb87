"""Settles, for a story of counting, which words name things and which are verbs."""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.lexicon import DEEDS, SCENERY, VERBS, singular
from serving.word_problems.aligner.stories.rewording import joined, reworded
from serving.word_problems.aligner.tokens import NOTHING, Token

_NOUN = frozenset({"label", "noun"})
_MEANINGFUL = ("price", "takings", "whole", "of_count", "of_weight", "measureword")
_COMPOUNDS = (
    "one (way|day|time|bedroom|topping|scoop) &(@plural|@label @plural|ticket|fare)|round trip|same day &(@label)"
    "|(first|second|third) (time|shift|floor|grade|year) &(@label)|long distance|black and white &(@label)"
    "|@bare (th|st|nd|rd) &(@label)|(in|out of) (state|town) &(@label)|(walk|drive|dine) in &(@label)"
    "|hot ~dog|ice cream|box office|soft ~drink|field ~goal|~text ~message|@capital (high|middle) !(@label)"
    "|yo (yo|yos)|@label &(@hyphenated) free|(tip|change) (jar|box|drawer|machine)"
)
_NAMED_BY_VALUE = "<value: @money|@weight|@volume|@length> &(@label)|<value: @bare> <noun: !(@plural) @label> &(@label|and|or)"
_DATES_COMPARED = "@date _{0,8} (than|as) _{0,4} @date|@money _{0,2} @date and _{0,3} @money _{0,2} @date"


def as_noun(token: Token, *tags: str) -> Token:
    stem = singular(token.word)
    known = {*SCENERY.get(stem, ()), *(token.tags & {"capital", "place", "person"}), *tags} - {
        "loose",
        "path",
    }
    if token.word.endswith("ing") and (entry := DEEDS.get(token.word) or VERBS.get(token.word)):
        return replace(token, tags=_NOUN | known, stem=entry[0], unit=None)
    plural = {"plural"} if stem != token.word else set()
    return replace(token, tags=_NOUN | known | plural, stem=stem, unit=None)


def value_name(value: Token, measure: str) -> str:
    """The stem of a word such as "5-dollar" or "2-point"."""
    return f"{value.value.numerator}:{value.value.denominator}:{measure}"


def _is_verb_here(before: Sequence[Token], token: Token, following: Token) -> bool:
    previous = before[-1] if before else NOTHING
    word, lemma = token.word, (DEEDS.get(token.word) or VERBS[token.word])[0]
    if word.endswith("ing") and word != lemma:
        return not (
            previous.among("det", "bare")
            or (previous.word in ("for", "of", "on") and not following.among("det", "q"))
            or following.among("aux", "price", "place")
        )
    if word != lemma and not word.endswith("s"):
        qualifies = previous.among("det", "bare", "prep", "more", "less", "degree") or previous.word in (
            "",
            "than",
            "each",
        )
        return not (qualifies and "label" in following and previous.word != "that")
    if "capital" in token and previous is not NOTHING:
        return False
    if previous.among("pronoun", "partition") or previous.word in ("who", "which", "that"):
        return not following.among("aux", "price")
    if previous.word == "to":
        return word == lemma and not following.among("aux", "price") and following is not NOTHING
    if "aux" in previous:
        return not previous.among("be", "have") and not following.among("verb", "label")
    if following.among("q", "det", "pronoun") and following.word != "that":
        return previous.among("label", "role") or previous.word in ("and", "each", "also")
    clause = Span(before[max((at + 1 for at, t in enumerate(before) if t.among("joint")), default=0) :])
    if clause.find(
        "(do|does|did|will|should|must|can|would) (@det|each|one|@role)* (@label|'s|each|@role|one)+ $"
    ):
        return (
            word == lemma
            and not following.among("verb", "aux", "price")
            and following.word not in ("and", "'s")
        )
    is_subject = (
        previous.among("label")
        and not clause.tagged("verb", "aux")
        and not clause.find("@prep @det? @label+ $")
    )
    agrees = (word == lemma) == ("plural" in previous)
    is_priced = following.word == "for" and "stative" not in (DEEDS.get(word) or VERBS[word])[1]
    return (
        is_subject
        and agrees
        and not is_priced
        and following is not NOTHING
        and not following.among("verb", "aux", "joint")
    )


def _is_noun_here(before: Sequence[Token], token: Token, following: Token) -> bool:
    """Whether a base form or an -s form that was taken for a verb ends a name, as in "12 car washes"."""
    previous = before[-1] if before else NOTHING
    is_plain = token.word == token.stem or token.word.endswith("s")
    if (
        not is_plain
        or token.among(*_MEANINGFUL)
        or not previous.among("label", "role")
        or "plural" in previous
    ):
        return False
    if following.among("aux", "price", "sell") or following.word.endswith("ed"):
        return True
    opened = "(@verb|@have|@be|and) @bare (@label+ and)? @label+ $|^ (at|in|for|during|on) @det @label+ $"
    return not following.among("q", "det") and bool(Span(before).find(opened))


def _retagged(before: Sequence[Token], token: Token, following: Token) -> Token:
    previous = before[-1] if before else NOTHING
    word = token.word
    if "q" in token or "noun" in token and token.stem != singular(word) and word not in DEEDS:
        return token
    if token.among("more", "less") and "role" in token and (following.word == "than" or "q" in previous):
        return replace(token, tags=token.tags - {"role"})
    if "capital" in token and word == "may" and previous.word in ("in", "during", "and", "of"):
        return replace(token, tags=frozenset({"date"}))
    if "capital" in token and word == "miles" and "verb" in following:
        return as_noun(token)
    if word in ("first", "second", "third") and following.word == "class":
        return as_noun(token, "sorting")
    if (
        "outcome" in token
        or ("offer" in token and token.stem == "give")
        or ("verb" in token and word == "cast")
    ):
        return token
    classes = SCENERY.get(word) or SCENERY.get(singular(word), frozenset())
    if (
        word in DEEDS
        and not token.among("price", "whole")
        and not (word == "find" and not previous.among("pronoun", "label"))
    ):
        if _is_verb_here(before, token, following):
            lemma, tags = DEEDS[word]
            return replace(token, stem=lemma, tags=tags)
        if (
            token.among("label", "verb")
            and not token.among(*_MEANINGFUL)
            and ("label" in token or word == DEEDS[word][0])
        ):
            return as_noun(token)
    if "verb" in token and previous.word == "from" and word.endswith("s"):
        return as_noun(token)
    if "verb" in token and _is_noun_here(before, token, following):
        return as_noun(token)
    names_next = (
        "label" in following
        and following.word not in ("ones",)
        or following.word in ("ones", "fare", "price", "one")
    )
    names_next = names_next or (
        word in ("large", "long", "big") and previous.word in ("and", ",") and following.word in ("for", "at")
    )
    if (
        "modifier" in classes
        and names_next
        and previous.word not in ("how", "as")
        and "adjective" not in token
        and "whole" not in token
    ):
        return as_noun(token, "sorting")
    if (
        word in ("fare", "price", "rate", "fee")
        and previous.among("sorting", "person")
        and "'s" not in previous.word
        and "plural" not in previous
        and Span(before[-2:]).find("^ @det")
    ):
        return replace(token, tags=token.tags | {"tariff"})
    if word == "overtime" or (word == "original" and "det" in previous):
        return as_noun(token, "sorting")
    if (
        token.among("date", "in_time")
        and "label" in following
        and "capital" not in following
        and not previous.word in ("last", "this", "that", "one", "next", "per", "each")
        and (previous.word != "on" or "plural" in following)
    ):
        return as_noun(token, "sorting")
    if (
        word in ("day", "week", "night", "weekend")
        and "label" in previous
        and not previous.among("plural", "date")
        and Span(before).find("(@prep|a|an) @label+ $")
    ):
        return as_noun(token, "place", "occasion")
    if (
        "path" in classes
        and "q" not in previous
        and "wh" not in following
        and (
            following.among("det", "capital")
            and following.word not in ("a", "an")
            or following.word in ("a", "an")
            and word not in ("over", "under", "around", "near")
        )
    ):
        return replace(token, tags=frozenset({"harmless", "prep"}))
    if "adverb" in classes and not ("label" in token and previous.among("det")):
        return replace(token, tags=frozenset({"harmless"}))
    if "label" in token and classes:
        return replace(token, tags=token.tags | classes - {"loose", "path", "adverb"})
    return token


def _with_words_settled(sentence: Span) -> Span:
    settled: list[Token] = []
    for token, following in zip(sentence, [*sentence[1:], NOTHING], strict=True):
        settled.append(_retagged(settled, token, following))
    return Span(settled)


def _with_nouns_agreeing(sentences: list[Span]) -> list[Span]:
    """A word that is a noun elsewhere in the text is one here too, if it ends a name and has no object."""
    nouns = {token.stem for sentence in sentences for token in sentence.tagged("label")}

    def settle(hit: Hit) -> list[Token]:
        word = hit["word"][0]
        is_asked = Span(hit.span[: hit.start + 1]).find("do|does|did|will|should|must|can")
        is_noun = singular(word.word) in nouns and not word.among(*_MEANINGFUL) and not is_asked
        return [hit.tokens[0], as_noun(word) if is_noun else word]

    return [
        s.rewrite("(!(@plural) @label|than) <word: @verb> !(@q|@det|@label|for @money)", settle)
        for s in sentences
    ]


def _compound(hit: Hit) -> list[Token]:
    first, last = hit.tokens[0], hit.tokens[-1]
    word = "".join(token.word if token.word != "#" else str(token.value) for token in hit.tokens)
    noun = as_noun(Token(word, first.start, last.end, first.tags & {"capital"}))
    venue = (
        {"place", "agent"}
        if word == "boxoffice"
        else last.tags & {"place"}
        if first.word in ("tip", "change")
        else set()
    )
    return [replace(noun, tags=noun.tags | venue)]


def _with_values_as_names(sentences: Sequence[Span]) -> Sequence[Span]:
    """Makes a label of the value in "$5 bills" or "2-point questions", where two such values name things alike."""
    found: dict[Token, tuple[Token, str, Span]] = {}
    for sentence in sentences:
        for hit in sentence.find_all(f"{_NAMED_BY_VALUE}|<value: @money> &((and|or|,) @money @label)"):
            value, noun = hit["value"][0], hit["noun"]
            after = Span(sentence[hit.end :])
            head = after.find("^ ((and|or|,)+ @q @label?)* <name: @label+>")
            is_hyphenated = not noun or noun[0].start == value.end + 1 and "hyphenated" in noun[0]
            if (
                head
                and not value.per
                and (is_hyphenated or noun[0].stem in ("point", "seat", "passenger", "wheel"))
            ):
                measure = value.unit.name if value.unit else _MEASURES.get(noun[0].word, noun[0].stem)
                found[value] = (noun[0] if noun else value, measure, head["name"])
    named: dict[Token, Token] = {}
    for value, (last, measure, name) in found.items():
        alike = {other.value for other, (_, its, _) in found.items() if its == measure}
        is_sum = name[-1].among("sum", "place") and "plural" not in name[-1] and name[-1].stem != "bill"
        if (len(alike) > 1 and not is_sum) or "plural" in name[-1]:
            tags = _NOUN | {"valued"}
            named[value] = Token(
                measure, value.start, last.end, tags, value_name(value, measure), value.value
            )
    if not named:
        return sentences
    absorbed = {found[value][0] for value in named} - named.keys()
    return [Span(named.get(t, t) for t in sentence if t not in absorbed) for sentence in sentences]


_MEASURES = {"legged": "leg", "wheeled": "wheel", "seater": "seat"}


def plainly(sentences: Sequence[Span]) -> Sequence[Span]:
    plain = [_with_words_settled(s.rewrite(_COMPOUNDS, _compound)) for s in reworded(sentences, "counting")]
    plain = _with_nouns_agreeing(plain)
    if joined(plain).find(_DATES_COMPARED):
        plain = [s.rewrite("@date", lambda hit: [as_noun(hit.tokens[0], "day")]) for s in plain]
    return _with_values_as_names(plain)
