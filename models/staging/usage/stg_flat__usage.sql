-- Formats that have counts but no provider's usage object: spans, agents' logs, gateways' exports, plain tables.
-- Their readers pick the counts out under these names, unchanged. What the counts include is in the shape table.
with sent as (
    select
        *,
        {{ usage_fields(
            input='input',
            tool_prompt='tool_prompt',
            cache_read='cache_read',
            cache_write='cache_write',
            cache_write_1h='cache_write_1h',
            output='output',
            reasoning='reasoning',
            total='total',
            output_audio='output_audio',
            input_audio='input_audio',
        ) }}
    from {{ ref('pending_records') }}
    where dialect = 'flat'
)

select
    {{ record_columns() }},
    {{ token_count('input') }} as reported_input_tokens,
    {{ token_count('tool_prompt') }} as reported_tool_prompt_tokens,
    {{ token_count('cache_read') }} as reported_cache_read_tokens,
    {{ token_count('cache_write') }} as reported_cache_write_tokens,
    {{ token_count('output') }} as reported_output_tokens,
    {{ token_count('reasoning') }} as reported_reasoning_tokens,
    {{ token_count('total') }} as reported_total_tokens,
    {{ token_count('cache_write_1h') }} as cache_write_1h_tokens,
    {{ token_count('input_audio') }} as input_audio_tokens,
    {{ token_count('output_audio') }} as output_audio_tokens
from sent
