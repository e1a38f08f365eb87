"""A craft's own speed, and the speed of the wind or the current."""

import re
from fractions import Fraction

from serving.word_problems.grammar.checks import only, place, require
from serving.word_problems.grammar.context import GENDERS, gender, split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, quotes, tagged
from serving.word_problems.grammar.lexicon import is_a, is_ordinary, listed
from serving.word_problems.grammar.quantities import conversion, measured, number, scale_of

WHOLE_WAY = r"(?i)how far did (?!.*each way)"
# The medium of each genus of craft, and of each way to travel.
MEDIA = {
    **dict.fromkeys(("boat", "fish", "hand", "swim", "sail", "motor"), "current"),
    **dict.fromkeys(("plane", "bird", "fly", "wheel"), "wind"),
}
ONE_CRAFT = "it speaks of more than one craft"


def interpret(facts: list[Form]) -> Draft:
    opening, facts = split_opening(facts)
    return _Stream(facts, set(deep_words(opening))).setup()


def _genus(name: str) -> str:
    return next((genus.lower() for genus in ("BOAT", "PLANE", "BIRD", "FISH") if is_a(name, genus)), "")


def _recalls(name: str, first: str) -> bool:
    """A jet may later be called the plane, and a ferry the boat."""
    return first.endswith(name) or _genus(first) == {"aircraft": "plane", "vessel": "boat"}.get(name, name)


def _check_crafts(facts: list[Form], introduced: set[str], flow: str) -> None:
    """There is one craft or person, or one of each, and it is listed for this medium."""
    crafts = list(dict.fromkeys(listed(word).get("SAME", word) for word in deep_words(facts, "craft")))
    vessels = [name for name in crafts if _genus(name)]
    people = [name for name in crafts if name not in vessels]
    first = [fact for fact in facts if fact.deep("craft")][:1]
    newcomers = set(people) - set(deep_words(first, "craft")) - introduced - {"pilot"}
    compound = deep_words(first, "look")  # a jet plane is also "the jet"
    one_vessel = all(_recalls(name, vessels[0]) or name in compound for name in vessels)
    require(one_vessel and len(people) < 2 and not newcomers, ONE_CRAFT)
    later = [fact for fact in facts[1:] if fact.word("fresh") and fact.tag != "ask"]
    require(not (people and later), ONE_CRAFT)
    _check_medium(facts, vessels, people, flow)
    _check_names(facts, people)


def _check_medium(facts: list[Form], vessels: list[str], people: list[str], flow: str) -> None:
    genera = set(map(_genus, vessels + deep_words(facts, "look"))) - {""}
    manners = {listed(verb).get("MANNER", "") for verb in deep_words(facts, "manner")} - {""}
    manners |= {listed(name)["CREW"] for name in people if is_a(name, "CREW")}
    for name in deep_words(facts, "craft"):
        media = {MEDIA.get(word) for word in genera | manners}
        moves = (
            _genus(name) or not is_ordinary(name) or is_a(name, "PERSON", "KIN", "GENDER", "GIVEN", "BODY")
        )
        require(moves and media == {flow}, f"this is not known to move in a {flow}", name)
    require(genera or manners, f"it does not say what moves in the {flow}")
    require(
        len(manners) < 2 and not ("swim" in manners and "boat" in genera),
        "it speaks of different ways to travel",
    )
    require(not people or genera.isdisjoint(("fish", "bird")), ONE_CRAFT)


def _check_names(facts: list[Form], people: list[str]) -> None:
    looks = [part.words("look") for fact in facts for part in fact.walk() if part.word("craft")]
    require(all(look in ([], looks[0]) for look in looks), ONE_CRAFT)
    sexes = {GENDERS[word] for word in deep_words(facts, "pronoun") if word in GENDERS}
    require(len(sexes | {gender(people)} - {""}) < 2, "it speaks of different people")
    require(len(set(deep_words(facts, "river"))) < 2, "it speaks of more than one river")


def _join(trips: list[Form]) -> list[Form]:
    """ "It flew with the wind and averaged 400 mph" is one trip."""
    joined: list[Form] = []
    for trip in trips:
        continues = joined and joined[-1].said == trip.said
        adds = [key for key in ("speed", "distance", "time") if trip.forms(key)]
        apart = trip.word("way") or trip.word("same") or not adds
        if continues and not apart and not any(map(joined[-1].forms, adds)):
            joined[-1] = Form(joined[-1] + trip)
        else:
            joined.append(trip)
    return joined


class _Stream:
    def __init__(self, facts: list[Form], introduced: set[str]) -> None:
        self.facts = facts
        self.draft = Draft()
        flows = [listed(word).get("FLOW", word) for word in deep_words(facts, "flow")]
        flow = only(flows, "it does not speak of one wind or one current")
        _check_crafts(facts, introduced, flow)
        self.flow = str(flow)
        self.length, self.time = self._units()
        self.route: Sum | None = None  # the length of a round trip's leg, where only its times are given
        self.unit = f"{self.length} per {self.time}"
        first = next((part for fact in facts for part in fact.walk() if part.word("craft")), Form())
        craft = first.words("look") + first.words("craft")[:1]
        common = "the " * (not craft or (is_ordinary(craft[-1]) and not is_a(craft[-1], "GENDER")))
        still = "air" if flow == "wind" else "water"
        self.labels = {
            "craft": f"speed of {common}{' '.join(craft) or 'craft'} in still {still}",
            "flow": f"speed of the {flow}",
        }
        flows = [word for word in deep_words(facts, "flow") if quotes([word])]
        self.speeds = {
            what: self.draft.unknown(self.labels[what], self.unit, "amount", words)
            for what, words in (("craft", craft), ("flow", flows[:1]))
        }
        self.draft.assume("steady_speeds")

    def _units(self) -> tuple[str, str]:
        rates = deep_forms(self.facts, "speed") + deep_forms(self.facts, "flowing")
        rates = rates or deep_forms(self.facts, "in")
        if rates:
            length, time = only(
                ((rate.word("unit"), rate.word("per")) for rate in rates), "it mixes units of speed"
            )
        else:
            length = only(
                (form.word("unit") for form in deep_forms(self.facts, "distance")), "it mixes units"
            )
            times = {form.word("unit") for form in deep_forms(self.facts, "time")} - {""}
            time = "hour" if "hour" in times else only(sorted(times), "it mixes units of time")
            require(
                time == "hour" or length not in ("mile", "kilometer"),
                "it does not say in which unit to answer",
            )
        require(
            scale_of(length).startswith("length") and scale_of(time) == "time", "its units are not of speed"
        )
        return length, time

    def _net(self, way: str) -> Sum:
        return self.speeds["craft"] + self.speeds["flow"] * (1 if way == "with" else -1)

    def _speed(self, fact: Form) -> Sum:
        return self._net(fact.word("way")) if fact.word("what") == "net" else self.speeds[fact.word("what")]

    def _duration(self, trip: Form) -> Fraction:
        parts = (trip.form("time"), *trip.form("time").forms("extra"))
        return sum((measured(self.draft, part, self.time) for part in parts), Fraction(0))

    def _distance(self, trip: Form) -> Fraction:
        return measured(self.draft, trip.form("distance"), self.length)

    def setup(self) -> Draft:
        for fact in self.facts:
            said = fact.said
            for speed in deep_forms([fact], "flowing"):
                self.draft.equate(self.speeds["flow"], known(number(speed)), said)
            if fact.tag == "known":
                self.draft.equate(self._speed(fact), known(number(fact.form("speed"))), said)
            elif fact.tag == "race":
                self._race(fact)
        trips = _join(tagged(self.facts, "trip"))
        for route in tagged(self.facts, "route"):  # the length of each trip
            place(
                route,
                len(trips) == 2
                and trips[1].word("back")
                and not deep_forms(trips, "distance")
                and not deep_words(trips, "spot"),
            )
            trips = [
                Form((*trip, ("distance", route.form("distance")), ("given", route.said))) for trip in trips
            ]
        self._trips(trips)
        self._check_ends(trips)
        for fact in tagged(self.facts, "scene", "known", "ask"):
            place(fact, fact.word("what") in ("net", "distance") or not fact.word("way"))
        for fact in tagged(self.facts, "ask"):
            if fact.word("what") == "distance":
                place(fact, self.route and (fact.word("way") or not re.search(WHOLE_WAY, fact.said)))
                self.draft.ask(self.route or Sum(), "distance each way", self.length, fact.said)
                continue
            unit = fact.form("in") or Form((("unit", self.length), ("per", self.time)))
            scale = conversion(self.draft, self.length, unit.word("unit")) / conversion(
                self.draft, self.time, unit.word("per")
            )
            label = self.labels.get(fact.word("what"), f"speed {fact.word('way')} the {self.flow}")
            self.draft.ask(
                self._speed(fact) * scale, label, f"{unit.word('unit')} per {unit.word('per')}", fact.said
            )
        return self.draft.finish("wind_and_current")

    def _check_ends(self, trips: list[Form]) -> None:
        """A trip back, or a question, that names a new place may be about another distance."""
        require(len(set(deep_words(self.facts, "end"))) < 3, "it speaks of more than one route")
        words = re.findall("[a-z]+", " ".join(dict.fromkeys(fact.said for fact in self.facts)).lower())
        for trip in trips[1:]:
            known_ends = all(words.count(spot) > 1 or is_a(spot, "HOME") for spot in trip.words("spot"))
            place(trip, known_ends or trip.form("distance") or trip.form("speed"))
        for fact in tagged(self.facts, "ask"):
            place(fact, all(words.count(spot) > 1 for spot in fact.words("spot")))
            place(fact, not (fact.word("still") and fact.word("what") == "flow"))
            place(fact, not re.search(r"(?i)what \w+ (its|his|her|their) speed$", fact.said))

    def _race(self, fact: Form) -> None:
        legs = [fact.form("first"), fact.form("second")]
        ways = [only(leg.words("way"), "a trip has no one direction") for leg in legs]
        plain = all(leg.form("distance") and not leg.form("time") and not leg.form("speed") for leg in legs)
        place(fact, plain and ways[0] != ways[1] and not fact.word("way"))
        sides = [self._net(way) * self._distance(leg) for leg, way in zip(legs, reversed(ways), strict=True)]
        self.draft.equate(sides[0], sides[1], fact.said, *fact.words("given"))

    def _ways(self, trips: list[Form]) -> list[str]:
        require(len(trips) < 3, "it speaks of more than two trips")
        ways = [only(trip.words("way") or [""], "a trip has two directions") for trip in trips]
        if len(trips) == 2 and not ways[1] and trips[1].word("back"):
            ways[1] = "against" if ways[0] == "with" else "with"
        elif len(trips) == 2 and not ways[0] and trips[1].word("back"):
            ways[0] = "against" if ways[1] == "with" else "with"
        if len(trips) == 2 and trips[1].word("same") and not trips[1].word("equal"):
            lengths = {self._distance(trip) for trip in trips if trip.form("distance")}
            require(len(lengths) < 2 or trips[1].word("back"), "one distance has two lengths")
        require(all(ways) and len(set(ways)) == len(ways), "cannot tell which way each trip goes")
        return ways

    def _trips(self, trips: list[Form]) -> None:
        ways = self._ways(trips)
        if any(trip.word("back") and not trip.form("distance") and not trip.form("speed") for trip in trips):
            self.draft.assume("same_route")
        if len(trips) == 2 and trips[1].word("equal") and not deep_forms(trips, "time"):
            legs = (("first", trips[0]), ("second", trips[1]))
            self._race(Form((*legs, ("said", trips[1].said), ("given", trips[0].said))))
            return
        measures = deep_forms(trips, "distance") + deep_forms(trips, "speed")
        if len(trips) == 2 and trips[1].word("same") and not measures:
            require(all(trip.form("time") for trip in trips), "a trip has no time")
            first, second = (
                self._net(way) * self._duration(trip) for trip, way in zip(trips, ways, strict=True)
            )
            self.draft.equate(first, second, trips[1].said, trips[0].said)
            self.route = first
            return
        for trip, way in zip(trips, ways, strict=True):
            said = trip.said
            if trip.form("speed"):
                place(trip, not trip.form("time") and not trip.form("distance"))
                self.draft.equate(self._net(way), known(number(trip.form("speed"))), said)
                continue
            route = trips[0] if trip.word("same") and not trip.form("distance") else trip
            # "In 3 hours it goes 21 miles downstream, but only 9 miles upstream"
            fronted = said == trips[0].said and re.match(r"(?i)in \d", said)
            timed = trips[0] if (trip.word("equal") or fronted) and not trip.form("time") else trip
            require(route.form("distance") and timed.form("time"), "a trip lacks its distance or time", said)
            covered = self._net(way) * self._duration(timed)
            self.draft.equate(
                covered, known(self._distance(route)), said, route.said, timed.said, *trip.words("given")
            )
