"""Aligns each distance, time and speed of a journey with its leg, or with the craft or the flow."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.lexicon import Unit
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.tokens import Token, merged, require

FLOW = "(current|wind|winds|stream|river|tailwind|headwind|jetstream|tide|flow)"
BACK = "~return|returned|returning|back"
SPEED = "(speed|speeds|rate|rates|velocity)"
_THE = "(the|a|an|this|that)? (same|constant|steady|strong|stiff|swift|light|prevailing|ocean|river 's?)*"
_WAYS = (
    f"<against: upstream|up (a|the) (river|stream)|(against|into) {_THE} {FLOW}|against it|(with|in) {_THE} headwind>"
    f"|<with: downstream|downwind|down (a|the) (river|stream)|with {_THE} {FLOW}|with it $>"
)
_STILL = (
    "((in|on) (still|calm) (water|air)|(with|in) no (wind|current)|without (any|the|a)? (wind|current)"
    "|relative to the (water|air)|still (water|air) &(speed))"
)
_SAME_TIME = "(in|takes)? the same (amount of|length of)? time (as|that)?|as long"


@dataclass
class Leg:
    sign: int
    given: dict[str, Token] = field(default_factory=dict)
    hours: Fraction = Fraction(0)


def marked(sentence: Span) -> Span:
    """Folds each phrase that says which way a leg goes, or that there is no flow, into one token."""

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
        sentence.rewrite(f"(with|against|into|in) (a|an|the) (@speed {FLOW}|{FLOW} of @speed)", flow_speed)
        .rewrite(f"!(@of_flow) @speed &({_STILL})", own_speed)
        .rewrite(_STILL, lambda hit: [merged(hit.tokens, {"harmless", "still"})])
        .rewrite(_WAYS, way)
    )


def subject_of(span: Span) -> str:
    """Whether a speed is the flow's or the craft's own, or "" if the words do not say."""
    flow = span.find(
        f"{SPEED} of @det? (@label 's|@label)? ({FLOW}|water) !(@craft)|{FLOW} ('s|of|is|was|{SPEED}|~flow|~blow)"
        f"|@speed {FLOW}|fast @aux @det {FLOW}"
        f"|{FLOW} ((in|of) @det @label+)? (that|which)? (is|was|~move|~run|~flow|~blow|@have a {SPEED})"
    )
    return "craft" if span.tagged("still") else "flow" if flow else ""


class Itinerary:
    """`length` is a distance that is given for the route as a whole, and `known` holds the speeds that are."""

    def __init__(self, passage: Passage, clock: Unit) -> None:
        self._passage, self._ledger, self._clock = passage, passage.ledger, clock
        self._legs = {1: Leg(1), -1: Leg(-1)}
        self._signs = self._signs_of_cues()
        self.known: dict[str, Token] = {}
        self.length: Token | None = None
        for calm in passage.told.tagged("still"):
            is_leg = passage.sentence_of(calm).tagged("length", "time")
            require(
                not is_leg or passage.clause_of(calm).tagged("speed") or calm in passage.asked,
                "a leg may have no flow",
            )
        for quantity in passage.open("speed", "length", "time"):
            self._place(quantity)
        self.takes_as_long = self._share_time()

    def _signs_of_cues(self) -> dict[Token, int]:
        """A leg is known by its way. The return is the leg that its clause says, or else the second one."""
        passage = self._passage
        ways = passage.told.tagged("way")
        signs = {token: 1 if "along" in token else -1 for token in ways}
        backs = [hit.tokens[0] for hit in passage.told.find_all(BACK)]
        stated = {signs[way] for back in backs for way in passage.clause_of(back).tagged("way")}
        if len(stated) == 1 and any(
            token.start < backs[0].start for token in passage.whole.tagged("way", "time")
        ):
            self._return = stated.pop()
        else:
            self._return = -signs[ways[0]] if backs and ways[0].start < backs[0].start else 0
        return signs | (dict.fromkeys(backs, self._return) if self._return else {})

    def _leg_of(self, quantity: Token, dimension: str) -> Leg | None:
        passage = self._passage
        taken = [leg.sign for leg in self._legs.values() if dimension in leg.given]
        sentence = passage.sentence_of(quantity)
        for stretch in (passage.clause_of(quantity), sentence):
            cues = [token for token in stretch if token in self._signs]
            signs = list(dict.fromkeys(self._signs[token] for token in cues))
            if (
                stretch is sentence
                and cues
                and cues[0].start > quantity.start
                and passage.clause_of(cues[0]).find(BACK)
            ):
                break
            if len(signs) == 1:
                return self._legs[signs[0]]
            if signs:
                # With both ways in one stretch, quantities of a dimension come in the order of the ways.
                return next((self._legs[sign] for sign in signs if sign not in taken), None)
        earlier = [sign for token, sign in self._signs.items() if token.start < quantity.start]
        if earlier and sentence.find("^ (it|(the|this|that) @leg there?) (~take|~last|@be) only? @q $"):
            return self._legs[earlier[-1]]
        return self._legs[-self._return] if not earlier and self._return and dimension != "speed" else None

    def _place(self, quantity: Token) -> None:
        passage = self._passage
        dimension = next(name for name in ("speed", "length", "time") if name in quantity)
        clause = passage.clause_of(quantity)
        owner = next((name for name in ("flow", "craft") if f"of_{name}" in quantity), "")
        subject = owner or (subject_of(clause) if dimension == "speed" else "")
        both_ways = clause.tagged("along") and clause.tagged("against") and not clause.find(_SAME_TIME)
        require(owner != "flow" or not both_ways, "a leg goes both ways")
        require(dimension == "speed" or not quantity.per, "a time or a distance is a rate")
        passage.spend(quantity)
        if owner or (subject and not clause.tagged("way")):
            require(self.known.setdefault(subject, quantity) is quantity, "a speed is given twice")
            return
        is_route = len(passage.whole.tagged("length")) == 1 and dimension == "length"
        if (
            is_route
            and not passage.sentence_of(quantity).tagged("way", "time")
            and clause.find("apart|between|from _+ to|each way|one way")
        ):
            self.length = quantity
            return
        leg = self._leg_of(quantity, dimension)
        if leg is None or subject or leg.given.setdefault(dimension, quantity) is not quantity:
            raise self._ledger.refusal([quantity], "it is unclear which leg of the journey has this")
        if dimension == "time":
            leg.hours = self._hours(quantity)

    def _hours(self, time: Token) -> Fraction:
        return time.value * time.unit.size / self._clock.size if time.unit else time.value

    def _share_time(self) -> bool:
        same = self._passage.told.find(_SAME_TIME)
        if same is None:
            return False
        self._ledger.claim(same.tokens)
        first, second = self.legs_in_order()
        if first.hours or second.hours:
            is_second = "length" in second.given and same.tokens[0] in self._passage.sentence_of(
                second.given["length"]
            )
            require(is_second and not second.hours, "it is unclear what is the same")
            second.hours = first.hours
        return True

    def legs_in_order(self) -> list[Leg]:
        return sorted(
            self._legs.values(), key=lambda leg: min((t.start for t in leg.given.values()), default=0)
        )
