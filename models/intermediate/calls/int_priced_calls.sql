with joined as (
    select
        own.*,
        {%- for cost in ['input_cost', 'cache_read_cost', 'cache_write_cost', 'output_cost'] %}
            {{ usd(sum_of_sent('own.' ~ cost, 'advisors.' ~ cost)) }} as {{ cost }}_usd,
        {%- endfor %}
        case
            when not own.is_priced and own.provider_cost_usd is not null then 'provider_reported'
            when not own.is_priced then 'unpriced'
            when own.output_basis = 'lower_bound' then 'lower_bound'
            when own.is_partial or not coalesce(advisors.is_exact, true) then 'partial'
            when advisors.basis = 'override' then 'override'
            else own.basis
        end as cost_basis
    from {{ ref('int_part_costs') }} as own
    left join {{ ref('int_advisor_costs') }} as advisors on own.call_key = advisors.call_key
    where own.part = 'own'
)

select
    *,
    -- An unknown price is null, never 0.
    case
        when is_priced then {{ usd('coalesce(input_cost_usd, 0) + coalesce(output_cost_usd, 0) + tool_cost') }}
        else {{ usd('provider_cost_usd') }}
    end as cost_usd,
    case when is_priced then {{ usd('tool_cost') }} end as tool_cost_usd,
    {{ usd('reasoning_cost') }} as reasoning_cost_usd
from joined
