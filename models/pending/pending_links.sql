{{ config(materialized='table') }}

-- depends_on: {{ ref('pending_keys') }}
-- depends_on: {{ ref('pending_neighbours') }}
{% set takes_all = should_full_refresh() %}

-- The records that this build derives: those that changed, and any that may be the same call as one that did.
-- Records that may be one call share a link_key.
with records as {{ not_materialized() if takes_all }} (
    select
        records.read_id,
        records.record_key,
        records.caller_key,
        records.span_key,
        records.dialect,
        records.is_replay,
        records.call_date,
        reads.is_replaced,
        case when unreliable_ids.vendor is null then records.provider_key end as provider_key
    from {{ ref('stg_usage_records') }} as records
    inner join {{ ref('pending_reads') }} as reads on records.read_id = reads.read_id
    left join {{ ref('unreliable_ids') }} as unreliable_ids on records.vendor = unreliable_ids.vendor
    {% if takes_all %}
        where not reads.is_replaced
    {% else %}
        where
            {{ is_among_few('records.record_key', ref('pending_neighbours')) }}
            -- A replaced record is pending once more, so that what was derived from it is deleted.
            and (not reads.is_replaced or reads.is_new)
    {% endif %}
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

linked as (
    select
        records.*,
        coalesce(records.provider_key, aliases.provider_key, records.caller_key, records.record_key) as link_key
    from records
    left join aliases on records.caller_key = aliases.caller_key
)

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
{% if not takes_all %}
    where linked.link_key in (select touched.link_key from {{ ref('pending_keys') }} as touched)
{% endif %}
