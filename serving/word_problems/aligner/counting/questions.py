"""Aligns each question with the kinds that it asks about."""

from dataclasses import dataclass

from serving.word_problems.aligner.counting.cast import Cast, Kind
from serving.word_problems.aligner.counting.story import WORD, Story
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, total
from serving.word_problems.aligner.lexicon import ORDINALS, SETS
from serving.word_problems.aligner.names import stems
from serving.word_problems.aligner.tokens import Token, require

FIND = "(what (@be|will|would)|find|determine|calculate|compute) (the|their|his|her)? @whole?"
_EACH = "(each|both) (of @det? @n2?)? one?"
_DIMENSIONS = ("money", "length", "weight", "speed", "age", "count")
_MEASURES = ("unit", "measureword", "degree", *(f"of_{dimension}" for dimension in _DIMENSIONS))


@dataclass(frozen=True)
class Measure:
    """What the unknowns measure: the pattern that opens a question about it, and the words that may recur in one."""

    opening: str
    words: str
    unit: str
    scale: int = 1  # from the unknowns' unit to the one asked


def counting() -> Measure:
    opening = f"how many|how much &(of each (@kindword|@label))|{FIND} (number|numbers) of"
    return Measure(opening, "number|numbers|each @price !(of)|that @price &(@money)", "")


def measuring(unit: str) -> Measure:
    long = "|how long" if unit in ("hour", "minute", "day") else ""
    opening = (
        f"how many (~{unit}|&(@label+ ~{unit}))|how much{long}"
        f"|{FIND} (number of ~{unit}|@measureword)|what (amount|quantity)"
    )
    return Measure(opening, f"~{unit}|@measureword|number of ~{unit}|each @price", unit)


def pricing(story: Story) -> Measure:
    currency = next((token.unit.name for token in story.whole.tagged("money") if token.unit), "dollar")
    in_cents = {bool(ask.find("~cent")) for ask in story.asks}
    require(len(in_cents) == 1, "the questions mix dollars and cents")
    unit = "cent" if True in in_cents else currency
    opening = f"how much|how many ~{unit}|{FIND} (unit|admission|ticket|@label 's)? @price"
    opening += f"|{FIND} &(@person @label? @price)"
    opening += "|what (does|do|did|would|will) &(_+ ~cost)|what @be &(_+ worth $)"
    return Measure(
        opening, f"@price|~{unit}|<it: @n1> &(@label|@adjective)", unit, 100 if unit == "cent" else 1
    )


def _require_familiar(kinds: Cast, ask: Span) -> None:
    """A question may bring in no thing or person of its own, and a place only if the text has none."""
    told = kinds.story.told
    for word in kinds.foreign(ask.tagged("label")):
        is_place = word.stem in ("group", "team") or (
            "place" in word and not (told.tagged("place") or kinds.are_given)
        )
        is_place = (
            is_place
            or word.stem in SETS["homestead"]
            or (word.stem == "audience" and "ticket" in stems(told))
        )
        if word.stem not in stems(told) and not is_place:
            raise kinds.story.ledger.refusal([word], "the question speaks of something new")


def _check_wording(kinds: Cast, ask: Span, measure: Measure, *, follows: bool) -> None:
    story = kinds.story
    opening = ask.find(f"^ @wh? ({measure.opening})")
    if opening is None and not (
        follows and ask.find("^ (and|@prep|how (many|much) (@prep|can|does|do|did))")
    ):
        raise story.ledger.refusal(ask, "the quantities do not answer")
    head = Span(ask[opening.end :]).find(f"^ of? @det? <noun: {WORD}+>") if opening else None
    if head and not ask.find("^ what @aux _+ ~charge") and (strangers := kinds.foreign(head["noun"])):
        raise story.ledger.refusal(strangers, "the question is about something else")
    story.ledger.claim(opening.tokens if opening else ask.tagged("wh", "degree"))
    story.claim(f"{measure.words}|respectively", ask)
    _require_familiar(kinds, ask)
    if stray := story.ledger.unclaimed(ask.tagged(*_MEASURES)):
        raise story.ledger.refusal(stray[:1], "the question measures something else")


def _asks_for_each(kinds: Cast, ask: Span) -> bool:
    require(not ask.find("they both"), "each or the total may be meant")
    hit = ask.find(f"{_EACH} <noun: {WORD}*>")
    if hit is None:
        return False
    if kinds.foreign(hit["noun"]):
        raise kinds.story.ledger.refusal(hit.tokens, "each of something else is meant")
    kinds.story.claim("each|both|one|@n2", hit.tokens)
    _asks_for_each(kinds, Span(ask[hit.end :]))
    return True


def _has_each_of_one_kind(kinds: Cast, ask: Span) -> bool:
    return any(kinds.mentioned(hit["noun"]) for hit in ask.find_all(f"{_EACH} <noun: {WORD}+>"))


def _are_individuals(kinds: Cast) -> bool:
    mentions = (token for token in kinds.story.told if kinds.kind_of(token))
    return any(token.among("capital", "person") and "plural" not in token for token in mentions)


def _difference(kinds: Cast, ask: Span, hit: Hit) -> Form:
    left, right = kinds.mentioned(hit.tokens), kinds.mentioned(ask[hit.end :])
    require(len(left) == 1 == len(right) and left != right, "it is unclear what is compared")
    gap = (left[0].form - right[0].form) * (1 if "more" in hit["way"][0] else -1)
    kinds.story.ledger.require_positive(gap, "the question expects more of what there is less of")
    return gap


def _require_list(kinds: Cast, ask: Span) -> None:
    previous: Token | None = None
    mentions = [token for token in ask if kinds.kind_of(token)]
    for token in mentions:
        changes = previous is not None and kinds.kind_of(previous) is not kinds.kind_of(token)
        between = ask.after(previous).before(token) if previous else Span()
        after_verb = ask.after(mentions[0]).before(token).tagged("aux") if previous else ()
        if changes and (after_verb or not between.find("and|,")):
            raise kinds.story.ledger.refusal(ask, "it is unclear which kind is asked about")
        previous = token


def _in_answer_order(kinds: Cast) -> list[Kind]:
    """Things that the text numbers come in their ordinals' order, and any others as they are first mentioned."""
    places = {
        kind: ORDINALS.index(token.word)
        for token in kinds.story.told
        if token.word in ORDINALS and (kind := kinds.kind_of(token))
    }
    if len(places) > 1:
        return sorted(kinds.all, key=lambda kind: places.get(kind, 0))
    return kinds.all


def read_questions(kinds: Cast, measure: Measure, *, are_unit_values: bool = False) -> None:
    """Call this after every fact has been stated. Only with unit values may "each pen" ask about one kind."""
    story, ledger, scale = kinds.story, kinds.story.ledger, measure.scale
    unit = measure.unit if scale > 1 else ""
    for position, ask in enumerate(story.asks):
        compared = ask.find("^ how (many|much) @unit? <way: more|fewer|less> _+ <pivot: than>")
        ledger.claim([*compared["way"], *compared["pivot"]] if compared else ())
        _check_wording(kinds, ask, measure, follows=position > 0)
        if compared:
            gap = _difference(kinds, ask, compared)
            ledger.ask(gap * scale, ask, f"difference between {ledger.label_of(gap)}", unit)
            continue
        # "How many hens are in a yard of hens and goats" asks about the hens alone.
        subject = ask.without("(in|on) @det @place (of|with) @label+ and @label+")
        _require_list(kinds, subject)
        named, each = kinds.mentioned(subject), _asks_for_each(kinds, ask)
        if len(named) == 1 and not are_unit_values and _has_each_of_one_kind(kinds, ask):
            raise ledger.refusal(ask, "it is unclear which kind is asked about")
        if ask.tagged("whole") or (ask.find("together") and not ask.tagged("blend")):
            is_one_owners = not named and ask.find("he|she") and _are_individuals(kinds)
            if each or is_one_owners or len(named) == 1:
                raise ledger.refusal(ask, "it is unclear what is totalled")
            ledger.ask(
                (summed := total(kind.form for kind in named or kinds.all)) * scale,
                ask,
                f"total of {ledger.label_of(summed)}",
                unit,
            )
            continue
        if len(named) > 1 and ask.find("^ how (many|much) @label* (do|does|did) @label+ and") and not each:
            raise ledger.refusal(ask, "each or the total may be meant")
        if not (
            named
            or each
            or ask.find("(the|their) (amounts|prices|costs|numbers|weights|lengths|speeds|rates)")
        ):
            raise ledger.refusal(ask, "it is unclear which kind is asked about")
        if (sorted_by := ask.find("of each")) and len(kinds.mentioned(ask[: sorted_by.start])) == 1 == len(
            named
        ):
            raise ledger.refusal(ask, "it is unclear which kind is asked about")
        for kind in named or _in_answer_order(kinds):
            ledger.ask(kind.form * scale, ask, unit=unit)
