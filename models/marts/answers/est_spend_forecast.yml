models:
  - name: est_spend_forecast
    description: One row per task class, and one for the total, for the month of the latest call and the next.
    columns:
      - name: month
        data_type: date
        description: The first day of the month.
      - name: task_class
        data_type: varchar
        description: Null for the total.
      - name: as_of
        data_type: date
        description: The latest day with calls.
      - name: status
        data_type: varchar
        description: "`estimated`, or `too_little_data` with under two weeks of history or ten days of spend."
      - name: spent_usd
        data_type: double
        description: The month's spend so far, on priced calls.
      - name: forecast_usd
        data_type: double
        description: The month's expected spend.
      - name: forecast_low_usd
        data_type: double
        description: The low end of its 90% interval.
      - name: forecast_high_usd
        data_type: double
        description: The high end of its 90% interval.
      - name: budget_usd
        data_type: double
        description: From the settings.
      - name: budget_status
        data_type: varchar
        description: "`within`, `at_risk` (the budget is inside the interval) or `over`. Null without a budget."
      - name: calls_per_day
        data_type: double
        description: Over the last 31 days, as are the next four.
      - name: traces_per_day
        data_type: double
        description: Null without traces.
      - name: steps_per_trace
        data_type: double
        description: Null without traces.
      - name: reasoning_tokens_per_step
        data_type: double
        description: On measured calls.
      - name: unpriced_calls
        data_type: bigint
        description: Calls that the forecast leaves out for lack of a price.
