with months as (
    select
        month as to_month,
        lag(month) over (order by month) as from_month
    from (select distinct month from {{ ref('agg_spend_monthly') }} where month is not null) as all_months
)

select * from ({{ spend_change(ref('agg_spend_monthly'), 'months') }}) as changes
