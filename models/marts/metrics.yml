semantic_models:
  - name: usage
    model: ref('agg_usage_daily')
    description: Daily usage. Its measures are plain sums, so the shares below hold at any grain.
    primary_entity: usage_day
    defaults: {agg_time_dimension: call_date}
    dimensions:
      - {name: call_date, type: time, type_params: {time_granularity: day}}
      - {name: task_class, type: categorical}
      - {name: vendor, type: categorical}
      - {name: surface, type: categorical}
      - {name: model, type: categorical}
      - {name: effort, type: categorical}
      - {name: service_tier, type: categorical}
    measures:
      - {name: calls, agg: sum, create_metric: true}
      - {name: rejected_calls, agg: sum, create_metric: true}
      - {name: unbounded_calls, agg: sum, create_metric: true}
      - {name: output_tokens, agg: sum, create_metric: true}
      - {name: measured_output_tokens, agg: sum, create_metric: true}
      - {name: measured_reasoning_tokens, agg: sum, create_metric: true}
      - {name: bounded_reasoning_ceiling, expr: reasoning_tokens_ceiling, agg: sum, create_metric: true}
      - {name: measured_cost_usd, agg: sum, create_metric: true}

metrics:
  - name: reasoning_share
    label: Reasoning share of measured calls
    type: ratio
    type_params: {numerator: measured_reasoning_tokens, denominator: measured_output_tokens}

  - name: reasoning_share_low
    label: Reasoning share, at least
    type: derived
    type_params:
      expr: >-
        case when measured_reasoning_tokens is not null then 1e0 * measured_reasoning_tokens / nullif(output_tokens, 0)
        when output_tokens > 0 then 0e0 end
      metrics: [{name: measured_reasoning_tokens}, {name: output_tokens}]

  - name: reasoning_share_high
    label: Reasoning share, at most
    type: derived
    type_params:
      expr: >-
        case when unbounded_calls = 0 then 1e0 * bounded_reasoning_ceiling / nullif(output_tokens, 0)
        when output_tokens > 0 then 1e0 end
      metrics: [{name: unbounded_calls}, {name: bounded_reasoning_ceiling}, {name: output_tokens}]

models:
  - name: dim_day
    description: One row per day from 2020 to 2059. The semantic layer needs it as a time spine.
    time_spine: {standard_granularity_column: date_day}
    columns:
      - {name: date_day, data_type: date, granularity: day, description: The day.}
