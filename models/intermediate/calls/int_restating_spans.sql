{{ config(materialized='table') }}

-- Spans that have a descendant with usage. Any usage of their own only restates it.
with recursive spans (span_key, parent_key, has_usage) as (
    select distinct
        span_key,
        parent_key,
        has_usage
    from {{ source('raw', 'span_links') }}
    where
        read_id in (select reads.read_id from {{ ref('stg_file_reads') }} as reads where reads.replaced_in_load_id is null)
        and trace_id in (select counts.trace_id from {{ ref('int_counts') }} as counts where counts.span_key is not null)
),

-- The depth limit also ends a cycle.
ancestors (span_key, depth) as (
    select
        parent_key as span_key,
        1 as depth
    from spans
    where has_usage and parent_key != span_key

    union

    select
        spans.parent_key as span_key,
        ancestors.depth + 1 as depth
    from ancestors
    inner join spans on ancestors.span_key = spans.span_key
    where not spans.has_usage and ancestors.depth < 16
)

select distinct span_key from ancestors
where span_key is not null
