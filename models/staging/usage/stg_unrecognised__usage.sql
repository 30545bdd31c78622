-- Lines that could not be read, and replies in no known dialect. They go on to be rejected by name.
select {{ record_columns() }}
from {{ ref('pending_records') }}
where dialect = 'none'
