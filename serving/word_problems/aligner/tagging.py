"""Gives each word its classes, and cuts the text into sentences."""

from dataclasses import replace
from functools import lru_cache

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.lexicon import CLASSES, COVERS, FACTS, UNITS, VERBS, data_lines, singular
from serving.word_problems.aligner.scanner import measured, scan
from serving.word_problems.aligner.tokens import NOTHING, Token, require

_BOILERPLATE = "|".join(data_lines("boilerplate"))
_LAST_LATIN_LETTER = "ž"
_MOST_QUANTITIES = 30
_ALSO_NAMES = ("will", "may", "max", "april", "june")
_QUALITIES = ("big", "large", "long", "tall", "heavy", "high", "used", "mixed")
_VERB_ENDS_QUESTION = "(do|does|did|will|should) (@det|each)? @label+ &(@nounlike) @verb !(@verb|@label|@aux)"
_STAGED = "test|quiz|exam|concert|party|total|recital|play|performance|show|banquet|dance|lecture"
_BEFORE_NOUNS = ("many", "of", "per", "each", "'s", "for", "more", "fewer", "same")


@lru_cache(maxsize=4096)
def _classes(word: str) -> tuple[frozenset[str], str]:
    stem = singular(word)
    tags = set(CLASSES.get(word, ()))
    if not tags and "noun" in CLASSES.get(stem, ()):
        tags = set(CLASSES[stem])
    if stem in FACTS:
        tags.add("noun")
    if word in UNITS:
        return frozenset({"unit", f"in_{UNITS[word].dimension}"}), UNITS[word].name
    if word in VERBS:
        stem = VERBS[word][0]
        tags |= VERBS[word][1]
    elif word.isalpha() and max(word) <= _LAST_LATIN_LETTER and (not tags or "noun" in tags):
        tags |= (
            {"label", "plural"}
            if stem != word and word not in ("kid", "airplane", "donut", "tire")
            else {"label"}
        )
    if "time" in tags:
        tags = tags - {"time", "label", "hazard"} | {"date"}
    return frozenset(tags), stem


def _as_label(token: Token) -> Token:
    stem = singular(token.word)
    kept = CLASSES.get(stem, frozenset()) & {"place", "person", "mixture", "capital_sum"} | token.tags & {
        "capital"
    }
    return replace(
        token,
        unit=None,
        tags=kept | {"label", "noun"} | ({"plural"} if stem != token.word else set()),
        stem=stem,
    )


def _is_a_name(previous: Token, token: Token, following: Token) -> bool:
    """Whether a word that is no verb is a label here, as in "Plan A", "Will has" or "large pens"."""
    if token.word == "a":
        lettered = previous.among("label", "kindword") or previous.word == "plan"
        return "capital" in token and (lettered or following.word in ("and", "is", "'s"))
    if token.word in _ALSO_NAMES:
        leads = following.word in ("is", "has", "have", "and", "'s", "was", "will") or "verb" in following
        return "capital" in token and (
            (leads and "prep" not in previous) or previous.word in ("as", "than", "is")
        )
    if token.word in _QUALITIES:
        qualifies = "label" in following or "role" in previous or previous.among("det", "bare")
        return (
            qualifies and previous.word not in ("as", "how") and not previous.among("aux", "pronoun", "time")
        )
    return token.word in ("can", "pair", "pairs") and following.word == "of"


def _is_a_noun(previous: Token, token: Token, following: Token) -> bool:
    """Whether a verb's form is a noun here, as in "a play" or "the seats"."""
    nounlike = token.among("noun", "nounlike")
    if token.word.endswith("ed") or (token.word != token.stem and not token.word.endswith(("s", "ing"))):
        return ("bare" in previous and "label" in following) or (
            previous.word == "a" and token.word in COVERS
        )
    if previous.word in ("that", "each"):
        return nounlike and not following.among("q", "det")
    if "prep" in previous and previous.word != "to":
        return nounlike or not token.word.endswith("ing")
    if token.word.endswith("ing"):
        return "label" in following and (previous.among("det", "place") or "place" in following)
    is_counted = "bare" in previous and previous.word != "one"
    if (
        is_counted
        or previous.among("det", "adjective", "percent", "weight", "volume")
        or previous.word in _BEFORE_NOUNS
    ):
        return True
    return _ends_a_name(previous, token, following)


def _ends_a_name(previous: Token, token: Token, following: Token) -> bool:
    if "place" in previous and "place" in token and token.word == token.stem:
        return True
    if "money" in previous and token.word.endswith("s"):
        return not following.among("q", "det", "prep")
    if previous.among("label", "role"):
        is_named = token.among("noun", "nounlike") and not following.among("q", "det", "label", "prep")
        is_seating = token.word == "seat" and "plural" in previous and "q" in following
        return (
            is_named
            or (token.stem in ("seat", "plan") and not is_seating)
            or ("noun" in token and following.word == "of")
        )
    opens = previous.word in ("", ".") or "joint" in previous
    is_subject = token.word.endswith("s") and following.among("price", "be", "sell")
    return opens and (is_subject or token.word == "plan")


def _names_a_thing(previous: Token, token: Token, following: Token) -> bool:
    if "verb" not in token or token.word in _QUALITIES:
        return _is_a_name(previous, token, following)
    is_cue = token.among("price", "whole", "of_count", "measureword", "of_weight", "hazard")
    return not is_cue and _is_a_noun(previous, token, following)


def _tag(tokens: list[Token]) -> list[Token]:
    for token in tokens:
        if "q" not in token:
            tags, token.stem = _classes(token.word)
            token.tags, token.unit = token.tags | tags if token.tags else tags, UNITS.get(token.word)
    for at, token in enumerate(tokens):
        previous = tokens[at - 1] if at else NOTHING
        following = tokens[at + 1] if at + 1 < len(tokens) else NOTHING
        if "nounlike" in token and Span(tokens[max(at - 5, 0) : at + 2]).find(_VERB_ENDS_QUESTION):
            continue
        if _names_a_thing(previous, token, following):
            tokens[at] = _as_label(token)
        elif token.word in ("give", "gives", "gave", "giving") and _is_staging(Span(tokens[at + 1 : at + 5])):
            tokens[at] = replace(token, tags=frozenset({"verb", "offer", "staging"}), stem="give")
        elif _is_year(previous, token, following):
            tokens[at] = replace(token, tags=frozenset({"date", "year"}), stem=str(token.value))
        elif (token.word == "one" or ("n1" in token and not previous.word.strip("."))) and _is_one_of_two(
            previous, following, tokens[at:]
        ):
            tokens[at] = replace(token, tags=frozenset({"role"}), stem="first")
    return tokens


def _is_year(previous: Token, number: Token, following: Token) -> bool:
    if previous.word not in ("in", "during") or following.among("plural", "unit", "whole"):
        return False
    return "plain" in number and number.end - number.start == 4 and 1900 < number.value < 2100


def _is_staging(following: Span) -> bool:
    """Nothing changes hands when someone gives a test, or when coins give a total."""
    return bool(following.find(f"^ @pronoun? (a|an) @label? ({_STAGED})"))


def _is_one_of_two(previous: Token, following: Token, rest: list[Token]) -> bool:
    if (
        following.among("more", "less", "date")
        or following.word == "times"
        or previous.word in ("by", "plus")
    ):
        return False
    if "be" in previous and following.among("joint"):
        return False
    return following.word != "." and any(token.stem == "second" for token in rest)


def _with_implied_dollars(sentence: Span) -> Span:
    """In "the chairs cost 750", the verb gives the number its unit."""
    cue = "(@price|@takings|~spend|~pay|~invest|interest) (@be|of|only|a total of|@whole)* <sum: @bare>"
    implied = {
        hit["sum"][0]
        for hit in sentence.find_all(f"{cue} ($|@joint|each|per|@whole !(@label)|@prep|a @unit)")
    }
    if not implied:
        return sentence
    return Span(
        measured(replace(token, unit=UNITS["dollar"])) if token in implied else token for token in sentence
    )


def _with_unit_brought_forward(hit: Hit) -> list[Token]:
    """ "3 more pounds" is "3 pounds more"."""
    number, way, unit = hit.tokens
    return [measured(replace(number, unit=unit.unit)), way]


def sentences_of(text: str) -> list[Span]:
    whole = Span(_tag(scan(text)))
    require(len(whole.tagged("q")) <= _MOST_QUANTITIES, "the text has too many numbers")
    require(not whole.find("@label{9,}"), "too many unknown words stand in a row")
    require(not whole.find("@bare ~!"), "an exclamation mark after a number may be a factorial")
    has_cents = bool(whole.tagged("cents"))
    sentences = []
    start = 0
    for end, token in enumerate([*whole, Token(".", 0, 0)]):
        if token.word in (".", "?", "!"):
            if sentence := Span(whole[start:end]).without(_BOILERPLATE):
                sentence = sentence.rewrite("@plain (more|fewer) !(feet) @unit", _with_unit_brought_forward)
                sentences.append(sentence if has_cents else _with_implied_dollars(sentence))
            start = end + 1
    return sentences
