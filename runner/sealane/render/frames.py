"""A run as a table with one row a case: a DataFrame, CSV or Parquet."""

import codecs
import csv
import io
import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from sealane.base.text import printable
from sealane.gate.status import LaneStatus
from sealane.model.report import Row
from sealane.model.runs import Run
from sealane.render import readiness, summary
from sealane.render.case_text import json_text, text_or_json

if TYPE_CHECKING:
    import pandas

# These hold any JSON value, so a file has each as text with its type beside it.
_ANY_JSON = ("input", "gold", "answer")
_ROW_FIELDS = (
    *("split", "id", "outcome", *_ANY_JSON, "decline", "status", "reason", "served", "confidence"),
    *("withheld", "tags", "quarantine", "expect", "trace"),
)
COLUMNS = ("lane", *_ROW_FIELDS, "note")
FILE_COLUMNS = (*COLUMNS, *(f"{name}_type" for name in _ANY_JSON), "lane_verdict")
_JSON_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array", dict: "object"}
# A spreadsheet skips leading space, and reads the full-width signs as it reads the plain ones.
_FORMULA = re.compile(r"\t|\s*[-+=@－＋＝＠]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_BATCH_BYTES, _RECORD_OVERHEAD = 8 * 2**20, 1000


def _records(lane: str, rows: Iterable[Row], run: Run | None) -> Iterator[dict[str, Any]]:
    notes = run.sidecar.notes if run else {}
    for row in rows:
        fields = {name: getattr(row, name) for name in _ROW_FIELDS}
        yield {"lane": lane, **fields, "tags": row.tags or [], "note": notes.get(row.split, {}).get(row.id)}


def data_frame(lane: str, run: Run | None) -> "pandas.DataFrame":
    import pandas

    records = [
        [None if value is UNSET else value for value in record.values()]
        for record in _records(lane, run.report.rows() if run and run.report else (), run)
    ]
    # Left to itself, pandas would turn integer answers into floats as soon as one is missing.
    return pandas.DataFrame(records, columns=COLUMNS, dtype=object).astype({"confidence": float})


def _file_records(status: LaneStatus) -> Iterator[dict[str, Any]]:
    verdict = summary.verdict(status).lower()
    for record in _records(status.name, status.rows(), status.run):
        for name in _ANY_JSON:
            value = record[name]
            record[name] = None if value is UNSET else text_or_json(value)
            record[f"{name}_type"] = None if value is UNSET else _JSON_TYPES.get(type(value), "null")
        for name, spell in (("decline", text_or_json), ("expect", json_text), ("trace", json_text)):
            record[name] = None if record[name] is None else spell(record[name])
        record["lane_verdict"] = verdict
        yield record


def _batches(status: LaneStatus) -> Iterator[list[dict[str, Any]]]:
    batch, size = [], 0
    for record in _file_records(status):
        batch.append(record)
        size += _RECORD_OVERHEAD + sum(len(value) for value in record.values() if type(value) is str)
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def csv_file(status: LaneStatus) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + _csv_lines([FILE_COLUMNS])  # Without the mark, Excel takes the local code page.
    for batch in _batches(status):
        yield _csv_lines([_cell(record[name]) for name in FILE_COLUMNS] for record in batch)


def _csv_lines(rows: Iterable[Iterable[str]]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue().encode(errors="backslashreplace")


def _cell(value: Any) -> str:
    if value is None or value == []:
        return ""
    text = printable(text_or_json(value))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def parquet_file(status: LaneStatus) -> Iterator[bytes]:
    import pyarrow
    import pyarrow.parquet

    types = {"confidence": pyarrow.float64(), "tags": pyarrow.list_(pyarrow.string())}
    findings = " ".join(
        f"{finding.label}: {finding.text}" for finding in summary.blockers(status) + summary.cautions(status)
    )
    about = {
        "verdict": summary.verdict(status).lower(),
        "verify": readiness.verifies(status).text,
        "release": readiness.releases(status).text,
        "source": summary.source(status),
        "findings": findings,
    }
    schema = pyarrow.schema(
        [(name, types.get(name, pyarrow.string())) for name in FILE_COLUMNS],
        metadata={f"sealane.{name}": printable(value) for name, value in about.items()},
    )
    with tempfile.TemporaryFile() as file:
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            for batch in _batches(status):
                writer.write_table(pyarrow.Table.from_pylist(batch, schema))
        file.seek(0)
        yield from iter(partial(file.read, _BATCH_BYTES), b"")
