"""A build takes seconds, so most modules put all their cases into one `shared` warehouse and run it once."""

import multiprocessing
import os
import shutil

import pytest

from tests.support.warehouse import Warehouse
from thinktab import processes
from thinktab.steps.build import Builder

processes.collect_garbage_rarely()
for name in [name for name in os.environ if name.startswith("THINKTAB_")]:
    del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def quick_start(tmp_path_factory):
    """Half of a small build is dbt starting up. So its process is forked from one that has already imported it,
    and a new home starts with the project as the last one parsed it. dbt itself checks that this still holds."""
    parsed, warm_up, wait = tmp_path_factory.mktemp("dbt") / "partial_parse.msgpack", Builder.warm_up, Builder.wait

    def lend_parse(builder):
        if parsed.exists() and not (folder := builder.engine.home.cache / "dbt").exists():
            folder.mkdir()
            shutil.copy(parsed, folder)
        warm_up(builder)

    def keep_parse(builder, building):
        wait(builder, building)
        if not parsed.exists():
            shutil.copy(builder.engine.home.cache / "dbt" / parsed.name, parsed)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Builder, "warm_up", lend_parse)
        patch.setattr(Builder, "wait", keep_parse)
        if "forkserver" in multiprocessing.get_all_start_methods():
            patch.setattr(processes, "CONTEXT", multiprocessing.get_context("forkserver"))
            processes.CONTEXT.set_forkserver_preload(["thinktab.dbt_plugin", "dbt.cli.main", "dbt.task.build"])
        yield


@pytest.fixture
def warehouse(tmp_path):
    return Warehouse(tmp_path)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Warehouse(tmp_path_factory.mktemp("shared"))
