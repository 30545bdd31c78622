"""Replace a large file with a copy of another, all at once, with most of the writing done ahead of time."""

import os
import shutil
import stat
import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

PRIVATE = stat.S_IRUSR | stat.S_IWUSR
# Small enough to stay in the processor's cache between being read and being compared.
BLOCK_BYTES = 256 * 1024
STRETCH_BYTES = 256 * BLOCK_BYTES
THREADS = 2
SECONDS_BETWEEN_FLUSHES = 0.05


def _give_way() -> None:
    """Leave the processor to the build. Only on Linux does this apply to the one thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(10)


class Draft:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.threads = ThreadPoolExecutor(THREADS, initializer=_give_way)
        self.head_start: Future[None] | None = None

    def start_from(self, similar: Path) -> None:
        """Copy a similar file in the background, so that `replace` has only the differences to write."""
        self.discard()
        self.head_start = self.threads.submit(self._copy, similar)

    def replace(self, target: Path, source: Path, mode: int) -> None:
        try:
            # After a failed write a file can read back whole from the cache, so such a copy is never patched.
            if self.head_start and not self.head_start.exception():
                self._patch(source)
            else:
                self.discard()
                self._copy(source)
            self.path.chmod(mode)
            if os.name == "nt" and target.exists():
                target.chmod(PRIVATE)
            self.path.replace(target)
        finally:
            self.discard()

    def discard(self) -> None:
        if self.head_start:
            self.head_start.exception()  # Waits for it.
            self.head_start = None
        self.path.unlink(missing_ok=True)

    def _copy(self, source: Path) -> None:
        self.path.touch(PRIVATE)
        copying = self.threads.submit(shutil.copyfile, source, self.path)
        # A little at a time: one flush of it all would hold up every commit on the same disk.
        try:
            while wait([copying], SECONDS_BETWEEN_FLUSHES).not_done:
                self._flush()
        finally:
            copying.result()
        self._flush()

    def _patch(self, source: Path) -> None:
        """Compare every byte, and write the blocks that differ."""
        size = source.stat().st_size
        os.truncate(self.path, size)
        list(self.threads.map(partial(self._patch_stretch, source), range(0, size, STRETCH_BYTES)))
        self._flush()

    def _patch_stretch(self, source: Path, start: int) -> None:
        with source.open("rb") as original, self.path.open("rb+") as draft:
            original.seek(start)
            draft.seek(start)
            for position in range(start, start + STRETCH_BYTES, BLOCK_BYTES):
                if (block := original.read(BLOCK_BYTES)) != draft.read(BLOCK_BYTES):
                    draft.seek(position)
                    draft.write(block)

    def _flush(self) -> None:
        with self.path.open("rb+") as file:
            os.fsync(file.fileno())
