"""How an ingredient is named, and the checks that just two are mixed and that nothing else is done."""

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.names import stems
from serving.word_problems.aligner.stories.lots import Lot, Lots
from serving.word_problems.aligner.stories.passage import NAME
from serving.word_problems.aligner.stories.screening import first_figure
from serving.word_problems.aligner.tokens import require

LINK = "that|which|@be|@price|@sell|~contain|@have|for|at|a|an|only|will|can|@pronoun|to &(@sell|be|~cost)"
_LEVEL = "(@percent|@money)"
PHRASE = (
    f"(@det|@adjective|@outcome|some)* ((@kindword|@vessel) of @det?)? {NAME}* @kindword?"
    f" (({LINK}|with &(a? @percent @solute)|of &(@det? {_LEVEL})|the)* {_LEVEL} @label* @kindword?)?"
)
_ADDED = "(&(@verb) @mixing|@vague of|and|with) (some|a|an|the)? <extra: @label+> &(to|$|,|and|with|@be @mixing|into)"
_LISTED = (
    f"(@have|@mixing) some? <extra: @label+> (,|and)+ <next: {PHRASE}>"
    "|^ <extra: @label+> and <next: @label+> (@price|@sell|@be|~contain)"
)
_OTHER_DEEDS = {
    "(a|an) (cup|cupful|tablespoon|teaspoon|spoonful|scoop|pinch|splash|dash) of": "an amount is not accounted for in",
    "after @mixing (!(@weight|@volume) _)* , @wh": "something else happens:",
    "some of (it|them|@weight|@volume)|(a|an) @label of it|~sell @volume": "not all is mixed in",
    "and then? &(@verb) @changing (!(@q) _)* $": "something else happens:",
    "(~pour|~pump|~dump|~take|~put) (out|from|off) !(and replaced|each|the? @percent)": "something is taken out in",
}
_NO_INGREDIENTS = ("generic", "solute", "capital", "person", "place")


def _require_no_third(lots: Lots, mix: Lot) -> None:
    passage = lots.passage
    known = mix.words.union(*(lot.words for lot in lots.all))
    known |= stems(hit.tokens[0] for hit in passage.whole.find_all("@label with a? @percent"))
    for hit in passage.whole.find_all("&(@label) @blended with @label+ (@price|@sell|that|which)* @money"):
        require(hit.tokens[-1] not in mix.mentions, "it is unclear what has the price of the mix")
    for sentence in passage.sentences:
        sets_scene = not lots.mentioned(sentence) and not sentence.tagged("mixing")
        extras = [
            hit["extra"]
            for hit in sentence.find_all(_ADDED)
            if not (sets_scene and hit["extra"][0].start < first_figure(passage).start)
        ]
        extras += [
            hit["extra"]
            for hit in sentence.find_all("<extra: @label+> (,|and)+ <next: @label+>")
            if lots.mentioned(hit["next"]) and not passage.clause_of(hit["next"][0]).tagged("q")
        ]
        extras = [extra for extra in extras if not extra.tagged(*_NO_INGREDIENTS)]
        extras += [hit["extra"] for hit in sentence.find_all(_LISTED) if lots.mentioned(hit["next"])]
        for extra in extras:
            if not stems(extra) & known:
                raise passage.ledger.refusal(extra, "a further ingredient appears:")


def _require_no_later_sale(lots: Lots, mix: Lot) -> None:
    """A sale may state a price or set the scene. Any other changes what there is."""
    passage = lots.passage
    last_level = max(token.start for lot in (mix, *lots.all) for token in lot.mentions)
    repeats = {token for lot in lots.all for token in lot.mentions[1:] if "percent" in token}
    for clause in passage.clauses:
        figures = clause.tagged("q")
        if (
            clause.tagged("sell")
            and repeats.issuperset(figures)
            and (figures or clause[0].start > last_level)
        ):
            raise passage.ledger.refusal(clause, "something else happens:")


def require_name_of_mix(lots: Lots, phrase: Span) -> None:
    """What has the total price may be named for both ingredients, but not for one or for something new."""
    passage = lots.passage
    names = Span(token for token in phrase if "label" in token and not token.among("blended", "vague"))
    if names and not phrase.tagged("blended") and not passage.after(names[-1]).find("^ and @label"):
        elsewhere = stems(token for token in passage.whole if token not in names)
        is_new = ("generic" not in names[-1] or "carrier" in names[-1]) and names[-1].stem not in elsewhere
        is_one = len(lots.mentioned(names)) == 1 and not all("generic" in token for token in names)
        require(not is_new and not is_one, "the total is of something else")


def _require_levels_of_solute(lots: Lots) -> None:
    """Each percentage measures the one substance, and what is taken for pure or for water is so."""
    passage = lots.passage
    if passage.whole.find("water"):
        passage.forbid("(much|@unit) of the @implied", "this may be no plain water:")
    measured = [stems(hit["name"]) for hit in passage.whole.find_all("@percent <name: @label+>")]
    for hit in passage.whole.find_all("(@be|~contain) @percent <name: @carrier> !(@label)"):
        if len(measured) > 1 and sum(stems(hit["name"]) <= name for name in measured) == 1:
            raise passage.ledger.refusal(hit.tokens, "the percentage is of something else in")
    if passage.whole.tagged("solute"):
        for hit in passage.whole.find_all("(@be|~contain) @percent <name: @label+>"):
            name = hit["name"]
            if not name.tagged("solute") and (lots.mentioned(name) or name.tagged("capital")):
                raise passage.ledger.refusal(hit.tokens, "the percentage is of an ingredient in")
    for hit in passage.whole.find_all("(@solute|@vessel|@carrier|@place|this|that|its|same) @implied"):
        if not hit.tokens[-1].value:
            raise passage.ledger.refusal(hit.tokens, "this may be no plain water:")
    if any(lot.level == 100 and passage.asked.issuperset(lot.mentions) for lot in lots.all):
        impure = "(from|with|@mixing|@have) !(@solute) @label @solute (and|with|$)"
        passage.forbid(impure, "this may not be pure:", passage.told)
    for hit in passage.whole.find_all("(@vessel|@blended) of <a: @label+> and <b: @label+>"):
        if bool(lots.mentioned(hit["a"])) != bool(lots.mentioned(hit["b"])) and not hit.tokens.tagged(
            "solute"
        ):
            raise passage.ledger.refusal(hit.tokens, "a further ingredient appears:")


def require_only_mixing(lots: Lots, mix: Lot) -> None:
    _require_levels_of_solute(lots)
    _require_no_third(lots, mix)
    _require_no_later_sale(lots, mix)
    for pattern, why in _OTHER_DEEDS.items():
        lots.passage.forbid(pattern, why)
