{{ config(materialized='table') }}

{% set levels = 16 %}

-- Each span with usage climbs past those without, to the ancestor whose own usage, if any, only restates it.
-- One join a level, because Trino plans a recursive query of this depth in over 500 stages.
select distinct
    coalesce(
        {%- for level in range(levels) | reverse %}
            level_{{ level }}.parent_key{{ ',' if not loop.last }}
        {%- endfor %}
    ) as span_key
from {{ ref('int_spans') }} as level_0
{% for level in range(1, levels) %}
    left join {{ ref('int_spans') }} as level_{{ level }}
        on level_{{ level - 1 }}.parent_key = level_{{ level }}.span_key and not level_{{ level }}.has_usage
{% endfor %}
where level_0.has_usage and level_0.parent_key is not null
