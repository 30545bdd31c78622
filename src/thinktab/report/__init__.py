"""The HTML report: totals only, in one file that needs no network."""
