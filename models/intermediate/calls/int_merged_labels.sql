{{ config(materialized='table') }}

{% set labels = [
    'model', 'requested_model', 'surface', 'finish_reason', 'task_class', 'effort', 'thinking_budget',
    'latency_ms', 'outcome', 'trace_id', 'operation', 'project', 'service_tier', 'occurred_at',
] %}

-- For a call with several records, each label comes from the best record that has it.
with members as (
    select
        counts.*,
        identities.call_key,
        identities.preference
    from {{ ref('int_identities') }} as identities
    inner join {{ ref('int_repeat_candidates') }} as counts
        on identities.read_id = counts.read_id and identities.record_key = counts.record_key
    where
        coalesce(identities.duplicate_reason, 'same_call') in ('same_call', 'restates_children')
        and identities.call_key in (
            select best.record_key from {{ ref('int_identities') }} as best
            where best.duplicate_reason is null
        )
),

-- The linter cannot parse the two-argument lambda that this becomes on DuckDB.
merged_tags as (
    select
        call_key,
        {{ merged_objects('tags', 'preference') }} as tags  -- noqa: PRS
    from members
    where
        tags is not null
        and call_key in (select several.call_key from members as several group by 1 having min(tags) != max(tags))
    group by call_key
),

merged as (
    select
        call_key,
        {%- for label in labels %}
            min_by({{ label }}, case when {{ label }} is not null then preference end) as {{ label }},
        {%- endfor %}
        min_by(call_id, preference + case when has_caller_id then 0 else 1e9 end)
        filter (where call_id is not null) as call_id,
        -- A date that the user supplied gives way to a recorded time.
        min_by(call_date, preference + case when occurred_at is not null then 0 else 1e9 end)
        filter (where call_date is not null) as call_date,
        min(tags) as tags,
        bool_or(service_tier = 'batch') as is_batch,
        bool_or(thinking_seen) as thinking_seen,
        bool_or(answer_seen) as answer_seen
    from members
    group by call_key
)

select
    merged.call_key,
    merged.call_id,
    merged.call_date,
    {%- for label in labels if label != 'service_tier' %}
        merged.{{ label }},
    {%- endfor %}
    merged.thinking_seen,
    merged.answer_seen,
    case when merged.is_batch then 'batch' else merged.service_tier end as service_tier,
    coalesce(merged_tags.tags, merged.tags) as tags
from merged
left join merged_tags on merged.call_key = merged_tags.call_key
