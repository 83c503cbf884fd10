with typed as (
    select
        patient_id,
        admission_id,
        _file_id,
        _line,
        _fault,
        _unused,
        started_at as started_text,
        ended_at as ended_text,
        {{ meaning_of('intervention', 'source.kind') }} as kind,
        {{ read_time('started_at') }} as started_at,
        {{ read_time('ended_at') }} as ended_at,
        {{ is_cancelled('status') }} as is_cancelled
    from {{ contract_table('interventions') }} as source
    where {{ in_scope('patient_id') }}
    {{ computed_once() }}
),

checked as (
    select
        typed.*,
        {{ known_from('typed.started_text', 'typed.started_at') }} as known_at,
        {{ known_from('typed.ended_text', 'typed.ended_at') }} as over_at,
        coalesce(named.stay_number, catchment.stay_number) as stay_number,
        case
            when typed._fault is not null then typed._fault
            when typed.patient_id = '' then 'missing_id'
            when typed.kind is null then 'unknown_kind'
            when typed.started_at is null then 'unreadable_time'
            when typed.is_cancelled then null
            when typed.ended_text is not null and typed.ended_at is null then 'unreadable_time'
            when {{ beyond_clock('typed.started_at') }} then 'future_time'
            when {{ known_from('typed.ended_text', 'typed.ended_at') }} < typed.started_at
                then 'ends_before_start'
            when
                typed.admission_id is not null and named.stay_number is null
                and typed.kind != 'covid_vaccination'
                then 'admission_not_found'
        end as problem,
        case
            when {{ at_clock_change('typed.started_text', 'typed.started_at') }} then 'clock_change'
            when
                coalesce(named.stay_number, catchment.stay_number) is null
                and typed.kind != 'covid_vaccination'
                then 'outside_any_stay'
        end as remark
    from typed
    {{ join_stay('typed', 'typed.started_at') }}
)

{{ with_disposition('checked', 'patient_id, kind, started_at') }}
