{# Why spend changed between two months, per task class. `pairs` has from_month and to_month.
   agg_spend_change gives it consecutive months, and `thinktab explain` any two.

   The drivers move one at a time, in the order of the columns: first the number of calls, then their mix of
   models, then each model's calls. Price takes what is left, so the parts sum to the change exactly. #}
{% macro spend_change(monthly, pairs) -%}
    {%- set figures = [
        'priced_calls', 'measured_cost_usd', 'input_tokens', 'output_tokens', 'split_calls', 'split_output_tokens',
        'split_reasoning_tokens', 'input_cost_usd', 'output_cost_usd', 'cache_read_saving_usd',
        'cache_write_premium_usd',
    ] -%}
    {%- set drivers = [
        'volume', 'model_mix', 'input_size', 'caching', 'visible_output', 'reasoning', 'unknown_split', 'tools',
    ] -%}
    with cells as (
        select
            pairs.from_month,
            pairs.to_month,
            monthly.task_class,
            {%- for figure in figures %}
                cast(coalesce(sum(monthly.{{ figure }}) filter (where monthly.month = pairs.from_month), 0) as double)
                    as old_{{ figure }},
                cast(coalesce(sum(monthly.{{ figure }}) filter (where monthly.month = pairs.to_month), 0) as double)
                    as new_{{ figure }},
            {%- endfor %}
            sum(monthly.measured_cost_usd) filter (where monthly.month = pairs.from_month) as from_usd,
            sum(monthly.measured_cost_usd) filter (where monthly.month = pairs.to_month) as to_usd,
            sum(monthly.unpriced_calls) as unpriced_calls,
            sum(monthly.rejected_calls) as rejected_calls
        from {{ pairs }} as pairs
        inner join {{ monthly }} as monthly on monthly.month = pairs.from_month or monthly.month = pairs.to_month
        where pairs.from_month is not null
        group by
            pairs.from_month, pairs.to_month, monthly.task_class, monthly.vendor, monthly.model, monthly.service_tier
    ),

    per_call as (
        select
            *,
            cast(coalesce(sum(from_usd) over task, 0) as double) / nullif(sum(old_priced_calls) over task, 0)
                as old_task_average,
            old_measured_cost_usd / nullif(old_priced_calls, 0) as old_average,
            -- The old calls, scaled up to the new number of them. Null where the model is new.
            new_priced_calls / nullif(old_priced_calls, 0) as growth,
            old_output_cost_usd / nullif(old_output_tokens, 0) as old_output_rate,
            (old_input_cost_usd + old_cache_read_saving_usd - old_cache_write_premium_usd)
            / nullif(old_input_tokens, 0) as old_input_rate,
            old_input_cost_usd / nullif(old_input_cost_usd + old_cache_read_saving_usd - old_cache_write_premium_usd, 0)
                as old_cache_factor,
            new_input_cost_usd / nullif(new_input_cost_usd + new_cache_read_saving_usd - new_cache_write_premium_usd, 0)
                as new_cache_factor,
            -- Only the share of calls whose split is known in both months is put down to one side or the other.
            new_priced_calls
            * least(old_split_calls / nullif(old_priced_calls, 0), new_split_calls / nullif(new_priced_calls, 0))
                as comparable_calls
        from cells
        window task as (partition by from_month, to_month, task_class)
    ),

    effects as (
        select
            *,
            coalesce(new_priced_calls * old_task_average - old_priced_calls * old_task_average, new_measured_cost_usd)
                as volume,
            coalesce(new_priced_calls * old_average, new_measured_cost_usd) - new_priced_calls * old_task_average
                as model_mix,
            (new_input_tokens - growth * old_input_tokens) * old_input_rate * old_cache_factor as input_size,
            new_input_tokens * old_input_rate * (new_cache_factor - old_cache_factor) as caching,
            (new_output_tokens - growth * old_output_tokens) * old_output_rate as all_output,
            comparable_calls * old_output_rate * (
                new_split_reasoning_tokens / nullif(new_split_calls, 0)
                - old_split_reasoning_tokens / nullif(old_split_calls, 0)
            ) as reasoning,
            comparable_calls * old_output_rate * (
                (new_split_output_tokens - new_split_reasoning_tokens) / nullif(new_split_calls, 0)
                - (old_split_output_tokens - old_split_reasoning_tokens) / nullif(old_split_calls, 0)
            ) as visible_output,
            new_measured_cost_usd - new_input_cost_usd - new_output_cost_usd
            - growth * (old_measured_cost_usd - old_input_cost_usd - old_output_cost_usd) as tools
        from per_call
    ),

    by_task as (
        select
            from_month,
            to_month,
            task_class,
            coalesce(sum(from_usd), 0) as from_usd,
            coalesce(sum(to_usd), 0) as to_usd,
            {%- for driver in drivers %}
                {{ usd('coalesce(sum(' ~ rounded_usd(driver) ~ '), 0)') }} as {{ driver }}_usd,
            {%- endfor %}
            {{ usd('sum(' ~ rounded_usd('new_cache_read_saving_usd') ~ ')') }} as cache_read_saving_usd,
            {{ usd('sum(' ~ rounded_usd('new_cache_write_premium_usd') ~ ')') }} as cache_write_premium_usd,
            {{ total('unpriced_calls') }} as unpriced_calls,
            {{ total('rejected_calls') }} as rejected_calls
        from (
            select *, all_output - coalesce(reasoning, 0) - coalesce(visible_output, 0) as unknown_split from effects
        ) as with_unknown
        group by from_month, to_month, task_class
    )

    select
        from_month,
        to_month,
        task_class,
        {{ usd('from_usd') }} as from_usd,
        {{ usd('to_usd') }} as to_usd,
        {{ usd('to_usd - from_usd') }} as change_usd,
        {%- for driver in drivers %}
            {{ driver }}_usd,
        {%- endfor %}
        {{ usd('to_usd - from_usd - ' ~ drivers | join('_usd - ') ~ '_usd') }} as price_usd,
        cache_read_saving_usd,
        cache_write_premium_usd,
        unpriced_calls,
        rejected_calls
    from by_task
{%- endmacro %}
