select records.trace_id
from {{ source('raw', 'usage_records') }} as records
inner join {{ ref('pending_links') }} as links
    on records.read_id = links.read_id and records.record_key = links.record_key
where records.trace_id is not null
