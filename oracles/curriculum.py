"""The oracle of the curriculum_serve lane, written from its contract and sharing no code with the decider."""

import codecs
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

Phrase = tuple[str, ...]

_CURRICULA = Path(__file__).resolve().parent.parent / "serving" / "curricula"
_FAMILIES = (("causes", "reveals"), ("requires", "enables"), ("precedes",), ("opposes",), ("supports",))
_IRREGULAR = {"have": "has", "be": "is", "quiz": "quizzes", "gas": "gases"}
_ADVERBS = {"also", "always", "never", "often", "sometimes"}
_ARTICLES = {"a", "an", "the"}
_SPELLING = str.maketrans({"_": " ", "\u2010": "-", "\u2011": "-", "\u2019": "'"})
_LINE_END = re.compile(r"\r\n|\r|\n")
_LONGEST_BODY = 200
_LONGEST_PATH = 8


def _words(text: str) -> Phrase:
    return tuple(unicodedata.normalize("NFC", text).casefold().translate(_SPELLING).split())


def _third_person_forms(base: str) -> Iterator[str]:
    """Every rule that fits gives a form: the rules do not exclude each other."""
    if not base.endswith("s"):
        yield base + "s"
    if re.search(r"(ss|sh|ch|x|zz|tz|o|ias|[^aeiou]us)$", base):
        yield base + "es"
    if re.search(r"[^aeiou]y$", base):
        yield base[:-1] + "ies"
    if base in _IRREGULAR:
        yield _IRREGULAR[base]


@lru_cache(maxsize=4096)
def _agreeing(phrase: Phrase) -> frozenset[Phrase]:
    """List all phrases that agree with this one, so that rows are looked up and never scanned."""
    found = {phrase}
    for place, word in enumerate(phrase):
        guesses = (word[:-1], word[:-2], word[:-3] + "y", *_IRREGULAR)
        bases = [base for base in guesses if word in _third_person_forms(base)]
        for other in (*bases, *_third_person_forms(word)):
            found.add((*phrase[:place], other, *phrase[place + 1 :]))
        if not (word.endswith("ly") or word in _ADVERBS):
            break
    return frozenset(found)


@lru_cache(maxsize=4096)
def _family_connectives(phrase: Phrase) -> frozenset[Phrase]:
    agreeing = _agreeing(phrase)
    for family in _FAMILIES:
        if any((member,) in agreeing for member in family):
            return frozenset(form for member in family for form in _agreeing((member,)))
    return agreeing


class _Frontier:
    """One end of a search: the terms that its latest step reached, and the layers behind them."""

    def __init__(self, start: int, neighbours: dict[int, set[int]]) -> None:
        self.neighbours = neighbours
        self.terms: Set[int] = {start}
        self.behind: list[Set[int]] = []

    def next_sets(self) -> list[set[int]]:
        return [self.neighbours[term] for term in self.terms if term in self.neighbours]

    def advance(self, next_sets: list[set[int]]) -> None:
        self.behind.append(self.terms)
        if len(next_sets) == 1:
            # A hub's neighbours are borrowed, not copied. Meeting a term twice never shortens a path.
            self.terms = next_sets[0]
            return
        reached = set[int]().union(*next_sets)
        for layer in self.behind:
            reached = reached - layer
        self.terms = reached


class _Graph:
    def __init__(self, edges: Iterator[tuple[int, int]]) -> None:
        self.successors: dict[int, set[int]] = defaultdict(set)
        self.predecessors: dict[int, set[int]] = defaultdict(set)
        for source, target in edges:
            self.successors[source].add(target)
            self.predecessors[target].add(source)

    def distance(self, source: int, target: int) -> int | None:
        """Look for one edge that joins the two frontiers, so that a path is never empty."""
        ends = (_Frontier(source, self.successors), _Frontier(target, self.predecessors))
        for length in range(1, _LONGEST_PATH + 1):
            near, far = ends if len(ends[0].terms) <= len(ends[1].terms) else ends[::-1]
            next_sets = near.next_sets()
            if not all(map(far.terms.isdisjoint, next_sets)):
                return length
            if not next_sets or length == _LONGEST_PATH:
                break
            # The smaller frontier may hold a hub, and then the larger one is cheaper to advance.
            cost = sum(map(len, next_sets))
            if cost > len(far.terms) and sum(map(len, far_sets := far.next_sets())) < cost:
                near, next_sets = far, far_sets
            near.advance(next_sets)
        return None


class _Subject:
    """The ratified rows of one file. Terms are numbered, as numbers are quicker to hash than phrases."""

    def __init__(self) -> None:
        self.terms: dict[Phrase, int] = {}
        self.negated_by_edge: dict[Phrase, dict[tuple[int, int], set[bool]]] = {}
        self.connective_lengths: set[int] = set()
        self.graphs: dict[frozenset[Phrase], _Graph] = {}

    def teach(self, left: Phrase, connective: Phrase, right: Phrase, negated: bool) -> None:
        source = self.terms.setdefault(left, len(self.terms))
        target = self.terms.setdefault(right, len(self.terms))
        self.negated_by_edge.setdefault(connective, {}).setdefault((source, target), set()).add(negated)
        self.connective_lengths.add(len(connective))

    def name(self, phrase: Phrase) -> Phrase | None:
        if phrase in self.terms:
            return phrase
        return phrase[1:] if phrase[0] in _ARTICLES and phrase[1:] in self.terms else None

    def covers(self, phrase: Phrase) -> bool:
        # Agreement keeps a phrase's length, so most phrases need not be inflected at all.
        return len(phrase) in self.connective_lengths and any(
            connective in self.negated_by_edge for connective in _family_connectives(phrase)
        )

    def covers_part_of(self, phrase: Phrase) -> bool:
        return any(
            self.covers(phrase[start : start + length])
            for length in self.connective_lengths
            if length < len(phrase)
            for start in range(len(phrase) - length + 1)
        )

    def negations(self, left: Phrase, middle: Phrase, right: Phrase) -> set[bool]:
        """Give the values of `negated` among the rows that bear on a reading."""
        edge = self.terms[left], self.terms[right]
        return {
            negated
            for connective in _agreeing(middle)
            for negated in self.negated_by_edge.get(connective, {}).get(edge, ())
        }

    def distance(self, left: Phrase, middle: Phrase, right: Phrase) -> int | None:
        family = frozenset(filter(self.negated_by_edge.__contains__, _family_connectives(middle)))
        if family not in self.graphs:
            self.graphs[family] = _Graph(
                edge
                for connective in family
                for edge, negations in self.negated_by_edge[connective].items()
                if False in negations
            )
        return self.graphs[family].distance(self.terms[left], self.terms[right])


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key!r} is repeated")
        fields[key] = value
    return fields


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_JSON = json.JSONDecoder(object_pairs_hook=_unique_keys, parse_constant=_refuse_constant)


def _lines(path: Path) -> list[str]:
    data = path.read_bytes()
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    if encoding == "utf-8":
        data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return _LINE_END.split(data.decode(encoding))
    except UnicodeDecodeError as error:
        number = len(_LINE_END.split(data[: error.start].decode(encoding, "replace")))
        raise ValueError(f"{path}, line {number}: not valid {encoding}; save the file as UTF-8") from error


def _phrase_field(row: dict[str, Any], field: str) -> Phrase:
    text = row.get(field)
    if not isinstance(text, str) or not (phrase := _words(text)):
        raise ValueError(f"{field} must be a string of at least one word")
    return phrase


def _add_row(line: str, subject: _Subject, chain_ids: set[str]) -> None:
    try:
        row = _JSON.decode(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON at column {error.colno}: {error.msg}") from error
    if not isinstance(row, dict):
        raise ValueError("a row must be a JSON object")
    chain_id = row.get("chain_id")
    if type(chain_id) not in (str, int) or not str(chain_id).strip():
        raise ValueError("chain_id must be a non-blank string or an integer")
    if str(chain_id) in chain_ids:
        raise ValueError(f"chain_id {chain_id!r} is already used in this file")
    chain_ids.add(str(chain_id))
    left, connective, right = (_phrase_field(row, field) for field in ("subject", "connective", "object"))
    if not isinstance(row.get("review_status"), str):
        raise ValueError("review_status must be a string")
    negated = row.get("negated", False)
    if not isinstance(negated, bool):
        raise ValueError("negated must be true or false")
    if row["review_status"] == "reviewed":
        subject.teach(left, connective, right, negated)


def _read_subject(path: Path) -> _Subject:
    subject = _Subject()
    chain_ids: set[str] = set()
    for number, line in enumerate(_lines(path), start=1):
        try:
            if line.strip():
                _add_row(line, subject, chain_ids)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{path}, line {number}: {error}") from error
    return subject


@cache
def _load(folder: Path) -> list[_Subject] | str:
    """Give the subjects, or what is wrong with them: a broken curriculum is read only once, too."""
    try:
        return [
            _read_subject(path)
            for path in sorted(folder.iterdir())
            if path.name.endswith(".jsonl") and not path.name.startswith(".") and not path.is_dir()
        ]
    except (ValueError, OSError) as error:
        return str(error)


class _Placement(NamedTuple):
    subject: _Subject
    left: Phrase
    middle: Phrase
    right: Phrase
    articles_dropped: int


def _placements(body: Phrase, subject: _Subject) -> Iterator[_Placement]:
    lefts = [(end, term) for end in range(1, len(body) - 1) if (term := subject.name(body[:end]))]
    rights = [(start, term) for start in range(2, len(body)) if (term := subject.name(body[start:]))]
    for end, left in lefts:
        for start, right in rights:
            if end < start:
                middle = body[end:start]
                yield _Placement(subject, left, middle, right, len(body) - len(left + middle + right))


def _why_no_reading(placements: list[_Placement]) -> str:
    shortest = min(len(placement.middle) for placement in placements)
    closest = [placement for placement in placements if len(placement.middle) == shortest]
    if any("not" in placement.middle or "never" in placement.middle for placement in closest):
        return "question_shape_out_of_band"
    subjects = {each.subject for each in closest if not each.subject.covers_part_of(each.middle)}
    if not subjects:
        return "untaught_vocabulary"
    return "ambiguous_reading" if len(subjects) > 1 else "out_of_curriculum"


def _read_question(question: object, subjects: list[_Subject]) -> _Placement | str:
    """Give the question's one reading, or the reason to decline it."""
    words = _words(question.rstrip().removesuffix("?")) if isinstance(question, str) else ()
    body = words[1:]
    if words[:1] != ("does",) or not 3 <= len(body) <= _LONGEST_BODY:
        return "question_shape_out_of_band"
    placements = [placement for subject in subjects for placement in _placements(body, subject)]
    if not placements:
        return "untaught_vocabulary"
    readings = [placement for placement in placements if placement.subject.covers(placement.middle)]
    if not readings:
        return _why_no_reading(placements)
    fewest = min(reading.articles_dropped for reading in readings)
    kept, *rivals = (reading for reading in readings if reading.articles_dropped == fewest)
    holders = sum(kept.left in subject.terms and kept.right in subject.terms for subject in subjects)
    return "ambiguous_reading" if rivals or holders > 1 else kept


def derive(question: object) -> dict[str, Any]:
    """Give the verdict and the shortest path, or a decline. A malformed curriculum raises ValueError."""
    subjects = _load(_CURRICULA)
    if isinstance(subjects, str):
        raise ValueError(subjects)
    reading = _read_question(question, subjects)
    if isinstance(reading, str):
        return {"decline": reading}
    subject, left, middle, right, _ = reading
    negations = subject.negations(left, middle, right)
    if len(negations) > 1:
        return {"decline": "contradictory_curriculum"}
    verdict = "unknown" if not negations else "refuted" if True in negations else "entailed"
    return {"answer": verdict, "trace": {"shortest_path": subject.distance(left, middle, right)}}


def shortest_path(question: object) -> int | None:
    """Give the edges on the shortest taught path, or None if there is none or the question is declined."""
    length: int | None = derive(question).get("trace", {}).get("shortest_path")
    return length
