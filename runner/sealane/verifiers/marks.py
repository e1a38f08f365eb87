"""Finding where a response states answers: in boxes, in tags, after `####` or "Answer:", or in plain prose."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from sealane.verifiers.notation import SCALES, UNITS

Kind = Literal["box", "tag", "hashes", "phrase", "prose"]

# What follows "the answer is" when the writer comments on an answer and states none.
COMMENT = re.compile(
    r"(?:(?:indeed|also|now|clearly) )?(?:correct|right|fine|helpful|useful|clear|final|based|consistent|"
    r"reasonable|confirmed|verified|unique|exact|given|shown|found|obtained|rounded|expressed|in|as)\b",
    re.IGNORECASE,
)
_BOX_OR_BRACE = re.compile(r"\\(?:boxed|fbox) ?\{|\\.|[{}]")
_TAG = re.compile(r"<(/?)(?:final_)?answer>", re.IGNORECASE)
_LEAD = re.compile(
    r"(?:(?P<hashes>(?<!#)####(?!#)(?! *(?:step|explanation|solution|check|verif|note|final|answer|conclusion)))"
    r"|^A:|\b(?<!this )(?<!that )(?:(?:the |my )?(?:final |correct )?)answer\**(?: is\b:?| ?[:=]))"
    r"(?:\*\*(?=\s))?\s*(?:(?:\\\[|\$\$)\s+)?",
    re.IGNORECASE | re.MULTILINE,
)
_CLAUSE_END = re.compile(
    r"\n|[.!?]+(?=\s|$)|\.(?=\*\*)|</|[,;]? (?:because|since|which|as|but|so)\b| \((?=[a-zA-Z]{2,} )| [—–] "
    r"|, (?=(?:all|I|it|its|in|that|this|thus|hence|after|given|for|with|then|if|when|we|you|of|rounded) )"
)
SENTENCE_END = re.compile(r"\n|[.!?]+(?=\s|$)")
HEADING = re.compile(
    r"^[ #*_]{0,12}(?:(?:step )?\d{1,2}[.:)] )?(?:the |my )?(?:final )?answer[ *_]{0,6}\r?\n(?:[-=]{3,80}\r?\n)?",
    re.IGNORECASE | re.MULTILINE,
)
_CHOICES = re.compile(r"[A-J](?:, ?[A-J])+")
_MAX_CLAUSE = 4000
_MAX_MENTIONS = 50
_TOKEN = re.compile(r"[^\W\d_]{2,}:|[^\s—…。，]+")
_WORD = re.compile(r"(?![xyz]+$|[abc]{2,}$)[(\"'*]*(?:[^\W\d_][^\W\d_]+(?:['’-][^\W\d_]+)*|I|a|I['’]\w+)\W*")
_MEASURE = re.compile(rf"(?: (?:{SCALES}|{UNITS})\b(?:\^\{{?\d\}}?)?)*", re.IGNORECASE)
_ASIDE = re.compile(r"\(?([^\s(),\[\]]+)\)?")
_LINK = re.compile(r"(?:\b(?:is|are|was|were|be|equals|choose|pick)\b:?|'s|:) +", re.IGNORECASE)


@dataclass(frozen=True)
class Mark:
    """The answer is `text[start:end]`. With its marker, it is `text[opens:closes]`."""

    kind: Kind
    opens: int
    start: int
    end: int
    closes: int

    def answer(self, text: str) -> str:
        return text[self.start : self.end].strip()


def marked(text: str) -> list[Mark]:
    """The marked answers in order. Of nested marks the inner one counts, and one left open is empty."""
    marks = _innermost([*_boxes(text), *_tags(text)], [])
    return _innermost(list(_leads(text)), marks)


def _innermost(candidates: list[Mark], kept: list[Mark]) -> list[Mark]:
    openings = sorted(mark.opens for mark in (*candidates, *kept))
    closed = [(mark.start, mark.end) for mark in kept]

    def is_needed(mark: Mark) -> bool:
        holds_another = bisect_left(openings, mark.start) < bisect_left(openings, mark.end)
        before = bisect_left(closed, (mark.opens + 1, 0))
        return not holds_another and not (before and mark.opens < closed[before - 1][1])

    return sorted([*kept, *filter(is_needed, candidates)], key=lambda mark: mark.opens)


def _boxes(text: str) -> Iterator[Mark]:
    unclosed: list[re.Match[str]] = []
    for found in _BOX_OR_BRACE.finditer(text):
        if found[0].endswith("{") and found[0] != r"\{":
            unclosed.append(found)
        elif found[0] == "}" and unclosed and (opener := unclosed.pop())[0] != "{":
            yield Mark("box", opener.start(), opener.end(), found.start(), found.end())
    yield from (_left_open("box", opener) for opener in unclosed if opener[0] != "{")


def _tags(text: str) -> Iterator[Mark]:
    opener = None
    for found in _TAG.finditer(text):
        if not found[1]:
            opener = found
        elif opener:
            yield Mark("tag", opener.start(), opener.end(), found.start(), found.end())
            opener = None
    if opener:
        yield _left_open("tag", opener)


def _left_open(kind: Kind, opener: re.Match[str]) -> Mark:
    return Mark(kind, opener.start(), opener.end(), opener.end(), opener.end())


def _leads(text: str) -> Iterator[Mark]:
    leads = list(_LEAD.finditer(text))
    for lead, following in zip(leads, [*leads[1:], None], strict=False):
        start = lead.end()
        end = _clause_end(text, start, following.start() if following else len(text))
        if text.count("**", start, end) == 1 and text.endswith("**", start, end):
            end -= 2
        if lead["hashes"]:
            yield Mark("hashes", lead.start(), start, end, end)
        elif not (" is" in lead[0] and COMMENT.match(text, start, end)):
            yield Mark("phrase", lead.start(), start, end, end)


def quantities(text: str) -> list[Mark]:
    """Each run of notation that holds a digit, taken whole: the 7 of "7 + x" is no answer by itself."""
    runs: list[tuple[int, int]] = []
    joined = False
    for token in _TOKEN.finditer(text):
        if _WORD.fullmatch(token[0]):
            joined = False
            continue
        start, end = token.span()
        if joined and not text[runs[-1][1] : start].strip(" \t"):
            start = runs.pop()[0]
        runs.append((start, end))
        joined = token[0][-1] not in ".!?:;"
    found = []
    for start, end in runs:
        run = text[start:end].rstrip(".!?:;,")
        if aside := _ASIDE.fullmatch(run):
            start, run = start + aside.start(1), aside[1]
        if any(map(str.isdecimal, run)):
            measure = _MEASURE.match(text, start + len(run))
            assert measure
            found.append(Mark("prose", start, start, measure.end(), measure.end()))
    return found


def mentions(text: str, reference: str) -> list[Mark]:
    """Wherever the reference is mentioned, what its sentence asserts: all of it, or what follows its "is"."""
    spelling = re.escape(reference.strip())
    if _CHOICES.fullmatch(reference):
        spelling = "(?:, ?|,? and )".join(re.findall("[A-J]", reference))
    wanted = re.compile(rf"(?<!\w){spelling}(?!\w)", re.IGNORECASE)
    found = []
    for mention in list(wanted.finditer(text))[-_MAX_MENTIONS:]:
        window = max(0, mention.start() - _MAX_CLAUSE), mention.start()
        edges = (*SENTENCE_END.finditer(text, *window), *_LINK.finditer(text, *window))
        start = max((edge.end() for edge in edges), default=window[0])
        end = _clause_end(text, mention.end(), len(text))
        found.append(Mark("prose", start, start, end, end))
    return found


def _clause_end(text: str, start: int, limit: int) -> int:
    limit = min(limit, start + _MAX_CLAUSE)
    stop = _CLAUSE_END.search(text, start, limit)
    return start + len(text[start : stop.start() if stop else limit].rstrip())


def _whole(mark: Mark, text: str, reference: str) -> Mark:
    """The full stop in "St. Louis" ends no clause."""
    end = mark.start + len(reference)
    if mark.kind in ("box", "tag") or end <= mark.end or not text.startswith(reference, mark.start):
        return mark
    end = _clause_end(text, end, len(text))
    return replace(mark, end=end, closes=end)


def _under_heading(text: str) -> str:
    """What stands above an "Answer" heading is working, so it is blanked. Every character keeps its place."""
    headings = list(HEADING.finditer(text.rstrip()))
    finals = [heading for heading in headings if "final" in heading[0].lower()]
    start = (finals or headings)[0].end() if headings else 0
    return "\n" * start + text[start:]


def stated(text: str, reference: str) -> list[Mark]:
    """The marked answers, or failing those, whatever in the prose has the reference's shape."""
    text = _under_heading(text)
    if marks := marked(text):
        return [*marks[:-1], _whole(marks[-1], text, reference)]
    opening = text.strip().partition("\n\n")[0]
    if (
        opening
        and opening.split() == reference.split()
        and not any(map(str.isdecimal, text.partition(opening)[2]))
    ):
        start = text.index(opening)
        return [Mark("prose", start, start, start + len(opening), start + len(opening))]
    is_amount = any(map(str.isdecimal, reference)) and not _WORD.fullmatch(reference.split()[0])
    found = quantities(text) if is_amount else mentions(text, reference)
    return found or [Mark("prose", 0, 0, len(text), len(text))]
