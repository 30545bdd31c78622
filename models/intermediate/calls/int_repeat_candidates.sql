{{ config(materialized='table') }}

select
    counts.*,
    repeats.link_key,
    counts.is_replay or restating.span_key is not null as is_restatement
from {{ ref('int_counts') }} as counts
inner join {{ ref('pending_repeats') }} as repeats
    on counts.read_id = repeats.read_id and counts.record_key = repeats.record_key
left join {{ ref('int_restating_spans') }} as restating on counts.span_key = restating.span_key
-- Implied by the join, but it is applied before any usage is parsed.
where counts.may_repeat
