"""Feed one file's items to its reader, and turn whatever goes wrong with an item into a row."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import msgspec
from xxhash import xxh3_64_intdigest

from thinktab.loaders.files.json_items import TOO_DEEP, TOO_LONG, Item, outline, repaired
from thinktab.loaders.ledger import Stretch
from thinktab.loaders.limits import MAX_USAGE_BYTES
from thinktab.loaders.readers import all_readers
from thinktab.loaders.readers.base import Context, Labels, Reader
from thinktab.loaders.rows import FileRow, UsageRecord
from thinktab.loaders.vendors import guess_vendor, vendor_name

ITEMS_SAMPLED = 1000
# Spreads lines and the rows within a line over the seeds of the hash.
ROWS_PER_LINE = 1 << 24
SEEDS = 1 << 64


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


def read_items(reader: Reader, items: Iterable[Item], stretches: list[Stretch]) -> Iterator[FileRow]:
    """Every row, with its line, its key and the user's labels."""
    upcoming = stretches[::-1]
    stamp = _Stamper(reader, stretches)
    needles = reader.needles
    for line, item in items:
        if needles and item[:1] != b"\0" and not any(map(item.__contains__, needles)):
            continue
        if not (item := item.strip()):
            continue
        while upcoming and line >= upcoming[-1].first_line:
            reader.context = replace(reader.context, labels=upcoming.pop().labels)
        reader.line = line
        try:
            rows = reader.read(item)
        except (ValueError, RecursionError):
            rows = _read_damaged(reader, item)
        if reader.notes:
            rows, reader.notes = [*rows, *reader.notes], []
        for row in rows:
            yield stamp(row, item)
    for row in reader.finish():
        yield stamp(row, b"")


def _read_damaged(reader: Reader, item: bytes) -> list[FileRow]:
    # The line may hold a prompt, so only the kind of fault is kept: a parser's message can quote the text.
    problem = {TOO_LONG: "line_too_long", TOO_DEEP: "nested_too_deep"}.get(item)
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


class _Stamper:
    def __init__(self, reader: Reader, stretches: list[Stretch]) -> None:
        self.reader = reader
        self.stretches = stretches
        self.file_key = reader.context.file_key
        self.line = self.ordinal = self.item_hash = 0
        self.item: bytes | None = None

    def __call__(self, row: FileRow, item: bytes) -> FileRow:
        if row.source_line and type(row) is UsageRecord:
            # Held back from an earlier line, so the item at hand says nothing about it.
            content = xxh3_64_intdigest(f"{row.provider_id} {row.caller_key} {row.usage_json!r}".encode())
            position = row.source_line * ROWS_PER_LINE
            labels = next(stretch.labels for stretch in reversed(self.stretches) if stretch.first_line <= row.source_line)
        else:
            row.source_line = line = self.reader.line
            self.ordinal = self.ordinal + 1 if line == self.line else 0
            if item is not self.item:
                self.item, self.item_hash = item, xxh3_64_intdigest(item)
            self.line, content, position = line, self.item_hash, line * ROWS_PER_LINE + self.ordinal
            labels = self.reader.context.labels
        row.record_key = xxh3_64_intdigest(content.to_bytes(8), (self.file_key + position) % SEEDS) - SEEDS // 2
        row.source_format = row.source_format or self.reader.name
        if type(row) is UsageRecord:
            _complete(row, labels)
        return row


def _complete(record: UsageRecord, labels: Labels) -> None:
    if record.caller_key is None:
        record.caller_key = record.call_id
    if record.provider_key is None:
        record.provider_key = record.provider_id
    record.task_class = record.task_class or labels.task_class
    record.surface = record.surface or labels.surface
    record.assumed_date = labels.date
    vendor = record.vendor if type(record.vendor) is str and record.vendor else labels.vendor
    record.vendor = vendor and vendor_name(vendor)
    if not record.vendor:
        record.vendor = guess_vendor(record.surface, str(record.model or record.requested_model or ""))
        record.vendor_is_guessed = True
    if record.usage_json and len(record.usage_json) > MAX_USAGE_BYTES:
        record.usage_json, record.problem = None, "usage_too_large"
