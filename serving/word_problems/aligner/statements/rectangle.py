"""The sides and the perimeter of one rectangle, square or equilateral triangle."""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import SETS
from serving.word_problems.aligner.rewriting import joined, reworded
from serving.word_problems.aligner.statements.facts import statements_in
from serving.word_problems.aligner.statements.folding import copula, fold_groups, operand
from serving.word_problems.aligner.statements.measures import common_unit, without_unit_requests
from serving.word_problems.aligner.tokens import Token, merged, require
from serving.word_problems.setup import Family

_REGULAR = "(square|equilateral triangle)"
CUE = (
    f"{_REGULAR} _* perimeter|perimeter _* {_REGULAR}|rectangle|rectangular|width|breadth"
    "|(long|longer) (as|than) it is wide"
)
_SIDES = {"length": "length", "long": "length", "longer": "length", "width": "width", "breadth": "width"}
_SIDES |= {"wide": "width"}
_MEASURE = "(length|width|breadth|perimeter)"


def _with_shape_marked(sentences: Sequence[Span], ledger: Ledger) -> list[Span]:
    """Marks each mention of the rectangle, all of which must use the words that introduced it."""
    known: set[str] = set()
    heads: set[str] = set()

    def mark(hit: Hit) -> list[Token]:
        stems = {token.stem for token in hit["name"]} - {"rectangular"}
        fitting = SETS["rectangles"] | SETS["qualities"] | SETS["materials"] | {"equilateral"}
        if hit["name"][-1].stem not in SETS["rectangles"] or not stems <= fitting:
            raise ledger.refusal(hit["name"], "this is not known to be a rectangle")
        if hit["owner"] and not known:
            ledger.assume("background", hit["owner"])
        require(not (hit["owner"] and known), "the shape may be another's")
        heads.add(hit["name"][-1].stem)
        if known and (
            not stems <= known | {"rectangle"}
            or len(heads - {"rectangle"}) > 1
            or hit.tokens[0].word in ("a", "an")
        ):
            raise ledger.refusal(hit.tokens, "a second shape appears")
        known.update(stems)
        return [merged(hit.tokens, {"shape"})]

    name = "!(width|breadth|~dimension) @label"
    pattern = f"(@det|<owner: @capital> 's) certain? <name: ({name}){{1,3}}>"
    return [
        s.rewrite(pattern, mark).rewrite("it", lambda hit: [merged(hit.tokens, {"shape"})]) for s in sentences
    ]


def _as_regular(sentence: Span, side: Form) -> Span:
    sentence = sentence.rewrite("square", lambda hit: [replace(hit.tokens[0], tags=frozenset({"label"}))])
    mention = "(the length of)? (each|a|one|its|the) (of its sides|side length?) (of (the|a) @label+)?"
    sentence = sentence.rewrite(mention, lambda hit: [merged(hit.tokens, {"x"}, side)])
    require(not sentence.find("length"), "the shape has sides, and no other length")
    return sentence


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    sentences = reworded(sentences, "rectangle")
    whole = joined(sentences)
    unit = common_unit(whole, "length", ledger)
    is_regular = whole.find(_REGULAR) and not whole.find("rectangle|rectangular|width|wide|breadth")
    is_triangle = whole.find("equilateral triangle")
    require(not is_triangle or (is_regular and not whole.find("square")), "the text has two shapes")
    require(is_triangle or not whole.find("triangle"), "the shape is no rectangle")
    mentioned = (_SIDES[token.word] for token in whole if token.word in _SIDES)
    order = dict.fromkeys(["side"] if is_regular else [*mentioned, "length", "width"])
    words = {
        _SIDES[token.word]: [token] for token in reversed(whole) if token.word in _SIDES and not is_regular
    }
    forms = {side: ledger.unknown(side, unit, "amount", words.get(side, ())) for side in order}
    sides = tuple(forms.values())
    forms["perimeter"] = sides[0] * 3 if is_triangle else (sides[0] + sides[-1]) * 2
    if is_regular:
        sentences = [_as_regular(sentence, sides[0]) for sentence in sentences]

    def measure(word: Token, parts: Sequence[Token]) -> Token:
        return merged(parts, {"x"}, forms.get(_SIDES.get(word.word, word.word), sides[0]))

    def having(hit: Hit) -> list[Token]:
        return [measure(hit["measure"][0], hit.tokens), copula(hit.tokens)]

    def proportioned(hit: Hit) -> list[Token]:
        first, second = hit["first"][0], hit["second"][0]
        return [
            measure(first, hit.tokens[:1]),
            copula(hit.tokens[:1]),
            *hit["how"],
            measure(second, [second]),
        ]

    def sized(hit: Hit) -> list[Token]:
        return [measure(hit["measure"][0], hit.tokens[:1]), copula(hit.tokens[:1]), *hit["size"]]

    def asked(hit: Hit) -> list[Token]:
        return [replace(hit.tokens[0], word="find"), measure(hit["measure"][0], hit.tokens)]

    for sentence in _with_shape_marked(without_unit_requests(sentences), ledger):
        marked = Span(map(operand, sentence)).rewrite(
            f"<shape: @shape> <aside: (whose {_MEASURE} is|with a {_MEASURE} of) @given> &(has|is)",
            lambda hit: [*hit["aside"], *hit["shape"]],
        )
        marked = marked.rewrite(
            "@shape is <how: (@x|@scale|times)+ as? <first: long|longer|wide> (as"
            "|than)> (@shape is)? <second: wide|long>",
            proportioned,
        )
        marked = marked.rewrite("how <measure: long|wide> is @shape", asked)
        marked = marked.rewrite("@shape is <size: @given> <measure: long|wide>", sized)
        marked = marked.rewrite(
            f"(@shape? (has|with)|and) a <measure: {_MEASURE}> (of|that is|which is|&(@x|@scale))", having
        )
        marked = marked.rewrite(
            f"(the|its|whose|@shape 's)? <measure: {_MEASURE}> (of @shape)?",
            lambda hit: [measure(hit["measure"][0], hit.tokens)],
        )
        marked = marked.rewrite(
            "(the|its|@shape 's) dimensions (of @shape)?", lambda hit: [merged(hit.tokens, {"group"}, *sides)]
        )
        if ledger.constraints:
            marked = marked.rewrite(
                "^ this &(is)",
                lambda hit: [merged(hit.tokens, {"x"}, Form(ledger.constraints[-1].left.terms))],
            )
        for statement in statements_in(fold_groups(marked, sides, None), sides, ledger):
            if not statement.targets:
                ledger.state(statement.left, statement.right, statement.tokens)
            for target in statement.targets:
                for form in target.forms:
                    is_side = form in sides
                    ledger.ask(form, statement.tokens, "" if is_side else ledger.quote([target]))
    solution = ledger.solution()
    require(not solution or all(side.constant for side in solution.values()), "a side has no length")
    ledger.claim(whole)
    return "perimeter"
