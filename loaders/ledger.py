"""What has been read, remembered by content and not by name or time."""

import io
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct, json
from msgspec.structs import asdict, replace
from xxhash import xxh3_64_hexdigest

from thinktab.loaders.files.layouts import BLOCK_BYTES, Prefix
from thinktab.loaders.readers.base import Labels
from thinktab.loaders.rows import FileRead

HEAD_BYTES = 4096
NO_LABELS = Labels()


def head_key(head: bytes, length: int) -> str:
    """An index for a prefix of this length: a hash of at least its first half, up to HEAD_BYTES."""
    return xxh3_64_hexdigest(head[: min(HEAD_BYTES, 1 << length.bit_length() >> 1)])


class Ledger:
    def __init__(self, current_reads: Iterable[FileRead]) -> None:
        self.by_head: dict[str | None, list[FileRead]] = defaultdict(list)
        for read in current_reads:
            if read.length:
                self.by_head[read.head_key].append(read)

    def candidates(self, head: bytes) -> list[FileRead]:
        keys = {head_key(head, 1 << power) for power in range(HEAD_BYTES.bit_length())} if self.by_head else ()
        return sorted((read for key in keys for read in self.by_head.get(key, ())), key=_in_order)


def _in_order(read: FileRead) -> tuple[int, int]:
    return read.length, read.read_id


def matching_reads(stream: io.BufferedReader, candidates: list[FileRead]) -> tuple[list[FileRead], Prefix, bytes]:
    """The earlier reads that this file starts with, the longest one's prefix, and the byte after that."""
    matches, seen, known, following = [], Prefix(), Prefix(), stream.peek(1)[:1]
    for read in candidates:
        while seen.length < read.length and (block := stream.read(min(BLOCK_BYTES, read.length - seen.length))):
            seen.extend(block, lines=0)
        if seen.digest.hexdigest() == read.digest:
            matches.append(read)
            known = Prefix(read.length, read.lines, seen.digest.copy(), read.ends_with_newline)
            following = stream.peek(1)[:1]
    return matches, known, following


class Stretch(Struct, array_like=True):
    """Labels for the lines from `first_line` on. A log that grows nightly may get a new date each night."""

    first_line: int
    labels: Labels


def stretches_of(read: FileRead | None) -> list[Stretch]:
    return json.decode(read.labels, type=list[Stretch]) if read and read.labels else []


def labels_at(stretches: list[Stretch], line: int) -> tuple[Labels, int, int]:
    """A line's labels, the first line that has them, and the first that does not."""
    number = bisect_right(stretches, line, key=lambda stretch: stretch.first_line)
    stretch, until = stretches[number - 1], stretches[number].first_line if number < len(stretches) else sys.maxsize
    return NO_LABELS if stretch.labels == NO_LABELS else stretch.labels, stretch.first_line, until


def laid_over(top: Labels, bottom: Labels) -> Labels:
    return replace(bottom, **{name: value for name, value in asdict(top).items() if value is not None})


def relabelled(earlier: list[Stretch], given: Labels, *, has_grown: bool) -> list[Stretch]:
    """Labels for the lines already read. New labels fill gaps; on an unchanged file they are a correction."""
    if not has_grown and earlier and laid_over(given, earlier[-1].labels) != earlier[-1].labels:
        return [Stretch(stretch.first_line, laid_over(given, stretch.labels)) for stretch in earlier]
    return [Stretch(stretch.first_line, laid_over(stretch.labels, given)) for stretch in earlier]


def extended(earlier: list[Stretch], given: Labels, first_line: int) -> list[Stretch]:
    """Add labels for new lines, which inherit all but the date."""
    if not earlier:
        return [Stretch(0, given)]
    labels = laid_over(given, replace(earlier[-1].labels, date=None))
    return earlier if labels == earlier[-1].labels else [*earlier, Stretch(first_line, labels)]
