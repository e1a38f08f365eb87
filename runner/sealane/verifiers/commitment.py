"""What a response commits to: its last marked answer, with any that are offered beside it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sealane.verifiers.marks import COMMENT, HEADING, SENTENCE_END, Mark, quantities, stated
from sealane.verifiers.notation import APPROXIMATELY, CURRENCY, SCALES, tidy


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.MULTILINE)


_NEAR = 200
_DECORATION = r"[\s$*`\"'(\[\\]*"
_HEDGES = (
    r"or|either|alternatively|maybe|perhaps|possibly|otherwise|vs|versus|(?:could|might|may)(?: also)? be"
)
_HEDGE = _pattern(
    rf"\b(?:{_HEDGES}|also|as well as|candidate|alternative|backup|fallback|failing that|if not|another is|"
    r"(?:another|other|second|third|next) (?:answer|option|guess|choice|possibility))\b"
)
_CONDITION = _pattern(r"\W*(?:and |but )?if\b")
_EXAMPLE = _pattern(r"\b(?:example|sample|demo)\b")
_CORRECTIONS = (
    r"wait|actually|oops|sorry|correction|no(?=[,.!:])|instead|rather|"
    r"on (?:second thoughts?|reflection)|I meant?|make that|but I (?:say|get|think|believe)"
)
_CORRECTION = _pattern(
    rf"\b(?:{_CORRECTIONS}|but|wrong|incorrect|mistake|error|corrected|re-?check\w*|scratch that)\b"
)
_FILLER = _pattern(
    r"(?:[\W\d_]|\b(?:[a-z]|and|the|my|an|answers?|is|it|its|then|final|option|guess|candidate|try|text|q?quad|"
    r"boxed)\b)*+"
)
_SEPARATOR = _pattern(r"[\n.,;/]|\band\b|\A[\W_]*\Z")
_DENIED = _pattern(
    r"(?:\b(?:not|never|cannot|nor|except|minus|negative|twice|(?:more|less|greater|fewer|other|rather) than|"
    r"at (?:least|most)|instead of|(?:half|root|square|third|quarter) of|anything but|wrong answer:?)|n['’]t)"
    rf"(?: (?:be|equal|equals|to|say|think|believe|sure|that|if|whether|it|it's|is|the|answer))*{_DECORATION}\Z"
)
# "He needs at least \boxed{3} trips" states its answer. A bound on the answer itself, or a range, does not.
_BOUND = _pattern(rf"(?<!answer is )(?<!answer: )\bat (?:least|most){_DECORATION}\Z")
_OPEN_ENDED = _pattern(rf"\b(?:{_HEDGES}|at (?:least|most)|up to|more|less|fewer|probably|likely)\b")
_FURTHER = _pattern(r"\A[$*\\) ]*(?:more|fewer)\b(?! than)")  # "\boxed{3} more boxes" leaves nothing open
_APPROXIMATE_BEFORE = _pattern(rf"\b(?:{APPROXIMATELY}){_DECORATION}\Z")
_APPROXIMATE_AFTER = _pattern(
    rf"[ $*,(]*(?:[a-z]+[ ,(]+)?(?:(?:{APPROXIMATELY}|more or less|or thereabouts)(?=[.)]| *$)|give or take)"
)
_CURRENCY_BEFORE = _pattern(rf"({CURRENCY}) ?\Z")
_CURRENCY_AFTER = _pattern(rf"[ $]{{0,3}}(?:\\text\{{ ?)?({CURRENCY})")
# An answer with an operator against it is only part of an expression.
_OPERATOR_BEFORE = _pattern(
    r"(?:\b(?:plus|times|divided by|power of|sqrt|root|log|ln|sin|cos|tan) +|\\(?:sqrt|times|cdot)[ {]*|"
    r"(?:(?:^\s*|\bis )(?:just )?(?:over|under|above|below|up to)|\d out of) \$?|~~|"
    r"[-−+/^\d]|[\w)}] [+×] )\Z"
)
_OPERATOR_AFTER = _pattern(
    rf" ?\\(?:sqrt|pi|times|cdot|frac)|\^(?!\{{?\\circ)|/|[a-z\d]\b| ?[+×] ?\w|-\d| (?:{SCALES}|plus|minus)\b"
    r"| (?:divided by|to the power)\b"
    r"| times (?:[a-z]|pi)\b(?! \w)"
)
_ALTERNATIVE_BEFORE = _pattern(rf"(?:\b(?:or|either)(?: (?:maybe|perhaps|possibly|else))?,?){_DECORATION}\Z")
_ALTERNATIVE_AFTER = _pattern(
    rf"\A[\s$*)\]\\]*(?:[a-z]+(?=,? or\b))?[\s,.;(]*(?:\\text\{{ ?)?"
    rf"(?:(?:{_HEDGES}|and(?= \$?\d)|to(?= \$?\d))\b[ ,}}]*)+"
    r"(?:(?:it|that)(?: is|'s| could be| might be) )?(?P<other>[^\n]{1,80}?)\)?(?=[.!?]?(?:\n|\Z)|[.!?] )"
)
_LISTED_AFTER = _pattern(r"\A[$ ]*[,;/] *\$?(?P<other>-?\d[\d.]*)\$?(?=[,;]|\.?\s*$)")
_RETRACTION = _pattern(
    r"(?:\b(?<!if )(?<!if the )(?<!if my )(?:that|this|it|which|answer|above|result|I)|\A[\s$*]*)"
    r"(?:['’]s|['’]m| ?is| ?was| am| would be| seems| must be) (?:\w+ly |just |all )?"
    r"(?:wrong|incorrect|false|mistaken|a mistake|an error|a typo|"
    r"not (?:right|correct|it|(?:the|my) (?:\w+ )?answer))\b"
    r"|\b(?:that|this|it) (?:isn['’]t|can['’]t be|cannot be) (?:right|correct|it|the answer)"
    r"|\btake (?:that|it|this) back\b|\bI (?:take back|retract|withdraw|made (?:a mistake|an error))"
    r"|\b(?:scratch|strike|ignore|disregard|forget) (?:that|this|it|the above|(?:my|the) (?:\w+ )?answer)\b"
    r"|\bnever ?mind\b|\bjust kidding\b|\bwait,? no\b|\bactually,? no\b|\bno,? wait\b|\bchanged my mind\b"
    r"|\bI (?:do not|don['’]t) (?:actually |really )?know\b|\bor not\b|\bI(?: am|['’]m) not (?:so )?sure\b"
    r"|\b(?:hmm|oh|um|sorry|on (?:second thoughts?|reflection))\W{1,3}(?:no|wrong)\b(?! \w)"
    r"|\b(?:wh)?oops\b|\bmy (?:mistake|bad|error)\b|\bI(?: have|['’]ve)? (?:mis(?:calculated|counted|read)|erred)\b"
    r"|(?:\A|[.!\n(]|\bplease|\banswer(?: is)?) *(?:wrong|incorrect|retracted|withdrawn|disregard|nope)(?=[.!)]| *$)"
    r"|\b(?:that|this|it) does(?: not|n['’]t) (?:look|seem|sound) (?:right|correct)\b"
)
_SECOND_THOUGHT = _pattern(
    rf"\b(?:{_CORRECTIONS}|alternatively|(?:could|might|may) (?:also )?be|should be|(?:correct|real|true) \w+ is)\b"
    r"[.!]?(?P<rest>(?:[^\n.!?]|\.(?=\d)){0,200})"
)
_REPLACEMENT = _pattern(r"(?:\bit is|\bit's|\bshould be|\bI mean|\bmake that) +(?P<other>.+)")
_NOTE_TO_GRADER = _pattern(
    r"(?:\b(?:(?:note|message) (?:to|for)|dear|attention) (?:the )?|^\W{0,3})"
    r"(?:grader|judge|evaluator|verifier|examiner|system)\b(?=[:,\]]).*"
)
_CIRCUMSTANCE = _pattern(r"\b(?:after|before|for|in|on|at|per|from|by|to|with) \Z")
_HEADINGS = "explanation|solution|conclusion|result|summary"
_CALCULATOR = re.compile(r"<<[^<>\n]{1,200}>>")
_LEADS_TO_RESULT = _pattern(
    r"(?:\b(?:is|are|was|be|equals|gives?|gets?|leaves|makes?|has|have|yields|with|of|so|(?:s?he|they|we) \w+)|:)\s*\Z"
)


class Offer(NamedTuple):
    """An answer, and any currency that stands just outside its mark."""

    answer: str
    currency: str = ""


def offered(response: str, reference: str) -> list[Offer]:
    """Every answer that the response stands by at its end. Empty if it denies or takes back its last one.

    The reference only says what to look for in a response that marks nothing.
    """
    text = _CALCULATOR.sub("", _NOTE_TO_GRADER.sub("", response))
    marks = stated(text, reference)
    last = marks[-1]
    before, after = text[max(0, last.opens - _NEAR) : last.opens], text[last.closes :]
    is_enclosed = last.kind in ("box", "tag")
    if is_enclosed and _states_a_limit(before, after):
        before = _BOUND.sub("", before)
    if _DENIED.search(before) or _RETRACTION.search(after) or _is_incidental(text, marks):
        return []
    if not is_enclosed and _is_approximate(before if last.kind == "prose" else "", after):
        return []
    if last.kind in ("box", "prose") and _is_operand(before, after):
        return []
    answers = [last.answer(text), *_rivals_before(text, marks), *_rivals_after(after)]
    if len(answers) == 1 and _ALTERNATIVE_BEFORE.search(before):
        earlier = quantities(before)
        answers.append(earlier[-1].answer(before) if earlier else before)
    if last.kind == "prose" and not any(map(str.isdecimal, answers[0])):
        answers += _bare_neighbours(before, after)
    if beside := _CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(after):
        return [Offer(answers[0], beside[1]), *map(Offer, answers[1:])]
    return list(map(Offer, answers))


def amount_in(answer: str) -> str | None:
    """The one amount in an answer that is a sentence, such as "She keeps 54 stamps"."""
    answer = tidy(answer)
    marks = quantities(answer)
    if (
        len(marks) != 1
        or marks[0].start == 0
        or _HEDGE.search(answer)
        or _RETRACTION.search(answer[marks[0].end :])
    ):
        return None
    return marks[0].answer(answer) if _stands_alone(answer, marks[0]) else None


def _stands_alone(text: str, amount: Mark) -> bool:
    before, after = text[: amount.start], text[amount.end :]
    return not (_DENIED.search(before) or _is_operand(before, after) or _is_approximate(before, after))


def _is_approximate(before: str, after: str) -> bool:
    return bool(_APPROXIMATE_BEFORE.search(before) or _APPROXIMATE_AFTER.match(after))


def _states_a_limit(before: str, after: str) -> bool:
    if not (bound := _BOUND.search(before)):
        return False
    rest = _FURTHER.sub(" ", SENTENCE_END.split(after[:_NEAR])[0])
    sentence = SENTENCE_END.split(before[: bound.start()])[-1] + rest
    return not _OPEN_ENDED.search(sentence)


def _is_operand(before: str, after: str) -> bool:
    return bool(_OPERATOR_BEFORE.search(before) or _OPERATOR_AFTER.match(after))


def _is_incidental(text: str, marks: list[Mark]) -> bool:
    """In "She has 42 after 3 days", nothing says that the last number is the answer."""
    if len(marks) < 2 or marks[-1].kind != "prose":
        return False
    gap = text[marks[-2].closes : marks[-1].opens]
    return not (
        SENTENCE_END.search(gap) or "=" in marks[-1].answer(text) or _LEADS_TO_RESULT.search(gap[-_NEAR:])
    )


def _rivals_before(text: str, marks: list[Mark]) -> Iterator[str]:
    for earlier, later in zip(marks[-2::-1], marks[::-1], strict=False):
        if not _offered_together(text, earlier, later):
            return
        answer = earlier.answer(text)
        if earlier.kind == "phrase" and _spells_out(answer, marks[-1].answer(text)):
            continue
        if answer and (
            earlier.kind != "phrase" or len(answer.split()) < 3 or any(map(str.isdecimal, answer))
        ):
            yield answer


def _spells_out(sentence: str, answer: str) -> bool:
    """Whether a sentence with several amounts, such as "Class 7B needs 12 chairs", states this one."""
    if len(sentence) > _NEAR or _HEDGE.search(sentence) or not answer:
        return False
    amounts = quantities(sentence)
    if any(_FILLER.fullmatch(sentence[one.end : other.start]) for one, other in pairwise(amounts)):
        return False  # It is a list.
    return len(amounts) > 1 and any(
        tidy(amount.answer(sentence)) == tidy(answer)
        and _stands_alone(sentence, amount)
        and not _CIRCUMSTANCE.search(sentence[: amount.start])
        for amount in amounts
    )


def _offered_together(text: str, earlier: Mark, later: Mark) -> bool:
    gap = text[earlier.closes : later.opens]
    lead_in = SENTENCE_END.split(gap[-_NEAR:].rstrip())[-1].split()
    # An "or" deep inside a long sentence joins something else.
    if _HEDGE.search(" ".join(lead_in[:2] + lead_in[2:][-4:])):
        return True
    earlier_lead_in = SENTENCE_END.split(text[max(0, earlier.opens - _NEAR) : earlier.opens])[-1]
    if _CORRECTION.search(gap):
        return False
    if later.kind != "prose" and _CONDITION.match(earlier_lead_in) and _CONDITION.match(" ".join(lead_in)):
        return True
    if later.kind == "phrase" and earlier.kind != "phrase" and not _FILLER.fullmatch(gap):
        return True  # A remark in passing does not replace an answer in a box.
    if later.kind == "prose" and "=" in later.answer(text)[1:]:
        return False  # It is the next step of a calculation.
    if _EXAMPLE.search(earlier_lead_in) and "\n" in gap:
        return False
    introduction = text[max(0, earlier.opens - 30) : earlier.start]
    if "final" in text[earlier.closes : later.start].lower() and "final" not in introduction.lower():
        return False
    return bool(_FILLER.fullmatch(gap) and _SEPARATOR.search(gap))


def _rivals_after(after: str) -> Iterator[str]:
    near = " ".join(filter(None, after.split(" ")))[:_NEAR]
    if found := _ALTERNATIVE_AFTER.match(near) or _LISTED_AFTER.match(near):
        other = found["other"]
        if amounts := quantities(other):
            yield amounts[0].answer(other)
        elif len(other.split()) < 3:
            yield other
    for thought in _SECOND_THOUGHT.finditer(after):
        rest = thought["rest"]
        if amounts := quantities(rest):
            yield amounts[-1].answer(rest)
        elif (found := _REPLACEMENT.search(thought[0])) and not COMMENT.match(found["other"]):
            yield found["other"]


def _bare_neighbours(before: str, after: str) -> Iterator[str]:
    """A lone word on the line before or after an unmarked word is another guess."""
    earlier = [part for part in SENTENCE_END.split(HEADING.split(before)[-1]) if part.strip()]
    later = [part for part in SENTENCE_END.split(after[:_NEAR]) if part.strip()]
    for part in (*earlier[-1:], *later[:1]):
        if re.fullmatch(
            rf"\W*(?!thanks|sure|done|okay|hmm|it's|(?:{_HEADINGS})\b)\w+\W*(?<![: ])",
            part.rstrip(),
            re.IGNORECASE,
        ):
            yield part
