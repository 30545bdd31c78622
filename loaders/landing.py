"""Hand a folder of Parquet files to dlt as one load."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dlt
from dlt.common.libs.pyarrow import py_arrow_to_table_schema_columns
from dlt.pipeline.exceptions import PipelineStepFailed

from thinktab.errors import ThinktabError
from thinktab.loaders.batches import ParquetSink, arrow_schema
from thinktab.loaders.rows import RAW_TABLES, Load


def land(folder: Path, load: Load, destination: Any) -> None:
    """The rows and the ledger that describes them count from the same moment: when dlt marks the load complete."""

    def files_of(table: str) -> Iterator[Any]:
        if table == Load.table:
            load.dlt_load_id = dlt.current.load_package_state()["load_id"]
            sink = ParquetSink(folder)
            sink.add(load)
            sink.close()
        yield from (dlt.mark.with_file_import(str(path), "parquet") for path in folder.glob(f"{table}.*.parquet"))

    resources = [
        dlt.resource(
            files_of(table),
            name=table,
            columns=py_arrow_to_table_schema_columns(arrow_schema(row_type)),
            write_disposition="append",
            file_format="parquet",
        )
        for table, row_type in RAW_TABLES.items()
        if table == Load.table or any(folder.glob(f"{table}.*.parquet"))
    ]
    # A new working folder each time: dlt would otherwise resume a killed load, into whichever warehouse comes next.
    pipeline = dlt.pipeline("thinktab", pipelines_dir=str(folder / "dlt"), destination=destination, dataset_name="raw")
    pipeline.config.restore_from_destination = False
    logging.getLogger("dlt").setLevel(logging.CRITICAL)
    try:
        pipeline.run(resources, loader_file_format="parquet")
    except PipelineStepFailed as error:
        cause = error.exception
        while cause.__cause__ or cause.__context__:
            cause = cause.__cause__ or cause.__context__ or cause
        raise ThinktabError(
            f"The load failed, and nothing of it counts: {str(cause).strip().splitlines()[-1]}"
        ) from error
