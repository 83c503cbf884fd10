{% set delay = var('laboratory_delay_minutes') | int %}

-- Few values and times are distinct, so each is read once, and here only looked up.
with looked_up as (
    select
        source.person_id as patient_id,
        source.admission_id,
        source.observation_id || coalesce(chr(31) || cast(shared.result_number as varchar), '') as observation_id,
        source.is_borrowed,
        source._load_id,
        source._file_id,
        source._line,
        entries.code,
        entries.concept,
        entries.key_concept,
        entries.is_implied,
        entries.sampled_from as specimen,
        entries.spans_stays,
        entries.value,
        entries.is_coded,
        entries.problem as value_problem,
        observed.read_at as observed_at,
        entries.is_cancelled,
        entries.failed_subject,
        entries.failed_word,
        coalesce(source._unused, entries.unused) as unused,
        reported.read_at is not null as is_reported,
        case
            when reported.read_at is not null
                then {{ greatest_of(['observed.read_at', 'reported.known_at']) }}
            when entries.is_from_laboratory then observed.known_at + interval '{{ delay }}' minute
            else observed.known_at
        end as available_at,
        case
            when source._fault is not null then source._fault
            when reported.read_at is null and not reported.is_placeholder then 'unreadable_time'
            when {{ beyond_clock('observed.read_at') }} or {{ beyond_clock('reported.read_at') }}
                then 'future_time'
            when source.observation_id is not null and entries.is_cancelled then null
            when source.patient_id = '' then 'missing_id'
            when observed.read_at is null then coalesce(observed.problem, 'unreadable_time')
        end as key_problem,
        case
            when entries.remark is not null then entries.remark
            when observed.is_at_clock_change or reported.is_at_clock_change then 'clock_change'
        end as remark
    from {{ ref('stg_observation_text') }} as source
    left join {{ ref('stg_observation_values') }} as entries
        on
            coalesce(source.code, '') = entries.code
            and coalesce(source.unit, '') = entries.unit
            and coalesce(source.specimen, '') = entries.specimen
            and coalesce(source.value, '') = entries.value_text
            and coalesce(source.status, '') = entries.status_text
    left join {{ ref('stg_observation_times') }} as observed on source.observed_at = observed.time_text
    left join {{ ref('stg_observation_times') }} as reported on source.available_at = reported.time_text
    left join {{ ref('stg_shared_results') }} as shared
        on
            source.observation_id = shared.observation_id
            and source.patient_id = shared.patient_id and source._file_id = shared._file_id
),

linked as (
    select
        looked_up.*,
        coalesce(catchment.person_id, looked_up.patient_id) as person_id,
        coalesce(named.stay_number, catchment.stay_number) as stay_number,
        looked_up.admission_id is not null and coalesce(named.stay_number, catchment.stay_number) is null
        and not looked_up.spans_stays as lacks_its_stay,
        coalesce(
            looked_up.key_problem, case when not looked_up.is_cancelled then looked_up.value_problem end
        ) as problem
    from looked_up
    {{ join_stay('looked_up', 'looked_up.observed_at') }}
)

select
    stay_number,
    value,
    observed_at,
    available_at,
    cast(null as timestamp) as superseded_at,
    -- A bad value is still a version of its result: "haemolysed" can correct a number.
    case
        when key_problem is not null then null
        when observation_id is not null then {{ quick_hash(['observation_id']) }}
        when concept is not null
            then {{ quick_hash(['person_id', 'key_concept', 'specimen', 'observed_at']) }}
    end as key_hash,
    _line,
    _file_id,
    _load_id,
    is_reported,
    is_borrowed,
    is_cancelled,
    is_coded,
    spans_stays,
    lacks_its_stay,
    is_implied,
    concept,
    key_concept,
    {{ observation_fate() }},
    person_id as patient_id,
    specimen,
    observation_id,
    unused,
    problem,
    remark,
    case when lacks_its_stay then admission_id end as claimed_admission_id,
    case when key_problem is null then failed_subject end as failed_subject,
    case when key_problem is null then failed_word end as failed_word,
    case
        when problem is not null or lacks_its_stay or concept = 'diastolic_bp' then code
    end as code
from linked
