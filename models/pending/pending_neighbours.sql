{{ config(materialized='table') }}

-- Finding these by key is far quicker than working out the links of all history.
with same_provider_id as (
    select record_key, caller_key from {{ source('raw', 'usage_records') }}
    where {{ is_among_few('provider_key', ref('pending_keys'), 'link_key') }}
),

callers as (
    select link_key as caller_key from {{ ref('pending_keys') }}
    union all
    select caller_key from same_provider_id
)

select record_key from {{ ref('pending_changes') }}
union all
select record_key from same_provider_id
union all
select record_key from {{ source('raw', 'usage_records') }}
where {{ is_among_few('caller_key', 'callers', 'caller_key') }}
