"""Where the warehouse lives. Whatever differs between engines outside dbt is behind `Engine`."""

from thinktab.engines.base import Engine, Query, Rows
from thinktab.home import Home
from thinktab.settings import read_settings

__all__ = ["Engine", "Query", "Rows", "engine_for"]


def engine_for(home: Home) -> Engine:
    settings = read_settings(home)
    from thinktab.engines.duckdb import DuckDBEngine

    return DuckDBEngine(home, settings)
