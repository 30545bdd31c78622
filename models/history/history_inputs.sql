{{ config(materialized='table') }}

-- What the facts were derived from. It is written last, so a build that is cut short is done again.
-- depends_on: {{ ref('fact_duplicate_record') }}
-- depends_on: {{ ref('agg_usage_daily') }}
-- depends_on: {{ ref('agg_waste') }}
-- depends_on: {{ ref('agg_trace') }}
-- depends_on: {{ ref('pending_links') }}

select
    kind,
    name,
    version
from {{ ref('pending_inputs') }}

union all

select
    'build' as kind,
    coalesce(max(previous_build), '') as name,
    '{{ invocation_id }}' as version
from {{ ref('pending_inputs') }}

{% if not should_full_refresh() %}
    -- Where this build made changes, so that the audit can look there.
    union all

    select distinct
        'changed' as kind,
        coalesce(cast(call_date as varchar), '') as name,
        cast(read_id as varchar) as version
    from {{ ref('pending_links') }}
{% else %}
    union all

    select
        'replayed' as kind,
        '' as name,
        '' as version
{% endif %}
