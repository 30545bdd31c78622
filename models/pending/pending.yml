models:
  - name: pending_inputs
    description: One row per input that the facts depend on, and whether it is new since the last finished build.
  - name: pending_plan
    description: One row. Says whether this build replays all of history.
  - name: pending_reads
    description: One row per read of a file. Says whether it has been replaced, and whether it or that is new.
  - name: pending_changes
    description: The key of each raw record that is new, replaced, repriced or in a changed trace. Empty in a replay.
  - name: pending_keys
    description: The keys that link a changed record to others. Empty in a replay.
  - name: pending_neighbours
    description: The records that have one of those keys, or the same caller's id as one that has. Empty in a replay.
  - name: pending_links
    description: One row per raw record that this build derives, or whose facts it deletes.
  - name: pending_repeats
    description: One row per pending record that may be the same call as another.
  - name: pending_records
    description: The raw records that this build derives. Every staging model of usage reads this.
  - name: pending_traces
    description: The trace of each pending record that has one.

unit_tests:
  - name: rule_8_a_changed_rule_replays_history
    model: pending_plan
    overrides:
      macros: {accounted_records: 5}
    given:
      - input: ref('pending_inputs')
        rows:
          - {kind: load, name: "1", is_new: false}
          - {kind: rules, name: "", is_new: true}
      - input: ref('stg_file_reads')
        rows:
          - {read_id: 2, load_id: 1, records: 5}
    expect:
      rows:
        - {replays_everything: true}

  - name: rule_8_a_new_load_alone_does_not
    model: pending_plan
    overrides:
      macros: {accounted_records: 5, is_full_refresh_requested: "false"}
    given:
      - input: ref('pending_inputs')
        rows:
          - {kind: load, name: "1", is_new: false}
          - {kind: load, name: "3", is_new: true}
      - input: ref('stg_file_reads')
        rows:
          - {read_id: 2, load_id: 1, records: 5}
          - {read_id: 4, load_id: 3, records: 7}
    expect:
      rows:
        - {replays_everything: false}
