-- All of the price arithmetic, in decimals. Each token is in exactly one bucket, at that bucket's rate.
with parts as (
    select
        *,
        -- An undated call takes the latest price.
        coalesce(cast(occurred_at as date), date '9999-12-30') as price_date,
        coalesce({{ epoch_seconds('occurred_at') }} % 86400, 43200) as price_second,
        case
            when total_of_calls > 0 then cast(floor(billed_input / total_of_calls) as bigint)
            else billed_input
        end as input_of_one_call,
        -- A stream's split by lifetime can be stale.
        least(billed_cache_write_1h, billed_cache_write) as long_writes,
        least(coalesce(cache_audio_read_tokens, 0), billed_cache_read) as cached_audio,
        least(coalesce(cache_image_read_tokens, 0), billed_cache_read) as cached_image,
        -- Real replies report more cache than input.
        greatest(billed_input - billed_cache_read - billed_cache_write, 0) as fresh_input
    from {{ ref('int_billed_parts') }}
),

buckets as (
    select
        *,
        least(greatest(coalesce(input_audio_tokens, 0) - cached_audio, 0), fresh_input) as fresh_audio,
        least(greatest(coalesce(input_image_tokens, 0) - cached_image, 0), fresh_input) as fresh_image,
        least(coalesce(input_video_tokens, 0), fresh_input) as fresh_video
    from parts
),

-- A bucket with its own rate adds only the difference from its parent's, so that nothing is charged twice.
-- Those differences are mostly 0, and adding them up first spares most of the decimal arithmetic.
costs as (
    select
        buckets.*,
        cards.basis,
        cards.input_rate,
        cards.output_rate,
        buckets.fresh_input * cards.input_rate + (
            {{ cost_of('buckets.fresh_audio', 'cards.input_audio_rate - cards.input_rate') }}
            + {{ cost_of('buckets.fresh_image', 'cards.input_image_rate - cards.input_rate') }}
            + {{ cost_of('buckets.fresh_video', 'cards.input_video_rate - cards.input_rate') }}
        ) as fresh_input_cost,
        buckets.billed_cache_read * cards.cache_read_rate + (
            {{ cost_of('buckets.cached_audio', 'cards.cache_audio_read_rate - cards.cache_read_rate') }}
            + {{ cost_of('buckets.cached_image', 'cards.cache_image_read_rate - cards.cache_read_rate') }}
        ) as cache_read_cost,
        buckets.billed_cache_write * cards.cache_write_rate
        + {{ cost_of('buckets.long_writes', 'cards.cache_write_1h_rate - cards.cache_write_rate') }}
            as cache_write_cost,
        buckets.billed_output * cards.output_rate + (
            {{ cost_of('buckets.billed_reasoning', 'cards.reasoning_rate - cards.output_rate') }}
            + {{ cost_of('buckets.output_audio_tokens', 'cards.output_audio_rate - cards.output_rate') }}
            + {{ cost_of('buckets.output_image_tokens', 'cards.output_image_rate - cards.output_rate') }}
            + {{ cost_of('buckets.output_video_tokens', 'cards.output_video_rate - cards.output_rate') }}
        ) as output_cost,
        -- A breakdown of output_cost, never an addend.
        buckets.billed_reasoning * cards.reasoning_rate as reasoning_cost,
        {{ cost_of('coalesce(buckets.total_of_calls, 1)', 'cards.request_rate') }}
        + {{ cost_of('buckets.billed_web_searches', 'cards.web_search_rate') }}
        + {{ cost_of('buckets.file_searches', 'cards.file_search_rate') }}
        + {{ cost_of('buckets.citation_tokens', 'cards.citation_rate') }}
        + {{ cost_of('buckets.audio_seconds', 'cards.audio_second_rate') }} as tool_cost,
        coalesce(
            cards.input_rate is not null
            or (buckets.billed_output > 0 and cards.output_rate is not null)
            or (buckets.audio_seconds > 0 and cards.audio_second_rate is not null)
            or cards.request_rate is not null,
            false
        ) as is_priced,
        -- Something was used that the card has no rate for, or the counts or the date leave the price in doubt.
        coalesce(
            (buckets.billed_input > 0 and cards.input_rate is null)
            or (buckets.billed_output > 0 and cards.output_rate is null)
            or (buckets.billed_web_searches > 0 and cards.web_search_rate is null)
            or (buckets.file_searches > 0 and cards.file_search_rate is null)
            or buckets.cache_write_12h_tokens > 0
            or buckets.unpriceable_tool_calls > 0
            or buckets.billed_cache_read + buckets.billed_cache_write > buckets.billed_input
            or (buckets.occurred_at is null and cards.varies_in_time),
            false
        ) as is_partial
    from buckets
    left join ({{ current_snapshot('rate_cards') }}) as cards
        on
            buckets.vendor = cards.vendor
            and buckets.billed_model = cards.model
            and buckets.service_tier = cards.service_tier
            and buckets.price_date >= cards.from_date and buckets.price_date < cards.until_date
            and buckets.price_second >= cards.from_second and buckets.price_second < cards.until_second
            and buckets.input_of_one_call >= cards.from_input_tokens
            and buckets.input_of_one_call < cards.until_input_tokens
)

select
    *,
    case when input_rate is not null then fresh_input_cost + cache_read_cost + cache_write_cost end as input_cost
from costs
