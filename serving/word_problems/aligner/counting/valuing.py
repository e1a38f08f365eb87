"""Finds the kinds of a count-and-value story, each with its value."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.counting.cast import ANY_THINGS, Cast, Kind, name_after
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.counting.wording import value_name
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import FACTS, SETS, covering_nouns
from serving.word_problems.aligner.names import names_in, opener_of, stems
from serving.word_problems.aligner.tokens import Token, require

Worth = dict[Kind, Fraction]
_Words = list[list[Token]]
_NO_RATE = (
    "(from|~save|to|by) @money|@whole|~spend|~collect|~raise|together|@person (@have|~donate|~borrow) @money"
)
_BY_THE_HEAD = {"person", "head", "ticket", "seat", "one", "ones"}


def known_kinds(story: Story, measure: str) -> tuple[Cast, Worth]:
    """Kinds whose value is common knowledge: coins, animals and vehicles."""
    found: dict[str, Kind] = {}
    worth: Worth = {}
    for name in names_in(story.whole):
        head = name[-1]
        if FACTS.get(head.stem, ("",))[0] == measure and head.stem not in found:
            found[head.stem] = kind = Kind({head.stem}, label=head.word)
            worth[kind] = story.ledger.cite(f"{measure}s per {head.stem}", FACTS[head.stem][1])
    cast = Cast(story, list(found.values()), ())
    cast.covers -= ANY_THINGS
    cast.are_given = True
    for hit in story.whole.find_all("(a|an|the|his|her|'s|one) <noun: !(@plural) @label> !(@label)"):
        if cast.kind_of(hit["noun"][0]) and hit["noun"][0].stem not in ("sheep", "deer", "cattle"):
            raise story.ledger.refusal(hit.tokens, "a single one is mentioned")
    if measure == "dollar":
        require(not story.told.find("~cost|~price"), "what coins cost need not be their face value")
        return cast, worth
    require(
        not story.told.find("@person @be in|it @be @length|with (a|an|his|her|their) @person"),
        "other legs may count",
    )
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
        Kind(stems(name) - shared, label=story.ledger.quote(name)): firsts[stem].value
        for stem, name in names.items()
    }
    return Cast(story, list(worth), shared), worth


def _sides(story: Story, rate: Token, noun: Span) -> tuple[Span, Span]:
    """The words that may name a rate's kind: those before it, less whoever charges it, and those after it."""
    chunk = story.chunk_of(rate)
    before, after = chunk.before(rate), Span(token for token in chunk.after(rate) if token not in noun)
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
    before, after, last = story.before(rates[0]), story.after(rates[0]), story.after(rates[-1])
    between = after.find("^ (each|per @label)? and <next: @q>")
    if len(rates) != 2 or not between or between["next"][0] is not rates[1]:
        return []
    if after.find("^ per") and last.find("^ per") and stems(after[:2]) != stems(last[:2]):
        return []
    names = before.find("<a: (@label 's?)+> and @det? <b: (@label 's?)+> (@verb|@aux|(for|at) $)")
    is_unnamed = not before.find("@label (and|or) @det? @label")
    require((names or is_unnamed) and not last.find("^ for @label"), "a list of rates is unclear")
    return [names["a"], names["b"]] if names else []


def _naming_words(story: Story, rates: Sequence[Token], nouns: Sequence[Span]) -> tuple[_Words, set[str]]:
    """For each rate, the words that stand beside it and beside no other; and the words that apply to them all."""
    sides = [(name, Span()) for name in _listed_respectively(story, rates)]
    sides = sides or [_sides(story, rate, noun) for rate, noun in zip(rates, nouns, strict=True)]
    shared = set.intersection(*(stems([*before, *after]) for before, after in sides))
    befores, afters = (
        [[token for token in span.tagged("label", "role") if token.stem not in shared] for span in spans]
        for spans in zip(*sides, strict=True)
    )
    if all(afters) and not all(befores):
        # In "tickets cost $8 for adults and $5 for children", the subject belongs to both.
        return afters, shared | stems(token for before in befores for token in before)
    for rate, before, after in zip(rates, befores, afters, strict=True):
        if before and after and not all(afters):
            is_by_head = stems(after) <= _BY_THE_HEAD
            if not (
                is_by_head or stems(after) <= stems(before) or all(t.among("person", "entry") for t in after)
            ):
                raise story.ledger.refusal([rate, *after], "only one of the rates is qualified")
            shared |= stems(after) if is_by_head else set()
    return [[*before, *after] for before, after in zip(befores, afters, strict=True)], shared


def _is_general(head: Token, others: _Words, counted: set[str]) -> bool:
    """Whether a name's head speaks of all the kinds, as "tickets" does in "adult tickets" against "children"."""
    if head.word == "ones" or head.stem in counted:
        return True
    heads = [words[-1] for words in others if words]
    lack_heads = all(t.among("person", "sorting") or "plural" not in t or t.word == "ones" for t in heads)
    covers = any(head.stem in covering_nouns(word.stem) for words in others for word in words)
    return "person" not in head and (covers or (lack_heads and head.among("entry", "category", "plural")))


def _drop_general_words(story: Story, named: _Words, first: Token) -> set[str]:
    """Takes general heads, and venues such as "to the dance", out of the names. Returns the heads."""
    general: set[str] = set()
    opening = Span(token for token in story.told if token.start < story.chunk_of(first)[0].start)
    counted = {name[-1].stem for count in opening.tagged("bare") if (name := name_after(story, count))}
    for words in filter(None, named):
        chunk = story.chunk_of(words[0])
        for name in reversed(names_in(chunk)):
            head = name[-1]
            if head not in words or len(stems(words)) < 2:
                continue
            is_oblique = opener_of(chunk, name).word in ("to", "for", "at", "in") and name[0] is not words[0]
            is_familiar = "occasion" in head or ("place" in head and head.stem in stems(opening))
            if is_oblique and is_familiar:
                story.ledger.claim(name)
                words[:] = [word for word in words if word not in name]
            elif _is_general(head, [other for other in named if other is not words], counted):
                story.ledger.claim([head])
                general.add(head.stem)
                words.remove(head)
    return general


def _require_plain_rates(story: Story, rates: Sequence[Token]) -> None:
    """Refuses a rate that may be a total, or has a rider that the others lack: "to print", "on Mondays"."""
    chunks = [story.chunk_of(rate) for rate in rates]
    require(len(set(chunks)) == len(chunks), "two rates stand in one clause")
    purposes = set()
    for rate, chunk in zip(rates, chunks, strict=True):
        dates = [token for token in chunk.after(rate).tagged("date") if token.word != "night"]
        # In "sold hats for $5 and caps for $3 on Monday", the day is that of the whole sale.
        dates_the_sale = rate is rates[-1] and chunks[0].find("sold") and not Span(dates).tagged("plural")
        if chunk.find(_NO_RATE) or chunk.after(rate).find("last") or (dates and not dates_the_sale):
            raise story.ledger.refusal(chunk, "this may be no rate")
        purpose = chunk.after(rate).find("to @verb")
        purposes.add(purpose.tokens[-1].stem if purpose else "")
    require(len(purposes) == 1, "the rates are for different purposes")


def _require_only_tickets(story: Story, rates: Sequence[Token], named: _Words) -> None:
    """Beside "adult tickets", "student shirts" and "popcorn" are no kinds of ticket."""
    chunks = [story.chunk_of(rate) for rate in rates]
    if not any(chunk.find("@person 's? ~ticket") for chunk in chunks):
        return
    for chunk, words in zip(chunks, named, strict=True):
        others = [
            t
            for t in words
            if not t.among("person", "sorting", "role", "capital") and t.stem not in SETS["admitting"]
        ]
        is_thing = others and chunk.find("(@label|@price) (@price|@be|@sell)") and not chunk.find("~ticket")
        if is_thing and others[0].start < chunk.tagged("q")[0].start:
            raise story.ledger.refusal(others, "this is no kind of ticket")


def priced_kinds(
    story: Story, rates: Sequence[Token], nouns: Sequence[Span], measure: str
) -> tuple[Cast, Worth]:
    """One kind for each rate. `nouns` are what the rates count, as "wheels" in "has 3 wheels"."""
    _require_plain_rates(story, rates)
    named, shared = _naming_words(story, rates, nouns)
    _require_only_tickets(story, rates, named)
    shared |= _drop_general_words(story, named, rates[0])
    named = [[word for word in words if word.stem not in shared] for words in named]
    if not all(named):
        # "Some cost $2 and the rest cost $3": the kinds have no names but their rates.
        chunks = [story.chunk_of(rate) for rate in rates]
        are_listed = all(chunk.find("^ (at|for)? @q") for chunk in chunks[1:]) and not any(named[1:])
        is_shared_out = are_listed or any(chunk.tagged("partition") for chunk in chunks)
        require(is_shared_out and sum(map(bool, named)) < 2, "only one kind is named")
        shared |= stems(word for words in named for word in words) - {"second"}
        story.ledger.claim(word for words in named for word in words)
        named = [[] for _ in rates]
    worth: Worth = {}
    for rate, words in zip(rates, named, strict=True):
        label = story.ledger.wording(words) if words else f"at {story.ledger.quote([rate])}"
        worth[Kind({*(word.stem for word in words), value_name(rate, measure)}, [rate], label=label)] = (
            rate.value
        )
    return Cast(story, list(worth), shared), worth
