"""How an ingredient is named, and the checks that just two are mixed and that nothing else is done."""

from serving.word_problems.aligner.stories.lots import Lot, Lots
from serving.word_problems.aligner.stories.passage import NAME, stems
from serving.word_problems.aligner.stories.screening import first_figure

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
    "some of (it|them|@weight|@volume)|(a|an) @label of it|~sell @volume": "not all is mixed in",
    "and then? &(@verb) @changing (!(@q) _)* $": "something else happens:",
    "(~pour|~pump|~dump|~take|~put) (out|from|off) !(and replaced|each|the? @percent)": "something is taken out in",
}
_NO_INGREDIENTS = ("generic", "solute", "capital", "person", "place")


def _require_no_third(lots: Lots, mix: Lot) -> None:
    passage = lots.passage
    known = mix.words.union(*(lot.words for lot in lots.all))
    known |= stems(hit.tokens[0] for hit in passage.whole.find_all("@label with a? @percent"))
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


def require_only_mixing(lots: Lots, mix: Lot) -> None:
    _require_no_third(lots, mix)
    _require_no_later_sale(lots, mix)
    for pattern, why in _OTHER_DEEDS.items():
        lots.passage.forbid(pattern, why)
