"""Turn rows into Arrow batches, and batches into the Parquet files that dlt loads."""

import math
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from msgspec.structs import astuple

from thinktab.errors import ThinktabError
from thinktab.loaders.limits import MAX_LABEL_CHARACTERS
from thinktab.loaders.rows import RAW_TABLES, Load, Row, UsageRecord

# Small enough for a batch's values to still be in the processor's cache when they are converted.
CELLS_PER_BATCH = 16_000
BATCHES_PER_GROUP = 36
MOSTLY_UNIQUE = (
    *("record_key", "caller_key", "provider_key", "span_key", "source_line", "usage_json"),
    *("call_id", "provider_id", "occurred_at", "latency_ms", "tags"),
)

ARROW_TYPES: dict[object, pa.DataType] = {
    "text": pa.string(),
    "verbatim": pa.string(),
    "number": pa.float64(),
    "instant": pa.timestamp("us"),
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


@cache
def arrow_schema(row_type: type[Row]) -> pa.Schema:
    return pa.schema((name, ARROW_TYPES[kind]) for name, kind in column_kinds(row_type).items())


def _to_batch(row_type: type[Row], cells: list[Any]) -> pa.RecordBatch:
    """From the values of many rows, one row after another."""
    kinds = column_kinds(row_type).values()
    arrays = [_to_array(cells[number :: len(kinds)], kind) for number, kind in enumerate(kinds)]
    return pa.record_batch(arrays, arrow_schema(row_type))


def _to_array(values: list[Any], kind: object) -> pa.Array:
    first, count, arrow_type = values[0], len(values), ARROW_TYPES[kind]
    try:
        # Over half of the columns hold one value, mostly null, for a whole batch.
        if first == values[-1] and values.count(first) == count:
            return pa.nulls(count, arrow_type) if first is None else pa.repeat(pa.scalar(first, arrow_type), count)
        return pa.array(values, arrow_type)
    except (pa.ArrowException, OverflowError, RecursionError):
        return pa.array(map(COERCIONS[kind], values), arrow_type)


def _as_text(value: object) -> str | None:
    return str(value) if isinstance(value, str | int | float) else None


def _as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _as_utf_8(value: str | bytes | None) -> str | None:
    return value.decode(errors="replace") if isinstance(value, bytes) else value


COERCIONS: dict[object, Callable[[Any], object]] = {"text": _as_text, "number": _as_number, "verbatim": _as_utf_8}


def _tidied(row_type: type[Row], batch: pa.RecordBatch) -> pa.RecordBatch:
    """Labels without surrounding space, at most a label's length, and null if that leaves nothing."""
    columns = batch.columns
    for number, kind in enumerate(column_kinds(row_type).values()):
        if kind == "text" and columns[number].null_count < len(batch):
            text = pc.utf8_trim_whitespace(columns[number])
            lengths = pc.min_max(pc.binary_length(text)).as_py()
            if lengths["max"] > MAX_LABEL_CHARACTERS:
                text = pc.utf8_slice_codeunits(text, 0, MAX_LABEL_CHARACTERS)
            columns[number] = pc.if_else(pc.equal(text, ""), None, text) if lengths["min"] == 0 else text
    return pa.record_batch(columns, schema=batch.schema)


def write_empty_tables(folder: Path) -> None:
    """So that every table exists, with today's columns, even before it has rows."""
    for table, row_type in RAW_TABLES.items():
        if row_type is not Load and not any(folder.glob(f"{table}.*.parquet")):
            pq.write_table(arrow_schema(row_type).empty_table(), folder / f"{table}.empty.parquet")


class ParquetSink:
    """Collects rows of any table, in bounded memory, as one Parquet file a table: `<table>.<unique>.parquet`.

    Each row group holds one dialect, so that a staging model can skip the others' rows without decoding them.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # By dialect, or by type for other rows.
        self.cells: dict[object, list[Any]] = defaultdict(list)
        self.batches: dict[object, list[pa.RecordBatch]] = defaultdict(list)
        self.writers: dict[type[Row], pq.ParquetWriter] = {}
        # Each (vendor, model) among the rows, to be priced.
        self.models: set[tuple[str, str]] = set()

    def extend(self, rows: Iterable[Row]) -> None:
        for row in rows:
            waiting = self.cells[shelf := row.dialect if type(row) is UsageRecord else type(row)]
            waiting += astuple(row)
            if len(waiting) >= CELLS_PER_BATCH:
                self.batches[shelf].append(_to_batch(type(row), self.cells.pop(shelf)))
                if len(self.batches[shelf]) == BATCHES_PER_GROUP:
                    self._write_group(shelf)

    def close(self) -> None:
        for shelf, cells in self.cells.items():
            self.batches[shelf].append(_to_batch(_row_type(shelf), cells))
        for shelf in list(self.batches):
            self._write_group(shelf)
        with self._naming_the_folder():
            for writer in self.writers.values():
                writer.close()

    def _write_group(self, shelf: object) -> None:
        row_type = _row_type(shelf)
        group = _tidied(row_type, pa.concat_batches(self.batches.pop(shelf)))
        if row_type is UsageRecord:
            self.models |= _models_in(group)
        with self._naming_the_folder():
            if row_type not in self.writers:
                path = self.folder / f"{row_type.table}.{uuid.uuid4().hex}.parquet"
                repetitive = [name for name in group.column_names if name not in MOSTLY_UNIQUE]
                self.writers[row_type] = pq.ParquetWriter(
                    path,
                    group.schema,
                    write_statistics=False,
                    use_dictionary=repetitive,
                    # Compressing the other columns too takes a third longer, for a file a quarter smaller.
                    compression={"usage_json": "snappy"},
                )
            self.writers[row_type].write_batch(group)

    @contextmanager
    def _naming_the_folder(self) -> Iterator[None]:
        """So that a failure to write is not taken for a failure to read the source."""
        try:
            yield
        except OSError as error:
            raise ThinktabError(f"Could not write to {self.folder}: {error}.") from error


def _row_type(shelf: object) -> type[Row]:
    return shelf if isinstance(shelf, type) and issubclass(shelf, Row) else UsageRecord


def _models_in(records: pa.RecordBatch) -> set[tuple[str, str]]:
    pairs = (
        pc.unique(pc.binary_join_element_wise(records["vendor"], models, "\0")).drop_null().to_pylist()
        for models in (pc.coalesce(records["model"], records["requested_model"]), records["iteration_model"])
    )
    return {(vendor, model) for vendor, _, model in (pair.partition("\0") for found in pairs for pair in found)}
