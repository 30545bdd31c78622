{{ config(materialized='table') }}

select
    read_id,
    replaced_in_load_id is not null as is_replaced,
    cast(coalesce(replaced_in_load_id, load_id) as varchar) in (
        select inputs.name from {{ ref('pending_inputs') }} as inputs
        where inputs.is_new and inputs.kind = 'load'
    ) as is_new
from {{ ref('stg_file_reads') }}
