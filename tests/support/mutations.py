"""Mistakes that someone could make in the models: the model, the text before and after, and the claim that breaks."""

REASONING = "{{ token_count('coalesce(reasoning, flat_reasoning)') }}"

MUTATIONS = {
    "coalesce in staging": (
        "stg_openai_chat__usage",
        REASONING,
        f"coalesce({REASONING}, 0)",
        "a missing reasoning count stays null",
    ),
    "coalesce in an aggregate": (
        "usage_rollup",
        "case when sum(unmeasured_calls) = 0 then {{ total('measured_reasoning_tokens') }} end",
        "coalesce({{ total('measured_reasoning_tokens') }}, 0)",
        "agg_usage_daily keeps the unknown",
    ),
    "nullif": ("stg_openai_chat__usage", REASONING, f"nullif({REASONING}, 0)", "a reported 0 stays 0"),
    "clamp": (
        "stg_openai_chat__usage",
        REASONING,
        f"case when {REASONING} > cast(completion as double) then cast(completion as double) else {REASONING} end",
        "reasoning is the count that was reported",
    ),
    "reasoning added twice": (
        "int_counts",
        "cast(output_tokens as bigint)",
        "cast(output_tokens + coalesce(reasoning, 0) as bigint)",
        "reasoning is in output once",
    ),
    "reasoning added to cost": (
        "int_priced_calls",
        "coalesce(output_cost_usd, 0) + tool_cost",
        "coalesce(output_cost_usd, 0) + coalesce(reasoning_cost, 0) + tool_cost",
        "reasoning is priced once, inside output",
    ),
    "unpriced becomes 0": (
        "int_priced_calls",
        "usd('provider_cost_usd')",
        "usd('coalesce(provider_cost_usd, 0)')",
        "an unpriced call has a null cost, never 0",
    ),
}
