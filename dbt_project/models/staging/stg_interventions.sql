with typed as (
    select
        person_id as patient_id,
        admission_id,
        _file_id,
        _line,
        _fault,
        _unused,
        started_at as started_text,
        {{ unless_placeholder('ended_at') }} as ended_text,
        kind as kind_text,
        status as status_text,
        {{ meaning_of('intervention', 'source.kind') }} as kind,
        {{ read_time('started_at') }} as started_at,
        {{ read_time('ended_at') }} as ended_at,
        {{ status_of('intervention', 'source.status') }} as status
    from {{ rows_of_people('interventions') }} as source
    {{ computed_once() }}
),

checked as (
    select
        typed.*,
        coalesce(typed.status != 'stands', false) as is_cancelled,
        {{ known_from('typed.started_text', 'typed.started_at') }} as known_at,
        {{ end_known_from('typed.ended_text', 'typed.ended_at', 'typed.started_at') }} as over_at,
        coalesce(named.stay_number, catchment.stay_number) as stay_number,
        case
            when typed._fault is not null then typed._fault
            when typed.patient_id = '' then 'missing_id'
            when typed.kind is null then 'unknown_kind'
            when typed.started_at is null then {{ time_problem('typed.started_text') }}
            when typed.status is null then 'unknown_status'
            when typed.status != 'stands' then null
            -- Left open, end-of-life care would keep a patient from being scored.
            when typed.ended_text is not null and typed.ended_at is null and typed.kind = 'end_of_life_care'
                then 'unreadable_time'
            when {{ beyond_clock('typed.started_at') }} then 'future_time'
            when {{ end_known_from('typed.ended_text', 'typed.ended_at', 'typed.started_at') }} < typed.started_at
                then 'ends_before_start'
            when
                typed.admission_id is not null and coalesce(named.stay_number, catchment.stay_number) is null
                and typed.kind != 'covid_vaccination'
                then 'admission_not_found'
        end as problem,
        case
            when typed.ended_text is not null and typed.ended_at is null then 'unreadable_end'
            when {{ at_clock_change('typed.started_text', 'typed.started_at') }} then 'clock_change'
            when
                coalesce(named.stay_number, catchment.stay_number) is null
                and typed.kind != 'covid_vaccination'
                then 'outside_any_stay'
        end as remark
    from typed
    {{ join_stay('typed', 'typed.started_at') }}
),

explained as (
    select
        *,
        {{ failed_word({
            'unknown_status': ["'status'", 'status_text'], 'unknown_kind': ["'intervention'", 'kind_text']
        }) }}
    from checked
)

{{ with_disposition('explained', 'patient_id, kind, started_at') }}
