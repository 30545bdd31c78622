{# dbt's own `view` and `table` build under another name and then swap, which is most of a small build's time.
   DuckDB can replace a relation inside a transaction, so these do that. Other engines keep dbt's. #}

{% materialization view, adapter='duckdb' %}
    {{ return(replace_in_place('view', 'create view ' ~ this ~ ' as (\n' ~ sql ~ '\n)')) }}
{% endmaterialization %}

{% materialization table, adapter='duckdb' %}
    {{ return(replace_in_place('table', create_table_as(false, this, sql))) }}
{% endmaterialization %}

{# A changed model is replayed, so an append needs no temporary table to compare columns with. #}
{% materialization incremental, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {%- if model.language != 'sql' or config.get('incremental_strategy') != 'append' -%}
        {{ return(dbt.materialization_incremental_duckdb()) }}
    {%- elif is_incremental() -%}
        {% if config.get('contract').enforced %}{% do get_assert_columns_equivalent(sql) %}{% endif %}
        {{ return(write_relation('table', 'insert into ' ~ this ~ ' by name (\n' ~ sql ~ '\n)')) }}
    {%- elif load_cached_relation(this) -%}
        {# Only a checkpoint frees the old table's blocks. Without it, each replay would leave the file half empty. #}
        {% call statement('free_blocks', auto_begin=false) %}
            drop {{ load_cached_relation(this).type }} {{ this }}; force checkpoint {{ adapter.quote(this.database) }}
        {% endcall %}
    {%- endif -%}
    {{ return(write_relation('table', create_table_as(false, this, sql))) }}
{% endmaterialization %}

{# For a wide model that one reader needs whole and the others need a few rows of. As a view it is not written,
   but each reader plans and starts it again, which on DuckDB takes as long as writing a few hundred thousand rows. #}
{% materialization table_unless_large, adapter='duckdb' %}
    {%- set records = run_query('select count(*) from ' ~ this.replace_path(identifier='pending_links')).rows[0][0] -%}
    {%- if records > var('large_build_records') -%}
        {{ return(materialization_view_duckdb()) }}
    {%- endif -%}
    {{ return(materialization_table_duckdb()) }}
{% endmaterialization %}

{% materialization table_unless_large, adapter='trino' %}
    {{ return(dbt.materialization_table_trino()) }}
{% endmaterialization %}

{% macro replace_in_place(kind, create) %}
    {%- set existing = load_cached_relation(this) -%}
    {{ return(write_relation(kind, ('drop ' ~ existing.type ~ ' ' ~ existing ~ ';' if existing else '') ~ create)) }}
{% endmacro %}

{% macro write_relation(kind, statements) %}
    {%- set relation = this.incorporate(type=kind) -%}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks) }}
    {% call statement('main') %}{{ statements }}{% endcall %}
    {{ run_hooks(post_hooks) }}
    {% do persist_docs(relation, model) %}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [relation]}) }}
{% endmacro %}

{# A contract has just proved that these columns exist, so they are described without being looked up. #}
{% macro duckdb__persist_docs(relation, model, for_relation, for_columns) %}
    {% if config.persist_column_docs() %}
        {% call statement('describe_columns') %}
            comment on {{ relation.type }} {{ relation }} is {{ quoted(model.description) }};
            {% for column in model.columns.values() %}
                comment on column {{ relation }}.{{ column.name }} is {{ quoted(column.description) }};
            {% endfor %}
        {% endcall %}
    {% endif %}
{% endmacro %}

{# On Iceberg each comment would be a commit of its own, so they are part of the table's definition instead. #}
{% macro trino__persist_docs(relation, model, for_relation, for_columns) %}{% endmacro %}

{% macro trino__get_table_columns_and_constraints() %}
    (
        {% for column in model.columns.values() %}
            {{ column.name }} {{ column.data_type }} comment {{ quoted(column.description) }}{{ ',' if not loop.last }}
        {% endfor %}
    )
{% endmacro %}

{% macro quoted(text) %}'{{ text | trim | replace("'", "''") }}'{% endmacro %}
