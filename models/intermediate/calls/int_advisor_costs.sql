{{ config(materialized='table') }}

select
    call_key,
    basis,
    is_priced and not is_partial as is_exact,
    input_cost,
    cache_read_cost,
    cache_write_cost,
    output_cost
from {{ ref('int_part_costs') }}
where part = 'advisor'
