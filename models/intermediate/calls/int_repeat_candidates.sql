{{ config(materialized='table') }}

with counts as (
    select * from {{ ref('int_counts') }}
    where {{ is_among_few('record_key', ref('pending_repeats')) }}
)

select
    counts.*,
    repeats.link_key,
    counts.is_replay or restating.span_key is not null as is_restatement
from counts
inner join {{ ref('pending_repeats') }} as repeats
    on counts.read_id = repeats.read_id and counts.record_key = repeats.record_key
left join {{ ref('int_restating_spans') }} as restating on counts.span_key = restating.span_key
