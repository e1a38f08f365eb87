"""A whole and its unnamed parts: a rope cut in pieces, related angles, the sides of a triangle."""

from collections.abc import Sequence

from serving.word_problems.aligner.accounting import UNKNOWN_WORD
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import SETS, any_of
from serving.word_problems.aligner.names import is_proper, names_in, stems
from serving.word_problems.aligner.rewriting import joined, reworded
from serving.word_problems.aligner.statements.facts import Statement
from serving.word_problems.aligner.statements.folding import copula
from serving.word_problems.aligner.statements.measures import common_unit, without_unit_requests
from serving.word_problems.aligner.statements.roles import Roles
from serving.word_problems.aligner.tokens import Token, merged, require
from serving.word_problems.setup import Family

CUE = (
    "(into|in) @bare _? (pieces|parts|sections|lengths|segments)"
    "|(~cut|~saw|sawed|~divide|split) _* (~piece|parts|sections)|pieces _ cut"
    "|(~cut|sawed|broken|split) in (@n2|@n3)|~angle|triangle|triangular"
)
_ANGLE_SUMS = {"supplementary": 180, "complementary": 90, "triangle": 180}
_CUTTING = "(~cut|~saw|sawed|~divide|split)"
_AROUND_THE_CUT = (
    "(@det|@label|@be|@pronoun|of|to|that|which|and|long|length|in|@have|~measure|~need|~want|must)*"
)
_OTHER_AXIS = "high|higher|lower|wide|wider|narrower|far|farther|further"
_TRIANGLE = f"(a|the|this) (triangle|triangular {any_of('rectangles')})"


def _require_length(clause: Span, ledger: Ledger) -> None:
    """Apart from whoever cuts it, the clause names only one thing that is listed as cut along its length."""
    names = names_in(clause.without("~piece|cuts|sawed|saws"))
    if names and clause.after(names[0][-1]).find(
        "^ (@have|~need|~want|must|~cut|saws|sawed|~divide|split) !(into)"
    ):
        cutter = names.pop(0)
        if is_proper(cutter):
            ledger.assume("background", cutter)
        elif len(cutter) > 1 or "person" not in cutter[0]:
            raise ledger.refusal(cutter, UNKNOWN_WORD)
    for name in names:
        is_known = name[-1].stem in SETS["lengths"] and stems(name[:-1]) <= SETS["materials"]
        if not is_known or name[-1].stem != names[0][-1].stem:
            raise ledger.refusal(name, "this is not known to be cut along its length")
    ledger.assume("amounts_add")


def _cut(sentence: Span, members: Sequence[Form], statements: list[Statement], ledger: Ledger) -> Span:
    """Reads "a 12 m rope is cut into two pieces" as their sum, and returns the rest of the sentence."""
    filler = _AROUND_THE_CUT
    hit = sentence.find(
        f"^ {filler} (<a: @given> {filler} {_CUTTING} {filler}|{_CUTTING} {filler} <b: @given> {filler}) into @group"
    )
    if hit is None:
        return sentence
    _require_length(hit.tokens, ledger)
    statements.append(Statement(hit.tokens, total(members), (hit["a"] or hit["b"])[0].form))
    return Span(sentence[hit.end :])


def _reworded(sentences: Sequence[Span], whole: Span) -> list[Span]:
    if whole.find("complement|supplement"):
        require(
            len(list(whole.find_all("an certain? angle"))) == 1, "it is unclear how many angles there are"
        )
        require(not whole.find("@role|angles|each|both"), "it is unclear which angle is meant")
        sentences = reworded(sentences, "angle_and_partner")
    return reworded(sentences, "parts")


def _with_cut_joined(sentences: list[Span]) -> list[Span]:
    """The whole may be measured in one sentence and cut in the next."""
    if len(sentences) > 1 and sentences[1].find(f"{_CUTTING} (it|the @label) into|^ it @be {_CUTTING}"):
        return [Span([*sentences[0], *sentences[1]]), *sentences[2:]]
    return sentences


def _plainly(marked: Span, members: Sequence[Form], material: str) -> Span:
    """Drops the words that only say that a part is measured, or what it is a part of."""
    marked = marked.rewrite("their (lengths|measures)", lambda hit: [merged(hit.tokens, {"group"}, *members)])
    marked = marked.without(
        "the (~length|lengths|~measure|size|sizes) of &(@x|@group)|in length|(must|should) &(be)"
    )
    kept = f"<kept: @x|@group> of the? ({material}) !(@label)|<kept: @given> long|<kept: @be> to be"
    return marked.rewrite(kept, lambda hit: hit["kept"])


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    sentences = _reworded(sentences, whole)
    whole = joined(sentences)
    noun = "angle" if whole.find("~angle") else "side" if whole.find("triangle|triangular") else "piece"
    unit = common_unit(whole, "angle" if noun == "angle" else "length", ledger)
    require(noun == "angle" or not whole.find(_OTHER_AXIS), "two lengths are measured")
    sentences = [s.without("(of|in) " + _TRIANGLE) for s in without_unit_requests(sentences)]
    sentences = _with_cut_joined(sentences)
    adjectives = "supplementary|complementary" if noun == "angle" else "resulting"
    roles = Roles(
        ledger, sentences, "~piece|part|parts|~section" if noun == "piece" else f"~{noun}", adjectives
    )
    relations = [word for word in _ANGLE_SUMS if whole.find(word)] if noun == "angle" else []
    size = 3 if whole.find("triangle|triangular") else 2 if relations else roles.size
    require(roles.size == size > 1 and len(relations) < 2, f"it is unclear how many {noun}s there are")
    material = "|".join(token.word for token in sentences[0].tagged("label")) or noun
    statements: list[Statement] = []
    for word in relations:
        degrees = ledger.cite(f"degrees in {word} angles", _ANGLE_SUMS[word])
        statements.append(
            Statement(Span(t for t in whole if t.word == word), total(roles.members), fixed(degrees))
        )

    def perimeter(hit: Hit) -> list[Token]:
        verb = [copula(hit.tokens)] if hit["has"] else []
        return [merged(hit.tokens, {"x"}, total(roles.members)), *verb]

    for sentence in sentences:
        plain = sentence.rewrite("^ <kept: (a|the) @length?> piece &(of)", lambda hit: hit["kept"])
        marked = roles.mark(plain)
        marked = marked.without("^ @group @be (supplementary|complementary)|^ @group $|of which")
        marked = _cut(marked, roles.members, statements, ledger) if noun == "piece" else marked
        marked = _plainly(marked, roles.members, material)
        if noun == "side":
            marked = marked.rewrite(f"(the|its) perimeter|<has: {_TRIANGLE} has a perimeter of>", perimeter)
        statements += roles.statements(marked)
        ledger.claim(sentence)
    parts = roles.settle(statements, noun, unit or ("degree" if noun == "angle" else ""), "amount")
    for side in parts if noun == "side" else ():
        ledger.require_positive(total(parts) - side * 2, "the sides make no triangle")
    return "perimeter" if noun == "side" else "sum_and_difference"
