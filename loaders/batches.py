"""Turn rows into Arrow batches, and batches into the Parquet files that dlt loads."""

import math
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from msgspec.structs import astuple
from xxhash import xxh3_64_intdigest

from thinktab.errors import ThinktabError
from thinktab.loaders.limits import MAX_LABEL_CHARACTERS
from thinktab.loaders.rows import Row, UsageRecord

ROWS_PER_BATCH = 8192
# DuckDB loads whole row groups of this size straight into its file, and anything less through its log.
ROWS_PER_GROUP = 122_880

ARROW_TYPES: dict[object, pa.DataType] = {
    "text": pa.string(),
    "verbatim": pa.string(),
    "number": pa.float64(),
    "instant": pa.timestamp("us"),
    "key": pa.int64(),
    "rate": pa.decimal128(18, 15),
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    date: pa.date32(),
    Decimal: pa.decimal128(38, 15),
}


@cache
def column_kinds(row_type: type[Row]) -> dict[str, object]:
    hints = get_type_hints(row_type, include_extras=True)
    return {name: _kind(hints[name]) for name in row_type.__struct_fields__}


def _kind(hint: object) -> object:
    arguments = get_args(hint)
    if get_origin(hint) is Annotated:
        return arguments[1]
    return arguments[0] if arguments else hint


def arrow_schema(row_type: type[Row]) -> pa.Schema:
    return pa.schema((name, ARROW_TYPES[kind]) for name, kind in column_kinds(row_type).items())


def to_batch(rows: Sequence[Row]) -> pa.RecordBatch:
    row_type = type(rows[0])
    columns = zip(column_kinds(row_type).values(), zip(*map(astuple, rows), strict=True), strict=True)
    return pa.record_batch([_to_array(kind, values) for kind, values in columns], schema=arrow_schema(row_type))


def _to_array(kind: object, values: tuple[Any, ...]) -> pa.Array:
    if kind == "key":
        texts = map(_as_text, values)
        hashes = [xxh3_64_intdigest(text.encode()) if text else None for text in texts]
        return pa.array(hashes, pa.uint64()).view(pa.int64())
    if kind == "text":
        trimmed = pc.utf8_trim_whitespace(_convert(values, pa.string(), _as_text))
        if (pc.max(pc.binary_length(trimmed)).as_py() or 0) > MAX_LABEL_CHARACTERS:
            trimmed = pc.utf8_slice_codeunits(trimmed, 0, MAX_LABEL_CHARACTERS)
        return pc.if_else(pc.equal(trimmed, ""), None, trimmed)
    if kind == "number":
        return _convert(values, pa.float64(), _as_number)
    return pa.array(values, ARROW_TYPES[kind])


def _convert(values: tuple[Any, ...], arrow_type: pa.DataType, coerce: Callable[[Any], object]) -> pa.Array:
    try:
        return pa.array(values, arrow_type)
    except (pa.ArrowException, OverflowError):
        return pa.array(map(coerce, values), arrow_type)


def _as_text(value: object) -> str | None:
    if type(value) is str:
        return value.strip()
    return str(value) if isinstance(value, int | float) else None


def _as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


class ParquetSink:
    """Collects rows of any table, in bounded memory, as Parquet files named `<table>.<unique>.parquet`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows: dict[type[Row], list[Row]] = defaultdict(list)
        self.batches: dict[type[Row], list[pa.RecordBatch]] = defaultdict(list)
        # Each (vendor, model) among the rows, to be priced.
        self.models: set[tuple[str, str]] = set()

    def add(self, row: Row) -> None:
        rows = self.rows[type(row)]
        rows.append(row)
        if len(rows) == ROWS_PER_BATCH:
            self._batch(type(row))
            if len(self.batches[type(row)]) * ROWS_PER_BATCH >= ROWS_PER_GROUP:
                self._write(type(row))

    def close(self) -> None:
        for row_type in list(self.rows):
            self._batch(row_type)
            self._write(row_type)

    def _batch(self, row_type: type[Row]) -> None:
        if rows := self.rows.pop(row_type, None):
            self.batches[row_type].append(to_batch(rows))
        self.rows[row_type] = []

    def _write(self, row_type: type[Row]) -> None:
        if not (batches := self.batches.pop(row_type, None)):
            return
        table = pa.Table.from_batches(batches)
        if row_type is UsageRecord:
            self.models |= _models_in(table)
            # Each staging model can then skip the other dialects' rows without decompressing them.
            table = table.sort_by("dialect")
        path = self.folder / f"{row_type.table}.{uuid.uuid4().hex}.parquet"
        try:
            pq.write_table(table, path, write_statistics=False)
        except OSError as error:
            raise ThinktabError(f"Could not write to {self.folder}: {error.strerror}.") from error


def _models_in(records: pa.Table) -> set[tuple[str, str]]:
    names = records.group_by(["vendor", "model", "requested_model", "iteration_model"], use_threads=False).aggregate([])
    return {
        (row["vendor"], model)
        for row in names.to_pylist()
        for model in (row["model"] or row["requested_model"], row["iteration_model"])
        if model
    }
