"""Wind and current: two legs of a journey, one with the flow and one against it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import UNITS
from serving.word_problems.aligner.stories import audit
from serving.word_problems.aligner.stories.questions import require_familiar
from serving.word_problems.aligner.stories.rewording import reworded
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import Token, expect, merged, require
from serving.word_problems.setup import Family

CUE = "upstream|downstream|tailwind|headwind|wind|against|jetstream|current|(up|down) (a|the) (river|stream)|jet stream"
_FLOW = "(current|wind|stream|river|tailwind|headwind|jetstream|jet stream)"
_THE = "(the|a|an|this|that)? (same|constant|steady)?"
_WAYS = (
    f"<against: upstream|up (a|the) (river|stream)|(against|into) {_THE} {_FLOW}|against it|with {_THE} headwind>"
    f"|<with: downstream|downwind|down (a|the) (river|stream)|with {_THE} {_FLOW}>"
)
_STILL = (
    "(in (still|calm) (water|air)|(with|in) no (wind|current)|without (any|the)? (wind|current)"
    "|relative to the water)"
)
_BACK = "~return|returned|returning|back"
_SPEED = "(speed|speeds|rate|rates|velocity)"
_SAME_TIME = "(in|takes)? the same (amount of|length of)? time (as|that)?|as long"
_HARMLESS = (
    f"{_BACK}|{_SPEED}|{_FLOW}|distance|only|but|when|then|same &(distance|trip|route|course|@label|@length)|can|could"
    "|~maintain|constant|steady|~average|(its|his|her|their|the) starting (point|place)"
    "|relative to the (ground|shore|riverbank)|~complete|following the same|between (the? @n2)?|~flow"
    "|flowing|~blow|blowing"
)
_AIR = "jetstream|wind|tailwind|headwind|air|~fly|~plane|jet"
_WATER = "current|water|river|upstream|downstream"
_VERBS = ("move", "gain", "attend", "use")


@dataclass
class _Leg:
    sign: int
    given: dict[str, Token] = field(default_factory=dict)


def _marked(sentence: Span) -> Span:
    def way(hit: Hit) -> list[Token]:
        return [merged(hit.tokens, {"harmless", "way", "against" if hit["against"] else "along"})]

    def flow_speed(hit: Hit) -> list[Token]:
        """A speed inside "with a 40 mph wind" is the flow's, whichever leg it stands in."""
        speed = hit.tokens.tagged("speed")[0]
        words = [token for token in hit.tokens if token is not speed and token.word != "of"]
        return [*words, replace(speed, tags=speed.tags | {"of_flow"})]

    def own_speed(hit: Hit) -> list[Token]:
        return [replace(hit.tokens[0], tags=hit.tokens[0].tags | {"of_craft"})]

    return (
        sentence.rewrite(f"(with|against|into|in) (a|an|the) (@speed {_FLOW}|{_FLOW} of @speed)", flow_speed)
        .rewrite(f"!(@of_flow) @speed &({_STILL})", own_speed)
        .rewrite(_STILL, lambda hit: [merged(hit.tokens, {"harmless", "still"})])
        .rewrite(_WAYS, way)
    )


class _Journey:
    def __init__(self, story: Story) -> None:
        self.story, self.ledger = story, story.ledger
        self.legs = {1: _Leg(1), -1: _Leg(-1)}
        ways = story.told.tagged("way")
        expect(ways, "no leg of the journey is with or against the flow")
        self.signs = {token: 1 if "along" in token else -1 for token in ways}
        if len(set(self.signs.values())) == 1:
            returns = [
                token
                for hit in story.told.find_all(_BACK)
                for token in hit.tokens
                if token.start > ways[0].start
            ]
            self.signs |= dict.fromkeys(returns, -self.signs[ways[0]])
        elif back := story.told.find(_BACK):
            # A later "the return trip" is the leg that was described last.
            later = [
                hit.tokens[0]
                for hit in story.told.find_all("return trip")
                if hit.tokens[0].start > ways[-1].start
            ]
            self.signs |= dict.fromkeys(
                later if back.tokens[0].start < ways[-1].start else (), self.signs[ways[-1]]
            )
        self.known: dict[str, Token] = {}
        lengths = {token.unit for token in story.whole.tagged("length", "speed", "in_length")}
        require(len(lengths) == 1, "the distances are not in one unit")
        self.length = next(unit.name for unit in lengths if unit)
        pers = {token.per for token in story.whole.tagged("speed")}
        pers |= {hit["per"][0].unit for hit in story.whole.find_all("@in_length per <per: @in_time>")}
        times = {token.unit for token in story.whole.tagged("time")}
        clocks = pers or (times if len(times) == 1 else {UNITS["hour"]})
        require(len(clocks) == 1, "the speeds are not in one unit")
        self.clock = next(unit for unit in clocks if unit)

    def _subject(self, span: Span) -> str:
        """Whether a speed is the flow's or the craft's own, or "" if the words do not say."""
        flow = span.find(
            f"{_SPEED} of @det? (@label 's)? ({_FLOW}|water) !(@label)|{_FLOW} ('s|of|is|{_SPEED}|~flow|~blow)"
            f"|@speed {_FLOW}|fast @aux @det {_FLOW}"
            f"|^ if? @det {_FLOW} ((in|of) @det @label+)? (is|was|~move|~run|~flow|~blow|@have a {_SPEED})"
        )
        return "craft" if span.tagged("still") else "flow" if flow else ""

    def _leg_of(self, quantity: Token, taken: Sequence[_Leg]) -> _Leg | None:
        for stretch in (self.story.chunk_of(quantity), self.story.sentence_of(quantity)):
            cues = [token for token in stretch if token in self.signs]
            signs = list(dict.fromkeys(self.signs[token] for token in cues))
            if len(signs) == 1:
                return self.legs[signs[0]]
            if signs:
                # With both ways in one stretch, quantities of a dimension come in the order of the ways.
                return next((self.legs[sign] for sign in signs if self.legs[sign] not in taken), None)
        return None

    def _align(self) -> None:
        for calm in self.story.told.tagged("still"):
            is_leg = self.story.sentence_of(calm).tagged("length", "time")
            require(not is_leg or self.story.chunk_of(calm).tagged("speed"), "a leg may have no flow")
        for quantity in self.story.told.tagged("speed", "length", "time"):
            dimension = next(name for name in ("speed", "length", "time") if name in quantity)
            chunk = self.story.chunk_of(quantity)
            subject = self._subject(chunk) if dimension == "speed" else ""
            owner = next((name for name in ("flow", "craft") if f"of_{name}" in quantity), "")
            both_ways = chunk.tagged("along") and chunk.tagged("against") and not chunk.find(_SAME_TIME)
            require(owner != "flow" or not both_ways, "a leg goes both ways")
            if owner or (subject and not chunk.tagged("way")):
                subject = owner or subject
                require(self.known.setdefault(subject, quantity) is quantity, "a speed is given twice")
            else:
                leg = self._leg_of(quantity, [leg for leg in self.legs.values() if dimension in leg.given])
                if leg is None or subject or leg.given.setdefault(dimension, quantity) is not quantity:
                    raise self.ledger.refusal([quantity], "it is unclear which leg of the journey has")
            if quantity.per and dimension != "speed":
                raise self.ledger.refusal([quantity])
            self.story.spend(quantity)

    def _hours(self, time: Token) -> Fraction:
        return time.value * time.unit.size / self.clock.size if time.unit else time.value

    def _state(self, speeds: dict[int, Form]) -> Form | None:
        """States each leg, and returns the distance if that is unknown."""
        legs = sorted(
            self.legs.values(), key=lambda leg: min((t.start for t in leg.given.values()), default=0)
        )
        lengths = [leg.given["length"] for leg in legs if "length" in leg.given]
        same_way = self.story.told.find(f"{_BACK}|(same|this|that|the) (distance|trip|route)")
        same_time = self.story.told.find(_SAME_TIME)
        if same_time and [sorted(leg.given) for leg in legs] == [["length", "time"], ["length"]]:
            require(
                same_time.tokens[0] in self.story.sentence_of(lengths[1]), "it is unclear what is the same"
            )
            self.ledger.claim(same_time.tokens)
            legs[1].given["time"] = legs[0].given["time"]
        elif same_time:
            require(
                all(leg.given.keys() == {"length"} for leg in legs),
                "the legs that take the same time are unclear",
            )
            self.ledger.claim(same_time.tokens)
            there, back = legs
            self.ledger.state(
                speeds[back.sign] * lengths[0].value, speeds[there.sign] * lengths[1].value, lengths
            )
            return None
        distance = None
        for leg in (leg for leg in legs if leg.given):
            given = list(leg.given.values())
            if leg.given.keys() == {"speed"}:
                self.ledger.state(speeds[leg.sign], fixed(given[0].value), given)
                continue
            require("time" in leg.given and "speed" not in leg.given, "a leg of the journey has no time")
            is_bare = self.story.sentence_of(given[0]).find("^ @way ,? it ~take only? @time $")
            require(
                "length" in leg.given or same_way or (is_bare and lengths),
                "a leg of the journey has no distance",
            )
            if not lengths:
                distance = distance or self.ledger.unknown("distance", self.length, "amount")
            covered = distance or fixed(leg.given.get("length", lengths[0] if lengths else given[0]).value)
            self.ledger.state(speeds[leg.sign] * self._hours(leg.given["time"]), covered, given)
        return distance

    def _ask(self, ask: Span, forms: dict[str, Form], distance: Form | None) -> None:
        unit = f"{self.length} per {self.clock.name}"
        self.story.claim("how fast|@wh|in @in_length per @in_time|respectively", ask)
        require_familiar(
            self.story,
            ask,
            {"water", "stream", "boat", "plane", "flowing", "blowing", *_AIR.split("|"), *_WATER.split("|")},
        )
        if distance and ask.find("^ (how far|@wh @be? the distance)") and not ask.find(f"@whole|{_SPEED}"):
            require(ask.find("between|each way|one way|apart|it from _+ to"), "one way or both may be meant")
            self.story.claim("far|between|@n2|each way|one way|apart", ask)
            self.ledger.ask(distance, "distance", self.length)
            return
        # Beside the flow's speed, the craft's average speed is its own, and not that of the whole trip.
        others = f"{_BACK}|distance" + ("" if ask.find(f"{_FLOW} _* and the average") else "|average")
        if not ask.find(f"{_SPEED}|fast") or ask.tagged("way") or ask.find(others):
            raise self.ledger.refusal(ask, "the speeds do not answer")
        start = 0
        for end in [*(ask.index(token) for token in ask if token.word == "and"), len(ask)]:
            part, start = Span(ask[start:end]), end + 1
            subject = self._subject(part) or ("flow" if part.find(f"^ of? the? {_FLOW} $") else "")
            if not subject and not part.find(
                f"{_SPEED} of @det? @label|'s @label? {_SPEED}|fast @aux @det @label"
                f"|(his|her|their|your) {_SPEED} $"
            ):
                raise self.ledger.refusal(part, "it is unclear whose speed is asked for in")
            self.ledger.ask(forms[subject or "craft"], self.ledger.quote(part), unit)

    def _require_one_craft(self) -> None:
        """Whatever travels after the first leg must have been named by then, and each leg goes one way."""
        told = self.story.told
        figures = [token for token in told.tagged("q") if token is not self.known.get("flow")]
        first = self.story.chunk_of((figures or told.tagged("q"))[0])[-1]
        known = stems(token for token in told if token.start <= first.start)
        for hit in told.find_all("@label+ can? @move|(with|in|on|@verb) (a|an) !(trip|journey) @label+"):
            if hit.tokens[0].start > first.start and known and not stems(hit.tokens) & known:
                raise self.ledger.refusal(hit.tokens, "the text speaks of something new:")
        require(not told.find("@along @against|@against @along"), "a leg goes both ways")

    def read(self) -> None:
        self._align()
        flow = "wind" if self.story.whole.find(_AIR) else "current"
        labels = {
            "craft": f"speed in still {'air' if flow == 'wind' else 'water'}",
            "flow": f"speed of the {flow}",
        }
        forms = {
            name: fixed(self.known[name].value)
            if name in self.known
            else self.ledger.unknown(label, f"{self.length} per {self.clock.name}", "amount")
            for name, label in labels.items()
        }
        distance = self._state({sign: forms["craft"] + forms["flow"] * sign for sign in (1, -1)})
        for ask in self.story.asks:
            self._ask(ask, forms, distance)
        self.ledger.require_positive(
            forms["craft"] - forms["flow"], "the craft could not move against the flow"
        )
        crafts = list(self.story.whole.find_all(f"(a|an) !({_FLOW} @move) @label+ can? (@move|~take|~go)"))
        require(len(crafts) < 2, "the text speaks of two craft")
        named = stems(hit.tokens[0] for hit in self.story.whole.find_all("@capital (@verb|@aux|'s)"))
        takers = [hit["who"][0] for hit in self.story.told.find_all("it ~take <who: @capital> @time")]
        self.ledger.claim(takers)
        require(len(named | stems(takers)) < 2, "the text speaks of two travellers")
        self._require_one_craft()
        if stray := self.story.told.find("@whole|by @label"):
            raise self.ledger.refusal(stray.tokens)
        audit.audit(self.story, _HARMLESS, _VERBS, cues="@way")


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    require(not (whole.find(_AIR) and whole.find(_WATER)), "the text speaks of both air and water")
    _Journey(Story([_marked(sentence) for sentence in reworded(sentences, "current")], ledger)).read()
    return "wind_and_current"
