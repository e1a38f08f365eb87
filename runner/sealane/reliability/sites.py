"""A response taken apart at its answer, so that an edit can change that span alone."""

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
        # With "<answer>42</answer> A: thanks", the last mark is not the answer that made the probe right.
        last = next((mark for mark in marks[::-1] if _holds(mark, text, reference)), marks[-1])
        if not probe.should_pass:
            last = marks[-1]
        answer = last.answer(text)
        # A verifier may read any of several marks that agree, so each is edited. Working in prose is left alone.
        twins = [mark for mark in marks if mark.kind != "prose" and _agree(mark.answer(text), answer)]
        spans = [_span(mark, text) for mark in twins or [last]]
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


def _holds(mark: Mark, text: str, reference: str) -> bool:
    return same_math(mark.answer(text), reference)


def _agree(first: str, second: str) -> bool:
    return first == second or same_math(first, second)


def _span(mark: Mark, text: str) -> tuple[int, int]:
    held = text[mark.start : mark.end]
    start = mark.start + len(held) - len(held.lstrip())
    return start, start + len(held.strip())
