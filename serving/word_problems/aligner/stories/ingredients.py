"""How an ingredient is named, and the checks that just two are mixed and that nothing else is done."""

from serving.word_problems.aligner.names import stems
from serving.word_problems.aligner.stories.lots import Lot, Lots
from serving.word_problems.aligner.stories.passage import NAME

LINK = "that|which|@be|@price|@sell|~contain|@have|for|at|a|an|only|will|can|@pronoun|to &(@sell|be|~cost)"
_LEVEL = "(@percent|@money)"
PHRASE = (
    f"(@det|@adjective|@outcome|some)* ((@kindword|@vessel) of @det?)? {NAME}* @kindword?"
    f" (({LINK}|with &(a? @percent @solute)|of &(@det? {_LEVEL})|the)* {_LEVEL} @label* @kindword?)?"
)
_OTHER_DEEDS = {
    "(^|!(@money) _) (a|an) (@unit|cup) of|@wh _* in (each|a|one) @unit": "an amount has no figure",
    "@sell (!(@money|@verb|@aux) _)* $|@sell @det? @percent": "something is sold",
    "@have @label ,|in (a|an) @vessel of @solute": "a further ingredient appears",
    "some of (it|them|@weight|@volume)|(a|an) @label of it|~sell @volume": "not all is mixed",
    "and then? &(@verb) @changing (!(@q) _)* $|(~earn|~save) @money": "something else happens",
    "(~pour|~pump|~dump|~take|~put) (out|from|off) !(and replaced|each|the? @percent)": "something is taken out",
}


def _require_levels_of_solute(lots: Lots) -> None:
    """Each percentage measures the one substance, and what is taken for pure or for water is so."""
    passage = lots.passage
    if passage.whole.find("water"):
        passage.forbid("(much|@unit) of the @implied", "this may be no plain water")
    measured = [stems(hit["name"]) for hit in passage.whole.find_all("@percent <name: @label+>")]
    for hit in passage.whole.find_all("(@be|~contain) @percent <name: @carrier> !(@label)"):
        if len(measured) > 1 and sum(stems(hit["name"]) <= name for name in measured) == 1:
            raise passage.ledger.refusal(hit.tokens, "the percentage is of something else")
    if passage.whole.tagged("solute"):
        for hit in passage.whole.find_all("(@be|~contain) @percent <name: @label+>"):
            name = hit["name"]
            if not name.tagged("solute") and (lots.mentioned(name) or name.tagged("capital")):
                raise passage.ledger.refusal(hit.tokens, "the percentage is of an ingredient")
    for hit in passage.whole.find_all("(@label|this|that|its|same) @implied"):
        if not hit.tokens[-1].value:
            raise passage.ledger.refusal(hit.tokens, "this may be no plain water")
    if any(lot.level == 100 and passage.asked.issuperset(lot.mentions) for lot in lots.all):
        impure = "(from|with|@mixing|@have) !(@solute) @label @solute (and|with|$)"
        passage.forbid(impure, "this may not be pure", passage.told)
    for hit in passage.whole.find_all("(@vessel|@blended) of <a: @label+> and <b: @label+>"):
        if bool(lots.mentioned(hit["a"])) != bool(lots.mentioned(hit["b"])) and not hit.tokens.tagged(
            "solute"
        ):
            raise passage.ledger.refusal(hit.tokens, "a further ingredient appears")


def require_only_mixing(lots: Lots, mix: Lot) -> None:
    _require_levels_of_solute(lots)
    own = mix.words.union(*(lot.words for lot in lots.all)) - stems(lots.passage.whole.tagged("solute"))
    for hit in lots.passage.whole.find_all(
        "(@mixing|with|and) (some|a|an|the)? <extra: @label+> &(to|and|with !(a? @percent)|into)"
    ):
        if own.isdisjoint(stems(hit["extra"])) and not hit["extra"].tagged(
            "vague", "vessel", "capital", "person"
        ):
            raise lots.passage.ledger.refusal(hit["extra"], "a further ingredient appears")

    for pattern, why in _OTHER_DEEDS.items():
        lots.passage.forbid(pattern, why)
