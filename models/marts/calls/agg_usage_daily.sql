{{ config(materialized='incremental', pre_hook='{{ delete_pending_days() }}') }}

select
    call_date,
    task_class,
    vendor,
    surface,
    model,
    effort,
    service_tier,
    {{ usage_rollup() }}
from {{ ref('history_daily') }}
where {{ is_pending_day() }}
group by call_date, task_class, vendor, surface, model, effort, service_tier
