{% set fewest_calls, most_days_apart = 10, 7 %}

-- An experiment is the calls tagged experiment=NAME, in two arms tagged thinking=on and thinking=off.
with calls as (
    select
        {{ json_text('tags', 'experiment') }} as experiment,
        lower({{ json_text('tags', 'thinking') }}) in ('on', 'true') as is_on,
        {{ json_text('tags', 'input') }} as input_name,
        vendor || '/' || coalesce(model, 'unknown') as route,
        model,
        {{ epoch_seconds('occurred_at') }} as second,
        output_basis,
        cast(output_tokens as double) as output
    from {{ ref('fact_llm_call') }}
    where
        tags like '%experiment%'
        and lower({{ json_text('tags', 'thinking') }}) in ('on', 'true', 'off', 'false')
),

arms as (
    select
        experiment,
        min(model) as model,
        count(distinct route) as models,
        count(*) filter (where output_basis = 'lower_bound') as lower_bound_calls,
        count(*) filter (where is_on) as calls_on,
        count(*) filter (where not is_on) as calls_off,
        avg(output) filter (where is_on) as mean_on,
        avg(output) filter (where not is_on) as mean_off,
        var_samp(output) filter (where is_on) / nullif(count(*) filter (where is_on), 0) as variance_on,
        var_samp(output) filter (where not is_on) / nullif(count(*) filter (where not is_on), 0) as variance_off,
        {{ percentiles('case when is_on then output end') }} as percentiles_on,
        abs(avg(second) filter (where is_on) - avg(second) filter (where not is_on)) / 86400 as days_apart
    from calls
    where experiment is not null
    group by experiment
),

inputs as (
    select
        experiment,
        count(*) as calls,
        avg(output) filter (where is_on) as output_on,
        avg(output) filter (where is_on) - avg(output) filter (where not is_on) as difference
    from calls
    where input_name is not null
    group by experiment, input_name
    having bool_or(is_on) and not bool_and(is_on)
),

pairs as (
    select
        experiment,
        count(*) as pairs,
        sum(calls) as paired_calls,
        avg(output_on) as mean_on,
        avg(difference) as mean_difference,
        var_samp(difference) / count(*) as variance,
        {{ percentiles('difference') }} as percentiles
    from inputs
    group by experiment
),

judged as (
    select
        arms.*,
        pairs.mean_on as paired_mean_on,
        pairs.mean_difference,
        pairs.variance,
        pairs.percentiles,
        coalesce(pairs.pairs, 0) as pairs,
        coalesce(pairs.pairs >= {{ fewest_calls }} and 2 * pairs.paired_calls >= arms.calls_on + arms.calls_off, false)
            as is_paired,
        case
            when arms.models > 1 then 'The arms differ in model.'
            when arms.days_apart > {{ most_days_apart }}
                then
                    'The arms ran ' || {{ as_text('arms.days_apart') }}
                    || ' days apart, and the model may have changed in between.'
            when arms.lower_bound_calls > 0 then 'Some outputs are only lower bounds.'
        end as refusal,
        least(arms.calls_on, arms.calls_off) >= {{ fewest_calls }} as has_enough
    from arms
    left join pairs on arms.experiment = pairs.experiment
),

-- Student's t on the pairs' differences, or Welch's on the two arms.
estimates as (
    select
        *,
        case
            when refusal is null and has_enough
                then case when is_paired then mean_difference else mean_on - mean_off end
        end as hidden,
        case
            when is_paired then sqrt(variance) * {{ t_90('greatest(pairs - 1, 1)') }}
            else sqrt(variance_on + variance_off) * {{ t_90('greatest(least(calls_on, calls_off) - 1, 1)') }}
        end as margin
    from judged
)

select
    experiment,
    case when models = 1 then model end as model,
    cast(case
        when refusal is not null then 'refused'
        when has_enough then 'estimated'
        else 'too_little_data'
    end as varchar) as status,
    cast(coalesce(refusal, case when not has_enough then 'Each arm needs {{ fewest_calls }} calls.' end) as varchar)
        as reason,
    cast(case when is_paired then 'paired' else 'unpaired' end as varchar) as method,
    calls_on,
    calls_off,
    pairs,
    mean_on as mean_output_on,
    mean_off as mean_output_off,
    hidden as hidden_tokens,
    hidden - margin as hidden_tokens_low,
    hidden + margin as hidden_tokens_high,
    case when hidden is not null then case when is_paired then percentiles[2] else percentiles_on[2] - mean_off end end
        as hidden_tokens_p95,
    {{ ratio('hidden', 'case when is_paired then paired_mean_on else mean_on end') }} as hidden_share
from estimates
