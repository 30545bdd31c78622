# Local hooks, so that they run the versions in uv.lock.
repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff, entry: uv run --locked ruff check --fix, language: system, types: [python]}
      - {id: format, name: format, entry: uv run --locked ruff format, language: system, types: [python]}
      - id: sqlfluff
        name: sqlfluff
        entry: env THINKTAB_HOME=target/lint uv run --locked sqlfluff lint
        language: system
        files: ^models/.*\.sql$
        require_serial: true
