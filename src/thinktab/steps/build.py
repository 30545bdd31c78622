"""The build step: dbt, in a process of its own, so that it starts up while files are still loading."""

import os
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from thinktab import PROJECT_DIR
from thinktab.engines import Engine
from thinktab.errors import ThinktabError
from thinktab.processes import start_pool, stop_pool

LOG_BYTES = 2_000_000

_manifest: Any = None


class Builder:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.pool = start_pool(1)
        self.parsing: Future[None] | None = None
        self.options = [
            *("--project-dir", str(PROJECT_DIR), "--profiles-dir", str(PROJECT_DIR), "--target", engine.target),
            *("--target-path", str(engine.home.cache / "dbt"), "--log-path", str(engine.home.cache / "logs")),
            *("--log-level", "none", "--log-level-file", "info", "--log-file-max-bytes", str(LOG_BYTES)),
            "--no-write-json",
        ]

    def warm_up(self) -> None:
        if self.parsing is None:
            environment = self.engine.dbt_environment() | {"THINKTAB_IS_CALLER": "1"}
            self.parsing = self.pool.submit(_parse, self.options, environment)

    def start(self, *, full_refresh: bool = False) -> Future[None]:
        self.warm_up()
        # Every scratch model is made anew, and a new file is quicker to fill than an old one is to empty.
        self.engine.home.remove_scratch()
        # The unit tests check the models, not the data. They run in a plain `dbt build`.
        command = ["build", "--exclude-resource-type", "unit_test", *(["--full-refresh"] if full_refresh else [])]
        return self.pool.submit(_build, [*command, *self.options])

    def wait(self, building: Future[None]) -> None:
        try:
            for future in (self.parsing or building, building):
                future.result()
        except BrokenProcessPool:
            raise ThinktabError("dbt was killed, probably for lack of memory. Lower memory_mb and run again.") from None

    def close(self) -> None:
        stop_pool(self.pool)


def _parse(options: list[str], environment: dict[str, str]) -> None:
    global _manifest
    # Settings meant for the user's other dbt projects must not steer this one.
    for name in [name for name in os.environ if name.startswith("DBT_") and "USAGE_STATS" not in name]:
        del os.environ[name]
    os.environ.update(environment)
    _manifest = _invoke(["parse", *options])


def _build(arguments: list[str]) -> None:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager

    try:
        if _manifest is not None:
            _invoke(arguments)
    finally:
        DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]


def _invoke(arguments: list[str]) -> Any:
    from dbt.cli.main import dbtRunner

    outcome = dbtRunner(manifest=_manifest).invoke(arguments)
    if outcome.success:
        return outcome.result
    failed = [node for node in getattr(outcome.result, "results", ()) if node.status in ("error", "fail")]
    causes = [f"{node.node.name}: {node.message}" for node in failed] or [str(outcome.exception)]
    cause = " ".join(causes[0].split())[:500]
    log = arguments[arguments.index("--log-path") + 1]
    raise ThinktabError(f"The build failed at {cause}\nWhat was loaded is safe. dbt's log is in {log}.")
