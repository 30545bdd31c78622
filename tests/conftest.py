"""A build takes seconds, so most modules put all their cases into one `shared` warehouse and run it once."""

import os

import pytest

from tests.support.warehouse import Warehouse
from thinktab.processes import collect_garbage_rarely

collect_garbage_rarely()
for name in [name for name in os.environ if name.startswith("THINKTAB_")]:
    del os.environ[name]


@pytest.fixture
def warehouse(tmp_path):
    return Warehouse(tmp_path)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Warehouse(tmp_path_factory.mktemp("shared"))
