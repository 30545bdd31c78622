{{ config(materialized='table') }}

-- The pending records whose keys show that they may repeat another. Every other record is a call by itself.
with links as {{ not_materialized() }} (
    select * from {{ ref('pending_links') }}
    where not is_replaced
),

shared_links as (
    select link_key from links
    group by link_key
    having count(*) > 1
),

parent_spans as (
    select parent_key from {{ source('raw', 'span_links') }}
    where parent_key in (select links.span_key from links where links.span_key is not null)
),

repeat_keys as (
    select record_key from links where link_key in (select shared_links.link_key from shared_links)
    union all
    select record_key from links group by record_key having count(*) > 1
    union all
    select record_key from links where span_key in (select parent_spans.parent_key from parent_spans)
    union all
    select record_key from links where is_replay
)

select
    read_id,
    record_key,
    link_key
from links
where record_key in (select repeat_keys.record_key from repeat_keys)
