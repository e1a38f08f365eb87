"""Parquet. pyarrow is used without pandas, which turns a column of integers with a null in it into floats."""

import datetime
import decimal
import math
import subprocess
import sys
import uuid
from typing import Any

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.text import brief
from sealane.tables.table import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_ROWS,
    Layout,
    Table,
    expands_too_far,
    over_limit,
    plain_name,
)

_BATCH_ROWS = 8192
_TOUCH_EVERY_CHUNK = """
import sys, pyarrow, pyarrow.parquet
about = pyarrow.parquet.read_metadata(pyarrow.BufferReader(sys.stdin.buffer.read()))
for group in range(about.num_row_groups):
    for column in range(about.num_columns):
        about.row_group(group).column(column).num_values
"""


def read_parquet(table: Table, data: bytes, layout: Layout) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table.unit, table.empty = "row", None
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        _check_size(file, data, table.where)
        names = file.schema_arrow.names
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"{table.where}: two columns are named {brief(twice, 60)}. Rename one.")
        table.columns = names
        table.unnamed = [name for name in names if name.startswith("__index_level_")]
        dropped = set(map(plain_name, layout.drop))
        kept = [name for name in names if plain_name(name) not in dropped]
        before = 0
        for batch in file.iter_batches(_BATCH_ROWS):
            columns = [_values(table, name, batch.column(name), before) for name in kept]
            for number, cells in enumerate(zip(*columns, strict=True), before + 1):
                if row := {name: cell for name, cell in zip(kept, cells, strict=True) if cell is not None}:
                    table.add(number, row)
            before += len(batch)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{table.where} is not a readable Parquet file: {str(error)[:200]}") from None


def _check_size(file: Any, data: bytes, where: str) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    about = file.metadata
    if about.num_columns > MAX_COLUMNS:
        raise over_limit(where, MAX_COLUMNS, "columns")
    if about.num_rows > MAX_ROWS:
        raise over_limit(where, MAX_ROWS, "rows")
    # pyarrow aborts the whole process on some damage to a chunk's description, so another one looks first.
    footer = b"PAR1" + data[-8 - int.from_bytes(data[-8:-4], "little") :]
    probe = [sys.executable, "-P", "-c", _TOUCH_EVERY_CHUNK]
    if subprocess.run(probe, input=footer, capture_output=True, check=False).returncode:
        raise ValueError("the description of its columns is damaged")
    chunks = [
        (about.row_group(group).column(column), about.schema.column(column))
        for group in range(about.num_row_groups)
        for column in range(about.num_columns)
    ]
    if sum(chunk.num_values for chunk, _ in chunks) > MAX_CELLS:
        raise over_limit(where, MAX_CELLS, "cells")
    stored = (max(chunk.total_uncompressed_size, chunk.num_values * kind.length) for chunk, kind in chunks)
    if sum(stored) > MAX_BYTES:
        raise expands_too_far(where)
    # A long string is stored once however often it repeats, so it is weighed before it is spelled out.
    coded = [chunk.path_in_schema for chunk, _ in chunks if chunk.has_dictionary_page]
    by_prefix = any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk, _ in chunks)
    compact, size = pq.ParquetFile(pa.BufferReader(data), read_dictionary=coded), 0
    for group in range(about.num_row_groups):
        for batch in compact.iter_batches(64 if by_prefix else _BATCH_ROWS, row_groups=[group]):
            if (size := size + sum(map(_weight, batch.columns))) > MAX_BYTES:
                raise expands_too_far(where)


def _weight(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_weight, array.flatten()))
    return _weight(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)


def _values(table: Table, name: str, array: Any, before: int) -> list[Any]:
    import pyarrow as pa

    if pa.types.is_float32(array.type):  # Widened as a number, 0.1 would become 0.10000000149011612.
        array = array.cast(pa.string()).cast(pa.float64())
    values: list[Any] = array.to_pylist(maps_as_pydicts="strict")
    if (
        pa.types.is_string(array.type)
        or pa.types.is_large_string(array.type)
        or pa.types.is_integer(array.type)
    ):
        return values
    for index, value in enumerate(values):
        try:
            values[index] = _json_value(value)
        except ValueError as error:
            fix = f"Correct it, or leave the column out with {table.option('drop')}."
            table.refuse(before + index + 1, f"{brief(name, 40)} {error}. {fix}")
    return values


def _json_value(value: Any, depth: int = 1) -> Any:
    """What JSON has no type for becomes its exact text. NaN is how pandas writes an empty cell."""
    if depth >= canonical.MAX_DEPTH:
        raise ValueError(f"is nested more than {canonical.MAX_DEPTH} levels deep")
    match value:
        case float() if math.isnan(value):
            return None
        case float() if math.isinf(value):
            raise ValueError("is infinite, which JSON cannot hold")
        case None | str() | int() | float():
            return value
        case list():
            return [_json_value(item, depth + 1) for item in value]
        case dict():
            return {str(key): _json_value(item, depth + 1) for key, item in value.items()}
        case decimal.Decimal():
            return f"{value:f}"
        case datetime.date() | datetime.time() | datetime.timedelta() | uuid.UUID():
            return str(value)
        case bytes() if value.decode(errors="ignore").encode() == value:
            return value.decode()
    raise ValueError("holds binary data, which JSON cannot hold")
