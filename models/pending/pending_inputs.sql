{{ config(materialized='table') }}

-- Everything that the facts depend on, each with a version, and whether the last finished build had it.
with inputs as (
    select
        'project' as kind,
        '' as name,
        '{{ project_fingerprint() }}' as version

    union all

    select
        'rules' as kind,
        '' as name,
        max_by(rules_hash, reference_load_id) as version
    from {{ ref('stg_loads') }}

    union all

    select
        'load' as kind,
        cast(load_id as varchar) as name,
        '' as version
    from {{ ref('stg_loads') }}

    union all

    select
        'price' as kind,
        model as name,
        vendor || ' ' || cards_hash as version
    from ({{ current_snapshot('priced_models') }}) as priced_models
),

derived as (
    {% if last_built('history_inputs') %}
        select * from {{ last_built('history_inputs') }}
    {% else %}
        select * from inputs where false
    {% endif %}
)

select
    inputs.kind,
    inputs.name,
    inputs.version,
    derived.kind is null as is_new,
    (select max(builds.version) from derived as builds where builds.kind = 'build') as previous_build
from inputs
left join derived
    on inputs.kind = derived.kind and inputs.name = derived.name and inputs.version = derived.version
