"""Agents' logs give the same tokens and cost as ccusage does."""

import json
import os
import subprocess

import pytest

from benchmarks import inputs
from benchmarks.peers import ccusage


@pytest.mark.parametrize(
    ("agent", "variable", "write"),
    [("claude", "CLAUDE_CONFIG_DIR", inputs.claude_code), ("codex", "CODEX_HOME", inputs.codex)],
)
def test_totals_equal_ccusages(warehouse, agent, variable, write):
    truth = write(warehouse.files, 1000, range(5))
    output = subprocess.check_output(ccusage(agent), env=os.environ | {variable: str(warehouse.files)})
    theirs = json.loads(output)["totals"]

    warehouse.run()

    sql = "select count(*), sum(total_tokens), sum(output_tokens), sum(cost_usd)::double from fact_llm_call"
    cost = pytest.approx(theirs.get("totalCost") or theirs["costUSD"], rel=1e-9)
    assert warehouse.tuples(sql) == [(truth.calls, theirs["totalTokens"], theirs["outputTokens"], cost)]
