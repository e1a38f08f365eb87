"""Wind and current: two legs of a journey, one with the flow and one against it."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form, fixed
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import SETS, UNITS
from serving.word_problems.aligner.names import is_proper, names_in, opener_of, stems
from serving.word_problems.aligner.rewriting import joined
from serving.word_problems.aligner.stories.legs import BACK, FLOW, SPEED, Itinerary, Leg, marked, subject_of
from serving.word_problems.aligner.stories.passage import Passage, prepared
from serving.word_problems.aligner.stories.screening import screen
from serving.word_problems.aligner.tokens import expect, require
from serving.word_problems.setup import Family

CUE = (
    "upstream|downstream|~tailwind|~headwind|~wind|downwind|jetstream|current|jet stream"
    "|(up|down|against|with) (a|the) @capital* (river|stream|tide|creek)"
)
_AIR = "jetstream|wind|tailwind|headwind|air|~fly|~plane|jet !(ski|boat)"
_WATER = "current|water|river|upstream|downstream"
_HARMLESS = (
    f"{BACK}|same &(distance|trip|route|course|path|@label|@length)|(the|a) <it: one> way|between (the? @n2)?"
    "|(its|his|her|their|the) starting (point|place)|from <it: one> @label to <it: another>|<it: @n2> @plural"
    "|@length <it: apart|away>|each way|@length _{0,3} <it: after> @time"
)
_NO_LEG = f"(after|once|when|as) the {FLOW} (@label|@verb) ,|(~save|~gain|~cut|~add) @time|@along (@verb|@label) ($|,)"
_PLACING = ("to", "from", "at", "between", "and")
_VERBS = ("move", "gain", "attend")


class _Journey:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.ledger = passage, passage.ledger
        lengths = {token.unit for token in passage.whole.tagged("length", "speed", "in_length")}
        require(len(lengths) == 1, "the distances are not in one unit")
        self.length = next(unit.name for unit in lengths if unit)
        pers = {token.per for token in passage.whole.tagged("speed")}
        pers |= {hit["per"][0].unit for hit in passage.whole.find_all("@in_length per <per: @in_time>")}
        times = {token.unit for token in passage.whole.tagged("time")}
        clocks = pers or (times if len(times) == 1 else {UNITS["hour"]})
        require(len(clocks) == 1, "the speeds are not in one unit")
        self.clock = next(unit for unit in clocks if unit)
        self.unit = f"{self.length} per {self.clock.name}"
        self.itinerary = Itinerary(passage, self.clock)
        self.medium = "air" if passage.whole.find(_AIR) else "water"
        original = joined([Span(sentence) for sentence in self.ledger.sentences])
        flows = original.find(
            "current|wind|winds|tailwind|headwind|stream|jetstream|tide|river !(_* current)"
        )
        self.craft, known = self._craft(), self.itinerary.known
        self.forms = {name: fixed(speed.value) for name, speed in known.items()}
        if "craft" not in known:
            mover = (
                ""
                if not self.craft
                else f" of {'' if is_proper(self.craft) else 'the '}{self.ledger.wording(self.craft)}"
            )
            self.forms["craft"] = self.ledger.unknown(
                f"speed{mover} in still {self.medium}", self.unit, "amount", self.craft
            )
        if "flow" not in known:
            label = f"speed of the {'wind' if self.medium == 'air' else 'current'}"
            self.forms["flow"] = self.ledger.unknown(
                label, self.unit, "amount", flows.tokens if flows else ()
            )
        self.distance: Form | None = None

    def _require_one_craft(self, crafts: Sequence[Span]) -> None:
        for name in crafts:
            is_same = stems(name) <= stems(crafts[0]) or (len(name) == 1 and "vague" in name[0])
            is_recalled = name == crafts[0] or self.passage.before(name[0]).find(
                "(the|this|that|same|@possessive) $"
            )
            if (
                not (is_same and is_recalled)
                or name[-1].word.endswith("s")
                or not stems(name[:-1]) <= SETS["of_craft"]
            ):
                raise self.ledger.refusal(name, "this may be another craft")

    def _craft(self) -> Span:
        """What moves: a craft or a creature that is listed for the medium, or else a person."""
        whole, fitting = self.passage.whole, SETS[f"in_{self.medium}"]
        names = [name for sentence in self.passage.sentences for name in names_in(sentence)]
        crafts = [name for name in names if "craft" in name[-1]]
        people = [name for name in names if is_proper(name) or "person" in name[-1]]
        self._require_one_craft(crafts)
        for word in (*whole.tagged("craft"), *(verb for verb in whole.tagged("move") if "verb" in verb)):
            if word.stem not in fitting | SETS["in_either"]:
                raise self.ledger.refusal([word], f"this is not known to go with the {self.medium}")
        require(not (crafts and people) or "animal" not in crafts[0][-1], "the text speaks of two travellers")
        is_afloat = any(verb.stem in fitting for verb in whole.tagged("move"))
        require(
            crafts or (is_afloat and (people or whole.find("i|you|we|he|she|they"))),
            "it is unclear what moves",
        )
        for name in (name for name in names if name not in (*crafts, *people)):
            is_journey = name[-1].among("generic", "role")
            if not is_journey and opener_of(self.passage.sentence_of(name[0]), name).word not in _PLACING:
                raise self.ledger.refusal(name, f"this is not known to go with the {self.medium}")
        return next(iter(crafts or people), Span())

    def _speed(self, leg: Leg) -> Form:
        return self.forms["craft"] + self.forms["flow"] * leg.sign

    def _state_legs(self) -> None:
        passage, itinerary = self.passage, self.itinerary
        legs = itinerary.legs_in_order()
        lengths = [leg.given["length"] for leg in legs if "length" in leg.given]
        if itinerary.takes_as_long and not any(leg.hours for leg in legs):
            require(
                all(leg.given.keys() == {"length"} for leg in legs),
                "the legs that take the same time are unclear",
            )
            there, back = legs
            self.ledger.state(
                self._speed(back) * lengths[0].value,
                self._speed(there) * lengths[1].value,
                passage.sentence_of(lengths[1]),
                passage.quantities,
            )
            return
        same_way = itinerary.length or passage.told.find(
            f"{BACK}|(same|this|that|the) (distance|@leg)|between @plural"
        )
        lengths = [itinerary.length] if itinerary.length else lengths
        for leg in (leg for leg in legs if leg.given):
            given = list(leg.given.values())
            if leg.given.keys() == {"speed"}:
                self.ledger.state(
                    self._speed(leg),
                    fixed(given[0].value),
                    passage.clause_of(given[0]),
                    itinerary.known.values(),
                )
                continue
            require(leg.hours and "speed" not in leg.given, "a leg of the journey has no time")
            is_bare = passage.clause_of(given[0]).find(
                "^ @joint* (@way ,? it ~take only? @time|@way in @time|it ~take only? @time @way?|@time @way) $"
            )
            require(
                "length" in leg.given or same_way or (is_bare and lengths),
                "a leg of the journey has no distance",
            )
            if (
                "length" not in leg.given
                and leg is not legs[0]
                and not passage.clause_of(given[0]).find(BACK)
            ):
                passage.forbid("@way to the", "the legs may differ", passage.clause_of(given[0]))
            if not lengths:
                word = passage.whole.find("distance")
                self.distance = self.distance or self.ledger.unknown(
                    "distance", self.length, "amount", word.tokens if word else ()
                )
            covered = self.distance or fixed((leg.given.get("length") or lengths[0]).value)
            if "length" not in leg.given:
                self.ledger.assume("same_route")
            givens = [*given, *itinerary.known.values(), *([] if "length" in leg.given else lengths[:1])]
            self.ledger.state(self._speed(leg) * leg.hours, covered, passage.clause_of(given[-1]), givens)

    def _ask_distance(self, part: Span) -> None:
        one_way = (
            "between|each way|one way|apart|from _+ to|to (the|@possessive) @label|@way|away"
            "|^ how far (is|was) (it|the @label)"
        )
        if self.distance is None or part.find(f"@whole|{SPEED}|{BACK}") or not part.find(one_way):
            raise self.ledger.refusal(part, "it is unclear what distance is asked for")
        places = stems(hit["place"][0] for hit in part.find_all("(to|from) @det <place: @label>"))
        require(places <= stems(self.passage.told) | {"destination"}, "the distance is to another place")
        self.passage.claim("far|between|@n2|each way|one way|apart|away", part)
        self.ledger.ask(self.distance, part)

    def _ask(self, ask: Span) -> None:
        self.passage.claim("how fast|@wh|in @in_length per @in_time|in @in_length|respectively", ask)
        self.passage.forbid(
            f"(in|on) (@label|@verb) (water|air)|({FLOW} 's? {SPEED}|{SPEED} of the {FLOW}) @aux* @still $",
            "the speeds do not answer",
            ask,
        )
        # Beside the flow's speed, the craft's average speed is its own, and not that of the whole trip.
        if ask.find(f"average (!(@still|{FLOW}|and) _)* (and|$)") and not ask.find(
            f"{FLOW} _* and the average"
        ):
            raise self.ledger.refusal(ask, "the speeds do not answer")
        start = 0
        for end in [*(at for at, token in enumerate(ask) if token.word == "and"), len(ask)]:
            part, start = Span(ask[start:end]), end + 1
            if part.find("how far|distance"):
                self._ask_distance(part)
                continue
            subject = subject_of(part) or ("flow" if part.find(f"^ (that? of)? the? {FLOW} $") else "")
            is_own = part.find(
                f"{SPEED} of @det? @label|'s @label? {SPEED}|fast @aux (@det @label|@pronoun|@capital)"
                f"|(@possessive|@craft) {SPEED} $"
                "|^ (that? of)? the @craft $"
            )
            is_either = not subject and part.find("its|it") and "flow" not in self.itinerary.known
            if (
                is_either
                or not ask.find(f"{SPEED}|fast")
                or part.find(f"@way|{BACK}|ground")
                or not (subject or is_own)
            ):
                raise self.ledger.refusal(part, "it is unclear whose speed is asked for")
            self.ledger.ask(self.forms[subject or "craft"], ask)

    def _require_plain_legs(self) -> None:
        passage = self.passage
        passage.forbid(
            "(~start|~begin|~leave|~depart|@be) in @time|@be (back|different)"
            f"|({BACK}) _* with (a|an) @label",
            "the legs may differ",
        )
        passage.forbid("(there|@way) and back !(@way)", "one time may cover both legs")
        modes = {verb.stem for verb in passage.whole.tagged("move") if "verb" in verb} - SETS["in_either"]
        require(len(modes) < 2, "the text speaks of two ways to travel")
        passage.forbid(_NO_LEG, "this may be no leg of the journey")
        passage.forbid("@along @against|@against @along", "a leg goes both ways")
        passage.forbid(
            "@whole|by !(@craft) @label|@n2 @label* &(@plural) @craft",
            "its part in the problem is unclear",
            passage.told,
        )

    def read(self) -> None:
        self._state_legs()
        for ask in self.passage.asks:
            self._ask(ask)
        self.ledger.require_positive(
            self.forms["craft"] - self.forms["flow"], "the craft could not move against the flow"
        )
        self._require_plain_legs()
        self.passage.claim(_HARMLESS)
        if len({(time.value, time.unit) for time in self.passage.whole.tagged("time")}) == 1:
            self.passage.claim("same &(@time)")
        self.passage.claim("(~leave|~depart) &(@det? @label+ and @move)", self.passage.sentences[0])
        self.ledger.assume("steady_speeds")
        screen(
            self.passage,
            _VERBS,
            f"@way|{BACK}",
            (),
            stems(self.passage.whole.tagged("craft")) | stems(self.craft.tagged("known")),
        )


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    expect(whole.tagged("length", "speed"), "nothing moves")
    require(
        not (whole.find(_AIR) and whole.without("air current").find(_WATER)),
        "the text speaks of both air and water",
    )
    another = f"({BACK}) _* (with|against|into) (a|an) (strong|stiff|swift|light) {FLOW}"
    require(not whole.find(f"{FLOW} _* {another}"), "the flow may differ between the legs")
    sentences = [Span(s[1:]) if ledger.quote(s[:1]).lower() == "one day" else s for s in sentences]
    passage = Passage([marked(sentence) for sentence in prepared(sentences, "current")], ledger)
    expect(passage.told.tagged("way"), "no leg of the journey is with or against the flow")
    _Journey(passage).read()
    return "wind_and_current"
