-- depends_on: {{ ref('pending_links') }}

select
    records.*,
    records.record_key in (select repeats.record_key from {{ ref('pending_repeats') }} as repeats) as may_repeat
from {{ ref('stg_usage_records') }} as records
where
    records.read_id in (
        select reads.read_id from {{ ref('stg_file_reads') }} as reads
        where reads.replaced_in_load_id is null
    )
    {% if not should_full_refresh() %}
        and exists (
            select 1 from {{ ref('pending_links') }} as links
            where links.read_id = records.read_id and links.record_key = records.record_key
        )
    {% endif %}
