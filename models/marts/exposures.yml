exposures:
  - name: report
    label: thinktab report
    type: dashboard
    description: The HTML report of totals.
    owner: {name: thinktab}
    depends_on:
      - ref('agg_usage_daily')
      - ref('agg_spend_change')
      - ref('agg_reconciliation')
      - ref('agg_task_cost')
      - ref('agg_waste')
      - ref('agg_trace')
      - ref('agg_data_quality')
      - ref('est_reasoning_drift')
      - ref('est_carried_reasoning')
      - ref('est_hidden_reasoning')
      - ref('est_spend_forecast')
      - ref('fact_alert')

  - name: webhook
    label: Alert webhook
    type: application
    description: Sends each new alert once.
    owner: {name: thinktab}
    depends_on:
      - ref('fact_alert')
