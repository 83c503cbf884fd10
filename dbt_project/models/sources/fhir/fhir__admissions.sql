with arrivals as (
    select
        admission_id,
        min({{ read_time('started_at') }}) as arrived_at
    from {{ ref('fhir_encounters') }}
    where is_emergency and took_place and id != admission_id
    group by admission_id
),

encounters as (
    select
        encounters.id as admission_id,
        encounters.patient_id,
        encounters.hospital,
        patients.died_at,
        patients.is_deceased,
        encounters.id as _row_key,
        encounters._file_id,
        encounters._line,
        encounters._fault,
        {{ no_text() }} as age,
        {{ no_text() }} as status,
        case
            when arrivals.arrived_at < {{ read_time('encounters.started_at') }}
                then cast(arrivals.arrived_at as varchar) || 'Z'
            else encounters.started_at
        end as admitted_at,
        -- While a stay goes on, its end is only planned. One that has finished must say when.
        case
            when encounters.status = 'finished' then coalesce(encounters.ended_at, '?')
            when coalesce(encounters.status, 'unknown') = 'unknown' then encounters.ended_at
        end as discharged_at,
        case when encounters.status not in ('finished', 'unknown') then encounters.ended_at end
            as expected_discharge_at,
        {{ meaning_among('fhir', 'encounters.disposition', ['died', 'ecmo_transfer']) }} as stated_outcome,
        encounters.disposition is not null as has_destination,
        {{ meaning_among('fhir', 'encounters.priority', ['emergency', 'elective']) }} as admission_type,
        replace(
            {{ meaning_among('fhir', 'encounters.service', ['medical', 'surgical', 'other_specialty']) }},
            '_specialty', ''
        ) as specialty,
        {{ greatest_of(['encounters._load_id', 'patients._load_id', last_load_of('fhir', 'location')]) }} as _load_id,
        case
            when encounters.status in ('planned', 'cancelled', 'entered-in-error') then 'did_not_take_place'
            when standing.admission_id is null then 'not_an_admission'
            when standing.admission_id != encounters.id then 'part_of_an_admission'
        end as _unused
    from {{ stored('fhir', 'encounter') }} as encounters
    left join {{ ref('fhir_encounters') }} as standing on encounters.id = standing.id
    left join arrivals on encounters.id = arrivals.admission_id
    left join {{ current_rows('fhir', 'patient', ['id'], may_be_absent=false) }} as patients
        on encounters.patient_id = patients.id
    where encounters.part is null
),

ended as (
    select
        *,
        -- A death with no date may or may not have ended this stay.
        case
            when is_deceased is null or has_destination
                then {{ outcome_of('stated_outcome', 'has_destination', 'discharged_at', 'died_at') }}
        end as outcome
    from encounters
)

{{ with_replaced_versions('admissions', 'ended') }}
