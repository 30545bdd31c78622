select
    records.*,
    links.link_key,
    links.call_date
from {{ source('raw', 'usage_records') }} as records
inner join {{ ref('pending_links') }} as links
    on
        records.read_id = links.read_id
        and records.record_key = links.record_key
        -- Implied by the keys, but it lets each staging model join only its own share.
        and records.dialect = links.dialect
where not links.is_replaced
