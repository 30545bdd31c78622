{{ config(materialized='table', post_hook={'sql': '{{ forget_outdated_inputs() }}', 'transaction': false}) }}

-- One row: does this build derive only what changed, or all of history?
with derived_loads as (
    select cast(name as bigint) as load_id
    from {{ ref('pending_inputs') }}
    where kind = 'load' and not is_new
),

-- Each derived record is in exactly one of four tables. If the sum is off, a build was cut short
-- or a table was dropped, and history is replayed.
accounts as (
    select
        coalesce(sum(records), 0) as derived_records,
        {{ accounted_records() }} as accounted_records
    from {{ ref('stg_file_reads') }}
    where
        load_id in (select derived_loads.load_id from derived_loads)
        and coalesce(replaced_in_load_id, 0) not in (select derived_loads.load_id from derived_loads)
),

-- Past half of history, deleting the repriced calls takes longer than deriving the others too.
repricing as (
    {% if last_built('history_daily') %}
        select sum(daily.calls) as repriced_calls
        from {{ last_built('history_daily') }} as daily
        where daily.model in (
            select inputs.name from {{ ref('pending_inputs') }} as inputs
            where inputs.is_new and inputs.kind = 'price'
        )
    {% else %}
        select 0 as repriced_calls
    {% endif %}
)

select
    {{ is_full_refresh_requested() }}
    or coalesce(derived_records != accounted_records, true)
    or coalesce(2 * repriced_calls > derived_records, false)
    or exists (
        select 1 from {{ ref('pending_inputs') }} as inputs
        where inputs.is_new and inputs.kind in ('project', 'rules')
    ) as replays_everything
from accounts
cross join repricing
