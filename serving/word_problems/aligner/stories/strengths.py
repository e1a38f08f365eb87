"""The strengths and prices in a story of mixing, those that it only implies too, and the part that each plays."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from serving.word_problems.aligner.accounting import is_unlisted
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.lexicon import SETS, UNITS
from serving.word_problems.aligner.names import stems
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.tokens import Token, require

_CARRIES = "(that|which)? (@be|~contain|@have)+ (a|an)? @percent"
_NO_LEVEL = (
    f"@percent (of? pure|@label* water)|(salt|sea|sugar|ocean|salty) water|water &(@vague|{_CARRIES})"
    "|@vague of @label+ (and|in) water|@percent @label+ in water"
)
_MADE = (
    "(~fill|~have|~receive|~get) (a|an) ~order (for|of)|to have (a|an) @blended|then (~hold|~contain)"
    "|to have &((a|an) @percent)"
    "|(@be|be) in &((a|an)? (@weight|@volume))|to fill (a|an|the) @vessel with &(@weight|@volume)"
    "|&(@verb) @making !((her|him|them|you) (a|an))"
    "|~leave|@outcome|so that|until|for (a|an) &(@q|@blended)"
)
_WANTED = "&(@verb) @wanting|to &(spray|apply)|&(@label) @blended|into|@whole"
_SOURCE = (
    "mixes|&(@verb) (@mixing|@changing|~use)|~give (her|him|them|you)|@have|with|from|by|replaced|available"
)
_ROLES = f"<made: {_MADE}>|<wanted: {_WANTED}>|{_SOURCE}"
_IS_PASSIVE = "@be (made|obtained|produced|formed|prepared|created)"
_IS_MADE = (
    "^ (@label|@percent|@money|a|an|of|mixed|@be|that|which|~contain|@price){0,8} (can|will|must|should)? @be (to be)?"
    " (made|obtained|produced|formed|prepared|created)"
)


def _implied(tokens: Sequence[Token], value: int) -> Token:
    tags = frozenset({"q", "percent", "implied"})
    return Token("#", tokens[0].start, tokens[-1].end, tags, value=Fraction(value), unit=UNITS["%"])


def _solutes(whole: Span) -> tuple[set[str], set[str]]:
    """The words for what the percentages measure, which must be one thing, and for what is said to carry it."""
    carrying = list(whole.find_all(f"<name: @label+> (with a? @percent|{_CARRIES}) <stated: pure? @label>?"))
    carriers = stems(word for hit in carrying if hit["stated"] for word in hit["name"])
    measured = [hit["name"] for hit in whole.find_all("(@percent (of? pure)?|pure !(water)) <name: @label+>")]
    names = [stems(word for word in name if not word.among("vague", "carrier")) for name in measured]
    if any(name - carriers for name in names):
        names = [name - carriers for name in names]  # in "wine with 9% alcohol" and "the 9% wine"
    solutes = max(names, key=len, default=set())
    carrying_it = carriers.union(*(stems(words) for words, name in zip(measured, names, strict=True) if name))
    for words, name in zip(measured, names, strict=True):
        is_plain = stems(words.tagged("carrier")) <= carrying_it and not whole.before(words[0]).find("pure $")
        require(name == solutes or (not name and is_plain), "the percentages are of different substances")
    for hit in carrying:
        require(
            hit["stated"] or stems(hit["name"]) & SETS["substances"] <= solutes or not solutes,
            "the substances differ",
        )
        require(
            "capital" in hit["name"][-1] or not is_unlisted(hit["name"][-1]), "what is mixed is not known"
        )
    return solutes, carriers


def with_strengths(sentences: Sequence[Span]) -> list[Span]:
    """Tags the substance. Pure acid is 100% acid, water is 0%, and salt that is added to brine is pure salt."""
    stop = Token(".", 0, 0)
    solutes, carriers = _solutes(Span(token for sentence in sentences for token in (*sentence, stop)))
    stated = {token.value for sentence in sentences for token in sentence.tagged("percent")}

    def level(hit: Hit) -> list[Token]:
        if hit["stated"]:
            return list(hit.tokens)
        if hit["added"] and len(stated) != 2:
            return list(hit.tokens)
        require("water" not in solutes or hit["water"], "water is both part and solvent")
        is_listed = hit["water"] or hit["none"] or solutes <= SETS["substances"]
        require(is_listed, "what is added is not known to be pure")
        is_nil = (hit["water"] and "water" not in solutes) or hit["none"]
        return [*hit["lead"], _implied(hit.tokens[len(hit["lead"]) :], 0 if is_nil else 100)]

    def marked(sentence: Span) -> Span:
        tags = dict.fromkeys(carriers, "generic") | dict.fromkeys(solutes, "solute")
        return Span(replace(t, tags=t.tags | {tags[t.stem]}) if t.stem in tags else t for t in sentence)

    pattern = (
        f"<stated: {_NO_LEVEL}>|(pure|distilled|plain)* <water: water>|pure|<none: no> &(@solute)"
        "|<lead: how much|@unit of|(replaced|replace it) (with|by)> <added: @solute+>"
        " &((@aux|@wanting|to|@pronoun)* (~add|~mix|~dissolve|so|to|$))"
    )
    content = "<lead: ~contain|@have> <amount: @weight|@volume> of (pure? @solute+|<named: pure? @label>) $"

    def as_content(hit: Hit) -> list[Token]:
        if hit["named"] and (
            solutes or hit["named"][-1].among("vague", "carrier") or hit["named"].find("water")
        ):
            return list(hit.tokens)
        return [*hit["lead"], replace(hit["amount"][0], tags=hit["amount"][0].tags | {"content"})]

    plain = [marked(sentence) for sentence in sentences]
    if len(stated) == 2:
        plain = [sentence.rewrite(content, as_content) for sentence in plain]
    return [sentence.rewrite(pattern, level) for sentence in plain]


def role_of(passage: Passage, token: Token) -> str:
    """Whether the words around a quantity make it the thing "made", one "wanted", or a "source"."""
    before, after = passage.before(token), passage.after(token)
    if after.find(_IS_MADE) and not before.find("@wh|!(mixed @label) @mixing"):
        return "made"
    if "percent" in token and before.find(
        "@changing _* (to|into) (a|an)? (@vague (of|that is|containing))? $"
    ):
        return "made"
    cues = list(before.find_all(_ROLES))
    if cues and before.find(f"{_IS_PASSIVE} (from|of|by|with) (!(to|@wh) _)* $"):
        return "source"
    # In "to make 30 gallons of milk with 2% fat" and "a blend that has 2% fat", no ingredient is brought in.
    describes = "percent" in token and before.find(
        "(@label (with|(that|which)? (will|should|must)? @have)) (a|an)? $"
    )
    describes = describes or ("percent" in token and before.find("@wanting (@weight|@volume) (with|at) $"))
    if describes and len(cues) > 1 and not before.find("@mixing (@det|@label|@q|of)+ with (a|an)? $"):
        cues.pop()
    while len(cues) > 1 and cues[-1]["wanted"] and (cues[-2]["made"] or cues[-1].tokens.tagged("blended")):
        if not cues[-2]["made"] and not cues[-2]["wanted"] and cues[-1].start - cues[-2].end > 4:
            break
        cues.pop()
    if before.find("^ @det @label+ (should|must|is to|needs to) (be|contain|weigh|sell|cost)"):
        return "wanted"
    if cues:
        return "made" if cues[-1]["made"] else "wanted" if cues[-1]["wanted"] else "source"
    return "wanted" if after.find("^ _{0,6} (is|are) (needed|wanted|required|desired)") else ""
