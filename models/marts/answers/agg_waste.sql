{{ config(materialized='incremental', pre_hook='{{ delete_pending_days() }}') }}

select
    call_date,
    task_class,
    model,
    effort,
    waste_kind,
    count(*) as calls,
    case when count(reasoning_tokens) = count(*) then {{ total('reasoning_tokens') }} end as reasoning_tokens,
    count(*) - count(cost_usd) as unpriced_calls,
    -- A call that overran its budget still answered, so only the excess was wasted.
    sum(case
        when waste_kind = 'over_budget' then {{ usd('(reasoning_tokens - thinking_budget) * output_usd_per_token') }}
        else cost_usd
    end) as measured_waste_usd
from {{ ref('fact_llm_call') }}
where waste_kind is not null and {{ is_pending_day() }}
group by call_date, task_class, model, effort, waste_kind
