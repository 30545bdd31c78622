"""thinktab: a warehouse for LLM usage that keeps unknown reasoning unknown."""

import os
from pathlib import Path

__version__ = "0.1.0"

# Set before any of these libraries is imported, here and in child processes.
os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
os.environ["DBT_SEND_ANONYMOUS_USAGE_STATS"] = "false"
os.environ["GX_ANALYTICS_ENABLED"] = "false"

PACKAGE_DIR = Path(__file__).resolve().parent
PROJECT_DIR = PACKAGE_DIR / "dbt_project"
if not PROJECT_DIR.is_dir():
    # In a checkout, loaders/, expectations/ and the dbt project are at the top level.
    PROJECT_DIR = PACKAGE_DIR.parents[1]
    __path__.append(str(PROJECT_DIR))
