-- Calls with their final dimensions.
select
    coalesce(calls.task_class, rules.task_class, 'unclassified') as task_class,
    coalesce(tiers.service_tier, calls.service_tier, 'standard') as service_tier,
    coalesce(calls.surface, 'unknown') as surface,
    -- A call that has only the date that the user gave it is put at noon.
    coalesce(calls.occurred_at, cast(calls.call_date as timestamp) + interval '12' hour) as occurred_at,
    {{ other_columns(
        'calls', ref('int_merged_calls'), except=['task_class', 'service_tier', 'surface', 'occurred_at']
    ) }}
from {{ ref('int_merged_calls') }} as calls
left join {{ ref('service_tiers') }} as tiers on calls.service_tier = tiers.reported_tier
left join {{ ref('int_task_matches') }} as rules
    on
        coalesce(calls.tags, '{}') = rules.tags
        and coalesce(calls.operation, '') = rules.operation
        and coalesce(calls.project, '') = rules.project
        and coalesce(calls.model, '') = rules.model
