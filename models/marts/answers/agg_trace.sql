{{ config(materialized='incremental', pre_hook='{{ delete_pending_traces() }}') }}

select
    traces.trace_id,
    traces.task_class,
    traces.call_date,
    traces.started_at,
    traces.last_call_at,
    traces.steps,
    traces.measured_steps,
    traces.input_tokens,
    traces.output_tokens,
    case when traces.measured_steps = traces.steps then traces.measured_reasoning_tokens end as reasoning_tokens,
    traces.measured_reasoning_tokens,
    case when traces.priced_steps = traces.steps then traces.measured_cost_usd end as cost_usd,
    traces.measured_cost_usd,
    case when traces.steps_with_reasoning_cost = traces.steps then traces.measured_reasoning_cost_usd end
        as reasoning_cost_usd,
    traces.input_tokens + traces.output_tokens > settings.trace_token_cap as is_over_cap
from {{ ref('history_traces') }} as traces
cross join {{ ref('stg_settings') }} as settings
where {{ is_pending_trace() }}
