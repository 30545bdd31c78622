"""Feed one file's items to its reader, and turn whatever goes wrong with an item into a row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

import msgspec
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from thinktab.loaders.batches import ParquetSink
from thinktab.loaders.files.json_items import (
    BROKEN,
    TOO_DEEP,
    TOO_LONG,
    Item,
    outline,
    repaired,
)
from thinktab.loaders.files.opening import RefusedError
from thinktab.loaders.ledger import NO_LABELS, Stretch, labels_at
from thinktab.loaders.limits import MAX_BROKEN_LINES, MAX_USAGE_BYTES
from thinktab.loaders.readers import all_readers
from thinktab.loaders.readers.base import Context, Labels, Reader
from thinktab.loaders.rows import FROM_ID, FileRow, UsageRecord
from thinktab.loaders.values import SIGN_BIT, key
from thinktab.loaders.vendors import guess_vendor, vendor_name

ITEMS_SAMPLED = 1000
# Spreads lines and the rows within a line over the seeds of the hash.
ROWS_PER_LINE = 1 << 24
BLOCK_BYTES = 128 * 1024
Block = list[tuple[int, bytes, Sequence[FileRow]]]
PROBLEMS = {BROKEN: "invalid_json", TOO_LONG: "line_too_long", TOO_DEEP: "nested_too_deep"}


def choose_reader(items: Iterable[Item], context: Context) -> type[Reader] | None:
    for _, item in islice(items, ITEMS_SAMPLED):
        try:
            try:
                value = outline(item.strip())
            except ValueError:
                value = outline(repaired(item))
        except (ValueError, RecursionError):
            continue
        for reader in all_readers().values() if isinstance(value, dict) else ():
            if reader.recognises(value, context):
                return reader
    return None


def read_items(
    reader: Reader, items: Iterable[Item], stretches: list[Stretch], read_id: int, known_lines: int, sink: ParquetSink
) -> int:
    """Add each row past the known lines to the sink, with its place, keys and labels. Returns the usage count."""
    placer, count = Placer(reader, read_id, known_lines), 0
    for block in _blocks_of_rows(reader, items, stretches):
        rows = placer.placed(block)
        records = [row for row in rows if type(row) is UsageRecord]
        if any(stretch.labels != NO_LABELS for stretch in stretches):
            _label(records, stretches)
        _complete(records)
        sink.extend(rows)
        count += len(records)
    return count


def _blocks_of_rows(reader: Reader, items: Iterable[Item], stretches: list[Stretch]) -> Iterator[Block]:
    block: Block = []
    next_line = broken = size = 0
    read, is_wanted = reader.read, reader.needle and re.compile(reader.needle).search
    for seen, (line, item) in enumerate(items):
        if is_wanted and not is_wanted(item) and item[:1] != b"\0":
            continue
        if not (item := item.strip()):
            continue
        if line >= next_line:
            labels, _, next_line = labels_at(stretches, line)
            reader.context = replace(reader.context, labels=labels)
        reader.line = line
        try:
            rows = read(item)
        except (ValueError, RecursionError):
            rows = _read_damaged(reader, item)
            broken += any(getattr(row, "problem", None) for row in rows)
            if broken > MAX_BROKEN_LINES and broken > seen / 2:
                raise RefusedError(f"by line {line}, over {MAX_BROKEN_LINES:,} lines could not be read") from None
        if reader.notes:
            rows, reader.notes = [*rows, *reader.notes], []
        if rows:
            block.append((line, item, rows))
            if (size := size + len(item)) > BLOCK_BYTES:
                yield block
                block, size = [], 0
    yield [*block, (reader.line, b"", [*reader.finish(), *reader.notes])]


class Placer:
    """Tells each row where it came from, and gives it the key that follows from that."""

    def __init__(self, reader: Reader, read_id: int, known_lines: int) -> None:
        self.reader, self.read_id, self.known_lines = reader, read_id, known_lines
        self.last_line = self.ordinal = 0

    def placed(self, block: Block) -> list[FileRow]:
        """The rows past the known lines."""
        path, file_key, name = self.reader.context.path, self.reader.context.file_key, self.reader.name
        last_line, ordinal, new_rows = self.last_line, self.ordinal, []
        for item_line, item, rows in block:
            for row in rows:
                if line := row.source_line:
                    # Held back from an earlier line, so the item at hand says nothing about it.
                    content, ordinal = _held_content(row), 0
                else:
                    row.source_line = line = item_line
                    ordinal = ordinal + 1 if line == last_line else 0
                    content, last_line = item if len(rows) < 3 else _digest(item), line
                if line > self.known_lines:
                    row.record_key = xxh3_64_intdigest(content, file_key ^ (line * ROWS_PER_LINE + ordinal)) - SIGN_BIT
                    row.read_id = self.read_id
                    row.source_file = path
                    row.source_format = row.source_format or name
                    new_rows.append(row)
        self.last_line, self.ordinal = last_line, ordinal
        return new_rows


def _held_content(row: Any) -> bytes:
    return f"{row.provider_id} {row.caller_key}".encode() + (row.usage_json or b"")


@lru_cache(1)
def _digest(item: bytes) -> bytes:
    """An item with many rows is hashed once."""
    return xxh3_64_digest(item)


def _read_damaged(reader: Reader, item: bytes) -> list[FileRow]:
    # The line may hold a prompt, so only the kind of fault is kept: a parser's message can quote the text.
    problem = PROBLEMS.get(item)
    try:
        if problem is None:
            return list(reader.read(repaired(item)))
    except msgspec.ValidationError:
        problem = "unexpected_structure"
    except ValueError:
        problem = "invalid_json"
    except RecursionError:
        problem = "nested_too_deep"
    return reader.unreadable(problem)


def _label(records: list[UsageRecord], stretches: list[Stretch]) -> None:
    labels, first_line, next_line = Labels(), 0, 0
    for record in records:
        if not first_line <= record.source_line < next_line:
            labels, first_line, next_line = labels_at(stretches, record.source_line)
        record.task_class = record.task_class or labels.task_class
        record.surface = record.surface or labels.surface
        record.vendor = record.vendor or labels.vendor
        record.assumed_date = labels.date


def _complete(records: list[UsageRecord]) -> None:
    for record in records:
        if record.caller_key == FROM_ID:
            record.caller_key = key(record.call_id)
        if record.provider_key == FROM_ID:
            record.provider_key = key(record.provider_id)
        record.vendor = vendor = vendor_name(record.vendor) if type(record.vendor) is str else None
        if vendor is None:
            record.vendor = guess_vendor(record.surface, str(record.model or record.requested_model))
            record.vendor_is_guessed = True
        if record.usage_json and len(record.usage_json) > MAX_USAGE_BYTES:
            record.usage_json, record.problem = None, "usage_too_large"
