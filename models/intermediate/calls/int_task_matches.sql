{{ config(materialized='table') }}

-- For calls with no task class of their own: the first of the user's rules that matches.
with rules as (
    {{ current_snapshot('task_rules') }}
),

unclassified as (
    select distinct
        coalesce(calls.tags, '{}') as tags,
        coalesce(calls.operation, '') as operation,
        coalesce(calls.project, '') as project,
        coalesce(calls.model, '') as model
    from {{ ref('int_merged_calls') }} as calls
    cross join (select 1 as one from rules limit 1) as if_any_rule
    where calls.task_class is null
),

-- A tag can be matched by its name alone, or as name=value.
subjects as (
    select *, 'operation' as field, operation as subject from unclassified
    union all
    select *, 'project' as field, project as subject from unclassified
    union all
    select *, 'model' as field, model as subject from unclassified
    union all
    select unclassified.*, 'tag' as field, tag.tag_name as subject
    from unclassified {{ join_tags('unclassified.tags') }}
    union all
    select unclassified.*, 'tag' as field, tag.tag_name || '=' || tag.tag_value as subject
    from unclassified {{ join_tags('unclassified.tags') }}
)

select
    subjects.tags,
    subjects.operation,
    subjects.project,
    subjects.model,
    min_by(rules.task_class, rules.line) as task_class
from subjects
inner join rules on subjects.field = rules.field
where subjects.subject != '' and {{ matches_pattern('subjects.subject', 'rules.pattern') }}
group by subjects.tags, subjects.operation, subjects.project, subjects.model
