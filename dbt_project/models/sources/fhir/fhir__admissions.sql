{{ keep_by_line('admissions') }}

{% set first_death_load -%}(
    select min(dead._load_id) from {{ stored('fhir', 'patient') }} as dead
    where coalesce(dead.died_at, dead.is_deceased) is not null
){%- endset %}
{% set labels = "nullif(concat_ws('|', encounters.disposition, encounters.discharge_method), '')" %}
{% set is_unclassed = 'standing.took_place and standing.admission_id is null and standing.encounter_class is null' %}
{% set is_under_way = "lower(encounters.status) in ('arrived', 'triaged', 'in-progress', 'onleave', 'on-hold')" %}

-- A change to an encounter can move the arrival of one that it is, or was, a part of.
with changed as (
    {{ changed_ids('fhir_encounters') }}
),

with_parents as (
    {{ with_linked('changed', 'encounter', 'id', 'parent_id') }}
),

with_grandparents as (  -- noqa: ST03
    {{ with_linked('with_parents', 'encounter', 'id', 'parent_id') }}
),

to_read as (
    select * from {{ fhir_rows(
        'encounter',
        {'id': 'select id from with_grandparents', 'patient_id': new_values('fhir', 'patient', 'id')},
        also_all_after=[first_death_load]
    ) }} as encounters
),

arrivals as (
    select
        admission_id,
        min({{ read_time('started_at') }}) as arrived_at
    from {{ ref('fhir_encounters') }}
    where
        is_emergency and took_place and id != admission_id
        and {{ if_reading_changes('admission_id in (select id from to_read)') }}
    group by admission_id
),

encounters as (
    select
        encounters.id as admission_id,
        encounters.patient_id,
        encounters.hospital,
        coalesce(patients.died_at, case when patients.is_deceased = 'true' then 'undated' end) as died_at,
        encounters.id as _row_key,
        encounters._file_id,
        encounters._line,
        coalesce(encounters._fault, case when {{ is_unclassed }} then 'unknown_encounter_class' end) as _fault,
        {{ no_text() }} as age,
        case
            when {{ is_unclassed }} then encounters.labels
            when encounters.status = 'completed' then 'finished'
            else encounters.status
        end as status,
        case
            when arrivals.arrived_at < {{ read_time('encounters.started_at') }}
                then cast(arrivals.arrived_at as varchar) || 'Z'
            else encounters.started_at
        end as admitted_at,
        -- While a stay goes on, its end is only planned.
        case when not coalesce({{ is_under_way }}, false) then encounters.ended_at end as discharged_at,
        case when {{ is_under_way }} then encounters.ended_at end as expected_discharge_at,
        coalesce(
            {{ meaning_among('fhir', labels, ['died', 'ecmo_transfer']) }},
            {{ labels }},
            {{ outcome_without_destination(
                "coalesce(patients.died_at, nullif(patients.is_deceased, 'false'))", first_death_load
            ) }}
        ) as outcome,
        coalesce({{ meaning_among('fhir', 'encounters.priority', ['emergency', 'elective']) }}, encounters.priority)
            as admission_type,
        coalesce(
            replace(
                {{ meaning_among('fhir', 'encounters.service', ['medical', 'surgical', 'other_specialty']) }},
                '_specialty', ''
            ),
            encounters.service
        ) as specialty,
        {{ greatest_of([
            'encounters._load_id', 'patients._load_id', first_death_load, last_load_of('fhir', 'location')
        ]) }} as _load_id,
        case
            when lower(encounters.status) = 'planned' and standing.encounter_class = 'admission' then null
            when not standing.took_place then 'did_not_take_place'
            when standing.admission_id is null then 'not_an_admission'
            when standing.admission_id != encounters.id then 'part_of_an_admission'
        end as _unused
    from to_read as encounters
    left join {{ ref('fhir_encounters') }} as standing on encounters.id = standing.id
    left join arrivals on encounters.id = arrivals.admission_id
    left join {{ current_rows('fhir', 'patient', ['id'], may_be_absent=false) }} as patients
        on encounters.patient_id = patients.id and patients.part is null
    where encounters.part is null
)

{{ with_replaced_versions('admissions', 'encounters') }}
