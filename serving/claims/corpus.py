"""The corpus: the only place that evidence and rules come from. The user may replace its file."""

import hashlib
import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import msgspec

from serving.data_files import DataError, load_once, parse_json, read_text, shown
from serving.robdd import Clause

FORMAT = 1

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
TruthValues = Annotated[dict[Name, bool], msgspec.Meta(min_length=1)]


class Closed(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An object in which an unknown key is an error."""


class Source(Closed, frozen=True):
    id: Name
    derived_from: Name | msgspec.UnsetType = msgspec.UNSET


class Record(Closed, frozen=True):
    id: Name
    subject: Name
    predicate: Name
    holds: bool
    source: Name
    text: str = ""


class Rule(Closed, frozen=True):
    id: Name
    if_all: TruthValues
    then_any: TruthValues
    review_status: str

    @property
    def predicates(self) -> set[str]:
        return {*self.if_all, *self.then_any}

    @property
    def clause(self) -> Clause:
        unmet = {(predicate, not holds) for predicate, holds in self.if_all.items()}
        return frozenset({*unmet, *self.then_any.items()})


class _Document(Closed, frozen=True):
    format: int
    version: str
    domains: dict[Name, list[Name]]
    sources: list[Source]
    records: list[Record]
    rules: list[Rule]


class Corpus:
    def __init__(self, fields: Any) -> None:
        """Raises ValueError unless the parsed JSON is a sound corpus."""
        if isinstance(fields, dict) and fields.get("format", FORMAT) != FORMAT:
            raise ValueError(f"its format is {fields['format']!r}, and this code reads only format {FORMAT}.")
        document = msgspec.convert(fields, _Document)
        self.version = document.version
        self.digest = digest(fields)
        self.domains = sorted(document.domains)
        self.predicates = {predicate for listed in document.domains.values() for predicate in listed}
        _check_names(document, self.predicates)
        self.root_of = _roots(document.sources)
        self.records = {record.id: record for record in document.records}
        self.content_hashes = {record["id"]: digest(record) for record in fields["records"]}
        self.subjects = {record.subject for record in document.records}
        self.ratified_rules = {rule.id: rule for rule in document.rules if rule.review_status == "reviewed"}
        self._statements: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in document.records:
            self._statements[record.subject, record.predicate].append(record)

    def records_about(self, subject: str, predicate: str) -> list[Record]:
        return self._statements.get((subject, predicate), [])

    def denials(self, subject: str, predicate: str) -> list[Record]:
        return [record for record in self.records_about(subject, predicate) if not record.holds]


def digest(value: Any) -> str:
    """Of the value and not of its spelling, so that indentation and line ends change nothing."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(canonical.encode()).hexdigest()


def read_corpus(path: Path) -> Corpus:
    fields = parse_json(read_text(path), path)
    try:
        return Corpus(fields)
    except (ValueError, msgspec.ValidationError) as error:
        raise DataError(f"{shown(path)}: {error}") from None


served_corpus = load_once(lambda: read_corpus(Path(__file__).with_name("corpus.json")))


def _check_names(document: _Document, predicates: set[str]) -> None:
    # "Lab" and "lab " are one name misspelt. As sources they would pass for two independent roots, and as
    # subjects they would hide a denial from its claim.
    _refuse_lookalikes("source", {source.id for source in document.sources})
    _refuse_lookalikes("subject", {record.subject for record in document.records})
    _refuse_repeats("source", (source.id for source in document.sources))
    _refuse_repeats("record", (record.id for record in document.records))
    _refuse_repeats("rule", (rule.id for rule in document.rules))
    sources = {source.id for source in document.sources}
    for record in document.records:
        _require_listed(f"record {record.id!r}", {record.source}, sources, "sources")
        _require_listed(f"record {record.id!r}", {record.predicate}, predicates, "domains")
    for rule in document.rules:
        _require_listed(f"rule {rule.id!r}", rule.predicates, predicates, "domains")
    for source in document.sources:
        if not source.id.strip():
            raise ValueError("a source has a blank id. Name it.")
        if isinstance(source.derived_from, str):
            _require_listed(f"source {source.id!r}", {source.derived_from}, sources, "sources")


def _refuse_repeats(kind: str, ids: Iterable[str]) -> None:
    for repeated, count in Counter(ids).items():
        if count > 1:
            raise ValueError(f"{count} {kind}s have the id {repeated!r}. Give each its own.")


def _refuse_lookalikes(kind: str, names: set[str]) -> None:
    spellings: dict[str, str] = {}
    for name in sorted(names):
        first = spellings.setdefault(" ".join(unicodedata.normalize("NFC", name).casefold().split()), name)
        if first != name:
            raise ValueError(f"the {kind}s {first!a} and {name!a} look alike. Use one, or rename the other.")


def _require_listed(user: str, names: set[str], listed: set[str], section: str) -> None:
    if unlisted := names - listed:
        raise ValueError(f'{user} names {min(unlisted)!r}, which is not in "{section}". Add it there.')


def _roots(sources: list[Source]) -> dict[str, str]:
    parents = {source.id: source.derived_from for source in sources if isinstance(source.derived_from, str)}
    roots = {source.id: source.id for source in sources if source.id not in parents}
    for name in parents:
        descendants = set()
        while name not in roots:
            if name in descendants:
                raise ValueError(f"source {name!r} is derived from itself. Give its chain a root.")
            descendants.add(name)
            name = parents[name]
        roots.update(dict.fromkeys(descendants, roots[name]))
    return roots
