"""The audit: Great Expectations suites that compare the marts with raw, inside the database.

Nothing here shares code with the dbt models, so that one mistake cannot pass in both.
"""
