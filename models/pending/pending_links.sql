{{ config(materialized='table') }}

-- depends_on: {{ ref('pending_plan') }}

-- The records that this build derives: those that changed, and any that may be the same call as one that did.
-- Records that may be one call share a link_key.
with changes as (
    select
        kind,
        name
    from {{ ref('pending_inputs') }}
    where is_new
),

reads as (
    select
        read_id,
        replaced_in_load_id is not null as is_replaced,
        cast(coalesce(replaced_in_load_id, load_id) as varchar) in (
            select changes.name from changes where changes.kind = 'load'
        ) as is_new
    from {{ ref('stg_file_reads') }}
),

records as {{ not_materialized() }} (
    select
        records.read_id,
        records.record_key,
        records.caller_key,
        records.span_key,
        records.dialect,
        records.is_replay,
        records.call_date,
        records.iteration_model,
        reads.is_replaced,
        reads.is_new,
        coalesce(records.model, records.requested_model) as model,
        case when unreliable_ids.vendor is null then records.provider_key end as provider_key
    from {{ ref('stg_usage_records') }} as records
    inner join reads on records.read_id = reads.read_id
    left join {{ ref('unreliable_ids') }} as unreliable_ids on records.vendor = unreliable_ids.vendor
    -- A replaced record is pending once more, so that what was derived from it is deleted.
    where not reads.is_replaced {% if not should_full_refresh() %} or reads.is_new {% endif %}
),

-- A record with only the caller's id joins the record that has both ids.
aliases as (
    select
        caller_key,
        min(provider_key) as provider_key
    from records
    where
        provider_key is not null
        and not is_replaced
        and caller_key in (select unlinked.caller_key from records as unlinked where unlinked.provider_key is null)
    group by caller_key
),

linked as {{ not_materialized() }} (
    select
        records.*,
        coalesce(records.provider_key, aliases.provider_key, records.caller_key, records.record_key) as link_key
    from records
    left join aliases on records.caller_key = aliases.caller_key
)

{% if not should_full_refresh() %},  -- noqa: LT02

    -- A new span can show that an old one only restates it.
    spans_of_changed_traces as (
        select span_key from {{ source('raw', 'span_links') }}
        where trace_id in (
            select spans.trace_id from {{ source('raw', 'span_links') }} as spans
            where spans.read_id in (select reads.read_id from reads where reads.is_new)
        )
    ),

    repriced_models as (
        select name as model from changes where kind = 'price'
    ),

    changed as (
        select record_key, caller_key from records where read_id in (select reads.read_id from reads where reads.is_new)
        union all
        select record_key, caller_key from records where span_key in (select * from spans_of_changed_traces)
        union all
        select record_key, caller_key from records where model in (select * from repriced_models)
        union all
        select record_key, caller_key from records where iteration_model in (select * from repriced_models)
    ),

    touched_links as (
        select link_key from linked where {{ is_among_few('record_key', 'changed') }}
        union all
        select provider_key as link_key from records where {{ is_among_few('caller_key', 'changed', 'caller_key') }}
        union all
        select caller_key as link_key from changed
    )
{% endif %}

select
    linked.read_id,
    linked.record_key,
    linked.link_key,
    linked.span_key,
    linked.dialect,
    linked.is_replay,
    linked.is_replaced,
    linked.call_date
from linked
{% if not should_full_refresh() %}
    where linked.link_key in (select touched_links.link_key from touched_links)
{% endif %}
