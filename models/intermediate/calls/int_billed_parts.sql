-- What is billed at one model's rates: each call, less any advisor's work, which is a part of its own.
with calls as {{ not_materialized() }} (
    select
        *,
        coalesce(advisor_input_tokens, 0)
        + coalesce(advisor_cache_read_tokens, 0)
        + coalesce(advisor_cache_write_tokens, 0) as advisor_all_input_tokens
    from {{ ref('int_calls') }}
    where rejection is null
)

select
    *,
    'own' as part,
    model as billed_model,
    input_tokens - advisor_all_input_tokens as billed_input,
    coalesce(cache_read_tokens, 0) - coalesce(advisor_cache_read_tokens, 0) as billed_cache_read,
    coalesce(cache_write_tokens, 0) - coalesce(advisor_cache_write_tokens, 0) as billed_cache_write,
    coalesce(cache_write_1h_tokens, 0) - coalesce(advisor_cache_write_1h_tokens, 0) as billed_cache_write_1h,
    output_tokens - coalesce(advisor_output_tokens, 0) as billed_output,
    reasoning_tokens as billed_reasoning,
    web_searches as billed_web_searches
from calls

union all

select
    *,
    'advisor' as part,
    iteration_model as billed_model,
    advisor_all_input_tokens as billed_input,
    coalesce(advisor_cache_read_tokens, 0) as billed_cache_read,
    coalesce(advisor_cache_write_tokens, 0) as billed_cache_write,
    coalesce(advisor_cache_write_1h_tokens, 0) as billed_cache_write_1h,
    coalesce(advisor_output_tokens, 0) as billed_output,
    null as billed_reasoning,
    null as billed_web_searches
from calls
where iteration_model is not null
