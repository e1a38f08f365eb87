"""The served subjects, indexed so that a question's cost does not depend on their size."""

from collections import defaultdict
from pathlib import Path

from serving.curriculum.families import relations_covered_by
from serving.curriculum.rows import Row, read_ratified_rows
from serving.curriculum.words import agreeing_phrases
from serving.data_files import DataError, load_once, shown


class Subject:
    def __init__(self, name: str, rows: list[Row]) -> None:
        self.name = name
        self.rows = rows
        self.vocabulary = {term for row in rows for term in (row.subject, row.object)}
        self.family_of: dict[str, str] = {}
        """The family of every relation phrase that this subject covers."""
        for connective in sorted({row.connective for row in rows}):
            self.family_of.update(relations_covered_by(connective))
        self._edges: defaultdict[tuple[str, str, str], list[Row]] = defaultdict(list)
        for row in rows:
            self._edges[row.subject, row.connective, row.object].append(row)

    def rows_bearing_on(self, left: str, relation: str, right: str) -> list[Row]:
        edges = ((left, connective, right) for connective in agreeing_phrases(relation))
        return sorted(row for edge in edges for row in self._edges.get(edge, ()))


class Curricula:
    def __init__(self, folder: Path) -> None:
        try:
            paths = sorted(path for path in folder.iterdir() if path.suffix == ".jsonl")
        except OSError as error:
            raise DataError(f"cannot read the curricula in {shown(folder)}: {error.strerror}") from None
        self.subjects = [
            Subject(path.stem, read_ratified_rows(path)) for path in paths if not path.name.startswith(".")
        ]
        self.teaching: dict[str, list[Subject]] = {}
        """For each term, the subjects whose vocabulary holds it."""
        for subject in self.subjects:
            for term in subject.vocabulary:
                self.teaching.setdefault(term, []).append(subject)


served_curricula = load_once(lambda: Curricula(Path(__file__).parent.parent / "curricula"))
