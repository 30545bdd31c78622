{{ config(materialized='table') }}

-- Exact percentiles cannot be added up by day, so this reads every call, and as few of its columns as it can.
-- It needs only the fact, and so runs beside the small models that follow it.
select
    task_class,
    vendor,
    model,
    effort,
    {{ percentiles('reasoning_tokens') }} as reasoning,
    {{ percentiles('output_tokens') }} as output,
    {{ percentiles('latency_ms') }} as latency
from {{ ref('fact_llm_call') }}
group by task_class, vendor, model, effort
