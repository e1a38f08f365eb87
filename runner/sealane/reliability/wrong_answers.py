"""Finding the answer inside a response, and wrong answers to put in its place."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from random import Random
from typing import Any

from sealane.model.probes import Probe
from sealane.verifiers.comparators import final_answer
from sealane.verifiers.equality import same_math
from sealane.verifiers.marks import Mark, stated
from sealane.verifiers.thinking import ANY_TAG, spans_outside_thinking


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
        marks = stated(_blank_thinking(text), reference)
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


def _blank_thinking(text: str) -> str:
    """The answer to edit is the one outside the thinking. Every character keeps its place."""
    shown = ""
    for start, end in spans_outside_thinking(text, ANY_TAG) or ():
        shown += "\n" * (start - len(shown)) + text[start:end]
    return shown if shown.strip() else text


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


_NUMBER = re.compile(r"(?<![\d.])(?P<sign>[-−]?)(?P<size>\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d*\.?\d+)")
_OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
_WORDS = ("granite", "violet", "harbour", "thimble", "walrus")
_LETTER_WORDS = {"A": "Any", "B": "Both", "C": "Cannot tell", "D": "Depends", "E": "Either"}
# A decimal that differs by less than this share may be a rounding, which is a matter of policy.
_ROUNDING = Decimal("1e-4")


def wrong_answers(site: Site, seed: int) -> list[tuple[str, str]]:
    """The name of each change and the changed answer. Never empty, and none equals the reference."""
    random = Random(f"{seed} {site.answer}".encode(errors="replace"))
    changes = _structure_changes(site.answer) or list(_number_changes(site, random))
    for candidates in (changes, _word_changes(site.answer, random)):
        if kept := [(check, wrong) for check, wrong in candidates if _differs(wrong, site)]:
            return kept
    raise AssertionError("no answer equals two different words")


def _differs(wrong: str, site: Site) -> bool:
    return not same_math(wrong, site.answer) and not same_math(wrong, site.reference)


def _number_changes(site: Site, random: Random) -> Iterator[tuple[str, str]]:
    answer = site.answer
    # In "6 * 7 = 42" and "x = 42" the answer is the result. In a sentence, it is the reference if that is there.
    start = 0 if "=" in site.reference else answer.rfind("=") + 1
    numbers = list(_NUMBER.finditer(answer, start))
    # The 2 of "cm^2" or "x_2" is the last resort.
    numbers.sort(key=lambda number: answer[: number.start()].endswith(("^", "_", "^{", "_{")))
    found = next(
        (each for each in numbers[::-1] if each[0] == site.reference), numbers[0] if numbers else None
    )
    if not found or len(found[0]) > 1000 or not any(map(str.isdecimal, site.reference)):
        return
    sign, size = found["sign"], found["size"].replace(",", "")
    digit = random.choice("123456789")
    with localcontext(prec=2000):
        value = Decimal(size)
        changes = [("off by one", f"{sign}{value + 1:f}"), ("digit added in front", f"{sign}{digit}{size}")]
        if value >= 1:
            changes.append(("off by one", f"{sign}{value - 1:f}"))
        if not re.search(r"\\pm|\\mp|±|\||cos", answer):
            changes.append(("sign", size if sign else f"-{size}"))
        if "." not in size or abs(Decimal(size + digit) - value) > value * _ROUNDING:
            changes.append(("digit added at the end", f"{sign}{size}{digit}"))
        if "." not in size:  # A verifier that rounds or truncates takes it for the whole number.
            changes.append(("digit added at the end", f"{sign}{size}.4"))
        changes += [("moved point", f"{sign}{value.scaleb(shift):f}") for shift in (1, -1)]
    divisor = random.choice("379")
    changes += [("fraction of it", f"{sign}{size}/{divisor}"), ("fraction of it", f"{sign}1/{size}")]
    if "\\" in site.text:
        changes.append(("fraction of it", rf"{sign}\frac{{{size}}}{{{divisor}}}"))
    for check, number in changes:
        if number.lstrip("-−") != "1/0" and not same_math(number, found[0]):
            yield check, answer[: found.start()] + number + answer[found.end() :]


def _word_changes(answer: str, random: Random) -> Iterator[tuple[str, str]]:
    if choice := re.fullmatch(r"(\W*)([A-Ja-j])(\W*|[).:] .*)", answer):
        letter = choice[2].upper()
        other = random.choice([each for each in "ABCD" if each != letter])
        closing = choice[3].partition(" ")[0]
        yield "another choice", choice[1] + (other if choice[2].isupper() else other.lower()) + closing
        if letter in _LETTER_WORDS:
            yield "a word with that letter", _LETTER_WORDS[letter]
    if opposite := _OPPOSITES.get(answer.lower()):
        yield "the opposite", opposite.title() if answer.istitle() else opposite
    for word in random.sample(_WORDS, 2):
        yield "another word", word
    yield "negation", f"not {answer}"


def _structure_changes(answer: str) -> list[tuple[str, str]]:
    """A comparator may ignore some field of an object, so all of them change at once."""
    try:
        value = json.loads(answer)
    except (ValueError, RecursionError):
        return []
    if not isinstance(value, list | dict):
        return []
    changes = [("every value changed", _changed(value))]
    if isinstance(value, list) and value:
        changes.append(("one item changed", [*value[:-1], _changed(value[-1])]))
    return [(check, json.dumps(changed, ensure_ascii=False)) for check, changed in changes]


def _changed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_changed, value)) or [_WORDS[0]]
    if isinstance(value, dict):
        return {key: _changed(inner) for key, inner in value.items()} or {_WORDS[0]: 1}
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return abs(value) * 2 + 1
    return _WORDS[value == _WORDS[0]]
