{# Several models read this. It costs too much to run for each on Trino, or over SQL that is not kept. #}
{% if target.type != 'trino' and 'observations' in var('kept_tables') and 'observations' not in var('replaced_tables') %}
    {{ config(materialized='view') }}
{% endif %}

with source as (
    select
        *,
        false as is_borrowed
    from {{ contract_table('observations') }} as source
    where {{ in_scope('patient_id') }} and {{ in_files_of_scope() }}

    {% set moved = ref('scope_moved_observations') %}
    {% if not rebuilds_everyone() %}
        union all

        -- A result's version under another patient decides whether it still counts for this one.
        select
            source.*,
            true as is_borrowed
        from {{ contract_table('observations') }} as source
        where
            source.observation_id in (
                select moved.observation_id from {{ moved }} as moved
                where {{ in_scope('moved.patient_id') }}
            )
            and not {{ in_scope('source.patient_id') }} and {{ in_files_of_moved() }}
    {% endif %}
)

{{ with_person_id('source') }}
