"""What a response commits to: its last marked answer, with any that are offered beside it."""

import re
from collections.abc import Iterator

from sealane.verifiers.marks import COMMENT, SENTENCE_END, Mark, marked, quantities, stated
from sealane.verifiers.notation import SCALES, tidy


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
_CALCULATOR = re.compile(r"<<[^<>\n]{1,200}>>")
_LEADS_TO_RESULT = _pattern(
    r"(?:\b(?:is|are|was|be|equals|gives?|gets?|leaves|makes?|has|have|yields|with|of|so|(?:s?he|they|we) \w+)|:)\s*\Z"
)


def offered(response: str, reference: str) -> list[str]:
    """Every answer that the response stands by at its end. Empty if it denies or takes back its last one.

    The reference only says what to look for in a response that marks nothing.
    """
    text = _CALCULATOR.sub("", _NOTE_TO_GRADER.sub("", response))
    if "</think>" in text and marked(reply := text.rpartition("</think>")[2]):
        text = reply  # What a model weighs while it thinks is not on offer.
    marks = stated(text, reference)
    last = marks[-1]
    before, after = text[max(0, last.opens - _NEAR) : last.opens], text[last.closes :]
    if _DENIED.search(before) or _RETRACTION.search(after) or _is_incidental(text, marks):
        return []
    if last.kind in ("box", "prose") and _is_operand(before, after):
        return []
    answers = [last.answer(text), *_rivals_before(text, marks), *_rivals_after(after)]
    if len(answers) == 1 and _ALTERNATIVE_BEFORE.search(before):
        earlier = quantities(before)
        answers.append(earlier[-1].answer(before) if earlier else before)
    if last.kind == "prose" and not any(map(str.isdecimal, answers[0])):
        answers += _bare_neighbours(before, after)
    return answers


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
    before, after = answer[: marks[0].start], answer[marks[0].end :]
    return None if _DENIED.search(before) or _is_operand(before, after) else marks[0].answer(answer)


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
        if answer and (
            earlier.kind != "phrase" or len(answer.split()) < 3 or any(map(str.isdecimal, answer))
        ):
            yield answer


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
    earlier = [part for part in SENTENCE_END.split(before) if part.strip()]
    later = [part for part in SENTENCE_END.split(after[:_NEAR]) if part.strip()]
    for part in (*earlier[-1:], *later[:1]):
        if re.fullmatch(
            r"\W*(?!thanks|sure|done|okay|hmm|it's)\w+\W*(?<![: ])", part.rstrip(), re.IGNORECASE
        ):
            yield part
