"""The programs that thinktab is timed against."""

import sys
from pathlib import Path

HERE = Path(__file__).parent
DBT = Path(sys.executable).parent / "dbt"


def ccusage(agent):
    return [HERE.parent / ".tools/ccusage/node_modules/.bin/ccusage", agent, "daily", "--offline", "--json"]


def genai_prices_loop(paths):
    return [sys.executable, HERE / "genai_prices_loop.py", *paths]


def parse_only(paths):
    """The floor: two processes that decode every line into Python objects, and do nothing with them."""
    listing = Path(paths[0]).parent / ".paths"
    listing.write_text("\n".join(map(str, paths)))
    return [sys.executable, HERE / "parse_only.py", listing]
