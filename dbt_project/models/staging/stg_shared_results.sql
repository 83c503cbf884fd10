{#
    Two laboratories can give one id to different results. Under two people, an id is one result,
    which has moved, only if its code and time are the same. In OMOP and FHIR, and in a mapped table
    with a key, the id is that of the row itself, whatever else changes.
#}
with versions as (
    select distinct
        source.observation_id,
        source.patient_id,
        source.code,
        source.observed_at,
        source._file_id
    from {{ contract_table('observations') }} as source
    where
        {{ 'true' if var('source_has_plain_rows') else 'false' }}
        {% for part in var('mapping', {}).get('observations', []) %}
            {% if part.has_row_id and 'observation_id' not in part.columns %}
                and source.observation_id not like '{{ loop.index }}:%'
            {% endif %}
        {% endfor %}
        and {{ in_files_of_moved() }}
        and source.observation_id in (
            select moved.observation_id from {{ ref('scope_moved_observations') }} as moved
            where {{ in_scope('moved.patient_id') }}
        )
),

by_measurement as (
    select
        versions.*,
        coalesce(people.person_id, versions.patient_id) as person_id,
        min(coalesce(people.person_id, versions.patient_id)) over (
            partition by versions.observation_id, versions.code, versions.observed_at
        ) as first_person_id
    from versions
    left join {{ ref('stg_people') }} as people
        on versions.patient_id = people.patient_id and people.admission_id is null
    where versions.patient_id != ''
),

by_person as (
    select
        observation_id,
        patient_id,
        code,
        _file_id,
        min(first_person_id) over (partition by observation_id, person_id) as first_person_id
    from by_measurement
),

numbered as (
    select
        *,
        dense_rank() over (partition by observation_id order by first_person_id) as result_number
    from by_person
),

-- A cancellation that names nobody means the result of its code, or else the last one sent before it.
unnamed as (
    select
        versions.observation_id,
        versions.patient_id,
        versions._file_id,
        numbered.result_number,
        row_number() over (
            partition by versions.observation_id, versions._file_id
            order by
                coalesce(versions.code = numbered.code, false) desc, numbered._file_id > versions._file_id,
                numbered._file_id desc, numbered.result_number
        ) as place
    from versions
    inner join numbered on versions.observation_id = numbered.observation_id
    where versions.patient_id = ''
)

select
    observation_id,
    patient_id,
    _file_id,
    result_number
from numbered

union

select
    observation_id,
    patient_id,
    _file_id,
    result_number
from unnamed
where place = 1
