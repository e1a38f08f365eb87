"""Gives each word its classes, and cuts the text into sentences."""

from fractions import Fraction
from functools import lru_cache

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.lexicon import CLASSES, FACTS, UNITS, VERBS, data_lines, singular
from serving.word_problems.aligner.scanner import measured, scan
from serving.word_problems.aligner.tokens import NOTHING, Token, replace, require

_BOILERPLATE = "|".join(data_lines("boilerplate"))
_LAST_LATIN_LETTER = "ž"
_MOST_QUANTITIES = 30
_ALSO_NAMES = ("rose", "will", "may", "max", "april", "june")
_SIZES = ("big", "large", "long", "tall", "heavy", "high")
_VERB_ENDS_QUESTION = "(do|does|did|will|should) (@det|each)? @label+ &(@nounlike) @verb !(@verb|@label|@aux)"
_PARTS_OF_TIME = ("morning", "afternoon", "evening", "weekend", "weekday", "summer", "winter", "season")
_NOTES = {"ones": 1, "fives": 5, "tens": 10, "twenties": 20, "fifties": 50, "hundreds": 100}
_STAGED = "test|quiz|exam|concert|party|total|recital|play|performance|show|banquet|dance|lecture"
_BEFORE_NOUNS = ("many", "of", "per", "each", "'s", "for", "more", "fewer", "same")
# Only these words, and words with these tags, can take another class from their neighbours.
_DOUBTFUL_TAGS = frozenset({"verb", "bare"})
_DOUBTFUL_WORDS = frozenset({*_ALSO_NAMES, *_SIZES, *_PARTS_OF_TIME}).union(
    (
        "a",
        "used",
        "mixed",
        "can",
        "weight",
        "old",
        "meter",
        "pair",
        "pairs",
        "give",
        "gives",
        "gave",
        "giving",
    )
)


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


def _names_a_thing(previous: Token, token: Token, following: Token) -> bool:
    """Whether a word that is usually something else is a label here, as in "a play" or "Plan A"."""
    if token.word == "a":
        lettered = previous.among("label", "kindword") or previous.word == "plan"
        return "capital" in token and (lettered or following.word in ("and", "is", "'s"))
    if token.word == "rose" and (
        "label" in following or previous.among("det", "n1") or previous.word in ("each", "one")
    ):
        return True
    if token.word in _ALSO_NAMES and "capital" in token:
        leads = following.word in ("is", "has", "have", "and", "'s", "was", "will") or "verb" in following
        return (
            (leads and "prep" not in previous)
            or previous.word in ("as", "than", "is", "does")
            or "kin" in previous
        )
    if token.word in _SIZES or token.word in ("used", "mixed"):
        qualifies = "label" in following or "role" in previous or previous.among("det", "bare")
        return (
            qualifies and previous.word not in ("as", "how") and not previous.among("aux", "pronoun", "time")
        )
    if token.word == "can":
        return following.word == "of"
    if token.word in _PARTS_OF_TIME and following.among("plural", "place"):
        return previous.word in ("a", "an", "for", "many")
    if token.word == "weight":
        return "label" in following
    if token.word == "old":
        return "capital" in token and "capital" in following
    if token.word == "meter":
        return previous.among("det", "place")
    if token.word in ("pair", "pairs"):
        return following.word == "of"
    if "verb" not in token or token.among("price", "whole", "of_count", "measureword", "of_weight", "hazard"):
        return False
    if token.word.endswith("ed") or (
        token.word != VERBS[token.word][0] and not token.word.endswith(("s", "ing"))
    ):
        return previous.among("bare") and "label" in following
    if "place" in previous and "place" in token and token.word == token.stem:
        return True
    if (
        (previous.word in ("", ".") or "joint" in previous)
        and token.word.endswith("s")
        and token.stem != token.word
    ):
        return following.among("price", "be", "sell")
    nounlike = token.among("noun", "nounlike")
    if previous.word in ("that", "each"):
        return nounlike and not following.among("q", "det")
    if "prep" in previous and previous.word != "to":
        return nounlike or not token.word.endswith("ing")
    if token.word.endswith("ing"):
        return "label" in following and (previous.among("det", "place") or "place" in following)
    if "money" in previous and token.word.endswith("s"):
        return not following.among("q", "det", "prep")
    modified = previous.among("det", "adjective", "percent", "weight", "volume") or (
        "bare" in previous and previous.word != "one"
    )
    if modified or previous.word in _BEFORE_NOUNS:
        return True
    if token.word == "seat" and "plural" in previous and "q" in following:
        return False
    if "label" in previous or "role" in previous:
        return (
            token.stem in ("seat", "plan")
            or ("noun" in token and following.word == "of")
            or (nounlike and not following.among("q", "det", "label", "prep"))
        )
    return token.word in ("plan", "seats") and "capital" in token


def _tag(tokens: list[Token]) -> list[Token]:
    for token in tokens:
        if "q" not in token:
            tags, token.stem = _classes(token.word)
            token.tags, token.unit = token.tags | tags if token.tags else tags, UNITS.get(token.word)
    for at, token in enumerate(tokens):
        if token.tags.isdisjoint(_DOUBTFUL_TAGS) and token.word not in _DOUBTFUL_WORDS:
            continue
        previous = tokens[at - 1] if at else NOTHING
        following = tokens[at + 1] if at + 1 < len(tokens) else NOTHING
        if "nounlike" in token and Span(tokens[max(at - 5, 0) : at + 2]).find(_VERB_ENDS_QUESTION):
            continue
        if _names_a_thing(previous, token, following):
            tokens[at] = _as_label(token)
        elif token.word in ("give", "gives", "gave", "giving") and _is_staging(Span(tokens[at + 1 : at + 5])):
            tokens[at] = replace(token, tags=frozenset({"verb", "offer"}), stem="give")
        elif _is_year(previous, token, following):
            tokens[at] = replace(token, tags=frozenset({"date", "year"}), stem=str(token.value))
        elif "bare" in token and token.word != "one" and following.word == "and" and tokens[at + 2 : at + 3]:
            tokens[at] = _with_unit_of(tokens[at + 2], token, previous)
        elif (token.word == "one" or ("n1" in token and not previous.word.strip("."))) and _is_one_of_two(
            previous, following, tokens[at:]
        ):
            tokens[at] = replace(token, tags=frozenset({"role"}), stem="first")
    return tokens


def _with_unit_of(partner: Token, number: Token, previous: Token) -> Token:
    """In "at 4 and 5 percent" or "speeds of 45 and 60 mph", the second unit serves both numbers."""
    if partner.among("percent", "speed") and previous.word in ("at", "of"):
        return measured(replace(number, unit=partner.unit, per=partner.per))
    return number


def _is_year(previous: Token, number: Token, following: Token) -> bool:
    has_four_digits = "plain" in number and number.end - number.start == 4 and 1900 < number.value < 2100
    return (
        has_four_digits
        and previous.word in ("in", "during")
        and not following.among("plural", "unit", "whole")
    )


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


def _with_notes_spelled_out(tokens: list[Token]) -> list[Token]:
    """Among bills, "fives" are five-dollar bills."""
    words = {token.word for token in tokens}
    notes = words & _NOTES.keys()
    are_bills = not words.isdisjoint({"bills", "cashier", "teller", "wallet", "cash", "purse", "register"})
    if not (are_bills and (len(notes) > 1 or (notes - {"ones"} and "bills" in words))):
        return tokens
    spelled: list[Token] = []
    for token in tokens:
        if token.word in _NOTES and not (spelled and spelled[-1].unit):
            note = replace(token, word="#", value=Fraction(_NOTES[token.word]), unit=UNITS["dollar"])
            spelled += [measured(note), replace(token, word="bills")]
        else:
            spelled.append(token)
    return spelled


def sentences_of(text: str) -> list[Span]:
    tokens = _tag(_with_notes_spelled_out(scan(text)))
    require(sum("q" in token for token in tokens) <= _MOST_QUANTITIES, "the text has too many numbers")
    whole = Span(tokens)
    require(not whole.find("@label{9,}"), "too many unknown words stand in a row")
    require(not whole.find("@bare ~!"), "an exclamation mark after a number may be a factorial")
    has_cents = any("cents" in token for token in tokens)
    sentences = []
    start = 0
    for end, token in enumerate([*tokens, Token(".", 0, 0)]):
        if token.word in (".", "?", "!"):
            if sentence := Span(tokens[start:end]).without(_BOILERPLATE):
                sentence = sentence.rewrite("@plain (more|fewer) !(feet) @unit", _with_unit_brought_forward)
                sentences.append(sentence if has_cents else _with_implied_dollars(sentence))
            start = end + 1
    return sentences
