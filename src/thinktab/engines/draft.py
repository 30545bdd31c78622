"""Replace a large file with a copy of another, all at once, with most of the writing done ahead of time."""

import os
import stat
import threading
from contextlib import suppress
from pathlib import Path

# Small enough to stay in the processor's cache between being read and being compared.
BLOCK_BYTES = 256 * 1024
PRIVATE = stat.S_IRUSR | stat.S_IWUSR


class Draft:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.head_start: threading.Thread | None = None
        self.is_unwanted = threading.Event()

    def start_from(self, similar: Path) -> None:
        """Copy a similar file in the background, so that `replace` has only the differences to write."""
        self.discard()
        self.head_start = threading.Thread(target=self._try_to_mirror, args=(similar,), daemon=True)
        self.head_start.start()

    def replace(self, target: Path, source: Path, mode: int) -> None:
        if self.head_start:
            self.head_start.join()
        else:
            self.discard()
        try:
            self._mirror(source)
            self.path.chmod(mode)
            if os.name == "nt" and target.exists():
                target.chmod(PRIVATE)
            self.path.replace(target)
        finally:
            self.discard()

    def discard(self) -> None:
        if self.head_start:
            self.is_unwanted.set()
            self.head_start.join()
            self.is_unwanted.clear()
            self.head_start = None
        self.path.unlink(missing_ok=True)

    def _try_to_mirror(self, source: Path) -> None:
        try:
            self._mirror(source)
        except OSError:
            # A write that failed may still read back from the cache, so none of this copy is trusted.
            with suppress(OSError):
                self.path.unlink()

    def _mirror(self, source: Path) -> None:
        """Compare every byte, and write the blocks that differ."""
        self.path.touch(PRIVATE)
        with source.open("rb") as original, self.path.open("rb+") as draft:
            position = 0
            while block := original.read(BLOCK_BYTES):
                if self.is_unwanted.is_set():
                    return
                if draft.read(len(block)) != block:
                    draft.seek(position)
                    draft.write(block)
                position += len(block)
            draft.truncate(position)
            os.fsync(draft.fileno())
