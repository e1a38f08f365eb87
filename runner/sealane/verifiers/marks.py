"""Finding where a response states answers: in boxes, in tags, after `####` or "Answer:", or in plain prose."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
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
    r"|, (?=[a-zA-Z]{2,} [a-zA-Z]{2})(?!(?:and|or) )"
)
SENTENCE_END = re.compile(r"\n|[.!?]+(?=\s|$)")
_MAX_CLAUSE = 4000
_TOKEN = re.compile(r"\S+")
_WORD = re.compile(r"[(\"'*]*(?:[^\W\d_][^\W\d_]+(?:['’-][^\W\d_]+)*|I|a|I['’]\w+)\W*")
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
        limit = min(following.start() if following else len(text), start + _MAX_CLAUSE)
        stop = _CLAUSE_END.search(text, start, limit)
        end = stop.start() if stop else limit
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
        if joined and "\n" not in text[runs[-1][1] : start]:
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
    """For each sentence that holds the reference, what it asserts: all of it, or what follows its "is"."""
    wanted = re.compile(rf"(?<!\w){re.escape(reference.strip())}(?!\w)", re.IGNORECASE)
    found, start = [], 0
    for end, following in [*(stop.span() for stop in SENTENCE_END.finditer(text)), (len(text), 0)]:
        if mention := wanted.search(text, start, end):
            begins = max((link.end() for link in _LINK.finditer(text, start, mention.start())), default=start)
            stop = _CLAUSE_END.search(text, mention.end(), end)
            ends = stop.start() if stop else end
            found.append(Mark("prose", begins, begins, ends, ends))
        start = following
    return found


def stated(text: str, reference: str) -> list[Mark]:
    """The marked answers, or failing those, whatever in the prose has the reference's shape."""
    if marks := marked(text):
        return marks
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
