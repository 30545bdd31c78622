{% set labels = [
    'call_id', 'occurred_at', 'call_date', 'model', 'requested_model', 'surface', 'service_tier', 'finish_reason',
    'task_class', 'effort', 'thinking_budget', 'latency_ms', 'outcome', 'tags', 'trace_id', 'operation', 'project',
    'thinking_seen', 'answer_seen',
] %}

-- One row per call: its best record's counts, and the labels of all its records.
select
    counts.record_key as call_key,
    {%- for label in labels %}
        counts.{{ label }},
    {%- endfor %}
    {{ other_columns('counts', ref('int_counts'), except=labels) }}
from {{ ref('int_counts') }} as counts
where counts.record_key not in (select repeats.record_key from {{ ref('pending_repeats') }} as repeats)

union all

select
    best.record_key as call_key,
    {%- for label in labels %}
        merged.{{ label }},
    {%- endfor %}
    {{ other_columns('best', ref('int_repeat_candidates'), except=labels + ['link_key', 'is_restatement']) }}
from {{ ref('int_repeat_candidates') }} as best
inner join {{ ref('int_identities') }} as identities
    on best.read_id = identities.read_id and best.record_key = identities.record_key
inner join {{ ref('int_merged_labels') }} as merged on best.record_key = merged.call_key
where identities.duplicate_reason is null
