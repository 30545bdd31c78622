models:
  - name: agg_waste
    description: One row per day, task class, model, effort and kind of waste.
    columns:
      - name: call_date
        data_type: date
        description: The date in the reporting time zone. Null when the source has no time.
      - name: task_class
        data_type: varchar
        description: The caller's label, else the first matching rule's, else `unclassified`.
      - name: model
        data_type: varchar
        description: The model that the reply names, else the one asked for. It decides shape, price and drift.
      - name: effort
        data_type: varchar
        description: The reasoning effort asked for, in lower case.
      - name: waste_kind
        data_type: varchar
        description: "`cut_off`, `no_answer` or `over_budget`."
      - name: calls
        data_type: bigint
        description: How many calls.
      - name: reasoning_tokens
        data_type: bigint
        description: Null if any call's is.
      - name: unpriced_calls
        data_type: bigint
        description: Calls with no known price.
      - name: measured_waste_usd
        data_type: decimal(38,15)
        description: The priced calls' whole cost; for `over_budget`, the cost of the excess.
