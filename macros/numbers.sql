{# Casts that give the same type and value on every engine. The CLI renders these too, so they use only plain Jinja. #}

{% macro usd(expression) -%}
    cast({{ expression }} as decimal(38, 15))
{%- endmacro %}

{% macro total(expression) -%}
    cast(sum({{ expression }}) as bigint)
{%- endmacro %}

{# Null, and never 0, when the denominator is 0. #}
{% macro ratio(numerator, denominator) -%}
    (cast({{ numerator }} as double) / nullif(cast({{ denominator }} as double), 0))
{%- endmacro %}

{# For sentences. #}
{% macro as_text(number, decimals=0) -%}
    cast(cast({{ number }} as decimal(30, {{ decimals }})) as varchar)
{%- endmacro %}
