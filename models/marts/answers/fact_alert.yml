models:
  - name: fact_alert
    description: One row per open alert.
    columns:
      - name: rank
        data_type: bigint
        description: 1 for the most money at stake. Stale sources come first.
      - name: alert_key
        data_type: varchar
        description: The unique key. It stays the same while the alert is open.
        data_tests: [unique]
      - name: kind
        data_type: varchar
        description: What kind of doubt or change this is.
      - name: subject
        data_type: varchar
        description: What it is about.
      - name: calls
        data_type: bigint
        description: The calls affected, where that applies.
      - name: usd_at_stake
        data_type: double
        description: A rough size, for ranking. For rejected or unpriced calls it assumes an average cost.
      - name: message
        data_type: varchar
        description: What was found.
      - name: action
        data_type: varchar
        description: What to do.
