{{ config(materialized='table') }}

-- Each quarter of an hour that a vendor's bill covers, and the one period that it is compared in.
-- Every time zone's midnight falls on such a boundary, so days are the bill's own days.
with periods as (
    select distinct
        vendor,
        export_kind,
        period_start,
        period_end
    from {{ ref('int_current_bill_lines') }}
    where token_type is distinct from 'other'
),

slots as (
    select
        periods.*,
        cast(floor(periods.period_start / 900e0) as bigint) + numbers.day * 96 + quarters.quarter as slot
    from periods
    {{ join_numbers(
        0, 'least(cast(floor((periods.period_end - periods.period_start) / 86400e0) as bigint), 3660)', 'day'
    ) }}
    {{ join_numbers(0, 95, 'quarter', alias='quarters') }}
),

ranked as (
    select
        *,
        -- Tokens from a usage export join the cost line whose period holds them.
        row_number() over (partition by vendor, slot order by export_kind, period_end - period_start desc, period_start)
            as preference
    from slots
    where slot * 900 < period_end
)

select
    vendor,
    slot,
    period_start,
    period_end
from ranked
where preference = 1
