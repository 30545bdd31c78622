thinktab:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('THINKTAB_HOME', '.thinktab') }}/work/thinktab.duckdb"
      threads: 2
      # Locks the home, lands changed overrides and prices, and attaches the scratch file.
      plugins:
        - module: thinktab.dbt_plugin
