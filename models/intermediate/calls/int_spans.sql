{{ config(materialized='table') }}

-- Every span of the traces that this build derives.
select
    span_key,
    min(nullif(parent_key, span_key)) as parent_key,
    bool_or(has_usage) as has_usage
from {{ source('raw', 'span_links') }}
where
    read_id in (
        select reads.read_id from {{ ref('stg_file_reads') }} as reads
        where reads.replaced_in_load_id is null
    )
    and trace_id in (
        select records.trace_id from {{ ref('pending_records') }} as records
        where records.span_key is not null
    )
group by span_key
