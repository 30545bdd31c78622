models:
  - name: est_carried_reasoning
    description: "One row per task class: an estimate of what earlier steps' reasoning costs again as input to later ones."
    columns:
      - name: task_class
        data_type: varchar
        description: The caller's label, else the first matching rule's, else `unclassified`.
      - name: traces
        data_type: bigint
        description: Traces with more than one step.
      - name: steps
        data_type: bigint
        description: Their calls.
      - name: carried_tokens_low
        data_type: bigint
        description: The low end of the input that was earlier reasoning.
      - name: carried_tokens_high
        data_type: bigint
        description: The high end.
      - name: carried_usd_low
        data_type: double
        description: The low end of its cost. Null if any step is unpriced.
      - name: carried_usd_high
        data_type: double
        description: The high end of its cost. Null if any step is unpriced.
      - name: status
        data_type: varchar
        description: "`estimated`, `unpriced_steps`, or `too_little_data` when no step has a reasoning count."
      - name: assumptions
        data_type: varchar
        description: What the two ends assume.
