"""Finding the rows of a JSON or YAML document: along the path that `--records` gives, or by its shape."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from sealane.base.errors import InputError
from sealane.base.text import brief, plural, quoted_list
from sealane.tables.table import ID_NAMES, Layout, Table, descend, path_steps, plain_name


def find_records(table: Table, documents: list[Any], layout: Layout) -> Iterator[Any]:
    """Several documents, such as the lines of JSON Lines, are read as a list of them would be."""
    if layout.records is None:
        if len(documents) == 1:
            return iter(_by_shape(table, documents[0]))
        return (row for each in documents for row in (each if _is_list_of(dict, each) else [each]))
    steps = path_steps(layout.records.removeprefix("$."))
    steps = steps[1:] if steps[0] == "" else steps
    if len(documents) == 1:
        if steps in (["tests"], ["tests", "*"]) and _is_promptfoo_config(documents[0]):
            return iter(_promptfoo_tests(table, documents[0]))
        return _PathReader(table, layout).rows(documents[0], steps)
    is_of_lists = _is_list_of(list, documents)
    return _PathReader(table, layout).rows(
        documents, steps if steps[:1] == ["*"] and not is_of_lists else ["*", *steps]
    )


class _PathReader:
    """Follows a path in which `*` stands for every item. A row takes what it lacks from the objects around it."""

    def __init__(self, table: Table, layout: Layout) -> None:
        self._table, self._layout = table, layout
        self._named = {plain_name(name) for asked in layout.named for name in (asked, path_steps(asked)[0])}
        self._found = self._missing = 0

    def rows(self, document: Any, steps: list[str]) -> Iterator[Any]:
        yield from self._walk(document, steps, {}, varies=False)
        table, path = self._table, self._layout.records
        if not self._found:
            top = f" Its keys are {quoted_list(list(document))}." if isinstance(document, dict) else ""
            top = (
                " It is a list, so start the path with *."
                if isinstance(document, list) and steps[0] != "*"
                else top
            )
            raise InputError(
                f"{table.where} has no list at {path!r}, which {table.option('records')} names.{top}"
            )
        if self._missing:
            table.notes.append(f"Passed over {plural(self._missing, 'place')} with nothing at {path!r}.")

    def _walk(self, value: Any, steps: list[str], around: dict[str, Any], *, varies: bool) -> Iterator[Any]:
        if value is UNSET or value is None:
            self._missing += 1
        elif not steps:
            if not (varies or isinstance(value, list)):
                return
            self._found += 1
            for row in value if isinstance(value, list) else [value]:
                yield _with(row, around)
        elif steps[0] != "*":
            if isinstance(value, dict):
                lent = {
                    key: field
                    for key, field in value.items()
                    if key != steps[0] and self._lends(key, field, varies)
                }
                around = around | lent
            yield from self._walk(descend(value, steps[:1]), steps[1:], around, varies=varies)
        elif not isinstance(value, list | dict):
            self._missing += 1
        else:
            for item in value.values() if isinstance(value, dict) else value:
                is_row = len(steps) == 1 and not _is_list_of(dict, item)
                yield from self._walk([item] if is_row else item, steps[1:], around, varies=True)

    def _lends(self, key: str, field: Any, varies: bool) -> bool:
        """Unless it is asked for, no row takes what all of them would, a group's id, or another list of rows."""
        if (name := plain_name(key)) in self._named:
            return True
        return varies and name not in ID_NAMES and not (field and _is_list_of(dict, field))


def _with(row: Any, around: dict[str, Any]) -> Any:
    if not (around and row and isinstance(row, dict)):
        return row
    return row | {key: field for key, field in around.items() if key not in row}


def _by_shape(table: Table, document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InputError(f"{table.where} holds {brief(document, 40)}, and not a list of objects.")
    names: Any = document.get("columns")
    if _is_list_of(str, names) and len(set(names)) == len(names) and _is_list_of(list, document.get("data")):
        # pandas' "split" form
        return [
            dict(zip(names, row, strict=True)) if len(row) == len(names) else row for row in document["data"]
        ]
    if _is_promptfoo_config(document):
        return _promptfoo_tests(table, document)
    lists = [key for key, value in document.items() if value and _is_list_of(dict, value)]
    if len(lists) > 1:
        raise InputError(
            f"{table.where} has rows under {quoted_list(lists)}. Choose with {table.option('records')} KEY."
        )
    if lists:
        table.notes.append(
            f"The rows are under {brief(lists[0], 40)}. {table.option('records')} names another list."
        )
        return list(document[lists[0]])
    if rows := _by_column(list(document), list(document.values())):
        table.notes.append("Each key was read as a column. If the object is one row, pass --format jsonl.")
    return rows or [document]


def _is_promptfoo_config(document: Any) -> bool:
    names = set(document) if isinstance(document, dict) else set()
    return "tests" in names and bool(names & {"prompts", "providers", "defaultTest"})


def _promptfoo_tests(table: Table, config: dict[str, Any]) -> list[Any]:
    """Each test with the `defaultTest`. The configuration's other lists are no rows."""
    tests = config["tests"] if isinstance(config["tests"], list) else [config["tests"]]
    if config.get("scenarios"):
        table.notes.append("Not imported: the tests under `scenarios`.")
    if not _is_list_of(str, tests):  # A test that names a file is listed as not imported, beside the others.
        tests = [{"vars": test} if isinstance(test, str) else test for test in tests]
    shared = {key: config[key] for key in ["defaultTest"] if key in config}
    return [_with(test, shared) for test in tests]


def _is_list_of(kind: type, values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def _by_column(names: list[str], columns: list[Any]) -> list[Any] | None:
    """The rows of a document that holds a list for each column, or an object by row number as pandas writes."""
    if _is_list_of(dict, columns) and all(
        column.keys() == columns[0].keys() and all(map(str.isdigit, column)) for column in columns
    ):
        columns = [[column[key] for key in columns[0]] for column in columns]
    if _is_list_of(list, columns) and len(set(map(len, columns))) == 1:
        return [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return None
