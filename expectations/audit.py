"""Run the suites with Great Expectations. Rows stay in the database; only counts come back."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import great_expectations as gx
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations.core.expect_column_pair_values_a_to_be_greater_than_b import (
    ExpectColumnPairValuesAToBeGreaterThanB,
)
from great_expectations.expectations.core.expect_table_row_count_to_equal import ExpectTableRowCountToEqual

from thinktab.engines import Engine
from thinktab.expectations.claims import QUERIES
from thinktab.expectations.scope import Scope


@dataclass(frozen=True)
class Failure:
    claim: str
    rows: int | None = None
    # Set if the check could not run, which is a failure too.
    error: str | None = None

    def __str__(self) -> str:
        if self.error:
            return f"could not check that {self.claim}: {self.error}"
        return f"{self.claim}: broken by {self.rows:,} {'row' if self.rows == 1 else 'rows'}"


def audit(engine: Engine, scope: Scope, data_docs: Path | None = None) -> list[Failure]:
    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
    context = _context(data_docs)
    url, arguments = engine.audit_connection()
    source = context.data_sources.add_sql("warehouse", connection_string=url, kwargs=arguments)
    try:
        failures = _reasoning_within_output(context, source)
        for query in QUERIES:
            sql = engine.qualified(query(scope, engine.target))
            failures += _no_faults(context, source, query.__name__, sql)
        if data_docs:
            context.build_data_docs()
        return failures
    finally:
        # DuckDB's lock on the file lasts until both are closed.
        source.get_execution_engine().close()
        source.get_engine().dispose()


def _context(data_docs: Path | None) -> Any:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    if data_docs:
        site: Any = {
            "class_name": "SiteBuilder",
            "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(data_docs)},
            "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        }
        context.add_data_docs_site("audit", site)
    return context


def _reasoning_within_output(context: Any, source: Any) -> list[Failure]:
    claim = "reasoning is never above output"
    expectation = ExpectColumnPairValuesAToBeGreaterThanB(
        column_A="output_tokens",
        column_B="reasoning_tokens",
        or_equal=True,
        # Without this, every unknown counts as a failure.
        ignore_row_if="either_value_is_missing",
    )
    sql = "select output_tokens, reasoning_tokens from fact_llm_call"
    result = _validate(context, source, "reasoning_within_output", sql, expectation)
    if isinstance(result, str):
        return [Failure(claim, error=result)]
    return [] if result.success else [Failure(claim, result.result["unexpected_count"])]


def _no_faults(context: Any, source: Any, name: str, sql: str) -> list[Failure]:
    faults = f"select claim from ({sql}) as checked where claim is not null"
    result = _validate(context, source, name, faults, ExpectTableRowCountToEqual(value=0))
    if isinstance(result, str):
        return [Failure(name.replace("_", " "), error=result)]
    if result.success:
        return []
    with source.get_engine().connect() as connection:
        by_claim = connection.exec_driver_sql(f"select claim, count(*) from ({faults}) as faults group by 1 order by 1")
        return [Failure(claim, rows) for claim, rows in by_claim.fetchall()] or [Failure(name, error="unrepeatable")]


def _validate(context: Any, source: Any, name: str, sql: str, expectation: Any) -> Any:
    """The expectation's result, or why it could not run: Great Expectations calls both of these "failed"."""
    try:
        batch = source.add_query_asset(name, query=sql).add_batch_definition_whole_table("all")
        suite = context.suites.add(gx.ExpectationSuite(name, expectations=[expectation]))
        validation = context.validation_definitions.add(gx.ValidationDefinition(name=name, data=batch, suite=suite))
        (result,) = validation.run(result_format="BASIC").results
    except Exception as error:  # Whatever stops a check must fail the audit, by name.
        return _first_line(str(error))
    info = result.exception_info or {}
    raised = [entry for entry in (info, *info.values()) if hasattr(entry, "get") and entry.get("raised_exception")]
    return _first_line(raised[0]["exception_message"]) if raised else result


def _first_line(message: str) -> str:
    return (message.strip().splitlines() or ["no reason was given"])[0][:300]
