select
    task_class,
    {{ usage_rollup() }}
from {{ ref('agg_usage_daily') }}
group by task_class
