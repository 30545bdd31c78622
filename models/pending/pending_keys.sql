{{ config(materialized='table') }}

-- Every key that a changed record may be linked by, now or before it changed.
select record_key as link_key from {{ ref('pending_changes') }}
union all
select caller_key as link_key from {{ ref('pending_changes') }}
union all
select provider_key as link_key from {{ ref('pending_changes') }}
union all
select provider_key as link_key from {{ source('raw', 'usage_records') }}
where {{ is_among_few('caller_key', ref('pending_changes'), 'caller_key') }}
