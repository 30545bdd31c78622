{{ config(materialized='incremental', pre_hook="{{ delete_pending_records('record_key') }}") }}

-- depends_on: {{ ref('pending_links') }}

select
    counts.record_key,
    case when identities.duplicate_reason = 'same_call' then identities.call_key end as call_key,
    counts.call_id,
    identities.duplicate_reason as reason,
    counts.source_format,
    counts.source_file,
    counts.source_line
from {{ ref('int_identities') }} as identities
inner join {{ ref('int_repeat_candidates') }} as counts
    on identities.read_id = counts.read_id and identities.record_key = counts.record_key
where identities.duplicate_reason is not null
