{{ config(materialized='table') }}

-- Every key that a changed line may be linked by, in any read of it.
with changed as (
    select record_key, caller_key, provider_key from {{ source('raw', 'usage_records') }}
    where {{ is_among_few('record_key', ref('pending_changes')) }}
)

select record_key as link_key from changed
union all
select caller_key as link_key from changed
union all
select provider_key as link_key from changed
union all
select provider_key as link_key from {{ source('raw', 'usage_records') }}
where {{ is_among_few('caller_key', 'changed', 'caller_key') }}
