{# How a build knows what to derive. docs/architecture.md tells the whole story. #}

{# dbt asks this before every incremental model. Ours adds the plan's own verdict to the flag. #}
{% macro should_full_refresh() %}
    {%- if flags.FULL_REFRESH or not execute or model.resource_type != 'model' -%}
        {{ return(flags.FULL_REFRESH) }}
    {%- endif -%}
    {{ return(replays_everything()) }}
{% endmacro %}

{% macro replays_everything() %}
    {%- set node = graph.nodes['model.thinktab.pending_plan'] -%}
    {%- set plan = adapter.get_relation(node.database, node.schema, node.alias) -%}
    {{ return(plan is not none and run_query('select replays_everything from ' ~ plan).rows[0][0]) }}
{% endmacro %}


{# A table as the last build left it, or none. A ref() to it would be a cycle. #}
{% macro last_built(name) %}
    {{ return(adapter.get_relation(target.database, target.schema, name) if execute else none) }}
{% endmacro %}


{# How many records the last build left in the four tables that hold them; null if one is missing. #}
{% macro accounted_records() %}
    {%- for name in ['fact_llm_call', 'fact_usage_total', 'fact_rejected_call', 'fact_duplicate_record'] -%}
        {{ '(select count(*) from ' ~ last_built(name) ~ ')' if last_built(name) else 'cast(null as bigint)' }}
        {{ ' + ' if not loop.last }}
    {%- endfor -%}
{% endmacro %}

{% macro is_full_refresh_requested() %}
    {{- 'true' if flags.FULL_REFRESH else 'false' -}}
{% endmacro %}


{# Changes with any model, seed or macro. #}
{% macro project_fingerprint() %}
    {%- set parts = [] -%}
    {%- for node in (graph.nodes.values() if execute else []) if node.resource_type in ('model', 'seed') -%}
        {%- do parts.append(node.checksum.checksum) -%}
    {%- endfor -%}
    {%- for helper in (context['thinktab'].values() if execute else []) -%}
        {%- do parts.append(helper.macro.macro_sql) -%}
    {%- endfor -%}
    {{ return(local_md5(parts | sort | join)) }}
{% endmacro %}


{# Pre-hooks for incremental models: clear what is about to be derived again. #}
{% macro delete_pending_records(key_column) %}
    {%- if is_incremental() -%}
        delete from {{ this }} where {{ key_column }} in (select record_key from {{ ref('pending_links') }})
    {%- endif -%}
{% endmacro %}

{% macro delete_pending_days() %}
    {%- if is_incremental() -%}
        delete from {{ this }} where {{ is_pending_day() }}
    {%- endif -%}
{% endmacro %}

{% macro delete_pending_traces() %}
    {%- if is_incremental() -%}
        delete from {{ this }} where {{ is_pending_trace() }}
    {%- endif -%}
{% endmacro %}

{# The days are written out, so that the engine can skip whole blocks of history. #}
{% macro is_pending_day() %}
    {%- set links = ref('pending_links') -%}
    {%- if is_incremental() -%}
        {%- set days = run_query('select distinct call_date from ' ~ links).columns[0].values() -%}
        ({{ 'call_date is null' if none in days else 'false' }}
        {%- if days | select | list %} or call_date in (date '{{ days | select | join("', date '") }}'){% endif %})
    {%- else -%}
        true
    {%- endif -%}
{% endmacro %}

{% macro is_pending_trace() %}
    {%- set traces = ref('pending_traces') -%}
    {%- if is_incremental() -%}
        trace_id in (select trace_id from {{ traces }})
    {%- else -%}
        trace_id is not null
    {%- endif -%}
{% endmacro %}


{# The rows of the reference snapshot that is in force. #}
{% macro current_snapshot(table) -%}
    select * from {{ source('raw', table) }}
    where load_id = (select max(reference_load_id) from {{ ref('stg_loads') }})
{%- endmacro %}


{# Before any fact changes, history stops claiming the inputs that have since changed. Were the build then
   killed and the change undone, the half-changed facts would otherwise pass as current. #}
{% macro forget_outdated_inputs() %}
    {%- set inputs = ref('pending_inputs') -%}
    {%- if last_built('history_inputs') -%}
        delete from {{ last_built('history_inputs') }}
        where kind in ('project', 'rules', 'price') and kind || name || version not in (
            select kind || name || version from {{ inputs }}
        )
    {%- endif -%}
{% endmacro %}
