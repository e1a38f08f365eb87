"""Ages. Each mention is a present age plus a shift, which the time phrase of its clause fills in."""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed, total, variable
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.rewriting import joined, reworded
from serving.word_problems.aligner.statements.facts import Statement, statements_in
from serving.word_problems.aligner.statements.folding import copula, fold_groups, operand
from serving.word_problems.aligner.statements.measures import common_unit, without_unit_requests
from serving.word_problems.aligner.statements.people import People, Person
from serving.word_problems.aligner.tokens import Token, expect, merged, require
from serving.word_problems.setup import Family

CUE = "age|ages|old|(older|younger) than"
_SHIFT = "the shift"  # no unknown can have this name
_YEARS = "(<years: @time>|a year|<asked: how many years>)"
_TIMES = (
    (f"{_YEARS} (ago|earlier|back)|last year", "past"),
    (f"(in|after)? {_YEARS} (from (now|today)|hence|later)|next year", "future"),
    (f"(in|after) {_YEARS} ('s? time)?|<soon: ^ when> &(will)", "future"),
    ("<asked: how many years> (will it (take|be)|must pass) (until|before)", "future"),
    ("now|today|currently|presently|at present|right now|this year", "present"),
)
_BY_SIZE = "as (big|large|high)|(bigger|larger|smaller|higher|lower) than"
_OUTRANKS = (
    "^ <elder: @who> ('s age)? is (@q (older|more) than)? (@multiple|@bare times) (as old as)?"
    " <younger: @who> ('s age)? $"
)
_AGE = "(present|current)? (age|ages)"
_EVERYONE = (
    f"(each of)? their {_AGE}|(the {_AGE} of)? (each of them|each (one|@person)?|both (of them|@person)?|they|them"
    f"|the @n2? &(@plural) @person !(present|current|age)) ('s {_AGE})?|the {_AGE} !(of)"
)


def _tense(tokens: Sequence[Token]) -> str:
    words = {token.word for token in tokens}
    return "future" if words & {"will", "would"} else "past" if words & {"was", "were"} else "present"


def _seniority(person: Person) -> int:
    is_elder = "elder" in person.tags or any(
        name.startswith(("older", "elder", "big")) for name in person.names
    )
    is_junior = "junior" in person.tags or any(
        name.startswith(("younger", "little")) for name in person.names
    )
    return is_elder - is_junior


class _Ages:
    def __init__(self, sentences: Sequence[Span], ledger: Ledger) -> None:
        self._ledger = ledger
        self._wait: Form | None = None
        self._shifts: list[Form] = []
        self._echoes: list[tuple[Token, str]] = []
        grouped = [self._with_times(sentence).rewrite(_EVERYONE, self._group) for sentence in sentences]
        self._people = People(grouped, ledger)
        self._ages = {
            person: ledger.unknown(person.label, "year", "amount", person.words)
            for person in self._people.everyone
        }
        self._members = tuple(age + variable(_SHIFT) for age in self._ages.values())

    def _with_times(self, sentence: Span) -> Span:
        sentence = sentence.without("at that time|corresponding|respective")
        for pattern, tense in _TIMES:
            for hit in reversed(list(sentence.find_all(pattern))):
                token = merged(hit.tokens, {"when", tense}, self._shift(hit, tense))
                sentence = Span([*sentence[: hit.start], token, *sentence[hit.end :]])
        return sentence

    def _shift(self, hit: Hit, tense: str) -> Form:
        if tense == "present":
            return Form()
        relative = hit.tokens.find("later|earlier|after")
        require(not (relative and self._shifts), "it is unclear from when a later time is counted")
        years = fixed(hit["years"][0].value if hit["years"] else 1)
        if hit["asked"] or hit["soon"]:
            require(self._wait is None, "two times are asked for")
            years = self._wait = self._ledger.unknown("number of years", "year", "amount")
            self._ledger.ask(years, self._ledger.sentence(hit.tokens[0]))
        self._shifts.append(years * (-1 if tense == "past" else 1))
        return self._shifts[-1]

    @staticmethod
    def _group(hit: Hit) -> list[Token]:
        return [
            merged(hit.tokens, {"everyone", *(["anchored"] if hit.tokens.find("present|current") else [])})
        ]

    def _operand(self, hit: Hit) -> list[Token]:
        age = self._ages[self._people[hit["who"][0]]]
        anchored = hit.tokens.find("present|current")
        return [merged(hit.tokens, {"x", "aged"}, age if anchored else age + variable(_SHIFT))]

    def _everyone(self, hit: Hit) -> list[Token]:
        forms = self._ages.values() if "anchored" in hit.tokens[0] else self._members
        return [merged(hit.tokens, {"group"}, *forms)]

    def _echo(self, hit: Hit) -> list[Token]:
        """In "as old as Sue was 3 years ago", the second verb may give Sue a time of her own."""
        mention, tense = hit["mention"][0], _tense(hit["verb"])
        if not hit["when"]:
            self._echoes.append((mention, tense))
            return [*hit["cue"], mention]
        require(not hit["verb"] or tense in hit["when"][0], "a verb and its time disagree")
        anchored = mention.form.replace({_SHIFT: hit["when"][0].form})
        return [*hit["cue"], merged([mention, *hit["when"]], {"x"}, anchored)]

    def _marked(self, sentence: Span) -> Span:
        marked = Span(map(operand, sentence)).rewrite("@everyone", self._everyone)
        marked = marked.without("the ages of &(@who and @who)")
        pattern = (
            "(the? (present|current)? (age|ages) of)? <who: @who> 's? (own? (present|current)? (age|ages))?"
        )
        marked = marked.rewrite(pattern, self._operand)
        marked = marked.rewrite("<kept: @given> (old|of age)", lambda hit: hit["kept"])
        marked = marked.rewrite(
            "<cue: as|than|what|times &(@aged was @past)> <mention: @aged>"
            " <verb: will be|would be|@be> (<when: @when>|then)?",
            self._echo,
        )
        if _tense(marked) == "present" and not marked.find("^ @when|@wh"):
            marked = marked.rewrite("<mention: @aged> <when: @past|@future>", self._echo)
        marked = marked.rewrite("^ together ,? @group &(@be @given)|@group together", self._combined)
        marked = marked.without("^ together ,?|what &(@x)")
        marked = marked.rewrite("<when: @when> exactly? will <subject: @x|the sum of @group> be", _uninverted)
        marked = marked.rewrite(
            "<elder: @aged> was <gap: @k|@given> when <younger: @aged> was born",
            lambda hit: [
                *hit["elder"],
                copula(hit["elder"]),
                merged(hit.tokens, {"x"}, hit["younger"][0].form + hit["gap"][0].form),
            ],
        )
        marked = marked.rewrite("<when: @when> <verb: was|were> <subject: @x> &(@x|@scale)", _uninverted)
        return marked.rewrite("(their|the) combined (age|ages)|@group combined", self._combined).rewrite(
            "@have a combined age of",
            lambda hit: [Token(w, hit.tokens[0].start, hit.tokens[-1].end, stem=w) for w in ("add", "to")],
        )

    def _combined(self, hit: Hit) -> list[Token]:
        return [merged(hit.tokens, {"x"}, total(self._members))]

    def _gap(self) -> Form | None:
        """The elder's age less the younger's, where a comparison or a word such as "mother" tells who is elder."""
        if len(self._ages) != 2:
            return None
        (first, a), (second, b) = self._ages.items()
        lead = sum(
            ("elder" in p.tags) * sign - ("junior" in p.tags) * sign for p, sign in ((first, 1), (second, -1))
        )
        for sentence in self._people.sentences if not lead else ():
            if hit := sentence.find(_OUTRANKS):
                elder, younger = (self._people[hit[side][0]] for side in ("elder", "younger"))
                is_above = all(number.value >= 1 for number in hit.tokens.tagged("q"))
                lead = is_above * (elder is not younger) * (1 if elder is first else -1)
        return a - b if lead > 0 else b - a if lead < 0 else None

    def _time_of(self, statement: Statement, inherited: Token | None) -> Token | None:
        times = statement.tokens.tagged("when")
        tense = _tense(statement.tokens)
        time = times[0] if times else inherited if tense != "present" else None
        stated = next((name for name in ("past", "future") if time and name in time), "present")
        span = range(statement.tokens[0].start, statement.tokens[-1].end)
        echoes = {echo for mention, echo in self._echoes if mention.start in span}
        unclear = not times and tense == "present" and inherited and "present" not in inherited
        if len(times) > 1 or unclear or tense not in (stated, "present") or echoes - {stated}:
            raise self._ledger.refusal(statement.tokens, "the time is unclear")
        return time

    def read(self) -> None:
        for sentence in self._people.sentences:
            time = None
            marked = fold_groups(self._marked(sentence), self._members, self._gap())
            for statement in statements_in(marked, self._members, self._ledger):
                time = self._time_of(statement, None if statement.targets else time)
                self._enter(statement, time)
        stated = {name for zero in self._ledger.zeros for name in zero.terms}
        for person, age in self._ages.items():
            require(stated.issuperset(age.terms), f"nothing is said of {person.label}")
        self._require_elders_older()
        for shift in self._shifts if self._ledger.solution() else ():
            for age in self._ages.values():
                self._ledger.require_positive(
                    age + shift + fixed(1), "someone is not yet born at a stated time"
                )

    def _require_elders_older(self) -> None:
        """A mother or an "older brother" must come out the older of two people."""
        if len(self._ages) != 2:
            return
        (first, a), (second, b) = self._ages.items()
        if lead := _seniority(first) - _seniority(second):
            self._ledger.require_positive(a - b if lead > 0 else b - a, "the elder does not come out older")

    def _enter(self, statement: Statement, time: Token | None) -> None:
        ledger, shift = self._ledger, {_SHIFT: time.form if time else Form()}
        if not statement.targets:
            ledger.state(statement.left.replace(shift), statement.right.replace(shift), statement.tokens)
        for target in statement.targets:
            for form in (form.replace(shift) for form in target.forms):
                label = ledger.label_of(form) if len(form.terms) == 1 else ledger.quote([target])
                if form.constant:
                    is_timed = time and time.form.constant == form.constant
                    label = (
                        f"{label} {ledger.quote([time]).lower()}"
                        if time and is_timed
                        else ledger.quote([target])
                    )
                ledger.ask(form, statement.tokens, label)


def _uninverted(hit: Hit) -> list[Token]:
    verb = hit["verb"] or [
        replace(copula(hit["subject"]), word="will", tags=frozenset()),
        copula(hit["subject"]),
    ]
    return [*hit["when"], *hit["subject"], *verb]


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    sentences = reworded(sentences, "ages")
    whole = joined(sentences)
    expect(not whole.find("@plain !(times|year|older|younger) @plural"), "things are counted")
    for sentence in sentences:
        is_vague = sentence.find("@wh _+ (then|at that time)") and not sentence.find("@time|@in_time")
        require(not is_vague, "it is unclear which time is asked about")
        require(not sentence.find(_BY_SIZE) or sentence.find("age|ages"), "sizes are compared")
    require(common_unit(whole, "time", ledger) in ("year", ""), "ages are read in years only")
    _Ages(without_unit_requests(sentences), ledger).read()
    ledger.claim(whole)
    return "ages"
