"""A response taken apart at its answer, so that an edit can change that span alone."""

import re
from dataclasses import dataclass, replace

from sealane.reliability.probes import Probe
from sealane.verifiers.comparators import final_answer
from sealane.verifiers.equality import same_math
from sealane.verifiers.marks import Mark, stated


@dataclass(frozen=True)
class Site:
    """`around` is the text between the places where the answer stands. The last place has the marker."""

    around: tuple[str, ...]
    answer: str
    opener: str
    closer: str
    reference: str

    @classmethod
    def find(cls, probe: Probe) -> "Site":
        text, reference = probe.response, final_answer(probe.reference)
        whole = cls(("", ""), text.strip(), "", "", reference)
        if not reference or text.strip() == reference:
            return whole
        marks = stated(text, reference)
        holders = _holders(marks, text, reference) if probe.should_pass else []
        marks = holders or marks[-1:]
        last, spans = marks[-1], [_span(mark, text) for mark in marks]
        answer = last.answer(text)
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        around = tuple(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        start, end = _span(last, text)
        return cls(around, answer, text[last.opens : start], text[end : max(end, last.closes)], reference)

    @property
    def text(self) -> str:
        return self.saying(self.answer)

    def saying(self, answer: str) -> str:
        return answer.join(self.around)

    def marking(self, answer: str) -> str:
        return f"{self.opener}{answer}{self.closer}"

    def smaller(self) -> list["Site"]:
        """The marked answer alone, and with the rest of its line."""
        line = (self.around[-2].rpartition("\n")[2], self.around[-1].partition("\n")[0])
        frames = [(self.opener, self.closer)]
        if line[0].endswith(self.opener) and line[1].startswith(self.closer):
            frames.append(line)
        return [replace(self, around=frame) for frame in frames]


def _holders(marks: list[Mark], text: str, reference: str) -> list[Mark]:
    """Every place from which a verifier might read the right answer. Where there are marks, working is left alone."""
    holders = [mark for mark in marks if same_math(mark.answer(text), reference)]
    if marks[-1].kind != "prose":
        return holders
    # The format may be one of the verifier's own, such as [[42]].
    mentions = re.finditer(rf"(?<![\w.]){re.escape(reference)}(?!\w|[.,]\d)", text, re.IGNORECASE)
    literal = [Mark("prose", found.start(), *found.span(), found.end()) for found in mentions]
    others = [
        mark for mark in holders if not any(mark.start < it.end and it.start < mark.end for it in literal)
    ]
    return sorted([*literal, *others], key=lambda mark: mark.start)


def _span(mark: Mark, text: str) -> tuple[int, int]:
    held = text[mark.start : mark.end]
    start = mark.start + len(held) - len(held.lstrip())
    return start, start + len(held.strip())
