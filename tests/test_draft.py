"""Whatever the head start copied, the published file ends up as an exact copy of the working one."""

import os
import random
from concurrent.futures import wait

import pytest

from thinktab.engines import draft
from thinktab.engines.draft import Draft


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setattr(draft, "BLOCK_BYTES", 16)
    monkeypatch.setattr(draft, "STRETCH_BYTES", 64)
    return Draft(tmp_path / "draft"), tmp_path / "working", tmp_path / "published"


def test_any_change_of_content_or_size_is_carried_over(files):
    (copy, working, published), rng = files, random.Random(0)
    content = bytearray()
    working.touch()
    for _ in range(100):
        copy.start_from(working)
        # Otherwise the file changes while it is being copied.
        if rng.random() < 0.5:
            wait(copy.copying)
        size = rng.choice([0, 16, 64, 128, rng.randrange(500)])
        content = (content + rng.choice([rng.randbytes(size), bytes(size)]))[:size]
        for position in rng.sample(range(size), min(size, rng.randrange(4))):
            content[position] ^= 1
        working.write_bytes(content)
        copy.replace(published, working, 0o444)
        assert published.read_bytes() == content
        assert not copy.path.exists()


def test_what_a_head_start_could_not_flush_is_written_again(files, monkeypatch):
    copy, working, published = files
    working.write_bytes(b"calls" * 100)

    def lose_the_writes(descriptor):
        os.ftruncate(descriptor, 0)
        raise OSError

    with monkeypatch.context() as failing:
        failing.setattr(os, "fsync", lose_the_writes)
        copy.start_from(working)
        wait(copy.copying)
    copy.replace(published, working, 0o444)
    assert published.read_bytes() == working.read_bytes()


def test_a_draft_left_by_a_killed_run_is_not_trusted(files):
    copy, working, published = files
    working.write_bytes(bytes(100))
    copy.path.write_bytes(b"stale" * 100)
    copy.path.chmod(0o444)
    copy.replace(published, working, 0o444)
    assert published.read_bytes() == bytes(100)


def test_an_unwanted_draft_leaves_nothing_behind(files):
    copy, working, _ = files
    working.write_bytes(b"calls")
    copy.start_from(working)
    copy.discard()
    assert list(working.parent.iterdir()) == [working]
