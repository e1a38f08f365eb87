"""Finds the kinds of a count-and-value story, each with its value."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.counting.cast import Cast, name_after, names_in
from serving.word_problems.aligner.counting.setting import is_setting, opener_of
from serving.word_problems.aligner.counting.wording import value_name
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import FACTS, covering_nouns
from serving.word_problems.aligner.stories.kinds import ANY_THINGS, Kind
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import Token, require

Worth = dict[Kind, Fraction]
_RANKS = {"cheaper": 0, "lower": 0, "dearer": -1, "higher": -1}
_BY_THE_HEAD = {"person", "head", "ticket", "seat", "one", "ones"}


def known_kinds(story: Story, measure: str) -> tuple[Cast, Worth]:
    """Kinds whose value is common knowledge: coins, animals and vehicles."""
    found: dict[str, Kind] = {}
    worth: Worth = {}
    for name in names_in(story.whole):
        head = name[-1]
        if FACTS.get(head.stem, ("",))[0] == measure and head.stem not in found:
            found[head.stem] = kind = Kind(story.ledger.quote([head]), {head.stem})
            worth[kind] = story.ledger.cite(f"{measure}s per {head.stem}", FACTS[head.stem][1])
    cast = Cast(story, list(found.values()), ())
    cast.covers -= ANY_THINGS
    cast.are_given = True
    for hit in story.whole.find_all("(a|an|the|his|her|'s|one) <noun: !(@plural) @label> !(@label)"):
        if cast.kind_of(hit["noun"][0]) and hit["noun"][0].stem not in ("sheep", "deer", "cattle"):
            raise story.ledger.refusal(hit.tokens, "a single one is mentioned:")
    if measure == "dollar":
        require(not story.told.find("~cost|~price"), "what coins cost need not be their face value")
        return cast, worth
    require(
        not story.told.find("@person @be in|it @be @length|with (a|an|his|her|their) @person"),
        "other legs may count",
    )
    for hit in story.told.find_all("(@have|there @be) (a|an|some)? <thing: @label+>"):
        if cast.foreign(hit["thing"][-1:]) and "place" not in hit["thing"][-1]:
            raise story.ledger.refusal(hit["thing"], "a further kind of thing appears:")
    return cast, worth


def kinds_named_by_value(story: Story, values: Sequence[Token]) -> tuple[Cast, Worth]:
    """Kinds such as "$5 bills" and "$10 bills"."""
    firsts = {value.stem: value for value in reversed(values)}
    names = {
        stem: next(name for name in names_in(story.whole) if value in name) for stem, value in firsts.items()
    }
    nouns = [stems(name) - {stem} for stem, name in names.items()]
    shared = set.intersection(*filter(None, nouns))
    worth = {
        Kind(story.ledger.quote(name), stems(name) - shared): firsts[stem].value
        for stem, name in names.items()
    }
    return Cast(story, list(worth), shared), worth


def _sides(story: Story, rate: Token, noun: Span) -> tuple[Span, Span]:
    """The words that may name a rate's kind: those before it, less whoever charges it, and those after it."""
    chunk = story.chunk_of(rate)
    before, after = chunk.before(rate), Span(token for token in chunk.after(rate) if token not in noun)
    if not before and not after.tagged("label") and (lead := story.before(rate).find("(@label|'s)+ (,|:) $")):
        before = lead.tokens
    if story.chunk_of(rate).find("sold") or story.before(rate).find("sold"):
        after = after.without("on a holiday")
    if earlier := [token for token in before.tagged("q") if token.word != "one"]:
        before = before.after(earlier[-1])
    if things := before.find("(~consist of|@verb|@have) !(@prep|@verb|@aux|each|@pronoun) &(_* @label)"):
        return Span(before[things.end :]), after
    agent = before.find("^ _+ (~charge|~offer|@sell) !(for|at) @pronoun? $|^ (@prep @det? @label+)? @pronoun")
    if agent and not before.find("@be (~charge|~offer)"):
        before = Span(before[agent.end :])
    lead = before.find("^ (at|in|during|on) @det? (@label|'s)* @place &(@det|each|@label)")
    return Span(before[lead.end if lead else 0 :]), after


def _listed_respectively(story: Story, rates: Sequence[Token]) -> list[Span]:
    """The names in "adult and child tickets cost $5 and $3", if the rates are listed in that way."""
    between = story.after(rates[0]).find("^ (each|per @label)? and <next: @q>")
    if len(rates) != 2 or not between or between["next"][0] is not rates[1]:
        return []
    names = story.before(rates[0]).find(
        "<a: (@label 's?)+> and @det? <b: (@label 's?)+> (@verb|@aux|(for|at) $)"
    )
    if all(story.after(rate).find("^ per @label") for rate in rates) and stems(
        story.after(rates[0])[:2]
    ) != stems(story.after(rates[1])[:2]):
        return []
    is_unnamed = not story.before(rates[0]).find("@label (and|or) @det? @label")
    require(
        (names or is_unnamed) and not story.after(rates[1]).find("^ for @label"), "a list of rates is unclear"
    )
    return [names["a"], names["b"]] if names else []


def _naming_words(
    story: Story, rates: Sequence[Token], nouns: Sequence[Span]
) -> tuple[list[list[Token]], set[str]]:
    """For each rate, the words that stand beside it and beside no other; and the words that apply to them all."""
    listed = _listed_respectively(story, rates)
    pairs = [(name, Span()) for name in listed] or [
        _sides(story, rate, noun) for rate, noun in zip(rates, nouns, strict=True)
    ]
    everywhere = set.intersection(*(stems([*before, *after]) for before, after in pairs))

    def own(span: Span) -> list[Token]:
        return [token for token in span.tagged("label", "role") if token.stem not in everywhere]

    jobs = [
        [t for t in story.chunk_of(rate).tagged("act") if t.stem != "work"][:1]
        if rate.per and rate.per.name == "hour"
        else []
        for rate in rates
    ]
    jobs = jobs if len({job[0].stem for job in jobs if job}) == sum(map(bool, jobs)) else [[] for _ in rates]
    befores, afters = [own(before) for before, _ in pairs], [own(after) for _, after in pairs]
    if any(jobs) and all(any(parts) for parts in zip(jobs, befores, afters, strict=True)):
        sides = zip(jobs, befores, afters, rates, strict=True)
        return [
            [*job, *(t for t in before if job and t.start > job[0].start or not job), *after]
            for job, before, after, _ in sides
        ], everywhere
    if all(afters) and not all(befores):
        return afters, everywhere | stems(token for before in befores for token in before)
    if all(afters):
        return [[*before, *after] for before, after in zip(befores, afters, strict=True)], everywhere
    for rate, before, after in zip(rates, befores, afters, strict=True):
        if before and after:
            if not stems(after) <= stems(before) | _BY_THE_HEAD and not all(
                t.among("person", "entry") and "kin" not in t for t in after
            ):
                raise story.ledger.refusal([rate, *after], "only one rate is")
            if stems(after) <= _BY_THE_HEAD:
                everywhere |= stems(after)
            else:
                before += after
    return [before or after for before, after in zip(befores, afters, strict=True)], everywhere


def _without_general_words(story: Story, named: list[list[Token]], rates: Sequence[Token]) -> set[str]:
    """Takes from each name what speaks of all the kinds, as "tickets" does in "adult tickets" against "children"."""
    general: set[str] = set()
    opening = Span(token for token in story.told if token.start < story.chunk_of(rates[0])[0].start)
    counted = {name[-1].stem for q in opening.tagged("bare") if (name := name_after(story, q))}
    covering = {noun for words in named for word in words for noun in covering_nouns(word.stem)}
    for words in named:
        others = [other for other in named if other is not words]
        lacks_head = all(
            not other
            or other[-1].among("person", "sorting")
            or "plural" not in other[-1]
            or other[-1].word == "ones"
            for other in others
        )
        for name in reversed(names_in(Span(t for t in story.chunk_of(words[0])))) if words else ():
            head = name[-1]
            if head not in words or len(stems(words)) < 2:
                continue
            is_head = (
                head.word == "ones"
                or head.stem in counted
                or (lacks_head and head.among("entry", "category", "plural") and "person" not in head)
                or (head.stem in covering and "person" not in head)
            )
            is_venue = (
                is_setting(name)
                and opener_of(story.chunk_of(head), name).word in ("to", "for", "at", "in")
                and name[0] is not words[0]
                and "person" not in head
                and (head.stem in stems(opening) or "occasion" in head)
            )
            dropped = list(name) if is_venue else [head] if is_head else []
            general |= stems(dropped) if not is_venue else set()
            story.ledger.claim(dropped)
            words[:] = [word for word in words if word not in dropped]
    return general


def _is_dated(story: Story, rate: Token, rates: Sequence[Token]) -> bool:
    """Whether a rate holds for some time only. A date after the last rate, with nothing dated later, covers all."""
    dates = [token for token in story.chunk_of(rate).after(rate).tagged("date") if token.word != "night"]
    return bool(dates) and (
        rate is not rates[-1] or dates[0].word.endswith("s") or not story.chunk_of(rates[0]).find("sold")
    )


def priced_kinds(
    story: Story, rates: Sequence[Token], nouns: Sequence[Span], measure: str
) -> tuple[Cast, Worth]:
    chunks = [story.chunk_of(rate) for rate in rates]
    require(len(set(chunks)) == len(chunks), "two rates stand in one clause")
    for rate, chunk in zip(rates, chunks, strict=True):
        if chunk.find("(from|~save|to|by) @money|@whole|~spend|~collect|~raise|together") or _is_dated(
            story, rate, rates
        ):
            raise story.ledger.refusal(chunk, "this may be no rate:")
    riders = {
        hit["verb"][0].stem if (hit := chunk.after(rate).find("to <verb: @verb>")) else ""
        for rate, chunk in zip(rates, chunks, strict=True)
    }
    require(len(riders) == 1, "the rates are for different purposes")
    named, shared = _naming_words(story, rates, nouns)
    shared |= _without_general_words(story, named, rates)
    named = [[word for word in words if word.stem not in shared] for words in named]
    if not all(named):
        # "Some cost $2 and the rest cost $3": the kinds have no names but their rates.
        shares_out = any(chunk.tagged("partition") for chunk in chunks) or not any(named[1:])
        require(shares_out and sum(map(bool, named)) < 2, "only one kind is named")
        shared |= stems(word for words in named for word in words) - {"second"}
        story.ledger.claim(word for words in named for word in words)
        named = [[] for _ in rates]
    kinds = []
    for rate, words in zip(rates, named, strict=True):
        label = (
            story.ledger.quote(words)
            if words
            else f"{min(shared, default='item')}s at {story.ledger.quote([rate])}"
        )
        kinds.append(Kind(label, {*(word.stem for word in words), value_name(rate, measure)}, rate))
    ranked = sorted(kinds, key=lambda kind: kind.rate.value if kind.rate else 0)
    for word in (token for ask in story.asks for token in ask if token.word in _RANKS):
        if len(kinds) == 2 and word.stem not in stems(story.told):
            ranked[_RANKS[word.word]].words.add(word.stem)
    return Cast(story, kinds, shared), {kind: rate.value for kind, rate in zip(kinds, rates, strict=True)}
