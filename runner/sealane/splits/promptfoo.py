"""promptfoo's tests as a table of inputs and golds. Only an assertion of equality says what the answer is."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from sealane.base.errors import InputError
from sealane.base.text import brief, listing, plural, quoted_list
from sealane.splits.rows import ImportOptions
from sealane.tables.table import Table

_GOLD = "__expected"
_ASSERTION_COLUMN = re.compile("__expected", re.IGNORECASE)
# In CSV, a cell that starts with none of promptfoo's assertion types is the expected text.
_TYPED_CELL = re.compile(
    r"""(?P<type>(?:not-)?(?:
        equals|regex|starts-with|i?contains(?:-[a-z]+)?|is-(?:json|sql|xml|html|refusal|valid-[a-z-]+)
        |javascript|python|ruby|webhook|fn|eval|grade|(?:llm|search|agent)-rubric|g-eval|pi|factuality
        |model-graded-[a-z]+|(?:answer|context|conversation)-(?:relevance|recall|faithfulness)|select-best|max-score
        |similar|classifier|moderation|guardrails|levenshtein|rouge-[nls]|[bg]leu|meteor|perplexity(?:-score)?
        |cost|latency|finish-reason|word-count|tool-call-f1|skill-used|trace-[a-z-]+|trajectory
    ))(?:\([0-9.]+\))?(?::(?P<value>.*))?""",
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_COMPUTED = re.compile(r"^(?:file://|package:)|\{\{|\{%")
_REWRITING = ("transform", "transformVars", "postprocess", "prefix", "suffix")


class _Test(NamedTuple):
    variables: Any
    assertions: list[Any]
    settings: dict[str, Any]
    description: Any


class _NotImported(Exception):
    """Says why a test gives no case."""


def is_promptfoo(table: Table, options: ImportOptions) -> bool:
    """Naming another column as the gold reads the file as any other table."""
    if options.gold is not None and not _ASSERTION_COLUMN.match(options.gold):
        return False
    names = set(table.columns)
    return any(map(_ASSERTION_COLUMN.match, names)) or bool(
        "vars" in names and names & {"assert", "defaultTest"}
    )


def as_plain_table(table: Table, options: ImportOptions) -> tuple[Table, ImportOptions, list[str]]:
    """The tests that give a case, the options that read them, and warnings that list what was left out."""
    plain = Table(
        table.where, unit=table.unit, of_text=table.of_text, delimiter=table.delimiter, notes=table.notes
    )
    plain.is_untyped, plain.empty = table.is_untyped, table.empty
    inputs: dict[str, None] = {}
    left_out, unchecked, answer_names = [], set(), set()
    for line, row in zip(table.lines, table.rows, strict=True):
        test = _from_fields(row) if "vars" in table.columns else _from_cells(row, table)
        try:
            gold, answer_name = _gold(test)
        except _NotImported as why:
            left_out.append(f"{table.place(line)}: {why}")
            continue
        answer_names.add(answer_name)
        unchecked |= set(map(_type, test.assertions)) - {"equals"}
        inputs |= dict.fromkeys(test.variables)
        about = {"__description": test.description} if test.description else {}
        plain.add(line, test.variables | about | {_GOLD: gold})
    warnings = (
        [f"Not imported: {plural(len(left_out), 'promptfoo test')}.\n{listing(left_out)}"] if left_out else []
    )
    if not plain.rows:
        raise InputError(
            f"no promptfoo test in {table.where} gives an answer to compare with.\n{listing(left_out)}"
        )
    if unchecked:
        warnings.append(
            f"Not imported: the assertions {quoted_list(sorted(unchecked))} that stand beside an equality."
        )
    plain.columns = list(
        dict.fromkeys(name for row in plain.rows for name in row if name not in answer_names)
    )
    asked = [name.removeprefix("vars.") for name in options.input if name != "vars"]
    chosen = asked or [name for name in inputs if name not in answer_names]
    return plain, replace(options, input=tuple(chosen), gold=_GOLD), warnings


def _from_fields(row: dict[str, Any]) -> _Test:
    shared = row.get("defaultTest") or {}
    if not isinstance(shared, dict):
        return _Test(shared, [], {}, None)
    variables: Any = {}
    assertions, settings = list[Any](), dict[str, Any]()
    for part in (shared, row):
        own, listed, options = part.get("vars") or {}, part.get("assert") or [], part.get("options")
        variables = variables | own if isinstance(own, dict) and isinstance(variables, dict) else own
        assertions += listed if isinstance(listed, list) else [listed]
        settings |= (options if isinstance(options, dict) else {}) | {
            "threshold": part.get("threshold") or settings.get("threshold")
        }
    return _Test(variables, assertions, settings, row.get("description"))


def _from_cells(row: dict[str, Any], table: Table) -> _Test:
    names = [name for name in table.columns if not name.startswith("__") and name not in table.unnamed]
    cells = [str(cell).strip() for name, cell in row.items() if _ASSERTION_COLUMN.match(name)]
    assertions = [
        {"type": found["type"], "value": found["value"] and found["value"].strip()}
        if (found := _TYPED_CELL.fullmatch(cell))
        else {"type": "equals", "value": cell}
        for cell in filter(None, cells)
    ]
    settings = {name.removeprefix("__").lower(): cell for name, cell in row.items() if name.startswith("__")}
    return _Test(
        {name: row.get(name, "") for name in names}, assertions, settings, settings.get("description")
    )


def _type(assertion: Any) -> str:
    return str(assertion.get("type", "$ref") if isinstance(assertion, dict) else assertion)


def _gold(test: _Test) -> tuple[Any, str | None]:
    """The one value that the output must equal, and the variable that holds it, if one does."""
    if isinstance(test.variables, str):
        raise _NotImported(f"it is loaded from {brief(test.variables, 60)}")
    if not (isinstance(test.variables, dict) and test.variables):
        raise _NotImported("it has no variables written in it")
    equalities = [each for each in test.assertions if isinstance(each, dict) and _type(each) == "equals"]
    if not equalities:
        kinds = quoted_list(list(map(_type, test.assertions)))
        raise _NotImported(f"it asserts {kinds}, and no equality" if kinds else "it asserts nothing")
    _check_literal(test, equalities)
    gold, name = equalities[0].get("value"), None
    if isinstance(gold, str) and (found := _VARIABLE.fullmatch(gold)) and found[1] in test.variables:
        gold, name = test.variables[found[1]], found[1]
    if gold is None or (isinstance(gold, str) and _COMPUTED.search(gold)):
        raise _NotImported(f"its expected value, {brief(gold, 60)}, is not written out")
    return gold, name


def _check_literal(test: _Test, equalities: list[dict[str, Any]]) -> None:
    if any(each.get("value") != equalities[0].get("value") for each in equalities):
        raise _NotImported("it asserts equality with several values")
    for key in _REWRITING:
        if any(part.get(key) for part in (test.settings, *equalities)):
            raise _NotImported(f"its `{key}` changes the prompt or the output")
    if (test.settings.get("threshold") and len(test.assertions) > 1) or str(
        equalities[0].get("weight")
    ) == "0":
        raise _NotImported("by its threshold or weights, it can pass without the equality")
    for name, value in test.variables.items():
        if isinstance(value, str) and value.startswith(("file://", "package:")):
            raise _NotImported(f"its variable {brief(name, 40)} is loaded from {brief(value, 60)}")
        if (
            isinstance(value, list)
            and value
            and isinstance(value[0], str)
            and not test.settings.get("disableVarExpansion")
        ):
            raise _NotImported(f"its variable {brief(name, 40)} is a list, which stands for several tests")
