{{ config(materialized='table_unless_large') }}

{% set reported_counts = [
    'reported_input_tokens', 'reported_tool_prompt_tokens', 'reported_cache_read_tokens',
    'reported_cache_write_tokens', 'reported_output_tokens', 'reported_reasoning_tokens', 'reported_total_tokens',
] %}
{% set billable_details = [
    'cache_write_1h_tokens', 'cache_write_12h_tokens', 'input_audio_tokens', 'input_image_tokens',
    'input_video_tokens', 'cache_audio_read_tokens', 'cache_image_read_tokens', 'output_audio_tokens',
    'output_image_tokens', 'output_video_tokens', 'citation_tokens', 'web_searches', 'file_searches',
    'unpriceable_tool_calls', 'advisor_input_tokens', 'advisor_cache_read_tokens', 'advisor_cache_write_tokens',
    'advisor_cache_write_1h_tokens', 'advisor_output_tokens',
] %}

-- All of the token arithmetic: rules 1 to 5, for one record at a time.
with checked as (
    select
        *,
        case
            {%- for count in reported_counts + ['unsplit_output_tokens'] %}
                when {{ is_invalid_count(count) }} then '{{ count | replace('reported_', '') }}'
            {%- endfor %}
        end as invalid_count,
        coalesce(strpos(content_blocks, '"thinking"') > 0, false) as thinking_seen,
        coalesce(cache_shape = 'beside', cache_is_beside_input, false) as adds_cache,
        case
            when reported_output_tokens != 0 then false
            else coalesce(surface = 'embeddings' or coalesce(model, requested_model) like '%embed%', false)
        end as is_embedding,
        -- Rule 1: a count that a gateway may have invented is not a report.
        coalesce(
            reasoning_count = 'untrusted' or (reasoning_count = 'positive_only' and reported_reasoning_tokens = 0),
            false
        )
        and reported_reasoning_tokens is not null as is_untrusted,
        -- A row that expects no count says nothing about where one sits.
        case
            when reasoning_count = 'not_offered' and reported_reasoning_tokens is not null then null
            when reasoning_shape = 'exclusive' and reported_reasoning_tokens is not null then 'sibling'
            when reasoning_shape = 'exclusive' then 'nested'
            else nullif(reasoning_shape, 'unknown')
        end as listed_shape
    from {{ ref('int_reported') }}
),

sides as (
    select
        *,
        -- Rule 2: cache counts that stand beside input are added to it.
        coalesce(reported_input_tokens, 0) + coalesce(reported_tool_prompt_tokens, 0) + case
            when adds_cache then coalesce(reported_cache_read_tokens, 0) + coalesce(reported_cache_write_tokens, 0)
            else 0
        end as input_side,
        -- Gemini and xAI leave out an output of 0, and embeddings have none.
        coalesce(reported_output_tokens, 0) as output_side,
        case when not is_untrusted then reported_reasoning_tokens end as reasoning
    from checked
),

-- Rule 3: the call's own total can prove its shape, and then it decides.
proven as (
    select
        *,
        case
            when total_omits_reasoning or reported_input_tokens is null then null
            when reported_reasoning_tokens > 0 and reported_total_tokens = input_side + output_side then 'nested'
            when
                reported_reasoning_tokens > 0
                and reported_total_tokens = input_side + output_side + reported_reasoning_tokens then 'sibling'
        end as proven_shape
    from sides
),

shaped as (
    select
        *,
        coalesce(proven_shape, listed_shape) as shape,
        case
            when reported_reasoning_tokens is null then output_side
            when coalesce(proven_shape, listed_shape) = 'sibling' then output_side + reported_reasoning_tokens
            when coalesce(proven_shape, listed_shape) = 'nested' or is_untrusted then output_side
            -- No row and no proof: output is at least the larger of the two counts.
            else greatest(output_side, reported_reasoning_tokens)
        end as counted_output
    from proven
),

-- What the total holds beyond the counts, and which side that belongs to.
gaps as (
    select
        *,
        reported_total_tokens - input_side - counted_output + case
            when total_omits_reasoning and shape = 'sibling' then counted_output - output_side else 0
        end as gap,
        case
            when gap_owner is not null then gap_owner
            when reported_input_tokens is null then 'input'
            when reported_output_tokens is null then 'output'
            when reasoning is null and coalesce(shape, '') != 'nested' then 'output'
        end as gap_side
    from shaped
),

normalised as (
    select
        *,
        input_side + case when gap_side = 'input' and input_side + gap >= 0 then gap else 0 end as input_tokens,
        counted_output + case when gap_side = 'output' and gap > 0 then gap else 0 end as output_tokens,
        -- Rule 4.
        case
            when is_floor then 'lower_bound'
            when gap_side = 'output' and gap > 0 then 'from_total'
            when reported_output_tokens is null and gap is null and not is_embedding then 'lower_bound'
            when shape = 'nested' or reasoning = 0 or is_embedding then 'reported'
            when shape = 'sibling' and reasoning is not null then 'reported'
            when reasoning is null and gap <= 0 and (shape is null or not thinking_seen) then 'reported'
            else 'lower_bound'
        end as output_basis
    from gaps
),

judged as (
    select
        *,
        -- Rule 5.
        case
            when problem is not null then problem
            when invalid_count is not null then 'invalid_count'
            when coalesce(reported_input_tokens, reported_output_tokens, reported_total_tokens) is null then 'no_usage'
            when reported_input_tokens is null and (gap is null or gap < 0) then 'no_input_count'
            when reported_input_tokens is null and reported_output_tokens is null and not is_embedding
                then 'only_a_total'
            when reasoning > output_tokens then 'reasoning_exceeds_output'
        end as rejection,
        case
            when is_floor then null
            when reasoning is not null then least(output_tokens, reasoning + coalesce(unsplit_output_tokens, 0))
            when output_basis = 'lower_bound' then null
            when shape = 'nested' or is_embedding then output_tokens
            -- With no row, a total that leaves no gap cannot tell nested reasoning from none.
            when shape is null and output_basis = 'reported' then output_tokens
            else output_tokens - output_side
        end as reasoning_ceiling
    from normalised
)

select
    read_id,
    record_key,
    caller_key,
    span_key,
    source_format,
    source_file,
    source_line,
    reporter,
    is_final,
    is_floor,
    revision,
    is_replay,
    total_of_calls,
    coalesce(call_id, provider_id) as call_id,
    call_id is not null as has_caller_id,
    provider_key is not null as has_provider_id,
    occurred_at,
    call_date,
    vendor,
    vendor_is_guessed,
    surface,
    coalesce(model, requested_model) as model,
    requested_model,
    iteration_model,
    case when is_batch then 'batch' else lower(coalesce(service_tier, reported_service_tier)) end as service_tier,
    finish_reason,
    task_class,
    lower(effort) as effort,
    thinking_budget,
    latency_ms,
    outcome,
    tags,
    trace_id,
    operation,
    project,

    rejection,
    invalid_count,
    {%- for count in reported_counts if count != 'reported_tool_prompt_tokens' %}
        case when rejection is not null then {{ count }} end as {{ count }},
    {%- endfor %}

    case when invalid_count is null then cast(input_tokens as bigint) end as input_tokens,
    case when invalid_count is null then cast(reported_cache_read_tokens as bigint) end as cache_read_tokens,
    case when invalid_count is null then cast(reported_cache_write_tokens as bigint) end as cache_write_tokens,
    case when invalid_count is null then cast(output_tokens as bigint) end as output_tokens,
    case when invalid_count is null then cast(reasoning as bigint) end as reasoning_tokens,
    case when invalid_count is null then cast(reasoning_ceiling as bigint) end as reasoning_tokens_ceiling,
    coalesce(unsplit_output_tokens, 0) = 0 as is_wholly_split,
    case
        when reasoning is not null then 'reported'
        when is_untrusted then 'untrusted'
        when reasoning_count = 'not_offered' or is_embedding then 'not_offered'
        else 'not_reported'
    end as reasoning_status,
    thinking_seen,
    case
        when strpos(content_blocks, '"text"') > 0 then true
        else {{ without_matches('content_blocks', '"(thinking|thought_signature)":[0-9]+,?') }} != '{}'
    end as answer_seen,
    coalesce(reasoning is not null and reasoning_count = 'approximate', false) as reasoning_is_approximate,
    output_basis,
    case
        when proven_shape != listed_shape then 'total_over_row'
        when listed_shape is not null then shape_origin
        when proven_shape is not null or (gap >= 0 and output_basis != 'lower_bound') then 'total'
        else 'none'
    end as shape_basis,
    shape_verified_on,
    case
        when reported_total_tokens is null then 'no_total'
        when total_omits_reasoning and counted_output > output_side and gap = 0 then 'omits_reasoning'
        when gap = 0 then 'confirms'
        when input_tokens + output_tokens = reported_total_tokens then 'fills_gap'
        else 'odd'
    end as total_check,

    {%- for count in billable_details %}
        case when {{ count }} > 0 and not {{ is_invalid_count(count) }} then cast({{ count }} as bigint) end
            as {{ count }},
    {%- endfor %}
    case when audio_seconds between 0 and 1e9 then cast(ceiling(audio_seconds) as bigint) end as audio_seconds,
    -- xAI counts in ticks of 10^-10 dollars, and Azure fills them with 0.
    case
        when reporter != 'provider' then null
        when reported_cost_usd between 0 and 1e9 then reported_cost_usd
        when reported_cost_ticks between 1 and 1e19 then reported_cost_ticks / 1e10
    end as provider_cost_usd
from judged
