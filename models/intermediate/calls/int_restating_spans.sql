{{ config(materialized='table') }}

{% set levels = 16 %}

-- Spans that have a descendant with usage. Any usage of their own only restates it.
-- One join a level, because Trino plans a recursive query of this depth in over 500 stages.
with ancestry as (
    select
        array[
            {%- for level in range(levels) %}
                level_{{ level }}.parent_key{{ ',' if not loop.last }}
            {%- endfor %}
        ] as span_keys
    from {{ ref('int_spans') }} as level_0
    {% for level in range(1, levels) %}
        left join {{ ref('int_spans') }} as level_{{ level }}
            on level_{{ level - 1 }}.parent_key = level_{{ level }}.span_key and not level_{{ level }}.has_usage
    {% endfor %}
    where level_0.has_usage
)

select distinct ancestors.span_key
from ancestry
cross join unnest(ancestry.span_keys) as ancestors (span_key)
where ancestors.span_key is not null
