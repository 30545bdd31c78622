{{ config(materialized='table') }}

-- The loads that this build sees. One that completes while it runs waits for the next.
-- `in`, never a join: after a crash dlt can list a load twice.
select
    load_id,
    loaded_at,
    reference_load_id,
    rules_hash
from {{ source('raw', 'loads') }}
where dlt_load_id in (select completed.load_id from {{ source('raw', '_dlt_loads') }} as completed)
