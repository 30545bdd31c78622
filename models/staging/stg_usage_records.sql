select
    records.*,
    coalesce({{ date_in_zone(as_instant('records.occurred_at'), 'settings.time_zone') }}, records.assumed_date)
        as call_date
from {{ source('raw', 'usage_records') }} as records
cross join {{ ref('stg_settings') }} as settings
