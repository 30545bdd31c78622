name: thinktab
profile: thinktab
require-dbt-version: [">=1.11.0", "<1.12.0"]

flags:
  send_anonymous_usage_stats: false

clean-targets: [target]

vars:
  # Past this many pending records, pending_records and int_counts are views. Results are the same either way.
  large_build_records: 250000

# Pending, staging and most intermediate models hold one build's work, not history. On DuckDB they live in a
# scratch file, so that the published file never carries them.
models:
  thinktab:
    +materialized: view
    # On Trino. A replaced table keeps its snapshots, one of which analysts are reading.
    +on_table_exists: replace
    pending: &scratch
      +database: "{{ 'scratch' if target.type == 'duckdb' else target.database }}"
    staging: *scratch
    intermediate: *scratch
    history:
      +materialized: incremental
      +incremental_strategy: append
      +on_schema_change: append_new_columns
    marts:
      +materialized: table
      +incremental_strategy: append
      +on_schema_change: append_new_columns
      +contract: {enforced: true}
      +persist_docs: {relation: true, columns: true}
