{{ config(materialized='table') }}

-- depends_on: {{ ref('pending_plan') }}

-- The records whose facts are out of date. A replay needs no list.
with new_reads as (
    select read_id from {{ ref('pending_reads') }}
    where is_new
),

repriced_models as (
    select name as model from {{ ref('pending_inputs') }}
    where is_new and kind = 'price'
),

-- A new span can show that an old one only restates it.
spans_of_changed_traces as (
    select span_key from {{ source('raw', 'span_links') }}
    where trace_id in (
        select spans.trace_id from {{ source('raw', 'span_links') }} as spans
        where spans.read_id in (select new_reads.read_id from new_reads)
    )
),

records as {{ not_materialized() }} (
    select * from {{ source('raw', 'usage_records') }}
    where {{ 'false' if should_full_refresh() else 'true' }}
)

select record_key from records where read_id in (select * from new_reads)
union all
select record_key from records where span_key in (select * from spans_of_changed_traces)
union all
select record_key from records where coalesce(model, requested_model) in (select * from repriced_models)
union all
select record_key from records where iteration_model in (select * from repriced_models)
