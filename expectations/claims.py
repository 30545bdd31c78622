"""What the audit asserts. Each query returns one row, with the claim that it breaks, for each fault."""

from thinktab.expectations.raw_counts import sent_counts
from thinktab.expectations.scope import Scope

# A load that completed after the build began is left for the next one.
COMPLETED_LOADS = """
    select load_id from raw.loads
    where dlt_load_id in (select load_id from raw._dlt_loads)
        and cast(load_id as varchar) in (select name from history_inputs where kind = 'load')
"""
CURRENT_READS = f"""
    select read_id from raw.file_reads
    where status = 'read' and load_id in ({COMPLETED_LOADS})
        and read_id not in (select read_id from raw.replaced_reads where load_id in ({COMPLETED_LOADS}))
"""


def _spend(scope: Scope, columns: str, *, of_calls: str = "", of_totals: str = "") -> str:
    """Calls, and the totals that have no calls, as one relation."""
    return f"""(
        select call_key, {columns} {of_calls} from fact_llm_call where {scope.day_filter}
        union all
        select total_key, {columns} {of_totals} from fact_usage_total where {scope.day_filter}
    )"""


def counts_match_raw(scope: Scope, engine: str) -> str:
    facts = _spend(
        scope,
        # Flags and not text, since the join holds all of these in memory.
        "input_tokens, output_tokens, reasoning_tokens, output_basis = 'from_total' as is_from_total",
        of_calls=""", reasoning_status = 'untrusted' as is_untrusted, shape_basis = 'shape_table' as has_bundled_shape,
            total_check in ('confirms', 'fills_gap') as is_confirmed, total_check = 'odd' as has_odd_total""",
        of_totals=", false, false, false, false",
    )
    return f"""
        with paired as (
            select facts.*, dialect, usage_json, {sent_counts(engine)}
            from raw.usage_records as records
            inner join {facts} as facts on records.record_key = facts.call_key
            where {scope.read_filter} and read_id in ({CURRENT_READS})
        ),
        compared as (
            select *,
                case when dialect = 'bedrock' then try_cast(beside[1] as double)
                    when beside is not null then try_cast(sent[1] as double) - try_cast(beside[1] as double)
                    else try_cast(coalesce(sent[1], sent[2]) as double)
                end as raw_reasoning,
                try_cast(coalesce(sent[3], sent[4]) as double)
                    - case when dialect = 'codex' and beside is not null then try_cast(beside[2] as double) else 0 end
                    as raw_output,
                try_cast(sent[5] as double)
                    - case when dialect = 'codex' and beside is not null then try_cast(beside[3] as double) else 0 end
                    as raw_total
            from paired
        )
        select case
            when sent is null then 'the audit can read every dialect'
            when raw_reasoning is null and reasoning_tokens is not null then 'a missing reasoning count stays null'
            when is_untrusted and reasoning_tokens is not null then 'a missing reasoning count stays null'
            when raw_reasoning = 0 and reasoning_tokens is null and not is_untrusted then 'a reported 0 stays 0'
            when raw_reasoning is distinct from reasoning_tokens and not (is_untrusted and reasoning_tokens is null)
                then 'reasoning is the count that was reported'
            when is_confirmed and input_tokens + output_tokens is distinct from raw_total
                then 'input plus output is the total, where the total confirms the call'
            when has_odd_total and raw_reasoning > 0 and output_tokens > raw_total - input_tokens
                and raw_total - input_tokens in (raw_output, raw_output + raw_reasoning)
                then 'reasoning is in output once'
            when not is_from_total and output_tokens != raw_output and (
                output_tokens not in (coalesce(raw_reasoning, 0), raw_output + coalesce(raw_reasoning, 0))
                or (dialect in ('anthropic', 'cohere') and has_bundled_shape)
            ) and usage_json not like '%"iterations"%' and usage_json not like '%"other_output"%'
                then 'reasoning is in output once'
        end as claim
        from compared
    """


def aggregates_keep_the_unknown(scope: Scope, engine: str) -> str:
    grain = "call_date, task_class, vendor, surface, model, effort, service_tier"
    facts = _spend(
        scope,
        f"{grain}, output_tokens, reasoning_tokens, cost_usd, reasoning_cost_usd",
        of_calls=", 1 as calls",
        of_totals=", 0",
    )
    figures = """
        calls, output_tokens, reasoning_tokens, measured_reasoning_tokens, measured_output_tokens,
        cost_usd, measured_cost_usd, reasoning_cost_usd
    """

    def all_or_null(column: str, rows: str = "*") -> str:
        return f"case when count({column}) = count({rows}) then sum({column}) end"

    def differences(claim: str, expected: str, columns: str, found: str) -> str:
        # Each row must be there exactly twice: once as expected, and once as found.
        return f"""
            select '{claim}' as claim
            from (select {columns} from {found} union all {expected}) as both_sides
            group by {columns} having count(*) != 2
        """

    daily = differences(
        "agg_usage_daily keeps the unknown",
        f"""select {grain}, sum(calls), sum(output_tokens), {all_or_null("reasoning_tokens")}, sum(reasoning_tokens),
                sum(case when reasoning_tokens is not null then output_tokens end),
                {all_or_null("cost_usd")}, sum(cost_usd), {all_or_null("reasoning_cost_usd")}
            from {facts} as facts group by {grain}""",
        f"{grain}, {figures}",
        f"agg_usage_daily where {scope.day_filter} and output_tokens is not null",
    )
    by_task = differences(
        "agg_reasoning_by_task keeps the unknown",
        f"""select task_class, sum(calls), sum(output_tokens), {all_or_null("reasoning_tokens", "output_tokens")},
                sum(measured_reasoning_tokens), sum(measured_output_tokens), {all_or_null("cost_usd", "output_tokens")},
                sum(measured_cost_usd), {all_or_null("reasoning_cost_usd", "output_tokens")}
            from agg_usage_daily group by task_class""",
        f"task_class, {figures}",
        "agg_reasoning_by_task",
    )
    shares = """
        select 'a share is of measured calls, and is null when there are none' as claim
        from {table}
        where (reasoning_share is null) != (coalesce(measured_output_tokens, 0) = 0)
            or abs(reasoning_share * measured_output_tokens - measured_reasoning_tokens) > 0.01 + 1e-12 * output_tokens
            or reasoning_share_low > reasoning_share_high + 1e-12
    """
    tables = ("agg_usage_daily", "agg_reasoning_by_task")
    return " union all ".join([daily, by_task, *(shares.format(table=table) for table in tables)])


def costs_match_rates(scope: Scope, engine: str) -> str:
    facts = _spend(
        scope,
        """vendor, model, service_tier, output_tokens, reasoning_tokens, cost_usd, cost_basis, reasoning_cost_usd,
        input_cost_usd, output_cost_usd, tool_cost_usd, output_usd_per_token""",
    )
    return f"""
        with cards as (
            select vendor, model, service_tier, max(output_rate) as highest_rate,
                bool_or(reasoning_rate != output_rate or output_audio_rate != output_rate
                    or output_image_rate != output_rate or output_video_rate != output_rate) as has_other_rates
            from raw.rate_cards
            where load_id = (select max(reference_load_id) from raw.loads where load_id in ({COMPLETED_LOADS}))
            group by vendor, model, service_tier
        ),
        advised as (
            select distinct record_key from raw.usage_records where {scope.read_filter} and iteration_model is not null
        )
        select case
            when (cost_usd is null) != (cost_basis = 'unpriced') then 'an unpriced call has a null cost, never 0'
            when cost_basis in ('unpriced', 'provider_reported') then null
            when cards.vendor is null then 'an unpriced call has a null cost, never 0'
            when reasoning_tokens is null and reasoning_cost_usd is not null then 'unknown reasoning has no cost'
            when cost_usd != coalesce(input_cost_usd, 0) + coalesce(output_cost_usd, 0) + tool_cost_usd
                or reasoning_cost_usd > output_cost_usd
                or output_usd_per_token > highest_rate
                or (not has_other_rates and advised.record_key is null
                    and output_cost_usd != output_tokens * output_usd_per_token)
                then 'reasoning is priced once, inside output'
            when cost_usd < 0 then 'no cost is negative'
        end as claim
        from {facts} as facts
        left join cards
            on facts.vendor = cards.vendor and facts.model = cards.model and facts.service_tier = cards.service_tier
        left join advised on facts.call_key = advised.record_key
    """


def every_record_is_accounted_for(scope: Scope, engine: str) -> str:
    """Over all of history, whatever the scope. The keys are summed too, so that a loss cannot hide behind a double."""

    def tally(key: str, source: str, sign: str) -> str:
        return f"select {sign}count(*) as records, {sign}coalesce(sum({key} % 1000003), 0) as keys from {source}"

    sides = [
        tally("record_key", f"raw.usage_records where read_id in ({CURRENT_READS})", ""),
        tally("call_key", "fact_llm_call", "-"),
        tally("total_key", "fact_usage_total", "-"),
        tally("record_key", "fact_duplicate_record", "-"),
        tally("call_key", "fact_rejected_call", "-"),
    ]
    return f"""
        select case when sum(records) != 0 or sum(keys) != 0 then 'landed = facts + duplicates + rejected' end as claim
        from ({" union all ".join(sides)}) as sides
    """


QUERIES = (counts_match_raw, aggregates_keep_the_unknown, costs_match_rates, every_record_is_accounted_for)
