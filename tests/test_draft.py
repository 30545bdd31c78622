"""Whatever the head start copied, the published file ends up as an exact copy of the working one."""

import random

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
    published.touch()
    for _ in range(100):
        copy.start_from(published)
        size = rng.choice([0, 16, 64, 128, rng.randrange(500)])
        content = (content + rng.choice([rng.randbytes(size), bytes(size)]))[:size]
        for position in rng.sample(range(size), min(size, rng.randrange(4))):
            content[position] ^= 1
        working.write_bytes(content)
        copy.replace(published, working, 0o444)
        assert published.read_bytes() == content
        assert not copy.path.exists()


def test_a_head_start_that_failed_is_made_up_for(files):
    copy, working, published = files
    working.write_bytes(b"calls" * 100)
    copy.start_from(published)
    copy.replace(published, working, 0o444)
    assert published.read_bytes() == working.read_bytes()


def test_an_unwanted_draft_leaves_nothing_behind(files):
    copy, _, published = files
    published.write_bytes(b"calls")
    copy.start_from(published)
    copy.discard()
    assert list(published.parent.iterdir()) == [published]
