"""Two travellers who part or approach: the sum of their speeds, times one time, is one distance."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import Unit
from serving.word_problems.aligner.rewriting import reworded
from serving.word_problems.aligner.stories import audit
from serving.word_problems.aligner.stories.comparisons import Comparison, comparisons_in, kinds_by_comparison
from serving.word_problems.aligner.stories.questions import FIND, Measure, read_questions, require_familiar
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

_PARTING = "opposite (direction|directions)|east _+ west|west _+ east|north _+ south|south _+ north"
_CLOSING = "(toward|towards) eachother"
CUE = f"{_PARTING}|{_CLOSING}"
_MEET = "~meet|~pass eachother"
_SPEEDS = "(average|constant)? (speed|speeds|rate|rates)"
_SETTING = (
    "opposite (direction|directions)|due? (east|west|north|south)|at the same time|the same @label|~leave|along"
    f"|{_CLOSING}|{_MEET}|apart|(start|starts|started) (out|off)?|both|after &(@time)|at the end of &(@time)"
    f"|<it: @time> later|{_SPEEDS}|~average|^ (if|when)? @n2|the @n2|@date|distance between them (@be then)?"
)
_VERBS = ("move", "attend", "gain", "act")


def _only(story: Story, dimension: str) -> Token | None:
    found = story.whole.tagged(dimension)
    if len(found) > 1 or any(token.per for token in found):
        raise story.ledger.refusal(found[-1:])
    return found[0] if found else None


def _require_one_start(story: Story, distance: Token) -> None:
    """Those who part start together, and those who approach end together."""
    closing, sentence = bool(story.whole.find(_CLOSING)), story.sentence_of(distance)
    timed = sentence.find("@time|@wh|then")
    require(sentence.find("apart|distance between"), "the distance is not the one between the travellers")
    require(closing == bool(story.whole.find(_MEET)), "it is unclear whether the travellers part or meet")
    require(
        closing or (timed and not sentence.find("from _{1,4} @length apart")), "they may not start together"
    )
    require(not closing or not story.whole.find("opposite (direction|directions)"), "they both part and meet")
    for hit in story.whole.find_all("@time later|after @time"):
        clause = story.clause_of(hit.tokens[-1])
        require(clause.find(f"apart|{_MEET}") or len(clause) == 2, "one traveller may start later")
    compass = {token.word for token in story.whole} & {"east", "west", "north", "south"}
    require(compass in (set(), {"east", "west"}, {"north", "south"}), "the directions are not opposite")
    require(closing or not story.whole.find("different|separate|from @plural"), "they may not start together")
    story.claim("later")


def _read_time(story: Story, speeds: Sequence[Token], distance: Token, clock: Unit) -> None:
    ask = story.asks[0]
    require(len(speeds) == 2 and len(story.asks) == 1, "the text does not give two speeds")
    if not ask.find(f"^ (how long|how many ~{clock.name})"):
        raise story.ledger.refusal(ask, "the speeds do not answer")
    story.claim(f"how long|how many ~{clock.name}|before|until|(in|after) &(how)")
    story.claim("@role|respectively", story.told)
    require_familiar(story, ask, set())
    time = story.ledger.unknown("time", clock.name, "amount")
    story.ledger.state(
        time * sum(story.spend(speed).constant for speed in speeds), story.spend(distance), speeds
    )
    story.ledger.ask(time, "time", clock.name)


def _read_speeds(story: Story, comparison: Comparison, time: Token, distance: Token, clock: Unit) -> None:
    require(comparison.clause.tagged("of_speed"), "something other than speed is compared")
    kinds = kinds_by_comparison(story, [comparison])
    unit = f"{distance.unit.name if distance.unit else ''} per {clock.name}"
    kinds.declare(unit, "amount")
    kinds.claim_mentions()
    left, right = comparison.kinds(kinds)
    ahead = comparison.shift > 0 if comparison.scale == 1 else comparison.scale > 1 and comparison.shift >= 0
    for word, kind in (("faster", left if ahead else right), ("slower", right if ahead else left)):
        if any(ask.find(f"the {word}") for ask in story.asks) and (
            comparison.scale == 1 or not comparison.shift
        ):
            kind.words.add(word)
            story.claim(f"the {word}")
    story.ledger.state(*comparison.sides(left.form, right.form), comparison.clause)
    hours = story.spend(time).constant * (time.unit.size / clock.size if time.unit else 1)
    story.ledger.state(
        total(kind.form for kind in kinds.all) * hours, story.spend(distance), [time, distance]
    )
    kinds.covers |= {token.stem for hit in story.told.find_all("@n2 @label+") for token in hit.tokens[1:]}
    read_questions(kinds, Measure(f"how fast|{FIND} {_SPEEDS}", _SPEEDS, unit))


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    story = Story(reworded(sentences, "motion"), ledger)
    distance, time, speeds = _only(story, "length"), _only(story, "time"), whole.tagged("speed")
    expect(speeds or whole.tagged("of_speed"), "nothing has a speed")
    if distance is None or any((speed.unit, speed.per) != (distance.unit, speeds[0].per) for speed in speeds):
        raise ledger.refusal(speeds, "no distance has the unit of")
    _require_one_start(story, distance)
    story.claim(_SETTING)
    comparisons = comparisons_in(story)
    clock = speeds[0].per if speeds else time.unit if time else None
    if clock and time and len(comparisons) == 1:
        require(speeds or clock.name == "hour", "the unit of the speeds is unclear")
        _read_speeds(story, comparisons[0], time, distance, clock)
    elif clock and not time and not comparisons:
        _read_time(story, speeds, distance, clock)
    audit.audit(story, "^ $", _VERBS, cues=f"{CUE}|at the same time")
    return "sum_and_difference"
