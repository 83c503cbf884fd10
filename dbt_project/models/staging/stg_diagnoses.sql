with typed as (
    select
        person_id as patient_id,
        admission_id,
        _file_id,
        _line,
        _fault,
        _unused,
        {{ unless_placeholder('recorded_at') }} as recorded_text,
        upper(replace(replace(code, '.', ''), ' ', '')) as code,
        {{ read_time('recorded_at') }} as recorded_at,
        status as status_text,
        {{ status_of('diagnosis', 'source.status') }} as status
    from {{ rows_of_people('diagnoses') }} as source
    {{ computed_once() }}
),

checked as (
    select
        typed.*,
        coalesce(typed.status != 'stands', false) as is_cancelled,
        coalesce(named.stay_number, catchment.stay_number) as stay_number,
        coalesce(
            {{ known_from('typed.recorded_text', 'typed.recorded_at') }}, named.ended_at
        ) as known_at,
        case
            when typed._fault is not null then typed._fault
            when typed.patient_id = '' then 'missing_id'
            when typed.code is null then 'missing_value'
            when not {{ matches('typed.code', '^[A-Z][0-9][0-9A-Z]') }} then 'not_icd_10'
            when typed.status is null then 'unknown_status'
            when typed.status != 'stands' then null
            when typed.recorded_text is not null and typed.recorded_at is null
                then 'unreadable_time'
            when {{ beyond_clock('typed.recorded_at') }} then 'future_time'
            when typed.recorded_at is null and named.stay_number is null then 'admission_not_found'
        end as problem,
        case
            when {{ at_clock_change('typed.recorded_text', 'typed.recorded_at') }}
                then 'clock_change'
        end as remark
    from typed
    {{ join_stay('typed', 'typed.recorded_at') }}
),

explained as (
    select
        *,
        {{ failed_word({'unknown_status': ["'status'", 'status_text'], 'not_icd_10': ["'value'", 'code']}) }}
    from checked
)

{{ with_disposition(
    'explained', 'patient_id, admission_id, code', 'is_cancelled desc, known_at nulls last, _line'
) }}
