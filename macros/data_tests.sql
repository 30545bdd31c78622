{% test unique_together(model, columns) %}
    select {{ columns | join(', ') }}
    from {{ model }}
    group by {{ columns | join(', ') }}
    having count(*) > 1
{% endtest %}


{# `unique`, for a table that only grows by pending records: each new key is sought in all of history,
   and the old keys are not compared with each other again. #}
{% test unique_as_it_grows(model, column_name) %}
    {%- set links = ref('pending_links') %}
    select {{ column_name }}
    from {{ model }}
    {% if execute and not replays_everything() %}where {{ is_among_few(column_name, links) }}{% endif %}
    group by {{ column_name }}
    having count(*) > 1
{% endtest %}


{# Rows with an unknown value or no evidence, and rows whose dates overlap another's for the same subject. #}
{% test valid_shape_rows(model) %}
    with shapes as (
        select
            *,
            lag(coalesce(valid_to, date '9999-12-31')) over subject as previous_valid_to
        from {{ model }}
        window subject as (partition by reporter, vendor, surface, model, mode order by valid_from nulls first)
    )

    select * from shapes
    where
        coalesce(reasoning_shape, '') not in ('nested', 'sibling', 'exclusive', 'unknown')
        or coalesce(reasoning_count, '') not in ('trusted', 'approximate', 'positive_only', 'untrusted', 'not_offered')
        or coalesce(mode, '') not in ('*', 'sync', 'batch')
        or gap_owner not in ('input', 'output')
        or cache_shape not in ('inside', 'beside')
        or evidence is null
        or previous_valid_to >= coalesce(valid_from, date '1970-01-01')
{% endtest %}
