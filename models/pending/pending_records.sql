{{ config(materialized='table_unless_large') }}

-- depends_on: {{ ref('pending_links') }}
-- depends_on: {{ ref('pending_reads') }}

select records.*
from {{ ref('stg_usage_records') }} as records
{% if should_full_refresh() %}
    where records.read_id in (
        select reads.read_id from {{ ref('pending_reads') }} as reads
        where not reads.is_replaced
    )
{% else %}
    inner join {{ ref('pending_links') }} as links
        on
            records.read_id = links.read_id
            and records.record_key = links.record_key
            -- Implied by the keys, but it lets each staging model join only its own share.
            and records.dialect = links.dialect
    where not links.is_replaced
{% endif %}
